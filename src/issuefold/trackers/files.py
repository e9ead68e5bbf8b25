"""Opens a file, tells its shape from its content, and streams its entries."""

import gzip
import hashlib
import io
import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple, TextIO

import msgspec
from isal.igzip_lib import IsalError

from issuefold.errors import IssuefoldError, NotAnIssueError
from issuefold.issue import Ref
from issuefold.trackers import archives, bugzilla, dates, jira_xml, json_records, json_stream, plain, sheet, xml_stream
from issuefold.trackers.columns import USUAL, Columns
from issuefold.trackers.entry import Entry, IssueEntry, KnownEntry, Skipped, checked, line, text
from issuefold.trackers.folders import REPORT_SUFFIXES as REPORT_SUFFIXES
from issuefold.trackers.folders import WHAT_IS_READ, suffix
from issuefold.trackers.limits import MAX_POST_CHARACTERS

_PAGES_IN_PAGES = 3
_JSON_START = re.compile(r'\s*(?:\[\s*)*(?:\{\s*["}]|\]\s*$|\]\s*\[)')
_XML_RECORDS = {"bugzilla": "bug", "bug": "bug", "rss": "item", "item": "item"}
# An attachment is kept as a file, and a form's token not at all.
_NOT_KEPT = re.compile(rb"<(data|token)\b[^<>]*>[^<]*</\1>")
NO_HOME = Ref("", "", "")


class Reading(NamedTuple):
    """The user's say in how files are read. `home` is the site and project of records that name none."""

    home: Ref = NO_HOME
    date_order: dates.DateOrder | None = None
    columns: Columns = USUAL


_AS_WRITTEN = Reading()


class SourceFile:
    """`known` tells, by its digest, whether a record can go unmapped. `shown` is the path that the user gave."""

    def __init__(
        self,
        path: Path,
        reading: Reading = _AS_WRITTEN,
        known: Callable[[bytes], KnownEntry | None] = lambda _: None,
        shown: Path | None = None,
    ) -> None:
        self.path = shown or path
        self.advice: str | None = None
        self._content = path
        self._home, self._date_order, self._columns = reading
        self._known = known
        self._file: io.BufferedReader | None = None
        self._context = hashlib.sha256(_mappers() + repr((reading[:2], self._columns.chosen)).encode())
        self._has_read_other_dates = False

    @property
    def bytes_read(self) -> int:
        return self._file.tell() if self._file and not self._file.closed else 0

    def entries(self) -> Generator[Entry]:
        """Raises, possibly after some entries, when the file as a whole is unusable."""
        found = False
        first = None
        try:
            for entry in self._entries():
                if not isinstance(entry, Skipped):
                    found = True
                elif entry.problem and (first is None or first.is_foreign > entry.is_foreign):
                    first = entry
                yield entry
        except UnicodeError:
            raise IssuefoldError(f"{self.path} is not UTF-8 text; save it again as UTF-8.") from None
        except (EOFError, IsalError, gzip.BadGzipFile):  # type: ignore[misc]
            raise IssuefoldError(f"{self.path} is a damaged or cut-short archive; download it again.") from None
        except RecursionError:
            raise IssuefoldError(f"{self.path} is nested too deeply to be an export.") from None
        except OSError as error:
            raise IssuefoldError(f"Cannot read {self.path}: {error.strerror or error}.") from None
        except IssuefoldError as error:
            kind = NotAnIssueError if isinstance(error, NotAnIssueError) else IssuefoldError
            raise kind(f"{self.path}: {error}.") from None
        if not found:
            refusal = IssuefoldError if first and not first.is_foreign else NotAnIssueError
            raise refusal(f"{self.path} holds no issues. {first.problem if first else WHAT_IS_READ}.")

    @contextmanager
    def _open(self) -> Iterator[tuple[str, TextIO]]:
        """The start of the text, and all of it."""
        with self._content.open("rb") as file:
            if self._file is None or self._file.closed:
                self._file = file
            data = archives.unpacked(file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            start = data.peek(100)[:100]
            if start[:4] in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
                raise IssuefoldError("this is a workbook or a zip archive; save the sheet as CSV, or unpack it")
            try:
                # In XML a stray byte costs only its record.
                errors = "surrogateescape" if start.startswith(b"<") and not self._is_report else "strict"
                encoding = xml_stream.declared_encoding(start) or json.detect_encoding(start)
                stream = io.TextIOWrapper(data, encoding, errors)
            except LookupError as error:
                raise IssuefoldError(str(error)) from None
            with stream:
                head = stream.read(1 << 17)
                stream.seek(0)
                yield head, stream

    def _entries(self) -> Iterator[Entry]:
        with self._open() as (start, stream):
            root = xml_stream.root_of(start)
            if self._is_json(start):
                for item in json_stream.JsonStream(stream):
                    yield from self._from_json(item)
            elif root and root.tag in _XML_RECORDS:
                for at, record in xml_stream.records(stream, root.tag, _XML_RECORDS[root.tag]):
                    yield from self._from_xml(record.encode(errors="surrogateescape"), at, root)
            elif layout := self._layout(start):
                yield from self._from_sheet(stream, layout)
            elif self._is_report and start.strip():
                yield self._report(stream)
            elif root and root.tag.lower() in ("workbook", "ss:workbook"):
                raise IssuefoldError("this is a workbook; save the sheet as CSV")
            elif root and start.lstrip().startswith("<?xml") and root.tag.lower() != "html":
                raise NotAnIssueError(f"this XML is neither Jira's nor Bugzilla's; {WHAT_IS_READ}")
            elif start.lstrip().startswith("<"):
                raise IssuefoldError(f"this is a web page (a sign-in page, perhaps); {WHAT_IS_READ}")
            elif start.strip():
                raise IssuefoldError(
                    "it is not JSON or XML, and no row names columns such as ID, Title and Description; "
                    "name a sheet's own with --column title=HEADING --column body=HEADING"
                )

    @property
    def _is_report(self) -> bool:
        return suffix(self.path) in REPORT_SUFFIXES

    def _is_json(self, start: str) -> bool:
        # JSON Lines may begin with a broken line.
        return bool(_JSON_START.match(start)) or (not self._is_report and start.partition("\n")[2].startswith('{"'))

    def _layout(self, start: str) -> sheet.Layout | None:
        is_markup = suffix(self.path) == ".md" or start.lstrip()[:5].lower() in ("<?xml", "<!doc", "<html")
        layout = None if is_markup else sheet.find_layout(start, self._columns)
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
        return IssueEntry(Ref(self._home.site, project, self._stem), fields, "report", whole.encode())

    @property
    def _stem(self) -> str:
        return Path(self.path.name.removesuffix(".gz")).stem

    def _from_json(self, item: json_stream.Item, depth: int = 0) -> Iterator[Entry]:
        raw = item.raw.encode()
        if known := self._known(digest := self._digest(raw)):
            yield known
            return
        parts = item.parsed()
        for part in parts:
            record = part.value
            if part.fault or type(record) is not dict:
                yield Skipped(f"{self._place(item.line)}: {part.fault or 'it is not a JSON object'}", not part.fault)
            elif depth < _PAGES_IN_PAGES and (page := json_records.inside(record)) is not None:
                for one in page:
                    yield from self._from_json(json_stream.Item(item.line, one, json.dumps(one)), depth + 1)
            elif len(parts) > 1:
                yield from self._from_json(part, depth)
            else:
                yield from self._mapped(
                    item.line, raw, digest, json_records.entry, record, self._home, self._columns, self._moment
                )

    def _from_xml(self, raw: bytes, at: int, root: xml_stream.Root) -> Iterator[Entry]:
        def entry() -> Entry:
            element = xml_stream.parsed(raw)
            is_bug = element.tag == "bug"
            return bugzilla.xml_entry(element, self._home, root.base) if is_bug else jira_xml.entry(element, self._home)

        if known := self._known(digest := self._digest(raw, root.base)):
            yield known
        else:
            yield from self._mapped(at, _NOT_KEPT.sub(b"", raw), digest, entry)

    def _from_sheet(self, stream: TextIO, layout: sheet.Layout) -> Iterator[Entry]:
        self.advice = layout.advice
        # Row numbers mean something only within their own file.
        project = None if layout.has_keys else self._home.project or self._stem
        for number, (at, cells) in enumerate(sheet.rows(stream, layout), 1):
            if layout.lists_duplicates:
                yield sheet.link(cells, layout, self._place(at))
                continue
            raw = msgspec.json.encode([pair for pair in zip(layout.headings, cells, strict=False) if pair[1]])
            numbered = {} if project is None else {"key": number, "project": project}
            if known := self._known(digest := self._digest(raw, f"{layout.fingerprint} {len(cells)} {numbered}")):
                yield known
            else:
                yield from self._mapped(at, raw, digest, sheet.entry, cells, layout, numbered, self._home, self._moment)

    def _digest(self, raw: bytes, setting: str = "") -> bytes:
        digest = self._context.copy()
        digest.update(f"{setting}\n".encode(errors="replace"))
        digest.update(raw)
        return digest.digest()[:16]

    def _mapped(self, at: int, raw: bytes, digest: bytes, mapper: Callable[..., Entry], *given: Any) -> list[Entry]:
        self._has_read_other_dates = False
        try:
            entry = checked(mapper, *given)
        except IssuefoldError as error:
            raise IssuefoldError(f"line {at}: {error}") from None
        if isinstance(entry, Skipped) and entry.problem:
            entry.problem = f"{self._place(at)}: {entry.problem}"
        if not isinstance(entry, IssueEntry):
            return [entry]
        entry.raw = raw
        local = [image for image in entry.fields.get("images", ()) if "://" not in image]
        # What else the file or its folder holds can change while this record does not.
        if not (self._has_read_other_dates or local or entry.image_files):
            entry.digest = digest
        return [*self._find_images(entry, local, at), entry] if local and entry.shape == "plain" else [entry]

    def _find_images(self, entry: IssueEntry, images: list[str], at: int) -> Iterator[Skipped]:
        folder = self.path.resolve().parent
        for image in images:
            # Windows would call another machine just to resolve a path such as \\host\share.
            is_remote = image.replace("\\", "/").startswith("//")
            if len(image.encode()) > 255 and not is_remote:
                continue
            if is_remote or not (file := (folder / image).resolve()).is_relative_to(folder):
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
            self._has_read_other_dates = True
            return dates.moment(value, self._order_in_file)

    @cached_property
    def _order_in_file(self) -> dates.DateOrder | None:
        with self._open() as (start, stream):
            if not self._is_json(start) and (layout := self._layout(start)):
                places = [at for field in plain.DATE_FIELDS for at in layout.places.get(field, ())]
                rows = sheet.rows(stream, layout)
                return dates.order_shown_by(cells[at] for _, cells in rows for at in places if at < len(cells))
            values = (part.value for item in json_stream.JsonStream(stream) for part in item.parsed())
            issues = (self._columns.by_field(value) for value in values if isinstance(value, dict))
            return dates.order_shown_by(issue.get(field) for issue in issues for field in plain.DATE_FIELDS)


@cache
def _mappers() -> bytes:
    """Changes with the code that maps records, so that none is passed over on an older version's word."""
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), here.with_name("issue.py")]
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()
