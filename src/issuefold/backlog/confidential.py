"""Keeps what confidential issues say out of a triage, since its report is passed around."""

from typing import TypeVar

from msgspec.structs import replace

from issuefold.backlog.results import Group, InboxItem, Member, Triage

Shown = TypeVar("Shown", bound=Member)

_TITLE = "(confidential)"


def veiled(triage: Triage) -> Triage:
    """Such an issue keeps its place, key and state. Its words, reporter and pictures go."""
    shown = [*triage.inbox, *(member for group in triage.groups for member in group.brief.members)]
    public = {member.ref for member in shown if not member.private}
    return replace(
        triage,
        inbox=list(map(_row, triage.inbox)),
        groups=list(map(_group, triage.groups)),
        screenshots={ref: paths for ref, paths in triage.screenshots.items() if ref in public},
    )


def _member(member: Shown) -> Shown:
    return replace(member, title=_TITLE, author=None) if member.private else member


def _row(item: InboxItem) -> InboxItem:
    match = item.match
    if match and (match.private or item.private):
        # What two reports share tells what each of them says.
        match = replace(_member(match), evidence=[])
    return replace(
        _member(item),
        evidence=[] if item.private else item.evidence,
        match=match,
        original=item.original and _member(item.original),
        burst=list(map(_member, item.burst)),
    )


def _group(group: Group) -> Group:
    brief = group.brief
    if len(brief.members) == len(group.refs) and not any(one.private for one in (*brief.members, *group.suggested)):
        return group
    # A brief quotes confidential issues only where it has no others.
    if brief.members[0].private:
        brief = replace(brief, title=_TITLE, members=list(map(_member, brief.members)), text="", sections=[], parts=[])
    # The first line of evidence only names the issue that it is like.
    suggested = [replace(_member(match), evidence=match.evidence[:1]) for match in group.suggested]
    return replace(group, brief=brief, suggested=suggested)
