"""Results as terminal text."""

from collections.abc import Iterable, Iterator

from rich.console import RenderableType
from rich.style import Style
from rich.table import Column, Table
from rich.text import Text

from issuefold.backlog import Brief, InboxItem, Label, Match, Similar, Triage, wording
from issuefold.backlog.wording import printable

_SUGGESTED_SHOWN = 8


def _text(*parts: str | tuple[str, str]) -> Text:
    return Text.assemble(
        *((printable(part), "") if isinstance(part, str) else (printable(part[0]), part[1]) for part in parts)
    )


def triage(result: Triage, top: int) -> Iterator[RenderableType]:
    for group in result.groups[:top]:
        yield from _brief(group.brief, f" · {group.status}{' · burst' * group.burst}")
        for match in group.suggested[:_SUGGESTED_SHOWN]:
            yield _text(("Suggested    ", "yellow"), _match(match))
        yield ""
    counts = f"{wording.counted(result.issues, 'issue')}: {wording.group_counts(result.groups)}"
    yield _text((f"{counts}; {len(result.inbox):,} in the inbox.", "bold"))


def briefs(results: Iterable[Brief]) -> Iterator[RenderableType]:
    for brief in results:
        yield from _brief(brief)


def _brief(brief: Brief, remark: str = "") -> Iterator[RenderableType]:
    yield _text((brief.title, "bold"), "   ", (f"{wording.facts(brief)} · {wording.cited(brief)}{remark}", "dim"))
    table = Table.grid(
        Column(min_width=11, style="cyan"), Column(overflow="fold"), Column(max_width=24), padding=(0, 2)
    )
    table.add_row("Status", _text(brief.status))
    for heading, quotes in wording.rows(brief):
        if not quotes:
            table.add_row(heading, _text(("none found", "dim")))
        for at, (quote, source) in enumerate(wording.sourced(quotes, brief)):
            said = f"{quote.marker} {quote.text}" if quote.marker else quote.text
            cited = source and Text(
                printable(", ".join([source.name, *source.notes])), Style(dim=True, link=source.url)
            )
            table.add_row("" if at else heading, _text(said.expandtabs(4)), cited)
    yield table


def _match(match: Match) -> str:
    outcome = wording.fate(match.outcome)
    return f"{wording.cited(match)} {match.title} ({outcome}; {match.tier}, {match.probability:.0%})"


def _kind(label: Label) -> str:
    return label.label + (" (near empty)" if label.too_empty else "" if label.confident else " (unsure)")


def inbox(items: Iterable[InboxItem]) -> Iterator[RenderableType]:
    for item in items:
        yield _text((f"{wording.cited(item)} {item.title}", "bold"), "   ", (_kind(item), "dim"))
        yield _text("  ", (item.action.capitalize(), "cyan"), f": {item.reason}")
        if item.match and not item.burst:
            yield _text(("  " + _match(item.match), "dim"))
        if item.reply:
            yield _text(
                ("  Reply: " + " ".join(item.reply.replace("\n\n- ", " ").replace("\n- ", "; ").split()), "dim")
            )


def similar(results: Iterable[Similar]) -> Iterator[RenderableType]:
    for result in results:
        yield _text((f"{result.ref or ''} {result.title}".strip(), "bold"))
        for match in result.matches:
            yield _text("  " + _match(match))
            yield _text(("    " + "; ".join(match.evidence), "dim"))
        if not result.matches:
            yield "  There is no other issue to compare it with."


def labels(results: Iterable[Label]) -> Iterator[RenderableType]:
    for label in results:
        verdict = f"{_kind(label):<21} {label.probability:>4.0%}  "
        yield _text(
            f"{wording.cited(label):<8} ",
            (verdict, "cyan"),
            label.title[:80],
            ("".join(f"  +{one.name}" for one in label.labels), "green"),
            ("  " + ", ".join(label.evidence), "dim"),
        )
