"""The two jobs of the GitHub Action. Each gives its job summary as Markdown."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import NamedTuple

import msgspec

from issuefold.backlog.api import Backlog
from issuefold.backlog.markdown import inert
from issuefold.errors import IssuefoldError

_MATCHES_TRIED = 10
# With no cached store, a repository up to this size is read whole, for a twentieth of the token's hourly budget.
_ISSUES_WITHOUT_CACHE = 1000
_DAYS_WITHOUT_CACHE = 14
_NO_CACHE = (
    f"\nThere is no cached store yet, so only issues of the last {_DAYS_WITHOUT_CACHE} days were compared. "
    "Run this workflow by hand, or wait for its schedule.\n"
)


class Outcome(NamedTuple):
    summary: str
    problems: list[str]


class _Issue(msgspec.Struct):
    number: int
    html_url: str
    pull_request: object = None


class _Event(msgspec.Struct):
    action: str = ""
    issue: _Issue | None = None
    comment: object = None


def sync(
    backlog: Backlog, repository: str, *, since: datetime | None = None, train: bool = False, images: bool | None = None
) -> Outcome:
    """The store that it leaves holds this repository alone, and is ready to search."""
    done = backlog.import_(repository, since=since, images=images)
    summary = f"**Synced** {inert(repository)}: {done.added:,} added, {done.updated:,} updated.\n"
    if any_issue := next(backlog.issues(), None):
        # The jobs that use these caches cannot save them.
        backlog.read_screenshots()
        next(backlog.similar(str(any_issue.ref), as_filed=True))
        next(backlog.classify(str(any_issue.ref)))
        summary += _learned(backlog) if train else ""
    return _outcome(summary, done.problems)


def _learned(backlog: Backlog) -> str:
    try:
        backlog.train(method="labels")
    except IssuefoldError as error:
        return f"\n**No labels were learned.** {inert(str(error))}\n"
    return "\n**Learned** the repository's labels.\n"


def on_event(
    backlog: Backlog,
    repository: str,
    payload: Path,
    *,
    decisions: Path | None = None,
    label: bool = False,
    comment: bool = False,
    images: bool | None = None,
) -> Outcome:
    """Answers the issue in a webhook's payload. It writes only if the store is current and every decision was read."""
    event = _read(payload)
    is_gone = event.action in ("deleted", "transferred") and not event.comment
    if event.issue is None or event.issue.pull_request or is_gone:
        return Outcome("There is no issue to answer in this event.\n", [])
    is_new = event.action == "opened"
    # Only a new issue's number tells the size of its repository.
    is_partial = not (backlog.followed() or (is_new and event.issue.number <= _ISSUES_WITHOUT_CACHE))
    remark = _NO_CACHE if is_partial else ""
    try:
        if is_partial:
            since = datetime.now(UTC) - timedelta(days=_DAYS_WITHOUT_CACHE)
            problems = backlog.import_(repository, since=since, images=False).problems
        elif backlog.followed():
            problems = backlog.refresh(images=images).problems
        else:
            problems = backlog.import_(repository, images=images).problems
    except IssuefoldError as error:
        problems = [str(error)]
    problems += backlog.import_(payload).problems
    try:
        problems += backlog.import_decisions(decisions).problems if decisions else []
    except IssuefoldError as error:
        problems.append(str(error))
    # A part of the backlog is no ground to correct an earlier comment.
    key, may_write = event.issue.html_url, not (problems or event.comment) and (is_new or not is_partial)
    answered = backlog.respond(
        next(backlog.classify(key)),
        next(backlog.similar(key, top=_MATCHES_TRIED, as_filed=True)).matches,
        label=label and may_write,
        comment=comment and may_write,
        is_new=is_new,
    )
    if problems and (label or comment):
        remark += "\nNothing was written, because of these problems.\n"
    failures = [change.reason or "" for change in answered.changes if change.status in ("failed", "unconfirmed")]
    return _outcome(answered.summary + remark, problems)._replace(problems=problems + failures)


def _read(payload: Path) -> _Event:
    try:
        return msgspec.json.decode(payload.read_bytes(), type=_Event)
    except (OSError, ValueError, RecursionError, msgspec.DecodeError) as error:
        raise IssuefoldError(f"{payload} is not the payload of a GitHub event ({error}).") from None


def _outcome(summary: str, problems: list[str]) -> Outcome:
    listed = "".join(f"- {inert(problem)}\n" for problem in problems[:20])
    return Outcome(summary + (f"\n**Problems**\n\n{listed}" if problems else ""), problems)
