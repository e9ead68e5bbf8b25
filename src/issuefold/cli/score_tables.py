"""Evaluation results as terminal tables."""

from collections.abc import Iterable, Iterator

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from issuefold.backlog import BriefScores, wording
from issuefold.backlog.wording import printable
from issuefold.evaluate.scores import Means, MeanScore

_MEASURES = ("ROUGE-1", "ROUGE-2", "ROUGE-L")


def briefs(results: Iterable[BriefScores]) -> Iterator[RenderableType]:
    rows = list(results)
    overview = _table("Method", "Asked", "Words", "Share", "Time", *(f"{name} F" for name in _MEASURES))
    details = _table("Method", "Asked", "Gold", *(f"{name} P, R, F" for name in _MEASURES))
    for row in rows:
        name = Text(printable("gold vs gold" if row.kind == "agreement" else row.method))
        length = (f"{row.words:.0f}", f"{row.share:.0%}")
        overview.add_row(name, _asked(row), *length, duration(row.seconds), *map(_with_interval, _measures(row)))
        details.add_row(name, _asked(row), "mean", *map(_parts, _measures(row)))
        for gold, means in row.by_gold.items() if len(row.by_gold) > 1 else ():
            details.add_row("", "", Text(printable(gold)), *map(_parts, _measures(means)), style="dim")
    seen = ", from the first report of each" if rows[0].first_only else ""
    yield f"Means over {wording.counted(rows[0].groups, 'group')}{seen}, with 95% bootstrap intervals.\n"
    yield from (overview, "", details)


def _table(first: str, *headings: str) -> Table:
    columns = (Column(heading, justify="right", overflow="fold") for heading in headings)
    return Table(Column(first, overflow="fold", min_width=15), *columns, box=None, pad_edge=False)


def _measures(means: BriefScores | Means) -> tuple[MeanScore, ...]:
    return means.rouge1, means.rouge2, means.rouge_l


def _asked(row: BriefScores) -> str:
    limits = (f"{row.ratio * 100:g}%" if row.ratio else "", str(row.word_limit or ""))
    return ", ".join(filter(None, limits))


def duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def _figure(value: float) -> str:
    return f"{value:.3f}".removeprefix("0")


def _with_interval(score: MeanScore) -> str:
    low, high = score.f_interval
    return f"{_figure(score.f)} ({_figure(low)}-{_figure(high)})"


def _parts(score: MeanScore) -> str:
    return "  ".join(map(_figure, (score.precision, score.recall, score.f)))
