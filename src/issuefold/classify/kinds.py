"""Bug, feature or question: a linear model of phrases, fused with the encoder's view and with the screenshots."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from issuefold.classify.features import features
from issuefold.classify.names import KINDS
from issuefold.classify.vocabulary import Floats, Hashes, Vocabulary, encoded, strongest
from issuefold.text.encoder import Vectors
from issuefold.text.report import Report

SHIPPED_PATH = Path(__file__).with_name("kinds.npz")
# docs/figures.md gives the accuracy above this probability.
CONFIDENT = 0.8
# With fewer known words than this the report is near empty, or in a language the model has not learned.
_MIN_KNOWN_WORDS = 3
_MIN_KNOWN_SHARE = 0.7


class Verdict(NamedTuple):
    """`odds` has the log-probability of each kind."""

    label: str
    probability: float
    confident: bool
    evidence: list[str]
    odds: Floats
    is_readable: bool


@dataclass(frozen=True)
class KindModel:
    """`alone` and `fused` weigh the phrases' and the encoder's log-odds, and end with a constant for each kind."""

    hashes: Hashes
    idf: NDArray[np.float16]
    weights: NDArray[np.float16]
    alone: Floats
    fused: Floats

    def classify(self, report: Report, intent: Vectors | None = None) -> Verdict:
        shown = features(report)
        hashes = encoded(shown)
        columns, values = Vocabulary(self.hashes, self.idf).row(hashes)
        pulls = self.weights[columns] * values[:, None]
        odds = self.odds(hashes, intent)
        best = int(odds.argmax())
        probability = float(np.exp(odds[best]))
        evidence = strongest(list(shown.values()), pulls[:, best] - pulls.mean(axis=1))
        known = [
            value > 0 for name, value in zip(shown, values, strict=True) if name[:5] == "text " and " " not in name[5:]
        ]
        is_readable = sum(known) >= max(_MIN_KNOWN_WORDS, _MIN_KNOWN_SHARE * len(known))
        if report.pictured_errors and KINDS[best] == "bug":
            message, shot = next(iter(report.pictured_errors.items()))
            evidence = [
                f"screenshot {shot.name[-60:]}: {message[:120]}",
                *(e for e in evidence if "screenshot)" not in e),
            ]
            is_readable |= bool(report.pictured_account)
        return Verdict(
            KINDS[best], probability, bool(is_readable and probability >= CONFIDENT), evidence, odds, bool(is_readable)
        )

    def odds(self, hashes: Hashes, intent: Vectors | None) -> Floats:
        """The log-probability of each kind."""
        columns, values = Vocabulary(self.hashes, self.idf).row(hashes)
        views = [values @ self.weights[columns], *([] if intent is None else [intent[-len(KINDS) :]])]
        odds = combined(self.alone if intent is None else self.fused, np.array(views, np.float32))
        return np.asarray(odds - np.logaddexp.reduce(odds))


def combined(weights: Floats, views: Floats) -> Floats:
    """`views` has a row of log-odds for each view of a report, or of each of several reports."""
    return np.asarray(weights[: -len(KINDS)] @ views + weights[-len(KINDS) :])


@cache
def shipped() -> KindModel:
    with np.load(SHIPPED_PATH) as arrays:
        return KindModel(**arrays)
