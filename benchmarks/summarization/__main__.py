"""Regenerates the summarization paper's comparison.  Usage: python -m benchmarks.summarization DATA"""

import argparse
import sys
from collections import defaultdict
from pathlib import Path

import msgspec

from benchmarks.summarization import coverage, plots, published, speed, tables
from issuefold.backlog import Backlog, BriefScores, IssuefoldError
from issuefold.backlog.methods import GENERATIVE_METHODS, METHODS
from issuefold.cli.progress import Bars
from issuefold.evaluate.baselines import BASELINES
from issuefold.evaluate.gold import read_groups
from issuefold.summarize.extraction import PAPER_RATIO

# The paper's length comes first, so that its timings gain nothing from an earlier pass.
RATIOS = (PAPER_RATIO, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
# For kcms: MiniLM as published, not tuned on issues, stands in for the paper's general word vectors.
WORD_ENCODER = "Xenova/all-MiniLM-L6-v2"


def arguments():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.summarization")
    parser.add_argument("data", type=Path, help="the folder that holds summaries/vscode16 and trackers/titanium")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["fold", *published.METHODS])
    parser.add_argument("--cache", type=Path, default=Path(".issuefold/generated"), help="where to keep generated text")
    parser.add_argument(
        "--reuse",
        action="store_true",
        help="take the neural methods' scores from the last run, even if the code that feeds them has changed",
    )
    parser.add_argument("--plots", type=Path, default=Path("docs"), help="where to write the plots")
    parser.add_argument("--no-speed", action="store_true", help="leave out the race with sumy")
    return parser.parse_args()


def generated(backlog, folder, method, options):
    """Its scores up to the paper's length, since one generation serves those; none if it has no weights."""
    kept = options.cache / f"{method}-scores.json"
    if options.reuse and kept.exists():
        print(f"{method}: scores reused from {kept}", file=sys.stderr)
        return msgspec.json.decode(kept.read_bytes(), type=list[BriefScores])
    ratios = [ratio for ratio in RATIOS if ratio <= PAPER_RATIO]
    try:
        scores = backlog.evaluate_briefs(folder, methods=[method], ratios=ratios, cache=options.cache)
    except IssuefoldError as error:
        print(f"{method}: not measured. {error}", file=sys.stderr)
        return []
    rows = [row for row in scores if row.method == method]
    kept.write_bytes(msgspec.json.encode(rows))
    return rows


def main(options):
    folder = options.data / "summaries" / "vscode16"
    groups = read_groups(folder)
    labels = coverage.labelled(groups)
    extractive = [method for method in options.methods if method not in GENERATIVE_METHODS]
    found = defaultdict(list)
    with Backlog(None, encoder=WORD_ENCODER, progress=Bars()) as backlog:
        *scores, people = backlog.evaluate_briefs(folder, methods=extractive, ratios=RATIOS)
        *alone, _ = backlog.evaluate_briefs(folder, methods=extractive, first_only=True)
        for method in options.methods:
            scores += generated(backlog, folder, method, options) if method in GENERATIVE_METHODS else []
    for row in scores:
        found[row.method].append(row)
    names = [*options.methods, *BASELINES]
    curves = {name: found[name] for name in names if found[name]}
    rows = {name: found[name][0] if found[name] else None for name in names}
    tables.equal_length(rows, people)
    tables.by_gold(rows)
    tables.lengths(curves, sorted(RATIOS))
    tables.elements(rows, groups, labels)
    tables.first_report(rows, {row.method: row for row in alone}, groups, labels)
    plots.draw(rows, curves, options.plots)
    if not options.no_speed:
        headings = "Method", "Input", "CPU time", "sumy's LexRank", "Times faster"
        tables.show("Speed", headings, speed.rows(groups, options.data / "trackers" / "titanium"))


if __name__ == "__main__":
    try:
        main(arguments())
    except IssuefoldError as error:
        sys.exit(str(error))
