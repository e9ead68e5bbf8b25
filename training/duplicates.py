"""Rebuilds the weights that turn similarities into a probability.  Usage: python -m training.duplicates DATA"""

import argparse
import csv
import json
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from issuefold.backlog.finder import Finder
from issuefold.backlog.importing import Importer
from issuefold.backlog.marked import Marked
from issuefold.backlog.progress import Progress
from issuefold.backlog.shelf import Shelf
from issuefold.duplicates import search
from issuefold.store.database import Database
from issuefold.text.encoder import Encoder

TRACKERS = ("rust", "titanium", "hadoop")
STORES = Path(".issuefold/training")


def shelved(data, tracker, stores):
    """The tracker in a store that is kept, since encoding it takes minutes."""
    db = Database(stores / f"{tracker}.db")
    shelf = Shelf(db, Progress())
    if not shelf.issues.scopes():
        Importer(db, Progress(), None, None).run([data / "trackers" / tracker])
    return shelf


def replay(shelf, encoder):
    """Every issue as filed: its ref, its candidates' refs and features, and which are in its marked group."""
    marked = Marked(shelf)
    finder = Finder(shelf, shelf.issues.scopes()[0], encoder)
    refs = [entry.ref for entry in finder.listing]
    # A duplicate of nothing named is neither a hit nor a miss.
    asked = [ref for ref in refs[1:] if ref not in marked.links or len(marked.grouping.of(ref)) > 1]
    found = finder.index.candidates([finder.stored(ref, as_filed=True) for ref in asked])
    for ref, (positions, features) in zip(asked, found, strict=True):
        candidates = [refs[at] for at in positions]
        yield (
            ref,
            candidates,
            features,
            np.array([marked.grouping.together(ref, other) for other in candidates]),
        )


def fit(replays):
    """`replays` holds each tracker's rows. Marks say what matters; judged pairs say how likely that makes it."""
    rows = [row for tracker in TRACKERS for row in replays.get(tracker, ())]
    marks = LogisticRegression(C=10, solver="newton-cholesky", tol=1e-8)
    marks.fit(np.vstack([features for _, _, features, _ in rows]), np.concatenate([truth for *_, truth in rows]))
    features, truth = judged(replays)
    odds = marks.decision_function(features)
    shift = brentq(lambda shift: expit(odds + shift).sum() - sum(truth), -10, 10)
    return marks.coef_[0], float(marks.intercept_[0] + shift)


def judged(replays):
    """Most real duplicates are never marked, so marks alone would make every probability far too low."""
    with Path(__file__).with_name("judged_pairs.csv").open() as file:
        truth = {(row["tracker"], row["newer"], row["older"]): int(row["duplicate"]) for row in csv.DictReader(file)}
    found = [
        (features[at], truth[pair])
        for tracker, rows in replays.items()
        for ref, candidates, features, _ in rows
        for at, other in enumerate(candidates)
        if (pair := (tracker, ref.key, other.key)) in truth
    ]
    return np.array([features for features, _ in found]), [is_duplicate for _, is_duplicate in found]


def arguments():
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--stores", type=Path, default=STORES, help="where to keep the imported trackers")
    return parser.parse_args()


def main(data, stores):
    shelves = {tracker: shelved(data, tracker, stores) for tracker in (*TRACKERS, "vscode-2026")}
    models = {}
    for name, encoder in {"encoder": Encoder(), "none": None}.items():
        weights, bias = fit({tracker: list(replay(shelf, encoder)) for tracker, shelf in shelves.items()})
        named = dict(zip(search.FEATURES, weights.astype(float).round(3).tolist(), strict=False))
        models[name] = {"weights": named, "bias": round(bias, 3)}
    Path(search.__file__).with_name("calibration.json").write_text(json.dumps(models, indent=2) + "\n")


if __name__ == "__main__":
    main(**vars(arguments()))
