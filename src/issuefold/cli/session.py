"""One run of a command: its store, its progress on stderr, its data on stdout and its exit status."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import msgspec
import typer
from rich.console import Console, RenderableType

from issuefold.backlog import Backlog, Imported, IssuefoldError
from issuefold.cli.progress import Bars
from issuefold.text.encoder import DEFAULT_ENCODER
from issuefold.text.report import Report
from issuefold.trackers import dates, folders
from issuefold.trackers.columns import Columns

T = TypeVar("T")

_PROBLEMS_SHOWN = 50
_AGO = re.compile(r"(\d{1,4}) ?(h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?|m(?:o|onths?)?|y(?:ears?)?)", re.I)
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 30, "y": 24 * 365}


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
        self._checked(done)
        self.note(
            f"{done.added:,} added, {done.updated:,} updated, {done.unchanged:,} unchanged, {done.skipped:,} skipped."
        )
        return done

    def load(self, paths: list[Path], date_order: dates.DateOrder | None) -> None:
        if paths:
            self._checked(self.backlog.import_(*paths, date_order=date_order))

    def drafts(self, paths: list[Path], date_order: dates.DateOrder | None) -> list[Report]:
        """The issues in these files, which stay out of the store."""
        with Backlog(None, progress=self._bars) as scratch:
            self._checked(scratch.import_(*paths, date_order=date_order))
            return scratch.reports()

    def show(self, results: Iterable[T], as_text: Callable[[Iterable[T]], Iterable[RenderableType]]) -> None:
        if self._as_json:
            sys.stdout.buffer.writelines(msgspec.json.encode(result) + b"\n" for result in results)
        else:
            console = Console(highlight=False, width=None if sys.stdout.isatty() else 120)
            for part in as_text(results):
                console.print(part)
        sys.stdout.flush()

    def _checked(self, done: Imported) -> Imported:
        self._has_problems |= bool(done.problems)
        for problem in done.problems[:_PROBLEMS_SHOWN]:
            self.note(problem)
        if len(done.problems) > _PROBLEMS_SHOWN:
            self.note(f"And {len(done.problems) - _PROBLEMS_SHOWN:,} more; `issuefold import --json` lists them all.")
        return done


def keys_or_files(subjects: list[str] | None) -> tuple[list[str], list[Path]]:
    paths = [Path(subject) for subject in subjects or () if _is_file(subject)]
    if paths and len(paths) != len(subjects or ()):
        raise typer.BadParameter("give either KEYs or FILEs, not both")
    return [] if paths else subjects or [], paths


def _is_file(subject: str) -> bool:
    path = Path(subject)
    if "://" in subject or subject.isdigit():
        return False
    return subject == "-" or folders.suffix(path) in folders.SUFFIXES or os.path.lexists(path)


def start_of(since: str) -> datetime | Literal["last", "all"]:
    words: tuple[Literal["last", "all"], ...] = ("last", "all")
    return next((word for word in words if word == since.lower()), None) or _past(
        since, "'last', 'all', a span such as 7d,"
    )


def import_options(
    since: str | None,
    images: bool | None,
    project: str | None,
    columns: list[str] | None,
    date_order: dates.DateOrder | None,
) -> dict[str, Any]:
    """The command line's options, as `Backlog.import_` takes them."""
    return {
        "since": None if since is None else _past(since, "a span such as 90d"),
        "images": images,
        "project": project,
        "columns": _columns(columns),
        "date_order": date_order,
    }


def _past(since: str, words: str) -> datetime:
    try:
        if ago := _AGO.fullmatch(since.strip()):
            return datetime.now(UTC) - timedelta(hours=int(ago[1]) * _HOURS[ago[2][0].lower()])
        start = None if since.strip().isdigit() else dates.moment(since)
    except (IssuefoldError, OverflowError):
        start = None
    if start is None:
        raise typer.BadParameter(f"give {words} or a date such as 2026-03-01", param_hint="--since")
    return start


def _columns(pairs: list[str] | None) -> dict[str, str]:
    columns = {field.strip(): heading.strip() for field, _, heading in (pair.partition("=") for pair in pairs or ())}
    try:
        Columns(columns)
    except IssuefoldError as error:
        raise typer.BadParameter(str(error), param_hint="--column") from None
    if not all(columns.values()):
        raise typer.BadParameter("write it as FIELD=HEADING, such as title=Headline", param_hint="--column")
    return columns
