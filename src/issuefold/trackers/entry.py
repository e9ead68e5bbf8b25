"""What a reader hands on, and the checks that turn loose values into fields."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from issuefold.errors import BadRecordError, NotAnIssueError
from issuefold.issue import Comment, Ref
from issuefold.trackers.limits import MAX_POST_CHARACTERS, bounded, overlong

_NO_KEY = {"true", "false", "nan", "inf", "n/a", "null", "none"}
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m|\0")
# What a record of the wrong form makes a mapper raise.
_MISSHAPEN = (LookupError, TypeError, ValueError, AttributeError, OverflowError)

Record = dict[str, Any]


class IssueEntry(Struct):
    """An issue as one record gives it. Fields it does not mention are absent, and keep their stored value."""

    ref: Ref
    fields: Record
    shape: str = ""
    raw: bytes = b""
    # Stands for the record and for all else that its mapping depended on; None where that cannot be told.
    digest: bytes | None = None
    # Other names that the tracker's records call it by. `id` is one that it keeps when it moves.
    aliases: tuple[Ref, ...] = ()
    id: Ref | None = None
    # The content of its images, by name.
    image_files: dict[str, Path | bytes] = {}
    # If not, its comments are added to the stored ones.
    has_whole_thread: bool = True
    # If not, a comment that is stored as private or hidden stays so.
    tells_visibility: bool = False
    deleted_comment: str | None = None


class KnownEntry(Struct):
    """A record that was not mapped, since the store already holds all that it says of this issue."""

    issue: int


class GoneEntry(Struct):
    """An issue that was deleted, or moved out of its project."""

    ref: Ref


class Remark(Comment, frozen=True):
    """A comment or, with `duplicate_of`, the tracker's own note that somebody marked the issue."""

    duplicate_of: str | None = None


class CommentEntry(Struct):
    """A comment that came apart from its issue. `ref` may be one of the issue's aliases."""

    ref: Ref
    comment: Comment


class LinkEntry(Struct):
    """A row in a list of duplicates, which names both issues as people type them."""

    duplicate: str
    original: str
    place: str


class Skipped(Struct):
    """A record that was left out. Only a `problem` is worth a message: a pull request is not."""

    problem: str | None = None
    # Whether it is no broken issue, but something else altogether.
    is_foreign: bool = False


Entry = IssueEntry | KnownEntry | GoneEntry | CommentEntry | LinkEntry | Skipped


def checked(mapper: Callable[..., Entry], *arguments: Any) -> Entry:
    """The mapper's entry, or what is wrong with the record."""
    try:
        return mapper(*arguments)
    except BadRecordError as error:
        return Skipped(str(error), isinstance(error, NotAnIssueError))
    except RecursionError:
        return Skipped("it is nested too deeply")
    except _MISSHAPEN as error:
        return Skipped(f"a field is missing or has the wrong form ({str(error)[:100]})")


def given(record: Record, mapping: dict[str, tuple[str, Callable[[Any], Any]]]) -> Record:
    """Our fields for those of `mapping`'s names that the record has."""
    return {field: read(record[name]) for name, (field, read) in mapping.items() if name in record}


def text(value: object) -> str:
    if type(value) is not str:
        if isinstance(value, dict | list):
            raise BadRecordError("a list or an object stands where text belongs")
        value = "" if value is None else str(value)
    if len(value) > MAX_POST_CHARACTERS:
        raise overlong()
    if "\x1b" in value or "\0" in value:
        value = _COLOUR_CODE.sub("", value)
    # JSON can hold half an emoji, which nothing downstream could store.
    return value if value.isascii() else value.encode(errors="replace").decode()


def line(value: object) -> str:
    if type(value) is str and value.isprintable() and "  " not in value and len(value) <= MAX_POST_CHARACTERS:
        return value.strip()
    return " ".join(text(value).split())


def name(value: object) -> str | None:
    """A person, label or version, given as text or as an object."""
    if type(value) is dict:
        get = value.get
        value = get("login") or get("username") or get("name") or get("displayName") or get("title")
    if type(value) is str and len(value) < 100 and value.isalnum():
        return value
    return None if value is None else line(value) or None


def names(value: object) -> tuple[str, ...]:
    if value == []:
        return ()
    return tuple(dict.fromkeys(filter(None, map(name, bounded(value) if isinstance(value, list) else [value]))))


def records(value: object) -> list[Record]:
    if not value:
        return []
    if not isinstance(value, list) or set(map(type, value)) != {dict}:
        raise BadRecordError("a list of objects was expected")
    return bounded(value)


def key(value: object) -> str:
    # Spreadsheets and data frames write whole numbers as 12.0.
    written = line(value).removeprefix("#")
    if written.removesuffix(".0").isdigit():
        return written.removesuffix(".0")
    if written.lower() in _NO_KEY or not any(map(str.isalnum, written)):
        raise BadRecordError("it has no key")
    return written
