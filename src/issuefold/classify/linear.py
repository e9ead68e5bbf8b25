"""Bug, feature or question, by a linear model over words and word pairs."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from issuefold.classify.features import features
from issuefold.text.report import Report
from issuefold.text.terms import STOP_WORDS, hashed

SHIPPED_PATH = Path(__file__).with_name("kinds.npz")
# docs/figures.md gives the accuracy above this probability.
CONFIDENT = 0.75
# With fewer known words than this the report is near empty, or in a language the model has not learned.
_MIN_KNOWN_WORDS = 3
_MIN_KNOWN_SHARE = 0.7
_SHOWN_PHRASES = 4


class Verdict(NamedTuple):
    label: str
    probability: float
    confident: bool
    evidence: list[str]


@dataclass(frozen=True)
class LinearModel:
    """Row `i` of `weights`, and `idf[i]`, belong to the feature whose hash is `hashes[i]`."""

    labels: NDArray[np.str_]
    hashes: NDArray[np.uint32]
    idf: NDArray[np.float16]
    weights: NDArray[np.float16]
    bias: NDArray[np.float32]

    def classify(self, report: Report) -> Verdict:
        shown = features(report)
        hashes = np.array(hashed(shown), np.uint32)
        rows = np.searchsorted(self.hashes, hashes) % len(self.hashes)
        is_known = self.hashes[rows] == hashes
        values = self.idf[rows].astype(np.float32) * is_known
        pulls = self.weights[rows] * (values / (np.linalg.norm(values) or 1))[:, None]
        odds = np.exp(pulls.sum(axis=0) + self.bias)
        best = int(odds.argmax())
        probability = float(odds[best] / odds.sum())
        known = [
            known
            for name, known in zip(shown, is_known, strict=True)
            if name.startswith("text") and name.count(" ") == 1
        ]
        is_readable = sum(known) >= max(_MIN_KNOWN_WORDS, _MIN_KNOWN_SHARE * len(known))
        phrases = list(shown.values())
        strongest = [phrases[at] for at in np.argsort(-pulls[:, best], kind="stable")[:20] if pulls[at, best] > 0]
        evidence = [phrase for phrase in dict.fromkeys(strongest) if phrase not in STOP_WORDS][:_SHOWN_PHRASES]
        return Verdict(str(self.labels[best]), probability, bool(is_readable and probability >= CONFIDENT), evidence)


@cache
def shipped() -> LinearModel:
    with np.load(SHIPPED_PATH) as arrays:
        return LinearModel(**arrays)
