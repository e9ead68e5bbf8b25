"""What a bug report lacks, and how to ask for it."""

import re
from collections.abc import Sequence

from issuefold.text.report import FEW_TERMS, IDLE_TERMS, Report
from issuefold.text.terms import terms

_VERSION = re.compile(r"\d\.\d|\b(?:version|build|commit|v) ?\d|\b(?:nightly|master|main branch|trunk)\b", re.I)
_FAILS_LOUDLY = re.compile(r"\b(?:crash|error|exception|panic)", re.I)
_QUESTIONS = {
    "steps": "the steps that lead to it, one by one",
    "version": "the version that you use, and your operating system",
    "error": "the exact error message or log",
}
_DESCRIPTION = "what you did, what you expected, and what happened instead"


def missing(report: Report) -> list[str]:
    issue, blocks = report.issue, report.description.blocks
    said = issue.title + "\n" + report.description.text("prose", "steps", "log", limit=5000)
    kinds = {block.kind for block in blocks}
    present = {
        "steps": kinds & {"steps", "code"}
        or any(block.topic == "steps" and block.kind != "template" for block in blocks),
        "version": issue.environment or "environment" in kinds or _VERSION.search(said),
        # A wrong result comes with no message to ask for.
        "error": kinds & {"log", "image"} or issue.images or not _FAILS_LOUDLY.search(said) or '"' in said,
    }
    return [part for part, is_present in present.items() if not is_present]


def is_too_empty(report: Report) -> bool:
    """Whether, its form aside, it says next to nothing. A picture that has not been read may say it all."""
    if report.error_lines or len(report.issue.images) > sum(bool(shot.reading) for shot in report.screenshots):
        return False
    said = f"{report.issue.title[:300]}\n{report.description.text('prose', 'steps', 'log', 'code', limit=1000)}"
    return len(set(terms(said)) - IDLE_TERMS) < FEW_TERMS


def reply(lacking: Sequence[str], *, is_empty: bool) -> str:
    """A draft for a maintainer to send."""
    asked = [_DESCRIPTION] * is_empty + [_QUESTIONS[part] for part in lacking]
    return "Thanks for the report. To look into it, could you add:\n\n" + "\n".join(f"- {line}" for line in asked)
