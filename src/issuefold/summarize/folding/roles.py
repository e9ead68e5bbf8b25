"""Judges what each passage does: a linear model reads its phrases, and a small network weighs that in context."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from issuefold.summarize.folding import signals
from issuefold.summarize.folding.passages import Passage, run_starts
from issuefold.text.terms import hashed

SHIPPED_PATH = Path(__file__).with_name("roles.npz")
# "top" is what a maintainer needs, by model-labelled threads; "kept" is what people put in their extracts.
ROLES = (
    "problem",
    "error",
    "steps",
    "expected",
    "environment",
    "workaround",
    "cause",
    "fix",
    "tried",
    "noise",
    "top",
    "kept",
)

Floats = NDArray[np.float32]


@dataclass(frozen=True)
class RoleModel:
    """Row `i` of `phrase_weights` belongs to the phrase whose hash is `hashes[i]`."""

    hashes: NDArray[np.uint32]
    phrase_weights: NDArray[np.float16]
    phrase_bias: Floats
    hidden_weights: Floats
    hidden_bias: Floats
    role_weights: Floats
    role_bias: Floats

    def chances(self, passages: Sequence[Passage]) -> dict[str, Floats]:
        """For each role, each passage's probability of having it."""
        if not passages:
            return {role: np.zeros(0, np.float32) for role in ROLES}
        seen = inputs(passages, self._by_phrases(passages), signals.context(passages))
        odds = np.maximum(seen @ self.hidden_weights + self.hidden_bias, 0) @ self.role_weights + self.role_bias
        return dict(zip(ROLES, (1 / (1 + np.exp(-odds.clip(-30, 30)))).T, strict=True))

    def _by_phrases(self, passages: Sequence[Passage]) -> Floats:
        found = [sorted(hashed(signals.phrases(passage))) for passage in passages]
        sizes = np.array([len(row) for row in found])
        hashes = np.array([phrase for row in found for phrase in row], np.uint32)
        rows = np.searchsorted(self.hashes, hashes) % len(self.hashes)
        weights = self.phrase_weights[rows].astype(np.float32) * (self.hashes[rows] == hashes)[:, None]
        sums = np.add.reduceat(weights, np.cumsum(sizes) - sizes)
        return np.asarray(sums * phrase_scale(sizes)[:, None] + self.phrase_bias, np.float32)


def salience(chances: dict[str, Floats]) -> Floats:
    """How much each passage belongs in an extract. People's extracts hold no forms or listings; the threads do."""
    return 0.6 * chances["kept"] + 0.4 * chances["top"]


def phrase_scale(sizes: NDArray[np.intp]) -> NDArray[np.float64]:
    return np.asarray(1 / np.sqrt(sizes + 8.0))


def inputs(passages: Sequence[Passage], odds: Floats, context: Floats) -> Floats:
    """The network's input: a passage's own log-odds, its neighbours' and its post's chances, and its context."""
    chances = 1 / (1 + np.exp(-odds))
    starts = run_starts([passage.post for passage in passages])
    is_joined = (starts[1:] == starts[:-1])[:, None]
    before, after = np.zeros_like(chances), np.zeros_like(chances)
    before[1:], after[:-1] = chances[:-1] * is_joined, chances[1:] * is_joined
    firsts, post = np.unique(starts, return_inverse=True)
    in_post = np.maximum.reduceat(chances, firsts)[post]
    return np.hstack([odds / 2 + 1, before, after, in_post, context]).astype(np.float32)


@cache
def shipped() -> RoleModel:
    with np.load(SHIPPED_PATH) as arrays:
        return RoleModel(**arrays)
