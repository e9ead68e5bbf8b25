"""Jira's records, as versions 2 and 3 of its REST API give them."""

import re
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from issuefold.errors import NotAnIssueError
from issuefold.issue import Comment, DuplicateLink, Ref
from issuefold.trackers import jira_document, jira_markup
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import CommentEntry, IssueEntry, Record, given, key, line, name, names, records, text
from issuefold.trackers.limits import post

Markup = Callable[[Any], str]

PICTURE_NAME = re.compile(r"\.(?:png|jpe?g|gif|bmp|webp)$", re.I)
_COMMENT_ADDRESS = re.compile(r"/rest/api/\w+/issue/([\w-]+)/comment/")


def recognises(record: Record) -> bool:
    return "key" in record and isinstance(record.get("fields"), dict)


def recognises_comment(record: Record) -> bool:
    return "self" in record and bool(_COMMENT_ADDRESS.search(str(record["self"])))


def markdown(value: object) -> str:
    if value is None:
        return ""
    return jira_document.to_markdown(value) if type(value) is dict else post(jira_markup.to_markdown(text(value)))


def entry(record: Record, home: Ref, markup: Markup = markdown) -> IssueEntry:
    source = record["fields"]
    fields = given(source, _FIELDS)
    fields |= {field: markup(source[theirs]) for theirs, field in _TEXTS.items() if theirs in source}
    issue_key = key(record["key"])
    base, is_api, _ = line(record.get("self")).partition("/rest/api/")
    url = f"{base}/browse/{issue_key}" if is_api else None
    ref = (url and Ref.from_url(url)) or Ref.of(home.site, home.project, issue_key)
    found = IssueEntry(ref, fields, "jira")
    if url:
        fields["url"] = url
        found.id = _by_id(ref.site, record["id"]) if record.get("id") else None
    if status := source.get("status"):
        # Status names are each site's own; their category is not.
        category = (status.get("statusCategory") or {}).get("key")
        is_done = category == "done" if category else bool(source.get("resolution"))
        fields |= {"state": "closed" if is_done else "open", "state_known": True}
    if "issuelinks" in source:
        fields["links"] = tuple(filter(None, [_link(ref, link) for link in records(source["issuelinks"])]))
    if thread := source.get("comment"):
        items = records(thread["comments"])
        fields["comments"] = tuple([_comment(item, url, markup) for item in items])
        found.has_whole_thread = len(items) >= int(thread.get("total") or 0)
        # Without either, a service desk's internal comment looks like any other.
        found.tells_visibility = not items or "jsdPublic" in items[0] or "properties" in items[0]
    if "attachment" in source:
        fields["images"] = _pictures(records(source["attachment"]), fields.get("comments", ()))
    return found


def comment_entry(record: Record) -> CommentEntry:
    """One from the comments endpoint, which names its issue only in its address."""
    address = line(record["self"])
    if not (found := _COMMENT_ADDRESS.search(address)):
        raise NotAnIssueError("it names no issue")
    site = urlsplit(address).netloc.rpartition("@")[2]
    owner = _by_id(site, found[1]) if found[1].isdigit() else Ref.of(site, "", found[1])
    return CommentEntry(owner, _comment(record, None, markdown))


def _by_id(site: str, number: object) -> Ref:
    return Ref.of(site, "issue id", key(number))


def _link(ref: Ref, link: Record) -> DuplicateLink | None:
    kind = link["type"]
    if "duplicat" not in kind["name"].lower():
        return None
    is_outward = "outwardIssue" in link
    other = ref.resolve(key(link["outwardIssue" if is_outward else "inwardIssue"]["key"]))
    # A site can word the two ends either way round.
    is_reversed = kind.get("outward", "").lower().endswith(" by")
    return DuplicateLink(ref, other) if is_outward != is_reversed else DuplicateLink(other, ref)


def _comment(record: Record, issue_url: str | None, markup: Markup) -> Comment:
    get = record.get
    author = get("author") or {}
    number = name(get("id"))
    return Comment(
        id=number,
        author=name(author),
        role="bot" if author.get("accountType") == "app" else None,
        created=moment(get("created")),
        body=markup(get("body")),
        url=issue_url and number and f"{issue_url}?focusedCommentId={number}",
        private=bool(get("visibility"))
        or get("jsdPublic") is False
        or ("properties" in record and _is_internal(record)),
    )


def _is_internal(comment: Record) -> bool:
    """How Service Management on Data Center marks a comment that customers cannot see."""
    return any(
        item.get("key") == "sd.public.comment" and str(item["value"].get("internal")).lower() == "true"
        for item in records(comment["properties"])
    )


def _pictures(attachments: list[Record], comments: tuple[Comment, ...]) -> tuple[str, ...]:
    private = "\n".join([comment.body for comment in comments if comment.private]) if attachments else ""
    return names(
        [
            attachment["content"]
            for attachment in attachments
            if attachment.get("content")
            and PICTURE_NAME.search(filename := line(attachment.get("filename")))
            and filename not in private
        ]
    )


_TEXTS = {"description": "body", "environment": "environment"}
_FIELDS: dict[str, Any] = {
    "summary": ("title", line),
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
    "security": ("private", bool),
}
# All that a search has to ask for.
FIELDS_READ = (*_FIELDS, *_TEXTS, "status", "issuelinks", "comment", "attachment", "project")
