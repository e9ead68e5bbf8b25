"""TF-IDF vectors over hashed terms."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray


class TermSpace:
    """Fitted to packed term counts; `documents` holds their unit vectors."""

    def __init__(self, packed: Sequence[bytes]) -> None:
        hashes, _, _ = _unpacked(packed)
        self._hashes, frequencies = np.unique(hashes, return_counts=True)
        self._idf = (np.log((len(packed) + 1) / (frequencies + 0.5)) + 0.25).astype(np.float32)
        self._unseen_idf = np.float32(np.log((len(packed) + 1) / 1.5) + 0.25)
        self.documents = self.vectors(packed)
        self._by_term = self.documents.T.tocsr()

    def vectors(self, packed: Sequence[bytes]) -> Any:
        # SciPy takes longer to load than most commands that do not search take to run.
        from scipy import sparse

        hashes, counts, rows = _unpacked(packed)
        columns, is_known, idf = self._lookup(hashes)
        weights = (1 + np.log(counts, dtype=np.float32)) * idf
        # Unseen terms match nothing, but still count towards a query's length.
        weights /= np.sqrt(np.bincount(rows, weights**2, len(packed)))[rows]
        cells = (weights[is_known], (rows[is_known], columns[is_known]))
        return sparse.csr_array(cells, shape=(len(packed), len(self._hashes)))

    def cosines(self, queries: Any) -> NDArray[np.float32]:
        """A row for each query, a column for each document."""
        return np.asarray((queries @ self._by_term).toarray(), np.float32)

    def rarity(self, hashes: Sequence[int]) -> NDArray[np.float32]:
        return self._lookup(np.array(hashes, np.uint32))[2]

    def _lookup(self, hashes: NDArray[np.uint32]) -> tuple[NDArray[np.int32], NDArray[np.bool_], NDArray[np.float32]]:
        columns = np.searchsorted(self._hashes, hashes).astype(np.int32)
        is_known = np.append(self._hashes, np.uint32(0))[columns] == hashes
        return (
            columns,
            is_known,
            np.where(is_known, np.append(self._idf, self._unseen_idf)[columns], self._unseen_idf),
        )


def _unpacked(packed: Sequence[bytes]) -> tuple[NDArray[np.uint32], NDArray[np.uint32], NDArray[np.int32]]:
    pairs = np.frombuffer(b"".join(packed), "<u4").reshape(-1, 2)
    rows = np.repeat(np.arange(len(packed), dtype=np.int32), [len(counts) // 8 for counts in packed])
    return pairs[:, 0], pairs[:, 1], rows
