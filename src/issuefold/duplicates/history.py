"""What had happened to each issue by a given moment. Nothing later can reach a search through it."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from issuefold.duplicates.bags import Positions

Times = NDArray[np.float64]
DAY = 86_400.0


class KnownLink(NamedTuple):
    """The positions of a duplicate and of its original, and when that became known."""

    source: int
    target: int
    known: float


class Events:
    """Dated events of each document, such as its comments."""

    def __init__(self, times: Sequence[Sequence[float]]) -> None:
        self._starts = np.cumsum([0, *map(len, times)])
        self._times = np.array([time for of_one in times for time in sorted(of_one)] + [math.inf])

    def before(self, documents: Positions, moments: Times) -> tuple[Positions, Times]:
        """How many each document had before its moment, and when the last was."""
        starts, sizes = self._starts[documents], np.diff(self._starts)[documents]
        pair = np.repeat(np.arange(len(documents)), sizes)
        events = np.arange(len(pair)) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
        counts = np.bincount(pair[self._times[events] < moments[pair]], minlength=len(documents))
        return counts, np.where(counts > 0, self._times[starts + counts - 1], -math.inf)


class KnownGroups:
    """The marked groups, as they grew."""

    def __init__(self, size: int, links: Iterable[KnownLink]) -> None:
        self.duplicate_since = np.full(size, math.inf)
        self.grouped_since = np.full(size, math.inf)
        self._neighbours: dict[int, list[tuple[int, float]]] = defaultdict(list)
        for source, target, known in links:
            self.duplicate_since[source] = min(self.duplicate_since[source], known)
            for one, other in ((source, target), (target, source)):
                self._neighbours[one].append((other, known))
                self.grouped_since[one] = min(self.grouped_since[one], known)

    def groups(self, documents: Positions, moment: float, itself: int | None) -> list[list[int]]:
        """The groups that any of these were in before the moment. Links to `itself` are what a search is to find."""
        groups: list[list[int]] = []
        seen = {itself}
        for start in documents[self.grouped_since[documents] < moment].tolist():
            if start not in seen:
                seen.add(start)
                groups.append(group := [start])
                for member in group:
                    found = {other for other, known in self._neighbours[member] if known < moment} - seen
                    seen |= found
                    group += sorted(found)
        return groups
