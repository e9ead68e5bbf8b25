"""One run of a command: its store, its progress on stderr, its data on stdout and its exit status."""

import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
import typer
from rich.console import Console, RenderableType

from issuefold.backlog import Backlog, Imported, IssuefoldError
from issuefold.cli.progress import Bars
from issuefold.text.encoder import DEFAULT_ENCODER
from issuefold.text.report import Report
from issuefold.trackers import dates

T = TypeVar("T")

_IMPORT_PROBLEMS_SHOWN = 50


class Session:
    """With no `db`, the store is in memory. Named problems make the exit status 1."""

    def __init__(
        self, db: Path | None, encoder: str | None, as_json: bool, *, creates: bool = False, cluster: str | None = None
    ) -> None:
        if db and not creates and not db.exists():
            raise IssuefoldError(f"There is no store at {db}; run `issuefold import FILE`, or try `issuefold demo`.")
        self._bars = Bars()
        self._as_json = as_json
        self._has_problems = False
        self.note = self._bars.note
        self.backlog = Backlog(db, encoder=encoder or DEFAULT_ENCODER, progress=self._bars, cluster=cluster)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._bars.stop()
        self.backlog.close()
        if self._has_problems and not failure:
            raise typer.Exit(1)

    def import_(self, sources: Sequence[str], **options: Any) -> Imported:
        """With no sources, it refreshes what the store follows."""
        if not sources and options["since"]:
            sources = self.backlog.followed()
        done = self.backlog.import_(*sources, **options) if sources else self.backlog.refresh(images=options["images"])
        self._check(done)
        self.note(
            f"{done.added:,} added, {done.updated:,} updated, {done.unchanged:,} unchanged, {done.skipped:,} skipped."
        )
        return done

    def load(self, paths: list[Path], date_order: dates.DateOrder | None) -> None:
        if paths:
            self._check(self.backlog.import_(*paths, date_order=date_order))

    def drafts(self, paths: list[Path], date_order: dates.DateOrder | None) -> list[Report]:
        """The issues in these files, which stay out of the store."""
        with Backlog(None, progress=self._bars) as scratch:
            self._check(scratch.import_(*paths, date_order=date_order))
            return scratch.reports()

    def show(self, results: Iterable[T], as_text: Callable[[Iterable[T]], Iterable[RenderableType]]) -> None:
        if self._as_json:
            sys.stdout.buffer.writelines(msgspec.json.encode(result) + b"\n" for result in results)
        else:
            console = Console(highlight=False, width=None if sys.stdout.isatty() else 120)
            for part in as_text(results):
                console.print(part)
        sys.stdout.flush()

    def name_problems(self, problems: Sequence[str], most: int, rest: str = "") -> None:
        """`rest` says where to find those past the `most` that are shown."""
        self._has_problems |= bool(problems)
        for problem in problems[:most]:
            self.note(problem)
        if len(problems) > most:
            self.note(f"And {len(problems) - most:,} more{rest}.")

    def _check(self, done: Imported) -> None:
        self.name_problems(done.problems, _IMPORT_PROBLEMS_SHOWN, "; `issuefold import --json` lists them all")
