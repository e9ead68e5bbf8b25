"""Opens a file, tells its shape from its content, and streams its entries."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TextIO

from issuefold.errors import BadRecordError, IssuefoldError
from issuefold.issue import Ref
from issuefold.trackers import dates, github, jira, plain, sheet
from issuefold.trackers.entry import (
    MAX_POST_CHARACTERS,
    Entry,
    IssueEntry,
    LinkEntry,
    Record,
    Skipped,
    line,
    text,
)
from issuefold.trackers.json_stream import JsonStream

REPORT_SUFFIXES = {".txt", ".md"}
EXPORT_SUFFIXES = {".json", ".jsonl", ".ndjson", ".csv", ".tsv"}
_JSON_START = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|\]\s*$|\]\s*\[)')
# Their "id" is no issue's key, so reading them as plain records would invent issues.
_UNREAD_SHAPES = {
    **dict.fromkeys(("iid", "noteable_id"), "GitLab's JSON is not read; export CSV instead"),
    **dict.fromkeys(("bugs", "dupe_of"), "Bugzilla's JSON is not read; export CSV instead"),
    "commit_url": "these are GitHub's events, and not its issues",
}
_WHAT_IS_READ = "issuefold reads JSON from GitHub or Jira, its own JSON Lines, CSV, and .txt or .md reports"
_NO_HOME = Ref("", "", "")


def suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


class SourceFile:
    """`home` is the site and project of records that name none."""

    def __init__(self, path: Path, home: Ref = _NO_HOME, date_order: dates.DateOrder | None = None) -> None:
        self.path = path
        self._home = home
        self._date_order = date_order
        self._file: io.BufferedReader | None = None

    @property
    def bytes_read(self) -> int:
        return self._file.tell() if self._file and not self._file.closed else 0

    def entries(self) -> Iterator[Entry]:
        """Raises, possibly after some entries, when the file as a whole is unusable."""
        found = False
        problem = None
        try:
            for entry in self._entries():
                if isinstance(entry, Skipped):
                    problem = problem or entry.problem
                else:
                    found = True
                yield entry
        except UnicodeError:
            raise IssuefoldError(f"{self.path} is not UTF-8 text; save it again as UTF-8.") from None
        except (EOFError, zlib.error, gzip.BadGzipFile):
            raise IssuefoldError(f"{self.path} is a damaged or cut-short archive; download it again.") from None
        except OSError as error:
            raise IssuefoldError(f"Cannot read {self.path}: {error.strerror or error}.") from None
        except IssuefoldError as error:
            raise IssuefoldError(f"{self.path}: {error}.") from None
        if not found:
            raise IssuefoldError(f"{self.path} holds no issues. {problem or _WHAT_IS_READ}.")

    @contextmanager
    def _open(self) -> Iterator[TextIO]:
        with self.path.open("rb") as file:
            if self._file is None or self._file.closed:
                self._file = file
            data = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            start = data.peek(4)[:4]
            if start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
                raise IssuefoldError("this is a workbook or a zip archive; save the sheet as CSV, or unpack it")
            with io.TextIOWrapper(data, encoding=json.detect_encoding(start)) as stream:
                yield stream

    def _entries(self) -> Iterator[Entry]:
        with self._open() as stream:
            start = stream.read(1 << 17)
            stream.seek(0)
            if self._is_json(start):
                yield from self._from_json(stream)
            elif layout := self._layout(start):
                yield from self._from_sheet(stream, layout)
            elif suffix(self.path) in REPORT_SUFFIXES and start.strip():
                yield self._report(stream)
            elif start.lstrip().startswith("<"):
                raise IssuefoldError(f"this is a web page (a sign-in page, perhaps) or XML; {_WHAT_IS_READ}")
            elif start.strip():
                raise IssuefoldError(
                    f"it is not JSON, and no row names columns such as ID, Title and Description; {_WHAT_IS_READ}"
                )

    def _is_json(self, start: str) -> bool:
        # JSON Lines may begin with a broken line.
        later = start.partition("\n")[2] if suffix(self.path) not in REPORT_SUFFIXES else ""
        return bool(_JSON_START.match(start)) or later.startswith('{"')

    def _layout(self, start: str) -> sheet.Layout | None:
        layout = sheet.find_layout(start) if suffix(self.path) != ".md" else None
        # A report may well quote a table; a sheet saved as .txt starts with one.
        if layout and suffix(self.path) == ".txt" and layout.header_row and layout.separator != "\t":
            return None
        return layout

    def _report(self, stream: TextIO) -> IssueEntry:
        whole = text(stream.read(MAX_POST_CHARACTERS + 1))
        title, _, body = whole.lstrip().partition("\n")
        fields = {
            "title": line(re.sub(r"^#+\s", "", title)),
            "body": re.sub(r"\A\s*=+\n", "", body).lstrip("\n").rstrip(),
        }
        project = self._home.project or self.path.resolve().parent.name
        return IssueEntry(Ref(self._home.site, project, self._stem), fields, "report", whole)

    @property
    def _stem(self) -> str:
        return Path(self.path.name.removesuffix(".gz")).stem

    def _from_json(self, stream: TextIO) -> Iterator[Entry]:
        for item in JsonStream(stream):
            if item.fault or not isinstance(item.value, dict):
                yield Skipped(f"{self._place(item.line)}: {item.fault or 'it is not a JSON object'}")
            else:
                yield from self._checked(partial(self._map, item.value), item.line, item.raw)

    def _map(self, record: Record) -> Entry:
        if jira.recognises(record):
            return jira.entry(record, self._home)
        if github.recognises(record):
            return github.entry(record, self._home)
        for name in record.keys() & _UNREAD_SHAPES.keys() if "key" not in record else ():
            raise IssuefoldError(_UNREAD_SHAPES[name])
        fields = plain.by_field(record)
        if "key" not in record and not fields.keys() - {"key", "url", "comments"} and len(record) > len(fields):
            raise BadRecordError("none of its fields is an issue's")
        return plain.entry(fields, self._home, self._moment)

    def _from_sheet(self, stream: TextIO, layout: sheet.Layout) -> Iterator[Entry]:
        columns, is_jira = layout.columns, layout.is_jira

        def entry(cells: list[str], number: int, place: str) -> Entry:
            if layout.lists_duplicates:
                row = dict(zip(map(plain.letters, layout.headings), map(str.strip, cells), strict=False))
                return LinkEntry(row.get("duplicate", ""), row.get("original", ""), place)
            record = sheet.record(cells, layout, columns, is_jira)
            if sheet.is_footnote(record):
                return Skipped()
            if not columns.keys() & {"key", "url"}:
                # Row numbers mean something only within their own file.
                record |= {"key": number, "project": self._home.project or self._stem}
            return plain.entry(record, self._home, self._moment)

        for number, (start, cells) in enumerate(sheet.rows(stream, layout), 1):
            raw = json.dumps([pair for pair in zip(layout.headings, cells, strict=False) if pair[1]])
            yield from self._checked(partial(entry, cells, number, self._place(start)), start, raw)

    def _checked(self, mapped: Callable[[], Entry], at: int, raw: str) -> Iterator[Entry]:
        try:
            entry = mapped()
        except BadRecordError as error:
            entry = Skipped(f"{self._place(at)}: {error}")
        except IssuefoldError as error:
            raise IssuefoldError(f"line {at}: {error}") from None
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
            entry = Skipped(f"{self._place(at)}: a field is missing or has the wrong form ({error})")
        if isinstance(entry, IssueEntry):
            entry.raw = raw
            yield from self._find_images(entry, at)
        yield entry

    def _find_images(self, entry: IssueEntry, at: int) -> Iterator[Skipped]:
        for image in entry.fields.get("images", ()):
            if "://" in image or "\0" in image or len(image) > 255:
                continue
            folder = self.path.resolve().parent
            file = (folder / image).resolve()
            if not file.is_relative_to(folder):
                entry.fields["images"] = tuple(kept for kept in entry.fields["images"] if kept != image)
                yield Skipped(f"{self._place(at)}: the image {image!r} lies outside the file's folder")
            elif file.is_file():
                entry.image_files[image] = file

    def _place(self, at: int) -> str:
        return f"{self.path}, line {at}"

    def _moment(self, value: object) -> datetime | None:
        try:
            return dates.moment(value, self._date_order)
        except dates.AmbiguousDateError:
            return dates.moment(value, self._order_in_file)

    @cached_property
    def _order_in_file(self) -> dates.DateOrder | None:
        with self._open() as stream:
            start = stream.read(1 << 17)
            stream.seek(0)
            if not self._is_json(start) and (layout := self._layout(start)):
                places = [at for field in plain.DATE_FIELDS for at in layout.columns.get(field, ())]
                rows = sheet.rows(stream, layout)
                return dates.order_shown_by(cells[at] for _, cells in rows for at in places if at < len(cells))
            issues = (plain.by_field(item.value) for item in JsonStream(stream) if isinstance(item.value, dict))
            return dates.order_shown_by(issue.get(field) for issue in issues for field in plain.DATE_FIELDS)


def files_in(source: Path) -> list[Path]:
    """The file itself, or a folder's exports; only where it has none are its text files reports."""
    if not source.is_dir():
        if not source.exists():
            raise IssuefoldError(
                f"There is no file or folder {source}. For a GitHub repository, export it first: "
                "gh issue list -R OWNER/REPO --state all --limit 100000 "
                "--json number,url,title,body,author,state,stateReason,labels,createdAt,updatedAt,closedAt,comments "
                "> issues.json"
            )
        return [source]
    files = sorted(
        path
        for path in source.rglob("*")
        if path.is_file() and not any(part.startswith(".") for part in path.relative_to(source).parts)
    )
    for suffixes in (EXPORT_SUFFIXES, REPORT_SUFFIXES):
        if chosen := [path for path in files if suffix(path) in suffixes]:
            return chosen
    raise IssuefoldError(f"The folder {source} holds no issue files. {_WHAT_IS_READ}.")
