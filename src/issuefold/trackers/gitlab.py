"""GitLab's REST records: issues and notes."""

import re
from typing import Any

from issuefold.issue import DuplicateLink, Ref
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import (
    CommentEntry,
    Entry,
    IssueEntry,
    Record,
    Remark,
    Skipped,
    given,
    key,
    line,
    name,
    names,
    text,
)

_MARKED = re.compile(r"marked this \w+(?: item)? as a duplicate of (\S*#\d+)", re.I)


def recognises(record: Record) -> bool:
    return "key" not in record and ("iid" in record or "noteable_id" in record)


def entry(record: Record, home: Ref) -> Entry:
    if "noteable_id" in record:
        return _note(record)
    url = line(record.get("web_url"))
    linked = Ref.from_url(url)
    if "source_branch" in record or (not linked and re.search("/(?:merge_requests|milestones|epics|pipelines)/", url)):
        return Skipped()
    place = linked or home
    ref = Ref(place.site, place.project, key(record["iid"]))
    fields = given(record, _FIELDS)
    if record.get("state"):
        fields |= {"state": "closed" if line(record["state"]).lower() == "closed" else "open", "state_known": True}
    addresses = record.get("_links") or {}
    own_address = Ref.from_url(line(addresses.get("self")))
    if original := Ref.from_url(line(addresses.get("closed_as_duplicate_of"))):
        # The API's address has the project's number where the name would be.
        is_near = original.project == (own_address or original).project and _names_project(original, record)
        target = ref.resolve(original.key) if is_near else original
        fields["links"] = (DuplicateLink(ref, target, name(record.get("closed_by"))),)
    elif fields.get("state") == "open":
        # For a closed issue no address proves nothing: an export made without signing in never has one.
        fields["links"] = ()
    aliases = (own_address, record.get("id") and _by_id(record["id"], ref.key))
    return IssueEntry(ref, fields, "gitlab", aliases=tuple(filter(None, aliases)))


def _names_project(address: Ref, record: Record) -> bool:
    return "project_id" not in record or address.project.endswith(f"/{record['project_id']}")


def _by_id(number: object, iid: object) -> Ref:
    """All that a note tells of its issue."""
    return Ref("", f"GitLab issue {key(number)}", key(iid))


def _note(record: Record) -> Entry:
    body = text(record.get("body"))
    mark = _MARKED.match(body) if record.get("system") else None
    if record.get("noteable_type", "Issue") != "Issue" or (record.get("system") and not mark):
        return Skipped()
    remark = Remark(
        id=name(record.get("id")),
        author=name(record.get("author")),
        role="bot" if (record.get("author") or {}).get("bot") else None,
        created=moment(record.get("created_at")),
        body=body,
        private=bool(record.get("internal") or record.get("confidential")),
        duplicate_of=mark[1] if mark else None,
    )
    return CommentEntry(_by_id(record["noteable_id"], record["noteable_iid"]), remark)


_FIELDS: dict[str, Any] = {
    "web_url": ("url", name),
    "title": ("title", line),
    "description": ("body", text),
    "author": ("author", name),
    "created_at": ("created", moment),
    "updated_at": ("updated", moment),
    "closed_at": ("closed", moment),
    "labels": ("labels", names),
    "issue_type": ("type", lambda kind: None if kind == "issue" else name(kind)),
    "upvotes": ("reactions", lambda votes: int(votes or 0)),
    "confidential": ("private", bool),
}
