"""Accepted decisions as CSV, for a tracker that issuefold does not write to."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from issuefold.backlog import wording
from issuefold.backlog.marked import Marked
from issuefold.backlog.saving import write_whole
from issuefold.errors import IssuefoldError
from issuefold.issue import Ref, filing_order
from issuefold.store.decisions import Decision
from issuefold.store.issues import Issues

_COLUMNS = ("key", "project", "action", "original", "label", "note", "by", "decided", "state", "title", "url")
_ERRANDS = {"regression": "check for regression", "ask": "ask"}
# Where the list separator is a semicolon, a spreadsheet starts a new cell there, quotes or no quotes.
_FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*+[-=+@－＝＋＠])""")


def export(path: Path, issues: Issues, marked: Marked, decisions: Sequence[Decision], only: Sequence[Ref]) -> int:
    found = sorted(_accepted(marked, decisions), key=lambda row: filing_order(row[1].issue, None))
    rows = [_row(action, decision, issues) for action, decision in found if not only or decision.issue in only]
    sheet = io.StringIO()
    csv.writer(sheet).writerows([_COLUMNS, *rows])
    try:
        if path.is_file() and path.stat().st_size and not _is_ours(path):
            raise IssuefoldError(f"{path} holds something else than exported decisions; name another file.")
        # Without the byte order mark, Excel takes it for a legacy encoding.
        write_whole(path, sheet.getvalue().encode("utf-8-sig"))
    except OSError as error:
        raise IssuefoldError(f"Cannot write {path} ({error.strerror}).") from None
    return len(rows)


def _is_ours(path: Path) -> bool:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.readline(200).strip() == ",".join(_COLUMNS)


def _accepted(marked: Marked, decisions: Sequence[Decision]) -> Iterator[tuple[str, Decision]]:
    decided = marked.decided
    duplicates = decided.duplicates()
    for ref, said in duplicates.items():
        yield "close as duplicate", replace(said, issue=ref, other=marked.original(ref))
    for labels in decided.labels(accepted=True).values():
        yield from (("label", said) for said in labels.values())
    last = {said.issue: said for said in decided.in_force(decisions) if said.verdict in (*_ERRANDS, "dismiss")}
    for ref, said in last.items():
        if said.verdict in _ERRANDS and ref not in duplicates:
            yield _ERRANDS[said.verdict], said


def _row(action: str, said: Decision, issues: Issues) -> list[str]:
    ref, issue = said.issue, issues.get(said.issue)
    decision = (said.other and ref.mention(said.other), said.label, said.note, said.by, f"{said.at:%Y-%m-%dT%H:%M:%SZ}")
    facts = (issue.state, issue.title, issue.url) if issue else (None, None, None)
    return [_cell(value or "") for value in (ref.key, ref.project, action, *decision, *facts)]


def _cell(words: str) -> str:
    """One line that no spreadsheet takes for a formula."""
    return _FORMULA.sub("'", " ".join(wording.printable(" ".join(words.split())).split()))
