"""What became of an issue, which decides what a match with it means."""

import re
from datetime import datetime
from typing import Literal

from issuefold.issue import Issue

Outcome = Literal["open", "fixed", "declined", "stale", "duplicate", "closed"]

_DECLINED = re.compile(r"won.?t.?(?:fix|do)|not.planned|not.(?:a|our).bug|invalid|declined|rejected|design|scope", re.I)
_STALE = re.compile(r"stale|inactiv|expired|incomplete|(?:not|n't).repro|works.?for.?me|needs?.(?:more.)?info", re.I)


def outcome(issue: Issue, *, is_duplicate: bool, moment: datetime | None = None) -> Outcome:
    """With a `moment`, what it was then; labels have no dates, so they are not consulted."""
    if issue.state == "open" or (moment and not (issue.closed and issue.closed < moment)):
        return "open"
    if is_duplicate or issue.is_resolved_as_duplicate:
        return "duplicate"
    said = " ".join([issue.resolution or "", *(() if moment else issue.labels)])
    if (issue.resolution or "").lower() != "fixed" and not (issue.fixed_in or issue.fixed_by):
        if _STALE.search(said):
            return "stale"
        if _DECLINED.search(said):
            return "declined"
    return "fixed" if is_fixed(issue) else "closed"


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
