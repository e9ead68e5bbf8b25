"""The main job: match the open issues, form groups, and brief each one."""

import hashlib
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from itertools import islice

from msgspec.structs import replace

from issuefold.backlog import briefing, inbox
from issuefold.backlog.marked import Marked
from issuefold.backlog.memo import Memo, fingerprint
from issuefold.backlog.results import Brief, Group, InboxItem, Match, Member, Triage, member_fields
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.survey import Lead, Survey
from issuefold.backlog.trends import trends
from issuefold.duplicates.groups import Grouping, canonical_first
from issuefold.issue import NO_DATE, Ref, filing_order
from issuefold.text.report import Report

_HALF_WORTH_DAYS = 180
_GROUPS_A_JOB = 12


def triage(shelf: Shelf, marked: Marked, scopes: Sequence[str], surveys: Iterable[Survey]) -> Triage:
    grouping = marked.fresh_grouping()
    seen = shelf.issues.seen()
    items: dict[Ref, InboxItem] = {}
    guesses: dict[Ref, Match] = {}
    in_bursts: set[Ref] = set()
    for survey in surveys:
        leads, bursts = survey.leads(survey.open_refs()), survey.finder.bursts()
        items |= inbox.rows(survey, [ref for ref in leads if ref not in seen], leads)
        for burst in bursts:
            grouping.gather(burst)
            in_bursts.update(burst)
        joined = _join(grouping, marked, leads)
        for ref, lead in joined.items():
            match = survey.match(ref, lead)
            evidence = [f"like {lead.ref.short}", *match.evidence]
            guesses[ref] = replace(match, **member_fields(shelf.issues[ref]), evidence=evidence, outcome="open")
        shelf.caches.put_suggestions(survey.finder.scope, [(ref, lead.ref) for ref, lead in joined.items()], bursts)
        survey.save(is_whole=True)
    wanted = [[ref for ref in refs if ref in shelf.issues] for refs in grouping.all()]
    wanted = [refs for refs in wanted if len(refs) > 1 and any(ref.scope in scopes for ref in refs)]
    briefs = Memo(shelf, "briefs", "", Brief)
    wanted = [sorted(refs, key=lambda ref: filing_order(ref, None)) for refs in wanted]
    cores = [_marked_core(marked, refs, guesses) for refs in wanted]
    written = _briefed(shelf, marked, briefs, [core or refs for core, refs in zip(cores, wanted, strict=True)])
    groups = [
        _group(*one, bool(core), [guesses[ref] for ref in refs if ref in guesses], not in_bursts.isdisjoint(refs))
        for one, core, refs in zip(written, cores, wanted, strict=True)
    ]
    briefs.save(is_whole=set(scopes) == set(shelf.issues.scopes()))
    newest = max((_last_report(group) for group in groups), default=NO_DATE)
    groups.sort(key=lambda group: (group.state != "open", -_worth(group, newest), group.ref))
    files = {ref: named for scope in scopes for ref, named in shelf.issues.scope_image_files(scope).items()}
    shown = [*items, *(ref for refs in wanted for ref in refs)]
    return Triage(
        issues=sum(map(shelf.issues.size, scopes)),
        scopes=list(scopes),
        inbox=inbox.newest_first(items),
        groups=groups,
        screenshots={str(ref): [path for _, path in files[ref]] for ref in shown if ref in files},
        trends=trends(shelf, marked, scopes),
    )


def _join(grouping: Grouping, marked: Marked, leads: Mapping[Ref, list[Lead]]) -> dict[Ref, Lead]:
    """Each issue joins its best likely match that will have it."""
    joined = {}
    for ref, offered in leads.items():
        apart = list(marked.decided.apart_from(ref))
        for lead in offered:
            is_welcome = lead.is_likely and not any(grouping.together(lead.ref, other) for other in apart)
            if is_welcome and grouping.suggest(ref, lead.ref):
                joined[ref] = lead
                break
    return joined


def members(shelf: Shelf, marked: Marked, refs: Sequence[Ref]) -> list[Report]:
    """Those of a group that are in the store, the canonical one first."""
    issues = [issue for ref in refs if (issue := shelf.issues.get(ref))]
    return [shelf.prepare(issue) for issue in canonical_first(issues, marked.links)]


def _marked_core(marked: Marked, refs: list[Ref], guesses: Mapping[Ref, Match]) -> list[Ref]:
    """What is left without the guesses, if people marked all of that."""
    core = [ref for ref in refs if ref not in guesses]
    return core if len(core) > 1 and all(marked.grouping.together(core[0], ref) for ref in core) else []


def _briefed(
    shelf: Shelf, marked: Marked, briefs: Memo[Brief], groups: Sequence[list[Ref]]
) -> list[tuple[list[Member], Ref, Brief]]:
    """Each group's members with the canonical one first, its oldest, and its brief."""
    found = []

    def lacking() -> Iterator[tuple[bytes, list[Report]]]:
        for reports in (members(shelf, marked, refs) for refs in shelf.progress.each("Writing briefs", groups)):
            key, issues = fingerprint(*map(shelf.essence, reports)), [report.issue for report in reports]
            oldest = min(issues, key=lambda issue: filing_order(issue.ref, issue.created))
            found.append(([Member(**member_fields(issue)) for issue in issues], oldest.ref, key))
            if key not in briefs:
                yield key, reports

    waiting = lacking()
    jobs = iter(lambda: dict(islice(waiting, _GROUPS_A_JOB)), {})
    for written in shelf.workers.on_processes(_written, jobs):
        for key, brief in written.items():
            briefs.put(key, brief)
    return [(listed, oldest, briefs[key]) for listed, oldest, key in found]


def _written(groups: Mapping[bytes, list[Report]]) -> dict[bytes, Brief]:
    return {key: briefing.brief(reports) for key, reports in groups.items()}


def _group(
    listed: list[Member], oldest: Ref, brief: Brief, is_marked: bool, suggested: list[Match], is_burst: bool
) -> Group:
    return Group(
        id=hashlib.sha256(str(oldest).encode()).hexdigest()[:12],
        canonical=listed[0].key,
        ref=listed[0].ref,
        keys=[member.key for member in listed],
        refs=[member.ref for member in listed],
        status="marked" if is_marked else "suggested",
        state="open" if suggested or any(member.state == "open" for member in listed) else "closed",
        suggested=suggested,
        brief=brief,
        burst=is_burst,
    )


def _last_report(group: Group) -> datetime:
    return max(member.created or NO_DATE for member in (*group.brief.members, *group.suggested))


def _worth(group: Group, newest: datetime) -> float:
    """Twice the reporters count for as much as being reported lately."""
    return math.log2(group.brief.reporters) + math.pow(0.5, (newest - _last_report(group)).days / _HALF_WORTH_DAYS)
