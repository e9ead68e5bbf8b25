"""Draws threads for model-labelling, prints them as numbered sheets, and stores the answers as keys and offsets.

Usage: python -m training.labelling DATA FOLDER sheets|collect
"""

import json
import random
import re
import sys
import zlib
from collections import defaultdict
from pathlib import Path

from issuefold.backlog.marked import Marked
from issuefold.backlog.triage import members
from issuefold.issue import filing_order
from training.stores import STORES, shelved

TEST_GROUPS = {"rust": 20, "titanium": 20}
TRAINING_GROUPS = {"rust": 250, "titanium": 260}
# These have few marked groups, but today's forms and bots.
TRAINING_THREADS = {"bitcoin-gui": 150, "vscode-2026": 140}
LONGEST_TRAINING_GROUP = 160
FILES = {"test": Path("benchmarks/brief_groups.jsonl"), "training": Path(__file__).with_name("threads.jsonl")}


def units(reports):
    """Each sentence, and each block that has none, with the report and post that hold it."""
    for report in reports:
        for post in report.posts:
            for block in post.blocks:
                if not block.text.startswith("<!--"):
                    for part in block.sentences or [block]:
                        yield report, post, block, part


def draw(data, stores):
    rng = random.Random(2027)
    drawn = {"test": [], "training": []}
    for tracker in (*TEST_GROUPS, *TRAINING_THREADS):
        shelf = shelved(data, tracker, stores)
        marked = Marked(shelf)
        if tracker in TEST_GROUPS:
            groups = [[ref for ref in refs if ref in shelf.issues] for refs in marked.grouping.all()]
            groups = sorted(sorted(refs, key=lambda ref: filing_order(ref, None)) for refs in groups if len(refs) > 1)
        else:
            listing = shelf.issues.listing(shelf.issues.scopes()[0])
            groups = [[entry.ref] for entry in listing if len(shelf.issues[entry.ref].comments) > 1]
        rng.shuffle(groups)
        read = (members(shelf, marked, refs) for refs in groups)
        drawn["test"] += [(tracker, next(read)) for _ in range(TEST_GROUPS.get(tracker, 0))]
        short = (reports for reports in read if len(list(units(reports))) <= LONGEST_TRAINING_GROUP)
        drawn["training"] += [(tracker, next(short)) for _ in range((TRAINING_GROUPS | TRAINING_THREADS)[tracker])]
    rng.shuffle(drawn["training"])
    return drawn


def sheets(data, folder, stores=STORES):
    for split, groups in draw(data, stores).items():
        for number, (tracker, reports) in enumerate(groups):
            name, lines, places, last = f"{split}-{number:03}", [], [], (None, None)
            for report, post, block, part in units(reports):
                issue = report.issue
                if report is not last[0]:
                    lines.append(f"## {issue.ref.short} [{issue.resolution or issue.state}] {issue.title}")
                if post is not last[1]:
                    role = "reporter" if post.author and post.author == issue.author else post.role
                    lines.append(f"- {post.author or 'someone'} {role or ''}")
                last = report, post
                shown = part.text[:600] if block.sentences else f"[{block.kind}] {part.text[:160]!r}"
                lines.append(f"{len(places)} {getattr(part, 'marker', '')}{' '.join(shown.split())}")
                places.append([issue.ref.key, post.comment, zlib.crc32(post.body.encode()), part.start, part.end])
            (folder / f"{name}.txt").write_text(f"# {name}\n" + "\n".join(lines) + "\n\n")
            record = {"tracker": tracker, "keys": [report.issue.ref.key for report in reports], "places": places}
            (folder / f"{name}.json").write_text(json.dumps(record))


def collect(_data, folder):
    """An answer is a line such as `training-007 problem=0,1 steps=3-6 noise=9`."""
    answers = dict(
        line.partition(" ")[::2] for file in sorted(folder.glob("answers*")) for line in file.read_text().splitlines()
    )
    for split, path in FILES.items():
        with path.open("w") as out:
            for name in sorted(name for name in answers if name.startswith(split)):
                record = json.loads((folder / f"{name}.json").read_text())
                places, posts = record.pop("places"), defaultdict(lambda: defaultdict(list))
                for role, numbers in re.findall(r"(\w+)=([\d,-]+)", answers[name]):
                    for first, last in re.findall(r"(\d+)(?:-(\d+))?", numbers):
                        for *post, start, end in places[int(first) : int(last or first) + 1]:
                            posts[tuple(post)][role].append([start, end])
                record["posts"] = [
                    {"key": key, "comment": comment, "crc": crc, "roles": roles}
                    for (key, comment, crc), roles in posts.items()
                ]
                out.write(json.dumps(record, separators=(",", ":")) + "\n")


if __name__ == "__main__":
    {"sheets": sheets, "collect": collect}[sys.argv[3]](Path(sys.argv[1]), Path(sys.argv[2]))
