"""What people decide about suggestions."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from issuefold.backlog.keys import find
from issuefold.backlog.marked import Marked
from issuefold.backlog.review import team_file
from issuefold.backlog.review.ledger import OF_A_MEMBER, Choice, Ledger
from issuefold.backlog.review.questions import choices
from issuefold.backlog.review.queue import Queue, rows_of
from issuefold.backlog.review.results import Conflict, Decided, Shared
from issuefold.backlog.verbs.opened import OpenStore
from issuefold.backlog.verbs.triaging import TriageVerbs
from issuefold.errors import IssuefoldError
from issuefold.store.decisions import Decisions, Verdict
from issuefold.trackers import entry


class ReviewVerbs(OpenStore):
    """None of these waits for an import. `by` is who decides; by default, git's user or else the login."""

    def decide(
        self,
        verdict: Verdict,
        *keys: str,
        of: str | None = None,
        labels: Sequence[str] = (),
        note: str | None = None,
        by: str | None = None,
    ) -> list[Decided]:
        """Saves one verdict on each of these issues. `of` is the other issue of a pair."""
        issues, ledger = self._filled_shelf().issues, self._ledger()
        refs = list(dict.fromkeys(find(issues, key) for key in keys))
        other, note = None if of is None else find(issues, of), entry.text(note) or None
        if verdict in OF_A_MEMBER and not (other or labels):
            made = [ledger.on_member(verdict, ref, note) for ref in refs]
        else:
            names = [entry.line(name) for name in labels] or [""]
            made = [Choice(verdict, ref, other, name or None, note=note) for ref in refs for name in names]
        return ledger.shown(ledger.make(by, made))

    def answer(self, *keys: str, accept: bool, note: str | None = None, by: str | None = None) -> list[Decided]:
        """Accepts or rejects what the inbox suggests for these issues. The first of a burst stands for all of it."""
        issues, ledger = self._filled_shelf().issues, self._ledger()
        refs = dict.fromkeys(find(issues, key) for key in keys)
        with self._db.never_waiting():
            queue = Queue(rows_of(cast(TriageVerbs, self).inbox("all"), issues, ledger.standing.links.of), ledger)
        made: list[Choice] = []
        for ref in refs:
            asked = queue.question(str(ref))
            if asked is None or (ref != asked.row.ref and (asked.form != "burst" or ref not in asked.reports)):
                raise IssuefoldError(f"The inbox suggests nothing for {ref}; `issuefold decide list` shows decisions.")
            asked = asked if ref == asked.row.ref else asked._replace(reports=[ref])
            made += choices(asked, "accept" if accept else "reject")
        return ledger.shown(
            ledger.make(by, [one._replace(note=entry.text(note) or one.note) for one in dict.fromkeys(made)])
        )

    def take_back(self, *ids: str, by: str | None = None) -> list[Decided]:
        """Undoes these decisions, or else the last act of `by`, and returns what was undone."""
        ledger = self._ledger()
        return ledger.shown(ledger.undone_by(ledger.take_back(by, ids)))

    def decisions(self, *keys: str) -> list[Decided]:
        """Every decision, or those on these issues, oldest first."""
        ledger = self._ledger()
        refs = {find(self._shelf().issues, key) for key in keys}
        return ledger.shown(said for said in ledger.log if not refs or refs & {said.issue, said.other})

    def conflicts(self) -> list[Conflict]:
        return self._ledger().conflicts()

    def import_decisions(self, path: str | Path) -> Shared:
        """Adds the decisions in a team's file that the store lacks."""
        return self._share(Path(path), reads=True, writes=False)

    def export_decisions(self, path: str | Path) -> Shared:
        """Appends to a team's file the decisions that it lacks."""
        return self._share(Path(path), reads=False, writes=True)

    def share_decisions(self, path: str | Path) -> Shared:
        """Imports and exports, so that the store and the file hold the same."""
        return self._share(Path(path), reads=True, writes=True)

    def _share(self, path: Path, *, reads: bool, writes: bool) -> Shared:
        added, written, problems = team_file.share(Decisions(self._db), path, reads=reads, writes=writes)
        issues = self._shelf().issues
        waiting = sum(issues.current(decision.issue) not in issues for decision in added)
        return Shared(len(added), len(written), waiting, len(self.conflicts()), problems)

    def _ledger(self) -> Ledger:
        shelf = self._shelf()
        with self._db.never_waiting():
            tracker = Marked(shelf).tracker
        return Ledger(Decisions(self._db), tracker, shelf.issues)
