"""The store's issues as prepared reports, and the caches derived from them."""

import copy
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import tee
from typing import TypeVar

import msgspec

from issuefold.backlog.progress import Progress
from issuefold.backlog.workers import Workers
from issuefold.issue import Issue, Ref
from issuefold.store.caches import Caches, Source
from issuefold.store.database import Database
from issuefold.store.decisions import Decisions
from issuefold.store.issues import Issues
from issuefold.store.models import Models
from issuefold.store.readings import Files, Readings
from issuefold.text import boilerplate
from issuefold.text.report import READER_REVISION, Report
from issuefold.text.screenshot import Reading, Screenshot
from issuefold.text.terms import hashed

T = TypeVar("T")

_BOILERPLATE_SAMPLE = 20_000
_ISSUES_A_JOB = 200


class Shelf:
    """Made anew for each call of the API, so that it never holds what an import has replaced."""

    def __init__(self, db: Database, progress: Progress, workers: Workers | None = None) -> None:
        self.issues = Issues(db)
        self.caches = Caches(db)
        self.decisions = Decisions(db)
        self.readings = Readings(db)
        self.models = Models(db)
        self.progress = progress
        self.workers = workers or Workers()
        self._boilerplate: dict[str, frozenset[str]] = {}
        self._boilerplate_sums: dict[str, int] = {}
        self.report = lru_cache(maxsize=256)(self._load)

    @property
    def quiet(self) -> "Shelf":
        """The same shelf, for work inside a task that already shows its progress."""
        shelf = copy.copy(self)
        shelf.progress = self.progress.without_bars()
        return shelf

    def _load(self, ref: Ref) -> Report:
        return self.prepare(self.issues[ref])

    def prepare(self, issue: Issue) -> Report:
        files = self.readings.of_issue(issue.ref) if issue.images else {}
        return Report(issue, self.boilerplate(issue.ref.scope), _screenshots(issue, files))

    def essence(self, report: Report) -> list[object]:
        """Stands for everything in a report."""
        return [report.issue, report.screenshots, self._boilerplate_sums[report.issue.ref.scope]]

    def boilerplate(self, scope: str) -> frozenset[str]:
        """It stays frozen until the scope has doubled, so that a new issue changes no other's terms."""
        if scope not in self._boilerplate:
            learned_from, lines = self.caches.boilerplate(scope)
            size = self.issues.size(scope)
            if size > 2 * learned_from:
                sample = self.issues.listing(scope)[:: size // _BOILERPLATE_SAMPLE + 1]
                lines = boilerplate.learn(lambda: (self.issues[entry.ref] for entry in sample))
                self.caches.put_boilerplate(scope, size, lines)
            self._boilerplate[scope] = lines
            self._boilerplate_sums[scope] = sum(hashed(lines))
        return self._boilerplate[scope]

    def derived(
        self, scope: str, task: str, recipe: str, compute: Callable[[Report], T], shape: type[T]
    ) -> Iterator[tuple[int, T]]:
        """`compute`'s result for each issue, by id, from the cache where it can. Empty results are left out."""
        work = partial(_derived, compute, self.boilerplate(scope))
        recipe = f"{recipe} reader {READER_REVISION} boilerplate {self._boilerplate_sums[scope]}"
        # A second round takes the issues that another command changed during the first.
        while lacking := self.caches.lacking(recipe, scope):
            revision = self.caches.revision()
            jobs, sent = tee(map(self.caches.sources, self.progress.batches(task, lacking, _ISSUES_A_JOB)))
            for values, sources in zip(self.workers.on_processes(work, jobs), sent, strict=True):
                self.caches.put_derived(recipe, revision, list(zip(sources, values, strict=True)))
        decoder = msgspec.msgpack.Decoder(shape)
        return ((number, decoder.decode(value)) for number, value in self.caches.values(recipe, scope))


def _derived(compute: Callable[[Report], object], lines: frozenset[str], sources: list[Source]) -> list[bytes]:
    issues = ((msgspec.json.decode(source.record, type=Issue), source.files) for source in sources)
    values = (compute(Report(issue, lines, _screenshots(issue, files))) for issue, files in issues)
    return [msgspec.msgpack.encode(value) if value else b"" for value in values]


def _screenshots(issue: Issue, files: Files) -> tuple[Screenshot, ...]:
    found = ((name, *files[name]) for name in issue.images if name in files)
    return tuple(
        Screenshot(name, path, msgspec.msgpack.decode(reading, type=Reading) if reading else None)
        for name, path, _, reading in found
    )
