"""Reads groups of reports with their gold summaries, and summaries made elsewhere."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from issuefold.errors import IssuefoldError
from issuefold.evaluate.rouge import tokens
from issuefold.issue import Issue
from issuefold.text.report import Report
from issuefold.trackers.entry import IssueEntry
from issuefold.trackers.files import SourceFile
from issuefold.trackers.folders import REPORT_SUFFIXES

_REPORTS, _GOLDS = "datasets", "annotated_summary"
_LAYOUT = f"each group G has its reports in {_REPORTS}/G/*.txt and its gold summaries in {_GOLDS}/G/*.txt"


class GoldGroup(Struct, frozen=True):
    """`golds` are named after their files."""

    name: str
    issues: list[Issue]
    golds: dict[str, str]

    def reports(self) -> list[Report]:
        """Unread each time, so that every method pays for reading them."""
        return [Report(issue) for issue in self.issues]


def read_groups(folder: Path) -> list[GoldGroup]:
    if not folder.is_dir():
        raise IssuefoldError(f"There is no folder {folder}; give one where {_LAYOUT}.")
    names = {path.name for part in (_REPORTS, _GOLDS) for path in _listed(folder / part) if path.is_dir()}
    if not names:
        raise IssuefoldError(f"{folder} holds no groups; {_LAYOUT}.")
    return [_group(folder, name) for name in sorted(names, key=_counting_order)]


def read_summaries(folder: Path, groups: Sequence[GoldGroup]) -> list[str]:
    """A group's summary is G.txt, or the only text file in G/."""
    if not folder.is_dir():
        raise IssuefoldError(f"There is no folder {folder}; give one that has G.txt for each group G.")
    files = {path.stem: [path] for path in _text_files(folder)}
    found = {group.name: files.get(group.name) or _text_files(folder / group.name) for group in groups}
    if lacking := [name for name, paths in found.items() if len(paths) != 1]:
        raise IssuefoldError(
            f"{folder} must hold one summary of each group G, as G.txt or as the only text file in G/; "
            f"mend {', '.join(lacking[:10])}{' and more' if lacking[10:] else ''}."
        )
    return [_text(paths[0]) for paths in found.values()]


def _group(folder: Path, name: str) -> GoldGroup:
    reports, golds = (_text_files(folder / part / name) for part in (_REPORTS, _GOLDS))
    if not (reports and golds):
        raise IssuefoldError(f"{folder / (_GOLDS if reports else _REPORTS) / name} holds no text file; {_LAYOUT}.")
    return GoldGroup(name, [issue for path in reports for issue in _issues(path)], dict(map(_gold, golds)))


def _issues(path: Path) -> Iterable[Issue]:
    entries = SourceFile(path).entries()
    return (replace(Issue(entry.ref), **entry.fields) for entry in entries if isinstance(entry, IssueEntry))


def _gold(path: Path) -> tuple[str, str]:
    if not tokens(text := _text(path)):
        raise IssuefoldError(f"{path} has no word that ROUGE can count; it counts only ASCII letters and digits.")
    return path.stem, text


def _text(path: Path) -> str:
    try:
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        raise IssuefoldError(f"{path} is not UTF-8 text; save it again as UTF-8.") from None
    except OSError as error:
        raise IssuefoldError(f"Cannot read {path}: {error.strerror}.") from None


def _listed(folder: Path) -> list[Path]:
    return [path for path in folder.iterdir() if not path.name.startswith(".")] if folder.is_dir() else []


def _text_files(folder: Path) -> list[Path]:
    paths = [path for path in _listed(folder) if path.suffix.lower() in REPORT_SUFFIXES and path.is_file()]
    return sorted(paths, key=lambda path: _counting_order(path.name))


def _counting_order(name: str) -> str:
    """2 comes before 10."""
    return re.sub(r"\d+", lambda number: number[0].zfill(20), name)
