"""Makes decisions and takes them back, keeping their standing up to date."""

import getpass
import subprocess
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from secrets import token_hex
from typing import NamedTuple

from issuefold.backlog import wording
from issuefold.backlog.review.results import Conflict, Decided
from issuefold.backlog.review.standing import Standing, Tracker, followed
from issuefold.errors import IssuefoldError
from issuefold.issue import Ref
from issuefold.store.decisions import Decision, Decisions, Verdict, in_order
from issuefold.store.issues import Issues
from issuefold.trackers import entry

MAX_NAME_CHARACTERS = 255
MAX_NOTE_CHARACTERS = 20_000
OF_A_PAIR = ("duplicate", "not-duplicate", "regression", "remove")
OF_A_LABEL = ("label", "not-label")
OF_A_MEMBER = ("canonical", "remove")
_TICK = timedelta(microseconds=1)


class Choice(NamedTuple):
    """A decision before it has an id, a time and a name."""

    verdict: Verdict
    issue: Ref
    other: Ref | None = None
    label: str | None = None
    undoes: str | None = None
    note: str | None = None


class Ledger:
    def __init__(self, decisions: Decisions, tracker: Tracker, issues: Issues) -> None:
        self._decisions = decisions
        self._tracker = tracker
        self._current = issues.current
        self.log = followed(decisions.all(), self._current)
        self.standing = Standing(tracker, self.log)

    def catch_up(self) -> None:
        """Takes in what was decided since, here or by another command."""
        news = followed(self._decisions.news(), self._current)
        is_in_turn = not (self.log and news) or in_order(self.log[-1]) < in_order(news[0])
        self.log += news
        if is_in_turn and not any(decision.undoes for decision in news):
            for decision in news:
                self.standing.follow(decision)
        else:
            self.log.sort(key=in_order)
            self.standing = Standing(self._tracker, self.log)

    def make(self, by: str | None, choices: Sequence[Choice]) -> list[Decision]:
        """Saves them as one act, in this order."""
        self.catch_up()
        by, at = person(by), self._now()
        ids = sorted(token_hex(6) for _ in choices)
        made = [Decision(number, at, by, *choice) for number, choice in zip(ids, choices, strict=True)]
        for decision in made:
            if fault := flaw(decision) or self._cycle(decision):
                raise IssuefoldError(f"Nothing was decided: {fault}.")
        self.add(made)
        return made

    def add(self, decisions: Sequence[Decision]) -> None:
        self._decisions.add(decisions)
        self.catch_up()

    def take_back(self, by: str | None, ids: Sequence[str] = ()) -> list[Decision]:
        """Undoes the decisions with these ids, or else the person's last act that still stands."""
        self.catch_up()
        by = person(by)
        live = {said.id: said for said in self.log if not said.undoes and said.id not in self.standing.undone}
        if unknown := [number for number in ids if number not in live]:
            raise IssuefoldError(f"No decision {unknown[0]} is left to undo; `issuefold decide list` shows the ids.")
        own = [said for said in live.values() if said.by == by]
        if not ids and not own:
            raise IssuefoldError(f"{by} has no decision left to undo.")
        taken = [live[number] for number in dict.fromkeys(ids)] or [said for said in own if said.at == own[-1].at]
        return self.make(by, [Choice("undo", said.issue, undoes=said.id) for said in taken])

    def undone_by(self, undos: Iterable[Decision]) -> list[Decision]:
        ids = {undo.undoes for undo in undos}
        return [decision for decision in self.log if decision.id in ids]

    def on_member(self, verdict: Verdict, ref: Ref, note: str | None = None) -> Choice:
        """A removal sets it apart from its original or, if it is that itself, from the member next to it."""
        members = self.standing.links.group(ref)
        if len(members) == 1:
            raise IssuefoldError(f"{ref} is in no marked group; a suggested one is first accepted or rejected.")
        other = self.standing.links.original(ref) or members[1]
        return Choice(verdict, ref, other if verdict == "remove" else None, note=note)

    def shown(self, decisions: Iterable[Decision]) -> list[Decided]:
        disputed = {decision.id for decision in self.standing.disputed()}
        return [self._shown(decision, disputed) for decision in decisions]

    def conflicts(self) -> list[Conflict]:
        return [
            Conflict(two.issue.key, str(two.issue), [self._shown(said, {said.id}) for said in (one, two)])
            for one, two in self.standing.conflicts()
        ]

    def _shown(self, said: Decision, disputed: set[str]) -> Decided:
        return Decided(
            *(said.id, said.at, said.by, said.verdict, said.issue.key, str(said.issue)),
            *(str(said.other) if said.other else None, said.label, said.note, said.undoes),
            state="undone" if said.id in self.standing.undone else "in conflict" if said.id in disputed else "saved",
            text=wording.decided(said),
        )

    def _now(self) -> datetime:
        """After the last decision, though the clock is coarse or a colleague's is some minutes ahead."""
        now = datetime.now(UTC)
        return max(now, self.log[-1].at + _TICK) if self.log and self.log[-1].at < now + timedelta(hours=1) else now

    def _cycle(self, decision: Decision) -> str | None:
        issue, other = decision.issue, decision.other
        if decision.verdict == "duplicate" and other and issue in self.standing.links.above(other):
            return (
                f"{other.short} is a duplicate of {issue.short}, so that would make a cycle; "
                f"to keep {other.short} instead, choose it as the canonical issue"
            )
        return None


def flaw(decision: Decision) -> str | None:
    """What makes a record no decision, whatever else was decided."""
    verdict = decision.verdict
    if not (decision.id.strip() and decision.by.strip()):
        return "it needs an id and a name"
    if (verdict in OF_A_PAIR) != bool(decision.other):
        return f"'{verdict}' {'takes no' if decision.other else 'needs the'} other issue"
    if decision.other == decision.issue:
        return f"{decision.issue.short} stands on both sides"
    if (verdict in OF_A_LABEL) != bool(decision.label and decision.label.strip()):
        return f"'{verdict}' {'needs a' if verdict in OF_A_LABEL else 'takes no'} label"
    if (verdict == "undo") != bool(decision.undoes):
        return "an undo, and nothing else, names the decision that it undoes"
    if max(map(len, (decision.id, decision.by, decision.label or ""))) > MAX_NAME_CHARACTERS:
        return f"a name or a label is longer than the limit of {MAX_NAME_CHARACTERS} characters"
    if len(decision.note or "") > MAX_NOTE_CHARACTERS:
        return f"the note is longer than the limit of {MAX_NOTE_CHARACTERS:,} characters"
    return None


def person(by: str | None) -> str:
    """The name that decisions are made under: the given one, or else git's, or else the login's."""
    return entry.line(by) or _own_name()


@cache
def _own_name() -> str:
    with suppress(OSError):
        told = subprocess.run(["git", "config", "user.name"], capture_output=True, encoding="utf-8", errors="replace")
        if name := told.stdout.strip():
            return name
    try:
        return getpass.getuser()
    except (OSError, KeyError):
        raise IssuefoldError("A decision needs a name; give yours with --by NAME.") from None
