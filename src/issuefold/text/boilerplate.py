"""Learns a project's template lines from their repetition."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from issuefold.issue import Issue
from issuefold.text import cues
from issuefold.text.terms import terms

_MIN_ISSUES = 5
_MIN_SHARE = 0.002
_MIN_AUTHORS = 3
_LONG_USE = timedelta(days=30)
_FORM_TERMS = set(terms("bug feature request issue question report problem"))
_LINK_TARGET = re.compile(r"\]\([^()]*\)|</?\w+>")
_NOT_A_LETTER = re.compile(r"[\W_]+")


class _Use(NamedTuple):
    author: str
    created: datetime | None
    title: str


def fingerprint(line: str) -> str:
    """The same for a line as written and as displayed."""
    return _NOT_A_LETTER.sub("", _LINK_TARGET.sub("", line[: cues.LOOK])).lower()[:200]


def learn(issues: Callable[[], Iterable[Issue]]) -> frozenset[str]:
    """Lines that many people wrote over a long time, whatever their reports were about."""
    counts: Counter[int] = Counter()
    dates = []
    total = 0
    for issue in issues():
        total += 1
        dates += [issue.created] if issue.created else []
        counts.update(zlib.crc32(line.encode()) for line in _lines(issue))
    needed = max(_MIN_ISSUES, _MIN_SHARE * total)
    common = {digest for digest, count in counts.items() if count >= needed}
    uses: dict[str, list[_Use]] = defaultdict(list)
    for issue in issues() if common else ():
        for line in _lines(issue):
            if zlib.crc32(line.encode()) in common and not cues.is_error(line):
                uses[line].append(_Use(issue.author or str(issue.ref), issue.created, issue.title))
    long_enough = min(_LONG_USE, _span(dates) / 2)
    return frozenset(
        fingerprint(line)
        for line, used in uses.items()
        if len({use.author for use in used}) >= _MIN_AUTHORS
        and _span([use.created for use in used if use.created]) >= long_enough
        and not _is_their_subject(line, used)
    ) - {""}


def _is_their_subject(line: str, used: list[_Use]) -> bool:
    """A message that many people paste shows in their titles too."""
    said = set(terms(line)) - _FORM_TERMS
    return sum(not said.isdisjoint(terms(use.title)) for use in used[:50]) * 2 >= len(used[:50])


def _lines(issue: Issue) -> set[str]:
    return {line.strip()[: cues.LOOK] for line in issue.body.split("\n", 200)[:200] if len(line) > 8}


def _span(dates: list[datetime]) -> timedelta:
    return max(dates) - min(dates) if dates else timedelta()
