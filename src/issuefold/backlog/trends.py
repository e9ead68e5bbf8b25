"""What the backlog does over time: its kinds, its most repeated bugs, and the groups that are growing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from issuefold.backlog.marked import Marked
from issuefold.backlog.shelf import Shelf
from issuefold.classify.names import KINDS, kind_of
from issuefold.duplicates.groups import Grouping, canonical_first
from issuefold.issue import NO_DATE, DuplicateLink, Ref, State
from issuefold.store.issues import Listing

# The shortest of these in which some group grew counts as lately.
_LATELY_DAYS = (30, 90, 365)
_KINDS_RECIPE = "named kind 1"
_MAX_PERIODS = 48
_GROUPS_CHARTED = 8
_FIRST_DAY: dict[str, Callable[[date], date]] = {
    "day": lambda day: day,
    "week": lambda day: day - timedelta(day.weekday()),
    "month": lambda day: day.replace(day=1),
    "quarter": lambda day: day.replace(month=day.month - (day.month - 1) % 3, day=1),
    "year": lambda day: day.replace(month=1, day=1),
}
_LONGEST_DAYS = {"day": 1, "week": 7, "month": 31, "quarter": 92, "year": 366}


class Period(Struct):
    """How many issues of each kind were filed from `start` on. The tracker names no kind for the "unlabelled"."""

    start: date
    counts: dict[str, int]


class GroupSize(Struct):
    """A group, by its canonical issue. `lately` counts the reports that joined it in the days that `Trends` names."""

    key: str
    ref: str
    title: str
    url: str | None
    state: State
    kind: str | None
    marked: int
    suggested: int
    lately: int
    last: datetime | None
    private: bool

    @property
    def size(self) -> int:
        return self.marked + self.suggested


class Trends(Struct):
    """`unit` is the length of a period. Lately is `lately_days` up to `until`, when the newest issue was filed."""

    unit: str
    periods: list[Period]
    until: datetime | None
    most_duplicated: list[GroupSize]
    growing: list[GroupSize]
    lately_days: int


class Tally(NamedTuple):
    """A group, as far as the listing tells. `ages` are those of its later reports, in days."""

    marked: list[Listing]
    suggested: list[Listing]
    is_open: bool
    ages: list[int]
    last: datetime

    @property
    def size(self) -> int:
        return len(self.marked) + len(self.suggested)

    def newer_than(self, days: int) -> int:
        return sum(age < days for age in self.ages)


def trends(shelf: Shelf, marked: Marked, scopes: Sequence[str]) -> Trends:
    """With the suggestions of the last triage."""
    suggested = [pair for scope in scopes for pair in shelf.caches.suggestions(scope)]
    history = History(shelf, scopes)
    return history.trends(shelf, marked.links, history.tallies(marked.links, suggested))


class History:
    """When each issue was filed, and of what kind. It reads no issue's text once its cache is filled."""

    def __init__(self, shelf: Shelf, scopes: Sequence[str]) -> None:
        self.listing: dict[Ref, Listing] = {}
        self._kinds: dict[int, str] = {}
        for scope in scopes:
            self._kinds.update(
                shelf.derived(scope, "Reading kinds", _KINDS_RECIPE, lambda report: kind_of(report.issue) or "", str)
            )
            self.listing.update((entry.ref, entry) for entry in shelf.issues.listing(scope))
        self._until = max((entry.created for entry in self.listing.values() if entry.created), default=None)
        self._unit, self._periods = self._over_time()

    def tallies(self, links: Mapping[Ref, list[DuplicateLink]], suggested: Iterable[tuple[Ref, Ref]]) -> list[Tally]:
        """Every group: the open ones first, then the larger, then the more lately reported."""
        grouping = Grouping((link.source, link.target) for own in links.values() for link in own if link.target)
        guessed = {newer for newer, older in suggested if grouping.suggest(newer, older)}
        found = []
        for refs in grouping.all():
            entries = sorted((self.listing[ref] for ref in refs if ref in self.listing), key=_filed)
            firm = [entry for entry in entries if entry.ref not in guessed]
            if firm and len(entries) > 1:
                originals = [entry for entry in firm if entry.ref not in links] or firm
                is_open = any(entry.state == "open" for entry in originals)
                ages = [(self._until - e.created).days for e in entries[1:] if e.created and self._until]
                loose = [entry for entry in entries if entry.ref in guessed]
                found.append(Tally(firm, loose, is_open, ages, _filed(entries[-1])))
        return sorted(found, key=lambda tally: (tally.is_open, tally.size, tally.last), reverse=True)

    def sizes(
        self, shelf: Shelf, links: Mapping[Ref, list[DuplicateLink]], tallies: Iterable[Tally], days: int = 0
    ) -> Iterator[GroupSize]:
        for tally in tallies:
            if issues := [issue for entry in tally.marked if (issue := shelf.issues.get(entry.ref))]:
                first = canonical_first(issues, links)[0]
                yield GroupSize(
                    *(first.ref.key, str(first.ref), first.title, first.url, first.state, self._kind(tally)),
                    *(len(tally.marked), len(tally.suggested), tally.newer_than(days)),
                    last=None if tally.last == NO_DATE else tally.last,
                    private=first.private,
                )

    def trends(self, shelf: Shelf, links: Mapping[Ref, list[DuplicateLink]], tallies: list[Tally]) -> Trends:
        bugs = (tally for tally in tallies if tally.is_open and self._kind(tally) in ("bug", None))
        youngest = min((age for tally in tallies for age in tally.ages), default=0)
        days = next((days for days in _LATELY_DAYS if youngest < days), _LATELY_DAYS[-1])
        growing = sorted((t for t in tallies if t.newer_than(days)), key=lambda tally: -tally.newer_than(days))
        most, grown = (list(islice(self.sizes(shelf, links, some, days), _GROUPS_CHARTED)) for some in (bugs, growing))
        return Trends(self._unit, self._periods, self._until, most, grown, days)

    def _kind(self, tally: Tally) -> str | None:
        votes = Counter(kind for entry in tally.marked if (kind := self._kinds.get(entry.id)))
        return max(votes, key=votes.__getitem__, default=None)

    def _over_time(self) -> tuple[str, list[Period]]:
        dated = [(entry.created.date(), self._kinds.get(entry.id)) for entry in self.listing.values() if entry.created]
        if not dated:
            return "month", []
        first, last = min(day for day, _ in dated), max(day for day, _ in dated)
        span = (last - first).days + 1
        unit = next((unit for unit, days in _LONGEST_DAYS.items() if span <= days * (_MAX_PERIODS - 1)), "year")
        start_of = _FIRST_DAY[unit]
        counts = Counter((start_of(day), kind or "unlabelled") for day, kind in dated)
        starts = [start_of(last)]
        while starts[-1] > first and len(starts) <= _MAX_PERIODS:
            starts.append(start_of(starts[-1] - timedelta(1)))
        return unit, [
            Period(start, {kind: counts[start, kind] for kind in (*KINDS, "unlabelled")}) for start in reversed(starts)
        ]


def _filed(entry: Listing) -> datetime:
    return entry.created or NO_DATE
