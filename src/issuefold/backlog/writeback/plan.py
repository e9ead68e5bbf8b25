"""What is left to write of people's decisions, going by the store and the log alone."""

from collections.abc import Collection, Iterator, Sequence

from issuefold.backlog import briefing
from issuefold.backlog.marked import Marked
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.wording import named
from issuefold.backlog.writeback import comments
from issuefold.backlog.writeback.checks import spelled
from issuefold.backlog.writeback.remote import Remote
from issuefold.issue import Issue, Ref, filing_order
from issuefold.store.decisions import Decision, in_order
from issuefold.store.writes import Write, WriteLog
from issuefold.text.report import Report

_ELSEWHERE = "it is not on a GitHub that you named; `issuefold apply --csv FILE` exports it"
_UNDONE = "that was undone; take the decision back, or repeat it with --again"


class Plan:
    """A decision is written once. With `again`, those that were undone or skipped before are tried too."""

    def __init__(
        self, shelf: Shelf, decisions: Sequence[Decision], log: WriteLog, remote: Remote, *, again: bool
    ) -> None:
        self.shelf = shelf
        self.marked = Marked(shelf)
        self._log = log
        self._remote = remote
        self._again = again
        decided = self.marked.decided
        standing = decided.in_force(decisions)
        self.accepted = decided.duplicates()
        for said in standing:
            if said.verdict == "duplicate" and said.issue in self.accepted:
                self.accepted[said.issue] = max(self.accepted[said.issue], said, key=in_order)
        # These tell a link that a decision made from one of the tracker's.
        self._acts = {(said.by, said.at) for said in decisions}
        self._chosen = {said.issue: said for said in standing if said.verdict == "canonical"}

    def writes(self, only: Collection[Ref] = ()) -> list[Write]:
        """Labels, then each group's closings and its brief. `only` brings the briefs of those issues' groups."""
        links = self.marked.decided.links
        found = [write for write in self._labels() if not only or write.issue in only]
        roots = {links.chain(ref)[-1] for ref in (*self.accepted, *self._chosen)}
        roots |= {write.issue for write in self._log.all if write.act == "brief"}
        for root in sorted(roots, key=lambda ref: filing_order(ref, None)):
            group = links.group(root)
            if only and not any(ref in only for ref in group):
                continue
            mine = [ref for ref in group if ref in self.accepted and self.marked.original(ref) == root]
            # What is found out about an issue bears on its own duplicates, so they come later.
            mine.sort(key=lambda ref: (len(links.chain(ref)), filing_order(ref, None)))
            found += filter(None, (self._closing(ref, root) for ref in mine if not only or ref in only))
            found += filter(None, [self._brief(root)])
        return found

    def doubt(self, ref: Ref) -> str | None:
        """Why the way from this duplicate to its original is not to be relied on."""
        for step in self.marked.decided.links.chain(ref)[:-1]:
            who = "it" if step == ref else named(step, ref)
            if step not in self.accepted:
                link = self.marked.links[step][0]
                if (link.by, link.known) in self._acts:
                    return f"people disagree about {who}"
                continue
            tries = self._tries(Write("close", step, cause=self.accepted[step].id))
            if tries and tries[-1].state == "declined" and not (self._again and step == ref):
                return f"{who} was not closed: {tries[-1].reason}"
            if tries and self._log.is_undone(tries[-1]) and not self._again:
                return _UNDONE if step == ref else f"the closing of {who} was undone"
        return None

    def members(self, root: Ref, *, as_synced: bool) -> list[Issue]:
        """The canonical issue, and the duplicates that people marked or accepted and that may be shown on it."""
        group = sorted(self.marked.decided.links.group(root), key=lambda ref: filing_order(ref, None))
        refs = [ref for ref in group if self.marked.original(ref) == root and self._is_vouched_for(ref)]
        issues = filter(None, map(self.shelf.issues.get, [root, *refs]))
        shown = [issue for issue in issues if self._remote.may_show(issue, root, as_synced=as_synced)]
        is_wanted = root in self._chosen or any(issue.ref in self.accepted for issue in shown[1:])
        return shown if is_wanted and len(shown) > 1 and shown[0].ref == root else []

    def draft(self, root: Ref) -> Write:
        """The brief as the store would have it; with no group left, its deletion."""
        members = self.members(root, as_synced=True)
        said = [self.accepted.get(ref) for ref in self.marked.grouping.of(root) if self._is_vouched_for(ref)]
        latest = max(filter(None, [*said, self._chosen.get(root)]), key=in_order, default=None)
        write = Write("brief", root, cause=latest.id if latest else None)
        write.after = body([self.shelf.prepare(comments.fit_to_show(issue)) for issue in members])
        write.basis = comments.digest(f"{write.after} {write.cause} {[issue.reopened for issue in members]}")
        return write

    def posted(self, root: Ref) -> Write | None:
        """The last write to the brief that was not undone."""
        done = [write for write in self._log.on(root, "brief") if write.state == "done" and not write.undoes]
        return next((write for write in reversed(done) if not self._log.is_undone(write)), None)

    def _labels(self) -> Iterator[Write]:
        accepted = self.marked.decided.labels(accepted=True)
        for ref in sorted(accepted, key=lambda ref: filing_order(ref, None)):
            issue, follow = self.shelf.issues.get(ref), self._remote.followed(ref)
            for name, decision in accepted[ref].items():
                write = Write("label", ref, label=name, cause=decision.id)
                if self._is_due(write, issue, is_so=bool(issue and spelled(name, issue.labels))):
                    if write.state == "planned" and follow and not spelled(name, follow.labels):
                        _block(write, "the repository had no such label at the last import")
                    yield write

    def _closing(self, ref: Ref, root: Ref) -> Write | None:
        issue = self.shelf.issues.get(ref)
        write = Write("close", ref, other=root, cause=self.accepted[ref].id)
        if not self._is_due(write, issue, is_so=bool(issue and issue.state == "closed")):
            return None
        if write.state == "planned" and (root.site != ref.site or not self._remote.has(root)):
            _block(write, f"{root} is on another tracker")
        elif write.state == "planned" and (doubt := self.doubt(ref)):
            _block(write, doubt)
        return write

    def _brief(self, root: Ref) -> Write | None:
        if not self._remote.has(root) or root not in self.shelf.issues:
            return None
        write, posted = self.draft(root), self.posted(root)
        write.before = posted.after if posted else None
        tries = [one for one in self._log.on(root, "brief") if one.is_settled and not one.undoes]
        kept = [one for one in tries if not self._log.is_undone(one)]
        if not (write.after or write.before) or (kept and kept[-1].basis == write.basis and not self._again):
            return None
        is_undone = tries and self._log.is_undone(tries[-1]) and tries[-1].cause == write.cause
        return _block(write, _UNDONE) if is_undone and not self._again else write

    def _is_due(self, write: Write, issue: Issue | None, *, is_so: bool) -> bool:
        """Whether it belongs in the plan, perhaps as blocked. `is_so` says that the store shows it as made."""
        tries = self._tries(write)
        if tries and self._log.is_undone(tries[-1]):
            if not self._again:
                _block(write, _UNDONE)
            return True
        if is_so or (tries and not (self._again and tries[-1].state == "declined")):
            return False
        if issue is None:
            _block(write, "it is not in the store")
        elif not self._remote.has(write.issue):
            _block(write, _ELSEWHERE)
        return True

    def _tries(self, write: Write) -> list[Write]:
        return [one for one in self._log.on(write.issue, write.act) if one.cause == write.cause and one.is_settled]

    def _is_vouched_for(self, ref: Ref) -> bool:
        links = self.marked.links.get(ref)
        if not links or self.doubt(ref):
            return False
        return ref in self.accepted or not (links[0].by or "").endswith("[bot]")


def body(reports: Sequence[Report]) -> str | None:
    return comments.of_brief(briefing.brief(reports)) if len(reports) > 1 else None


def _block(write: Write, reason: str) -> Write:
    write.state, write.reason = "blocked", reason
    return write
