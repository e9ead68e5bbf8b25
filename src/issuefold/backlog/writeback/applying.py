"""Holds each planned write against what GitHub has at that moment."""

from functools import partial

from msgspec.structs import replace

from issuefold.backlog.wording import named
from issuefold.backlog.writeback import checks, comments
from issuefold.backlog.writeback.plan import Plan, body
from issuefold.backlog.writeback.remote import Objection
from issuefold.backlog.writeback.sender import Send, Sender
from issuefold.duplicates.marks import marks_on
from issuefold.duplicates.outcomes import is_fixed, standing
from issuefold.issue import NO_DATE, Issue, Ref
from issuefold.store.decisions import Decisions
from issuefold.store.writes import Write
from issuefold.text.report import Report
from issuefold.trackers.markup import pictures_in


class Applier:
    def __init__(self, plan: Plan, decisions: Decisions, sender: Sender) -> None:
        self._plan = plan
        self._issues = plan.shelf.issues
        self._decisions = decisions
        self._log = sender.log
        self._remote = sender.remote
        self._sender = sender
        self._closings: list[Write] = []
        self._decided_anew: set[Ref | None] = set()

    def check(self, write: Write) -> Send:
        self._decided_anew.update(ref for said in self._decisions.news() for ref in (said.issue, said.other))
        if not self._decided_anew.isdisjoint(self._plan.marked.grouping.of(write.issue)):
            raise Objection("someone decided on it during this run; apply again")
        if write.act == "label":
            return checks.label(write, self._remote, self._log)
        return self._closing(write, write.other) if write.other else self._brief(write)

    def _closing(self, write: Write, root: Ref) -> Send:
        ref, remote = write.issue, self._remote
        self._closings.append(write)
        if doubt := self._plan.doubt(ref):
            raise Objection(doubt)
        original, duplicate = remote.read(root), remote.read(ref).issue
        if duplicate.state == "closed":
            raise Objection("it is closed already", "needless")
        self._check_undisputed(write, duplicate, original.issue)
        _check_is_original(original.issue, [duplicate], named(root, ref))
        is_news = (original.issue.closed or NO_DATE) > self._plan.accepted[ref].at
        if original.issue.state == "closed" and is_news and not is_fixed(original.issue):
            raise Objection(f"{named(root, ref)} has since been {standing(original.issue)}", "declined")
        # Its reporter would be sent where they cannot follow.
        if not remote.may_show(self._issues.get(root) or Issue(root), ref) and not remote.about(ref).private:
            raise Objection(f"{named(root, ref)} is private")
        if original.database_id is None:
            raise Objection("this server is too old to close an issue as a duplicate")
        pair = duplicate.ref, original.issue.ref
        write.was_marked = any((link.source, link.target) == pair for link in (*duplicate.links, *original.issue.links))
        return partial(remote.writer(ref).close, ref.key, original.database_id)

    def _check_undisputed(self, write: Write, duplicate: Issue, original: Issue) -> None:
        """Objects if, after the decision, a person reopened the issue or wrote that it is no duplicate."""
        # Whoever decided saw nothing that came later, and nothing that the store lacks.
        decided, stored = self._plan.accepted[write.issue].at, self._issues.get(write.issue)
        known = min(decided, stored.updated) if stored and stored.updated else decided
        closings = [
            one for one in self._log.on(write.issue, "close") if (one.cause, one.state) == (write.cause, "done")
        ]
        for at, event in checks.reversals(write, self._remote, self._log):
            if (event.at or known) > known or any(at > closing.seen for closing in closings):
                raise Objection(f"{event.by or 'someone'} has since reopened it", "declined")
        for issue in (duplicate, original):
            later = tuple(comment for comment in issue.comments if (comment.created or known) > known)
            denied = marks_on(Report(replace(issue, comments=later))).denied
            if any({duplicate.ref, original.ref} == set(pair) for pair in denied):
                raise Objection("a comment has since said that it is no duplicate", "declined")

    def _brief(self, write: Write) -> Send:
        root, plan = write.issue, self._plan
        if any((one.other, one.state) == (root, "failed") for one in self._closings):
            raise Objection("a closing in its group failed")
        canonical = self._remote.read(root).issue
        found = {root: canonical}
        for stored in plan.members(root, as_synced=False)[1:]:
            if fresh := self._member(stored, canonical):
                found[stored.ref] = fresh
        # Reading them may have shown that some no longer belong.
        members = [stored for stored in plan.members(root, as_synced=False) if stored.ref in found]
        draft = plan.draft(root)
        write.cause, write.basis, write.members = draft.cause, draft.basis, [stored.ref for stored in members]
        write.after = body([self._report(stored, found[stored.ref]) for stored in members])
        # That took a while.
        canonical = self._remote.read(root).issue
        if write.after:
            _check_is_original(canonical, list(found.values()), "it")
        posted = plan.posted(root)
        if posted and posted.after and write.after and not comments.own(canonical, "brief", posted.by):
            raise Objection("a person has deleted the comment", "declined")
        return checks.comment(write, canonical, self._remote)

    def _member(self, stored: Issue, canonical: Issue) -> Issue | None:
        """The duplicate as it is now, unless it is gone or a person has taken it out of the group."""
        try:
            fresh = self._remote.read(stored.ref).issue
        except Objection:
            return None
        if fresh.state == "closed":
            known = {link.target and link.target.key for link in stored.links}
            known |= {ref.key for ref in self._plan.marked.grouping.of(stored.ref)}
            targets = [link.target for link in fresh.links if link.source == fresh.ref]
            return None if any(target and target.key not in known for target in targets) else fresh
        if not (decision := self._plan.accepted.get(stored.ref)):
            return fresh if stored.state == "open" else None
        closing = Write("close", stored.ref, other=self._plan.marked.original(stored.ref), cause=decision.id)
        try:
            self._check_undisputed(closing, fresh, canonical)
        except Objection as objection:
            closing.state, closing.reason = objection.state, str(objection)
            self._sender.note(closing)
            return None
        return fresh

    def _report(self, stored: Issue, fresh: Issue) -> Report:
        """What was deleted or edited away on GitHub is gone, and what the store knows to be private stays so."""
        secret = {mark for comment in stored.comments if comment.private for mark in (comment.id, comment.body)}
        thread = tuple(comment for comment in fresh.comments if secret.isdisjoint((comment.id, comment.body)))
        issue = replace(fresh, ref=stored.ref, comments=thread, images=pictures_in(fresh.body))
        return self._plan.shelf.prepare(comments.fit_to_show(issue))


def _check_is_original(original: Issue, others: list[Issue], name: str) -> None:
    """No cycle can end in an issue that repeats nothing. A mark shows on either issue, so the others are read too."""
    for issue in (original, *others):
        for link in marks_on(Report(issue)).links:
            if link.source == original.ref and link.target:
                raise Objection(f"on GitHub, {name} is marked as a duplicate of {named(link.target, original.ref)}")
    if original.is_resolved_as_duplicate:
        raise Objection(f"on GitHub, {name} is closed as a duplicate")
