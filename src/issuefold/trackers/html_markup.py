"""HTML rewritten as Markdown: what Jira renders for its XML export, and what people put in its {html} macro."""

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from issuefold.errors import BadRecordError
from issuefold.trackers import markup
from issuefold.trackers.limits import MAX_NESTING

if TYPE_CHECKING:
    from lxml.etree import HTMLParser
    from lxml.etree import _Element as Element

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_PARAGRAPHS = {"p", "div", "section", "article", "dl", "dt", "dd"}
# Space beside their tags is not displayed.
_BLOCKS = _HEADINGS | _PARAGRAPHS | {"blockquote", "ol", "ul", "li", "pre", "table", "tr", "td", "th"}
_SIGNS = {"b": "**", "strong": "**", "i": "*", "em": "*", "del": "~~", "s": "~~"}
_UNSEEN = {"script", "style", "head"}
_LINE_BREAK = "  \n"
_SPACES = re.compile(r"[\t\r\n][\t\r\n ]*| [\t\r\n ]+")
# lxml reads these, but lets nobody write them.
_NOT_XML = re.compile(r"[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PUNCTUATION = re.compile(r"[][\\&<>`~=+|*_]")
_BLOCK_START = re.compile(r"(?<!\S)(?:\d{1,9}(?=[.)](?!\S))|(?=(?:-+|#{1,6})(?!\S)))")
_MAY_START_BLOCK = re.compile(r"[-#.)](?<![^\s\d#-].)(?!\S)")


def from_rendered(html: str) -> str:
    return _Rewriter(markup.literal).whole(html)


def from_macro(html: str) -> str:
    """Here anything at all may be written, so whatever could be Markdown is escaped."""
    return _Rewriter(_escaped).whole(html)


def _escaped(words: str) -> str:
    words = _PUNCTUATION.sub(lambda mark: "\\" + mark[0], words)
    return _BLOCK_START.sub(lambda before: before[0] + "\\", words) if _MAY_START_BLOCK.search(words) else words


@cache
def _parser() -> "HTMLParser[Element]":
    from lxml import etree

    # Without huge_tree, what is nested deeply would be dropped in silence.
    return etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, no_network=True, huge_tree=True)


def _flatten_depths(root: "Element") -> None:
    """Tags that nobody closed can nest very deeply. Past the limit only their words are kept."""
    deepest: list[Element] = root.xpath("*" + "/*" * MAX_NESTING + "[*]")
    for element in deepest:
        element.text = _NOT_XML.sub(" ", " ".join(element.itertext()))
        del element[:]


class _Rewriter:
    def __init__(self, escape: Callable[[str], str]) -> None:
        self._escape = escape
        self._bullet_lists = 0

    def whole(self, html: str) -> str:
        from lxml import etree

        root = etree.fromstring(f"<body>{html}".encode(), _parser())
        if html.count("<") > MAX_NESTING:
            if _parser().error_log.filter_from_fatals():
                # The parser has a limit of its own, and drops all that follows.
                raise BadRecordError("a post's HTML is nested too deeply to be read")
            _flatten_depths(root)
        return self._inside(root).strip()

    def _inside(self, element: "Element") -> str:
        parts: list[str] = []
        words, is_after_block = element.text, element.tag in _BLOCKS
        for child in element:
            is_block = child.tag in _BLOCKS
            if words:
                _join(parts, self._words(words, is_after_block, is_block))
            _join(parts, self._element(child))
            words, is_after_block = child.tail, is_block
        if words:
            _join(parts, self._words(words, is_after_block, element.tag in _BLOCKS))
        return "".join(parts)

    def _words(self, words: str, is_after_block: bool, is_before_block: bool) -> str:
        if (is_after_block or is_before_block) and words.isspace():
            return ""
        # HTML's own line ends mean nothing, and would cut sentences in two.
        words = self._escape(_SPACES.sub(" ", words))
        words = words.lstrip(" ") if is_after_block else words
        return words.rstrip() if is_before_block else words

    def _element(self, element: "Element") -> str:
        tag = str(element.tag)
        if tag == "pre" or (tag == "div" and element.get("class") == "syntaxplugin"):
            # Jira's highlighter makes a table, with a <pre> for each line.
            lines = [_verbatim(pre) for pre in element.iter("pre") if pre is element or tag == "div"]
            code = re.sub(r"\A[ \n]*\n", "", "\n".join(lines)).rstrip(" \n")
            return _paragraph(markup.fenced(code)) if any(lines) else ""
        if tag in _PARAGRAPHS:
            return _paragraph(self._inside(element).strip(" \t\r\n" if tag == "p" else None))
        return self._block(tag, element) if tag in _BLOCKS else self._inline(tag, element)

    def _block(self, tag: str, element: "Element") -> str:
        if tag in ("ul", "ol"):
            return self._list(element)
        if tag == "table" and element.find(".//pre") is None:
            rows = element.xpath("tr | */tr")
            return _paragraph(markup.table([[self._inside(cell) for cell in row] for row in rows]))
        inside = self._inside(element).strip()
        if tag in _HEADINGS:
            return _paragraph(f"{'#' * int(tag[1])} {_SPACES.sub(' ', inside)}")
        if tag == "blockquote":
            return f"\n{markup.quoted(inside)}\n\n" if inside else "\n"
        return _paragraph(inside)

    def _list(self, element: "Element") -> str:
        is_numbered = element.tag == "ol"
        start = element.get("start", "")
        number = int(start) if start.isdecimal() and len(start) < 10 else 1
        bullet = "*+-"[self._bullet_lists % 3]
        self._bullet_lists += not is_numbered
        items = [self._words(element.text or "", True, True)]
        for child in element:
            if child.tag == "li":
                inside = self._inside(child).strip()
                items.append(inside and markup.list_item(f"{number}." if is_numbered else bullet, inside))
                number += 1
            else:
                items.append(self._element(child).strip("\n"))
            items.append(self._words(child.tail or "", True, True))
        self._bullet_lists -= not is_numbered
        listed = "\n".join(filter(None, items))
        return f"\n{listed}" if next(element.iterancestors("li"), None) is not None else _paragraph(listed)

    def _inline(self, tag: str, element: "Element") -> str:
        if tag == "br":
            return _LINE_BREAK
        if tag == "hr":
            return _paragraph("---")
        if tag == "img":
            is_icon = element.get("class") in ("emoticon", "rendericon")
            return "" if is_icon else f"![{element.get('alt', '')}]({_destination(element, 'src')})"
        if tag in ("code", "tt", "kbd", "samp"):
            lines = [_SPACES.sub(" ", line) for line in _verbatim(element).split(_LINE_BREAK)]
            return _marked(_LINE_BREAK.join(lines), markup.code_span)
        inside = "" if tag in _UNSEEN else self._inside(element)
        # Jira strikes out the key of a resolved issue, which takes nothing back.
        if tag in _SIGNS and not (tag == "del" and element.xpath("parent::a")):
            return _marked(inside, lambda words: f"{_SIGNS[tag]}{words}{_SIGNS[tag]}")
        if tag != "a":
            return inside
        target = _destination(element, "href")
        if not target or "user-hover" in element.get("class", ""):
            return inside.strip()
        if inside.strip().replace("\\_", "_") == target:
            return f"<{target}>"
        return _marked(inside, lambda words: f"[{words}]({target})")


def _verbatim(element: "Element") -> str:
    if element.tag == "br":
        return _LINE_BREAK
    inside = (element.text or "") + "".join(_verbatim(child) + (child.tail or "") for child in element)
    return _paragraph(inside.strip(" \t\r\n")) if element.tag == "p" else inside


def _destination(element: "Element", attribute: str) -> str:
    title = element.get("title", "").replace('"', '\\"')
    return element.get(attribute, "") + (f' "{title}"' if title and not element.get("data-issue-key") else "")


def _marked(words: str, mark: Callable[[str], str]) -> str:
    core = words.strip()
    return f"{' ' * words.startswith(' ')}{mark(core)}{' ' * words.endswith(' ')}" if core else ""


def _paragraph(block: str) -> str:
    return f"\n\n{block}\n\n" if block else ""


def _join(parts: list[str], part: str) -> None:
    """Where both neighbours ask for line breaks between them, the larger number holds."""
    if parts and part.startswith("\n") and parts[-1].endswith("\n"):
        before, after = parts[-1].rstrip("\n"), part.lstrip("\n")
        breaks = min(2, max(len(parts[-1]) - len(before), len(part) - len(after)))
        parts[-1], part = before, "\n" * breaks + after
    if part:
        parts.append(part)
