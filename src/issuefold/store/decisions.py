"""What people decided. Records are only ever added, and name issues by ref, so no import can touch them."""

import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from secrets import token_hex
from typing import Literal

import msgspec

from issuefold.errors import IssuefoldError
from issuefold.issue import Ref
from issuefold.store.database import Database

Verdict = Literal[
    "duplicate", "not-duplicate", "regression", "canonical", "remove", "label", "not-label", "ask", "dismiss", "undo"
]  # fmt: skip

_INSERT = "INSERT OR IGNORE INTO decisions VALUES (?, ?)"


class Decision(msgspec.Struct, frozen=True, omit_defaults=True):
    """One person's word on `issue`. Those made in one act share `at` and `by`.

    `other` is the issue that it does or does not repeat, or one in the group that it is removed from. `undoes` is the
    id of the decision that an undo takes back. `note` is a reason, or the reply that asks for details.
    """

    id: str
    at: datetime
    by: str
    verdict: Verdict
    issue: Ref
    other: Ref | None = None
    label: str | None = None
    undoes: str | None = None
    note: str | None = None


_DECISION = msgspec.json.Decoder(Decision)


class Decisions:
    """SQLite has one writer, and an import may be it for minutes.

    A decision made meanwhile is saved in a folder beside the store. It counts from then on, and the next reader that
    finds the store free moves it in.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self._waiting = None if db.is_in_memory else Path(f"{db.path.resolve()}-decisions")
        self._known: dict[str, Decision] = {}
        self._last_row = 0

    def all(self) -> list[Decision]:
        """Oldest first, in the same order in every store that holds them."""
        self.news()
        return sorted(self._known.values(), key=in_order)

    def news(self) -> list[Decision]:
        """Those that this object has not read before, oldest first."""
        # The folder comes first: a file leaves it only once its records are in the table.
        found = self._read_waiting()
        for row, record in self._db.rows("SELECT rowid, record FROM decisions WHERE rowid > ?", self._last_row):
            found.append(_DECISION.decode(record))
            self._last_row = row
        new = {decision.id: decision for decision in found if decision.id not in self._known}
        self._known |= new
        return sorted(new.values(), key=in_order)

    def add(self, decisions: Sequence[Decision]) -> None:
        """Saves all or none, without waiting. One whose id is known is passed over."""
        if not decisions or self._insert(decisions) or not self._waiting:
            return
        draft = self._waiting / token_hex(8)
        try:
            self._waiting.mkdir(exist_ok=True)
            with draft.open("wb") as file:
                file.write(as_lines(decisions))
                file.flush()
                os.fsync(file.fileno())
            draft.rename(draft.with_suffix(".jsonl"))
        except OSError as error:
            raise IssuefoldError(f"The store is busy and {draft} cannot be written ({error.strerror}).") from None

    def _insert(self, decisions: Sequence[Decision]) -> bool:
        return self._db.write_at_once(_INSERT, [(decision.id, msgspec.json.encode(decision)) for decision in decisions])

    def _read_waiting(self) -> list[Decision]:
        found: list[Decision] = []
        for path in self._waiting.glob("*.jsonl") if self._waiting else ():
            # Another process may be moving the same file in.
            with suppress(FileNotFoundError):
                decisions = _DECISION.decode_lines(path.read_bytes())
                found += decisions
                if self._insert(decisions):
                    # Windows keeps a file that is open elsewhere; moving it in twice does no harm.
                    with suppress(PermissionError):
                        path.unlink()
        return found


def in_order(decision: Decision) -> tuple[datetime, str]:
    return decision.at, decision.id


def as_lines(decisions: Sequence[Decision]) -> bytes:
    return msgspec.json.Encoder().encode_lines(decisions)
