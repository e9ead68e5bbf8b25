"""The labelled issues that the encoder and the kind model learn from, and those they are scored on."""

import csv
import gzip
import math
import random
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache

import msgspec

from issuefold.backlog import Backlog, screenshots
from issuefold.backlog.marked import Marked
from issuefold.backlog.vectors import vectors
from issuefold.classify.names import KINDS, kind_of
from issuefold.issue import filing_order
from issuefold.text.encoder import Encoder
from issuefold.text.report import Report
from training.stores import shelf_of

# No shipped model learns from these projects.
LEFT_OUT = ("vscode", "herzig", "fluid", "osrf")
NLBSE_TRAIN, NLBSE_TEST = "nlbse24/issues_train", "nlbse24/issues_test"
POOL = ("tickettagger", "github-mixed", "titanium", "jqueryui", "jmeter", "nethserver", "indico", "exiv2")
PICTURED = ("jmeter", "jqueryui", "osrf", "nethserver", "indico")
MOST_OF_A_CLASS = 2000
TITLE_DROPOUT = 0.1
# The encoder does not learn from the pool's first so many.
WATCHED = 600
_ABOUT_VS_CODE = re.compile(r"vs ?code|visual studio code", re.I)


@dataclass(frozen=True)
class Example:
    source: str
    report: Report
    kind: str

    def changed(self, **fields):
        issue = msgspec.structs.replace(self.report.issue, **fields)
        return replace(self, report=replace(self.report, issue=issue))


@cache
def labelled(data, source):
    """A source's bugs, features and questions, in the order of its file."""
    is_tracker = source == "titanium"
    path = data / "trackers" / source if is_tracker else next((data / "kinds").glob(f"{source}.*gz"))
    with Backlog(None) as backlog:
        backlog.import_(path)
        shelf = backlog._shelf()
        issues = list(backlog.issues())
        if is_tracker:
            # Its newest issues test the component labels, and its duplicates the search.
            marked = Marked(shelf)
            issues.sort(key=lambda issue: filing_order(issue.ref, issue.created))
            issues = [issue for issue in issues[: len(issues) // 2] if len(marked.grouping.of(issue.ref)) == 1]
        examples = [Example(source, shelf.prepare(issue), kind) for issue in issues if (kind := kind_of(issue))]
    if source == "tickettagger":
        # Its line ends became two spaces.
        examples = [example.changed(body=example.report.issue.body.replace("  ", "\n")) for example in examples]
    return [example.changed(comments=()) for example in examples]


def nlbse_rows(data, split):
    """In the order of `labelled`, and with the repository, which a sheet without keys loses on import."""
    csv.field_size_limit(10**7)
    with gzip.open(data / "kinds" / f"{split}.csv.gz", "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def pool(data):
    """Every training example, shuffled. Some lose their title, lest its absence give the source away."""
    rng = random.Random(0)
    tested = [example.report.issue for source in (*LEFT_OUT, NLBSE_TEST) for example in labelled(data, source)]
    endings = {_ending(issue.body) for issue in tested if len(issue.body) > 80}
    examples = []
    for source in POOL:
        taken = Counter()
        for example in rng.sample(labelled(data, source), len(labelled(data, source))):
            issue = example.report.issue
            if issue.images or _ending(issue.body) in endings or _ABOUT_VS_CODE.search(issue.body):
                continue
            taken[example.kind] += 1
            if taken[example.kind] <= MOST_OF_A_CLASS:
                is_dropped = len(issue.body) > 80 and rng.random() < TITLE_DROPOUT
                examples.append(example.changed(title="") if is_dropped else example)
    rng.shuffle(examples)
    return examples


def priors(examples):
    """Each source's log-odds of the kinds, so that the model need not learn who files what."""
    counts = Counter((example.source, example.kind) for example in examples)
    return {
        source: [math.log(counts[source, kind]) if counts[source, kind] else -30.0 for kind in KINDS]
        for source, _ in counts
    }


def pictured(data, stores):
    """The issues that have an image, with what OCR reads in it."""
    examples = []
    for source in PICTURED:
        shelf = shelf_of(stores / f"kinds-{source}.db", data / "kinds" / f"{source}.jsonl.gz")
        screenshots.read_all(shelf, shelf.issues.scopes())
        issues = [issue for issue in shelf.issues if issue.images]
        examples += [Example(source, shelf.prepare(issue), kind_of(issue)) for issue in issues]
    return examples


def encodings(examples, stores):
    return vectors(shelf_of(stores / "kinds.db"), Encoder(), [example.report.gist for example in examples])


def intents(examples, stores):
    return Encoder().intent(encodings(examples, stores))


def _ending(body):
    return re.sub(r"\W+", "", body[-2000:])[-300:]
