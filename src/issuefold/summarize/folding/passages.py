"""A group as a row of passages that could be quoted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from issuefold.summarize.brief import Quote
from issuefold.text.blocks import Block, Sentence
from issuefold.text.report import Post, Report
from issuefold.text.terms import terms, word_count

GOES_ON = "goes on in the source"
_READ = 600
# Past this, a post is a dump that the reader did not know for one.
_MOST_A_POST = 5000
# Each takes about 5 kB while a brief is written.
MOST_PASSAGES = 100_000
_LONGEST_LINE = 300


@dataclass(eq=False)
class Passage:
    """A sentence, a step, or a whole listing of code or log."""

    report: Report
    post: Post
    block: Block
    sentence: Sentence

    @property
    def text(self) -> str:
        return self.sentence.text

    @property
    def start(self) -> str:
        """As much of it as any judgement needs."""
        return self.sentence.text[:_READ]

    @property
    def is_listing(self) -> bool:
        return self.block.kind in ("code", "log")

    @property
    def is_list_item(self) -> bool:
        lead = self.post.body[max(0, self.sentence.start - 2) : self.sentence.start]
        return bool(self.sentence.marker) or lead in ("- ", "* ", "+ ")

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.start))

    @cached_property
    def words(self) -> int:
        return word_count(self.text)

    def quote(self) -> Quote:
        quote = Quote.of(self.post, self.sentence)
        quote.is_code = self.is_listing
        return quote

    def line(self, line: str) -> Quote:
        """One of its lines, or that line's start if it is very long."""
        shown = line if len(line) <= _LONGEST_LINE else line[:_LONGEST_LINE].rsplit(" ", 1)[0]
        quote = self.quote()
        quote.text, quote.notes = shown, [GOES_ON] * (shown != line)
        if (start := self.post.body.find(shown, quote.start, quote.end)) >= 0:
            quote.start, quote.end = start, start + len(shown)
        return quote

    def opening(self, lines: int) -> Quote:
        return self.line("\n".join(self.text.strip("\n").split("\n", lines)[:lines]).rstrip())


def passages_of(reports: Sequence[Report]) -> list[Passage]:
    """In reading order. Templates, quoted replies and signatures are nobody's own words."""
    passages = (
        Passage(report, post, block, sentence)
        for report in reports
        for post in report.posts
        for block, sentence in islice(((block, part) for block in post.blocks for part in _parts(block)), _MOST_A_POST)
    )
    return list(islice(passages, MOST_PASSAGES))


def _parts(block: Block) -> Sequence[Sentence]:
    if block.kind in ("code", "log", "link"):
        return [Sentence(block.text, block.start, block.end)]
    return block.sentences


def likeness(one: frozenset[str], other: frozenset[str]) -> float:
    """The cosine of two sets of terms."""
    return len(one & other) / math.sqrt(len(one) * len(other) or 1)


def run_starts(owners: Sequence[object]) -> NDArray[np.intp]:
    """For each item, where the run of items with its owner begins."""
    is_first = [at == 0 or owner is not owners[at - 1] for at, owner in enumerate(owners)]
    return np.maximum.accumulate(np.arange(len(owners)) * is_first)
