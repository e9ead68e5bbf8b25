"""Compares bags of hashed terms, by how rare the shared ones are."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from issuefold.duplicates.profile import COUNT_BITS

Floats = NDArray[np.float32]
Positions = NDArray[np.intp]

_COLUMNS = 1 << (32 - COUNT_BITS)
# A small tracker says little of what is rare, so it is counted as part of a larger one.
_UNSEEN_ISSUES = 50
_COMMON = 1500
_LIGHT = 0.15


class Overlap(NamedTuple):
    """The last three are masses: the sums of the terms' squared rarity."""

    cosine: Floats
    shared: Floats
    new: Floats
    old: Floats


def matrix(packed: Sequence[bytes]) -> Any:
    """A row for each bag, a column for each term."""
    # SciPy takes longer to load than most commands that do not search take to run.
    from scipy import sparse

    cells = np.frombuffer(b"".join(packed), "<u4")
    starts = np.zeros(len(packed) + 1, np.int32)
    np.cumsum(np.fromiter(map(len, packed), np.int32, len(packed)) // 4, out=starts[1:])
    numbers = (cells & ((1 << COUNT_BITS) - 1)).astype(np.uint16)
    return sparse.csr_array((numbers, (cells >> COUNT_BITS).view(np.int32), starts), (len(packed), _COLUMNS))


def row_sums(rows: Any, values: Floats) -> Floats:
    """`values` has an entry for each cell of `rows`."""
    sums = np.add.reduceat(np.append(values, np.float32(0)), rows.indptr[:-1])
    return np.where(np.diff(rows.indptr) > 0, sums, np.float32(0))


class Bags:
    """One kind of bag, of every document."""

    def __init__(self, packed: Sequence[bytes]) -> None:
        self.counts = matrix(packed)
        terms, uses = np.unique(self.counts.indices, return_counts=True)
        self._uses = np.zeros(_COLUMNS, np.uint16)
        self._uses[terms] = uses.clip(max=0xFFFF)
        size = len(packed) + _UNSEEN_ISSUES
        # From nearly 0, for a term that every document has, to 1, for one that a single pair shares.
        self._rarity = (np.log((size + 1) / np.arange(min(size, 0xFFFF) + 1).clip(2)) / np.log(size / 2)).astype(
            np.float32
        )

    def rarity(self, terms: NDArray[np.int32]) -> Floats:
        return np.asarray(self._rarity[self._uses[terms]])

    def weighted(self, counts: Any) -> Any:
        """TF-IDF unit vectors."""
        values = (1 + np.log(counts.data)) * self.rarity(counts.indices)
        values /= np.repeat(np.sqrt(row_sums(counts, values**2)), np.diff(counts.indptr))
        return type(counts)((values, counts.indices, counts.indptr), counts.shape)

    @cached_property
    def vectors(self) -> Any:
        return self.weighted(self.counts)

    @cached_property
    def masses(self) -> Floats:
        return self.mass(self.counts)

    def mass(self, rows: Any) -> Floats:
        return row_sums(rows, self.rarity(rows.indices) ** 2)

    def cosines(self, queries: Any) -> Any:
        """A sparse row for each query, a column for each document.

        They are a little low: a common term that weighs little in the query is left out, as it would take most of the
        time and change few ranks.
        """
        asked = self.weighted(queries.copy())
        asked.data[(self._uses[asked.indices] > _COMMON) & (asked.data < _LIGHT)] = 0
        asked.eliminate_zeros()
        if asked.shape[0] == 1:
            # For one question, turning the table round would take longer than reading it through.
            return type(asked)((self.vectors @ asked.toarray()[0])[None])
        return asked @ self._by_term

    @cached_property
    def _by_term(self) -> Any:
        return self.vectors.T.tocsr()

    def compared(self, queries: Any, asking: Positions, documents: Positions) -> Overlap:
        """Of each pair of a query and a document."""
        if queries.shape[0] == 1:
            vectors = self.weighted(self.counts[documents])
            masses = self.mass(vectors)
        else:
            vectors, masses = self.vectors[documents], self.masses[documents]
        shared = vectors.multiply(self.weighted(queries)[asking])
        return Overlap(row_sums(shared, shared.data), self.mass(shared), self.mass(queries)[asking], masses)
