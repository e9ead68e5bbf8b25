"""What a sync needs of a tracker."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, Protocol

import msgspec

from issuefold.issue import Ref, State
from issuefold.trackers.entry import Entry, IssueEntry, Record, Skipped
from issuefold.trackers.live.http import Http


class About(NamedTuple):
    """`home` is the present site and project, and `id` what stays when the project is renamed."""

    id: str
    home: Ref
    private: bool
    labels: list[str]


class Pulse(NamedTuple):
    """How many issues there are, and when the latest change was, by the tracker's own clock."""

    total: int | None
    changed: datetime | None


class Page(NamedTuple):
    """`cursor` is None on the last one."""

    entries: list[Entry]
    cursor: str | None
    total: int | None


class Stamp(NamedTuple):
    """Enough of an issue to tell whether ours is current."""

    ref: Ref
    updated: datetime | None
    comments: int | None = None


class Feed(Protocol):
    """`since` limits each answer to the issues that changed since then."""

    address: str
    # The site and project that entries are given; the sync sets it.
    home: Ref
    http: Http
    has_token: bool

    def about(self) -> About: ...

    def pulse(self, since: datetime | None) -> Pulse: ...

    def page(self, state: State | None, since: datetime | None, cursor: str | None) -> Page:
        """The issues that were filed last come first."""

    def stamps(self, since: datetime | None) -> Iterator[Stamp]: ...

    def fetch(self, keys: Sequence[str]) -> Iterator[Entry]:
        """Those of these issues that still exist."""


def received(entry: Entry, record: Record, place: str) -> Entry:
    """With its raw record or, if that could not be mapped, with its place."""
    if isinstance(entry, IssueEntry):
        entry.raw = msgspec.json.encode(record)
    elif isinstance(entry, Skipped) and entry.problem:
        entry.problem = f"{place}: {entry.problem}"
    return entry
