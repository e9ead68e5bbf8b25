"""How many listed duplicates are found from the issues alone.  Usage: python -m benchmarks.marks DATA"""

import csv
import sys
from pathlib import Path

import numpy as np

from issuefold.backlog import Backlog
from issuefold.duplicates.groups import Grouping


def listed_pairs(data, tracker):
    with (data / "trackers" / tracker / "duplicates.csv").open() as file:
        return list(csv.reader(file))[1:]


def main(data):
    print("| Tracker | Listed links | In a marked group |\n|---|---|---|")
    for tracker in ("rust", "titanium"):
        with Backlog(None) as backlog:
            # Without duplicates.csv, which holds the answers.
            backlog.import_(data / "trackers" / tracker / "issues.jsonl.gz")
            links = ((issue["key"], link["target"]) for issue in backlog.export() for link in issue["duplicate_links"])
            grouping = Grouping((source, target) for source, target in links if target)
        pairs = listed_pairs(data, tracker)
        print(f"| {tracker} | {len(pairs):,} | {np.mean([grouping.together(*pair) for pair in pairs]):.1%} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
