"""Our own record format, and any flat record whose fields go by their usual names."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import Any, get_args

import msgspec

from issuefold.errors import BadRecordError
from issuefold.issue import Comment, DuplicateLink, Issue, Ref, Role
from issuefold.trackers.columns import USUAL, letters
from issuefold.trackers.entry import IssueEntry, Record, key, line, name, names, records, text
from issuefold.trackers.limits import bounded

Clock = Callable[[object], datetime | None]

DATE_FIELDS = ("created", "updated", "closed", "reopened")
_CLOSED = {
    "closed", "done", "resolved", "verified", "fixed", "complete", "completed", "duplicate", "wontfix",
    "wontdo", "invalid", "rejected", "declined", "cancelled", "canceled", "notplanned", "released",
}  # fmt: skip
_OPEN = {"open", "opened", "reopened", "new", "todo", "inprogress"}
_NOTHING = {"", "na", "nan", "none", "null", "unresolved"}
_NO_ISSUE = {"yes", "no", "true", "false", "x", "unknown", "tbd", *_NOTHING}


def entry(record: Record, home: Ref, clock: Clock) -> IssueEntry:
    """Maps a record whose names `Columns` has settled."""
    ref = _identity(record, home)
    fields = {field: read(record[field]) for field, read in _READERS.items() if field in record}
    # A "closed" or "resolved" field may be a flag and not a time.
    if isinstance(record.get("closed"), bool):
        record = {"state": "closed" if record["closed"] else "open"} | record | {"closed": None}
    fields |= {field: clock(record[field]) for field in DATE_FIELDS if field in record}
    fields |= _state(record, fields)
    if record.keys() & {"duplicate_of", "duplicated_by", "duplicate_links"}:
        fields["links"] = _links(ref, record, clock)
    if not fields.get("type") and letters(name(record.get("severity")) or "") == "enhancement":
        fields["type"] = "enhancement"
    found = IssueEntry(ref, fields, "plain")
    comments = record.get("comments", 0)
    if not (comments is None or isinstance(comments, int | float)):
        items = bounded(comments) if isinstance(comments, list) else [comments]
        fields["comments"] = tuple(_comment(item, clock) for item in items if item)
        found.tells_visibility = all(isinstance(item, dict) and "private" in item for item in items)
    return found


def exported(issue: Issue, links: list[DuplicateLink]) -> Record:
    """The issue in our own format. `links` are those that make it a duplicate, the main one first."""
    ref = issue.ref
    fields: Record = msgspec.to_builtins(issue)
    del fields["ref"], fields["links"]
    written = [
        {
            "target": link.target and ref.mention(link.target),
            "by": link.by,
            "known": link.known,
            "via": link.via,
        }
        for link in links
    ]
    return {
        "key": ref.key,
        "ref": str(ref),
        "site": ref.site or None,
        "project": ref.project or None,
        **fields,
        "duplicate_of": written[0]["target"] if written else None,
        "duplicate_links": msgspec.to_builtins(written),
    }


def _identity(record: Record, home: Ref) -> Ref:
    linked = Ref.from_url(line(record.get("url")))
    if linked and record.get("key") in (None, ""):
        return linked
    written = key(record.get("key"))
    if linked and written == linked.key and "site" not in record:
        project = name(record.get("project")) or linked.project
        return Ref.of(linked.site, project, written)
    site = line(record.get("site")) or home.site
    ref = Ref.of(site, name(record.get("project")) or home.project, written)
    return ref.resolve(written) if "#" in written or "://" in written else ref


def _state(record: Record, fields: Record) -> Record:
    status = letters(name(record.get("state")) or "")
    is_settled = bool(fields.get("resolution") or fields.get("closed"))
    if not status and not is_settled:
        # An empty "Resolved" column still tells that the issue is open.
        return {"state": "open", "state_known": True} if record.keys() & {"closed", "resolution"} else {}
    is_closed = status in _CLOSED or (status not in _OPEN and is_settled)
    state: Record = {"state": "closed" if is_closed else "open"}
    state["state_known"] = record.get("state_known") is not False
    if status == "duplicate" and not fields.get("resolution"):
        state["resolution"] = "duplicate"
    return state


def _links(ref: Ref, record: Record, clock: Clock) -> tuple[DuplicateLink, ...]:
    listed = [
        DuplicateLink(
            ref,
            ref.resolve(key(link["target"])) if name(link.get("target")) else None,
            name(link.get("by")),
            clock(link.get("known")),
            "comment" if link.get("via") == "comment" else "field",
        )
        for link in records(record.get("duplicate_links"))
    ]
    targets = {link.target for link in listed}
    links = [DuplicateLink(ref, one) for one in _mentions(ref, record.get("duplicate_of")) if one not in targets]
    # What comments state is read from them again, so that a later correction still wins.
    links += [link for link in listed if link.via == "field"]
    links += [DuplicateLink(source, ref) for source in _mentions(ref, record.get("duplicated_by"))]
    return tuple(links)


def _mentions(ref: Ref, value: object) -> list[Ref]:
    return [ref.resolve(key(written)) for written in names(value) if letters(written) not in _NO_ISSUE]


def _comment(item: object, clock: Clock) -> Comment:
    if not isinstance(item, dict):
        return Comment(body=text(item))
    record = USUAL.by_field(item)
    return Comment(
        id=name(record.get("key")),
        author=name(record.get("author")),
        role=_role(record.get("role")),
        created=clock(record.get("created")),
        body=text(record.get("body", record.get("comments"))),
        url=name(record.get("url")),
        private=_flag(record.get("private")),
        hidden=_flag(record.get("hidden")),
    )


def _flag(value: object) -> bool:
    return letters(name(value) or "") not in {"0", "false", "no", "n", "public", *_NOTHING}


def _role(value: object) -> Role | None:
    roles: tuple[Role, ...] = get_args(Role)
    return next((role for role in roles if role == line(value).lower()), None)


def _resolution(value: object) -> str | None:
    written = name(value) or ""
    return None if letters(written) in {"reopened", *_NOTHING} else written


def _count(value: object) -> int:
    if isinstance(value, dict):
        value = value.get("total_count")
    written = line(value).removesuffix(".0")
    if letters(written) in _NOTHING:
        return 0
    if not re.fullmatch(r"\d{1,9}|\d{1,3}([, .']\d{3}){1,2}", written):
        raise BadRecordError(f"{written[:40]!r} is not a number of reactions")
    return int(letters(written))


_READERS: dict[str, Callable[[Any], Any]] = {
    "url": name,
    "title": line,
    "body": text,
    "author": name,
    "role": _role,
    "resolution": _resolution,
    "fixed_in": names,
    "fixed_by": names,
    "type": name,
    "labels": names,
    "components": names,
    "environment": text,
    "reactions": _count,
    "images": names,
    "private": _flag,
}
