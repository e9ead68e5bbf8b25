"""Reads a post's Markdown into blocks."""

import re
from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct

from issuefold.text import cues, sentences
from issuefold.text.blocks import Block, Kind, Sentence, Topic
from issuefold.text.boilerplate import fingerprint
from issuefold.text.lines import Line, Setting
from issuefold.text.markdown import displayed_lines

_BY_SETTING: dict[Setting, Kind] = {
    "quote": "quote",
    "hint": "template",
    "image": "image",
    "checkbox": "template",
}
_SIGNATURE_RULE = re.compile(r"^-- \r?$", re.M)
_SIGNATURE_LINES = 8
_SHORT_STEP = 200
_ATTACHED_LINES = 12
# In characters. Past these, prose is a dump, and the splitter's time can grow with the square of a paragraph.
LONGEST_PARAGRAPH = 20_000
MOST_PROSE = 200_000


class _Marked(Struct):
    line: Line
    kind: Kind
    topic: Topic | None = None
    is_heading: bool = False


def read(markdown: str, boilerplate: frozenset[str] = frozenset()) -> list[Block]:
    """`boilerplate` holds the fingerprints of the project's own template lines."""
    marked = [_mark(line, boilerplate) for line in displayed_lines(markdown)]
    _mark_mail(marked, markdown)
    _mend_listings(marked)
    _mark_typed_steps(marked)
    _follow_headings(marked)
    blocks, room = [], MOST_PROSE
    for _, run in groupby(marked, _block_identity):
        blocks.append(block := _block(list(run), min(room, LONGEST_PARAGRAPH)))
        room -= min(len(block.text), LONGEST_PARAGRAPH) if block.kind == "prose" else 0
    return blocks


def _mark(line: Line, boilerplate: frozenset[str]) -> _Marked:
    text = line.text
    if line.setting in _BY_SETTING:
        return _Marked(line, _BY_SETTING[line.setting])
    if line.setting in ("code", "indented"):
        kind = _listing_kind(line)
        return _Marked(line, "template" if kind == "code" and _is_attached(text, boilerplate) else kind)
    is_learned = bool(boilerplate) and fingerprint(text) in boilerplate
    is_heading = (
        line.setting == "heading" and (text.count(" ") < 6 or text[-1] in "?:" or is_learned) and not cues.is_log(text)
    )
    if is_heading or (not line.marker and cues.is_label(text, all(run.is_bold for run in line.runs))):
        return _Marked(line, "template", cues.topic_of(text), is_heading=True)
    if line.is_numbered and line.marker:
        return _Marked(line, "steps")
    kind = _text_kind(line)
    if kind == "prose" and is_learned:
        return _Marked(line, "template")
    # Markdown folds an outcome written right under a list into its last item.
    is_step = kind == "prose" and line.is_numbered and not cues.OUTCOME.match(text)
    return _Marked(line, "steps" if is_step else kind)


def _is_attached(listing: str, boilerplate: frozenset[str]) -> bool:
    """Whether it is one that a reporting tool adds to everybody's report, such as a list of settings."""
    lines = listing[:4000].split("\n", _ATTACHED_LINES)[:_ATTACHED_LINES]
    is_uniform = (
        len(lines) == _ATTACHED_LINES and bool(boilerplate) and not any(line.endswith((";", "{")) for line in lines)
    )
    return is_uniform and 3 * sum(fingerprint(line) in boilerplate for line in lines) >= 2 * len(lines)


def _listing_kind(line: Line) -> Kind:
    if cues.code_is_log(line.text):
        return "log"
    lines = line.text[:4000].splitlines()
    if sum(map(cues.is_environment, lines)) * 2 > len(lines):
        return "environment"
    is_prose = line.setting == "indented" and all(cues.is_wordy(text) for text in lines if text.strip())
    return "prose" if is_prose else "code"


def _text_kind(line: Line) -> Kind:
    text = line.text
    if cues.is_form_line(text):
        return "template"
    if cues.is_log(text):
        return "log"
    if cues.ADDRESS.fullmatch(text):
        return "link"
    if cues.is_environment(text):
        return "environment"
    is_all_code = len(line.runs) == 1 and line.runs[0].is_code
    if is_all_code and cues.is_error(text):
        return "log"
    return "code" if is_all_code or cues.is_code(text) else "prose"


def _mark_mail(marked: list[_Marked], markdown: str) -> None:
    """A mailed reply ends with a signature, then the history that it answers."""
    rule = _SIGNATURE_RULE.search(markdown) if "-- " in markdown else None
    own = []
    for at, item in enumerate(marked):
        text = item.line.text[: cues.LOOK]
        if item.line.setting not in ("text", "heading"):
            continue
        if cues.MAIL_HISTORY.match(text):
            for rest in marked[at:]:
                rest.kind = "quote"
            break
        if cues.QUOTE_INTRO.match(text):
            item.kind = "quote"
        else:
            own.append(item)
    ending = own[-_SIGNATURE_LINES:]
    for at, item in enumerate(ending):
        is_after_rule = rule and item.line.start >= rule.start() and item.kind == "prose"
        if is_after_rule or cues.SIGN_OFF.match(item.line.text):
            for rest in ending[at:]:
                # A postscript is still worth reading.
                if rest.line.text.upper().startswith(("PS", "P.S", "EDIT", "UPDATE")):
                    return
                rest.kind = "signature"
            return


def _mend_listings(marked: list[_Marked]) -> None:
    """An unfenced log or program has odd lines that look like neither."""
    for before, item, after in zip(marked, marked[1:], [*marked[2:], None], strict=False):
        if before.kind not in ("log", "code") or before.line.setting != "text" or item.line.setting != "text":
            continue
        if item.kind in ("prose", "code", "environment") and before.line.passage == item.line.passage:
            is_enclosed = after and after.kind == before.kind and after.line.passage == item.line.passage
            if is_enclosed or not (cues.is_wordy(item.line.text) or item.line.text[-1] in ".?!:。"):
                item.kind = before.kind


def _mark_typed_steps(marked: list[_Marked]) -> None:
    """Numbers that Markdown does not take for a list, such as "1.Open", "1-" or "Step 1:"."""
    numbered = [
        (item, int(found[1] or found[2]))
        for item in marked
        if item.kind in ("prose", "steps")
        and not item.line.marker
        and (found := cues.STEP_NUMBER.match(item.line.text))
    ]
    numbers = {number for _, number in numbered}
    for item, number in numbered:
        if numbers & {number - 1, number + 1}:
            item.kind = "steps"


def _follow_headings(marked: list[_Marked]) -> None:
    topic: Topic | None = None
    first: Line | None = None
    for item in marked:
        line = item.line
        if item.is_heading:
            topic, first = item.topic, None
            continue
        if item.kind in ("prose", "steps", "environment"):
            first = first or line
            is_first = line.passage == first.passage or (line.list_id and line.list_id == first.list_id)
            if item.kind == "prose":
                item.kind = _kind_under(topic, line, bool(is_first))
            is_list_over = topic == "steps" and first.marker and not is_first
            if item.kind == "prose" and (topic in ("environment", "error") or is_list_over):
                topic = None
        item.topic = topic


def _kind_under(topic: Topic | None, line: Line, is_first: bool) -> Kind:
    if topic == "steps" and line.marker and len(line.text) < _SHORT_STEP:
        return "steps"
    is_terse = len(line.text) < 120 and line.text[-1] != ":" and not cues.is_wordy(line.text)
    if topic == "environment" and (line.setting == "row" or is_terse):
        return "environment"
    return "template" if topic == "form" and is_first and line.list_id else "prose"


def _block_identity(item: _Marked) -> tuple[Kind, Topic | None, int]:
    """Paragraphs, fences and pictures each stand alone; other lines join their like."""
    stands_alone = item.kind in ("prose", "image") or item.line.setting == "code" or item.is_heading
    return (
        item.kind,
        item.topic,
        item.line.start if item.kind == "image" else item.line.passage * stands_alone,
    )


def _block(run: list[_Marked], room: int) -> Block:
    """Prose gives the sentences of its first `room` characters."""
    kind, lines = run[0].kind, [item.line for item in run]
    parts: tuple[Sentence, ...] = ()
    text = "\n".join(line.text for line in lines)
    if kind == "prose":
        parts = tuple(sentences.split(lines)) if len(text) <= room else _first_sentences(lines, room)
    elif kind == "environment":
        parts = tuple(Sentence(line.text, line.start, line.end) for line in lines)
    elif kind == "steps":
        parts = tuple(_steps(lines))
        text = "\n".join(f"{step.marker} {step.text}" for step in parts)
    return Block(kind, text, lines[0].start, lines[-1].end, run[0].topic, parts)


def _first_sentences(lines: list[Line], room: int) -> tuple[Sentence, ...]:
    kept = []
    for line in lines:
        if room <= 0:
            break
        kept.append(line.opening(room))
        room -= len(line.text) + 1
    found = tuple(sentences.split(kept)) if kept else ()
    # The last may be cut short, and is kept only as the start of a dump that has no stops.
    return found[:-1] or tuple(sentence for sentence in found if len(sentence.text) > LONGEST_PARAGRAPH / 2)


def _steps(lines: list[Line]) -> Iterator[Sentence]:
    items: list[list[Line]] = []
    for line in lines:
        if not items or line.marker or cues.STEP_NUMBER.match(line.text):
            items.append([])
        items[-1].append(line)
    for item in items:
        stretch = sentences.joined(item)
        start, marker = 0, item[0].marker or "  "
        if not item[0].marker and (typed := cues.STEP_NUMBER.match(stretch.text)):
            start, marker = typed.end(), f"{typed[1] or typed[2]}."
        if step := sentences.excerpt(stretch, start, len(stretch.text), marker):
            yield step
