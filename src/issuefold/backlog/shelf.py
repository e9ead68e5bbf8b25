"""The store's issues as prepared reports, and the caches derived from them."""

import copy
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import TypeVar

import msgspec

from issuefold.backlog.progress import Progress
from issuefold.issue import Issue, Ref
from issuefold.store.caches import Caches
from issuefold.store.database import Database
from issuefold.store.decisions import Decisions
from issuefold.store.issues import Issues
from issuefold.store.models import Models
from issuefold.store.readings import Readings
from issuefold.text import boilerplate
from issuefold.text.report import READER_REVISION, Report
from issuefold.text.screenshot import Reading, Screenshot
from issuefold.text.terms import hashed

T = TypeVar("T")

_BOILERPLATE_SAMPLE = 20_000


class Shelf:
    """Made anew for each call of the API, so that it never holds what an import has replaced."""

    def __init__(self, db: Database, progress: Progress) -> None:
        self.issues = Issues(db)
        self.caches = Caches(db)
        self.decisions = Decisions(db)
        self.readings = Readings(db)
        self.models = Models(db)
        self.progress = progress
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
        return Report(issue, self.boilerplate(issue.ref.scope), self._screenshots(issue) if issue.images else ())

    def essence(self, report: Report) -> list[object]:
        """Stands for everything in a report."""
        return [report.issue, report.screenshots, self._boilerplate_sums[report.issue.ref.scope]]

    def _screenshots(self, issue: Issue) -> tuple[Screenshot, ...]:
        files = self.readings.of_issue(issue.ref)
        found = ((name, *files[name]) for name in issue.images if name in files)
        return tuple(
            Screenshot(name, path, msgspec.msgpack.decode(reading, type=Reading) if reading else None)
            for name, path, _, reading in found
        )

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
        self.boilerplate(scope)
        recipe = f"{recipe} reader {READER_REVISION}"

        def encoded(issue: Issue) -> bytes:
            value = compute(self.prepare(issue))
            return msgspec.msgpack.encode(value) if value else b""

        for batch in self.progress.batches(task, self.caches.lacking(recipe, scope), 500):
            self.caches.derive(recipe, batch, encoded)
        decoder = msgspec.msgpack.Decoder(shape)
        return ((number, decoder.decode(value)) for number, value in self.caches.values(recipe, scope))
