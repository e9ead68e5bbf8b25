"""Joins links into groups."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from issuefold.issue import NO_DATE, DuplicateLink, Issue, Ref

# Guessed links may not chain further than this; links that people made may.
_MAX_GUESSES_IN_A_CHAIN = 2


class Grouping:
    """Issues joined by links. Chains and cycles need no care: direction is ignored."""

    def __init__(self, links: Iterable[tuple[Ref, Ref]] = ()) -> None:
        self._members: dict[Ref, list[Ref]] = {}
        self._depth: dict[Ref, int] = defaultdict(int)
        for one, other in links:
            self._join(one, other)

    def of(self, ref: Ref) -> list[Ref]:
        return self._members.get(ref) or [ref]

    def together(self, one: Ref, other: Ref) -> bool:
        return self.of(one)[0] == self.of(other)[0]

    def all(self) -> list[list[Ref]]:
        return [members for ref, members in self._members.items() if members[0] == ref]

    def suggest(self, newer: Ref, older: Ref) -> bool:
        """Joins them unless that lengthens a chain of guesses, or would merge two groups on one guess."""
        if len(self.of(newer)) > 1 or self._depth[older] >= _MAX_GUESSES_IN_A_CHAIN:
            return False
        self._depth[newer] = self._depth[older] + 1
        self._join(newer, older)
        return True

    def gather(self, burst: Sequence[Ref]) -> None:
        """An outage's reports are one group, with whatever they were marked against."""
        for ref in burst[1:]:
            self._join(burst[0], ref)

    def _join(self, one: Ref, other: Ref) -> None:
        if not self.together(one, other):
            smaller, larger = sorted((self.of(one), self.of(other)), key=len)
            larger += smaller
            self._members.update(dict.fromkeys([*smaller, larger[0]], larger))


def canonical_first(issues: Iterable[Issue], duplicates: Mapping[Ref, Sequence[DuplicateLink]]) -> list[Issue]:
    """Puts first the original that the others point to; among several, the most named, then the oldest open one."""
    ordered = sorted(issues, key=lambda issue: issue.created or NO_DATE)
    named = Counter(link.target for issue in ordered for link in duplicates.get(issue.ref, ()))
    first = min(ordered, key=lambda issue: (issue.ref in duplicates, -named[issue.ref], issue.state != "open"))
    return [first, *(issue for issue in ordered if issue is not first)]
