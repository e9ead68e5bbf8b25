"""Tells when a marked group is a catch-all: one bin for errors that have nothing to do with each other."""

from collections.abc import Sequence

from issuefold.duplicates import signatures
from issuefold.text.report import Report

_MIN_REPORTS = 4
_MIN_PARTS = 3
_MOST_PARTS = 12
_ONE_ERROR = 0.5
_DOMINANT = 0.6


def split(reports: Sequence[Report]) -> list[list[Report]]:
    """Its reports by their first error, the largest part first; nothing if it has one subject.

    A real bug often shows two or three messages, but then one prevails, or a report shows several of them.
    """
    parts: list[tuple[list[set[str]], list[Report]]] = []
    for report in reports:
        if (
            said := [set(spelling.split()) for spelling in reversed(signatures.messages(report))]
            if report.messages
            else []
        ):
            home = next((part for part in parts[:100] if _is_alike(part[0][0], *said)), None)
            if home is None:
                parts.append(home := (said, []))
            home[1].append(report)
    found = sorted((members for _, members in parts), key=len, reverse=True)
    total = sum(map(len, found))
    if total < _MIN_REPORTS or len(found[0]) > _DOMINANT * total:
        return []
    return found[:_MOST_PARTS] if len(found) >= _MIN_PARTS or len(found[1]) > 1 else []


def _is_alike(one: set[str], *others: set[str]) -> bool:
    return any(len(one & other) >= _ONE_ERROR * len(one | other) for other in others)
