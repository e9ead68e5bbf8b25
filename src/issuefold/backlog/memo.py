"""Results of the last run, so that the next computes only what has changed."""

import hashlib
from functools import cache
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

import issuefold
from issuefold.backlog.shelf import Shelf

T = TypeVar("T")

# The encoder is known by its revision, and is too large to read for this.
_SHAPING = ("*.py", "*.npz")


class Memo(Generic[T]):
    """A result is found by a fingerprint of everything that went into it, and of the code."""

    def __init__(self, shelf: Shelf, name: str, scope: str, shape: type[T]) -> None:
        self._shelf, self._place = shelf, (name, scope)
        self._decoder = msgspec.msgpack.Decoder(shape)
        stored = shelf.caches.memo(name, scope)
        self._old = msgspec.msgpack.decode(stored, type=dict[bytes, msgspec.Raw]) if stored else {}
        self._used: dict[bytes, msgspec.Raw] = {}

    def __contains__(self, key: bytes) -> bool:
        return key in self._used or key in self._old

    def __getitem__(self, key: bytes) -> T:
        if key not in self._used:
            self._used[key] = self._old[key]
        return self._decoder.decode(self._used[key])

    def put(self, key: bytes, result: T) -> None:
        self._used[key] = msgspec.Raw(msgspec.msgpack.encode(result))

    def save(self, *, is_whole: bool = True) -> None:
        """After a whole run, what it did not use is forgotten, along with any text that has since been deleted."""
        kept = self._used if is_whole else self._old | self._used
        if kept.keys() != self._old.keys():
            self._shelf.caches.put_memo(*self._place, msgspec.msgpack.encode(kept))


def fingerprint(*inputs: object) -> bytes:
    return hashlib.blake2b(msgspec.msgpack.encode(inputs), digest_size=16, key=_code()).digest()


@cache
def _code() -> bytes:
    files = sorted(path for pattern in _SHAPING for path in Path(issuefold.__file__).parent.rglob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).digest()
