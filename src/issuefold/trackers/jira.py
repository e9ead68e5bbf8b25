"""Jira's records, as version 2 of its REST API gives them."""

from typing import Any

from issuefold.errors import IssuefoldError
from issuefold.issue import Comment, DuplicateLink, Ref
from issuefold.trackers import jira_markup
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import IssueEntry, Record, given, key, line, name, names, records, text


def recognises(record: Record) -> bool:
    return "key" in record and isinstance(record.get("fields"), dict)


def entry(record: Record, home: Ref) -> IssueEntry:
    source = record["fields"]
    fields = given(source, _FIELDS)
    issue_key = key(record["key"])
    base, is_api, _ = line(record.get("self")).partition("/rest/api/")
    url = f"{base}/browse/{issue_key}" if is_api else None
    ref = Ref.from_url(url or "") or Ref.of(home.site, home.project, issue_key)
    if url:
        fields["url"] = url
    if status := source.get("status"):
        # Status names are each site's own; their category is not.
        category = status.get("statusCategory", {}).get("key")
        is_done = category == "done" if category else bool(source.get("resolution"))
        fields |= {"state": "closed" if is_done else "open", "state_known": True}
    if "issuelinks" in source:
        fields["links"] = tuple(filter(None, (_link(ref, link) for link in records(source["issuelinks"]))))
    if source.get("comment"):
        fields["comments"] = tuple(_comment(item, url) for item in records(source["comment"]["comments"]))
    return IssueEntry(ref, fields, "jira")


def _link(ref: Ref, link: Record) -> DuplicateLink | None:
    kind = link["type"]
    if "duplicat" not in kind["name"].lower():
        return None
    is_outward = "outwardIssue" in link
    other = ref.resolve(key(link["outwardIssue" if is_outward else "inwardIssue"]["key"]))
    # A site can word the two ends either way round.
    is_reversed = kind.get("outward", "").lower().endswith(" by")
    return DuplicateLink(ref, other) if is_outward != is_reversed else DuplicateLink(other, ref)


def _comment(record: Record, issue_url: str | None) -> Comment:
    author = record.get("author") or {}
    number = name(record.get("id"))
    return Comment(
        id=number,
        author=name(author),
        role="bot" if author.get("accountType") == "app" else None,
        created=moment(record.get("created")),
        body=_markdown(record.get("body")),
        url=issue_url and number and f"{issue_url}?focusedCommentId={number}",
        private=bool(record.get("visibility")) or record.get("jsdPublic") is False,
    )


def _markdown(value: object) -> str:
    if isinstance(value, dict):
        raise IssuefoldError("Jira's version 3 documents are not read; export through /rest/api/2/ instead")
    return jira_markup.to_markdown(text(value))


_FIELDS: dict[str, Any] = {
    "summary": ("title", line),
    "description": ("body", _markdown),
    "environment": ("environment", _markdown),
    "reporter": ("author", name),
    "created": ("created", moment),
    "updated": ("updated", moment),
    "resolutiondate": ("closed", moment),
    "resolution": ("resolution", name),
    "fixVersions": ("fixed_in", names),
    "issuetype": ("type", name),
    "labels": ("labels", names),
    "components": ("components", names),
    "votes": ("reactions", lambda votes: int((votes or {}).get("votes", 0))),
}
