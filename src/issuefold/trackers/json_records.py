"""Tells whose record a JSON object is, and finds the records inside a page of an API."""

from typing import Any

from issuefold.errors import NotAnIssueError
from issuefold.issue import Ref
from issuefold.trackers import bugzilla, github, gitlab, jira, plain
from issuefold.trackers.columns import Columns
from issuefold.trackers.entry import Entry, Record

_LISTS = ("issues", "bugs", "items", "comments", "notes")
_OWN_KEYS = {"key", "id", "number", "iid", "title", "summary", "issue"}
_GRAPHQL_ROOTS = {"data", "repository", "search", "nodes", "edges"}
# Their "id" is no issue's key, so reading them as plain records would invent issues.
_OTHER_THINGS = {
    "commit_url": "these are GitHub's events, and not its issues",
    "open_issues": "this is a milestone or a repository, and not an issue",
    "tag_name": "this is a release, and not an issue",
}


def inside(record: Record) -> list[Any] | None:
    """The records of a page; None if this is one itself."""
    if record.keys() & _OWN_KEYS:
        # A GitLab discussion is a list of notes with an id.
        return record["notes"] if "individual_note" in record and isinstance(record.get("notes"), list) else None
    if isinstance(threads := record.get("bugs"), dict):
        return bugzilla.parts(threads)
    for name in _LISTS:
        if isinstance(items := record.get(name), list) and all(isinstance(item, dict) for item in items):
            return items if name != "comments" or all(map(jira.recognises_comment, items)) else None
    return _graphql_issues(record, None) if record.keys() & _GRAPHQL_ROOTS and len(record) <= 3 else None


def _graphql_issues(value: Any, repository: str | None, depth: int = 0) -> list[Record]:
    if not isinstance(value, dict) or depth > 8:
        return []
    if "number" in value:
        # Neither is there unless the query asked for it.
        told = {"url": f"{repository}/issues/{value['number']}"} if repository else {}
        return [{"__typename": "Issue"} | told | value]
    if value.get("nameWithOwner"):
        repository = value.get("url") or f"https://github.com/{value['nameWithOwner']}"
    if isinstance(children := value.get("nodes") or value.get("edges"), list):
        children = [child.get("node", child) for child in children if isinstance(child, dict)]
    else:
        children = [child for name, child in value.items() if not name.startswith(("pullRequest", "milestone"))]
    return [issue for child in children for issue in _graphql_issues(child, repository, depth + 1)]


def entry(record: Record, home: Ref, columns: Columns, clock: plain.Clock) -> Entry:
    if jira.recognises(record):
        return jira.entry(record, home)
    if "verdict" in record and "issue" in record:
        raise NotAnIssueError("this is a decisions file; use `issuefold decide import FILE`")
    if "key" not in record and "issue" not in record and (others := record.keys() & _OTHER_THINGS.keys()):
        raise NotAnIssueError(_OTHER_THINGS[min(others)])
    if github.recognises(record):
        return github.entry(record, home)
    if gitlab.recognises(record):
        return gitlab.entry(record, home)
    if bugzilla.recognises(record):
        return bugzilla.entry(record, home)
    if jira.recognises_comment(record):
        return jira.comment_entry(record)
    fields = columns.by_field(record)
    if "key" not in record and "title" not in fields:
        is_label = "color" in record and "name" in record
        says_nothing = not fields.keys() - {"key", "url", "comments"} and len(record) > len(fields)
        if is_label or says_nothing or not fields.keys() & {"key", "url"}:
            raise NotAnIssueError("none of its fields is an issue's")
    return plain.entry(fields, home, clock)
