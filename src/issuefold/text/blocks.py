"""What a post is made of. Offsets count characters in the stored Markdown."""

from typing import Literal

from msgspec import Struct

Kind = Literal["prose", "steps", "code", "log", "quote", "signature", "template", "environment", "image", "link"]
Topic = Literal["problem", "steps", "expected", "environment", "error", "workaround", "cause", "fix", "form"]


class Sentence(Struct, frozen=True):
    """Words as displayed. In a step list it is one item, and `marker` is its indented number or bullet."""

    text: str
    start: int
    end: int
    marker: str = ""


class Block(Struct, frozen=True):
    """`topic` is what the heading above it announces. Prose, steps and environment have `sentences`."""

    kind: Kind
    text: str
    start: int
    end: int
    topic: Topic | None = None
    sentences: tuple[Sentence, ...] = ()
