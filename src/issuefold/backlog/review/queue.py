"""The inbox as a queue, surest first, from which decided rows drop out."""

from collections.abc import Container, Iterable, Iterator, Sequence
from typing import get_args

from issuefold.backlog.results import Action, InboxItem, Member
from issuefold.backlog.review.ledger import Ledger
from issuefold.backlog.review.questions import Question, Row, question
from issuefold.backlog.review.standing import Standing
from issuefold.issue import Ref, filing_order
from issuefold.store.issues import Issues

ACTIONS: tuple[Action, ...] = get_args(Action)


def rows_of(items: Iterable[InboxItem], issues: Issues, marked: Container[Ref]) -> list[Row]:
    """By action, so that like tasks come together. Within each: bursts, then the `marked`, then the surest."""

    def stored(member: Member | None) -> Ref | None:
        return next((ref for ref in issues.with_key(member.key) if str(ref) == member.ref), None) if member else None

    rows = []
    for item in items:
        if ref := stored(item):
            burst = [one for member in item.burst if (one := stored(member))]
            other = item.original if item.action == "close as duplicate" else item.original or item.match
            rows.append(Row(item, ref, stored(other), burst))
    return sorted(
        rows,
        key=lambda row: (ACTIONS.index(row.item.action), -len(row.burst), row.ref not in marked, -_sureness(row.item)),
    )


def _sureness(item: InboxItem) -> float:
    if item.action == "label":
        return max((label.probability for label in item.labels), default=item.probability)
    if item.action == "ask":
        return item.probability
    return item.match.probability if item.match else 0


class Queue:
    """A new decision is checked against the rows of its own group alone."""

    def __init__(self, rows: Sequence[Row], ledger: Ledger) -> None:
        self.rows = rows
        self._ledger = ledger
        self._places = {ref: at for at, row in enumerate(rows) for ref in row.burst}
        self._places |= {row.ref: at for at, row in enumerate(rows)}
        self._named = {str(ref): at for ref, at in self._places.items()}
        self._is_left = [True] * len(rows)
        self._standing: Standing | None = None
        self._read = 0

    def left(self) -> list[int]:
        """The places of the rows that still ask something."""
        standing, log = self._ledger.standing, self._ledger.log
        places: Iterable[int] = range(len(self.rows))
        if standing is self._standing:
            named = {ref for decision in log[self._read :] for ref in (decision.issue, decision.other) if ref}
            touched: set[Ref] = set()
            for ref in named:
                touched.update(() if ref in touched else standing.links.group(ref))
            places = {self._places[ref] for ref in touched if ref in self._places}
        for at in places:
            self._is_left[at] = question(self.rows[at], standing) is not None
        self._standing, self._read = standing, len(log)
        return [at for at, is_left in enumerate(self._is_left) if is_left]

    def place(self, ref: str) -> int | None:
        return self._named.get(ref)

    def question(self, ref: str) -> Question | None:
        at = self.place(ref)
        return None if at is None else question(self.rows[at], self._ledger.standing)

    def suggested(self) -> Iterator[tuple[Ref, Ref]]:
        """The pairs that wait to be accepted as duplicates, the oldest report first."""
        rows = [row for at in self.left() if (row := self.rows[at]).burst or row.item.action == "close as duplicate"]
        for row in sorted(rows, key=lambda row: filing_order(row.ref, row.item.created)):
            if (asked := question(row, self._ledger.standing)) and asked.other and asked.form in ("duplicate", "burst"):
                yield from ((ref, asked.other) for ref in asked.reports)
