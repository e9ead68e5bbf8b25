"""Finds a report's likeliest duplicates: TF-IDF fused with the sentence encoder."""

import json
from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from issuefold.duplicates.profile import Profile
from issuefold.duplicates.tfidf import TermSpace

Tier = Literal["likely", "related", "weak"]
Floats = NDArray[np.float32]

FEATURES = (
    "words", "title", "errors", "words lead", "words over crowd", "shortness", "same author",
    "meaning", "meaning lead", "meaning over crowd",
)  # fmt: skip
# More likely a duplicate than not; and worth a look. docs/figures.md gives the counts at each.
LIKELY = 0.5
RELATED = 0.2
_CANDIDATES = 50
_CROWD = 10
_QUERIES_AT_ONCE = 128


class Document(NamedTuple):
    profile: Profile
    vector: NDArray[np.float16] | None = None
    author: str | None = None


class Query(NamedTuple):
    """Only the first `among` documents may match, and never the one at `itself`."""

    document: Document
    among: int
    itself: int | None = None


class Match(NamedTuple):
    position: int
    probability: float

    @property
    def tier(self) -> Tier:
        return "likely" if self.probability >= LIKELY else "related" if self.probability >= RELATED else "weak"


class Index:
    """Documents come oldest first, so the backlog as of any moment is a prefix of them."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.words = TermSpace([document.profile.terms for document in documents])
        self._titles = TermSpace([document.profile.title for document in documents])
        self._errors = TermSpace([document.profile.errors for document in documents])
        self._sizes = np.array([len(document.profile.terms) // 8 for document in documents])
        self._vectors = _stacked(documents)

    def search(self, queries: Sequence[Query], top: int) -> Iterator[list[Match]]:
        weights, bias = _calibration(self._vectors is not None)
        for positions, features in self.candidates(queries, max(top, _CANDIDATES)):
            odds = features @ weights + bias
            best = np.argsort(-odds, kind="stable")[:top]
            yield [Match(int(positions[at]), float(1 / (1 + np.exp(-odds[at])))) for at in best]

    def candidates(
        self, queries: Sequence[Query], count: int = _CANDIDATES
    ) -> Iterator[tuple[NDArray[np.intp], Floats]]:
        """For each query, the positions of the nearest documents and a row of `FEATURES` for each."""
        for start in range(0, len(queries), _QUERIES_AT_ONCE):
            batch = queries[start : start + _QUERIES_AT_ONCE]
            documents = [query.document for query in batch]
            scores = [
                self.words.cosines(self.words.vectors([document.profile.terms for document in documents])),
                self._titles.cosines(self._titles.vectors([document.profile.title for document in documents])),
                self._errors.cosines(self._errors.vectors([document.profile.errors for document in documents])),
            ]
            if self._vectors is not None and (vectors := _stacked(documents)) is not None:
                scores.append(vectors @ self._vectors.T)
            for row, query in enumerate(batch):
                yield self._nearest(query, [score[row, : query.among] for score in scores], count)

    def _nearest(self, query: Query, scores: list[Floats], count: int) -> tuple[NDArray[np.intp], Floats]:
        words, title, errors, *meaning = scores
        fused = words + title / 4 + errors / 8 + sum(meaning) / 2
        nearest = np.argpartition(-fused, count)[: count + 1] if len(fused) > count else np.arange(len(fused))
        positions = np.sort(nearest[nearest != query.itself])
        author = query.document.author
        size = np.minimum(self._sizes[positions], len(query.document.profile.terms) // 8)
        columns = [
            words[positions],
            title[positions],
            errors[positions],
            *_standing(words[positions], 0.05),
            1 / (1 + size / 3),
            np.array([author is not None and self.documents[at].author == author for at in positions]),
        ]
        for cosines in meaning:
            columns += [cosines[positions], *_standing(cosines[positions], 0.3)]
        return positions, np.column_stack(columns).astype(np.float32)


def _standing(cosines: Floats, typical: float) -> tuple[Floats, Floats]:
    """How far each is behind the best, and ahead of the crowd. In a templated series none stands out."""
    # A small tracker has no crowd, so it is filled with what unrelated reports score.
    ranked = np.sort(np.concatenate([cosines, np.full(_CROWD + 1, typical, np.float32)]))[::-1]
    return cosines - ranked[0], cosines - ranked[1 : _CROWD + 1].mean()


def _stacked(documents: Sequence[Document]) -> Floats | None:
    vectors = [document.vector for document in documents if document.vector is not None]
    return np.array(vectors, np.float32) if vectors else None


@cache
def _calibration(has_encoder: bool) -> tuple[Floats, float]:
    models = json.loads(files(__package__).joinpath("calibration.json").read_text(encoding="utf-8"))
    model = models["encoder" if has_encoder else "none"]
    return np.array(list(model["weights"].values()), np.float32), model["bias"]
