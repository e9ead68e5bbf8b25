"""Orders candidates, and says how likely each is to be a duplicate."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from issuefold.duplicates.bags import Floats
from issuefold.duplicates.candidates import Candidates

Tier = Literal["likely", "related", "weak"]

# More likely a duplicate than not; and worth a look. docs/figures.md gives what each holds.
LIKELY = 0.5
RELATED = 0.2
# What "see #5" adds, as training/duplicates.py prints it; and nine in ten outright claims hold.
POINTER_ODDS = 2.1
_CLAIM_ODDS = 2.2


class Scored(NamedTuple):
    position: int
    odds: float


@dataclass(frozen=True)
class Ranker:
    """A small network gives the order. A linear gate on its score and the features gives the log-odds.

    Both read features standardised by `mean` and `scale`. `gate` ends with the score's weight and a constant.
    """

    names: NDArray[np.str_]
    mean: Floats
    scale: Floats
    direct: Floats
    hidden: Floats
    hidden_bias: Floats
    output: Floats
    gate: Floats

    def standardised(self, features: Floats) -> Floats:
        return np.asarray(((features - self.mean) / self.scale).clip(-20, 20))

    def scores(self, inputs: Floats) -> Floats:
        return np.asarray(inputs @ self.direct + np.tanh(inputs @ self.hidden + self.hidden_bias) @ self.output)

    def ranked(self, found: Candidates, pointed_at: Mapping[int | None, bool]) -> list[Scored]:
        """The best first. `pointed_at` has the positions that comments name, and whether as an outright claim."""
        inputs = self.standardised(found.features)
        scores = self.scores(inputs)
        odds = inputs @ self.gate[:-2] + scores * self.gate[-2] + self.gate[-1]
        order = np.argsort(-scores, kind="stable")
        ranked = list(map(Scored, found.positions[order].tolist(), np.minimum.accumulate(odds[order]).tolist()))
        if pointed_at:
            for place, (at, plain) in enumerate(ranked):
                if at in pointed_at:
                    ranked[place] = Scored(at, max(plain + POINTER_ODDS, _CLAIM_ODDS if pointed_at[at] else plain))
            ranked.sort(key=lambda scored: -scored.odds)
        return ranked


def chance(odds: float) -> float:
    return float(1 / (1 + np.exp(-max(odds, -30))))


def tier(probability: float) -> Tier:
    return "likely" if probability >= LIKELY else "related" if probability >= RELATED else "weak"


def shipped_path(has_encoder: bool) -> Path:
    return Path(__file__).with_name("ranker.npz" if has_encoder else "ranker-words.npz")


@cache
def shipped(has_encoder: bool) -> Ranker:
    with np.load(shipped_path(has_encoder)) as arrays:
        return Ranker(**arrays)
