"""Jira's wiki markup, rewritten as Markdown that displays the same words."""

import re

from issuefold.trackers import html_markup
from issuefold.trackers.markup import code_span, fenced

# Each pattern and alternative starts with a plain character, which lets the search skip ahead.
_VERBATIM = re.compile(r"\{(?<!\{\{)(code|noformat|html)(?::([^}\n]{0,200}))?\}", re.I | re.ASCII)
_CLOSING = {macro: re.compile(rf"\{{{macro}\}}", re.I) for macro in ("code", "noformat", "html")}
_DECORATION = re.compile(r"\{(?:color|anchor)(?::[^}\n]{0,200})?\}", re.I)
_PANEL = re.compile(r"\{panel(?::[^}\n]{0,200})?\}", re.I)
_HEADING = re.compile(r"h([1-6])\.\s*")
_ITEM = re.compile(r"([*#]{1,8}|-)\s+(?=\S)")
_CELL_BORDER = re.compile(r"\|\|?")
_BLOCK_STARTS = "*#-|hb"
_MAY_BE_BLOCK = re.compile(r"\n(?:[*#|-]|h[1-6]\.|bq\.)")
_INLINE = re.compile(
    r"\{\{(?P<code>[^\n{].{0,300}?)\}\}(?!\})"
    r"|\[~(?P<user>[^\]\[]{1,100})\]"
    r"|\[(?:(?P<label>[^\]\[|]{0,300})\|)?(?P<target>(?:https?|mailto):[^\]\[|\s]{1,2000})(?:\|[\w-]+)?\]"
    r"|!(?P<image>[^!|\s][^!|]{0,300}\.(?i:png|jpe?g|gif|bmp|webp))(?:\|[^!]{0,200})?!"
    r"|https?://\S+"
    r"|\*(?<![\w*]\*)(?P<bold>[^\s*](?:[^*]{0,300}[^\s*])?)\*(?![\w*])"
    r"|\\\\(?!\S)"
    r"|<(?=[A-Za-z/!])"
    r"|__(?<!\w__)(?=\w)"
    r"|`[^`]{1,300}`"
)
_WRITTEN_AS = {"\\\\": "\n", "<": "\\<", "__": "\\_\\_"}


def to_markdown(markup: str) -> str:
    if "\r" in markup:
        markup = markup.replace("\r\n", "\n")
    if "{" not in markup:
        return _lines(markup.strip())
    parts = []
    at = 0
    while opening := _VERBATIM.search(markup, at):
        macro = opening[1].lower()
        closing = _CLOSING[macro].search(markup, opening.end())
        inside = markup[opening.end() : closing.start() if closing else None]
        parts.append(_prose(markup[at : opening.start()]))
        language = (opening[2] or "").partition("|")[0].strip()
        parts.append(html_markup.from_macro(inside) if macro == "html" else fenced(inside, language))
        at = closing.end() if closing else len(markup)
    parts.append(_prose(markup[at:]))
    return "\n\n".join(filter(None, parts))


def _prose(markup: str) -> str:
    if "{" not in markup:
        return _lines(markup.strip())
    pieces = map(str.strip, _PANEL.sub("\n\n", _DECORATION.sub("", markup)).split("{quote}"))
    return "\n\n".join(_lines(piece, "> " * (number % 2)) for number, piece in enumerate(pieces) if piece)


def _lines(markup: str, margin: str = "") -> str:
    if not (margin or "\n" in markup or markup[:1] in _BLOCK_STARTS):
        return _inline(markup)
    # Indentation means nothing in Jira, but makes code in Markdown.
    lines = list(map(str.strip, markup.split("\n")))
    markup = "\n".join(lines)
    if _MAY_BE_BLOCK.search("\n" + markup):
        lines = _blocks(lines)
    elif _may_be_inline(markup):
        lines = list(map(_inline, lines))
    elif not margin:
        return markup
    return margin + f"\n{margin}".join(lines)


def _blocks(written: list[str]) -> list[str]:
    lines: list[str] = []
    counts: list[int] = []
    in_table = False
    for line in written:
        is_row = False
        if not line:
            counts = []
            lines.append(line)
        elif line[0] not in _BLOCK_STARTS:
            lines.append(_inline(line))
        elif item := _ITEM.match(line):
            depth = len(item[1])
            counts = (counts + [0] * depth)[:depth]
            counts[-1] += 1
            marker = f"{counts[-1]}." if item[1][-1] == "#" else "-"
            indent = "    " * sum(map(bool, counts[:-1]))
            lines.append(f"{indent}{marker} {_inline(line[item.end() :])}")
        elif heading := _HEADING.match(line):
            counts = []
            lines.append(f"{'#' * int(heading[1])} {_inline(line[heading.end() :])}")
        elif line.startswith("bq. "):
            lines += ["> " + _inline(line[4:]), ""]
        elif is_row := len(line) > 1 and line[0] == line[-1] == "|":
            cells = _CELL_BORDER.split(_inline(line))[1:-1]
            row = "|" + "|".join(cells) + "|"
            lines += [row] if in_table else ["", row, "|" + "-|" * len(cells)]
        elif line.startswith("----") and not line.strip("-"):
            lines += ["", "---"]
        else:
            lines.append(_inline(line))
        in_table = is_row
    return lines


def _may_be_inline(words: str) -> bool:
    """Many times quicker than the pattern, and most text has no markup."""
    return (
        "[" in words or "*" in words or "<" in words or "!" in words or "{{" in words or "__" in words or "\\" in words
    )


def _inline(line: str) -> str:
    return _INLINE.sub(_inline_markdown, line) if _may_be_inline(line) else line


def _inline_markdown(found: re.Match[str]) -> str:
    if code := found["code"]:
        return code_span(code)
    if found["user"]:
        return "@" + found["user"]
    if found["target"]:
        return f"[{found['label']}]({found['target']})" if found["label"] else found["target"]
    if found["image"]:
        return f"![](<{found['image']}>)"
    if found["bold"]:
        return f"**{_inline(found['bold'])}**"
    return _WRITTEN_AS.get(found[0], found[0])
