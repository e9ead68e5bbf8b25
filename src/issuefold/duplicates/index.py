"""One project's reports, held so that they can be compared."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from issuefold.duplicates import bags
from issuefold.duplicates.bags import Bags, Floats
from issuefold.duplicates.history import Events
from issuefold.duplicates.profile import BAGS, Profile

WEIGHTS = {"words": 1.0, "title": 0.25, "phrases": 0.3, "signatures": 0.1}
_WHITENED_ON = 4000


class Document(NamedTuple):
    """`filed` is in seconds."""

    profile: Profile
    filed: float
    author: str | None = None
    project: str = ""
    vector: NDArray[np.float16] | None = None


class Index:
    """Documents come oldest first, so the backlog as of any moment is a prefix of them."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        profiles = [document.profile for document in documents]
        self.bags = {name: Bags([profile.bags[at] for profile in profiles]) for at, name in enumerate(BAGS)}
        self.threads = bags.matrix([profile.thread for profile in profiles])
        self.comments = Events([profile.commented for profile in profiles])
        self.filed = np.array([document.filed for document in documents])
        self.closed = np.array([profile.closed for profile in profiles])
        self.is_fixed = np.array([profile.is_fixed for profile in profiles])
        self.is_tracking = np.array([profile.is_tracking for profile in profiles])
        self.authors = Names([document.author for document in documents])
        self.projects = Names([document.project for document in documents])
        self.has_vectors = any(document.vector is not None for document in documents[:1])

    def wording(self, asked: dict[str, Any]) -> Floats:
        """About how alike each query's words are to each document's."""
        total = np.zeros((asked["words"].shape[0], len(self.filed)), np.float32)
        for name, weight in WEIGHTS.items():
            total += (self.bags[name].cosines(asked[name]) * np.float32(weight)).toarray()
        return total

    def meaning(self, asking: Sequence[Document]) -> Floats:
        """The same by the encoder."""
        return np.asarray(self._whitened(asking) @ self._vectors.T)

    @cached_property
    def _vectors(self) -> Floats:
        vectors = np.empty((len(self.documents), len(self._whitening[0])), np.float32)
        for at in range(0, len(vectors), _WHITENED_ON):
            vectors[at : at + _WHITENED_ON] = self._whitened(self.documents[at : at + _WHITENED_ON])
        return vectors

    def _whitened(self, documents: Sequence[Document]) -> Floats:
        centre, axes = self._whitening
        vectors = (np.array([document.vector for document in documents], np.float32) - centre) @ axes
        return np.asarray(vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-9)[:, None])

    @cached_property
    def _whitening(self) -> tuple[Floats, Floats]:
        """Plays down what all of a project's reports are about; the less, the fewer there are to tell by."""
        sample = self.documents[:: len(self.documents) // _WHITENED_ON + 1]
        vectors = np.array([document.vector for document in sample], np.float32)
        count, width = vectors.shape
        centre = vectors.sum(axis=0) / (count + 50)
        spreads, axes = np.linalg.eigh((vectors - centre).T @ (vectors - centre) / count)
        return centre, axes * (spreads.clip(0) + (0.1 + 2 * width / count) / width) ** -0.25


class Names:
    """Compares names quickly. A missing name equals no other."""

    def __init__(self, names: Sequence[str | None]) -> None:
        self._codes: dict[str | None, int] = {None: -1}
        self.codes = np.array([self._codes.setdefault(name, len(self._codes)) for name in names])

    def of(self, names: Sequence[str | None]) -> NDArray[np.intp]:
        return np.array([self._codes.get(name, -2) if name is not None else -2 for name in names])
