"""The paper's three classifiers, on other data than the paper's.  Usage: python -m benchmarks.multimodal [DATA]

With DATA it trains them and saves their predictions; without, it scores the saved ones.
"""

import csv
import gzip
import json
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import precision_recall_fscore_support
from sklearn.model_selection import StratifiedKFold, train_test_split

from issuefold.classify import cnn
from issuefold.issue import Issue, Ref
from issuefold.text.report import Report
from issuefold.text.screenshot import Screenshot

PREDICTIONS = Path(__file__).with_name("multimodal_predictions.csv")
FOLDS = 5
RESAMPLES = 2000
PUBLISHED_F1 = {"cnn-text": 0.713, "cnn-image": 0.535, "cnn-multimodal": 0.734}
PAIRS = [("cnn-multimodal", "cnn-text"), ("cnn-multimodal", "cnn-image"), ("cnn-text", "cnn-image")]


def labelled(folder, name):
    """In the file's order."""
    with gzip.open(folder / f"{name}.jsonl.gz", "rt", encoding="utf-8") as file:
        for row in map(json.loads, file):
            shots = (Screenshot(row["image"], str(folder / row["image"])),) if row.get("image") else ()
            yield Report(Issue(Ref("", name, row["id"]), title=row["title"]), screenshots=shots), row["label"]


def predicted(pairs, training, test, method, seed):
    """The key, class and probability of a bug, for each test row."""
    start = time.process_time()
    model = cnn.fit(*zip(*(pairs[row] for row in training), strict=True), method=method, seed=seed)
    chances = model.probabilities([pairs[row][0] for row in test])[:, model.classes.index("bug")]
    print(f"{method} on {len(training):,} issues: {time.process_time() - start:.0f} CPU seconds", file=sys.stderr)
    for row, chance in zip(test, chances, strict=True):
        yield pairs[row][0].issue.ref.key, pairs[row][1], f"{chance:.4f}"


def predictions(folder):
    pairs = list(labelled(folder, "vscode"))
    split = train_test_split(range(len(pairs)), test_size=0.2, stratify=[kind for _, kind in pairs], random_state=0)
    yield from (("vscode", "cnn-text", 0, *row) for row in predicted(pairs, *split, "cnn-text", 0))
    pairs = [(report, kind) for report, kind in labelled(folder, "jmeter") if report.screenshots]
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(pairs, [kind for _, kind in pairs])
    for fold, split in enumerate(folds):
        # One seed for the three, so that they also stop on the same rows.
        for method in cnn.METHODS:
            yield from (("jmeter", method, fold, *row) for row in predicted(pairs, *split, method, fold))


def resampled_scores(truth, guesses):
    """Weighted precision, recall and F1: of the sample, then of each resample. Equally long samples are in step."""
    cells = 2 * truth + guesses
    draws = np.random.default_rng(0).integers(len(cells), size=(RESAMPLES, len(cells)))
    counts = (np.bincount(cells[rows], minlength=4) for rows in [slice(None), *draws])
    options = {"average": "weighted", "zero_division": 0}
    return np.array(
        [
            precision_recall_fscore_support([0, 0, 1, 1], [0, 1, 0, 1], sample_weight=count, **options)[:3]
            for count in counts
        ]
    )


def with_interval(values, sign=""):
    low, high = np.percentile(values[1:], (2.5, 97.5))
    return f"{values[0]:{sign}.3f} ({low:{sign}.3f} to {high:{sign}.3f})"


def tables():
    runs = defaultdict(list)
    with PREDICTIONS.open(newline="") as file:
        for row in csv.DictReader(file):
            runs[row["data"], row["method"]].append((row["truth"] == "bug", float(row["bug"]) > 0.5))
    print("This is other data than the paper's, whose images are not available.\n")
    print("| Data | Method | Errors | Precision | Recall | F1 | The paper's F1 |\n|---|---|---|---|---|---|---|")
    f1 = {}
    for (data, method), rows in runs.items():
        truth, guesses = np.array(rows).T
        scores = resampled_scores(truth, guesses)
        f1[data, method] = scores[:, 2]
        cells = [f"{(truth != guesses).sum()} of {len(rows)}", *map(with_interval, scores.T)]
        print(f"| {data} | `{method}` | {' | '.join(cells)} | {PUBLISHED_F1[method]} |")
    print("\n| On jmeter | Difference in F1 | The paper's |\n|---|---|---|")
    for one, other in PAIRS:
        gain = with_interval(f1["jmeter", one] - f1["jmeter", other], "+")
        print(f"| `{one}` less `{other}` | {gain} | {PUBLISHED_F1[one] - PUBLISHED_F1[other]:+.3f} |")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        found = [("data", "method", "fold", "key", "truth", "bug"), *predictions(Path(sys.argv[1]) / "kinds")]
        with PREDICTIONS.open("w", newline="") as saved:
            csv.writer(saved, lineterminator="\n").writerows(found)
    tables()
