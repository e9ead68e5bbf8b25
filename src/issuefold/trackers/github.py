"""GitHub's records: REST, GraphQL, `gh issue list --json`, webhook payloads, and backups that carry a timeline."""

import re
from typing import Any

from issuefold.issue import Comment, Ref, Role
from issuefold.trackers import github_timeline
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import (
    CommentEntry,
    Entry,
    GoneEntry,
    IssueEntry,
    Record,
    Skipped,
    given,
    key,
    line,
    name,
    names,
    records,
    text,
)
from issuefold.trackers.github_timeline import login, nodes

_OWN_FIELDS = {"html_url", "node_id", "repository_url", "issue_url", "author_association", "pull_request"}
_GRAPHQL_FIELDS = {
    "createdAt", "updatedAt", "closedAt", "stateReason", "reactionGroups", "issueType", "timelineItems", "__typename",
}  # fmt: skip
_ROLES: dict[str, Role] = {
    "OWNER": "maintainer",
    "MEMBER": "maintainer",
    "COLLABORATOR": "maintainer",
    "CONTRIBUTOR": "contributor",
}
# `gh` drops the "[bot]" suffix from the authors of comments.
_APPS = {"github-actions", "dependabot", "stale", "renovate", "codecov", "copilot"}
# `gh issue list` stops there, and does not say so.
_COMMENTS_IN_A_LISTING = 100
_NO_ISSUE = re.compile(r"/(?:pulls?|discussions)/\d+(?:$|[#?])")
_NODES = {"nodes", "edges"}


def recognises(record: Record) -> bool:
    if isinstance(record.get("issue"), dict):
        return "number" in record["issue"]
    if "key" in record or not ("number" in record or "issue_url" in record):
        return False
    if record.keys() & _OWN_FIELDS or record.keys() & _GRAPHQL_FIELDS or "/pull/" in str(record.get("url")):
        return True
    comments = record.get("comments")
    first = comments[0] if isinstance(comments, list) and comments else None
    is_connection = any(isinstance(record.get(field), dict) for field in ("comments", "labels"))
    return is_connection or (isinstance(first, dict) and "authorAssociation" in first)


def entry(record: Record, home: Ref) -> Entry:
    if isinstance(record.get("issue"), dict):
        return _wrapped(record, home)
    url = line(record.get("html_url") or record.get("url"))
    if record.get("pull_request") or record.get("__typename", "Issue") != "Issue" or _NO_ISSUE.search(url):
        return Skipped()
    if "number" not in record:
        owner = Ref.from_url(line(record["issue_url"]))
        return CommentEntry(owner, _comment(record)) if owner and "body" in record else Skipped()
    place = Ref.from_url(url) or home
    ref = Ref(place.site, place.project, key(record["number"]))
    fields = given(record, _FIELDS)
    if "user" in record or "author" in record:
        fields["author"], fields["role"] = _person(record)
    if record.get("state"):
        fields["state"] = "open" if line(record["state"]).lower() == "open" else "closed"
        fields["state_known"] = True
    if url:
        fields["url"] = url
    found = IssueEntry(ref, fields | github_timeline.fields(record, ref), "github")
    _add_thread(found, record)
    return found


def _wrapped(record: Record, home: Ref) -> Entry:
    """A webhook's payload, or a backup's issue with its timeline beside it."""
    beside = {field: record[field] for field in ("events", "comments") if isinstance(record.get(field), list)}
    found = entry(record["issue"] | beside | {"issue": None}, home)
    if not isinstance(found, IssueEntry):
        return found
    if isinstance(record.get("comment"), dict):
        comment = _comment(record["comment"])
        if record.get("action") == "deleted":
            found.deleted_comment = comment.id
        else:
            found.fields["comments"], found.has_whole_thread = (comment,), False
    elif record.get("action") in ("deleted", "transferred"):
        return GoneEntry(found.ref)
    return found


def _add_thread(found: IssueEntry, record: Record) -> None:
    events = github_timeline.rest_events(record)
    thread = [event for event in events if event.get("event") == "commented"] or record.get("comment_data")
    comments = record.get("comments")
    # REST puts a count under "comments", and GraphQL a count beside them.
    total = comments.get("totalCount") if isinstance(comments, dict) else None
    if thread is None and (isinstance(comments, list) or (isinstance(comments, dict) and comments.keys() & _NODES)):
        thread = nodes(comments)
    if thread is not None:
        thread = records(thread)
        found.fields["comments"] = tuple(map(_comment, thread))
        found.tells_visibility = not thread or "isMinimized" in thread[0] or "minimized" in thread[0]
        is_cut = isinstance(comments, list) and len(thread) == _COMMENTS_IN_A_LISTING
        has_more = isinstance(comments, dict) and (comments.get("pageInfo") or {}).get("hasNextPage")
        found.has_whole_thread = not (is_cut or has_more or len(thread) < (total or 0))


def _comment(record: Record) -> Comment:
    author, role = _person(record)
    url = name(record.get("html_url") or record.get("url"))
    # REST and `gh` number a comment differently, but its address is the same in both.
    number = (url or "").partition("#issuecomment-")[2]
    return Comment(
        id=number or name(record.get("databaseId") or record.get("id")),
        author=author,
        role=role,
        created=moment(record.get("created_at") or record.get("createdAt")),
        body=text(record.get("body")),
        url=url,
        hidden=bool(record.get("isMinimized") or record.get("minimized")),
    )


def _person(record: Record) -> tuple[str | None, Role | None]:
    user = record.get("user") or record.get("author")
    who = login(user)
    flagged = isinstance(user, dict) and (user.get("type") == "Bot" or user.get("is_bot"))
    if flagged or (who and (who.endswith(("[bot]", "-bot")) or who.lower() in _APPS)):
        return who, "bot"
    association = record.get("author_association") or record.get("authorAssociation")
    return who, _ROLES.get(association.upper(), "user") if association else None


def _resolution(reason: object) -> str | None:
    words = line(reason).lower().replace("_", " ")
    return None if words in ("", "reopened") else words


def _reaction_count(reactions: Any) -> int:
    if isinstance(reactions, list):
        return sum(_reaction_count(group.get("users") or group.get("reactors")) for group in reactions)
    return int(reactions.get("total_count") or reactions.get("totalCount") or 0) if reactions else 0


_FIELDS: dict[str, Any] = {
    "title": ("title", line),
    "bodyText": ("body", text),
    "body": ("body", text),
    "labels": ("labels", lambda labels: names(nodes(labels))),
    "created_at": ("created", moment),
    "createdAt": ("created", moment),
    "updated_at": ("updated", moment),
    "updatedAt": ("updated", moment),
    "closed_at": ("closed", moment),
    "closedAt": ("closed", moment),
    "state_reason": ("resolution", _resolution),
    "stateReason": ("resolution", _resolution),
    "type": ("type", name),
    "issueType": ("type", name),
    "reactions": ("reactions", _reaction_count),
    "reactionGroups": ("reactions", _reaction_count),
}
