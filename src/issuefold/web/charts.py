"""The geometry of the charts, in percent of their width and height."""

from datetime import date
from itertools import count
from typing import NamedTuple

from issuefold.backlog.trends import Trends

_GRID_LINES = 5
_DATES_SHOWN = 5


class Slab(NamedTuple):
    kind: str
    top: float
    height: float


class Column(NamedTuple):
    left: float
    name: str
    is_named: bool
    counts: dict[str, int]
    slabs: list[Slab]


class Stacked(NamedTuple):
    """`grid` holds each line's count and its distance from the top."""

    width: float
    columns: list[Column]
    grid: list[tuple[int, float]]
    totals: dict[str, int]


def kinds(trends: Trends) -> Stacked:
    periods = trends.periods
    highest = max(sum(period.counts.values()) for period in periods)
    step = next(size for power in count() for m in (1, 2, 5) if (size := m * 10**power) * _GRID_LINES >= highest)
    full = -(-highest // step) * step
    width, every = 100 / len(periods), -(-len(periods) // _DATES_SHOWN)
    columns = []
    for at, period in enumerate(periods):
        slabs, top = [], 100.0
        for kind, issues in period.counts.items():
            top -= 100 * issues / full
            slabs += [Slab(kind, round(top, 2), round(100 * issues / full, 2))] if issues else []
        is_named = at % every == every // 2
        columns.append(Column(round(at * width, 2), _named(period.start, trends.unit), is_named, period.counts, slabs))
    grid = [(issues, round(100 - 100 * issues / full, 2)) for issues in range(0, full + 1, step)]
    totals = {kind: sum(period.counts[kind] for period in periods) for kind in periods[0].counts}
    return Stacked(width, columns, grid, {kind: total for kind, total in totals.items() if total})


def _named(start: date, unit: str) -> str:
    if unit == "quarter":
        return f"Q{(start.month + 2) // 3} {start.year}"
    if unit == "year":
        return str(start.year)
    return f"{start:%b} {start.year}" if unit == "month" else f"{start.day} {start:%b}"
