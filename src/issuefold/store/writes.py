"""The log of what was written to a tracker. It names issues by ref, so no import can touch it."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime
from typing import Literal

import msgspec

from issuefold.errors import IssuefoldError
from issuefold.issue import Ref
from issuefold.store.database import Database
from issuefold.store.issues import Issues

WRITES_A_RUN = 100

Act = Literal["label", "unlabel", "close", "reopen", "unmark", "brief", "notice"]
State = Literal[
    "planned",
    "waiting",  # left for a later run
    "blocked",  # something stands in its way that may go
    "needless",  # the tracker already was as wanted
    "declined",  # it would override a person
    "sent",  # the answer is not known
    "failed",
    "done",
]


class Write(msgspec.Struct, omit_defaults=True):
    """One change to `issue`. `other` is the original that it is closed against."""

    act: Act
    issue: Ref
    label: str | None = None
    other: Ref | None = None
    # The id of the decision that asks for it, or else of the write that it takes back.
    cause: str | None = None
    undoes: int | None = None
    # A comment's body on either side of the write; None is no comment.
    before: str | None = None
    after: str | None = None
    # Of a brief: the issues that it quotes, and a digest of what the store held of them.
    members: list[Ref] = []
    basis: str | None = None
    # Of a closing: whether GitHub had the pair marked beforehand.
    was_marked: bool = False
    # How many events the issue had on this subject. The token may be a person's, so only its place tells ours apart.
    seen: int = 0
    state: State = "planned"
    reason: str | None = None
    id: int = 0
    run: int = 0
    ends_run: bool = False
    by: str | None = None
    at: datetime | None = None

    @property
    def subject(self) -> str | None:
        """Its label as events are compared by, or None for the issue's state."""
        return self.label and self.label.casefold()

    @property
    def is_settled(self) -> bool:
        """Whether it need not be tried again."""
        return self.state in ("done", "needless", "declined")


class WriteLog:
    def __init__(self, db: Database) -> None:
        self._db = db
        self.all: list[Write] = []
        self._on: dict[Ref, list[Write]] = defaultdict(list)
        current = Issues(db).current
        for (record,) in db.rows("SELECT record FROM writes ORDER BY id"):
            write = msgspec.json.decode(record, type=Write)
            write.issue, write.other = current(write.issue), write.other and current(write.other)
            write.members = [current(member) for member in write.members]
            self._keep(write)

    def on(self, issue: Ref, *acts: Act) -> list[Write]:
        """Oldest first."""
        return [write for write in self._on.get(issue, ()) if write.act in acts]

    def undoing(self, write: Write) -> list[Write]:
        """The settled steps of taking it back."""
        return [step for step in self._on[write.issue] if step.undoes == write.id and step.is_settled]

    def is_undone(self, write: Write) -> bool:
        return any(step.state != "declined" for step in self.undoing(write))

    def put(self, write: Write) -> None:
        if not write.id:
            write.id = len(self.all) + 1
            self._keep(write)
        self._db.row("REPLACE INTO writes VALUES (?, ?)", write.id, msgspec.json.encode(write))

    def _keep(self, write: Write) -> None:
        self.all.append(write)
        self._on[write.issue].append(write)


@contextmanager
def sole_writer(db: Database) -> Iterator[WriteLog]:
    """The log, for one command at a time. The lock is SQLite's on an empty file, so it ends with its process."""
    path = ":memory:" if db.is_in_memory else f"{db.path.resolve()}-writing"
    with closing(sqlite3.connect(path, timeout=0)) as lock:
        try:
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError:
            raise IssuefoldError(f"Another command is writing from the store {db.path}; wait for it to end.") from None
        # An entry must outlast a power cut, since the write that follows it will.
        db.row("PRAGMA synchronous = FULL")
        try:
            yield WriteLog(db)
        finally:
            db.row("PRAGMA synchronous = NORMAL")
