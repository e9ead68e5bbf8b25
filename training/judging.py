"""Draws pairs to be judged, and collects the answers into judged_pairs.csv.

python -m training.judging DATA --sheets FOLDER writes the sheets. Once each has its answers beside it (N.answers.txt,
a line of "ID 1" or "ID 0" for each pair), the same command with --collect adds them.
"""

import csv
import random
from pathlib import Path

import numpy as np

from issuefold.backlog import replay
from issuefold.duplicates import ranker
from issuefold.text.encoder import Encoder
from training.duplicates import JUDGED, finder_of
from training.stores import parser, shelved

PER_BAND = {"rust": 36, "titanium": 36, "hadoop": 18, "vscode-2026": 26, "bitcoin-gui": 10}
# Shares of all issues, from the surest best match down.
BANDS = (0, 0.02, 0.06, 0.12, 0.25, 0.6)
ASKED = 2000
POINTED = 30
SHOWN = 520
PAIRS_A_SHEET = 60


def drawn(finder, marked, count, model, rng):
    """Best matches from each band of the ranker's score, and pairs that a "see #5" joins."""
    asked = rng.sample(range(1, len(finder.listing)), min(ASKED, len(finder.listing) - 1))
    best = []
    for at, (found, _) in zip(asked, replay.lessons(finder, asked, {}), strict=True):
        scores = model.scores(model.standardised(found.features))
        best.append((-scores.max(), at, found.positions[scores.argmax()]))
    for band in np.split(np.array(sorted(best)), [round(share * len(best)) for share in BANDS[1:]])[:-1]:
        yield from (("best", int(new), int(old)) for _, new, old in rng.sample(list(band), min(count, len(band))))
    pointed = [
        ("pointed", at, finder.positions[pointer.target])
        for at, document in enumerate(finder.index.documents)
        for pointer in document.profile.pointers
        if not pointer.is_claim and finder.positions.get(pointer.target, at) < at
        if not marked.grouping.together(finder.listing[at].ref, pointer.target)
    ]
    yield from rng.sample(pointed, min(POINTED, len(pointed)))


def shown(report):
    said = report.description.text("prose", "steps", limit=SHOWN - 120) + " " + " ".join(report.error_lines[:1])[:160]
    said += " " + report.description.text("code", "log", limit=max(0, SHOWN - len(said)))
    return f"{report.issue.title} :: {' '.join(said.split())}"


def write_sheets(pairs, folder):
    """`pairs` holds the tracker, how it was drawn, both reports, and whether they are marked."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "pairs.csv").open("w", newline="") as file:
        rows = [
            (tracker, how, new.issue.ref.key, old.issue.ref.key, int(is_marked))
            for tracker, how, new, old, is_marked in pairs
        ]
        csv.writer(file).writerows(rows)
    texts = [
        f"[{at}]\nA: {shown(old)}\nB: {shown(new)}\n"
        for at, (*_, new, old, is_marked) in enumerate(pairs)
        if not is_marked
    ]
    for number, start in enumerate(range(0, len(texts), PAIRS_A_SHEET)):
        (folder / f"{number}.txt").write_text("\n".join(texts[start : start + PAIRS_A_SHEET]), encoding="utf-8")


def collect(folder):
    answers = dict(
        line.split()[:2] for path in folder.glob("*.answers.txt") for line in path.read_text().splitlines() if line
    )
    with (folder / "pairs.csv").open() as drawn_pairs, JUDGED.open("a", newline="") as file:
        for at, (tracker, how, newer, older, is_marked) in enumerate(csv.reader(drawn_pairs)):
            verdict = ("1", "mark") if is_marked == "1" else (answers[str(at)], "model")
            csv.writer(file, lineterminator="\n").writerow([tracker, how, newer, older, *verdict])


def main(data, stores, sheets):
    rng, pairs = random.Random(0), []
    for tracker, count in PER_BAND.items():
        shelf = shelved(data, tracker, stores)
        finder, marked = finder_of(shelf, Encoder())
        for how, *places in drawn(finder, marked, count, ranker.shipped(True), rng):
            new, old = (finder.listing[at].ref for at in places)
            pairs.append((tracker, how, shelf.report(new), shelf.report(old), marked.grouping.together(new, old)))
    write_sheets(rng.sample(pairs, len(pairs)), sheets)


if __name__ == "__main__":
    options = parser()
    options.add_argument("--sheets", type=Path, required=True)
    options.add_argument("--collect", action="store_true")
    given = options.parse_args()
    collect(given.sheets) if given.collect else main(given.data, given.stores, given.sheets)
