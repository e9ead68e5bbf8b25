"""GitHub's records: REST, `gh issue list --json`, and backups that carry a timeline."""

from typing import Any
from urllib.parse import urlsplit

from issuefold.issue import Comment, Ref, Role
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import (
    CommentEntry,
    Entry,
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

_OWN_FIELDS = {"html_url", "node_id", "repository_url", "issue_url", "author_association", "pull_request"}
_CLI_FIELDS = {"createdAt", "updatedAt", "closedAt", "stateReason", "reactionGroups", "issueType"}
_ROLES: dict[str, Role] = {
    "OWNER": "maintainer",
    "MEMBER": "maintainer",
    "COLLABORATOR": "maintainer",
    "CONTRIBUTOR": "contributor",
}
# `gh` drops the "[bot]" suffix from the authors of comments.
_APPS = {"github-actions", "dependabot", "stale", "renovate", "codecov", "copilot"}


def recognises(record: Record) -> bool:
    if isinstance(record.get("issue"), dict):
        return "number" in record["issue"]
    if "key" in record or not record.keys() & {"number", "issue_url"}:
        return False
    comments = record.get("comments")
    first = comments[0] if isinstance(comments, list) and comments else None
    from_cli = isinstance(first, dict) and "authorAssociation" in first
    return from_cli or "/pull/" in str(record.get("url")) or bool(record.keys() & (_OWN_FIELDS | _CLI_FIELDS))


def entry(record: Record, home: Ref) -> Entry:
    if isinstance(record.get("issue"), dict):
        record = record["issue"] | ({"events": record["events"]} if "events" in record else {})
    url = line(record.get("html_url") or record.get("url"))
    if record.get("pull_request") or urlsplit(url).path.split("/")[-2:-1] in (["pull"], ["pulls"]):
        return Skipped()
    if "number" not in record:
        owner = Ref.from_url(line(record["issue_url"]))
        return CommentEntry(owner, _comment(record)) if owner and "body" in record else Skipped()
    fields = given(record, _FIELDS) | _thread(record)
    if "user" in record or "author" in record:
        fields["author"], fields["role"] = _person(record)
    if record.get("state"):
        fields["state"] = "open" if line(record["state"]).lower() == "open" else "closed"
        fields["state_known"] = True
    if url:
        fields["url"] = url
    place = Ref.from_url(url) or home
    return IssueEntry(Ref(place.site, place.project, key(record["number"])), fields, "github")


def _thread(record: Record) -> Record:
    fields: Record = {}
    # REST puts a count under "comments".
    for field in ("comments", "comment_data"):
        if isinstance(record.get(field), list):
            fields["comments"] = tuple(map(_comment, records(record[field])))
    events = records(record.get("events") or record.get("event_data"))
    if commented := [event for event in events if event.get("event") == "commented"]:
        fields["comments"] = tuple(map(_comment, commented))
    if reopened := [event for event in events if event.get("event") == "reopened"]:
        fields["reopened"] = moment(reopened[-1].get("created_at"))
    if closed := [event for event in events if event.get("event") == "closed"]:
        fields["fixed_by"] = names(line(closed[-1].get("commit_id"))[:10])
    return fields


def _comment(record: Record) -> Comment:
    author, role = _person(record)
    url = name(record.get("html_url") or record.get("url"))
    # REST and `gh` number a comment differently, but its address is the same in both.
    number = (url or "").partition("#issuecomment-")[2]
    return Comment(
        id=number or name(record.get("id")),
        author=author,
        role=role,
        created=moment(record.get("created_at") or record.get("createdAt")),
        body=text(record.get("body")),
        url=url,
        hidden=bool(record.get("isMinimized") or record.get("minimized")),
    )


def _person(record: Record) -> tuple[str | None, Role | None]:
    user = record.get("user") or record.get("author")
    login = name(user)
    flagged = isinstance(user, dict) and (user.get("type") == "Bot" or user.get("is_bot"))
    if flagged or (login and (login.endswith(("[bot]", "-bot")) or login.lower() in _APPS)):
        return login, "bot"
    association = line(record.get("author_association") or record.get("authorAssociation")).upper()
    return login, _ROLES.get(association, "user") if association else None


def _resolution(reason: object) -> str | None:
    words = line(reason).lower().replace("_", " ")
    return None if words in ("", "reopened") else words


def _reaction_count(reactions: Any) -> int:
    if isinstance(reactions, list):
        return sum(int(group["users"]["totalCount"]) for group in reactions)
    return int((reactions or {}).get("total_count", 0))


_FIELDS: dict[str, Any] = {
    "title": ("title", line),
    "body": ("body", text),
    "labels": ("labels", names),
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
    "closedByPullRequestsReferences": ("fixed_by", lambda pulls: tuple(f"#{pull['number']}" for pull in pulls or ())),
    "reactions": ("reactions", _reaction_count),
    "reactionGroups": ("reactions", _reaction_count),
}
