"""Markdown that can be posted to a tracker: quoted words ping nobody, link nothing and command no bot."""

import re
from collections.abc import Callable

from issuefold.backlog import wording
from issuefold.backlog.results import Brief
from issuefold.issue import code_fence
from issuefold.summarize.brief import Quote

_JOINER = "\u2060"
# Bots read the raw comment, code included, and obey it with its author's rights. An invisible joiner stops them.
_SUMMONS = re.compile(r"(?<![A-Za-z0-9])@(?=\w)|(?<![\w/.:<~*-])/(?=[A-Za-z][\w-]*+(?!/))")
_LEADING_SLASH = re.compile(r"^[^\S\n]*+(?=/)", re.M)
# A code span is the one place where no tracker links a name, an issue or an address.
_LINKED = re.compile(r"@.|#\d|://|www\.|GH-\d|/(?:issues|pull|discussions)/\d", re.I)
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")
_OPENS_A_BLOCK = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[-+=/]))")


def as_markdown(brief: Brief, address: Callable[[str], str] = str) -> str:
    """`address` gives the URL through which a source is linked."""
    lines = [f"### {inert(brief.title)}", "", inert(f"{wording.facts(brief)} · {brief.status}")]
    for heading, quotes in wording.rows(brief):
        lines += ["", f"**{heading}**" + ("" if quotes else ": none found")]
        lines += [""] * bool(quotes)
        for quote, source in wording.sourced(quotes, brief):
            cited = source and [link(source.name, source.url and address(source.url)), *map(inert, source.notes)]
            lines += _quoted(quote, f"({', '.join(cited)})" if cited else "")
    return "\n".join(lines) + "\n"


def inert(words: str) -> str:
    """On one line."""
    line = " ".join(map(_inert_word, _disarmed(" ".join(words.split())).split()))
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", line)


def link(words: str, url: str | None) -> str:
    url = wording.web_address(url)
    return f"[{inert(words)}](<{wording.printable(url)}>)" if url else inert(words)


def without_backlink(url: str) -> str:
    """GitHub leaves no "mentioned this issue" behind a link through this host. Enterprise servers have none."""
    return re.sub(r"^https://(?:www\.)?github\.com/", "https://redirect.github.com/", url)


def _quoted(quote: Quote, cited: str) -> list[str]:
    if not quote.is_code:
        return [f"{quote.marker if quote.marker.strip() else '-'} {inert(quote.text)} {cited}".rstrip()]
    code = _LEADING_SLASH.sub(rf"\g<0>{_JOINER}", _disarmed(quote.text))
    fence = code_fence(code)
    return ["", fence, code, fence, *([cited] if cited else []), ""]


def _disarmed(words: str) -> str:
    return _SUMMONS.sub(rf"\g<0>{_JOINER}", wording.printable(words))


def _inert_word(word: str) -> str:
    if not _LINKED.search(word):
        return _MARKUP.sub(r"\\\g<0>", word)
    rest = word.lstrip("(")
    core = rest.rstrip(".,;:!?)")
    ticks = max(re.findall("`+", core), key=len, default="")
    span = f"`{ticks} {core} {ticks}`" if ticks else f"`{core}`"
    return word.removesuffix(rest) + span + rest.removeprefix(core)
