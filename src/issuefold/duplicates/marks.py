"""The duplicate links that people made, in fields and in comments."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from msgspec.structs import replace

from issuefold.duplicates.statements import MAY_STATE, Statement, statements
from issuefold.issue import Comment, DuplicateLink, Issue, Ref
from issuefold.text.report import Report
from issuefold.text.terms import terms

# Raise it when the rules change, so that stores derive their marks again.
MARKS_REVISION = 1
_MIN_RENAMED_LINKS = 5
_DUPLICATE_LABELS = {"duplicate", "dupe"}


class Marks(NamedTuple):
    """`denied` holds the pairs that someone said are not duplicates."""

    links: list[DuplicateLink]
    denied: list[tuple[Ref, Ref]]

    def __bool__(self) -> bool:
        return bool(self.links or self.denied)


def marks_on(report: Report) -> Marks:
    """What this issue's fields and thread say, of it or of others."""
    issue = report.issue
    stated, denied = _stated(report)
    links = [
        replace(link, known=link.known or issue.closed) if link.source == issue.ref else link for link in issue.links
    ]
    # Of several statements, the latest is the main one.
    links += reversed(stated)
    is_labelled = any(label.lower().split(":")[-1].strip("* ") in _DUPLICATE_LABELS for label in issue.labels)
    if issue.is_resolved_as_duplicate or is_labelled:
        links.append(DuplicateLink(issue.ref, None, known=issue.closed))
    return Marks(links, denied)


def _stated(report: Report) -> Marks:
    issue = report.issue
    links: list[DuplicateLink] = []
    denied = []
    for at, comment in enumerate(issue.comments):
        if not comment.is_public or comment.role == "bot" or not MAY_STATE.is_in(comment.body):
            continue
        for statement in statements(report.comment(at)):
            source, target, holds = statement
            if holds and _may_mark(comment, issue, statement):
                links.append(DuplicateLink(source, target, comment.author, comment.created, "comment"))
            elif not holds and _may_correct(comment, issue):
                links = [link for link in links if not _takes_back(statement, link)]
                denied += [(source, target)] if target else []
    return Marks(links, denied)


def _is_reporter(comment: Comment, issue: Issue) -> bool:
    return comment.author is not None and comment.author == issue.author


def _may_mark(comment: Comment, issue: Issue, statement: Statement) -> bool:
    is_about_this = statement.source == issue.ref
    if is_about_this and issue.reopened and comment.created and comment.created < issue.reopened:
        return False
    if comment.role == "maintainer" or _is_reporter(comment, issue):
        return True
    return comment.role != "user" and (issue.state == "closed" or not issue.state_known)


def _may_correct(comment: Comment, issue: Issue) -> bool:
    return comment.role != "user" or _is_reporter(comment, issue)


def _takes_back(denial: Statement, link: DuplicateLink) -> bool:
    return link.source == denial.source and (None in (denial.target, link.target) or denial.target == link.target)


def follow_renames(links: list[DuplicateLink], issue_at: Callable[[Ref], Issue | None]) -> list[DuplicateLink]:
    """Brings home the links that call a repository by its former owner, or by a name that its export lacks.

    A fork's links to its upstream look the same, but there the numbers land on unrelated issues.
    """
    moved: dict[tuple[str, str], list[int]] = defaultdict(list)
    for at, link in enumerate(links):
        here, there = link.source, link.target
        if there and there.scope != here.scope and not there.is_site_wide and not issue_at(there):
            name = here.project.partition("/")[2]
            if not here.project or there.project.endswith(f"/{name}"):
                moved[here.scope, there.scope].append(at)
    links = links.copy()
    for (home, _), places in moved.items():
        local = {at: _at_home(links[at]) for at in places}
        alike = [_are_alike(link, issue_at) for link in local.values() if link.target and issue_at(link.target)]
        if sum(alike) >= (_MIN_RENAMED_LINKS if home else 1) and sum(alike) * 2 > len(alike):
            for at, link in local.items():
                links[at] = link
    return links


def _at_home(link: DuplicateLink) -> DuplicateLink:
    return replace(link, target=link.target and replace(link.source, key=link.target.key))


def _are_alike(link: DuplicateLink, issue_at: Callable[[Ref], Issue | None]) -> bool:
    source, target = issue_at(link.source), link.target and issue_at(link.target)
    return bool(source and target and set(terms(f"{source.title} {source.body[:200]}")) & set(terms(target.title)))


def settle(links: Iterable[DuplicateLink], issue_at: Callable[[Ref], Issue | None]) -> dict[Ref, list[DuplicateLink]]:
    """Each duplicate's links, the main one first, from what all issues say of each other."""
    made: dict[Ref, dict[Ref | None, DuplicateLink]] = defaultdict(dict)
    for link in sorted(links, key=lambda link: (link.target is None, link.via != "field", link.known is None)):
        if link.source != link.target:
            made[link.source].setdefault(link.target, link)
    unexplained = {source for source, targets in made.items() if list(targets) == [None]}
    settled: dict[Ref, list[DuplicateLink]] = defaultdict(list)
    for source, targets in made.items():
        for target, link in targets.items():
            is_plain = source.is_site_wide and link.via == "field" and None not in targets
            # People pick the wrong end of Jira's link; which issue they resolved as a duplicate tells.
            if is_plain and target and target in unexplained and _was_resolved(target, issue_at):
                link = DuplicateLink(target, source, link.by, made[target][None].known)
            if link.target is not None:
                settled[link.source].append(link)
    return {
        source: settled.get(source) or [targets[None]]
        for source, targets in made.items()
        if source in settled or None in targets
    }


def _was_resolved(ref: Ref, issue_at: Callable[[Ref], Issue | None]) -> bool:
    issue = issue_at(ref)
    return bool(issue and ref.is_site_wide and issue.is_resolved_as_duplicate)
