"""Turns features into weighted columns, and a model's weights back into words."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from issuefold.text.terms import STOP_WORDS, hashed

Hashes = NDArray[np.uint32]
Floats = NDArray[np.float32]

_SHOWN_PHRASES = 4
# These stand for a whole report, so its length must not water them down.
_WHOLE = ("has ", "declared ", "project ", "author ", "picture ")
_WHOLE_WEIGHT = 0.2
# Of the text, the title and the whole report, before the row is scaled to length 1.
_PART_WEIGHTS = np.array([1, 1.5, 0], np.float32)


def encoded(features: Iterable[str]) -> Hashes:
    """Each feature's hash, whose last two bits say how it is weighed."""
    names = list(features)
    parts = [2 if name.startswith(_WHOLE) else name.startswith(("title ", "opens ")) for name in names]
    return np.asarray(np.array(hashed(names), np.uint32) >> 2 << 2 | np.array(parts, np.uint32), np.uint32)


class Vocabulary(NamedTuple):
    """Column `i` is the feature whose hash is `hashes[i]`."""

    hashes: Hashes
    idf: NDArray[np.float16]

    @classmethod
    def learn(cls, rows: Sequence[Hashes], min_uses: int, most: int) -> "Vocabulary":
        hashes, uses = np.unique(np.concatenate(rows), return_counts=True)
        kept = np.sort(np.argsort(-uses, kind="stable")[: max(1, min(most, int((uses >= min_uses).sum())))])
        return cls(hashes[kept], (np.log(len(rows) / uses[kept]) + 1).astype(np.float16))

    def row(self, hashes: Hashes) -> tuple[NDArray[np.intp], Floats]:
        """Each feature's column and value; an unknown one has the value 0."""
        columns = np.searchsorted(self.hashes, hashes) % len(self.hashes)
        is_known, part = self.hashes[columns] == hashes, hashes & 3
        values = self.idf[columns].astype(np.float32) * is_known * _PART_WEIGHTS[part]
        return columns, values / (np.linalg.norm(values) or 1) + np.float32(_WHOLE_WEIGHT) * (is_known & (part == 2))

    def matrix(self, rows: Sequence[Hashes]) -> Any:
        from scipy import sparse

        columns, values = map(np.concatenate, zip(*map(self.row, rows), strict=True))
        starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        table = sparse.csr_array((values, columns.astype(np.int32), starts), (len(rows), len(self.hashes)))
        table.eliminate_zeros()
        return table


def strongest(shown: Sequence[str], pulls: Floats) -> list[str]:
    """The words that pulled hardest towards a label."""
    pulling = (shown[at] for at in np.argsort(-pulls, kind="stable")[:20] if pulls[at] > 0)
    return [phrase for phrase in dict.fromkeys(pulling) if phrase not in STOP_WORDS][:_SHOWN_PHRASES]
