"""The pieces of Markdown that every tracker's text is rewritten with."""

import html
import re
from collections.abc import Sequence

from issuefold.issue import code_fence
from issuefold.trackers.limits import MAX_LIST_ITEMS, post

_TAGS = (
    "a|b|blockquote|br|center|code|d[dlt]|details|div|em|font|h[1-6r]|i|img|ins|kbd|li|[ou]l|p|picture|pre|samp"
    "|script|small|source|span|strong|style|su[bp]|summary|t[dhrt]|table|tbody|textarea|thead|u|video"
)
_MISREAD = re.compile(
    r"(?=[`<&\\*#h])(?:(?P<kept>`[^`\n]{1,300}`|https?://\S+)"
    rf"|<(?=!--|/?(?i:{_TAGS})[\s/>])|&(?=#?\w{{1,10}};)|\\(?=[!-/:-@\[-`{{-~]|$)|(?<=\w)\*(?=\w)|^#(?=#{{0,5}} ))",
    re.M,
)
_MAY_BE_MISREAD = re.compile(r"[<&\\*#]")
_PICTURE = re.compile(
    r"""(?:!\[[^\[\]]{0,300}\]\(\s{0,9}<?|<img\s[^<>]{0,500}?\bsrc\s?=\s?["']?)(https?://[^\s<>"'()]{1,2000})""", re.I
)


def literal(words: str) -> str:
    """Escapes only what Markdown would swallow, so that the stored body still reads as it was written."""
    if not _MAY_BE_MISREAD.search(words):
        return words
    return _MISREAD.sub(lambda found: found["kept"] or "\\" + found[0], words)


def from_plain(words: str) -> str:
    """Plain text, in which people indent and fence code as they would in Markdown."""
    lines = words.replace("\r\n", "\n").strip("\n").rstrip().split("\n")
    is_fenced = is_indented = False
    for at, line in enumerate(lines):
        is_fenced ^= line.startswith("```")
        is_indented = line.startswith(("    ", "\t")) and (is_indented or not at or not lines[at - 1].strip())
        lines[at] = line if is_fenced or is_indented else literal(line)
    return "\n".join(lines)


def fenced(code: str, language: str = "") -> str:
    fence = code_fence(code)
    lines = code.strip("\n")
    return f"{fence}{language if language.isalnum() else ''}\n{lines}\n{fence}"


def code_span(code: str) -> str:
    return f"`` {code} ``" if "`" in code else f"`{code}`"


def wrapped(words: str, before: str, after: str) -> str:
    """Marks that touch a space are no marks, so the spaces go outside."""
    core = words.strip()
    return f"{words[: words.index(core)]}{before}{core}{after}{words[len(words.rstrip()) :]}" if core else words


def quoted(block: str) -> str:
    return post("\n".join(f"> {line}" if line else ">" for line in block.split("\n")))


def list_item(marker: str, block: str) -> str:
    first, *rest = block.split("\n")
    return post("\n".join([f"{marker} {first}", *(line and " " * (len(marker) + 1) + line for line in rest)]))


def table(rows: Sequence[Sequence[str]]) -> str:
    lines = ["| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in row) + " |" for row in rows]
    if lines:
        # Cells beyond the first row's count would not be shown.
        width = max(map(len, rows))
        lines[:1] = [lines[0] + " |" * (width - len(rows[0])), "|" + " --- |" * width]
    return "\n".join(lines)


def pictures_in(body: str) -> tuple[str, ...]:
    """The web addresses of the pictures that a body shows."""
    if not ("![" in body or "<img" in body or "<IMG" in body):
        return ()
    return tuple(dict.fromkeys(html.unescape(url) for url in _PICTURE.findall(body)[:MAX_LIST_ITEMS]))
