"""Streams the records of an XML export.

Each is cut out of the text and parsed alone. So a broken one costs only itself, and no parser ever sees a DTD, the
only place where an entity could be declared.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO
from xml.etree import ElementTree

from issuefold.errors import BadRecordError, IssuefoldError
from issuefold.trackers.limits import next_read

_LONGEST_MARK = 16
_ROOT = re.compile(r"<!--.*?(?:-->|\Z)|<([A-Za-z][\w:.-]*)([^<>]*)", re.S)
_ENCODING = re.compile(rb"""<\?xml[^<>]*encoding=["']((?:iso-8859|windows)-\d+)""", re.I)
_BASE = re.compile(r"""\burlbase\s*=\s*["']([^"']*)""")
_UNPARSED = {"<![CDATA[": "]]>", "<!--": "-->"}
# XML forbids these, written out or as references, and real exports hold them.
_CONTROLS = bytes(set(range(32)) - set(b"\t\n\r"))
_FORBIDDEN = re.compile(
    rb"(?:\x1b|&#x0*1b;|&#0*27;)\[[\d;]{0,20}m|&#(?:x0*(?:[0-8bcef]|1[\da-f]|fff[ef])|0*(?:[0-8]|1[124-9]|2\d|3[01]));"
    rb"|\xef\xbf[\xbe\xbf]",
    re.I,
)


class Root(NamedTuple):
    """`base` is the address of a Bugzilla."""

    tag: str
    base: str


def declared_encoding(start: bytes) -> str | None:
    found = _ENCODING.match(start)
    return found[1].decode() if found else None


def root_of(start: str) -> Root | None:
    if not start.lstrip().startswith("<"):
        return None
    found = next((found for found in _ROOT.finditer(start) if found[1]), None)
    base = found and _BASE.search(found[2])
    return Root(found[1], base[1] if base else "") if found else None


def parsed(record: bytes) -> ElementTree.Element:
    if b"&#" in record or b"\x1b" in record or b"\xef\xbf" in record:
        record = _FORBIDDEN.sub(b"", record)
    try:
        return ElementTree.fromstring(record.translate(None, _CONTROLS))
    except ElementTree.ParseError as error:
        reason, lines_down = str(error).partition(":")[0], error.position[0] - 1
        raise BadRecordError(f"it is not valid XML ({reason}, {lines_down} lines further down)") from None


def records(stream: TextIO, root: str, tag: str) -> Iterator[tuple[int, str]]:
    """Each `tag` element as it is written, with the line on which it starts."""
    marks = re.compile(rf"<(?:!\[CDATA\[|!--|(?:{tag}|{root})(?=[\s>])|/(?:{tag}|{root})>)")
    buffer, at, line = "", 0, 1
    start: int | None = None
    # `line` is that of the place `counted`.
    counted, awaited, is_whole = 0, None, False
    while more := stream.read(next_read(len(buffer), line)):
        buffer += more
        while True:
            if awaited:
                if (end := buffer.find(awaited, at)) < 0:
                    break
                at, awaited = end + len(awaited), None
            if not (mark := marks.search(buffer, at)):
                break
            at = mark.end()
            if mark[0] in _UNPARSED:
                awaited = _UNPARSED[mark[0]]
                continue
            is_whole = mark[0] == f"</{root}>"
            if start is not None:
                # A record that lacks its end tag stops where the next thing begins.
                line, counted = line + buffer.count("\n", counted, start), start
                yield line, buffer[start : at if mark[0] == f"</{tag}>" else mark.start()]
            start = mark.start() if mark[0] == f"<{tag}" else None
        at = max(at, len(buffer) - _LONGEST_MARK)
        done = at if start is None else start
        line += buffer.count("\n", counted, done)
        buffer, at, counted, start = buffer[done:], at - done, 0, None if start is None else 0
    if not is_whole:
        raise IssuefoldError(f"the XML is cut short at or after line {line}; export it again")
