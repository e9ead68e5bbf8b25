"""Atlassian's document format, the tree that version 3 of Jira's API gives for text, rewritten as Markdown."""

from itertools import groupby
from typing import Any

from issuefold.errors import BadRecordError
from issuefold.trackers import markup
from issuefold.trackers.dates import moment
from issuefold.trackers.entry import Record, line, records, text
from issuefold.trackers.limits import MAX_NESTING

_INLINE = {"text", "hardBreak", "mention", "emoji", "inlineCard", "status", "date", "mediaInline", "placeholder"}
_MARKS = {"em": "*", "strong": "**", "strike": "~~"}
_LISTS = {"bulletList", "orderedList", "taskList", "decisionList"}


def to_markdown(document: Record) -> str:
    level = [document]
    for _ in range(MAX_NESTING):
        if not (level := [child for node in level for child in _children(node)]):
            return text(_blocks(document))
    raise BadRecordError(f"a post is nested deeper than the limit of {MAX_NESTING} levels")


def _children(node: Record) -> list[Record]:
    return records(node.get("content"))


def _blocks(node: Record, between: str = "\n\n") -> str:
    """What a node holds. That is also how a node of an unknown type is shown."""
    parts: list[str] = []
    for is_inline, run in groupby(_children(node), lambda child: child.get("type") in _INLINE or "text" in child):
        nodes = list(run)
        parts += [_inline(nodes)] if is_inline else map(_block, nodes)
    return between.join(filter(None, parts))


def _block(node: Record) -> str:
    kind, attrs = node.get("type"), node.get("attrs") or {}
    if kind == "heading":
        return f"{'#' * min(int(attrs.get('level') or 1), 6)} {line(_blocks(node))}"
    if kind == "codeBlock":
        return markup.fenced("".join(text(child.get("text")) for child in _children(node)), line(attrs.get("language")))
    if kind == "blockquote":
        return markup.quoted(_blocks(node))
    if kind in _LISTS:
        return _list(node, int(attrs.get("order") or 1) if kind == "orderedList" else None)
    if kind == "table":
        return _table(node)
    if kind == "rule":
        return "---"
    if kind == "media":
        return _media(attrs)
    heading = line(attrs.get("title") or attrs.get("url"))
    return "\n\n".join(filter(None, (markup.literal(heading), _blocks(node))))


def _list(node: Record, first: int | None) -> str:
    items = []
    for at, item in enumerate(_children(node)):
        state = (item.get("attrs") or {}).get("state")
        box = {"TODO": "[ ] ", "DONE": "[x] "}.get(state or "", "")
        is_flat = all(child.get("type") in _LISTS for child in _children(item)[1:])
        inside = _block(item) if item.get("type") in _LISTS else _blocks(item, "\n" if is_flat else "\n\n")
        items.append(markup.list_item("-" if first is None else f"{first + at}.", box + inside))
    return "\n".join(items)


def _table(node: Record) -> str:
    rows = [[_blocks(cell) for cell in _children(row)] for row in _children(node)]
    if any("```" in cell for row in rows for cell in row):
        # A Markdown cell is one line, which would ruin the code.
        return "\n\n".join(cell for row in rows for cell in row if cell)
    return markup.table(rows)


def _media(attrs: Record) -> str:
    where = line(attrs.get("url") or attrs.get("alt") or attrs.get("id"))
    return f"![](<{where.replace('<', '').replace('>', '')}>)"


def _inline(nodes: list[Record]) -> str:
    # An editor splits one run of text into several nodes, even inside a word.
    runs = groupby(nodes, lambda node: node.get("marks") or [])
    words = "".join(_marked("".join(map(_words, run)), records(marks)) for marks, run in runs)
    # Indentation would make code.
    return "\n".join(part.strip() for part in words.split("\n")).strip()


def _words(node: Record) -> str:
    kind, attrs = node["type"], node.get("attrs") or {}
    if kind == "hardBreak":
        return "\n"
    if kind == "mention":
        return "@" + line(attrs.get("text") or attrs.get("id")).removeprefix("@")
    if kind == "date":
        return f"{when:%Y-%m-%d}" if (when := moment(attrs.get("timestamp"))) else ""
    if kind == "mediaInline":
        return _media(attrs)
    if kind == "inlineCard":
        return f"<{url}>" if (url := line(attrs.get("url"))) else ""
    if kind == "placeholder":
        return ""
    return text(node.get("text") or attrs.get("text") or attrs.get("shortName"))


def _marked(words: str, marks: list[Record]) -> str:
    attrs: dict[str, Any] = {mark["type"]: mark.get("attrs") or {} for mark in marks}
    shown = markup.code_span(words) if "code" in attrs and words.strip() else markup.literal(words)
    for kind, sign in _MARKS.items():
        shown = markup.wrapped(shown, sign, sign) if kind in attrs else shown
    if (href := line(attrs.get("link", {}).get("href"))) and href != words.strip():
        return markup.wrapped(shown, "[", f"]({href.replace(' ', '%20').replace(')', '%29').replace('(', '%28')})")
    return shown
