"""Refits the duplicate ranker on a project's own marks and decisions."""

import numpy as np

from issuefold.backlog import replay
from issuefold.backlog.finder import Finder
from issuefold.backlog.marked import Marked
from issuefold.backlog.shelf import Shelf
from issuefold.duplicates import fitting, ranker
from issuefold.duplicates.ranker import Ranker
from issuefold.evaluate.duplicate_scores import RankerScores
from issuefold.issue import Ref

Verdicts = dict[tuple[Ref, Ref], bool]

MIN_DUPLICATES = 60
_MIN_DECISIONS = 20
_HELD_OUT = 0.3
_LEVELS = np.linspace(-3, 3, 61)


def verdicts(shelf: Shelf, marked: Marked, scope: str) -> Verdicts:
    """The pairs that people accepted or rejected here, the oldest decision first."""
    return {
        (said.issue, said.other): said.verdict == "duplicate"
        for said in shelf.decisions.all()
        if said.verdict in ("duplicate", "not-duplicate") and said.id not in marked.decided.undone
        if said.other and said.issue.scope == scope
    }


def too_few(marked: Marked, scope: str, decided: Verdicts) -> str | None:
    count = sum(max(0, sum(ref.scope == scope for ref in refs) - 1) for refs in marked.grouping.all())
    if count >= MIN_DUPLICATES or len(decided) >= _MIN_DECISIONS:
        return None
    return (
        f"Too few duplicates to refit the ranker{f' of {scope}' if scope else ''}: "
        f"it takes {MIN_DUPLICATES} marked ones (there are {count}) or {_MIN_DECISIONS} decisions."
    )


def refit(finder: Finder, marked: Marked, decided: Verdicts, seed: int) -> tuple[Ranker, RankerScores]:
    """Each change is learned from the older history, and made only if it wins on the newest."""
    best = shipped = ranker.shipped(finder.index.has_vectors)
    earlier = replay.originals(finder, marked.grouping)
    lessons = list(replay.lessons(finder, list(earlier), earlier))
    cut = round((1 - _HELD_OUT) * len(lessons))
    before = after = _mrr(shipped, lessons[cut:])
    if sum(lesson.is_duplicate.any() for lesson in lessons[:cut]) >= MIN_DUPLICATES / 2:
        after = _mrr(fitting.refit(shipped, lessons[:cut], seed), lessons[cut:])
        if after > before:
            best = fitting.refit(shipped, lessons, seed)
    level = _level(best, finder, decided)
    kept = after > before or bool(level)
    scores = RankerScores(finder.scope, cut, len(lessons) - cut, before, after, level, kept)
    return fitting.shifted(best, level), scores


def _mrr(model: Ranker, lessons: list[fitting.Lesson]) -> float:
    return round(sum(1 / replay.answer(model, lesson).rank for lesson in lessons) / max(1, len(lessons)), 4)


def _level(model: Ranker, finder: Finder, decided: Verdicts) -> float:
    """Accepted and rejected suggestions tell how bold it should be here, which marks alone cannot."""
    judged = []
    for pair, is_duplicate in decided.items():
        if len(places := sorted(finder.placed(pair))) == 2:
            query = finder.stored(finder.listing[places[1]].ref, as_filed=True)
            odds = dict(model.ranked(next(finder.candidates([query])), {})).get(places[0], -np.inf)
            # A pair that it never offered says nothing of its offers.
            if ranker.chance(odds) >= ranker.RELATED:
                judged.append((odds, 1 if is_duplicate else -1))
    if len(judged) < _MIN_DECISIONS:
        return 0.0
    offered, signs = np.array(judged).T
    losses = np.logaddexp(0, -signs * (offered + _LEVELS[:, None]))
    cut = round((1 - _HELD_OUT) * len(judged))
    learned = (losses[:, :cut].sum(axis=1) + _LEVELS**2 / 2).argmin()
    if losses[learned, cut:].sum() >= losses[len(_LEVELS) // 2, cut:].sum():
        return 0.0
    return round(float(_LEVELS[(losses.sum(axis=1) + _LEVELS**2 / 2).argmin()]), 1)
