"""Duplicate search, by a ranker that has not seen the tracker.  Usage: python -m benchmarks.duplicates DATA

With --sheets FOLDER it also writes out the top suggestions that are not judged yet, for training.judging --collect.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.marks import listed_pairs
from benchmarks.tables import share, table
from issuefold.backlog import replay
from issuefold.duplicates import ranker
from issuefold.duplicates.groups import Grouping
from issuefold.text.encoder import Encoder
from training import duplicates, judging
from training.stores import parser, shelved

TOP = 50
# The design was chosen on the older queries.
NEWEST = 0.4


class Run(NamedTuple):
    tracker: str
    shelf: object
    replayed: duplicates.Replayed
    model: ranker.Ranker
    listed: Grouping


def runs(data, stores, encoder):
    shelves = {tracker: shelved(data, tracker, stores) for tracker in duplicates.TRACKERS}
    replays = {tracker: duplicates.replayed(shelf, tracker, encoder) for tracker, shelf in shelves.items()}
    for tracker, replayed in replays.items():
        model = duplicates.fit([one for other, one in replays.items() if other != tracker])
        refs = {entry.ref.key: entry.ref for entry in replayed.finder.listing}
        pairs = listed_pairs(data, tracker) if tracker in duplicates.MARKED else []
        listed = Grouping((refs[one], refs[other]) for one, other in pairs if one in refs and other in refs)
        yield Run(tracker, shelves[tracker], replayed, model, listed)


def recalls(answers):
    ranks = np.array([answer.rank for answer in answers])
    return " / ".join(share((ranks <= top).mean()) for top in (1, 10))


def recall_row(run, plain):
    finder = run.replayed.finder
    earlier = replay.originals(finder, run.listed)
    ours, words = (
        [replay.answer(one.model, lesson) for lesson in replay.lessons(one.replayed.finder, list(earlier), earlier)]
        for one in (run, plain)
    )
    bm25 = replay.plain_answers(run.shelf, finder, earlier, dict.fromkeys(earlier, 1))
    newest = ours[-round(NEWEST * len(ours)) :]
    return run.tracker, f"{len(ours):,}", recalls(bm25), recalls(words), recalls(ours), recalls(newest)


def best_matches(run):
    """Every issue's probability, ref and best earlier match, the surest first."""
    finder = run.replayed.finder
    asked = range(1, len(finder.listing))
    bests = (run.model.ranked(found, {})[0] for found, _ in replay.lessons(finder, asked, {}))
    rows = zip(asked, bests, strict=True)
    return sorted(
        ((ranker.chance(odds), finder.listing[at].ref, finder.listing[old].ref) for at, (old, odds) in rows),
        key=lambda row: -row[0],
    )


def queue_row(run, unjudged):
    bests, marked = best_matches(run), run.replayed.marked
    surest = bests[: len(bests) // 100]
    unmarked = [(new, old) for _, new, old in bests if not marked.grouping.together(new, old)][:TOP]
    verdicts = {(row["newer"], row["older"]): row["duplicate"] == "1" for row in duplicates.verdicts(run.tracker)}
    judged = [verdicts.get((new.key, old.key)) for new, old in unmarked]
    unjudged += [
        (run.tracker, "top", run.shelf.report(new), run.shelf.report(old), False)
        for (new, old), verdict in zip(unmarked, judged, strict=True)
        if verdict is None
    ]
    shares = (np.mean([known.together(*pair) for _, *pair in surest]) for known in (run.listed, marked.grouping))
    return (
        run.tracker,
        f"{np.mean([chance >= ranker.LIKELY for chance, *_ in bests]):.1%}",
        " / ".join(map(share, shares)) if run.listed.all() else "",
        f"{judged.count(True)} of {len(judged) - judged.count(None)}",
    )


def tier_rows(name, done):
    judged = [
        (ranker.chance(run.model.ranked(found, {})[0].odds), is_duplicate[0])
        for run in done
        for found, is_duplicate in run.replayed.judged
    ]
    for tier in ("likely", "related", "weak"):
        chances, truth = np.array([pair for pair in judged if ranker.tier(pair[0]) == tier]).T
        yield name, f"`{tier}`", len(truth), f"{chances.mean():.0%}", f"{truth.mean():.0%}"


def main(data, stores, sheets):
    fused, plain = (list(runs(data, stores, encoder)) for encoder in (Encoder(), None))
    table(
        ("Tracker", "Queries", "BM25", "`--encoder none`", "Default", "Default, newest 40%"),
        (recall_row(*pair) for pair in zip(fused, plain, strict=True) if pair[0].listed.all()),
    )
    table(
        ("Encoder", "Tier", "Pairs", "Mean probability", "Duplicates"),
        (*tier_rows("default", fused), *tier_rows("none", plain)),
    )
    unjudged = []
    table(
        ("Tracker", "Issues with a likely match", "Surest 1%: listed / marked", f"Surest {TOP} unmarked: real"),
        (queue_row(run, unjudged) for run in fused),
    )
    if sheets:
        judging.write_sheets(unjudged, sheets)


if __name__ == "__main__":
    options = parser()
    options.add_argument("--sheets", type=Path)
    main(**vars(options.parse_args()))
