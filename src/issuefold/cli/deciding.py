"""One call of `decide`: whether it makes sense, what it does, and how that reads in a terminal."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple, cast

from rich.text import Text
from typer import BadParameter

from issuefold.backlog.review.ledger import OF_A_LABEL, OF_A_PAIR
from issuefold.backlog.review.results import Conflict, Decided, Shared
from issuefold.backlog.wording import counted, printable
from issuefold.cli.session import Session
from issuefold.store.decisions import Verdict

_OF_A_FILE = ("import", "export", "share")
_OF_NO_ISSUE = (*_OF_A_FILE, "undo", "list", "conflicts")
_PROBLEMS_SHOWN = 20


class Call(NamedTuple):
    what: str
    subjects: list[str]
    of: str | None
    labels: list[str]
    note: str | None
    by: str | None
    team_file: Path | None

    def check(self) -> None:
        what, count = self.what, len(self.subjects)
        for option, is_given, is_wanted in (
            ("--of KEY", self.of is not None, what in OF_A_PAIR and what != "remove"),
            ("--label NAME", bool(self.labels), what in OF_A_LABEL),
        ):
            if is_given != is_wanted:
                raise BadParameter(f"'{what}' {'needs' if is_wanted else 'takes no'} {option}")
        if what in _OF_A_FILE and (count > 1 or not (count or self.team_file)):
            raise BadParameter(f"'{what}' needs one FILE")
        if (what not in _OF_NO_ISSUE and not count) or (what == "canonical" and count > 1):
            raise BadParameter(f"'{what}' needs {'one' if what == 'canonical' else 'a'} KEY")
        if what == "conflicts" and count:
            raise BadParameter("'conflicts' takes no KEY")

    def run(self, session: Session) -> None:
        backlog, path = session.backlog, self.team_file
        if self.what in _OF_A_FILE:
            verb = {"import": backlog.import_decisions, "export": backlog.export_decisions}.get(self.what)
            path = Path(self.subjects[0] if self.subjects else str(path))
            shared = (verb or backlog.share_decisions)(path)
            session.show([shared], lambda _: ())
            _tell(session, shared, path)
            return
        if path and path.exists():
            backlog.import_decisions(path)
        self._decide(session)
        if path:
            _tell(session, backlog.share_decisions(path), path)

    def _decide(self, session: Session) -> None:
        backlog, what = session.backlog, self.what
        if what == "conflicts":
            found = backlog.conflicts()
            session.show(found, _conflicts)
            session.note("`issuefold decide undo ID` withdraws one side." if found else "No conflicts.")
            return
        if what == "list":
            made = backlog.decisions(*self.subjects)
        elif what == "undo":
            made = backlog.take_back(*self.subjects, by=self.by)
        elif what in ("accept", "reject"):
            made = backlog.answer(*self.subjects, accept=what == "accept", note=self.note, by=self.by)
        else:
            verdict = cast(Verdict, what)
            made = backlog.decide(verdict, *self.subjects, of=self.of, labels=self.labels, note=self.note, by=self.by)
        session.show(made, _decisions)
        if not made:
            session.note("Nothing is decided yet.")
        elif any(decision.state == "in conflict" for decision in made):
            session.note("People disagree; `issuefold decide conflicts` shows where.")


def _tell(session: Session, shared: Shared, path: Path) -> None:
    session.name_problems(shared.problems, _PROBLEMS_SHOWN)
    session.note(f"{path}: {counted(shared.added, 'decision')} taken in, {shared.written:,} written.")
    if shared.waiting:
        session.note(f"{shared.waiting:,} of them name issues that the store lacks, and count once those are imported.")
    if shared.conflicts:
        session.note(f"{counted(shared.conflicts, 'conflict')}; `issuefold decide conflicts` shows them.")


def _decisions(decisions: Iterable[Decided]) -> Iterator[Text]:
    for said in decisions:
        lead = f"{said.id}  {said.at:%Y-%m-%d %H:%M}  {said.by}  "
        state = "" if said.state == "saved" else f"  ({said.state})"
        yield Text.assemble((printable(lead), "dim"), printable(said.text), (state, "yellow"))
        if said.note:
            yield Text(printable("    " + " ".join(said.note.split())), "dim")


def _conflicts(conflicts: Iterable[Conflict]) -> Iterator[Text]:
    for conflict in conflicts:
        yield Text(printable(conflict.ref), "bold")
        yield from _decisions(conflict.decisions)
