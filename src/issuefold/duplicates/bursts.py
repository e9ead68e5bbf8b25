"""Finds outages: many people reporting one thing within days."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from issuefold.duplicates.bags import Positions, row_sums
from issuefold.duplicates.history import DAY
from issuefold.duplicates.index import Index

MIN_REPORTERS = 8
_WINDOW = 2 * DAY
# How many times more usual a phrase must be within the window than outside it.
_SURGE = 5
_ALIKE = 0.4
_ALIKE_BESIDES = 0.3
# Faster than this, issues were not filed but moved in from another tracker.
_LEAST_SECONDS_APART = 10
# Nameless reports may be one person's batch of tasks.
_NAMELESS_WEIGHT = 2 / 3
_CORE = 0.5
_COVERED = 0.6
_SAID_IN = ("phrases", "letters", "messages")


def bursts(index: Index) -> list[list[int]]:
    """Each burst's positions. It starts from a phrase of titles or errors, and takes in whoever says the same."""
    found: list[set[int]] = []
    for seed in sorted(_surges(index), key=len, reverse=True):
        taken = set().union(*found)
        if 2 * len(taken.intersection(seed.tolist())) < len(seed) and _is_one_subject(index, seed):
            members = _gathered(index, seed)
            members = members[~np.isin(members, list(taken))]
            if _reporters(index, members) >= MIN_REPORTERS and not _is_moved_in(index, members):
                found.append(set(members.tolist()))
    return sorted(sorted(members) for members in found)


def _surges(index: Index) -> Iterator[Positions]:
    phrases = index.bags["phrases"].counts
    # A title's phrases are counted twice.
    prominent = ((phrases >= 2) + (index.bags["messages"].counts > 0)).tocoo()
    order = np.lexsort((prominent.row, prominent.col))
    terms, holders = prominent.col[order], prominent.row[order].astype(np.intp)
    last = MIN_REPORTERS - 1
    is_dense = (terms[last:] == terms[:-last]) & (index.filed[holders[last:]] - index.filed[holders[:-last]] <= _WINDOW)
    for term in np.unique(terms[last:][is_dense]):
        users = holders[slice(*np.searchsorted(terms, [term, term + 1]))]
        users = users[index.filed[users] > 0]
        while len(users) >= MIN_REPORTERS:
            ends = np.searchsorted(index.filed[users], index.filed[users] + _WINDOW, "right")
            start = int(np.argmax(ends - np.arange(len(users))))
            seed = users[start : ends[start]]
            others = len(index.filed) - (seed[-1] - seed[0] + 1)
            usual = (len(users) - len(seed)) / (others + 1)
            if _reporters(index, seed) < MIN_REPORTERS or len(seed) < _SURGE * usual * (seed[-1] - seed[0] + 1):
                break
            yield seed
            users = np.setdiff1d(users, seed)


def _reporters(index: Index, positions: Positions) -> int:
    codes = index.authors.codes[positions]
    return len(set(codes[codes >= 0].tolist())) + int((codes < 0).sum() * _NAMELESS_WEIGHT)


def _is_moved_in(index: Index, positions: Positions) -> bool:
    return bool(np.median(np.diff(index.filed[positions]) / np.diff(positions)) < _LEAST_SECONDS_APART)


def _is_one_subject(index: Index, seed: Positions) -> bool:
    """A release's number or a catch-all error surges too, but in reports that share nothing else."""

    def likeness(name: str) -> float:
        vectors = index.bags[name].vectors[seed]
        _, term = np.unique(vectors.indices, return_inverse=True)
        with_others = vectors.data * (np.bincount(term, vectors.data)[term] - vectors.data).astype(np.float32)
        return float(np.median(row_sums(vectors, with_others))) / (len(seed) - 1)

    return likeness("title") >= _ALIKE or (likeness("messages") >= _ALIKE and likeness("words") >= _ALIKE_BESIDES)


def _gathered(index: Index, seed: Positions) -> Positions:
    """Those that hold most of what the seed has in common, for as long as they keep coming."""
    is_alike = np.zeros(len(index.filed), bool)
    for name in _SAID_IN:
        held = index.bags[name]
        common = _columns(held.counts[seed] > 0)
        core = common.data >= _CORE * len(seed)
        common.data = core * held.rarity(common.indices) ** 2
        if core.sum() >= (10 if name == "letters" else 2):
            is_alike |= (held.counts > 0) @ common.toarray()[0] >= _COVERED * common.sum()
    alike = np.flatnonzero(is_alike & ~index.is_tracking)
    runs = np.split(alike, np.flatnonzero(np.diff(index.filed[alike]) > _WINDOW) + 1)
    return max(runs, key=lambda run: len(np.intersect1d(run, seed)))


def _columns(rows: Any) -> Any:
    """The rows' sum, as one sparse row."""
    from scipy import sparse

    cells = rows.tocoo()
    return sparse.csr_array((cells.data.astype(np.float32), (np.zeros_like(cells.row), cells.col)), (1, rows.shape[1]))
