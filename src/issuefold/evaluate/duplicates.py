"""Scores a replay of a project's history."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from issuefold.duplicates import bags
from issuefold.duplicates.ranker import LIKELY
from issuefold.evaluate.duplicate_scores import Cut, DuplicateScores

_QUEUE_POINTS = 40
_LEAST_QUEUE = 5
_QUERIES_AT_ONCE = 64
# Lucene's defaults are 1.2 and 0.75; bm25s, which users would pick, takes 1.5.
_K1, _B = 1.5, 0.75


class Answer(NamedTuple):
    """Of one query: its best match's score, the rank of its first duplicate, and how many issues it stands for."""

    confidence: float
    rank: float
    has_duplicate: bool
    weight: float = 1


def rank_of(is_duplicate: Sequence[bool]) -> float:
    return next((rank for rank, is_hit in enumerate(is_duplicate, 1) if is_hit), math.inf)


def score(
    scope: str, method: str, answers: Sequence[Answer], precision: float, *, is_calibrated: bool
) -> DuplicateScores:
    confidences, ranks, has_duplicate, weights = np.array(sorted(answers, key=lambda answer: -answer.confidence)).T
    found = ranks[has_duplicate > 0]
    shown, right = np.cumsum(weights), np.cumsum(ranks == 1)

    def cut(size: int) -> Cut:
        at = max(size, 1) - 1
        measures = (confidences[at], shown[at] / shown[-1], right[at] / shown[at], right[at] / len(found))
        return Cut(*(round(float(measure), 4) for measure in measures))

    reached = np.flatnonzero((right >= precision * shown) & (shown >= _LEAST_QUEUE))
    likely = int((confidences >= LIKELY).sum()) if is_calibrated else 0
    at_1, at_5, at_10 = (round(float((found <= top).mean()), 4) for top in (1, 5, 10))
    sizes = np.unique(np.geomspace(min(_LEAST_QUEUE, len(answers)), len(answers), _QUEUE_POINTS).round().astype(int))
    return DuplicateScores(
        *(scope, method, round(shown[-1]), len(found), at_1, at_5, at_10, round(float((1 / found).mean()), 4)),
        surest=cut(int(np.searchsorted(shown, shown[-1] / 100, "right"))),
        likely=cut(likely) if likely else None,
        wanted_precision=precision,
        wanted=cut(reached[-1] + 1) if len(reached) else None,
        queue=[cut(size) for size in sizes],
    )


def bm25(packed: Sequence[bytes], queries: Sequence[int]) -> Iterator[bags.Floats]:
    """For each query, the score of every earlier document, as a share of what the query would give itself."""
    counts = bags.matrix(packed)
    uses = np.bincount(counts.indices)[counts.indices]
    lengths = bags.row_sums(counts, counts.data)
    damping = np.repeat(_K1 * (1 - _B + _B * lengths / max(1, lengths.mean())), np.diff(counts.indptr))
    weights = counts.copy()
    weights.data = np.log1p((len(packed) - uses + 0.5) / (uses + 0.5)) * counts.data / (counts.data + damping)
    by_term = weights.T.tocsr().astype(np.float32)
    for start in range(0, len(queries), _QUERIES_AT_ONCE):
        batch = list(queries[start : start + _QUERIES_AT_ONCE])
        for at, row in zip(batch, (counts[batch] @ by_term).toarray(), strict=True):
            yield row[:at] / (row[at] or 1)
