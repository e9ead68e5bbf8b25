"""Error signatures: messages and stack frames, without what differs between two runs."""

import re

from issuefold.text import cues
from issuefold.text.report import Report
from issuefold.text.terms import signature

_MESSAGES = 5
_FRAMES = 12
_FRAME = re.compile(
    r"\bat (?:async |new )?([\w$<>]+(?:[./][\w$<>]+)+|[A-Za-z_$][\w$]{3,})(?: \[as \w+\])? ?\("
    r'|File "[^"]*", line \d+, in (\w+)'
    r"|0x[0-9a-fA-F]{4,16}:? +(?:in |- )?([-+]\[\w+ [\w:]+\]|[A-Za-z_][\w:$.<>]{3,})"
    r"|^ *\d+: ([A-Za-z_<][\w:<>]{3,})"
)
_SYMBOL_HASH = re.compile(r"(?:::|_)h?[0-9a-f]{12,}.*|\$\d+|_\d{3,}")


def messages(report: Report) -> dict[str, str]:
    """Its error lines, or else the start of its log, by signature. The first comes last."""
    lines = report.messages[:_MESSAGES] or report.description.text("log", limit=600).splitlines()[:2]
    if not report.messages and cues.is_error(report.issue.title):
        lines = [report.issue.title[: cues.LOOK], *lines]
    return {spelling: line.strip() for line in reversed(lines) if (spelling := signature(line))}


def frames(report: Report) -> list[str]:
    """The functions of its stack traces, in order."""
    logs = report.description.text("log", limit=20_000) + "\n" + report.pictured_text
    found = (_FRAME.search(line, 0, cues.LOOK) for line in logs.splitlines())
    return list(dict.fromkeys(_SYMBOL_HASH.sub("", hit[hit.lastindex or 0]) for hit in found if hit))[:_FRAMES]
