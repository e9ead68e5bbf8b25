"""Gives each open issue one next action, and its reason."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from issuefold.backlog.results import Action, InboxItem, Label, Match, Member, member_fields
from issuefold.backlog.survey import Lead, Survey
from issuefold.backlog.wording import counted
from issuefold.classify import gaps
from issuefold.duplicates.groups import canonical_first
from issuefold.duplicates.outcomes import outcome, standing
from issuefold.issue import Issue, Ref, filing_order


def newest_first(rows: Mapping[Ref, InboxItem]) -> list[InboxItem]:
    return [rows[ref] for ref in sorted(rows, key=lambda ref: filing_order(ref, rows[ref].created), reverse=True)]


def rows(survey: Survey, refs: Sequence[Ref], leads: Mapping[Ref, list[Lead]]) -> dict[Ref, InboxItem]:
    """Those that people have settled are left out, and a burst is one row."""
    decided = survey.marked.decided
    waiting = dict.fromkeys(ref for ref in refs if not decided.is_decided(ref))
    outages = {}
    for canonical, reports in list(_bursts(survey, waiting)):
        outages[reports[0].ref] = canonical, reports
        for issue in (canonical, *reports[1:]):
            waiting.pop(issue.ref, None)
    found = {}
    for report, label in survey.labels(list(waiting)):
        issue = report.issue
        label = replace(label, labels=[one for one in label.labels if not decided.judged(issue.ref, one.name)])
        lead = next(iter(leads[issue.ref]), None)
        match = lead and survey.match(issue.ref, lead)
        if issue.ref in outages:
            found[issue.ref] = _of_burst(label, match, *outages[issue.ref])
        elif not decided.is_decided(issue.ref, (item := _item(survey, issue, label, lead, match)).action):
            found[issue.ref] = item
    return found


def _bursts(survey: Survey, waiting: Mapping[Ref, None]) -> Iterator[tuple[Issue, list[Issue]]]:
    """Each outage's canonical issue, and those of its other reports that wait."""
    for members in survey.finder.bursts():
        canonical, *others = canonical_first(map(survey.shelf.issues.__getitem__, members), survey.marked.links)
        if reports := [issue for issue in others if issue.ref in waiting]:
            yield canonical, reports


def _of_burst(label: Label, match: Match | None, canonical: Issue, reports: list[Issue]) -> InboxItem:
    whole = f"{counted(len(reports), 'report')} of one outage"
    is_open = canonical.state == "open"
    return InboxItem(
        **asdict(label),
        match=match,
        action="close as duplicate" if is_open else "read",
        reason=f"{whole}, like {canonical.ref.short}" + ("" if is_open else f", which was {standing(canonical)}"),
        original=Member(**member_fields(canonical)),
        burst=[Member(**member_fields(issue)) for issue in reports[1:]],
    )


def _item(survey: Survey, issue: Issue, label: Label, lead: Lead | None, match: Match | None) -> InboxItem:
    marked = survey.marked
    item = InboxItem(**asdict(label), match=match, action="read", reason="no close match was found")
    stated = marked.original(issue.ref)
    end = stated or (lead and (marked.original(lead.ref) or lead.ref))
    original = survey.shelf.issues.get(end) if end else None
    item.original = Member(**member_fields(original)) if original else None
    is_unlabelled = not (issue.labels or issue.type or survey.labeller.has_names)
    if stated:
        item.action, item.reason = _for_duplicate(
            issue, original, f"it is marked as a duplicate of {_named(stated, issue)}", is_sure=True
        )
    elif end and lead and lead.is_likely:
        claim = next((line for line in match.evidence[:1] if line.endswith("duplicate")), None) if match else None
        reason = f"{claim} of {lead.ref.short}" if claim else f"it likely repeats {lead.ref.short}"
        reason += "" if end == lead.ref else f", a duplicate of {_named(end, issue)}"
        item.action, item.reason = _for_duplicate(issue, original, reason, is_sure=False)
    elif label.too_empty or len(label.missing) > 1:
        item.action, item.reply = "ask", gaps.reply(label.missing, is_empty=label.too_empty)
        item.reason = "it says too little to act on" if label.too_empty else f"it gives no {' or '.join(label.missing)}"
    elif label.labels:
        item.action, item.reason = "label", f"it reads like {' and '.join(one.name for one in label.labels)}"
    elif label.confident and is_unlabelled and not marked.decided.judged(issue.ref, label.label):
        item.action, item.reason = "label", f"it has no label and reads like a {label.label}"
    elif lead:
        item.reason = f"it may be related to {lead.ref.short}"
    return item


def _for_duplicate(issue: Issue, original: Issue | None, reason: str, *, is_sure: bool) -> tuple[Action, str]:
    """Closing against an issue that was dropped would bury both, unless a person has said so."""
    if original is None:
        return "close as duplicate" if is_sure else "read", f"{reason}, which is not in the store"
    match outcome(original, is_duplicate=False):
        case "open":
            return "close as duplicate", reason
        case "fixed" if original.closed and issue.created and original.closed > issue.created:
            return "close as duplicate", f"{reason}, which has since been {standing(original)}"
        case "fixed":
            return "check for regression", f"{reason}, which was {standing(original)}"
        case "stale":
            return "read", f"{reason}, which went stale, so this one may take its place"
        case _:
            return "close as duplicate" if is_sure else "read", f"{reason}, which was {standing(original)}"


def _named(other: Ref, issue: Issue) -> str:
    return other.short if other.scope == issue.ref.scope else str(other)
