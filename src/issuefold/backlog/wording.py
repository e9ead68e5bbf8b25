"""Words that the terminal, Markdown and the page share."""

import re

from issuefold.backlog.results import Brief, Group, Member
from issuefold.summarize.brief import Quote

_WEB_ADDRESS = re.compile(r"https?://[^\s<>\"\\\x00-\x1f\x7f-\x9f]+", re.I)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def cited(source: Member | Quote | Brief, brief: Brief | None = None) -> str:
    """`#12` or `TIMOB-7`, with the project where it is not the brief's own."""
    if brief and "#" in source.ref and source.ref.removesuffix(source.key) != brief.ref.removesuffix(brief.key):
        return source.ref
    return f"#{source.key}" if source.key.isdigit() else source.key


def facts(brief: Brief) -> str:
    return " · ".join((brief.kind, counted(len(brief.members), "report"), counted(brief.reporters, "reporter")))


def group_counts(groups: list[Group]) -> str:
    marked = sum(group.status == "marked" for group in groups)
    return f"{counted(marked, 'marked group')}, {len(groups) - marked:,} suggested"


def attribution(quote: Quote) -> list[str]:
    """What a reader should know of a quote besides its issue."""
    return ["maintainer"] if quote.author_role == "maintainer" and quote.part.startswith("comments") else []


def web_address(url: str | None) -> str | None:
    """The URL if it is safe to link to."""
    return url if url and _WEB_ADDRESS.fullmatch(url) else None
