"""Takes writes back, newest first. What a person has changed since is left as it is."""

from collections.abc import Collection
from functools import partial

from issuefold.backlog.writeback import checks, comments
from issuefold.backlog.writeback.remote import Objection, Remote
from issuefold.backlog.writeback.sender import Send
from issuefold.errors import IssuefoldError
from issuefold.issue import NO_DATE, Ref
from issuefold.store.issues import Issues
from issuefold.store.writes import Write, WriteLog


class Undoer:
    def __init__(self, issues: Issues, log: WriteLog, remote: Remote) -> None:
        self._issues = issues
        self._log = log
        self._remote = remote

    def chosen_run(self, run: int | None, *, is_bounded: bool) -> int | None:
        """By default the last run that wrote, even once it is undone, so that repeating an undo goes no further."""
        runs = [write.run for write in self._made()]
        if run and run not in runs:
            raise IssuefoldError(f"Run {run} wrote nothing to undo; `issuefold apply --log` lists the runs.")
        return run if run or is_bounded else max(runs, default=None)

    def writes(self, refs: Collection[Ref], run: int | None) -> list[Write]:
        wanted = [write for write in self._made() if run in (None, write.run) and (not refs or write.issue in refs)]
        steps = []
        for write in reversed(wanted):
            taken = {step.act for step in self._log.undoing(write)}
            steps += [step for step in _opposites(write) if step.act not in taken]
        return steps

    def check(self, step: Write) -> Send:
        write = self._log.all[(step.undoes or 0) - 1]
        match step.act:
            case "unlabel":
                return self._unlabel(step, write)
            case "reopen":
                return self._reopen(step, write)
            case "unmark" if step.other:
                return self._unmark(step, write, step.other)
        return self._restore(step, write)

    def _made(self) -> list[Write]:
        return [write for write in self._log.all if write.state in ("done", "sent") and not write.undoes]

    def _unlabel(self, step: Write, write: Write) -> Send:
        if not (name := checks.spelled(write.label, self._remote.read(write.issue).issue.labels)):
            raise Objection("it no longer has that label", "needless")
        self._check_untouched(step, write, "changed that label")
        return partial(self._remote.writer(write.issue).unlabel, write.issue.key, name)

    def _reopen(self, step: Write, write: Write) -> Send:
        issue = self._remote.read(write.issue).issue
        if issue.state == "open":
            raise Objection("it is open already", "needless")
        self._check_untouched(step, write, "closed it")
        if not issue.is_resolved_as_duplicate:
            raise Objection("it has since been closed for another reason", "declined")
        return partial(self._remote.writer(write.issue).reopen, write.issue.key)

    def _check_untouched(self, step: Write, write: Write, deed: str) -> None:
        events = self._remote.events(write.issue, write.subject)
        step.seen = len(events)
        since = events[write.seen :]
        if len(since) > 1 or (since and since[0].by != write.by):
            raise Objection(f"{since[-1].by or 'someone'} has since {deed}", "declined")

    def _unmark(self, step: Write, write: Write, root: Ref) -> Send:
        """GitHub keeps the mark apart from the state, and a sync would read it as a person's."""
        reopenings = self._log.undoing(write)
        if not reopenings or reopenings[0].state == "declined":
            raise Objection("it was not reopened", "declined" if reopenings else "blocked")
        duplicate, original = self._remote.read(write.issue), self._remote.read(root)
        pair = duplicate.issue.ref, original.issue.ref
        marks = [event for ref in (write.issue, root) for event in self._remote.events(ref, pair)]
        last = max(marks, key=lambda event: (event.at or NO_DATE, not event.sets), default=None)
        if not (last and last.sets):
            raise Objection("the mark went when it was reopened", "needless")
        if last.by != write.by or duplicate.issue.state == "closed":
            raise Objection("it has since been marked or closed again", "declined")
        return partial(self._remote.writer(write.issue).unmark, duplicate, original)

    def _restore(self, step: Write, write: Write) -> Send:
        if step.by != write.by:
            raise Objection(f"only {write.by}'s token can take it back")
        earlier = [one for one in self._log.on(write.issue, write.act) if one.id < write.id and one.state == "done"]
        quoted = next((one.members for one in reversed(earlier) if comments.is_same(one.after, step.after)), [])
        for ref in quoted:
            if not ((stored := self._issues.get(ref)) and self._remote.may_show(stored, write.issue)):
                raise Objection(f"its earlier text quotes {ref}, which is private or gone")
        step.members = quoted
        issue = self._remote.read(write.issue).issue
        present = comments.own(issue, write.act, write.by)
        says = present.body if present else None
        if present:
            comments.check_untouched(present, write.act)
        if not (comments.is_same(says, write.after) or comments.is_same(says, write.before)):
            raise Objection("a later run has changed it") if present else Objection("it was deleted", "declined")
        return checks.comment(step, issue, self._remote)


def _opposites(write: Write) -> list[Write]:
    step = partial(Write, issue=write.issue, label=write.label, other=write.other, undoes=write.id)
    if write.act == "label":
        return [step("unlabel")]
    if write.act == "close":
        return [step("reopen")] if write.was_marked else [step("reopen"), step("unmark")]
    return [step(write.act, before=write.after, after=write.before)]
