"""CSV files: a tracker's export, a hand-made sheet, or a list of duplicates."""

import csv
import hashlib
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import TextIO

from issuefold.errors import BadRecordError, IssuefoldError
from issuefold.issue import Ref
from issuefold.trackers import jira, plain
from issuefold.trackers.columns import Columns, letters
from issuefold.trackers.entry import Entry, LinkEntry, Record, Skipped
from issuefold.trackers.limits import MAX_RECORD_CHARACTERS, oversized

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 30
_LINK_COLUMNS = {"duplicate", "original"}
_LIST_FIELDS = {"labels", "components", "fixed_in", "fixed_by", "images", "duplicate_of", "duplicated_by"}
_JIRA_COMMENT = re.compile(r"([^;\n]*\d:\d\d[^;\n]{0,12});([^;\n]*);(.*)", re.S)
_JIRA_PEOPLE = ("reporter", "creator", "assignee")


@dataclass(frozen=True)
class Layout:
    separator: str
    header_row: int
    headings: list[str]
    columns: Columns
    colons_part_labels: bool = False

    @cached_property
    def names(self) -> list[str]:
        return [letters(heading) for heading in self.headings]

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(repr((self.headings, self.colons_part_labels)).encode()).hexdigest()

    @cached_property
    def lists_duplicates(self) -> bool:
        return set(filter(None, self.names)) == _LINK_COLUMNS

    @cached_property
    def is_jira(self) -> bool:
        return "summary" in self.names and bool({"issuekey", "issueid", "issuetype"}.intersection(self.names))

    @cached_property
    def has_keys(self) -> bool:
        return bool(self.places.keys() & {"key", "url"})

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Each field's columns: those under its best name, which Jira may repeat."""
        named = map(self.columns.field_named, self.headings)
        best: dict[str, int] = {}
        places = defaultdict(list)
        for (field, rank), at in sorted((found, at) for at, found in enumerate(named) if found):
            if best.setdefault(field, rank) == rank:
                places[field].append(at)
        return places

    @cached_property
    def accounts(self) -> list[tuple[int, int]]:
        """Jira Cloud signs comments with an account's id; these pairs of columns tell a few people's names."""
        people = [name for name in _JIRA_PEOPLE if name in self.names and f"{name}id" in self.names]
        return [(self.names.index(f"{name}id"), self.names.index(name)) for name in people]

    @property
    def advice(self) -> str | None:
        """Where a column that we do not know may hold the title or the description."""
        unread = [heading for heading in self.headings if heading.strip() and not self.columns.field_named(heading)]
        lacking = [field for field in ("title", "body") if field not in self.places]
        if self.lists_duplicates or self.is_jira or "bugid" in self.names or not (unread and lacking):
            return None
        return (
            f"no column was read as the {lacking[0]}. If one of {', '.join(map(repr, unread[:8]))} holds it, "
            f"add --column {lacking[0]}=HEADING."
        )


def find_layout(start: str, columns: Columns) -> Layout | None:
    """The separator and row under which most headings are ones we know."""
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    best, best_count = None, 0
    for separator in _SEPARATORS:
        rows = csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(islice(rows, _HEADER_WITHIN_ROWS)):
            layout = Layout(separator, number, cells, columns)
            count = len(layout.places) * bool(layout.places.keys() & {"title", "body"})
            count = 2 if layout.lists_duplicates else count
            # One known word alone proves no header, unless the user named it.
            is_header = count > 1 or (count and len(columns.missing_from(cells)) < len(columns.chosen))
            if is_header and count > best_count:
                best, best_count = layout, count
    if best and not best.lists_duplicates and (missing := columns.missing_from(best.headings)):
        raise IssuefoldError(f"it has no column {missing[0]!r}, only {', '.join(map(repr, best.headings[:30]))}")
    return best and replace(best, colons_part_labels=_colons_part_labels(start, best))


def _colons_part_labels(start: str, layout: Layout) -> bool:
    """A colon mostly belongs to one label, as in type:bug. Then a word keeps its place from cell to cell."""
    if len(places := layout.places.get("labels", [])) != 1:
        return False
    rows = csv.reader(io.StringIO(start), delimiter=layout.separator, skipinitialspace=True)
    cells = [row[places[0]] for row in rows if len(row) == len(layout.headings)]
    if any(re.search(r"[,;\n]|::|: ", cell) for cell in cells):
        return False
    placed = {pair for cell in cells for pair in enumerate(cell.split(":")) if pair[1]}
    moves = len(placed) - len({word for _, word in placed})
    return moves > 1 and any(at > 1 for at, _ in placed)


def rows(stream: TextIO, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with the line on which it starts."""
    last, line, size = "", 1, 0

    def lines() -> Iterator[str]:
        nonlocal last, size
        while more := stream.readline(MAX_RECORD_CHARACTERS + 1):
            last, size = more, size + len(more)
            if size > MAX_RECORD_CHARACTERS:
                raise oversized(line)
            yield more

    reader = csv.reader(lines(), delimiter=layout.separator, skipinitialspace=True, strict=True)
    widths = set[int]()
    try:
        for number, cells in enumerate(reader):
            if (
                number > layout.header_row
                and any(cell.strip(" \t\xa0`") for cell in cells)
                and cells != layout.headings
            ):
                # Among full rows, a short one that no line break ends is where the download stopped.
                if widths == {len(layout.headings)} and len(cells) < len(layout.headings) and not last.endswith("\n"):
                    raise csv.Error("its last cells are missing")
                widths.add(len(cells))
                yield line, cells
            line, size = reader.line_num + 1, 0
    except csv.Error as error:
        raise IssuefoldError(
            f"the CSV is cut short or has a stray quote in the row at line {line} ({error}); export it again"
        ) from None


def link(cells: list[str], layout: Layout, place: str) -> LinkEntry:
    row = dict(zip(layout.names, map(str.strip, cells), strict=False))
    return LinkEntry(row.get("duplicate", ""), row.get("original", ""), place)


def entry(cells: list[str], layout: Layout, identity: Record, home: Ref, clock: plain.Clock) -> Entry:
    """`identity` is for a sheet that has no keys."""
    if any(map(str.strip, cells[len(layout.headings) :])):
        raise BadRecordError(f"it has more cells than the header; quote any text that holds {layout.separator!r}")
    cells = cells + [""] * (len(layout.headings) - len(cells))
    record: Record = {}
    for field, places in layout.places.items():
        values = [cell for at in places if (cell := cells[at].strip())]
        if field == "comments":
            if not (len(values) == 1 and values[0].isdigit()):
                record[field] = [_comment(value, cells, layout) for value in values]
        elif field == "labels" and layout.colons_part_labels:
            record[field] = [item for value in values for item in _items(value.replace(":", ","))]
        elif field in _LIST_FIELDS:
            record[field] = [item for value in values for item in _items(value)]
        elif field == "attachments" and layout.is_jira:
            record.setdefault("images", [url for value in values if (url := _picture(value))])
        elif field != "duplicate_links":
            record[field] = values[0] if values else None
    if _is_footnote(record):
        return Skipped()
    for field in ("body", "environment") if layout.is_jira else ():
        if record.get(field):
            record[field] = jira.markdown(record[field])
    return plain.entry(record | identity, home, clock)


def _is_footnote(record: Record) -> bool:
    """A total, or a line such as "Generated at ...", which has no key and says nothing."""
    has_key = "key" not in record or (record["key"] and " " not in record["key"]) or record.get("url")
    return not (has_key or record.get("title") or record.get("body"))


def _items(cell: str) -> list[str]:
    # Data frames write a list as ['a', 'b'].
    if cell[0] + cell[-1] == "[]" and cell[1] in "'\"]":
        return [item.strip(" '\"") for item in cell[1:-1].split(",")]
    return re.split(r"[,;\n]", cell)


def _comment(cell: str, cells: list[str], layout: Layout) -> Record:
    if not (layout.is_jira and (found := _JIRA_COMMENT.match(cell) if ";" in cell[:60] else None)):
        return {"body": cell}
    author = next((cells[name] for account, name in layout.accounts if cells[account] == found[2]), found[2])
    return {"created": found[1], "author": author, "body": jira.markdown(found[3])}


def _picture(cell: str) -> str | None:
    """From Jira's `date;author;name;address`."""
    described, _, url = cell.rpartition(";")
    return url if "://" in url and jira.PICTURE_NAME.search(described) else None
