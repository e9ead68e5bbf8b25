"""Words that the terminal, Markdown and the page share."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from issuefold.backlog.results import Brief, Group, Member
from issuefold.backlog.review.results import Decided
from issuefold.duplicates.outcomes import Outcome
from issuefold.issue import Ref
from issuefold.store.decisions import Decision
from issuefold.summarize.brief import Quote

_WEB_ADDRESS = re.compile(r"https?://[^\s<>\"\\\x00-\x1f\x7f-\x9f]+", re.I)
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_OTHERS_NAMED = 3
_OUTCOMES = {"stale": "closed as stale", "duplicate": "itself a duplicate"}
_VERDICTS = {
    "duplicate": "{issue} is a duplicate of {other}",
    "not-duplicate": "{issue} is not a duplicate of {other}",
    "regression": "{issue} is a regression of {other}",
    "canonical": "{issue} is the canonical issue of its group",
    "remove": "{issue} leaves the group of {other}",
    "label": "{issue} gets the label “{label}”",
    "not-label": "{issue} does not get the label “{label}”",
    "ask": "{issue} needs details from its reporter",
    "dismiss": "{issue} needs nothing more",
    "undo": "decision {undoes} on {issue} is undone",
}


class Source(NamedTuple):
    name: str
    url: str | None
    notes: list[str]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def cited(source: Member | Quote | Brief, brief: Brief | None = None) -> str:
    """`#12` or `TIMOB-7`, with the project where it is not the brief's own."""
    if brief and "#" in source.ref and source.ref.removesuffix(source.key) != brief.ref.removesuffix(brief.key):
        return source.ref
    return f"#{source.key}" if source.key.isdigit() else source.key


def facts(brief: Brief) -> str:
    reporters = [counted(brief.reporters, "reporter")] if any(member.author for member in brief.members) else []
    return " · ".join((brief.kind, counted(len(brief.members), "report"), *reporters))


def fate(outcome: Outcome) -> str:
    return _OUTCOMES.get(outcome, outcome)


def parts(brief: Brief) -> Iterator[tuple[Quote, list[Member]]]:
    """Each error of a catch-all, with the reports that show it."""
    members = {member.ref: member for member in brief.members}
    for section in brief.sections if brief.parts else ():
        if section.role == "error":
            yield from ((quote, [members[ref] for ref in (quote.ref, *quote.also)]) for quote in section.quotes)


def group_counts(groups: list[Group]) -> str:
    marked = sum(group.status == "marked" for group in groups)
    return f"{counted(marked, 'marked group')}, {len(groups) - marked:,} suggested"


def rows(brief: Brief) -> Iterator[tuple[str, list[Quote]]]:
    """Each section's heading and quotes, less the title that heads the brief."""
    for section in brief.sections:
        if section.role != "title":
            yield section.role.capitalize(), section.quotes
        elif others := [quote for quote in section.quotes if quote.ref != brief.ref]:
            yield "Also titled", others


def sourced(quotes: list[Quote], brief: Brief) -> Iterator[tuple[Quote, Source | None]]:
    """Each quote with its source, or with none where that is the same as the line above's."""
    above = None
    for quote in quotes:
        notes = ["maintainer"] if quote.author_role == "maintainer" and quote.part.startswith("comments") else []
        notes += quote.notes
        also = set(quote.also)
        if others := [cited(member, brief) for member in brief.members if member.ref in also]:
            more = f" and {len(others) - _OTHERS_NAMED} more" if len(others) > _OTHERS_NAMED else ""
            notes.append(f"also {', '.join(others[:_OTHERS_NAMED])}{more}")
        source = Source(cited(quote, brief), web_address(quote.url), notes)
        yield quote, None if source == above else source
        above = source


def named(other: Ref, here: Ref) -> str:
    """As it is written on the issue `here`."""
    return other.short if other.scope == here.scope else str(other)


def decided(decision: Decision) -> str:
    issue, other = decision.issue, decision.other and named(decision.other, decision.issue)
    return _VERDICTS[decision.verdict].format(
        issue=issue.short, other=other, label=decision.label, undoes=decision.undoes
    )


def act(decisions: Sequence[Decided]) -> str:
    """What was decided at one stroke."""
    first = decisions if len(decisions) <= 2 else decisions[:1]
    more = f", and {counted(len(decisions) - len(first), 'more decision')}" if len(first) < len(decisions) else ""
    return "; ".join(decision.text for decision in first) + more


def printable(words: str) -> str:
    """Without the characters that a terminal would obey."""
    return _CONTROLS.sub("", words)


def web_address(url: str | None) -> str | None:
    """The URL if it is safe to link to."""
    return url if url and _WEB_ADDRESS.fullmatch(url) else None
