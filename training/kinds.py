"""Rebuilds the bug / feature / question model.  Usage: python -m training.kinds DATA"""

import random
import sys
from collections import Counter
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from issuefold.backlog import Backlog
from issuefold.classify.features import features
from issuefold.classify.linear import SHIPPED_PATH
from issuefold.text.report import Report
from issuefold.text.terms import hashed

LABELS = ["bug", "feature", "question"]
JIRA_TYPES = {"Bug": "bug", "New Feature": "feature", "Improvement": "feature"}
# vscode and the NLBSE'24 test split are kept for benchmarks/accuracy.py.
SOURCES = [
    "kinds/nlbse24/issues_train.csv.gz",
    "trackers/titanium/issues.jsonl.gz",
    *(f"kinds/{name}.jsonl.gz" for name in ("tickettagger", "github-mixed", "herzig", "jmeter", "jqueryui", "osrf")),
    *(f"kinds/{name}.jsonl.gz" for name in ("nethserver", "indico", "fluid", "exiv2")),
]
MOST_OF_A_CLASS = 2500
MIN_USES = 5
TITLE_DROPOUT = 0.15
# These are GitHub issues with all three kinds, as users' are.
SOURCE_WEIGHTS = {"kinds/nlbse24/issues_train.csv.gz": 3, "kinds/tickettagger.jsonl.gz": 1.5}


def labelled(path):
    with Backlog(None) as backlog:
        backlog.import_(path)
        for issue in backlog.issues():
            label = JIRA_TYPES.get(issue.type) if issue.type else next(iter(issue.labels), None)
            if label in LABELS:
                yield replace(issue, comments=()), label


def examples(data, rng):
    """Features, class and weight. Classes are balanced within a source, so questions stay as rare as on a tracker."""
    held_out = {
        (issue.title, issue.body)
        for name in ("vscode.jsonl.gz", "nlbse24/issues_test.csv.gz")
        for issue, _ in labelled(data / "kinds" / name)
    }
    held_out_titles = {title for title, _ in held_out if len(title) > 20}
    for source in SOURCES:
        issues = list(labelled(data / source))
        rng.shuffle(issues)
        sizes = {label: min(size, MOST_OF_A_CLASS) for label, size in Counter(label for _, label in issues).items()}
        taken = Counter()
        for issue, label in issues:
            if not issue.title and "tickettagger" in source:
                # Its bodies start with the title.
                if any(issue.body.strip()[:size] in held_out_titles for size in range(21, 200)):
                    continue
            elif (issue.title, issue.body) in held_out or issue.title in held_out_titles:
                continue
            taken[label] += 1
            if taken[label] > MOST_OF_A_CLASS:
                continue
            if issue.body and rng.random() < TITLE_DROPOUT:
                issue = replace(issue, title="")
            balance = sum(sizes.values()) / len(sizes) / sizes[label]
            weight = balance * SOURCE_WEIGHTS.get(source, 1)
            yield set(hashed(features(Report(issue)))), LABELS.index(label), weight


def main(data):
    rows, classes, weights = zip(*examples(data, random.Random(0)), strict=True)
    uses = Counter(feature for row in rows for feature in row)
    hashes = np.array(sorted(feature for feature, count in uses.items() if count >= MIN_USES), np.uint32)
    idf = np.log(len(rows) / np.array([uses[feature] for feature in hashes.tolist()])).astype(np.float16) + 1
    column = {feature: at for at, feature in enumerate(hashes.tolist())}
    cells = np.array([(at, column[feature]) for at, row in enumerate(rows) for feature in row if feature in column])
    values = idf[cells[:, 1]].astype(float)
    values /= np.sqrt(np.bincount(cells[:, 0], values**2))[cells[:, 0]]
    matrix = sparse.csr_array((values, cells.T), shape=(len(rows), len(hashes)))
    model = LogisticRegression(C=4, max_iter=300).fit(matrix, classes, np.array(weights))
    table, bias = model.coef_.T, model.intercept_
    np.savez_compressed(
        SHIPPED_PATH,
        labels=LABELS,
        hashes=hashes,
        idf=idf,
        weights=table.astype(np.float16),
        bias=bias.astype(np.float32),
    )
    print(f"{len(rows):,} issues, {len(hashes):,} features, {SHIPPED_PATH.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
