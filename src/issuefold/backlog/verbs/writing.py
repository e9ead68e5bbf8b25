"""Writing accepted decisions to the tracker. Most of it is imported late, since it brings the HTTP client."""

from collections.abc import Sequence
from pathlib import Path

from issuefold.backlog.keys import find
from issuefold.backlog.marked import Marked
from issuefold.backlog.results import Label, Match
from issuefold.backlog.review.standing import followed
from issuefold.backlog.verbs.opened import OpenStore
from issuefold.backlog.writeback import sheet
from issuefold.backlog.writeback.results import Answered, Change
from issuefold.issue import Ref
from issuefold.store.decisions import Decisions
from issuefold.store.writes import WRITES_A_RUN, WriteLog


class WriteVerbs(OpenStore):
    """Nothing is written without `yes`, and a plan calls no server. A write that fails is in the result."""

    def apply(self, *keys: str, yes: bool = False, limit: int = WRITES_A_RUN, again: bool = False) -> list[Change]:
        """Adds the accepted labels, closes the accepted duplicates, and keeps a brief on their canonical issues.

        `again` also tries what was undone, or was left alone before because a person had acted.
        """
        from issuefold.backlog.writeback.applying import Applier
        from issuefold.backlog.writeback.plan import Plan
        from issuefold.backlog.writeback.sender import opened

        shelf, refs, decisions = self._filled_shelf(), self._refs(keys), Decisions(self._db)
        with opened(self._db, self._progress, writes=yes) as sender:
            sender.settle()
            plan = Plan(shelf, followed(decisions.all(), shelf.issues.current), sender.log, sender.remote, again=again)
            writes = plan.writes(refs)
            sender.run(writes, Applier(plan, decisions, sender).check, limit)
        return [Change.of(write) for write in writes]

    def undo(
        self, *keys: str, run: int | None = None, everything: bool = False, yes: bool = False, limit: int = WRITES_A_RUN
    ) -> list[Change]:
        """Takes back what was written to these issues, or in that run, or ever; by default, in the last run."""
        from issuefold.backlog.writeback.sender import opened
        from issuefold.backlog.writeback.undoing import Undoer

        refs = self._refs(keys)
        with opened(self._db, self._progress, writes=yes) as sender:
            undoer = Undoer(self._shelf().issues, sender.log, sender.remote)
            # It is chosen first: a run whose one write turns out not to have landed is still the last run.
            run = undoer.chosen_run(run, is_bounded=bool(refs or everything))
            sender.settle()
            writes = undoer.writes(refs, run)
            sender.run(writes, undoer.check, limit)
        return [Change.of(write) for write in writes]

    def writes(self, *keys: str) -> list[Change]:
        """The log, oldest first."""
        log, refs = WriteLog(self._db), self._refs(keys)
        return [
            Change.of(write, is_undone=log.is_undone(write)) for write in log.all if not refs or write.issue in refs
        ]

    def export_accepted(self, path: str | Path, *keys: str) -> int:
        """Writes the accepted decisions on any tracker as CSV that is safe to open, and says how many there are."""
        shelf = self._filled_shelf()
        decisions = followed(Decisions(self._db).all(), shelf.issues.current)
        return sheet.export(Path(path), shelf.issues, Marked(shelf), decisions, self._refs(keys))

    def respond(
        self, kind: Label, matches: Sequence[Match], *, label: bool = False, comment: bool = False, is_new: bool = True
    ) -> Answered:
        """Weighs what `classify` and `similar` said of an issue against people's decisions, as the Action does.

        `label` adds the labels that are sure, and `comment` keeps one comment on the likely duplicates.
        An issue that is no longer new only has its comment corrected.
        """
        from issuefold.backlog.writeback.answering import Answer
        from issuefold.backlog.writeback.sender import opened

        shelf = self._filled_shelf()
        marked, ref = Marked(shelf), find(shelf.issues, kind.ref)
        burst = next((refs for refs in self._finder(shelf, marked, ref.scope).bursts() if ref in refs), [])
        with opened(self._db, self._progress, writes=label or comment) as sender:
            return Answer(shelf, marked, sender, kind, matches, burst, is_new=is_new).give(label=label, comment=comment)

    def _refs(self, keys: Sequence[str]) -> list[Ref]:
        return [find(self._shelf().issues, key) for key in keys]
