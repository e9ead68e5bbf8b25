"""A post laid out for reading, with the words that matter marked."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from issuefold.text.lines import Line, Run
from issuefold.text.markdown import displayed_lines
from issuefold.text.report import Post
from issuefold.text.terms import signature, terms_of

Mark = Literal["", "word", "error", "quote"]
Span = tuple[int, int]

# More than GitHub lets anyone post.
_SHOWN_CHARACTERS = 70_000
_LEAD_CHARACTERS = 5_000
_WORD = re.compile(r"\w+")
_LINE = re.compile(r"\S.*")


class Piece(NamedTuple):
    text: str
    mark: Mark = ""
    style: Literal["", "code", "bold"] = ""


class Passage(NamedTuple):
    """One displayed line, or a whole listing. A "cut" stands for text that is left out."""

    kind: Literal["text", "heading", "item", "listing", "quote", "aside", "cut"]
    pieces: list[Piece]
    marker: str = ""
    starts: bool = True


class Evidence:
    """Finds, in a text, what a match's evidence names."""

    def __init__(self, evidence: Iterable[str] = ()) -> None:
        said = dict(line.partition(": ")[::2] for line in evidence)
        words = [word for word in said.get("shared words", "").split(", ") if word]
        self._terms = {term for word in words for term in terms_of(word)[:1]}
        self._error = said.get("same error", "")
        self._signature = signature(self._error)
        # Frames, and the words of a script without spaces, are found as they are spelled.
        self._spelled = [name for name in re.split(r",\s|\s[<>]\s", said.get("same frames", "")) if len(name) > 2]
        self._spelled += [word for word in words if not word.isascii() and len(word) <= 2]

    def marks(self, text: str) -> Iterator[tuple[Span, Mark]]:
        """Later ones cover earlier ones."""
        for word in _WORD.finditer(text) if self._terms else ():
            if len(word[0]) <= 60 and not self._terms.isdisjoint(terms_of(word[0])[:1]):
                yield word.span(), "word"
        for spelling in self._spelled:
            yield from ((found.span(), "word") for found in re.finditer(re.escape(spelling), text))
        for line in _LINE.finditer(text) if self._signature else ():
            if self._error in line[0] or signature(line[0]) == self._signature:
                yield line.span(), "error"


def pieces(text: str, evidence: Evidence | None = None, quoted: Span | None = None) -> list[Piece]:
    """Plain text. `quoted` is the place of a quote in it."""
    return _pieces([Run(text, 0, len(text), 0, len(text))], text, evidence, quoted)


def listing(text: str, evidence: Evidence | None = None, quoted: Span | None = None) -> list[Passage]:
    return [Passage("listing", pieces(text[:_SHOWN_CHARACTERS], evidence, quoted))]


def passages(post: Post, evidence: Evidence | None = None, quoted: Span | None = None) -> list[Passage]:
    """The post as displayed, less its form's hints and unanswered headings. `quoted` counts in its Markdown."""
    begin = quoted[0] - _LEAD_CHARACTERS if quoted and quoted[1] > _SHOWN_CHARACTERS else 0
    window = begin, begin + _SHOWN_CHARACTERS
    starts = [block.start for block in post.blocks]
    shown: list[Passage] = [Passage("cut", [])] if begin > 0 else []
    above = None
    for line in displayed_lines(post.body[: window[1]]):
        block = post.blocks[max(0, bisect_right(starts, line.start) - 1)] if starts else None
        passage = _passage(line, block.kind if block else "prose", quoted)
        if passage is None or line.end < begin:
            continue
        runs = [_clipped(run, begin) for run in line.runs]
        starts_anew = line.passage != above or bool(line.marker)
        shown.append(passage._replace(pieces=_pieces(runs, post.body, evidence, quoted), starts=starts_anew))
        above = line.passage
    return list(_tidied([*shown, *[Passage("cut", [])] * (len(post.body) > window[1])]))


def _passage(line: Line, block: str, quoted: Span | None) -> Passage | None:
    is_quoted = bool(quoted and quoted[0] < line.end and line.start < quoted[1])
    if line.setting == "hint" or line.text == "No response":
        return Passage("aside", []) if is_quoted else None
    if line.setting == "image":
        return Passage("aside", [], "picture:")
    if line.setting in ("code", "indented") or block in ("code", "log"):
        return Passage("listing", [])
    if line.setting == "heading":
        return Passage("heading", [])
    if line.setting == "quote":
        return Passage("quote", [])
    if line.setting == "checkbox" or block in ("template", "signature"):
        return Passage("aside", [])
    return Passage("item", [], line.marker) if line.list_id else Passage("text", [])


def _tidied(found: Sequence[Passage]) -> Iterator[Passage]:
    """Joins the lines of an unfenced log, and drops a heading with nothing under it."""
    for kind, run in groupby(found, lambda passage: passage.kind):
        same = list(run)
        if kind == "listing":
            yield Passage(kind, [piece for passage in same for piece in (Piece("\n"), *passage.pieces)][1:])
        elif kind == "heading" and len(same) < len(found):
            yield from same[-1:] if same[-1] is not found[-1] else [one for one in same if _is_marked(one)]
        else:
            yield from same


def _is_marked(passage: Passage) -> bool:
    return any(piece.mark for piece in passage.pieces)


def _clipped(run: Run, begin: int) -> Run:
    cut = begin - run.start
    return Run(run.text[cut:], begin, run.end, begin, run.outer_end) if 0 < cut < len(run.text) else run


def _pieces(runs: list[Run], source: str, evidence: Evidence | None, quoted: Span | None) -> list[Piece]:
    text = "".join(run.text for run in runs)
    marks: list[Mark] = [""] * len(text)
    for (start, end), mark in evidence.marks(text) if evidence else ():
        marks[start:end] = [mark] * (end - start)
    found, at = [], 0
    for run in runs:
        own = marks[at : at + len(run.text)]
        if quoted and quoted[0] < run.end and run.start < quoted[1]:
            start, end = _within(run, source, quoted)
            own[start:end] = ["quote"] * len(own[start:end])
        done = 0
        for mark, same in groupby(own):
            size = len(list(same))
            found.append(
                Piece(run.text[done : done + size], mark, "code" if run.is_code else "bold" if run.is_bold else "")
            )
            done += size
        at += len(run.text)
    return found


def _within(run: Run, source: str, quoted: Span) -> Span:
    """The part of a run that a quote covers. Where markup shifts the offsets, its words are looked for."""
    if len(run.text) == run.end - run.start:
        return max(0, quoted[0] - run.start), quoted[1] - run.start
    words = source[quoted[0] : quoted[1]].replace("\r", "")
    at = run.text.find(words)
    return (at, at + len(words)) if at >= 0 else (0, len(run.text))
