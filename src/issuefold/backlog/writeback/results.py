"""What the verbs of writing return. The command line prints these as JSON, field for field."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from issuefold.backlog.results import Label, Match
from issuefold.backlog.wording import named
from issuefold.store.writes import Act, State, Write

Status = Literal["planned", "done", "skipped", "failed", "waiting", "unconfirmed", "undone"]

_STATUSES: dict[State, Status] = {
    "planned": "planned",
    "waiting": "waiting",
    "blocked": "skipped",
    "needless": "skipped",
    "declined": "skipped",
    "sent": "unconfirmed",
    "failed": "failed",
    "done": "done",
}
_TEXTS: dict[Act, str] = {
    "label": "add the label “{label}”",
    "unlabel": "remove the label “{label}”",
    "close": "close as a duplicate of {other}",
    "reopen": "reopen",
    "unmark": "unmark as a duplicate of {other}",
    "brief": "{verb} the brief",
    "notice": "{verb} the comment on likely duplicates",
}


class Change(Struct):
    """One write to a tracker. `original` is a ref, and `body` a comment's new text.

    A `waiting` one is left for the next run. An `unconfirmed` one got no answer; the next run looks whether it landed.
    """

    action: Act
    key: str
    ref: str
    text: str
    status: Status
    reason: str | None
    label: str | None
    original: str | None
    body: str | None
    run: int | None
    by: str | None
    at: datetime | None

    @classmethod
    def of(cls, write: Write, *, is_undone: bool = False) -> "Change":
        issue, other = write.issue, write.other
        verb = "post" if write.before is None else "delete" if write.after is None else "update"
        return cls(
            action=write.act,
            key=issue.key,
            ref=str(issue),
            text=_TEXTS[write.act].format(label=write.label, other=other and named(other, issue), verb=verb),
            status="undone" if is_undone else _STATUSES[write.state],
            reason=write.reason,
            label=write.label,
            original=str(other) if other else None,
            body=write.after,
            run=write.run or None,
            by=write.by,
            at=write.at,
        )


class Answered(Struct):
    """What the Action made of an issue. `summary` says it all in Markdown."""

    label: Label
    duplicates: list[Match]
    changes: list[Change]
    summary: str
