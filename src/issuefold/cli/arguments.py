"""What was typed, as the backlog takes it. A mistake in it is a usage error."""

import re
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

import typer

from issuefold.errors import IssuefoldError
from issuefold.trackers import dates, folders
from issuefold.trackers.columns import Columns

_AGO = re.compile(r"(\d{1,4}) ?(h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?|m(?:o|onths?)?|y(?:ears?)?)", re.I)
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 30, "y": 24 * 365}


def keys_or_files(subjects: list[str] | None) -> tuple[list[str], list[Path]]:
    paths = [Path(subject) for subject in subjects or () if _is_file(subject)]
    if paths and len(paths) != len(subjects or ()):
        raise typer.BadParameter("give either KEYs or FILEs, not both")
    return [] if paths else subjects or [], paths


def _is_file(subject: str) -> bool:
    if "://" in subject or subject.isdigit():
        return False
    return subject == "-" or folders.names_a_file(subject)


def inbox_start(since: str) -> datetime | Literal["last", "all"]:
    words: tuple[Literal["last", "all"], ...] = ("last", "all")
    return next((word for word in words if word == since.lower()), None) or _past(
        since, "'last', 'all', a span such as 7d,"
    )


def sync_start(since: str | None) -> datetime | None:
    return None if since is None else _past(since, "a span such as 90d")


def import_options(
    since: str | None,
    images: bool | None,
    project: str | None,
    columns: list[str] | None,
    date_order: dates.DateOrder | None,
) -> dict[str, Any]:
    """The command line's options, as `Backlog.import_` takes them."""
    return {
        "since": sync_start(since),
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
