"""A sitting of review: the queue, the groups and the decisions of one store, for a page to call from any thread."""

import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Lock
from typing import NamedTuple, Self

from issuefold.backlog import briefing
from issuefold.backlog.keys import find
from issuefold.backlog.progress import Progress
from issuefold.backlog.results import Brief, Examined, Match
from issuefold.backlog.review import views
from issuefold.backlog.review.ledger import OF_A_MEMBER, Choice, Ledger, person
from issuefold.backlog.review.questions import Answer, Question, Row, choices
from issuefold.backlog.review.queue import ACTIONS, Queue
from issuefold.backlog.review.results import Conflict, Decided
from issuefold.backlog.review.standing import Tracker
from issuefold.backlog.review.stock import Reading, Stock, Work
from issuefold.backlog.review.team_file import append, share
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.trends import GroupSize, History, Tally, Trends
from issuefold.duplicates.groups import canonical_first
from issuefold.errors import IssuefoldError
from issuefold.issue import DuplicateLink, Ref
from issuefold.store.database import DEFAULT_PATH, Database
from issuefold.store.decisions import Decision, Decisions, Verdict
from issuefold.text.encoder import DEFAULT_ENCODER
from issuefold.text.report import Report

_ROWS_BEFORE, _ROWS_NEAR = 4, 30
_MATCHES_FOUND = 20
_FIRST_WAIT_SECONDS = 2


class NotReadyError(IssuefoldError):
    """The store is still being read; `Desk.work` says how far that is."""


class _Outline(NamedTuple):
    shelf: Shelf
    ledger: Ledger
    history: History


class Desk:
    """It reads the store in the background, so what is not there yet raises `NotReadyError`.

    A `team_file` is taken in at the start, and each decision is appended to it.
    """

    def __init__(
        self,
        db: str | Path = DEFAULT_PATH,
        *,
        encoder: str | None = DEFAULT_ENCODER,
        by: str | None = None,
        team_file: Path | None = None,
        note: Callable[[str], None] = lambda _: None,
    ) -> None:
        self.by = person(by)
        self.scopes: list[str] = []
        self.ready = Event()
        self._team_file, self._note = team_file, note
        self._db, self._decided = Database(Path(db)), Database(Path(db))
        for problem in share(Decisions(self._decided), team_file).problems if team_file else ():
            note(problem)
        self._lock = Lock()
        self._patient_until = time.monotonic() + _FIRST_WAIT_SECONDS
        self._outline: _Outline | None = None
        self._queue: Queue | None = None
        self._reading: Reading | None = None
        self._known_to_inbox: set[str] = set()
        self._stock = Stock(Path(db), encoder, note, self._take_outline, self._take_inbox)
        self._stock.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stock.stop()
        with self._lock:
            self._db.close()
            self._decided.close()
        if self._reading:
            self._reading.close()

    @property
    def work(self) -> Work:
        return self._stock.work

    def queue(self, at: str | None = None, action: str | None = None) -> views.QueueView:
        """The card of `at`, or of the next row that is left after it, among the rows of this action."""
        ref = at and self.named(at)
        with self._open() as (shelf, ledger, _):
            queue = self._filled_queue()
            left = queue.left()
            counts = Counter(queue.rows[place].item.action for place in left)
            places = [place for place in left if queue.rows[place].item.action == action] if action else left
            start = queue.place(ref or "") or 0
            position = next((position for position, place in enumerate(places) if place >= start), 0)
            refs = [queue.rows[places[(position + step) % len(places)]].item.ref for step in (-1, 0, 1) if places]
            asked = queue.question(refs[1]) if refs else None
            if asked and asked.row.ref not in shelf.issues:
                raise NotReadyError("The store has changed, and is being read again.")
            first = max(0, position - _ROWS_BEFORE)
            return views.QueueView(
                card=asked and views.card(shelf, asked, ledger.standing.links),
                near=[queue.rows[place].item for place in places[first : first + _ROWS_NEAR]],
                position=position + 1,
                total=len(places),
                previous=refs[0] if refs else None,
                next=refs[2] if refs else None,
                counts={name: counts[name] for name in ACTIONS if counts[name]},
                done=len(queue.rows) - len(left),
            )

    def answer(
        self,
        key: str,
        answer: Answer,
        *,
        version: int | None = None,
        unticked: Collection[str] = (),
        canonical: str | None = None,
        reply: str | None = None,
    ) -> list[Decided]:
        """Answers the row of this issue, unless its `version` is no longer the one that the person saw."""
        with self._open() as (shelf, ledger, _):
            asked = self._question(shelf, key)
            if version not in (None, asked.version):
                raise IssuefoldError("That suggestion has changed since it was shown; look at it again.")
            made = choices(asked, answer, unticked=unticked, canonical=canonical, reply=reply)
            return ledger.shown(self._shared(ledger.make(self.by, made)))

    def decide(self, verdict: Verdict, key: str, of: str | None = None) -> list[Decided]:
        with self._open() as (shelf, ledger, _):
            ref, other = find(shelf.issues, key), find(shelf.issues, of) if of else None
            choice = ledger.on_member(verdict, ref) if verdict in OF_A_MEMBER else Choice(verdict, ref, other)
            return ledger.shown(self._shared(ledger.make(self.by, [choice])))

    def take_back(self, *ids: str) -> list[Decided]:
        """Undoes these decisions, or else one's own last act, and returns what was undone."""
        with self._open() as (_, ledger, history):
            undone = ledger.undone_by(self._shared(ledger.take_back(self.by, ids)))
            earlier = [history.listing.get(said.issue) for said in undone if said.id in self._known_to_inbox]
            if any(entry and entry.state == "open" for entry in earlier):
                # The inbox was read with that decision in force, so its suggestion has yet to be made.
                self._stock.read_again()
            return ledger.shown(undone)

    def brief_together(self, key: str, unticked: Collection[str] = (), canonical: str | None = None) -> Brief:
        """The brief that the group would have once this issue's row was accepted."""
        with self._open() as (shelf, ledger, _):
            asked, links = self._question(shelf, key), ledger.standing.links
            joining = [ref for ref in asked.reports if str(ref) not in unticked]
            refs = [member for ref in (asked.other or asked.row.ref, *joining) for member in links.group(ref)]
            first = next((ref for ref in joining if str(ref) == canonical), asked.other)
            reports = _reports(shelf, refs, {ref: () for ref in refs if ref != first})
        return briefing.brief(reports)

    def group(self, key: str) -> views.GroupView:
        with self._open() as (shelf, ledger, history):
            ref, links = find(shelf.issues, key), ledger.standing.links
            found = (t for t in self._tallies(ledger, history) if any(e.ref == ref for e in (*t.marked, *t.suggested)))
            tally = next(found, None)
            firm = _reports(shelf, links.group(tally.marked[0].ref if tally else ref), links.of)
            loose = [shelf.report(e.ref) for e in (tally.suggested if tally else ()) if e.ref in shelf.issues]
            members, suggested = ([views.shown(shelf, r.issue.ref) for r in some] for some in (firm, loose))
            refs = {report.issue.ref for report in (*firm, *loose)}
            decisions = ledger.shown(said for said in ledger.log if refs & {said.issue, said.other} and not said.undoes)
        return views.GroupView(briefing.brief(firm if len(firm) > 1 else firm + loose), members, suggested, decisions)

    def groups(self, start: int, count: int) -> tuple[list[GroupSize], int]:
        """Some of the groups, the most pressing first, and how many there are."""
        with self._open() as (shelf, ledger, history):
            tallies = self._tallies(ledger, history)
            return list(history.sizes(shelf, ledger.standing.links.of, tallies[start : start + count])), len(tallies)

    def trends(self) -> Trends:
        with self._open() as (shelf, ledger, history):
            return history.trends(shelf, ledger.standing.links.of, self._tallies(ledger, history))

    def issue(self, key: str, place: views.Place) -> tuple[views.ShownIssue, int, bool]:
        """The whole thread, the size of its marked group, and whether it waits in the queue."""
        with self._open() as (shelf, ledger, _):
            ref = find(shelf.issues, key)
            size = sum(member in shelf.issues for member in ledger.standing.links.group(ref))
            return views.shown(shelf, ref, place=place), size, bool(self._queue and self._queue.question(str(ref)))

    def picture(self, key: str, at: int) -> Path | None:
        with self._open() as (shelf, _, _):
            return dict(enumerate(shelf.issues.image_files(find(shelf.issues, key)))).get(at)

    def decisions(self, start: int, count: int) -> tuple[list[Decided], int]:
        """Some of the decisions, newest first, and how many there are. An undo shows on what it undid."""
        with self._open() as (_, ledger, _):
            made = [decision for decision in reversed(ledger.log) if not decision.undoes]
            return ledger.shown(made[start : start + count]), len(made)

    def conflicts(self) -> list[Conflict]:
        with suppress(NotReadyError), self._open() as (_, ledger, _):
            return ledger.conflicts()
        return []

    def named(self, words: str) -> str | None:
        """The ref of the issue, if the words are a key."""
        with self._open() as (shelf, _, _), suppress(IssuefoldError):
            return str(find(shelf.issues, words))
        return None

    def search(self, words: str) -> list[Match]:
        matches = self._warm().search(words, _MATCHES_FOUND).matches
        return [match for match in matches if match.tier != "weak" or match.evidence != ["no words in common"]]

    def examine(self, words: str, images: Sequence[Path] = ()) -> Examined:
        return self._warm().check(words, images)

    @contextmanager
    def _open(self) -> Iterator[_Outline]:
        # A small store is read within a moment, which is not worth a screen of its own.
        self.ready.wait(max(0, self._patient_until - time.monotonic()))
        with self._lock, self._db.never_waiting():
            if not self._outline:
                raise NotReadyError("The store is being read.")
            self._outline.ledger.catch_up()
            yield self._outline

    def _filled_queue(self) -> Queue:
        if not self._queue:
            raise NotReadyError("The inbox is being prepared.")
        return self._queue

    def _warm(self) -> Reading:
        if not self._reading:
            raise NotReadyError("The search index is being built.")
        return self._reading

    def _question(self, shelf: Shelf, key: str) -> Question:
        ref = find(shelf.issues, key)
        if asked := self._filled_queue().question(str(ref)):
            return asked
        raise IssuefoldError(f"The inbox asks nothing more about {ref.short}.")

    def _tallies(self, ledger: Ledger, history: History) -> list[Tally]:
        return history.tallies(ledger.standing.links.of, self._queue.suggested() if self._queue else ())

    def _shared(self, made: list[Decision]) -> list[Decision]:
        if self._team_file:
            try:
                append(self._team_file, made)
            except IssuefoldError as error:
                self._note(f"{error} The decision is saved in the store; `issuefold decide export` adds it later.")
        return made

    def _take_outline(self, tracker: Tracker, history: History, scopes: list[str]) -> None:
        with self._lock:
            shelf = Shelf(self._db, Progress())
            ledger = Ledger(Decisions(self._decided), tracker, shelf.issues)
            self._outline, self.scopes = _Outline(shelf, ledger, history), scopes
            self._queue = self._queue and Queue(self._queue.rows, ledger)

    def _take_inbox(self, rows: list[Row], reading: Reading) -> None:
        with self._lock:
            if self._outline:
                self._queue = Queue(rows, self._outline.ledger)
                self._known_to_inbox = {decision.id for decision in self._outline.ledger.log}
            former, self._reading = self._reading, reading
        if former:
            former.close()
        self.ready.set()


def _reports(shelf: Shelf, refs: Sequence[Ref], duplicates: Mapping[Ref, Sequence[DuplicateLink]]) -> list[Report]:
    reports = {ref: shelf.report(ref) for ref in refs if ref in shelf.issues}
    return [reports[issue.ref] for issue in canonical_first((one.issue for one in reports.values()), duplicates)]
