"""Says of an open issue what it is, whether it is known, and what to do next."""

from msgspec.structs import asdict

from issuefold.backlog.briefing import is_fixed, standing
from issuefold.backlog.marked import Marked
from issuefold.backlog.results import Action, InboxItem, Label, Match, Member, member_fields
from issuefold.backlog.shelf import Shelf
from issuefold.classify import gaps, linear
from issuefold.issue import Issue, Ref
from issuefold.text.report import Report


def label(report: Report) -> Label:
    kind, probability, confident, evidence = linear.shipped().classify(report)
    return Label(
        **member_fields(report.issue),
        label=kind,
        probability=round(probability, 4),
        confident=confident,
        evidence=evidence,
        labels=[],
        missing=gaps.missing(report) if kind == "bug" else [],
        too_empty=False,
    )


def item(shelf: Shelf, marked: Marked, report: Report, best: tuple[Ref, Match] | None) -> InboxItem:
    issue, kind = report.issue, label(report)
    missing = kind.missing
    match = best[1] if best else None
    action: Action
    if original := marked.original(issue.ref):
        action, reason = "close as duplicate", f"it is marked as a duplicate of {_named(original, issue)}"
    elif best and best[1].tier == "likely":
        action, reason = _for_duplicate(shelf, marked, issue, best[0])
    elif kind.label == "bug" and len(missing) > 1:
        action, reason = "ask", f"it gives no {' or '.join(missing)}"
    elif kind.confident and not (issue.labels or issue.type):
        action, reason = "label", f"it has no label and reads like a {kind.label}"
    else:
        action, reason = (
            "read",
            f"it may be related to {best[0].short}" if best else "no close match was found",
        )
    end = original or (best and (marked.original(best[0]) or best[0]))
    target = shelf.issues.get(end) if end and end != issue.ref else None
    against = Member(**member_fields(target)) if target else None
    return InboxItem(**asdict(kind), match=match, action=action, reason=reason, original=against)


def _for_duplicate(shelf: Shelf, marked: Marked, issue: Issue, match: Ref) -> tuple[Action, str]:
    end = marked.original(match) or match
    if end == issue.ref:
        return "read", f"{match.short} is marked as its duplicate"
    original = shelf.issues.get(end)
    reason = f"it likely repeats {match.short}"
    if end != match:
        reason += f", a duplicate of {_named(end, issue)}"
    if original is None:
        return "read", f"{reason}, which is not in the store"
    if original.state == "open":
        return "close as duplicate", reason
    was_closed_first = not (original.closed and issue.created) or original.closed < issue.created
    action: Action = "check for regression" if is_fixed(original) and was_closed_first else "read"
    return action, f"{reason}, which was {standing(original)}"


def _named(other: Ref, issue: Issue) -> str:
    return other.short if other.scope == issue.ref.scope else str(other)
