"""Sentences as TF-IDF vectors, each sentence counting as a document."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse


def counts(sentences: Sequence[Sequence[str]]) -> tuple[sparse.csr_array, list[str]]:
    """How often each sentence has each term, and the term of each column."""
    columns: dict[str, int] = {}
    used = [columns.setdefault(term, len(columns)) for sentence in sentences for term in sentence]
    rows = np.repeat(np.arange(len(sentences)), [len(sentence) for sentence in sentences])
    matrix = sparse.coo_array((np.ones(len(used), np.float32), (rows, used)), shape=(len(sentences), len(columns)))
    return matrix.tocsr(), list(columns)


def weighted(counted: sparse.csr_array) -> sparse.csr_array:
    spread = (counted > 0).sum(axis=0)
    return counted.multiply(np.log((1 + counted.shape[0]) / (1 + spread)) + 1).tocsr()


def unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    return matrix.multiply(1 / np.maximum(lengths, 1e-9)[:, None]).tocsr()
