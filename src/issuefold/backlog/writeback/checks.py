"""What `apply` and the Action both make sure of before they add a label or keep a comment."""

from functools import partial

from issuefold.backlog.writeback import comments
from issuefold.backlog.writeback.remote import Objection, Remote
from issuefold.backlog.writeback.sender import Send
from issuefold.issue import Issue
from issuefold.store.writes import Write, WriteLog
from issuefold.trackers.live.github_writes import MAX_COMMENT_CHARACTERS, Event


def spelled(label: str | None, names: list[str] | tuple[str, ...]) -> str | None:
    """The one of `names` that is this label. GitHub ignores letter case."""
    return next((name for name in names if name.casefold() == (label or "").casefold()), None)


def reversals(write: Write, remote: Remote, log: WriteLog) -> list[tuple[int, Event]]:
    """Notes how many events the write's label or state has had, and gives people's removals or reopenings."""
    events = remote.events(write.issue, write.subject)
    write.seen = len(events)
    ours = {
        (step.seen, step.by)
        for step in log.on(write.issue, "unlabel", "reopen")
        if step.state == "done" and step.subject == write.subject
    }
    return [(at, event) for at, event in enumerate(events) if not event.sets and (at, event.by) not in ours]


def label(write: Write, remote: Remote, log: WriteLog) -> Send:
    # GitHub would create a label that it does not know.
    if not (name := spelled(write.label, remote.about(write.issue).labels)):
        raise Objection("the repository has no such label")
    write.label = name
    if spelled(name, remote.read(write.issue).issue.labels):
        raise Objection("it has that label already", "needless")
    if removals := reversals(write, remote, log):
        raise Objection(f"{removals[-1][1].by or 'someone'} removed that label", "declined")
    return partial(remote.writer(write.issue).label, write.issue.key, name)


def comment(write: Write, issue: Issue, remote: Remote) -> Send:
    """Makes our comment on the freshly read `issue` say `write.after`."""
    present = comments.own(issue, write.act, write.by)
    write.before = present.body if present else None
    if comments.is_same(write.before, write.after):
        raise Objection("it is up to date" if present else "there is no such comment", "needless")
    if present:
        comments.check_untouched(present, write.act)
    else:
        comments.check_no_colleague(issue, write.act)
    if len(write.after or "") > MAX_COMMENT_CHARACTERS:
        raise Objection(f"it is longer than the {MAX_COMMENT_CHARACTERS:,} characters that GitHub takes")
    return partial(remote.writer(write.issue).comment, write.issue.key, present.id if present else None, write.after)
