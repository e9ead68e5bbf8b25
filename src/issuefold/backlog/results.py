"""What the API returns. The command line prints these as JSON, field for field."""

from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct

from issuefold.backlog.trends import Trends
from issuefold.duplicates.outcomes import Outcome
from issuefold.evaluate.duplicate_scores import RankerScores
from issuefold.evaluate.label_scores import LabelScores
from issuefold.issue import Issue, State
from issuefold.summarize.brief import Section

Action = Literal["close as duplicate", "check for regression", "ask", "label", "read"]


class Imported(Struct):
    """`problems` names each refused file and bad record; `scopes` are the projects and sites that were read."""

    added: int
    updated: int
    unchanged: int
    skipped: int
    problems: list[str]
    scopes: list[str]


class Member(Struct):
    """A `private` issue is confidential on its tracker."""

    key: str
    ref: str
    title: str
    url: str | None
    state: State
    resolution: str | None
    author: str | None
    created: datetime | None
    private: bool


def member_fields(issue: Issue) -> dict[str, Any]:
    """The arguments that `Member` and its kin share."""
    names = ("title", "url", "state", "resolution", "author", "created", "private")
    return {"key": issue.ref.key, "ref": str(issue.ref), **{name: getattr(issue, name) for name in names}}


class Match(Member):
    probability: float
    tier: str
    evidence: list[str]
    outcome: Outcome = "open"


class Similar(Struct):
    key: str | None
    ref: str | None
    title: str
    matches: list[Match]


class Suggestion(Struct):
    """One of the project's own labels, which the issue does not have yet."""

    name: str
    probability: float
    family: str = "kind"


class Label(Member):
    """`label` is the `kind` (bug, feature or question), or else a trained model's best guess.

    `missing` is what a bug report lacks; `too_empty` says that there is nothing to act on.
    """

    label: str
    kind: str
    probability: float
    confident: bool
    evidence: list[str]
    labels: list[Suggestion]
    missing: list[str]
    too_empty: bool


class Examined(Struct):
    """The answer to a report that is not filed yet."""

    label: Label
    matches: list[Match]


class InboxItem(Label):
    """`original` is the issue that it would be closed against, and `burst` the other open reports of its outage.

    `reply` is a draft that asks for what is missing.
    """

    match: Match | None
    action: Action
    reason: str
    original: Member | None = None
    burst: list[Member] = []
    reply: str | None = None


class Trained(Struct):
    """Held-out scores: of each family of labels beside its baseline, and of each project's ranker."""

    labels: list[LabelScores]
    rankers: list[RankerScores]


class Brief(Struct):
    """`key`, `ref` and `title` are the canonical issue's. `text` is the quoted words alone.

    Where `generated` is true a model wrote them, and they may say what no report does. A catch-all of unrelated
    errors has `parts`: the keys that go with each quote of its error section.
    """

    key: str
    ref: str
    title: str
    kind: str
    status: str
    reporters: int
    members: list[Member]
    method: str
    generated: bool
    text: str
    sections: list[Section]
    parts: list[list[str]] = []


class Group(Struct):
    """A marked group holds only what people marked; open issues that seem to belong are in `suggested`."""

    id: str
    canonical: str
    ref: str
    keys: list[str]
    refs: list[str]
    status: Literal["marked", "suggested"]
    state: State
    suggested: list[Match]
    brief: Brief
    burst: bool = False


class Triage(Struct):
    """`screenshots` holds the image files of the issues in the groups and the inbox, by ref."""

    issues: int
    scopes: list[str]
    inbox: list[InboxItem]
    groups: list[Group]
    screenshots: dict[str, list[Path]]
    trends: Trends | None = None
