"""Makes a group's brief: the method's quotes, and what the tracker's fields say."""

from collections import Counter
from collections.abc import Sequence

from issuefold.backlog.methods import DEFAULT_METHOD, summarize
from issuefold.backlog.results import Brief, Member, member_fields
from issuefold.classify import kinds
from issuefold.classify.names import kind_of
from issuefold.duplicates import catchalls
from issuefold.duplicates.outcomes import is_fixed, standing
from issuefold.issue import Issue
from issuefold.summarize.brief import Quote, Settings
from issuefold.text.report import Report

# The largest marked group in the benchmarks' trackers has 20.
MOST_QUOTED = 1000


def brief(reports: Sequence[Report], method: str = DEFAULT_METHOD, settings: Settings | None = None) -> Brief:
    """The canonical report comes first. A confidential issue stays out of a brief that has public ones."""
    reports = [report for report in reports if not report.issue.private] or reports
    issues = [report.issue for report in reports]
    reports = reports[:MOST_QUOTED]
    sections = summarize(reports, method, settings or Settings())
    is_unlimited = not (settings and (settings.ratio or settings.words))
    parts = catchalls.split(reports) if method == DEFAULT_METHOD and is_unlimited else []
    for section in sections:
        if parts and section.role == "error":
            section.quotes = [_error_of(part) for part in parts]
    status = _status(issues) + (f"; it mixes {len(parts)} different errors" if parts else "")
    return Brief(
        key=issues[0].ref.key,
        ref=str(issues[0].ref),
        title=issues[0].title,
        kind=_kind(reports),
        status=status + (f"; only the first {MOST_QUOTED:,} reports were read" if len(issues) > MOST_QUOTED else ""),
        reporters=len({issue.author or issue.ref for issue in issues}),
        members=[Member(**member_fields(issue)) for issue in issues],
        method=method,
        generated=any(section.role == "generated" for section in sections),
        text="\n".join(quote.text for section in sections for quote in section.quotes),
        sections=sections,
        parts=[[report.issue.ref.key for report in part] for part in parts],
    )


def _error_of(part: list[Report]) -> Quote:
    quote = Quote.of_error(part[0])
    quote.also = [str(report.issue.ref) for report in part[1:]]
    return quote


def _kind(reports: Sequence[Report]) -> str:
    """What the tracker's types and labels say; where they say nothing, the model's guess."""
    votes = Counter(kind for report in reports if (kind := kind_of(report.issue)))
    for verdict in () if votes else map(kinds.shipped().classify, reports):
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
