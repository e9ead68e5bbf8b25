"""How often a screenshot's kind is told right, and what reading costs.  Usage: python -m benchmarks.pictures DATA"""

import csv
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

from issuefold.text.ocr import read_picture

KINDS = {"error_log": "error", "terminal": "terminal", "ide_code": "code", "gui": "interface", "no_text": "no text"}


def main(folder):
    with (folder / "index.tsv").open(encoding="utf-8", newline="") as file:
        # The rules were written with the first picture, the third and so on in view.
        rows = list(csv.DictReader(file, delimiter="\t"))[1::2]
    told, seconds = Counter(), []
    for row in rows:
        start = time.process_time()
        told[KINDS[row["kind"]], read_picture((folder / row["file"]).read_bytes()).kind] += 1
        seconds.append(time.process_time() - start)
    kinds = list(KINDS.values())
    print(f"| Shows | {' | '.join(f'Called {kind}' for kind in kinds)} |\n|---{'|---' * len(kinds)}|")
    for kind in kinds:
        print(f"| {kind} | {' | '.join(str(told[kind, called]) for called in kinds)} |")
    print(f"\n{sum(told[kind, kind] for kind in kinds)} of {len(rows)} right.")
    print(f"CPU seconds a picture: median {np.median(seconds):.1f}, most {max(seconds):.1f}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]) / "screenshots")
