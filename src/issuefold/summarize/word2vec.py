"""Reads word vectors in word2vec's text or binary format, gzipped or not."""

import gzip
import re
import zlib
from collections.abc import Iterator
from functools import lru_cache
from io import BufferedIOBase
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from issuefold.errors import IssuefoldError

Vector = NDArray[np.float32]

_CHUNK = 1 << 22
_HEADER = re.compile(rb"\s*(\d+) +(\d+)\s*")
_TEXT_ROW = re.compile(rb"[^ ]+ ([-+.\deE ]+)\r?\n?")


def read(path: Path, words: frozenset[str]) -> dict[str, Vector]:
    """The vectors of those words that the file has. Only they are kept, since Google's file holds 3.6 GB."""
    try:
        return _read(path.resolve(), path.stat().st_mtime_ns, words)
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise IssuefoldError(
            f"{path} is cut short, or is not in word2vec's text or binary format; "
            "give --model a file such as GoogleNews-vectors-negative300.bin, or leave it out."
        ) from error
    except OSError as error:
        raise IssuefoldError(f"Cannot read the word vectors in {path}: {error.strerror}.") from None


@lru_cache(maxsize=64)
def _read(path: Path, _modified: int, words: frozenset[str]) -> dict[str, Vector]:
    wanted = {word.encode() for word in words}
    with path.open("rb") as file:
        stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
        first, second = stream.readline(_CHUNK), stream.readline(_CHUNK)
        if header := _HEADER.fullmatch(first):
            count, width = int(header[1]), int(header[2])
            if _width_as_text(second) == width:
                rows = _text_rows(chain([second], stream), count, width, wanted)
            else:
                rows = _binary_rows(second, stream, count, width, wanted)
        else:
            # GloVe's files are the same without the header.
            width = _width_as_text(first)
            rows = _text_rows(chain([first, second], stream), 0, width, wanted)
        if not width:
            raise ValueError("no vectors")
        vectors = {word.decode(): vector for word, vector in rows}
    if not all(np.isfinite(vector).all() for vector in vectors.values()):
        raise ValueError("a vector holds no numbers")
    return vectors


def _width_as_text(line: bytes) -> int:
    row = _TEXT_ROW.fullmatch(line)
    return len(row[1].split()) if row else 0


def _text_rows(lines: Iterator[bytes], count: int, width: int, wanted: set[bytes]) -> Iterator[tuple[bytes, Vector]]:
    for line in lines:
        count -= 1
        word, _, rest = line.partition(b" ")
        if word in wanted:
            numbers = rest.split()
            if len(numbers) < width:
                raise ValueError("a short row")
            # A longer row is a phrase that starts with this word.
            if len(numbers) == width:
                yield word, np.array([float(number) for number in numbers], np.float32)
    if count > 0:
        raise EOFError


def _binary_rows(
    buffer: bytes, stream: BufferedIOBase, count: int, width: int, wanted: set[bytes]
) -> Iterator[tuple[bytes, Vector]]:
    at, size = 0, 4 * width
    for _ in range(count):
        while (space := buffer.find(b" ", at)) < 0 or space + size >= len(buffer):
            more = stream.read(_CHUNK)
            if not more or len(buffer) - at > _CHUNK:
                raise EOFError
            buffer, at = buffer[at:] + more, 0
        # Some writers end a row with a line break, and some do not.
        word = buffer[at:space].lstrip(b"\n")
        if word in wanted:
            yield word, np.frombuffer(buffer, "<f4", width, space + 1).copy()
        at = space + 1 + size
    if (buffer[at:] + stream.read(2)).strip():
        raise ValueError("more rows than the header counts")
