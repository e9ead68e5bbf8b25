"""Scores summaries against gold summaries."""

import time
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import asdict, replace
from numpy.typing import ArrayLike

from issuefold.evaluate.bootstrap import interval
from issuefold.evaluate.gold import GoldGroup
from issuefold.evaluate.rouge import rouge
from issuefold.evaluate.scores import BriefScores, GroupScores, Kind, Means, MeanScore, Score
from issuefold.issue import Issue, Ref
from issuefold.summarize import Method
from issuefold.summarize.brief import source_words
from issuefold.summarize.generation import NeuralSettings
from issuefold.text.report import Report
from issuefold.text.terms import word_count


class Summary(NamedTuple):
    group: GoldGroup
    text: str
    seconds: float | None = None


def write(method: Method, group: GoldGroup, settings: NeuralSettings, *, first_only: bool = False) -> Summary:
    """With `first_only` the method sees one report, but may write as many words as for the whole group."""
    if first_only:
        whole = group.reports()
        settings = replace(settings, words=None, ratio=(settings.limit(whole) or 0) / max(1, source_words(whole[:1])))
    reports = group.reports()[: 1 if first_only else None]
    began = _clock(settings)
    sections = method(reports, settings)
    seconds = _clock(settings) - began
    return Summary(group, "\n".join(quote.text for section in sections for quote in section.quotes), seconds)


def warm_up(method: Method, group: GoldGroup, settings: NeuralSettings) -> None:
    """Keeps the loading of code and models out of the timings, and finds a missing model before any long run."""
    opening = Issue(Ref("", "", "0"), title=group.issues[0].title, body=group.issues[0].body[:200])
    method([Report(opening)], replace(settings, ratio=None, words=1))


def _clock(settings: NeuralSettings) -> float:
    return time.perf_counter() + (settings.generations.seconds_saved if settings.generations else 0)


def score(name: str, kind: Kind, summaries: Sequence[Summary]) -> BriefScores:
    scored = [{gold: rouge(text, summary.text) for gold, text in summary.group.golds.items()} for summary in summaries]
    means = np.array([np.mean(list(by_gold.values()), axis=0) for by_gold in scored])
    groups = [
        GroupScores(group.name, text, word_count(text), source_words(group.reports()), seconds, *_scores(mean))
        for (group, text, seconds), mean in zip(summaries, means.tolist(), strict=True)
    ]
    times = [summary.seconds for summary in summaries if summary.seconds is not None]
    golds = dict.fromkeys(gold for by_gold in scored for gold in by_gold)
    return BriefScores(
        method=name,
        kind=kind,
        groups=len(groups),
        words=fmean(group.words for group in groups),
        share=fmean(group.words / max(1, group.source_words) for group in groups),
        seconds=fmean(times) if times else None,
        **asdict(_means(means)),
        by_gold={gold: _means([by_gold[gold] for by_gold in scored if gold in by_gold]) for gold in golds},
        by_group=groups,
    )


def agreement(groups: Sequence[GoldGroup]) -> BriefScores | None:
    """Each group's first gold summary against its others: how well people agree."""
    summaries = []
    for group in groups:
        (_, first), *others = group.golds.items()
        if others:
            summaries.append(Summary(replace(group, golds=dict(others)), first))
    return score("gold", "agreement", summaries) if summaries else None


def _scores(measures: Iterable[Sequence[float]]) -> list[Score]:
    return [Score(*measure) for measure in measures]


def _means(scores: ArrayLike) -> Means:
    """The axes of `scores` are group, measure, and precision, recall or F."""
    measures = np.asarray(scores).transpose(1, 2, 0)
    return Means(*(MeanScore(*parts.mean(axis=1).tolist(), *map(interval, parts)) for parts in measures))
