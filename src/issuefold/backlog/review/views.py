"""What a person needs to see in order to decide."""

from datetime import datetime
from typing import NamedTuple

from issuefold.backlog.results import Brief, InboxItem, Match, Member, member_fields
from issuefold.backlog.review import display
from issuefold.backlog.review.display import Evidence, Passage, Piece, Span
from issuefold.backlog.review.links import Links
from issuefold.backlog.review.questions import Question
from issuefold.backlog.review.results import Decided
from issuefold.backlog.shelf import Shelf
from issuefold.duplicates.outcomes import is_fixed, standing
from issuefold.issue import DuplicateLink, Ref, Role
from issuefold.text.report import Post, Report

_LATEST_COMMENTS = 3
_OPENING_CHARACTERS = 200


class Place(NamedTuple):
    """Where a quote stands: its `part`, `start` and `end`."""

    part: str = ""
    span: Span = (0, 0)


class ShownPost(NamedTuple):
    author: str | None
    role: Role | None
    created: datetime | None
    url: str | None
    passages: list[Passage]


class ShownPicture(NamedTuple):
    """`at` is its place among the issue's image files. It has `words` where they hold the quote or the shared error."""

    at: int
    words: list[Passage]


class ShownIssue(NamedTuple):
    """`thread` is the description, then the public comments that were asked for."""

    member: Member
    title: list[Piece]
    standing: str
    labels: list[str]
    is_private: bool
    environment: list[Piece]
    thread: list[ShownPost]
    comments: int
    pictures: list[ShownPicture]


class BurstReport(NamedTuple):
    """Titles alone seldom tell the exceptions, so it has the `opening` of its text."""

    member: Member
    opening: str
    is_marked: bool


class Card(NamedTuple):
    """A question with its issues. `other` is absent where the store lacks it, and `group` counts its reports.

    `match` is the row's, if it speaks of that group; `mark` is the tracker's word that they are duplicates.
    `is_fixed` speaks of `other`.
    """

    asked: Question
    report: ShownIssue
    other: ShownIssue | None
    group: int
    burst: list[BurstReport]
    match: Match | None
    mark: DuplicateLink | None
    is_fixed: bool


class QueueView(NamedTuple):
    """The rows that are left around the card, which is at `position` of them. `counts` are by action."""

    card: Card | None
    near: list[InboxItem]
    position: int
    total: int
    previous: str | None
    next: str | None
    counts: dict[str, int]
    done: int


class GroupView(NamedTuple):
    """`members` are marked, the canonical one first. The brief takes in the `suggested` only if none is."""

    brief: Brief
    members: list[ShownIssue]
    suggested: list[ShownIssue]
    decisions: list[Decided]


def shown(
    shelf: Shelf, ref: Ref, evidence: Evidence | None = None, place: Place | None = None, *, comments: int = 0
) -> ShownIssue:
    """With that many of the latest comments or, given a `place`, even an empty one, with all."""
    report = shelf.report(ref)
    issue = report.issue

    def quoted(part: str) -> Span | None:
        return place.span if place and place.part == part else None

    public = [at for at, comment in enumerate(issue.comments) if comment.is_public]
    posts = [report.description, *map(report.comment, public if place else public[::-1][:comments][::-1])]
    return ShownIssue(
        member=Member(**member_fields(issue)),
        title=display.pieces(issue.title[:1000], evidence, quoted("title")),
        standing=standing(issue) if issue.state_known else "",
        labels=[name for name in (issue.type, *issue.labels) if name],
        is_private=issue.private,
        environment=display.pieces(issue.environment[:5000], evidence, quoted("environment")),
        thread=[_post(report, post, evidence, quoted(_part(post))) for post in posts],
        comments=len(public),
        pictures=[
            ShownPicture(at, _pictured(report, str(path), evidence, place))
            for at, path in enumerate(shelf.issues.image_files(ref))
        ],
    )


def card(shelf: Shelf, asked: Question, links: Links) -> Card:
    item, other = asked.row.item, asked.other
    group = links.group(other) if other else []
    is_stored = other is not None and other in shelf.issues
    is_pair = is_stored and asked.form != "burst"
    match = item.match if is_pair and item.match and item.match.ref in map(str, group) else None
    evidence = Evidence(match.evidence if match else ())
    mark = next((link for link in links.of.get(asked.row.ref, ()) if link.target), None)
    # Someone may have asked, answered or marked it already.
    comments = 0 if asked.form in ("duplicate", "burst") else _LATEST_COMMENTS
    return Card(
        asked,
        shown(shelf, asked.row.ref, evidence, comments=_LATEST_COMMENTS if mark else comments),
        shown(shelf, other, evidence, comments=comments) if other and is_stored else None,
        sum(ref in shelf.issues for ref in group),
        [_of_burst(shelf.report(ref), links) for ref in asked.reports if asked.form == "burst" and ref in shelf.issues],
        match,
        mark if asked.form != "burst" else None,
        bool(other and is_stored and is_fixed(shelf.issues[other])),
    )


def _of_burst(report: Report, links: Links) -> BurstReport:
    opening = report.description.text("prose", "steps", "log", limit=_OPENING_CHARACTERS)
    return BurstReport(Member(**member_fields(report.issue)), opening, report.issue.ref in links.of)


def _part(post: Post) -> str:
    return "body" if post.comment is None else f"comments[{post.comment}]"


def _post(report: Report, post: Post, evidence: Evidence | None, quoted: Span | None) -> ShownPost:
    passages = display.passages(post, evidence, quoted, report.boilerplate)
    return ShownPost(post.author, post.role, post.created, post.url, passages)


def _pictured(report: Report, path: str, evidence: Evidence | None, place: Place | None) -> list[Passage]:
    shot = next((shot for shot in report.screenshots if shot.path == path), None)
    if shot is None or shot.reading is None:
        return []
    if place and place.part == f"images[{report.issue.images.index(shot.name)}]":
        return display.listing(shot.reading.text, quoted=place.span)
    errors = [line[0] for line in evidence.errors(shot.reading.text)] if evidence else []
    return display.listing("\n".join(errors), evidence) if errors else []
