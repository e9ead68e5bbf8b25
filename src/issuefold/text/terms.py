"""Words and search terms, in any script."""

import unicodedata
import zlib
from collections.abc import Iterable
from functools import lru_cache

import regex
import Stemmer

from issuefold.text.cues import ADDRESS, LOOK

STOP_WORDS = frozenset(
    """a about above after again all also am an and any are as at be because been before being below between
    both but by can could d did do does doing don down during each few for from further had has have having
    he her here hers him his how i if in into is it its itself just ll m me more most my no nor not now of
    off on once only or other our ours out over own re s same she should so some such t than that the their
    theirs them then there these they this those through to too under until up ve very was we were what
    when where which while who whom why will with would you your yours doesn isn didn wasn aren won""".split()  # noqa: SIM905
)

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー"
_WORD = regex.compile(rf"[{_UNSPACED}]+|[\w--[{_UNSPACED}]]+", regex.V1)
_ASCII_WORD = regex.compile(r"\w+", regex.ASCII)
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
_WORD_PART = regex.compile(r"\p{Lu}+(?!\p{Ll})|\p{Lu}?[\p{Ll}\p{Lo}\p{M}]+|\p{N}+")
_NOISE = regex.compile(r"0x[0-9a-f]+|[0-9a-f]{12,}|\d{6,}|.{61,}", regex.I)
_INCIDENTAL = regex.compile(r"(?<!\S)\S*[/\\]|\d+")
_STEMMER = Stemmer.Stemmer("english", 0)


def words(text: str) -> list[str]:
    """As written, without addresses. Scripts that have no spaces give overlapping pairs of characters."""
    if "://" in text:
        text = ADDRESS.sub(" ", text)
    if text.isascii():
        return _ASCII_WORD.findall(text)
    found = []
    for word in _WORD.findall(unicodedata.normalize("NFKC", text)):
        if _IS_UNSPACED.match(word):
            found += [word[at : at + 2] for at in range(max(1, len(word) - 1))]
        else:
            found.append(word)
    return found


def terms(text: str) -> list[str]:
    """Stems without stop words. An identifier gives itself and its parts."""
    return [term for word in words(text) for term in terms_of(word)]


@lru_cache(maxsize=1 << 17)
def terms_of(word: str) -> tuple[str, ...]:
    if _NOISE.fullmatch(word):
        return ()
    parts = _WORD_PART.findall(word)
    spellings = [word.strip("_"), *(part for part in parts if len(part) > 1)] if len(parts) > 1 else parts
    return tuple(stem(spelling) for spelling in spellings if spelling.casefold() not in STOP_WORDS)


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    # Case-folding the Turkish İ leaves a loose dot behind.
    return str(_STEMMER.stemWord(word.casefold().replace("i̇", "i")))


def signature(message: str) -> str:
    """A log line's terms, without the paths and numbers that differ between runs."""
    return " ".join(terms(_INCIDENTAL.sub(" ", message[:LOOK])))


def hashed(features: Iterable[str]) -> list[int]:
    """Numbers that are the same in every process, so that no vocabulary need be shared."""
    return [zlib.crc32(feature.encode()) for feature in features]


def word_count(text: str) -> int:
    """Length as a reader feels it: two characters of an unspaced script make a word."""
    return len(text.split()) + (0 if text.isascii() else len(_IS_UNSPACED.findall(text)) // 2)
