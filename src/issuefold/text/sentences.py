"""Joins wrapped lines and cuts them into sentences."""

import re
from collections.abc import Iterator

import sentencex

from issuefold.text.blocks import Sentence
from issuefold.text.cues import OUTCOME
from issuefold.text.lines import Line, Run, Stretch

# Mail programs and editors wrap at 70 to 100 columns; a shorter or longer line was ended on purpose.
_WRAPPED = range(55, 101)
# As in Ti.UI.View, or println!("x"); "e.g." is left for the splitter to know.
_INNER_STOP = re.compile(r"(?:(?<=\w\w)|(?<=\.\d))[.!?](?=[A-Za-z_(\[])")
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
        for found in sentencex.get_sentence_boundaries("en", _INNER_STOP.sub("x", stretch.masked)):
            if sentence := excerpt(stretch, found["start_index"], found["end_index"]):
                yield sentence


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
