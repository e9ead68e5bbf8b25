"""The writes that GitHub is ever sent, and the events that tell who changed an issue."""

from datetime import datetime
from functools import cached_property
from typing import NamedTuple, TypeVar
from urllib.parse import quote

import msgspec

from issuefold.issue import Ref
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import Record
from issuefold.trackers.github_timeline import login
from issuefold.trackers.live import github_queries
from issuefold.trackers.live.github_client import Fresh, GitHub, pages
from issuefold.trackers.live.http import HttpError, UnavailableError

T = TypeVar("T")

MAX_COMMENT_CHARACTERS = 65_536

_DONE = "createdAt actor { __typename login }"
_PAIR = "canonical { ... on Issue { url } } duplicate { ... on Issue { url } }"
_EVENTS = github_queries.in_repository(
    f"""issue(number: $number) {{ timelineItems(first: 100, after: $after, itemTypes: [LABELED_EVENT, UNLABELED_EVENT,
        CLOSED_EVENT, REOPENED_EVENT, MARKED_AS_DUPLICATE_EVENT, UNMARKED_AS_DUPLICATE_EVENT]) {{
        pageInfo {{ hasNextPage endCursor }} nodes {{ __typename
            ... on LabeledEvent {{ {_DONE} label {{ name }} }}
            ... on UnlabeledEvent {{ {_DONE} label {{ name }} }}
            ... on ClosedEvent {{ {_DONE} }}
            ... on ReopenedEvent {{ {_DONE} }}
            ... on MarkedAsDuplicateEvent {{ {_DONE} {_PAIR} }}
            ... on UnmarkedAsDuplicateEvent {{ {_DONE} {_PAIR} }} }} }} }}""",
    ", $number: Int!, $after: String",
)
_UNMARK = """mutation($input: UnmarkIssueAsDuplicateInput!) {
    unmarkIssueAsDuplicate(input: $input) { clientMutationId } }"""
_SETS = ("LabeledEvent", "ClosedEvent", "MarkedAsDuplicateEvent")

# A label's folded name, a duplicate and its original, or None for the issue's state.
Subject = str | tuple[Ref | None, Ref | None] | None


class Event(NamedTuple):
    """It `sets` its subject by labelling, closing or marking, and else does the opposite."""

    subject: Subject
    sets: bool
    by: str | None
    at: datetime | None


class _Label(msgspec.Struct):
    name: str


class _Issue(msgspec.Struct):
    state: str


class _Comment(msgspec.Struct):
    id: int


class Writer:
    """Each write is sent once. Where GitHub answers that all is well and changes nothing, that is an `HttpError`."""

    def __init__(self, github: GitHub) -> None:
        self.github = github

    @cached_property
    def login(self) -> str:
        # REST's /user refuses the token of an Action or an app.
        return str(self.github.graphql("query { viewer { login } }")["viewer"]["login"])

    def events(self, number: str, subject: Subject) -> list[Event]:
        """Oldest first."""

        def page(after: str | None) -> Record | None:
            issue = self.github.in_repository(_EVENTS, {"number": int(number), "after": after})["issue"]
            return issue["timelineItems"] if issue else None

        return [event for event in map(_event, pages(page(None), page)) if event.subject == subject]

    def label(self, number: str, name: str) -> None:
        # A PATCH would replace the issue's other labels.
        _expect(_Label(name) in self._send(list[_Label], "POST", f"/issues/{number}/labels", {"labels": [name]}))

    def unlabel(self, number: str, name: str) -> None:
        path = f"/issues/{number}/labels/{quote(name, safe='')}"
        _expect(_Label(name) not in self._send(list[_Label], "DELETE", path))

    def close(self, number: str, original_id: int) -> None:
        change = {"state": "closed", "state_reason": "duplicate", "duplicate_issue_id": original_id}
        _expect(self._send(_Issue, "PATCH", f"/issues/{number}", change).state == "closed")

    def reopen(self, number: str) -> None:
        change = {"state": "open", "state_reason": "reopened"}
        _expect(self._send(_Issue, "PATCH", f"/issues/{number}", change).state == "open")

    def unmark(self, duplicate: Fresh, original: Fresh) -> None:
        self.github.graphql(_UNMARK, {"input": {"duplicateId": duplicate.node_id, "canonicalId": original.node_id}})

    def comment(self, number: str, comment_id: str | None, body: str | None) -> None:
        """Posts it where there is no `comment_id`, and deletes it where there is no `body`."""
        if comment_id is None:
            self._send(_Comment, "POST", f"/issues/{number}/comments", {"body": body})
        elif body is None:
            self.github.rest("DELETE", f"/issues/comments/{comment_id}", repeats=False)
        else:
            self._send(_Comment, "PATCH", f"/issues/comments/{comment_id}", {"body": body})

    def _send(self, shape: type[T], method: str, path: str, body: object = None) -> T:
        answer = self.github.rest(method, path, json=body, repeats=False)
        try:
            return msgspec.json.decode(answer.content, type=shape)
        except (ValueError, msgspec.DecodeError):
            raise UnavailableError(f"{self.github.server.host} gave an answer of an unknown form.", 200) from None


def _expect(has_changed: bool) -> None:
    if not has_changed:
        raise HttpError("GitHub dropped the change without an error; the token needs triage or write access.", 200)


def _event(record: Record) -> Event:
    subject: Subject = None
    if "label" in record:
        subject = record["label"]["name"].casefold()
    elif "canonical" in record:
        duplicate, original = (Ref.from_url((record[end] or {}).get("url", "")) for end in ("duplicate", "canonical"))
        subject = duplicate, original
    return Event(subject, record["__typename"] in _SETS, login(record["actor"]), moment(record["createdAt"]))
