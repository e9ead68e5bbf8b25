"""Lays Markdown, and the HTML that people mix into it, out as displayed lines."""

import html
import re
from collections.abc import Sequence
from typing import Any

import pyromark

from issuefold.text.lines import Line, Run, Setting

_PARSER = pyromark.Markdown(
    options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_TASKLISTS | pyromark.Options.ENABLE_STRIKETHROUGH
)
_HTML = re.compile(r"<!--|<(/?)([A-Za-z][A-Za-z0-9]*)(?:\s[^<>]{0,2000})?/?>|\n|&#?\w{1,10};")
_SOURCE = re.compile(r"""\bsrc=["']?([^"'\s>]+)""")
_END_OF = {name: re.compile(rf"</{name}>|\Z", re.I) for name in ("pre", "script", "style")}
_BREAKING_TAGS = {"br", "p", "div", "tr", "table", "details", "hr", "ul", "ol", "li", "dl", "dt", "dd", "pre"}
_HEADING_TAGS = {"summary", "h1", "h2", "h3", "h4", "h5", "h6"}
_SILENT_TAGS = {
    "a", "b", "i", "u", "em", "strong", "span", "code", "tt", "kbd", "sub", "sup", "font", "small",
    "center", "tbody", "thead", "video", "source", "picture", "ins", "samp",
}  # fmt: skip
_MAX_INDENT = 6
# Each line, cell, tag and span costs time and memory. The most in 230,000 real posts was 62,000, in a pasted dump.
MOST_PARTS = 100_000


def displayed_lines(source: str) -> list[Line]:
    """What follows the first `MOST_PARTS` parts is left out. A code block is one, whatever its length."""
    layout = _Layout(source)
    place = _character_offsets(source)
    events: Any = _PARSER.events_with_range(source)
    for event, span in events:
        start, end = place[span["start"]], place[span["end"]]
        if isinstance(event, str):
            layout.end_line()
        else:
            ((name, value),) = event.items()
            layout.take(name, value, start, end)
        if not layout.has_room():
            break
    layout.end_line()
    return layout.lines


def _character_offsets(source: str) -> Sequence[int]:
    """The parser counts UTF-8 bytes."""
    if source.isascii():
        return range(len(source) + 1)
    import numpy as np

    begins_character = np.frombuffer(b"\0" + source.encode(), np.uint8) & 0xC0 != 0x80
    return (np.cumsum(begins_character, dtype=np.int32) - 1).data


class _Layout:
    def __init__(self, source: str) -> None:
        self.lines: list[Line] = []
        self._source = source
        self._runs: list[Run] = []
        self._setting: Setting = "text"
        self._passage = 0
        self._skip_to = 0
        self._opened_at: int | None = None
        self._bold = 0
        self._quotes = 0
        self._next_numbers: list[int | None] = []
        self._list_id = 0
        self._marker = ""
        self._code: list[str] | None = None
        self._parts = 0

    def has_room(self) -> bool:
        """Counts one more part."""
        self._parts += self._code is None
        return self._code is not None or self._parts < MOST_PARTS

    def take(self, name: str, value: Any, start: int, end: int) -> None:
        if name == "Text":
            if self._code is not None:
                self._code.append(value)
            else:
                self._add(value, start, end)
        elif name in ("Start", "End"):
            tag, detail = (value, None) if isinstance(value, str) else next(iter(value.items()))
            (self._open if name == "Start" else self._close)(tag, detail, start, end)
        elif name == "Code":
            self._add(value, start, end, is_code=True)
        elif name == "InlineHtml":
            self._html(start, end)
        elif name == "TaskListMarker":
            self._setting = "checkbox"

    def end_line(self) -> None:
        runs, self._runs, self._opened_at = self._runs, [], None
        if runs and (text := "".join(run.text for run in runs).strip()):
            self._emit(runs, text, self._setting)

    def _emit(self, runs: list[Run], text: str, setting: Setting) -> None:
        line = Line(runs, text, "quote" if self._quotes else setting, self._passage)
        if self._next_numbers:
            line.list_id, line.is_numbered = self._list_id, self._next_numbers[0] is not None
            if setting == "text":
                line.marker, self._marker = self._marker, ""
        self.lines.append(line)

    def _emit_whole(self, text: str, setting: Setting, start: int, end: int) -> None:
        if start >= self._skip_to and text.strip():
            self._emit([Run(text, start, end, start, end)], text, setting)
        self._skip_to = max(end, self._skip_to)

    def _end_passage(self, next_setting: Setting = "text") -> None:
        self.end_line()
        self._passage += 1
        self._setting = next_setting

    def _add(self, text: str, start: int, end: int, *, is_code: bool = False) -> None:
        if start >= self._skip_to and text:
            outer = start if self._opened_at is None else self._opened_at
            self._runs.append(Run(text, start, end, outer, end, is_code, self._bold > 0))
            self._opened_at = None

    def _open(self, tag: str, detail: Any, start: int, end: int) -> None:
        if tag in ("Emphasis", "Strong", "Link", "Strikethrough"):
            self._open_span(tag, start, end)
        elif tag == "Image":
            self._emit_whole(detail["dest_url"] or "image", "image", start, end)
        elif tag == "TableCell":
            self._add(" | " * bool(self._runs), start, start)
        elif tag in ("TableHead", "TableRow"):
            self._end_passage("row")
        elif tag == "Heading":
            # A line of dashes under a paragraph is a rule or a signature more often than a heading.
            is_meant = self._source[start] == "#" or (end - start < 90 and self._source.count("\n", start, end) < 3)
            self._end_passage("heading" if is_meant else "text")
        elif tag == "CodeBlock":
            self._end_passage("indented" if detail == "Indented" else "code")
            self._code = []
        elif tag != "Paragraph" or self._setting != "checkbox":
            self._end_passage()
            self._open_container(tag, detail, start, end)

    def _open_container(self, tag: str, detail: Any, start: int, end: int) -> None:
        if tag == "HtmlBlock":
            self._html(start, end)
            # The block's indentation follows as text of its own.
            self._skip_to = max(end, self._skip_to)
        elif tag == "BlockQuote":
            self._quotes += 1
        elif tag == "List":
            self._list_id += not self._next_numbers
            self._next_numbers.append(detail)
        elif tag == "Item":
            number = self._next_numbers[-1]
            indent = "   " * min(len(self._next_numbers) - 1, _MAX_INDENT)
            self._marker = indent + ("-" if number is None else f"{number}.")
            self._next_numbers[-1] = None if number is None else number + 1

    def _open_span(self, tag: str, start: int, end: int) -> None:
        written = self._source[start : min(end, start + 200)]
        if tag == "Strikethrough" and written.startswith("~~"):
            # Struck-out words were taken back.
            self._end_passage(self._setting)
            self._skip_to = max(end, self._skip_to)
        elif tag == "Strikethrough" or (written.startswith("__") and written.isidentifier()):
            # __init__ and ~T~ are code, whatever Markdown makes of them.
            if start >= self._skip_to:
                self._add(self._source[start:end].replace("\r", " ").replace("\n", " "), start, end)
            self._skip_to = max(end, self._skip_to)
        elif self._opened_at is None and start >= self._skip_to:
            self._opened_at = start
        self._bold += tag == "Strong"

    def _close(self, tag: str, _detail: Any, start: int, end: int) -> None:
        if tag in ("Emphasis", "Strong", "Link"):
            self._bold -= tag == "Strong"
            if self._runs:
                self._runs[-1].outer_end = max(end, self._runs[-1].outer_end)
        elif tag == "CodeBlock":
            code, self._code = "".join(self._code or ()), None
            self._emit_whole(code.rstrip().lstrip("\n"), self._setting, start, end)
            self._end_passage()
        elif tag not in ("Image", "TableCell", "Strikethrough"):
            self._end_passage()
            self._quotes -= tag == "BlockQuote"
            if tag == "List":
                self._next_numbers.pop()

    def _html(self, start: int, end: int) -> None:
        at = max(start, self._skip_to)
        while at < end and self.has_room():
            found = _HTML.search(self._source, at, end)
            upto = found.start() if found else end
            self._add(self._source[at:upto].rstrip("\r"), at, upto)
            if not found:
                return
            if found[0] == "<!--":
                close = self._source.find("-->", found.end() - 2, end)
                stop = end if close < 0 else close + 3
                self._emit_whole(self._source[upto:stop], "hint", upto, stop)
            elif found[2]:
                self._tag(found[2].lower(), found)
            elif found[0] == "\n":
                self.end_line()
            else:
                self._add(html.unescape(found[0]), *found.span())
            at = max(found.end(), self._skip_to)

    def _tag(self, name: str, tag: re.Match[str]) -> None:
        is_opening = not tag[1]
        if name in _END_OF and is_opening and (close := _END_OF[name].search(self._source, tag.end())):
            self._end_passage()
            inside = self._source[tag.end() : close.start()].strip().removeprefix("<code>").removesuffix("</code>")
            self._emit_whole(html.unescape(inside).replace("\r", "").strip("\n"), "code", tag.start(), close.end())
        elif name == "img":
            address = _SOURCE.search(tag[0])
            self._emit_whole(address[1] if address else "image", "image", *tag.span())
        elif name in _HEADING_TAGS:
            self._end_passage("heading" if is_opening else "text")
        elif name in _BREAKING_TAGS or name == "blockquote":
            self._end_passage("quote" if name == "blockquote" and is_opening else "text")
        elif name in ("td", "th"):
            self._setting = "row"
            self._add(" | " * (is_opening and bool(self._runs)), tag.start(), tag.start())
        elif name not in _SILENT_TAGS or tag[2] in ("A", "B", "I", "U"):
            # Vec<T> is no tag.
            self._add(tag[0], *tag.span())
