"""A picture attached to an issue."""

from typing import Literal

from msgspec import Struct

PictureKind = Literal["error", "terminal", "code", "interface", "no text"]


class Reading(Struct, frozen=True):
    """What OCR made of a picture: its lines from top to bottom, and what it shows."""

    text: str
    kind: PictureKind


class Screenshot(Struct, frozen=True):
    """`name` is its entry in the issue's `images`, and `path` its local file. Unread, it has no `reading`."""

    name: str
    path: str
    reading: Reading | None = None
