"""The paper's Table 3, which it judged by eye on one group, by a rubric on every group."""

import json
import sys
import zlib
from collections import Counter
from itertools import pairwise
from pathlib import Path

from issuefold.evaluate.rouge import tokens

ELEMENTS = ("description", "steps", "solution")
RUBRIC = """\
The reports' sentences are model-labelled as description (titles count), steps, or solution (a workaround, cause or
fix). A summary says a sentence if it has at least half of its stemmed word pairs. It covers the description or the
solution if it says one such sentence, and the steps if it says at least two thirds of one report's. Cells count the
groups that have the element: O is at least two thirds of them, Δ at least a third, and X fewer."""


def labelled(groups):
    """For each group and element, the ways to cover it: a report's key, and the sentences to say."""
    with Path(__file__).with_name("elements.jsonl").open() as file:
        records = {record["group"]: record for record in map(json.loads, file)}
    return {group.name: _ways(group, records.get(group.name, {})) for group in groups}


def _ways(group, record):
    bodies = {issue.ref.key: issue.body for issue in group.issues}
    if record.get("crc") != {key: zlib.crc32(body.encode()) for key, body in bodies.items()}:
        sys.exit(f"Group {group.name} is not the text that elements.jsonl was labelled on.")

    def way(places):
        return places[0][0], [bodies[key][start:end] for key, start, end in places]

    titles = [(issue.ref.key, [issue.title]) for issue in group.issues]
    return {
        "description": titles + [way([place]) for place in record["description"]],
        "steps": [way(places) for places in record["steps"]],
        "solution": [way([place]) for place in record["solution"]],
    }


def _pairs(text):
    found = tokens(text)
    # A step can be one word.
    return Counter(pairwise(found)) or Counter(found)


def covers(summary, ways):
    has = _pairs(summary) + Counter(tokens(summary))

    def says(sentence):
        return 2 * (_pairs(sentence) & has).total() >= _pairs(sentence).total() > 0

    return any(3 * sum(map(says, sentences)) >= 2 * len(sentences) for _, sentences in ways)


def cell(summaries, labels, element):
    """`summaries` holds each group's text, by name."""
    found = [covers(summaries[name], ways[element]) for name, ways in labels.items() if ways[element]]
    mark = "O" if 3 * sum(found) >= 2 * len(found) else "Δ" if 3 * sum(found) >= len(found) else "X"
    return f"{mark} {sum(found)}/{len(found)}"


def only_in_duplicates(groups, labels, element):
    """How many groups have the element only outside their first report, and how many have it at all."""
    keys = [(group.issues[0].ref.key, {key for key, _ in labels[group.name][element]}) for group in groups]
    return sum(first not in having for first, having in keys if having), sum(bool(having) for _, having in keys)
