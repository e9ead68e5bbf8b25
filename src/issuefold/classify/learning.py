"""Learns one family of labels from the issues that bear them."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from issuefold.classify.families import Family
from issuefold.classify.trained import FamilyModel, Mix, Sample, Views
from issuefold.classify.vocabulary import Floats, Vocabulary

Truth = NDArray[np.bool_]
Rows = NDArray[np.intp]

_MOST_FEATURES = 120_000
# With more issues than this, the newest quarter alone tunes the mix; with fewer, all do, by turns.
_PLENTY = 2500
_FOLDS = 5
_SVM_C = 0.7
_RIDGE = 2.0
# The oldest issue counts for this much of the newest, since a project's labels drift.
_OLDEST_WEIGHT = 0.15
_USUAL_WEIGHTS = np.array([1.5, 0.5, 0.5, 0, 1, 0.5])
_ENOUGH_TO_JUDGE = 10


class Lessons(NamedTuple):
    """Oldest first if `is_dated`. `truth` has a column for each of the family's labels."""

    family: Family
    samples: Sequence[Sample]
    truth: Truth
    is_dated: bool

    def among(self, rows: Rows) -> "Lessons":
        return self._replace(samples=[self.samples[at] for at in rows], truth=self.truth[rows])


def learn(lessons: Lessons, precision: float, seed: int = 0) -> FamilyModel:
    """The mix and the thresholds come from issues that the views had not seen."""
    variants = (False,) if lessons.samples[0].vector is None else (False, True)
    unseen: list[list[Floats]] = [[] for _ in variants]
    truths = []
    for taught, held in _turns(lessons, seed):
        views, tested = _views(lessons.among(taught), seed), lessons.among(held)
        truths.append(tested.truth)
        for with_vectors in variants:
            unseen[with_vectors].append(views.of(tested.samples, lessons.family, with_vectors=with_vectors))
    mixes = [_mix(np.vstack(views), np.vstack(truths), lessons.family, precision) for views in unseen]
    return FamilyModel(lessons.family, _views(lessons, seed), mixes)


def widened(model: FamilyModel, lessons: Lessons, tested: Lessons, precision: float, seed: int = 0) -> FamilyModel:
    """The same model, once it has also learned from the issues that it was scored on, and from its mistakes there."""
    mixes = []
    for with_vectors, mix in enumerate(model.mixes):
        views = model.views.of(tested.samples, model.family, with_vectors=bool(with_vectors))
        chances = mix.probabilities(views, is_exclusive=model.family.is_exclusive)
        offered = chances >= mix.thresholds
        falls_short = offered.sum() >= _ENOUGH_TO_JUDGE and tested.truth[offered].mean() < precision
        least = threshold(chances[offered], tested.truth[offered], precision) if falls_short else 0
        mixes.append(mix._replace(thresholds=mix.thresholds.clip(least)))
    return replace(model, views=_views(lessons, seed), mixes=mixes)


def need(family: Family, samples: Sequence[Sample], has_one: Truth, seed: int = 0) -> Views:
    """Tells the reports that get a label of the family from those that get none."""
    plain = [sample._replace(vector=None) for sample in samples]
    return _views(Lessons(family, plain, has_one[:, None], is_dated=False), seed)


def split(lessons: Lessons, share: float, seed: int) -> tuple[Rows, Rows]:
    """Holds out the newest; without dates, a draw that keeps each label's share."""
    size = len(lessons.truth)
    if lessons.is_dated:
        return np.arange(size - round(share * size)), np.arange(size - round(share * size), size)
    is_held = np.zeros(size, bool)
    is_held[_dealt(lessons.truth, seed)[:: round(1 / share)]] = True
    return np.flatnonzero(~is_held), np.flatnonzero(is_held)


def _turns(lessons: Lessons, seed: int) -> Iterator[tuple[Rows, Rows]]:
    if len(lessons.truth) > _PLENTY:
        yield split(lessons, 0.25, seed)
        return
    dealt = _dealt(lessons.truth, seed)
    for fold in range(_FOLDS):
        yield np.setdiff1d(dealt, dealt[fold::_FOLDS]), dealt[fold::_FOLDS]


def _dealt(truth: Truth, seed: int) -> Rows:
    return np.lexsort((np.random.default_rng(seed).random(len(truth)), truth.argmax(axis=1)))


def _views(lessons: Lessons, seed: int) -> Views:
    rows, truth = [sample.hashes for sample in lessons.samples], lessons.truth
    vocabulary = Vocabulary.learn(rows, 2, _MOST_FEATURES)
    is_drifting = lessons.is_dated and len(rows) > _PLENTY / 2
    weights = np.geomspace(_OLDEST_WEIGHT if is_drifting else 1, 1, len(rows))
    weights /= weights.mean()
    by_phrases = separate(vocabulary.matrix(rows).astype(np.float64), truth, _SVM_C, weights, seed)
    by_vector = np.zeros((1, truth.shape[1]), np.float32)
    if lessons.samples[0].vector is not None:
        by_vector = _ridge(np.array([sample.vector for sample in lessons.samples], np.float32), truth, weights)
    return Views(*vocabulary, by_phrases[:-1].astype(np.float16), by_phrases[-1], by_vector[:-1], by_vector[-1])


def separate(table: Any, truth: Truth, cost: float, weights: NDArray[np.float64] | None, seed: int) -> Floats:
    """A linear SVM for each label: a column of weights that ends with its constant."""
    found = np.zeros((table.shape[1] + 1, truth.shape[1]), np.float32)
    for label, has in enumerate(truth.T):
        if has.all() or not has.any():
            found[-1, label] = 1 if has.all() else -1.5
            continue
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model = LinearSVC(C=cost, dual=True, tol=0.05, random_state=seed).fit(table, has, weights)
        found[:, label] = np.append(model.coef_, model.intercept_)
    return found


def _ridge(vectors: Floats, truth: Truth, weights: NDArray[np.float64]) -> Floats:
    # The parts of a vector come at different scales, and the large ones would escape the penalty.
    spread = vectors.std(axis=0)
    scale = np.minimum(1, 2 * np.median(spread) / (spread + 1e-6))
    centre, signs = vectors.mean(axis=0), 2.0 * truth - 1
    inputs = (vectors - centre) * scale
    weighted = inputs.T * weights
    slopes = scale[:, None] * np.linalg.solve(
        weighted @ inputs + _RIDGE * np.eye(len(scale)), weighted @ (signs - signs.mean(axis=0))
    )
    return np.vstack([slopes, signs.mean(axis=0) - centre @ slopes]).astype(np.float32)


def _mix(views: Floats, truth: Truth, family: Family, precision: float) -> Mix:
    count = views.shape[2]
    home = np.r_[_USUAL_WEIGHTS[:count], np.zeros(truth.shape[1])]
    targets = truth.astype(np.float32)
    if family.is_exclusive:
        # An issue with a rare label is none of these, which makes every one of them a little less sure.
        targets = np.where(truth.any(axis=1, keepdims=True), targets, 1)
        targets /= targets.sum(axis=1, keepdims=True)

    def loss(numbers: Floats) -> tuple[float, Floats]:
        chances = Mix(numbers[:count], numbers[count:], home).probabilities(views, is_exclusive=family.is_exclusive)
        chances = chances.clip(1e-9, 1 - 1e-9)
        fit = targets * np.log(chances) + (0 if family.is_exclusive else (1 - targets) * np.log1p(-chances))
        errors, strayed = chances - targets, numbers - home
        slopes = np.r_[np.tensordot(errors, views, 2), errors.sum(axis=0)]
        return float(2 * strayed @ strayed - fit.sum()), slopes + 4 * strayed

    best = minimize(loss, home, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x.astype(np.float32)
    mix = Mix(best[:count], best[count:], home)
    chances = mix.probabilities(views, is_exclusive=family.is_exclusive)
    shared = threshold(chances.ravel(), truth.ravel(), precision)
    own = [
        max(shared, threshold(column, has, precision)) if (column >= shared).sum() >= _ENOUGH_TO_JUDGE else shared
        for column, has in zip(chances.T, truth.T, strict=True)
    ]
    return mix._replace(thresholds=np.array(own, np.float32))


def threshold(chances: Floats, is_right: Truth, precision: float) -> float:
    """The lowest from which that share is right, with one more counted as wrong; above 1 if there is none."""
    order = np.argsort(-chances, kind="stable")
    reached = np.flatnonzero(np.cumsum(is_right[order]) >= precision * np.arange(2, len(order) + 2))
    return float(max(chances[order[reached[-1]]], min(precision, 0.5))) if len(reached) else 2.0
