"""KCMS (Manh et al.), as the summarization paper alters it: k-means on word vectors, centroid, MMR, position."""

import math
import warnings
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.vq import kmeans2

from issuefold.errors import IssuefoldError
from issuefold.summarize import extraction, tfidf, word2vec
from issuefold.summarize.brief import Section, Settings
from issuefold.text.encoder import Encoder
from issuefold.text.report import Report
from issuefold.text.terms import STOP_WORDS, hashed, stem, word_count, words

# The paper gives no parameters; these are Manh et al.'s. They go from 50 clusters to 20 candidates to 16 sentences.
_CLUSTERS_PER_PICK = 50 / 16
_CANDIDATES_PER_PICK = 20 / 16
_FEWEST_TOKENS = 5
_CENTROID_CUT = 0.3
_SAME = 0.95
_MMR_LAMBDA = 0.6
_RANDOM_WIDTH = 256


def summarize(reports: Sequence[Report], settings: Settings) -> list[Section]:
    quotes = [quote for report in reports for quote in extraction.sentences(report) if _content(quote.text)]
    quotes = [quote for quote in quotes if len(words(quote.text)) >= _FEWEST_TOKENS] or quotes
    wanted = extraction.target_words(reports, settings)
    if not quotes:
        return extraction.extract([], [], wanted)
    content = [_content(quote.text) for quote in quotes]
    picks = min(len(quotes), wanted * len(quotes) / sum(word_count(quote.text) for quote in quotes))
    # Short threads have too few sentences for that proportion to leave any cluster with two.
    clusters = math.ceil(min(picks * _CLUSTERS_PER_PICK, (picks + len(quotes)) / 2))
    counted, vocabulary = tfidf.counts(content)
    typical = _nearest_to_centres(counted @ _word_vectors(vocabulary, settings), clusters)

    weights = tfidf.weighted(tfidf.counts([[stem(word) for word in sentence] for sentence in content])[0])
    centroid = weights.sum(axis=0)
    centroid[centroid < _CENTROID_CUT * centroid.max()] = 0
    vectors = tfidf.unit_rows(weights)
    relevance = vectors @ (centroid / np.linalg.norm(centroid))
    # The sentences that k-means passed over come last, and are reached only if the others are too short.
    central = _distinct(vectors, sorted(range(len(quotes)), key=lambda at: (at not in typical, -relevance[at])))
    candidates = list(islice(central, math.ceil(picks * _CANDIDATES_PER_PICK)))
    return extraction.extract(quotes, chain(_by_mmr(vectors, relevance, candidates), central), wanted)


def _content(text: str) -> list[str]:
    return [word for word in words(text) if word.casefold() not in STOP_WORDS]


def _word_vectors(vocabulary: Sequence[str], settings: Settings) -> NDArray[np.float32]:
    stems = [stem(word) for word in vocabulary]
    if settings.model:
        return _from_file(Path(settings.model), vocabulary, stems)
    # Words with one stem share a vector: that of the first, since "created" means more than "creat".
    spelling = dict(zip(reversed(stems), reversed(vocabulary), strict=True))
    if settings.encoder:
        vectors = np.array([_encoded(settings.encoder, word) for word in spelling.values()], np.float32)
        # The encoder's vectors of lone words share a direction, which would cluster sentences by length.
        vectors -= vectors.mean(axis=0)
    else:
        # Nearly orthogonal, so that their sums compare as bags of words do.
        rows = [np.random.default_rng(seed).standard_normal(_RANDOM_WIDTH) for seed in hashed(spelling)]
        vectors = np.array(rows, np.float32)
    row = {term: at for at, term in enumerate(spelling)}
    return vectors[[row[term] for term in stems]]


@lru_cache(maxsize=1 << 14)
def _encoded(encoder: Encoder, word: str) -> NDArray[np.float16]:
    return np.asarray(encoder.meaning(encoder.encode([word]))[0])


def _from_file(path: Path, vocabulary: Sequence[str], stems: Sequence[str]) -> NDArray[np.float32]:
    """Most files hold whole words, so a stem is looked up last. An unknown word adds nothing."""
    forms = [(word, word.lower(), term) for word, term in zip(vocabulary, stems, strict=True)]
    known = word2vec.read(path, frozenset(chain.from_iterable(forms)))
    if not known:
        raise IssuefoldError(f"{path} has a vector for no word of these reports; try other vectors, or no --model.")
    nothing = np.zeros_like(next(iter(known.values())))
    return np.array([next((known[form] for form in tried if form in known), nothing) for tried in forms])


def _nearest_to_centres(points: NDArray[np.float32], clusters: int) -> set[int]:
    with warnings.catch_warnings():
        # Equal sentences can leave a cluster empty, which does no harm.
        warnings.simplefilter("ignore", UserWarning)
        centres, labels = kmeans2(points, clusters, minit="points", rng=0)
    farthest_first = np.argsort(np.linalg.norm(points - centres[labels], axis=1), kind="stable")[::-1]
    return set({labels[at]: int(at) for at in farthest_first}.values())


def _likeness(vectors: sparse.csr_array, at: int) -> NDArray[np.float64]:
    return np.asarray(vectors @ vectors[[at]].toarray()[0], np.float64)


def _distinct(vectors: sparse.csr_array, ranking: Sequence[int]) -> Iterator[int]:
    is_said = np.zeros(len(ranking), bool)
    for at in ranking:
        if not is_said[at]:
            is_said |= _likeness(vectors, at) > _SAME
            yield at


def _by_mmr(vectors: sparse.csr_array, relevance: NDArray[np.float64], candidates: list[int]) -> Iterator[int]:
    vectors, gain = vectors[candidates], _MMR_LAMBDA * relevance[candidates]
    overlap = np.zeros(len(candidates))
    for _ in candidates:
        best = int(np.argmax(gain - (1 - _MMR_LAMBDA) * overlap))
        gain[best] = -np.inf
        overlap = np.maximum(overlap, _likeness(vectors, best))
        yield candidates[best]
