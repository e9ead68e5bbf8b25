"""Jira's wiki markup, rewritten as Markdown that displays the same words."""

import re

from issuefold.issue import code_fence

_VERBATIM = re.compile(r"(?<!\{)\{(code|noformat|html)(?::([^}\n]{0,200}))?\}", re.I)
_DECORATION = re.compile(r"\{(?:color|anchor)(?::[^}\n]{0,200})?\}", re.I)
_PANEL = re.compile(r"\{panel(?::[^}\n]{0,200})?\}", re.I)
_HEADING = re.compile(r"h([1-6])\.\s*")
_ITEM = re.compile(r"([*#]{1,8}|-)\s+(?=\S)")
_CELL_BORDER = re.compile(r"\|\|?")
_INLINE = re.compile(
    r"(?=[{\[!h*\\<_`])(?:"
    r"\{\{(?P<code>[^\n{].{0,300}?)\}\}(?!\})"
    r"|\[~(?P<user>[^\]\[]{1,100})\]"
    r"|\[(?:(?P<label>[^\]\[|]{0,300})\|)?(?P<target>(?:https?|mailto):[^\]\[|\s]{1,2000})(?:\|[\w-]+)?\]"
    r"|!(?P<image>[^!|\s][^!|]{0,300}\.(?i:png|jpe?g|gif|bmp|webp))(?:\|[^!]{0,200})?!"
    r"|(?P<url>https?://\S+)"
    r"|(?<![\w*])\*(?P<bold>[^\s*](?:[^*]{0,300}[^\s*])?)\*(?![\w*])"
    r"|(?P<break>\\\\(?!\S))"
    r"|(?P<literal><(?=[A-Za-z/!])|(?<!\w)__(?=\w))"
    r"|(?P<ticks>`[^`]{1,300}`))"
)


def to_markdown(markup: str) -> str:
    markup = markup.replace("\r\n", "\n")
    parts = []
    at = 0
    while opening := _VERBATIM.search(markup, at):
        macro = opening[1].lower()
        closing = re.compile(rf"\{{{macro}\}}", re.I).search(markup, opening.end())
        inside = markup[opening.end() : closing.start() if closing else None]
        parts.append(_prose(markup[at : opening.start()]))
        parts.append(_from_html(inside) if macro == "html" else _fenced(inside, opening[2] or ""))
        at = closing.end() if closing else len(markup)
    parts.append(_prose(markup[at:]))
    return "\n\n".join(filter(None, parts))


def _from_html(html: str) -> str:
    from markdownify import markdownify

    # HTML's own line ends mean nothing, and would cut sentences in two.
    return markdownify(html, heading_style="ATX", escape_misc=True, wrap=True, wrap_width=None).strip()


def _fenced(code: str, options: str) -> str:
    language = options.partition("|")[0].strip()
    fence = code_fence(code)
    lines = code.strip("\n")
    return f"{fence}{language if language.isalnum() else ''}\n{lines}\n{fence}"


def _prose(markup: str) -> str:
    pieces = _PANEL.sub("\n\n", _DECORATION.sub("", markup)).split("{quote}")
    converted = (
        "\n".join(("> " if number % 2 else "") + line for line in _lines(piece.strip()))
        for number, piece in enumerate(pieces)
        if piece.strip()
    )
    return "\n\n".join(converted)


def _lines(markup: str) -> list[str]:
    lines = []
    counts: list[int] = []
    in_table = False
    for written in markup.split("\n"):
        # Indentation means nothing in Jira, but makes code in Markdown.
        line = written.strip()
        is_row = len(line) > 1 and line[0] == line[-1] == "|"
        if item := _ITEM.match(line):
            depth = len(item[1])
            counts = (counts + [0] * depth)[:depth]
            counts[-1] += 1
            marker = f"{counts[-1]}." if item[1][-1] == "#" else "-"
            indent = "    " * sum(map(bool, counts[:-1]))
            lines.append(f"{indent}{marker} {_inline(line[item.end() :])}")
        elif heading := _HEADING.match(line):
            lines.append(f"{'#' * int(heading[1])} {_inline(line[heading.end() :])}")
        elif line.startswith("bq. "):
            lines += ["> " + _inline(line[4:]), ""]
        elif is_row:
            cells = _CELL_BORDER.split(_inline(line))[1:-1]
            row = "|" + "|".join(cells) + "|"
            lines += [row] if in_table else ["", row, "|" + "-|" * len(cells)]
        elif line.startswith("----") and not line.strip("-"):
            lines += ["", "---"]
        else:
            lines.append(_inline(line))
        if not item and (not line or _HEADING.match(line)):
            counts = []
        in_table = is_row
    return lines


def _inline(line: str) -> str:
    return _INLINE.sub(_inline_markdown, line)


def _inline_markdown(found: re.Match[str]) -> str:
    if code := found["code"]:
        return f"`` {code} ``" if "`" in code else f"`{code}`"
    if found["user"]:
        return "@" + found["user"]
    if found["target"]:
        return f"[{found['label']}]({found['target']})" if found["label"] else found["target"]
    if found["image"]:
        return f"![](<{found['image']}>)"
    if found["bold"]:
        return f"**{_inline(found['bold'])}**"
    if found["literal"]:
        return "".join("\\" + mark for mark in found["literal"])
    return "\n" if found["break"] else found[0]
