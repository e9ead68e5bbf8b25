"""What a reader hands on, and the checks that turn loose values into fields."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec import Struct

from issuefold.errors import BadRecordError
from issuefold.issue import Comment, Ref

MAX_POST_CHARACTERS = 10_000_000
_NO_KEY = {"true", "false", "nan", "inf", "n/a", "null", "none"}
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m|\0")

Record = dict[str, Any]


class IssueEntry(Struct):
    """An issue as one record gives it. Fields it does not mention are absent, and keep their stored value."""

    ref: Ref
    fields: Record
    shape: str = ""
    raw: str = ""
    image_files: dict[str, Path] = {}
    # If not, its comments are added to the stored ones.
    has_whole_thread: bool = True
    # If not, a comment that is stored as private or hidden stays so.
    tells_visibility: bool = False
    deleted_comment: str | None = None


class GoneEntry(Struct):
    """An issue that was deleted, or moved out of its project."""

    ref: Ref


class CommentEntry(Struct):
    """A comment that came apart from its issue."""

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


Entry = IssueEntry | GoneEntry | CommentEntry | LinkEntry | Skipped


def given(record: Record, mapping: dict[str, tuple[str, Callable[[Any], Any]]]) -> Record:
    """Our fields for those of `mapping`'s names that the record has."""
    return {field: read(record[name]) for name, (field, read) in mapping.items() if name in record}


def text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, dict | list):
        raise BadRecordError("a list or an object stands where text belongs")
    words = str(value)
    if len(words) > MAX_POST_CHARACTERS:
        raise BadRecordError(f"a post is longer than the limit of {MAX_POST_CHARACTERS:,} characters")
    if "\x1b" in words or "\0" in words:
        words = _COLOUR_CODE.sub("", words)
    # JSON can hold half an emoji, which nothing downstream could store.
    return words if words.isascii() else words.encode(errors="replace").decode()


def line(value: object) -> str:
    return " ".join(text(value).split())


def name(value: object) -> str | None:
    """A person, label or version, given as text or as an object."""
    if isinstance(value, dict):
        fields = ("login", "username", "name", "displayName", "title")
        value = next((value[field] for field in fields if value.get(field)), None)
    return line(value) or None


def names(value: object) -> tuple[str, ...]:
    items = value if isinstance(value, list) else [value]
    return tuple(dict.fromkeys(filter(None, map(name, items))))


def records(value: object) -> list[Record]:
    if not value:
        return []
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise BadRecordError("a list of objects was expected")
    return value


def key(value: object) -> str:
    # Spreadsheets and data frames write whole numbers as 12.0.
    written = line(value).removeprefix("#")
    if written.removesuffix(".0").isdigit():
        return written.removesuffix(".0")
    if written.lower() in _NO_KEY or not any(map(str.isalnum, written)):
        raise BadRecordError("it has no key")
    return written
