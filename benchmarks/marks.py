"""Marks, duplicate search and kinds, on real trackers.  Usage: python -m benchmarks.accuracy DATA"""

import csv

import numpy as np
from scipy.special import expit
from sklearn.metrics import f1_score

from issuefold.backlog import Backlog
from issuefold.classify import linear
from issuefold.duplicates import search
from issuefold.duplicates.groups import Grouping
from issuefold.text.encoder import Encoder
from issuefold.text.report import Report
from training import duplicates, kinds


def listed_pairs(data, tracker):
    with (data / "trackers" / tracker / "duplicates.csv").open() as file:
        return list(csv.reader(file))[1:]


def marks(data):
    print("| Tracker | Listed links | In a marked group |\n|---|---|---|")
    for tracker in ("rust", "titanium"):
        with Backlog(None) as backlog:
            # Without duplicates.csv, which holds the answers.
            backlog.import_(data / "trackers" / tracker / "issues.jsonl.gz")
            links = ((issue["key"], link["target"]) for issue in backlog.export() for link in issue["duplicate_links"])
            grouping = Grouping((source, target) for source, target in links if target)
        pairs = listed_pairs(data, tracker)
        print(f"| {tracker} | {len(pairs):,} | {np.mean([grouping.together(*pair) for pair in pairs]):.1%} |")


def duplicate_search(data, stores):
    print("\n| Tracker | Encoder | Queries | Recall at 1 / 10 | TF-IDF alone | Likely: count, marked | Related |")
    print("|---|---|---|---|---|---|---|")
    shelves = {tracker: duplicates.shelved(data, tracker, stores) for tracker in duplicates.TRACKERS}
    for name, encoder in {"MiniLM": Encoder(), "none": None}.items():
        replays = {tracker: list(duplicates.replay(shelf, encoder)) for tracker, shelf in shelves.items()}
        for tracker, rows in replays.items():
            weights, bias = duplicates.fit({other: replays[other] for other in replays if other != tracker})
            listed = Grouping(listed_pairs(data, tracker))
            fused, plain, best = [], [], []
            order = {entry.ref.key: at for at, entry in enumerate(shelves[tracker].issues.listing(rows[0][0].scope))}
            for ref, candidates, features, is_marked in rows:
                chances = expit(features @ weights + bias)
                best.append((chances.max(), is_marked[chances.argmax()]))
                earlier = {key for key in listed.of(ref.key) if order[key] < order[ref.key]}
                if earlier:
                    is_hit = np.array([other.key in earlier for other in candidates])
                    for found, scores in ((fused, chances), (plain, features[:, 0])):
                        ranked = is_hit[np.argsort(-scores)]
                        found.append((ranked[0], ranked[:10].any()))
            chance, is_right = np.array(best).T
            tiers = [is_right[chance >= search.LIKELY], is_right[(chance >= search.RELATED) & (chance < search.LIKELY)]]
            cells = [" / ".join(f"{recall:.3f}" for recall in np.mean(found, axis=0)) for found in (fused, plain)]
            cells += [f"{len(tier):,}, {tier.mean():.0%}" for tier in tiers]
            print(f"| {tracker} | {name} | {len(fused):,} | {' | '.join(cells)} |")


def kind_scores(data):
    print("\n| Test set | Issues | Weighted F1 | Confident | Right when confident |\n|---|---|---|---|---|")
    for name in ("nlbse24/issues_test.csv.gz", "vscode.jsonl.gz"):
        issues, truth = zip(*kinds.labelled(data / "kinds" / name), strict=True)
        verdicts = [linear.shipped().classify(Report(issue)) for issue in issues]
        score = f1_score(truth, [verdict.label for verdict in verdicts], average="weighted")
        sure = [verdict.label == label for verdict, label in zip(verdicts, truth, strict=True) if verdict.confident]
        print(f"| {name} | {len(truth):,} | {score:.3f} | {len(sure) / len(truth):.0%} | {np.mean(sure):.1%} |")


if __name__ == "__main__":
    options = duplicates.arguments()
    marks(options.data)
    duplicate_search(options.data, options.stores)
    kind_scores(options.data)
