"""An <item> of Jira's XML export, put in the shape of a REST record and mapped as one."""

import re
from urllib.parse import quote
from xml.etree.ElementTree import Element

from issuefold.errors import NotAnIssueError
from issuefold.issue import Ref
from issuefold.trackers import html_markup, jira
from issuefold.trackers.entry import IssueEntry, Record, line, text
from issuefold.trackers.limits import post

_SINGLE = {
    "summary": "summary",
    "description": "description",
    "environment": "environment",
    "type": "issuetype",
    "created": "created",
    "updated": "updated",
    "resolved": "resolutiondate",
}
_KEY_BEFORE_TITLE = re.compile(r"^\[[^\]]+\] ")


def entry(item: Element, home: Ref) -> IssueEntry:
    key = item.find("key")
    if key is None:
        raise NotAnIssueError("it has no key")
    base, is_linked, _ = line(item.findtext("link")).partition("/browse/")
    fields: Record = {theirs: item.findtext(tag) for tag, theirs in _SINGLE.items() if item.find(tag) is not None}
    if "summary" not in fields and (title := line(item.findtext("title"))):
        fields["summary"] = _KEY_BEFORE_TITLE.sub("", title)
    # An export may be limited to some fields, and Jira leaves out the empty ones, so absence proves little.
    is_full = "description" in fields and item.find("status") is not None
    lists = {
        "labels": [label.text for label in item.iterfind("labels/label")],
        "components": [component.text for component in item.iterfind("component")],
        "fixVersions": [version.text for version in item.iterfind("fixVersion")],
        "issuelinks": _links(item),
        "attachment": [_attachment(one, base) for one in item.iterfind("attachments/attachment") if is_linked],
    }
    fields |= {name: values for name, values in lists.items() if values or (is_full and name != "attachment")}
    record = {"key": key.text, "id": key.get("id"), "fields": fields | _state(item) | _people(item)}
    return jira.entry(record | ({"self": f"{base}/rest/api/"} if is_linked else {}), home, _markdown)


def _markdown(html: object) -> str:
    return post(html_markup.from_rendered(text(html)))


def _state(item: Element) -> Record:
    fields: Record = {}
    if (resolution := item.find("resolution")) is not None:
        is_open = resolution.get("id") == "-1" or line(resolution.text) == "Unresolved"
        fields = {"resolution": None, "resolutiondate": None} if is_open else {"resolution": resolution.text}
    if item.find("status") is not None:
        category = item.find("statusCategory")
        fields["status"] = {"statusCategory": None if category is None else category.attrib}
    if votes := line(item.findtext("votes")):
        fields["votes"] = {"votes": votes}
    if item.find("security") is not None:
        fields["security"] = True
    return fields


def _people(item: Element) -> Record:
    """As REST has them: by user name on Data Center, and by display name on Cloud, where only some have one."""
    people = [*item.iterfind("reporter"), *item.iterfind("assignee")]
    shown = {person.get("accountid"): person.text for person in people if person.get("accountid")}
    fields: Record = {}
    if (reporter := item.find("reporter")) is not None:
        fields["reporter"] = reporter.get("username") or reporter.text
    if (thread := item.find("comments")) is not None:
        comments = [
            {
                "id": comment.get("id"),
                "author": {"name": shown.get(comment.get("author"), comment.get("author"))},
                "created": comment.get("created"),
                "body": comment.text,
                "visibility": any("level" in name.lower() for name in comment.attrib),
            }
            for comment in thread.iterfind("comment")
        ]
        fields["comment"] = {"comments": comments}
    return fields


def _links(item: Element) -> list[Record]:
    links = []
    for kind in item.iterfind("issuelinks/issuelinktype"):
        for end in ("outward", "inward"):
            for group in kind.iterfind(f"{end}links"):
                wording = line(group.get("description")).lower()
                if end == "inward":
                    # Only the outward wording is read, and it is the opposite of this one.
                    wording = "is duplicated by" if wording == "duplicates" or wording.endswith(" of") else ""
                links += [
                    {
                        "type": {"name": line(kind.findtext("name")), "outward": wording},
                        f"{end}Issue": {"key": key.text},
                    }
                    for key in group.iterfind("issuelink/issuekey")
                ]
    return links


def _attachment(attachment: Element, base: str) -> Record:
    name = attachment.get("name", "")
    return {"filename": name, "content": f"{base}/secure/attachment/{attachment.get('id')}/{quote(name, safe='')}"}
