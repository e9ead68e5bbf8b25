"""Bugzilla's records: a bug or its comments as REST gives them, and a <bug> of its XML, put in that shape."""

import base64
import re
from typing import Any
from xml.etree.ElementTree import Element

from issuefold.issue import Comment, DuplicateLink, Ref
from issuefold.trackers import markup
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import Entry, IssueEntry, Record, Skipped, given, key, line, name, names, records, text

_OWN_FIELDS = {"dupe_of", "is_open", "last_change_time", "creation_time", "op_sys", "is_confirmed", "is_part"}
_CLOSED = {"RESOLVED", "VERIFIED", "CLOSED"}
_UNSET = {"", "-", "--", "---", "all", "other", "unspecified"}
_HIDING_TAGS = {"spam", "abuse", "abusive", "offtopic", "off-topic", "obsolete"}
# The sentences that Bugzilla itself adds to a comment on both bugs.
_MARKER = re.compile(
    r"^\*\*\* (?:This (?:bug|issue) has been marked as a duplicate of (?:bug |issue )?(?P<target>\d+)"
    r"|(?:Bug|Issue) \d+ has been marked as a duplicate of this (?:bug|issue)\.) \*\*\*$",
    re.M,
)
_XML_NAMES = {
    "bug_id": "id",
    "short_desc": "summary",
    "creation_ts": "creation_time",
    "delta_ts": "last_change_time",
    "bug_status": "status",
    "bug_severity": "severity",
    "bug_type": "type",
    "dup_id": "dupe_of",
    "reporter": "creator",
    "rep_platform": "platform",
    **{
        same: same
        for same in ("resolution", "component", "version", "op_sys", "target_milestone", "votes", "cf_last_resolved")
    },
}


def recognises(record: Record) -> bool:
    if "id" not in record or record.keys() & {"key", "title", "body"}:
        return False
    return bool(record.keys() & _OWN_FIELDS) or ("history" in record and "alias" in record)


def parts(by_bug: Record) -> list[Record]:
    """Comments, or attachments, come in a map from each bug's number."""
    listed = {number: part if isinstance(part, dict) else {"attachments": part} for number, part in by_bug.items()}
    return [{"id": number, "is_part": True} | part for number, part in listed.items() if any(part.values())]


def entry(record: Record, home: Ref, base: str = "") -> Entry:
    """`base` is the site's address, which only the XML tells."""
    if "bug_id" in record or not record.keys() - {"id", "history", "alias"}:
        return Skipped()
    number = key(record["id"])
    url = base and f"{base.rstrip('/')}/show_bug.cgi?id={number}"
    # Bugs are numbered across the site, and move between its products.
    ref = Ref.from_url(url) or Ref(home.site, "" if home.site else home.project, number)
    found = IssueEntry(ref, given(record, _FIELDS) | _state(record) | _setting(record), "bugzilla")
    if url:
        found.fields["url"] = url
    thread = records(record.get("comments"))
    if thread:
        _add_thread(found, thread, url)
    if record.keys() & {"dupe_of", "duplicates"}:
        found.fields["links"] = _links(ref, record, thread)
    if "attachments" in record:
        _add_pictures(found, records(record["attachments"]), base)
    return found


def xml_entry(bug: Element, home: Ref, base: str) -> Entry:
    if bug.get("error"):
        # A bug that does not exist, or that whoever exported it may not see.
        return Skipped()
    record: Record = {ours: bug.findtext(tag) for tag, ours in _XML_NAMES.items() if bug.find(tag) is not None}
    if (keywords := bug.findtext("keywords")) is not None:
        record["keywords"] = keywords.split(",")
    record["comments"] = [
        {
            "id": post.findtext("commentid"),
            "count": post.findtext("comment_count"),
            "creator": post.findtext("who"),
            "time": post.findtext("bug_when"),
            "text": post.findtext("thetext"),
            "is_private": post.get("isprivate") == "1",
        }
        for post in bug.iterfind("long_desc")
    ]
    attachments = [
        {
            "id": attachment.findtext("attachid"),
            "content_type": attachment.findtext("type") or attachment.findtext("ctype"),
            "data": attachment.findtext("data"),
            "is_private": attachment.get("isprivate") == "1",
            "is_obsolete": attachment.get("isobsolete") == "1",
        }
        for attachment in bug.iterfind("attachment")
    ]
    if attachments:
        record["attachments"] = attachments
    if bug.find("group") is not None:
        record["groups"] = True
    if "status" in record and record["comments"]:
        record.setdefault("dupe_of", None)
        record.setdefault("resolution", None)
    return entry(record, home, base)


def _state(record: Record) -> Record:
    if not record.keys() & {"is_open", "status", "resolution"}:
        return {}
    resolution = _resolution(record.get("resolution"))
    is_open = record.get("is_open", not resolution and line(record.get("status")).upper() not in _CLOSED)
    fields: Record = {"state": "open" if is_open else "closed", "state_known": True}
    if is_open or "cf_last_resolved" in record:
        fields["closed"] = None if is_open else moment(record["cf_last_resolved"])
    if "target_milestone" in record:
        fields["fixed_in"] = names(_stated(record["target_milestone"])) if resolution == "FIXED" else ()
    return fields


def _setting(record: Record) -> Record:
    fields: Record = {}
    if record.keys() & {"type", "severity"}:
        is_wish = line(record.get("severity")).lower() == "enhancement"
        fields["type"] = _stated(record.get("type")) or ("enhancement" if is_wish else None)
    if record.keys() & {"version", "op_sys"}:
        version, system = _stated(record.get("version")), _stated(record.get("op_sys"))
        fields["environment"] = " on ".join(filter(None, (version and f"Version {version}", system)))
    return fields


def _stated(value: object) -> str | None:
    written = ", ".join(names(value))
    return None if written.lower() in _UNSET else written


def _resolution(value: object) -> str | None:
    return line(value).strip("-") or None


def _add_thread(found: IssueEntry, thread: list[Record], url: str) -> None:
    comments = [_comment(post, url, at) for at, post in enumerate(thread)]
    found.tells_visibility = True
    # The description is comment 0, which a list of only the newer comments lacks.
    found.has_whole_thread = int(thread[0].get("count") or 0) == 0
    if found.has_whole_thread:
        description = comments.pop(0)
        found.fields["body"] = "" if description.private else description.body
    found.fields["comments"] = tuple(comments)


def _comment(post: Record, url: str, at: int) -> Comment:
    written = text(post.get("text", post.get("raw_text")))
    own_words = _MARKER.sub("", written) if "***" in written else written
    is_generated = own_words != written and not own_words.strip()
    words = (written if is_generated else own_words).strip("\n")
    return Comment(
        id=name(post.get("id")),
        author=name(post.get("creator") or post.get("author")),
        role="bot" if is_generated else None,
        created=moment(post.get("creation_time") or post.get("time")),
        body=words if post.get("is_markdown") else markup.from_plain(words),
        url=f"{url}#c{line(post.get('count')) or at}" if url else None,
        private=bool(post.get("is_private")),
        hidden=bool(_HIDING_TAGS.intersection(names(post.get("tags") or []))),
    )


def _links(ref: Ref, record: Record, thread: list[Record]) -> tuple[DuplicateLink, ...]:
    links = [DuplicateLink(ref.resolve(key(number)), ref) for number in record.get("duplicates") or ()]
    marks = {
        found["target"]: post
        for post in thread
        for found in _MARKER.finditer(text(post.get("text")))
        if found["target"]
    }
    target = name(record.get("dupe_of"))
    if not target and marks and _resolution(record.get("resolution")) == "DUPLICATE":
        # Old versions name the original only in that sentence.
        target = list(marks)[-1]
    if target:
        mark = marks.get(target, {})
        when = moment(mark.get("creation_time") or mark.get("time"))
        links.insert(0, DuplicateLink(ref, ref.resolve(key(target)), name(mark.get("creator")), when))
    return tuple(links)


def _add_pictures(found: IssueEntry, attachments: list[Record], base: str) -> None:
    pictures = []
    for attachment in attachments:
        is_shown = not (attachment.get("is_private") or attachment.get("is_obsolete"))
        if is_shown and line(attachment.get("content_type")).startswith("image/"):
            number = key(attachment["id"])
            pictures.append(f"{base.rstrip('/')}/attachment.cgi?id={number}" if base else f"attachment-{number}")
            if data := attachment.get("data"):
                # Spare padding does no harm, and a picture that was cut short fails later without costing its bug.
                found.image_files[pictures[-1]] = base64.b64decode(data + "A==" * (len("".join(data.split())) % 4 > 0))
    found.fields["images"] = tuple(pictures)


_FIELDS: dict[str, Any] = {
    "summary": ("title", line),
    "description": ("body", lambda words: markup.from_plain(text(words))),
    "creator": ("author", name),
    "creation_time": ("created", moment),
    "last_change_time": ("updated", moment),
    "resolution": ("resolution", _resolution),
    "keywords": ("labels", names),
    "component": ("components", names),
    "votes": ("reactions", lambda votes: int(votes or 0)),
    "groups": ("private", bool),
}
