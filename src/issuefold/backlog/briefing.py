"""Makes a group's brief: the method's quotes, and what the tracker's fields say."""

from collections import Counter
from collections.abc import Sequence

from issuefold.backlog.methods import DEFAULT_METHOD, summarize
from issuefold.backlog.results import Brief, Member, member_fields
from issuefold.classify import linear
from issuefold.issue import Issue
from issuefold.summarize.brief import Settings
from issuefold.text.report import Report
from issuefold.text.terms import words

_KIND_NAMES = {
    **dict.fromkeys(("bug", "defect", "crash", "regression"), "bug"),
    **dict.fromkeys(("feature", "enhancement", "improvement"), "feature"),
    "question": "question",
}


def brief(reports: Sequence[Report], method: str = DEFAULT_METHOD, settings: Settings | None = None) -> Brief:
    """The canonical report comes first."""
    sections = summarize(reports, method, settings or Settings())
    issues = [report.issue for report in reports]
    return Brief(
        key=issues[0].ref.key,
        ref=str(issues[0].ref),
        title=issues[0].title,
        kind=_kind(reports),
        status=_status(issues),
        reporters=len({issue.author or issue.ref for issue in issues}),
        members=[Member(**member_fields(issue)) for issue in issues],
        method=method,
        generated=any(section.role == "generated" for section in sections),
        text="\n".join(quote.text for section in sections for quote in section.quotes),
        sections=sections,
    )


def _kind(reports: Sequence[Report]) -> str:
    """What the tracker's types and labels say; where they say nothing, the model's guess."""
    names = " ".join(name for report in reports for name in (report.issue.type or "", *report.issue.labels))
    votes = Counter(_KIND_NAMES[word] for word in words(names.lower()) if word in _KIND_NAMES)
    for verdict in () if votes else map(linear.shipped().classify, reports):
        votes[verdict.label] += round(verdict.probability * 100)
    return votes.most_common(1)[0][0]


def _status(issues: list[Issue]) -> str:
    first = issues[0]
    parts = [standing(first)] if first.state_known else []
    if first.state == "open" and (fixed := next(filter(is_fixed, issues), None)):
        parts.append(f"{fixed.ref.short} was {standing(fixed)}")
    if dates := [issue.created for issue in issues if issue.created]:
        parts.append(f"last reported {max(dates):%Y-%m-%d}")
    return "; ".join(parts) or "unknown"


def is_fixed(issue: Issue) -> bool:
    resolution = (issue.resolution or ("fixed" if issue.fixed_in or issue.fixed_by else "")).lower()
    return issue.state == "closed" and resolution in ("fixed", "done", "completed")


def standing(issue: Issue) -> str:
    if issue.state == "open":
        return "open"
    if is_fixed(issue):
        where = f" in {', '.join(issue.fixed_in)}" if issue.fixed_in else ""
        how = f" by {', '.join(issue.fixed_by)}" if issue.fixed_by else ""
        # GitHub calls every plain closing "completed", so that alone does not show a fix.
        if where or how or (issue.resolution or "").lower() == "fixed":
            return f"fixed{where}{how}"
    return f"closed as {issue.resolution.lower()}" if issue.resolution else "closed"
