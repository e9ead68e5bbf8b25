"""A brief as Markdown that can be pasted into a tracker: quoted words ping nobody and format nothing."""

import re

from issuefold.backlog import wording
from issuefold.backlog.results import Brief
from issuefold.issue import code_fence
from issuefold.summarize.brief import Quote

# A code span is the one place where no tracker links a name, an issue or an address.
_LIVE = re.compile(r"(?<![^\s(])([^\s`]{0,200}?(?:@\w|#\d|://|\bwww\.|\bGH-\d)[^\s`]*)")
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$]|^[-+#/=]|(?<=\d)[.)](?= )|@(?=\w)|#(?=\d)")


def as_markdown(brief: Brief) -> str:
    lines = [f"### {_inert(brief.title)}", "", f"{wording.facts(brief)} · {_inert(brief.status)}"]
    for heading, quotes in wording.rows(brief):
        lines += ["", f"**{heading}**" + ("" if quotes else ": none found")]
        lines += [""] * bool(quotes)
        for quote, source in wording.sourced(quotes, brief):
            lines += _quoted(quote, source)
    return wording.printable("\n".join(lines)) + "\n"


def _quoted(quote: Quote, source: wording.Source | None) -> list[str]:
    cited = ""
    if source:
        name = _inert(source.name)
        link = f"[{name}](<{source.url}>)" if source.url else name
        cited = f" ({', '.join([link, *map(_inert, source.notes)])})"
    if not quote.is_code:
        marker = quote.marker if quote.marker.strip() else "-"
        return [f"{marker} {_inert(quote.text)}{cited}"]
    fence = code_fence(quote.text)
    return ["", fence, quote.text, fence, *([cited.strip()] if cited else []), ""]


def _inert(words: str) -> str:
    parts = _LIVE.split(" ".join(words.split()))
    return "".join(f"`{part}`" if at % 2 else _MARKUP.sub(_escaped, part) for at, part in enumerate(parts))


def _escaped(mark: re.Match[str]) -> str:
    # A backslash does not stop a mention; an invisible joiner after the sign does.
    return mark[0] + "&#8288;" if mark[0] in "@#" and mark.start() else "\\" + mark[0]
