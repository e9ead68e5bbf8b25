"""What a stored issue becomes when another record of it arrives."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from msgspec.structs import asdict, replace

from issuefold.issue import NO_DATE, Comment, DuplicateLink, Issue, Ref
from issuefold.trackers.entry import IssueEntry, Record, Remark
from issuefold.trackers.limits import bounded
from issuefold.trackers.markup import pictures_in

# An older export may fill in what a thinner one left out, but undoes nothing.
_FILLED_IN = ("title", "body", "comments", "url", "author", "role", "created", "environment", "images", "type")
# The CSV of Jira and of Bugzilla gives no addresses, and times in a zone that it does not name.
_UNKNOWN_ZONE = timedelta(hours=14)


def merged(old: Issue | None, entry: IssueEntry, ref: Ref, *, is_live: bool = False) -> Issue:
    fields = _trusted(entry, old) if old and not is_live else entry.fields
    new = replace(old, ref=ref, **fields) if old else Issue(ref, **fields)
    if old and old.comments and "comments" in fields:
        comments = new.comments if entry.tells_visibility else _as_visible_as(old.comments, new.comments)
        new = replace(new, comments=comments if entry.has_whole_thread else _joined(old.comments, comments))
    if entry.deleted_comment:
        new = replace(new, comments=tuple(kept for kept in new.comments if kept.id != entry.deleted_comment))
    if "body" in fields and (entry.shape != "plain" or "images" not in fields):
        new = _with_pictures(new, pictures_in(old.body) if old else ())
    return _guarded(new)


def is_outdated(entry: IssueEntry, old: Issue) -> bool:
    slack = timedelta(0) if bool(old.url) == ("url" in entry.fields) else _UNKNOWN_ZONE
    return bool(old.updated and (updated := entry.fields.get("updated")) and old.updated - updated > slack)


def _trusted(entry: IssueEntry, old: Issue) -> Record:
    """Those of a file's fields that may replace the stored ones."""
    fields = entry.fields
    if is_outdated(entry, old):
        return {name: fields[name] for name in _FILLED_IN if name in fields and not getattr(old, name)}
    if old.url and "url" not in fields:
        dated = [name for name in ("created", "updated", "closed") if fields.get(name) and getattr(old, name)]
        fields = fields | {
            name: when for name in dated if abs((when := getattr(old, name)) - fields[name]) <= _UNKNOWN_ZONE
        }
    if old.updated and fields.get("updated") == old.updated:
        # The issue has not changed, so what is empty here was left out and not deleted.
        return {name: value for name, value in fields.items() if value or name not in ("title", "body", "comments")}
    return fields


def with_remarks(issue: Issue, remarks: list[Remark]) -> Issue:
    """With the comments, and the tracker's notes of duplicates, that came in a file of their own."""
    links = {(link.source, link.target): link for link in issue.links}
    comments = []
    for remark in sorted(remarks, key=_time):
        fields = asdict(remark)
        if not (target := fields.pop("duplicate_of")):
            comments.append(Comment(**fields))
        elif issue.state == "closed":
            link = DuplicateLink(issue.ref, _beside(issue.ref, target), remark.author, remark.created)
            links[link.source, link.target] = link
    thread = _joined(issue.comments, _as_visible_as(issue.comments, comments))
    return _guarded(replace(issue, comments=bounded(thread), links=tuple(links.values())))


def _beside(ref: Ref, mention: str) -> Ref:
    """GitLab names a project in the same group without the group."""
    is_short = "/" not in mention and not mention.startswith("#") and "/" in ref.project
    return ref.resolve(f"{ref.project.rpartition('/')[0]}/{mention}" if is_short else mention)


def _joined(old: Iterable[Comment], new: Iterable[Comment]) -> tuple[Comment, ...]:
    return tuple(sorted({comment.id or comment: comment for comment in (*old, *new)}.values(), key=_time))


def _time(comment: Comment) -> datetime:
    return comment.created or NO_DATE


def _as_visible_as(old: Iterable[Comment], new: Iterable[Comment]) -> tuple[Comment, ...]:
    """An export that cannot tell which comments are private or hidden makes none public."""
    guarded = {
        sign: comment
        for comment in old
        if comment.private or comment.hidden
        for sign in (comment.id, _gist(comment))
        if sign
    }
    if not guarded:
        return tuple(new)
    return tuple(
        replace(comment, private=comment.private or was.private, hidden=comment.hidden or was.hidden)
        if (was := guarded.get(comment.id or _gist(comment)))
        else comment
        for comment in new
    )


def _gist(comment: Comment) -> str:
    """What stays of a comment in any markup. Jira's CSV gives no ids."""
    return "".join(filter(str.isalpha, comment.body[:400]))[:40]


def _with_pictures(issue: Issue, shown_before: tuple[str, ...]) -> Issue:
    shown = pictures_in(issue.body)
    if not (shown or shown_before):
        return issue
    in_body = {*shown, *shown_before}
    others = (name for name in issue.images if name not in in_body)
    return replace(issue, images=(*others, *shown))


def _guarded(issue: Issue) -> Issue:
    """All that is said under a confidential issue is private."""
    if not issue.private:
        return issue
    return replace(issue, comments=tuple(replace(comment, private=True) for comment in issue.comments))


def is_same(old: Issue, entry: IssueEntry) -> bool:
    """Whether a record with the same key, from a source that names no project, is plainly this issue."""
    return any(entry.fields.get(name) and entry.fields[name] == getattr(old, name) for name in ("title", "body"))


def is_rewritten(old: Issue, entry: IssueEntry) -> bool:
    title, body = entry.fields.get("title", old.title), entry.fields.get("body", old.body)
    return bool(old.title) and old.title != title and not (old.body and old.body == body and "body" in entry.fields)


def is_namesake(old: Issue, entry: IssueEntry) -> bool:
    """Whether a record under a known key is another issue, and no edit of that one."""
    created = entry.fields.get("created")
    return bool(old.created and created and old.created.date() != created.date()) and is_rewritten(old, entry)
