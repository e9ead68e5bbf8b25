"""ROUGE-1, -2 and -L, equal to those of the `rouge-score` package with stemming."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from nltk.stem.porter import PorterStemmer

_TOKEN = re.compile(r"[a-z0-9]+")
# NLTK's variant differs from Snowball's "porter" on words like "key" and "days". It needs no data files.
_STEMMER = PorterStemmer()


class Overlap(NamedTuple):
    precision: float
    recall: float
    f: float


class Rouge(NamedTuple):
    unigrams: Overlap
    bigrams: Overlap
    subsequence: Overlap


def rouge(gold: str, summary: str) -> Rouge:
    wanted, given = tokens(gold), tokens(summary)
    return Rouge(
        _shared(Counter(wanted), Counter(given)),
        _shared(Counter(pairwise(wanted)), Counter(pairwise(given))),
        _overlap(_longest_common_subsequence(wanted, given), len(wanted), len(given)),
    )


def tokens(text: str) -> list[str]:
    """Only ASCII letters and digits count."""
    return [_stem(token) for token in _TOKEN.findall(text.lower())]


@lru_cache(maxsize=1 << 16)
def _stem(token: str) -> str:
    return str(_STEMMER.stem(token)) if len(token) > 3 else token


def _shared(wanted: Counter[object], given: Counter[object]) -> Overlap:
    return _overlap((wanted & given).total(), wanted.total(), given.total())


def _overlap(shared: int, wanted: int, given: int) -> Overlap:
    return Overlap(shared / given, shared / wanted, 2 * shared / (wanted + given)) if shared else Overlap(0.0, 0.0, 0.0)


def _longest_common_subsequence(first: Sequence[str], second: Sequence[str]) -> int:
    """A row of the usual table is held in one integer, whose zero bits mark where the row steps up."""
    places: Counter[str] = Counter()
    for at, token in enumerate(first):
        places[token] |= 1 << at
    row = full = (1 << len(first)) - 1
    for token in second:
        matched = row & places[token]
        row = ((row + matched) | (row - matched)) & full
    return len(first) - row.bit_count()
