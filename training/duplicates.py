"""Rebuilds the duplicate rankers.  Usage: python -m training.duplicates DATA"""

import csv
import random
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from issuefold.backlog import replay
from issuefold.backlog.finder import Catalogue, Finder
from issuefold.backlog.marked import Marked
from issuefold.duplicates import fitting, ranker
from issuefold.duplicates.fitting import Lesson
from issuefold.text.encoder import Encoder
from training.stores import arguments, shelved

MARKED = ("rust", "titanium", "hadoop")
TRACKERS = (*MARKED, "vscode-2026", "bitcoin-gui")
JUDGED = Path(__file__).with_name("judged_pairs.csv")
SINGLES = 2500
# What the judged pairs are few enough to weigh.
TELLING = (
    "retrieval", "meaning", "words", "title", "signatures", "same author", "mentioned", "days apart", "platforms clash",
    "title word swapped", "one author's batch", "near empty", "new is tracking", "old is tracking", "title over crowd",
    "messages at odds",
)  # fmt: skip


@dataclass
class Replayed:
    """`repeats` are the issues with an earlier one in their marked group, and `singles` a draw of the others."""

    finder: Finder
    marked: Marked
    repeats: list
    singles: list
    judged: list


def finder_of(shelf, encoder):
    marked = Marked(shelf)
    return Finder(shelf, marked, Catalogue(shelf, shelf.issues.scopes()[0], encoder), encoder), marked


def replayed(shelf, tracker, encoder):
    finder, marked = finder_of(shelf, encoder)
    earlier = replay.originals(finder, marked.grouping) if tracker in MARKED else {}
    others = replay.singles(finder, marked) if tracker in MARKED else []
    drawn = sorted(random.Random(0).sample(others, min(len(others), SINGLES, 6 * len(earlier))))
    repeats, singles = (list(replay.lessons(finder, asked, earlier)) for asked in (list(earlier), drawn))
    return Replayed(finder, marked, repeats, singles, list(judged(finder, tracker, "best")))


def verdicts(tracker):
    with JUDGED.open() as file:
        return [row for row in csv.DictReader(file) if row["tracker"] == tracker]


def judged(finder, tracker, drawn_as):
    """Each model-labelled pair as a list of one candidate."""
    places = {entry.ref.key: at for at, entry in enumerate(finder.listing)}
    rows = [row for row in verdicts(tracker) if row["drawn"] == drawn_as]
    queries = [
        finder.stored(finder.listing[places[row["newer"]]].ref, as_filed=True)._replace(also=[places[row["older"]]])
        for row in rows
    ]
    for row, query, found in zip(rows, queries, finder.candidates(queries), strict=True):
        is_it = found.positions == query.also[0]
        yield Lesson(
            found._replace(positions=found.positions[is_it], features=found.features[is_it]),
            np.array([row["duplicate"] == "1"]),
        )


def bests(model, lessons):
    """The inputs and the score of each list's best candidate, and whether that is a duplicate."""
    rows, truth = [], []
    for found, is_duplicate in lessons:
        inputs = model.standardised(found.features)
        best = (scores := model.scores(inputs)).argmax()
        rows.append([*inputs[best], scores[best]])
        truth.append(is_duplicate[best])
    return np.array(rows), np.array(truth)


def gated(model, trackers):
    """Marks, with the unmarked issues as queries too, say when a best match is worth showing.

    Most real duplicates are never marked, so the judged pairs then say how likely that makes it, and what looks alike
    without being so.
    """
    by_marks = LogisticRegression(C=0.02, max_iter=1000).fit(
        *bests(model, [one for t in trackers for one in t.repeats + t.singles])
    )
    rows, truth = bests(model, [one for tracker in trackers for one in tracker.judged])
    picked = np.eye(rows.shape[1])[:, [*(at for at, name in enumerate(model.names) if name in TELLING), -1]]
    views = np.column_stack([by_marks.coef_[0], picked])
    final = LogisticRegression(C=0.1, max_iter=1000).fit(rows @ views, truth)
    return replace(model, gate=np.append(views @ final.coef_[0], final.intercept_).astype(np.float32))


def fit(trackers):
    return gated(fitting.fit([lesson for tracker in trackers for lesson in tracker.repeats]), trackers)


def pointer_odds(model, trackers):
    pointed = [one for name, tracker in trackers.items() for one in judged(tracker.finder, name, "pointed")]
    odds, signs = np.array([(model.ranked(found, {})[0].odds, 2 * truth[0] - 1) for found, truth in pointed]).T
    return min(np.arange(0, 5, 0.1), key=lambda added: np.logaddexp(0, -signs * (odds + added)).sum())


def main(data, stores):
    for encoder in (Encoder(), None):
        trackers = {tracker: replayed(shelved(data, tracker, stores), tracker, encoder) for tracker in TRACKERS}
        model = fit(list(trackers.values()))
        np.savez_compressed(ranker.shipped_path(encoder is not None), **asdict(model))
        print(f"A comment that points to an issue adds {pointer_odds(model, trackers):.1f} to the log-odds.")


if __name__ == "__main__":
    main(**vars(arguments()))
