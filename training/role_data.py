"""The labelled sentences that the role model learns from. A label is 1, 0, or NaN where its source does not say."""

import csv
import gzip
import json
import zlib
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import openpyxl

from issuefold.issue import Issue, Ref
from issuefold.summarize.folding.passages import Passage, passages_of
from issuefold.summarize.folding.roles import ROLES
from issuefold.text.blocks import Block, Sentence
from issuefold.text.report import Post, Report
from training.stores import shelved

THREADS = Path(__file__).with_name("threads.jsonl")


@dataclass
class Thread:
    source: str
    reports: list
    passages: list
    labels: np.ndarray
    spans: dict | None = None


def label_row(**said):
    return [float(said.get(role, np.nan)) for role in ROLES]


def model_labelled(data, stores, path=THREADS):
    shelves = {}
    for record in map(json.loads, path.read_text().splitlines()):
        tracker = record["tracker"]
        shelf = shelves[tracker] = shelves.get(tracker) or shelved(data, tracker, stores)
        reports = {key: shelf.report(shelf.issues.with_key(key)[0]) for key in record["keys"]}
        spans = {}
        for post in record["posts"]:
            issue = reports[post["key"]].issue
            body = issue.body if post["comment"] is None else issue.comments[post["comment"]].body
            if zlib.crc32(body.encode()) != post["crc"]:
                raise SystemExit(f"The stored text of {issue.ref} has changed, so the offsets in {path} are stale.")
            spans[post["key"], post["comment"]] = post["roles"]
        if (thread := _labelled(tracker, list(reports.values()), spans)).passages:
            yield thread


def _labelled(source, reports, spans):
    passages = passages_of(reports)
    labels = [
        [overlaps(spans.get((p.post.issue.ref.key, p.post.comment), {}).get(role, ()), p.sentence) for role in ROLES]
        for p in passages
    ]
    labels = np.where(np.array(ROLES) == "kept", np.nan, np.reshape(labels, (-1, len(ROLES))))
    return Thread(source, reports, passages, labels, spans)


def overlaps(spans, quoted):
    return any(start < quoted.end and quoted.start < end for start, end in spans)


def pasted(thread, gap):
    """As if each page were copied into a text file: no markup, list numbers, listings or comment boundaries."""
    if thread.spans is None:
        return replace(thread, passages=[replace(p, post=p.report.description) for p in thread.passages])
    reports, spans = [], {}
    for report in thread.reports:
        key, body, moved = report.issue.ref.key, "", defaultdict(list)
        for post in report.posts:
            for block in post.blocks:
                is_shown = block.kind in ("template", "quote") and not block.text.startswith("<!--")
                for part in block.sentences or [block] * is_shown:
                    for role, places in thread.spans.get((key, post.comment), {}).items():
                        moved[role] += [(len(body), len(body) + len(part.text))] * overlaps(places, part)
                    body += part.text + (" " if block.kind == "prose" and part.text[-1] in ".!?" else "\n")
                body = body.rstrip() + gap
        reports.append(Report(Issue(report.issue.ref, title=report.issue.title, body=body)))
        spans[key, None] = moved
    return _labelled(thread.source, reports, spans)


def extracts(data):
    """SDS and ADS: single reports, in their own sentences, with the ones that people kept."""
    for source, reports, gold in (("sds", "bugreports.xml", "SDGoldenSet.txt"), ("ads", "ADS.xml", "ADGoldenSet.txt")):
        kept = set((data / "summaries" / source / gold).read_text().split())
        for element in ElementTree.parse(data / "summaries" / source / reports).iter("BugReport"):
            number, turns = element.get("ID").strip(), element.findall("Turn")
            title = element.findtext("Title").strip('"').split(" - ", 1)[-1]
            report = Report(Issue(Ref("", source, number), title=title, author=turns[0].findtext("From")))
            passages, labels = [], []
            for at, turn in enumerate(turns):
                post = Post(report.issue, "", [], turn.findtext("From"), None, None, None, at - 1 if at else None)
                block = Block("prose", "", 0, 0)
                for sentence in turn.iter("Sentence"):
                    passages.append(Passage(report, post, block, Sentence((sentence.text or "").strip() or ".", 0, 0)))
                    labels.append(label_row(kept=f"{number},{sentence.get('ID').strip()}" in kept))
            yield Thread(source, [report], passages, np.array(labels))


def lone_sentences(data):
    """Public sentences without their threads, as (text, labels)."""
    folder = data / "roles"
    for report in map(json.loads, gzip.decompress((folder / "chaparro.jsonl.gz").read_bytes()).splitlines()):
        for paragraph in report["paragraphs"]:
            for sentence in paragraph["sentences"]:
                has = {*sentence["roles"], *paragraph["roles"]}
                if has:
                    roles = {"problem": "observed" in has, "expected": "expected" in has, "steps": "steps" in has}
                    yield sentence["text"], label_row(**roles, noise=0, workaround=0, fix=0)
    for row in list(openpyxl.load_workbook(folder / "arya-corpus.xlsx", read_only=True).active.values)[1:]:
        codes = set(row[5].split(", "))
        is_noise = codes <= {"Social Conversation", "Action on Issue", "Issue Content Management"}
        said = {"workaround": "Workarounds" in codes, "noise": is_noise}
        said |= {"problem": 1} if "Observed Bug Behaviour" in codes else {"problem": 0, "top": 0} if is_noise else {}
        yield str(row[3]), label_row(**said)
    coded = defaultdict(set)
    for issue in json.loads(gzip.decompress((folder / "firefox-resolution.json.gz").read_bytes())):
        for annotation in issue["annotations"]:
            coded[annotation["quote"][:300]].add(annotation["code"])
    for quote, codes in coded.items():
        is_fix = bool(codes & {"POTENTIAL_SOLUTION_DESIGN", "SOLVED_BY_OTHER_ISSUE"})
        if not codes & {"CODE_REVIEW", "CODE_IMPLEMENTATION"}:
            yield quote, label_row(cause="PROBLEM_CAUSE_IDENTIFICATION" in codes, fix=is_fix)
    for role, name in (("steps", "clasum-repro.csv"), ("environment", "clasum-env.csv")):
        with (folder / name).open(encoding="utf-8", errors="replace") as file:
            yield from ((row["Sentence"], label_row(**{role: row["Opinion"] == "1"})) for row in csv.DictReader(file))
