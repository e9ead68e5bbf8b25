"""What the verbs of reviewing return. The command line prints these as JSON, field for field."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from issuefold.store.decisions import Verdict


class Decided(Struct):
    """A decision as it stands. `other` is a ref, and `undoes` the id of another decision."""

    id: str
    at: datetime
    by: str
    verdict: Verdict
    key: str
    ref: str
    other: str | None
    label: str | None
    note: str | None
    undoes: str | None
    state: Literal["saved", "undone", "in conflict"]
    text: str


class Conflict(Struct):
    """Two people disagree. Undoing either decision settles it."""

    key: str
    ref: str
    decisions: list[Decided]


class Shared(Struct):
    """`added` came from the team's file and `written` went to it. `waiting` name issues that the store lacks."""

    added: int
    written: int
    waiting: int
    conflicts: int
    problems: list[str]
