"""Gives each open issue one next action, and its reason."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import asdict, replace

from issuefold.backlog.results import Action, InboxItem, Label, Match, Member, member_fields
from issuefold.backlog.survey import Lead, Survey
from issuefold.backlog.wording import counted, named
from issuefold.classify import gaps
from issuefold.duplicates.groups import canonical_first
from issuefold.duplicates.outcomes import outcome, standing
from issuefold.issue import Issue, Ref, filing_order

_NO_MATCH = "no close match was found"


def newest_first(rows: Mapping[Ref, InboxItem]) -> list[InboxItem]:
    return [rows[ref] for ref in sorted(rows, key=lambda ref: filing_order(ref, rows[ref].created), reverse=True)]


def rows(survey: Survey, refs: Sequence[Ref], leads: Mapping[Ref, list[Lead]]) -> dict[Ref, InboxItem]:
    """Those that people have settled are left out, and a burst is one row."""
    decided = survey.marked.decided
    waiting = dict.fromkeys(ref for ref in refs if not decided.is_decided(ref))
    outages = {}
    for end, reports in _bursts(survey, waiting):
        outages[reports[0].ref] = end, reports
        for ref in (end, *(issue.ref for issue in reports[1:])):
            waiting.pop(ref, None)
    found = {}
    for report, label in survey.labels(list(waiting)):
        issue = report.issue
        label = replace(label, labels=[one for one in label.labels if not decided.judged(issue.ref, one.name)])
        lead = next(iter(leads[issue.ref]), None)
        match = lead and survey.match(issue.ref, lead)
        if issue.ref in outages:
            found[issue.ref] = _of_burst(survey, label, match, *outages[issue.ref])
        elif not decided.is_decided(issue.ref, (item := _item(survey, issue, label, lead, match)).action):
            found[issue.ref] = item
    return found


def _bursts(survey: Survey, waiting: Mapping[Ref, None]) -> Iterator[tuple[Ref, list[Issue]]]:
    """Each outage's original, and its other reports that wait. A mark outweighs the likeness, either way.

    Outages that people marked against one original are one.
    """
    marked, issues = survey.marked, survey.shelf.issues
    outages: dict[Ref, set[Ref]] = defaultdict(set)
    for members in survey.finder.bursts():
        first = canonical_first(map(issues.__getitem__, members), marked.links)[0].ref
        marks = Counter(filter(None, map(marked.original, members)))
        # One stray mark does not speak for the rest.
        ends = [ref for ref, count in marks.items() if count > 1] or [marked.original(first) or first]
        end = max(ends, key=lambda ref: (ref in issues, marks[ref]))
        outages[end].update((ref for ref in members if not marked.original(ref)), marked.grouping.of(end))
    for end, near in outages.items():
        if reports := [issues[ref] for ref in near - outages.keys() if ref in waiting]:
            yield end, sorted(reports, key=lambda issue: filing_order(issue.ref, issue.created))


def _of_burst(survey: Survey, label: Label, match: Match | None, end: Ref, reports: list[Issue]) -> InboxItem:
    first, *others = reports
    original = survey.shelf.issues.get(end)
    said = f"it and {len(others):,} more report" if others else "it reports"
    reason = f"{said} the same outage as {named(end, first.ref)}"
    action, reason = _for_duplicate(first, original, reason, is_sure=False)
    return InboxItem(
        **asdict(label),
        match=match,
        action=action,
        reason=reason,
        original=Member(**member_fields(original)) if original else None,
        burst=[Member(**member_fields(issue)) for issue in others],
    )


def _item(survey: Survey, issue: Issue, label: Label, lead: Lead | None, match: Match | None) -> InboxItem:
    marked = survey.marked
    item = InboxItem(**asdict(label), match=match, action="read", reason=_NO_MATCH)
    stated = marked.original(issue.ref)
    end = stated or (lead and (marked.original(lead.ref) or lead.ref))
    original = survey.shelf.issues.get(end) if end else None
    item.original = Member(**member_fields(original)) if original else None
    is_unlabelled = not (issue.labels or issue.type or survey.labeller.has_names)
    duplicates = len(marked.grouping.of(issue.ref)) - 1
    # Its duplicates may say what it lacks, and a maintainer who has answered has asked already.
    may_ask = not (duplicates or any(comment.role == "maintainer" for comment in issue.comments))
    if stated:
        reason = f"it is marked as a duplicate of {named(stated, issue.ref)}"
        item.action, item.reason = _for_duplicate(issue, original, reason, is_sure=True)
    elif end and lead and lead.is_likely:
        claim = next((line for line in match.evidence[:1] if line.endswith("duplicate")), None) if match else None
        reason = f"{claim} of {lead.ref.short}" if claim else f"it likely repeats {lead.ref.short}"
        reason += "" if end == lead.ref else f", a duplicate of {named(end, issue.ref)}"
        item.action, item.reason = _for_duplicate(issue, original, reason, is_sure=False)
    elif may_ask and (label.too_empty or len(label.missing) > 1):
        item.action, item.reply = "ask", gaps.reply(label.missing, is_empty=label.too_empty)
        item.reason = "it says too little to act on" if label.too_empty else f"it gives no {' or '.join(label.missing)}"
    elif label.labels:
        item.action, item.reason = "label", f"it fits {' and '.join(f'the label “{one.name}”' for one in label.labels)}"
    elif label.confident and is_unlabelled and not marked.decided.judged(issue.ref, label.label):
        item.action, item.reason = "label", f"it has no label and reads like a {label.label}"
    elif issue.ref in marked.links:
        item.reason = "it is marked as a duplicate, but no original is named"
    elif duplicates:
        item.reason = f"it has {counted(duplicates, 'marked duplicate')}"
    if lead and not (stated or lead.is_likely):
        hint = f"it may be related to {named(original.ref if original else lead.ref, issue.ref)}"
        hint += f", which was {standing(original)}" if original and original.state == "closed" else ""
        item.reason = hint if item.reason == _NO_MATCH else f"{item.reason}; {hint}"
    return item


def _for_duplicate(issue: Issue, original: Issue | None, reason: str, *, is_sure: bool) -> tuple[Action, str]:
    """Closing against an issue that was dropped would bury both, unless a person has said so."""
    if_sure: Action = "close as duplicate" if is_sure else "read"
    if original is None:
        return if_sure, f"{reason}, which is not in the store"
    match outcome(original, is_duplicate=False):
        case "open":
            return "close as duplicate", reason
        case "fixed" if original.closed and issue.created and original.closed > issue.created:
            return "close as duplicate", f"{reason}, which has since been {standing(original)}"
        case "fixed":
            return "check for regression", f"{reason}, which was {standing(original)}"
        case "stale":
            return "read", f"{reason}, which went stale, so this one may take its place"
        case "declined":
            return if_sure, f"{reason}, which was declined"
        case "duplicate":
            return if_sure, f"{reason}, which is itself a duplicate"
        case _:
            return if_sure, f"{reason}, which was {standing(original)}"
