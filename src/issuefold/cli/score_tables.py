"""Evaluation results as terminal tables."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from issuefold.backlog import BriefScores, DuplicateScores, LabelScores, RankerScores, wording
from issuefold.backlog.wording import printable
from issuefold.evaluate.duplicate_scores import Cut
from issuefold.evaluate.scores import Means, MeanScore

_MEASURES = ("ROUGE-1", "ROUGE-2", "ROUGE-L")
_WIDEST_MATRIX = 8
_CONFUSIONS_SHOWN = 10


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


def labels(results: Iterable[LabelScores], *, with_confusion: bool = False) -> Iterator[RenderableType]:
    for _, same in groupby(results, lambda scores: (scores.family, scores.split)):
        first, *others = rows = list(same)
        held = {"time": "the newest ", "stratified": "a draw of ", None: ""}[first.split]
        taught = f", after learning from {first.trained_on:,}" if first.trained_on else ""
        yield Text(
            printable(f"{first.family}: scored on {held}{wording.counted(first.issues, 'issue')}{taught}"), "bold"
        )
        wanted = f"Reach at {first.wanted_precision:.0%} right"
        overview = _table("Method", "Precision", "Recall", "F1", wanted, "Labelled", "Of those, right")
        for row in rows:
            shares = (_share(share) for share in (row.reach, row.labelled, row.labelled_right))
            overview.add_row(row.method, *map(_figure, (row.precision, row.recall, row.f1)), *shares)
        each = _table(
            "Label", "Issues", "Precision", "Recall", "F1", *(f"F1, {row.method}" for row in others), "Suggested from"
        )
        for at, one in sorted(enumerate(first.labels), key=lambda pair: -pair[1].issues):
            if one.issues:
                figures = map(_figure, (one.precision, one.recall, one.f1, *(row.labels[at].f1 for row in others)))
                each.add_row(Text(printable(one.label)), f"{one.issues:,}", *figures, _share(one.threshold))
        yield from (overview, "", each, "")
        if with_confusion:
            yield from (_confusion(first), "")


def _confusion(scores: LabelScores) -> Table:
    names = [Text(printable(one.label)) for one in scores.labels]
    if len(names) <= _WIDEST_MATRIX:
        table = _table("True, then guessed", *names)
        for name, counts in zip(names, scores.confusion, strict=True):
            table.add_row(name, *(f"{count:,}" for count in counts))
        return table
    table = _table("Most mistaken", "For", "Issues")
    cells = ((count, true, guess) for true, row in enumerate(scores.confusion) for guess, count in enumerate(row))
    for count, true, guess in sorted((c for c in cells if c[0] and c[1] != c[2]), reverse=True)[:_CONFUSIONS_SHOWN]:
        table.add_row(names[true], names[guess], f"{count:,}")
    return table


def rankers(results: Iterable[RankerScores]) -> Iterator[RenderableType]:
    for row in results:
        yield Text(
            printable(f"Duplicates{f' of {row.scope}' if row.scope else ''}: scored on the newest {row.queries:,}"),
            "bold",
        )
        level = f" Decisions move its log-odds by {row.level:+.1f}." if row.level else ""
        verdict = "The refitted ranker is kept." if row.kept else "The refit does not win, so nothing changes."
        yield f"MRR {_figure(row.mrr_before)} as shipped, {_figure(row.mrr_after)} refitted.{level} {verdict}"


def duplicates(results: Iterable[DuplicateScores]) -> Iterator[RenderableType]:
    for scope, same in groupby(results, lambda scores: scores.scope):
        first, *_ = rows = list(same)
        counts = f"{wording.counted(first.issues, 'issue')}, {first.queries:,} with an earlier duplicate"
        yield Text(printable(f"{scope}: {counts}" if scope else counts), "bold")
        found = _table("Method", "Recall at 1", "At 5", "At 10", "MRR")
        queues = _table("Review queue", "Method", "Threshold", "Share of issues", "Marked", "Duplicates found")
        for row in rows:
            found.add_row(row.method, *map(_figure, (row.recall_at_1, row.recall_at_5, row.recall_at_10, row.mrr)))
            queues.add_row("the surest 1%", row.method, *_cut(row.surest))
            if row.likely:
                queues.add_row("likely", row.method, *_cut(row.likely))
            queues.add_row(
                f"{row.wanted_precision:.0%} marked", row.method, *(_cut(row.wanted) if row.wanted else ["never"])
            )
        yield from (found, "", queues, "")
    yield "A duplicate that nobody marked counts as wrong, so each share marked is a floor."


def _cut(cut: Cut) -> list[str]:
    return [_figure(cut.threshold), f"{cut.share:.1%}", _share(cut.precision), _share(cut.recall)]


def _share(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def _table(first: str, *headings: str | Text) -> Table:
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
