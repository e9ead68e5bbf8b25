"""Scores guessed labels against a project's own."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from scipy.special import expit, logit
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.metrics import precision_recall_fscore_support

from issuefold.classify.families import Family
from issuefold.classify.learning import Truth, separate
from issuefold.evaluate.label_scores import Band, LabelScore, LabelScores
from issuefold.issue import Issue

Chances = NDArray[np.float32]

_TEXT_READ = 5000


def score(
    family: Family,
    method: str,
    truth: Truth,
    chances: Chances,
    thresholds: Chances | None = None,
    precision: float = 0.9,
) -> LabelScores:
    """The guesses are the best label and, where an issue may have several, any other that is more likely than not."""
    rows, best = np.arange(len(truth)), chances.argmax(axis=1)
    guessed = (chances >= 0.5) & (not family.is_exclusive)
    guessed[rows, best] = True
    is_right = truth[rows, best]
    *each, issues = precision_recall_fscore_support(truth, guessed, zero_division=0)
    limits = (
        [None] * len(family.labels) if thresholds is None else [_rounded(n) if n <= 1 else None for n in thresholds]
    )
    suggested = None if thresholds is None else chances >= thresholds
    confusion = truth.T.astype(int) @ np.eye(len(family.labels), dtype=int)[best]
    weighted_precision, weighted_recall, f1 = (_rounded(measure @ issues / max(1, issues.sum())) for measure in each)
    return LabelScores(
        family=family.name,
        method=method,
        issues=len(truth),
        accuracy=_rounded(is_right.mean()),
        precision=weighted_precision,
        recall=weighted_recall,
        f1=f1,
        wanted_precision=precision,
        reach=_rounded(reach(chances[rows, best], is_right, precision)),
        labelled=None if suggested is None else _rounded(suggested.any(axis=1).mean()),
        labelled_right=_rounded(truth[suggested].mean()) if suggested is not None and suggested.any() else None,
        labels=[
            LabelScore(
                label, int(issues[at]), _rounded(each[0][at]), _rounded(each[1][at]), _rounded(each[2][at]), limits[at]
            )
            for at, label in enumerate(family.labels)
        ],
        confusion=confusion.tolist(),
        reliability=reliability(chances[rows, best], is_right),
    )


def reach(chances: Chances, is_right: Truth, precision: float) -> float:
    """The largest share, taking the surest first, of which `precision` is right."""
    right = np.cumsum(is_right[np.argsort(-chances, kind="stable")])
    counts = np.arange(1, len(right) + 1)
    return float(counts[right >= precision * counts].max(initial=0) / len(right))


def reliability(chances: Chances, is_right: Truth) -> list[Band]:
    tenths = np.minimum(chances * 10, 9).astype(int)
    bands = [tenths == tenth for tenth in np.unique(tenths)]
    return [Band(_rounded(chances[band].mean()), _rounded(is_right[band].mean()), int(band.sum())) for band in bands]


def baseline_score(family: Family, truth: Truth, chances: Chances, precision: float) -> LabelScores:
    """An SVM's lead over its second guess says more of how sure it is than its margin does."""
    second, first = np.sort(logit(chances), axis=1)[:, -2:].T
    by_lead = reach(first - second, truth[np.arange(len(truth)), chances.argmax(axis=1)], precision)
    return replace(score(family, "baseline", truth, chances, None, precision), reach=_rounded(by_lead), reliability=[])


def baseline_text(issue: Issue) -> str:
    """The title counts thrice, and so does the project, since a Jira site's projects have components of their own."""
    return (f"project_{issue.ref.project}\n{issue.title[:300]}\n" * 3 + issue.body)[:_TEXT_READ]


def baseline(taught: Sequence[str], truth: Truth, tested: Sequence[str]) -> Chances:
    """A linear SVM on TF-IDF of words and word pairs. Its margins are squashed to look like probabilities."""
    counts = HashingVectorizer(ngram_range=(1, 2), alternate_sign=False, norm=None).transform([*taught, *tested])
    counts = counts[:, np.append(np.unique(counts[: len(taught)].indices), 0)]
    table = TfidfTransformer(sublinear_tf=True).fit(counts[: len(taught)]).transform(counts)
    weights = separate(table[: len(taught)], truth, 1.0, None, 0)
    return np.asarray(expit(table[len(taught) :] @ weights[:-1] + weights[-1]), np.float32)


def _rounded(number: float) -> float:
    return round(float(number), 4)
