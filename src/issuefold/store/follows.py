"""The trackers that the store follows, and how far the sync of each has come."""

from collections.abc import Iterable
from datetime import datetime

import msgspec
from msgspec import Struct

from issuefold.issue import Ref, State
from issuefold.store.database import Database


class Sweep(Struct):
    """One walk through the issues of a state, or of any, that changed since a time. `cursor` is its next page."""

    state: State | None
    since: datetime | None
    cursor: str | None = None
    done: int = 0


class Follow(Struct):
    """A GitHub repository, or a Jira project or search. It never holds a token."""

    address: str
    # The site and project that its issues are kept under, and the tracker's id for it; a rename changes neither.
    home: Ref
    id: str
    private: bool = True
    labels: list[str] = []
    # Whether it was last read with a token.
    signed_in: bool = False
    # The issues that are followed are those changed since then; with None, all.
    since: datetime | None = None
    # Once `sweeps` are done, every change before `mark` is in the store.
    sweeps: list[Sweep] = []
    mark: datetime | None = None
    # When the tracker's list of issues was last compared with ours.
    audited: datetime | None = None
    # Issues that changed, and whose originals have not been read again since.
    changed: set[Ref] = set()
    # Originals that the tracker does not have.
    absent: list[str] = []
    # Without a token: the newest change that was listed, and the issues whose comments are still to be read.
    trial_mark: datetime | None = None
    unread: list[str] = []


class Follows:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Follow]:
        rows = self._db.rows("SELECT record FROM follows ORDER BY address")
        return [msgspec.json.decode(record, type=Follow) for (record,) in rows]

    def of(self, ref: Ref) -> Follow | None:
        """The followed repository that this issue is in."""
        return next((one for one in self.all() if (one.home.site, one.home.project) == (ref.site, ref.project)), None)

    def put(self, follow: Follow) -> None:
        self._db.row("REPLACE INTO follows VALUES (?, ?)", follow.address, msgspec.json.encode(follow))

    def members(self, follow: Follow) -> set[Ref]:
        """The issues that the tracker has listed under this address."""
        sql = "SELECT site, project, key FROM followed_issues JOIN issues ON id = issue WHERE address = ?"
        return {Ref(*row) for row in self._db.rows(sql, follow.address)}

    def add_members(self, follow: Follow, refs: Iterable[Ref]) -> None:
        sql = "INSERT OR IGNORE INTO followed_issues SELECT id, ? FROM issues WHERE ref = ?"
        self._db.write_many(sql, [(follow.address, str(ref)) for ref in refs])

    def drop_members(self, follow: Follow, refs: Iterable[Ref]) -> None:
        sql = "DELETE FROM followed_issues WHERE address = ? AND issue = (SELECT id FROM issues WHERE ref = ?)"
        self._db.write_many(sql, [(follow.address, str(ref)) for ref in refs])
