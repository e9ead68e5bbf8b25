"""What the search keeps of a report."""

from collections import Counter

import numpy as np
from msgspec import Struct

from issuefold.text.report import Report
from issuefold.text.terms import hashed, signature, terms

PROFILE_REVISION = 1
_TITLE_WEIGHT = 4


class Profile(Struct, frozen=True, array_like=True):
    """`terms`, `title` and `errors` are packed pairs of a term's hash and its count."""

    terms: bytes
    title: bytes
    errors: bytes
    gist: str


def searched_text(report: Report) -> str:
    """The description without templates, quotes and machine details, which look alike in every report."""
    post = report.description
    return "\n".join(
        (
            post.text("prose", "steps", limit=6000),
            "\n".join(report.error_lines[:5]),
            post.text("log", limit=1500),
            post.text("code", limit=1500),
        )
    )


def profile(report: Report) -> Profile:
    title = terms(report.issue.title[:500])
    everything = title * _TITLE_WEIGHT + terms(searched_text(report))
    return Profile(_packed(everything), _packed(title), _packed(list(signatures(report))), report.gist)


def signatures(report: Report) -> dict[str, str]:
    """Its error lines, or else the start of its log, by signature."""
    lines = report.error_lines[:5] or report.description.text("log", limit=600).splitlines()[:2]
    return {signature(line): line.strip() for line in reversed(lines)}


def _packed(found: list[str]) -> bytes:
    return np.array(sorted(Counter(hashed(found)).items()), "<u4").tobytes()
