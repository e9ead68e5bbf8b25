"""A post laid out for reading, with the words that matter marked."""

import re
from bisect import bisect_right
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby
from typing import Literal, NamedTuple

from issuefold.text.blocks import Block
from issuefold.text.boilerplate import fingerprint
from issuefold.text.cues import is_label
from issuefold.text.lines import Line, Run
from issuefold.text.markdown import displayed_lines
from issuefold.text.report import Post
from issuefold.text.terms import signature, terms_of

Mark = Literal["", "word", "error", "quote"]
PassageKind = Literal["text", "heading", "field", "item", "listing", "quote", "aside", "cut"]
Span = tuple[int, int]

# More than GitHub lets anyone post.
_SHOWN_CHARACTERS = 70_000
_LEAD_CHARACTERS = 5_000
_FIELD_CHARACTERS = 60
_NEARLY = 0.75
_WORD = re.compile(r"\w+")
_LINE = re.compile(r"\S.*")


class Piece(NamedTuple):
    text: str
    mark: Mark = ""
    style: Literal["", "code", "bold"] = ""


class Passage(NamedTuple):
    """One displayed line, or a whole listing. A "field" has its heading as `marker`; a "cut" is left-out text."""

    kind: PassageKind
    pieces: list[Piece]
    marker: str = ""
    starts: bool = True


class Evidence:
    """Finds, in a text, what a match's evidence names."""

    def __init__(self, evidence: Iterable[str] = ()) -> None:
        said = dict(line.partition(": ")[::2] for line in evidence)
        words = [word for word in said.get("shared words", "").split(", ") if word]
        self._terms = {term for word in words for term in terms_of(word)[:1]}
        self._error = said.get("same error", "").removesuffix(" (screenshot)")
        self._error_terms = set(signature(self._error).split())
        # Frames, and the words of a script without spaces, are found as they are spelled.
        self._spelled = [name for name in said.get("same frames", "").split(", ") if len(name) > 2]
        self._spelled += [word for word in words if not word.isascii() and len(word) <= 2]

    def marks(self, text: str) -> Iterator[tuple[Span, Mark]]:
        """Later ones cover earlier ones."""
        for word in _WORD.finditer(text) if self._terms else ():
            if len(word[0]) <= 60 and not self._terms.isdisjoint(terms_of(word[0])[:1]):
                yield word.span(), "word"
        for spelling in self._spelled:
            yield from ((found.span(), "word") for found in re.finditer(re.escape(spelling), text))
        yield from ((line.span(), "error") for line in self.errors(text))

    def errors(self, text: str) -> Iterator[re.Match[str]]:
        """The lines that are nearly the shared error: a log adds its prefix, and OCR misreads."""
        for line in _LINE.finditer(text) if self._error_terms else ():
            own = set(signature(line[0]).split())
            if self._error in line[0] or len(own & self._error_terms) >= _NEARLY * len(own | self._error_terms):
                yield line


def pieces(text: str, evidence: Evidence | None = None, quoted: Span | None = None) -> list[Piece]:
    """Plain text. `quoted` is the place of a quote in it."""
    return _pieces([Run(text, 0, len(text), 0, len(text))], text, evidence, quoted)


def listing(text: str, evidence: Evidence | None = None, quoted: Span | None = None) -> list[Passage]:
    return [Passage("listing", pieces(text[:_SHOWN_CHARACTERS], evidence, quoted))]


def passages(
    post: Post, evidence: Evidence | None = None, quoted: Span | None = None, boilerplate: Collection[str] = ()
) -> list[Passage]:
    """The post as displayed, less its form's own words and unanswered headings. `quoted` counts in its Markdown."""
    begin = quoted[0] - _LEAD_CHARACTERS if quoted and quoted[1] > _SHOWN_CHARACTERS else 0
    end = begin + _SHOWN_CHARACTERS
    starts = [block.start for block in post.blocks]
    shown: list[Passage] = [Passage("cut", [])] if begin > 0 else []
    above = None
    for line in displayed_lines(post.body[:end]):
        block = post.blocks[max(0, bisect_right(starts, line.start) - 1)] if starts else Block("prose", "", 0, 0)
        kind = _kind(line, block.kind)
        is_quoted = quoted and quoted[0] < line.end and line.start < quoted[1]
        if line.end < begin or (kind != "heading" and _is_form(line, block, boilerplate) and not is_quoted):
            continue
        found = _pieces([_clipped(run, begin) for run in line.runs], post.body, evidence, quoted)
        shown.append(Passage(kind, found, _marker(line, post.body), line.passage != above or bool(line.marker)))
        above = line.passage
    return list(_tidied([*shown, *[Passage("cut", [])] * (len(post.body) > end)]))


def _kind(line: Line, block: str) -> PassageKind:
    if line.setting in ("code", "indented") or block in ("code", "log"):
        return "listing"
    if line.setting == "heading" or (block == "template" and line.setting == "text" and _is_label(line)):
        return "heading"
    if line.setting == "quote":
        return "quote"
    if line.setting in ("hint", "image") or block == "signature":
        return "aside"
    return "item" if line.list_id else "text"


def _is_form(line: Line, block: Block, boilerplate: Collection[str]) -> bool:
    if line.setting == "hint" or line.text == "No response" or (line.setting, block.topic) == ("checkbox", "form"):
        return True
    # A short line that many reports hold, such as "Windows 11", is still an answer.
    return block.kind == "template" and line.text.count(" ") > 4 and fingerprint(line.text) in boilerplate


def _marker(line: Line, source: str) -> str:
    if line.setting == "checkbox":
        return "☑" if "[x]" in source[max(0, line.start - 6) : line.start].lower() else "☐"
    return "picture:" if line.setting == "image" else line.marker.replace("-", "•")


def _is_label(line: Line) -> bool:
    return is_label(line.text, all(run.is_bold for run in line.runs))


def _tidied(found: list[Passage]) -> Iterator[Passage]:
    """Joins the lines of an unfenced log, and puts a short answer on the line of its heading."""
    runs = [list(same) for _, same in groupby(found, lambda passage: passage.kind)]
    label = ""
    for same, below in zip(runs, [*runs[1:], []], strict=False):
        kind = same[0].kind
        if kind == "listing":
            yield Passage(kind, [piece for passage in same for piece in (Piece("\n"), *passage.pieces)][1:])
        elif kind == "heading" and len(runs) > 1:
            *unanswered, last = same
            yield from (one for one in (unanswered if below else same) if _says_something(one))
            if len(below) == 1 and below[0].kind == "text" and len(_text(last) + _text(below[0])) < _FIELD_CHARACTERS:
                label = _text(last)
            elif below:
                yield last
        else:
            yield from [same[0]._replace(kind="field", marker=label)] if label else same
            label = ""


def _text(passage: Passage) -> str:
    return "".join(piece.text for piece in passage.pieces)


def _says_something(heading: Passage) -> bool:
    """People also write whole sentences as headings."""
    return _text(heading).count(" ") > 4 or any(piece.mark for piece in heading.pieces)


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
