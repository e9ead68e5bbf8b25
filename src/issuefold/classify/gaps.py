"""What a bug report lacks."""

import re

from issuefold.text.report import Report

_VERSION = re.compile(r"\d\.\d|\b(?:version|build|commit|v) ?\d|\b(?:nightly|master|main branch|trunk)\b", re.I)
_FAILS_LOUDLY = re.compile(r"\b(?:crash|error|exception|panic)", re.I)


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
