"""What people decide about suggestions."""

from collections.abc import Sequence
from pathlib import Path

from issuefold.backlog.keys import find
from issuefold.backlog.marked import Marked
from issuefold.backlog.review import team_file
from issuefold.backlog.review.ledger import Choice, Ledger
from issuefold.backlog.review.results import Conflict, Decided, Shared
from issuefold.backlog.verbs.opened import OpenStore
from issuefold.errors import IssuefoldError
from issuefold.store.decisions import Decisions, Verdict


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
        other = None if of is None else find(issues, of)
        if verdict == "canonical" and (alone := [ref for ref in refs if len(ledger.standing.links.group(ref)) == 1]):
            raise IssuefoldError(f"{alone[0]} is in no marked group; first decide which issue is its duplicate.")
        if verdict == "remove" and not other:
            choices = [ledger.removal(ref, note) for ref in refs]
        else:
            names = [name.strip() for name in labels] or [""]
            choices = [Choice(verdict, ref, other, name or None, note=note) for ref in refs for name in names]
        return ledger.shown(ledger.make(by, choices))

    def take_back(self, *ids: str, by: str | None = None) -> list[Decided]:
        """Undoes these decisions, or else the last act of `by`, and returns what was undone."""
        ledger = self._ledger()
        undone = {undo.undoes for undo in ledger.take_back(by, ids)}
        return ledger.shown(decision for decision in ledger.log if decision.id in undone)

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
        theirs, problems = ([], []) if writes and not path.exists() else team_file.read(path)
        ledger, issues = self._ledger(), self._shelf().issues
        here, there = ({decision.id for decision in side} for side in (ledger.log, theirs))
        added = [decision for decision in theirs if reads and decision.id not in here]
        written = [decision for decision in ledger.log if writes and decision.id not in there]
        ledger.add(added)
        if writes and (written or not path.exists()):
            team_file.append(path, written)
        waiting = sum(decision.issue not in issues for decision in added)
        return Shared(len(added), len(written), waiting, len(ledger.standing.conflicts()), problems)

    def _ledger(self) -> Ledger:
        with self._db.never_waiting():
            tracker = Marked(self._shelf()).tracker
        return Ledger(Decisions(self._db), tracker)
