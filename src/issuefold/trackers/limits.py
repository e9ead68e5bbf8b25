"""How much a record may hold. Each limit lies well above what real trackers do."""

from collections.abc import Sized
from typing import TypeVar

from issuefold.errors import BadRecordError, IssuefoldError

MAX_POST_CHARACTERS = 10_000_000
MAX_RECORD_CHARACTERS = 64_000_000
# Of an issue's comments, and of any other list in its record. GitHub ends a thread at 2,500.
MAX_LIST_ITEMS = 20_000
# Of the tags or nodes in a post. Each level may copy all that is inside it.
MAX_NESTING = 50
# Real exports shrink to between a quarter and a fortieth.
MAX_EXPANSION = 200
EXPANDS_FREELY_TO = 100_000_000
_CHUNK = 1 << 18

_Items = TypeVar("_Items", bound=Sized)


def post(words: str) -> str:
    if len(words) > MAX_POST_CHARACTERS:
        raise overlong()
    return words


def overlong() -> BadRecordError:
    return BadRecordError(f"a post is longer than the limit of {MAX_POST_CHARACTERS:,} characters")


def bounded(items: _Items) -> _Items:
    if len(items) > MAX_LIST_ITEMS:
        raise BadRecordError(f"it has more comments, or items in a list, than the limit of {MAX_LIST_ITEMS:,}")
    return items


def next_read(pending: int, line: int) -> int:
    """How much more to read of a record that has `pending` characters so far. Doubling keeps the work linear."""
    if pending > MAX_RECORD_CHARACTERS:
        raise oversized(line)
    return min(max(_CHUNK, pending), MAX_RECORD_CHARACTERS + 1 - pending)


def oversized(line: int) -> IssuefoldError:
    return IssuefoldError(f"the record at line {line} is over the limit of {MAX_RECORD_CHARACTERS:,} characters")
