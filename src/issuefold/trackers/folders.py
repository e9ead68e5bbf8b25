"""The files that a source stands for."""

import os
from pathlib import Path

from issuefold.errors import IssuefoldError

REPORT_SUFFIXES = {".txt", ".md"}
EXPORT_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".xml"}
WORKBOOK_SUFFIXES = {".xlsx", ".xls", ".ods"}
SUFFIXES = REPORT_SUFFIXES | EXPORT_SUFFIXES | WORKBOOK_SUFFIXES
WHAT_IS_READ = (
    "issuefold reads the JSON, XML and CSV of GitHub, Jira, Bugzilla and GitLab, its own JSON Lines, "
    "a sheet saved as CSV, and .txt or .md reports"
)
# What backup tools keep beside a folder of issues.
_BESIDE_ISSUES = {"pulls", "milestones", "labels", "releases", "hooks", "repository", "wiki", "discussions"}


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def names_a_file(typed: str) -> bool:
    """Whether it exists or is named like an export, so that a mistyped path is not taken for something else."""
    return suffix(Path(typed)) in SUFFIXES or os.path.lexists(typed)


def files_in(folder: Path) -> list[Path]:
    """A folder's exports; only where it has none are its text files reports."""
    files = []
    for parent, folders, names in os.walk(folder):
        unwanted = {"attachments", "node_modules"} | (_BESIDE_ISSUES if "issues" in folders else set())
        folders[:] = [name for name in folders if name not in unwanted and not name.startswith(".")]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
    for suffixes in (EXPORT_SUFFIXES, REPORT_SUFFIXES, WORKBOOK_SUFFIXES):
        if chosen := sorted(path for path in files if suffix(path) in suffixes and path.is_file()):
            return chosen
    raise IssuefoldError(f"The folder {folder} holds no issue files. {WHAT_IS_READ}.")
