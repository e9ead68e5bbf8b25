"""Joins wrapped lines and cuts them into sentences."""

import re
from collections.abc import Iterator
from itertools import pairwise

import sentencex

from issuefold.text.blocks import Sentence
from issuefold.text.cues import OUTCOME
from issuefold.text.lines import Line, Run, Stretch

# Mail programs and editors wrap at 70 to 100 columns; a shorter or longer line was ended on purpose.
_WRAPPED = range(55, 101)
# As in Ti.UI.View, or println!("x"); "e.g." is left for the splitter to know.
_INNER_STOP = re.compile(r"(?:(?<=\w\w)|(?<=\.\d))[.!?](?=[A-Za-z_(\[])")
# The splitter's time grows faster than the square of its text's length, and much sooner outside ASCII.
_ASCII_WINDOW = 8000
_WINDOW = 2000
_ENDINGS = tuple(".!?:。！？：")


def joined(lines: list[Line]) -> Stretch:
    runs = list(lines[0].runs)
    for line in lines[1:]:
        runs += [Run(" ", runs[-1].outer_end, line.start, runs[-1].outer_end, line.start), *line.runs]
    return Stretch(runs)


def excerpt(stretch: Stretch, start: int, end: int, marker: str = "") -> Sentence | None:
    text = stretch.text[start:end]
    start += len(text) - len(text.lstrip())
    text = text.strip()
    return Sentence(text, *stretch.source(start, start + len(text)), marker) if text else None


def split(lines: list[Line]) -> Iterator[Sentence]:
    for wrapped in _unwrapped(lines):
        stretch = joined(wrapped)
        text = _INNER_STOP.sub("x", stretch.masked)
        for start, end in pairwise((0, *_later_starts(text), len(text))):
            if sentence := excerpt(stretch, start, end):
                yield sentence


def _later_starts(text: str) -> Iterator[int]:
    """Where each sentence but the first begins."""
    size = _ASCII_WINDOW if text.isascii() else _WINDOW
    at = 0
    while True:
        found = sentencex.get_sentence_boundaries("en", text[at : at + size])
        starts = [one["start_index"] for one in found[1:]]
        if at + size >= len(text):
            yield from (at + start for start in starts)
            return
        # Near a window's end the splitter lacks what follows, so the next window reads that part again.
        sure = [start for start in starts if start <= size * 3 // 4]
        yield from (at + start for start in sure)
        at += sure[-1] if sure and sure[-1] > size // 4 else size * 3 // 4


def _unwrapped(lines: list[Line]) -> Iterator[list[Line]]:
    wrapped = [lines[0]]
    for line in lines[1:]:
        before = wrapped[-1].text
        runs_on = len(before) in _WRAPPED or before[-1] == "," or (line.text[0].islower() and before.count(" ") > 2)
        if before.endswith(_ENDINGS) or not runs_on or OUTCOME.match(line.text):
            yield wrapped
            wrapped = []
        wrapped.append(line)
    yield wrapped
