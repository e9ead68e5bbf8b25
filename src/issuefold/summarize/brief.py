"""What every method returns, and how long it may be."""

from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct

from issuefold.issue import Role
from issuefold.text.blocks import Sentence
from issuefold.text.encoder import Encoder
from issuefold.text.report import Post, Report
from issuefold.text.terms import word_count

SCREEN_WORDS = 250


class Quote(Struct):
    """Words as displayed. `start` and `end` are their place in the `part` of the issue that holds them.

    `notes` qualify it ("confirmed by the reporter"), and `also` has the refs of other issues that say the same.
    """

    text: str
    key: str
    ref: str
    url: str | None
    author: str | None
    author_role: Role | None
    created: datetime | None
    part: str
    start: int
    end: int
    marker: str = ""
    is_code: bool = False
    notes: list[str] = []
    also: list[str] = []

    @classmethod
    def of(cls, post: Post, sentence: Sentence, part: str | None = None) -> "Quote":
        """`part` is "title" or "environment" for words from those fields."""
        part = part or ("body" if post.comment is None else f"comments[{post.comment}]")
        ref = post.issue.ref
        source = (ref.key, str(ref), post.url, post.author, post.role, post.created)
        return cls(sentence.text, *source, part, sentence.start, sentence.end, sentence.marker)

    @classmethod
    def of_title(cls, report: Report) -> "Quote":
        title = report.issue.title
        return cls.of(report.description, Sentence(title, 0, len(title)), "title")

    @classmethod
    def of_error(cls, report: Report) -> "Quote":
        """The first of its `messages`."""
        post, line = report.description, report.messages[0]
        block = next((block for block in post.blocks if block.kind in ("log", "prose") and line in block.text), None)
        if block is None:
            return cls.of_picture(report, line)
        start = post.body.find(line, block.start, block.end)
        quote = cls.of(post, Sentence(line, *((start, start + len(line)) if start >= 0 else (block.start, block.end))))
        quote.is_code = True
        return quote

    @classmethod
    def of_picture(cls, report: Report, message: str) -> "Quote":
        """One of the report's `pictured_errors`; its place is in the text that OCR read."""
        shot = report.pictured_errors[message]
        start = max(0, shot.reading.text.find(message)) if shot.reading else 0
        part = f"images[{report.issue.images.index(shot.name)}]"
        quote = cls.of(report.description, Sentence(message, start, start + len(message)), part)
        quote.is_code, quote.notes = True, ["screenshot"]
        return quote


class Section(Struct):
    role: str
    quotes: list[Quote]


class Settings(Struct, frozen=True):
    """The length is a share of the source's words, a number of words, or left to the method."""

    ratio: float | None = None
    words: int | None = None
    model: str | None = None
    encoder: Encoder | None = None

    def limit(self, reports: Sequence[Report]) -> float | None:
        limits: list[float] = [self.words] if self.words else []
        if self.ratio:
            limits.append(self.ratio * source_words(reports))
        return min(limits, default=None)


def source_words(reports: Sequence[Report]) -> int:
    return sum(
        word_count(report.issue.title) + sum(word_count(post.body) for post in report.posts) for report in reports
    )
