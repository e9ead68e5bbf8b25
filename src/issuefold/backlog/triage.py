"""The main job: match the open issues, form groups, and brief each one."""

import hashlib
import math
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from issuefold.backlog import briefing, inbox
from issuefold.backlog.finder import Finder
from issuefold.backlog.marked import Marked
from issuefold.backlog.results import Group, InboxItem, Match, Triage, member_fields
from issuefold.backlog.shelf import Shelf
from issuefold.duplicates.groups import canonical_first
from issuefold.issue import NO_DATE, Issue, Ref, filing_order
from issuefold.text.encoder import Encoder
from issuefold.text.report import Report

_HALF_WORTH_DAYS = 180
_MATCHES_TRIED = 5


def triage(shelf: Shelf, scopes: Sequence[str], encoder: Encoder | None) -> Triage:
    marked = Marked(shelf)
    grouping = marked.fresh_grouping()
    seen = shelf.issues.seen()
    items: dict[Ref, InboxItem] = {}
    guesses: dict[Ref, Match] = {}
    for scope in scopes:
        finder = Finder(shelf, scope, encoder)
        pairs = []
        for ref, item, older in open_items(
            shelf, marked, finder, [entry.ref for entry in finder.listing if entry.state == "open"]
        ):
            if ref not in seen:
                items[ref] = item
            if older and item.match and item.match.tier == "likely" and grouping.suggest(ref, older):
                pairs.append((ref, older))
                guesses[ref] = _as_newcomer(shelf.issues[ref], item.match, older)
        shelf.caches.put_suggestions(scope, pairs)
    wanted = [refs for refs in grouping.all() if any(ref.scope in scopes and ref in shelf.issues for ref in refs)]
    groups = [
        group
        for refs in shelf.progress.each("Writing briefs", wanted)
        if (group := _group(shelf, marked, refs, guesses))
    ]
    newest = max((_last_report(group) for group in groups), default=NO_DATE)
    groups.sort(key=lambda group: (group.state != "open", -_worth(group, newest), group.ref))
    shown = [*items, *(ref for refs in wanted for ref in refs)]
    return Triage(
        issues=sum(map(shelf.issues.size, scopes)),
        scopes=list(scopes),
        inbox=[
            items[ref] for ref in sorted(items, key=lambda ref: filing_order(ref, items[ref].created), reverse=True)
        ],
        groups=groups,
        screenshots={str(ref): files for ref in shown if (files := shelf.issues.image_files(ref))},
    )


def open_items(
    shelf: Shelf, marked: Marked, finder: Finder, refs: list[Ref]
) -> list[tuple[Ref, InboxItem, Ref | None]]:
    """Each issue's inbox row and the earlier issue that it matches best, if any is worth a look."""
    results = []
    queries = [finder.stored(ref, as_filed=True) for ref in refs]
    for ref, matches in zip(refs, finder.matches(queries, _MATCHES_TRIED), strict=True):
        report, best = shelf.report(ref), None
        for match in matches:
            older = finder.listing[match.position].ref
            is_news = marked.original(older) != ref and not marked.denies(ref, older)
            if match.tier != "weak" and is_news:
                best = older, finder.explained(report, match)
                break
        results.append((ref, inbox.item(shelf, marked, report, best), best[0] if best else None))
    return results


def members(shelf: Shelf, marked: Marked, refs: Sequence[Ref]) -> list[Report]:
    """Those of a group that are in the store, the canonical one first."""
    issues = [issue for ref in refs if (issue := shelf.issues.get(ref))]
    return [shelf.prepare(issue) for issue in canonical_first(issues, marked.links)]


def _as_newcomer(issue: Issue, match: Match, older: Ref) -> Match:
    return replace(match, **member_fields(issue), evidence=[f"like {older.short}", *match.evidence])


def _group(shelf: Shelf, marked: Marked, refs: list[Ref], guesses: dict[Ref, Match]) -> Group | None:
    present = sorted((ref for ref in refs if ref in shelf.issues), key=lambda ref: filing_order(ref, None))
    if len(present) < 2:
        return None
    core = [ref for ref in present if ref not in guesses]
    is_marked = len(core) > 1
    reports = members(shelf, marked, core if is_marked else present)
    brief = briefing.brief(reports)
    oldest = min(reports, key=lambda report: filing_order(report.issue.ref, report.issue.created))
    suggested = [guesses[ref] for ref in present if ref in guesses]
    return Group(
        id=hashlib.sha256(str(oldest.issue.ref).encode()).hexdigest()[:12],
        canonical=brief.key,
        ref=brief.ref,
        keys=[member.key for member in brief.members],
        refs=[member.ref for member in brief.members],
        status="marked" if is_marked else "suggested",
        state="open" if any(member.state == "open" for member in (*brief.members, *suggested)) else "closed",
        suggested=suggested,
        brief=brief,
    )


def _last_report(group: Group) -> datetime:
    return max(member.created or NO_DATE for member in (*group.brief.members, *group.suggested))


def _worth(group: Group, newest: datetime) -> float:
    """Twice the reporters count for as much as being reported lately."""
    return math.log2(group.brief.reporters) + math.pow(0.5, (newest - _last_report(group)).days / _HALF_WORTH_DAYS)
