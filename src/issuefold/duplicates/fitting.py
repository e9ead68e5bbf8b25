"""Fits the ranker to lists of candidates in which the duplicates are known."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from issuefold.duplicates.bags import Floats
from issuefold.duplicates.candidates import Candidates
from issuefold.duplicates.ranker import Ranker

_HIDDEN = 48
_BATCH = 32
_RATE = 3e-3
_DROPOUT = 0.2
_LEARNED = ("direct", "hidden", "hidden_bias", "output")


class Lesson(NamedTuple):
    found: Candidates
    is_duplicate: NDArray[np.bool_]


def fit(lessons: Sequence[Lesson], seed: int = 0) -> Ranker:
    """From nothing. Its gate passes the score on unchanged."""
    rng = np.random.default_rng(seed)
    features = np.vstack([lesson.found.features for lesson in lessons])
    width = features.shape[1]
    zeros = Ranker(
        names=np.array(lessons[0].found.names),
        mean=features.mean(axis=0),
        scale=features.std(axis=0) + 0.05,
        direct=np.zeros(width, np.float32),
        hidden=np.zeros((width, _HIDDEN), np.float32),
        hidden_bias=np.zeros(_HIDDEN, np.float32),
        output=np.zeros(_HIDDEN, np.float32),
        gate=np.array([*np.zeros(width), 1, 0], np.float32),
    )
    hidden, output = (0.07 * rng.standard_normal(shape, np.float32) for shape in ((width, _HIDDEN), _HIDDEN))
    return _descend(replace(zeros, hidden=hidden, output=output), zeros, lessons, 0.008, rng)


def refit(ranker: Ranker, lessons: Sequence[Lesson], seed: int = 0) -> Ranker:
    """The fewer the lessons, the closer it stays to `ranker`, whose level of scores it keeps for the gate's sake."""
    fitted = _descend(ranker, ranker, lessons, 30 / len(lessons), np.random.default_rng(seed))
    inputs = [ranker.standardised(lesson.found.features) for lesson in lessons]
    before, after = (np.mean([model.scores(rows).max() for rows in inputs]) for model in (ranker, fitted))
    return shifted(fitted, float(ranker.gate[-2] * (before - after)))


def shifted(ranker: Ranker, odds: float) -> Ranker:
    return replace(ranker, gate=np.append(ranker.gate[:-1], ranker.gate[-1] + np.float32(odds)))


def _descend(start: Ranker, home: Ranker, lessons: Sequence[Lesson], pull: float, rng: np.random.Generator) -> Ranker:
    """Adam on the chance that a softmax over each list picks a duplicate, with a pull towards `home`."""
    lists = [(start.standardised(found.features), truth) for found, truth in lessons if truth.any()]
    weights = {name: getattr(start, name).copy() for name in _LEARNED}
    ranker = replace(start, **weights)
    moments = {name: (np.zeros_like(weight), np.zeros_like(weight)) for name, weight in weights.items()}
    steps = max(300, 15 * len(lists) // _BATCH)
    for step in range(1, steps + 1):
        batch = [lists[at] for at in rng.integers(len(lists), size=_BATCH)]
        for name, slope in _slopes(ranker, batch, rng).items():
            slope = slope + pull * (weights[name] - getattr(home, name))
            mean, square = moments[name]
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            rate = _RATE * (1 - step / steps) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
            weights[name] -= rate * mean / (np.sqrt(square) + 1e-8)
    return ranker


def _slopes(
    ranker: Ranker, batch: list[tuple[Floats, NDArray[np.bool_]]], rng: np.random.Generator
) -> dict[str, Floats]:
    kept = (rng.random((len(batch), len(ranker.mean))) > _DROPOUT).astype(np.float32) / (1 - _DROPOUT)
    inputs = np.vstack([rows * mask for (rows, _), mask in zip(batch, kept, strict=True)])
    sizes = np.array([len(truth) for _, truth in batch])
    starts = np.cumsum(sizes) - sizes
    hidden = np.tanh(inputs @ ranker.hidden + ranker.hidden_bias)
    scores = inputs @ ranker.direct + hidden @ ranker.output

    def softmax(values: Floats) -> Floats:
        powers = np.exp(values - np.repeat(np.maximum.reduceat(values, starts), sizes))
        return np.asarray(powers / np.repeat(np.add.reduceat(powers, starts), sizes))

    is_duplicate = np.concatenate([truth for _, truth in batch])
    errors = (softmax(scores) - softmax(np.where(is_duplicate, scores, -np.inf))) / len(batch)
    inner = np.outer(errors, ranker.output) * (1 - hidden**2)
    return {
        "direct": errors @ inputs,
        "hidden": inputs.T @ inner,
        "hidden_bias": inner.sum(0),
        "output": errors @ hidden,
    }
