"""CSV files: a tracker's export, a hand-made sheet, or a list of duplicates."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple, TextIO

from issuefold.errors import BadRecordError, IssuefoldError
from issuefold.trackers import jira_markup, plain
from issuefold.trackers.entry import Record
from issuefold.trackers.json_stream import MAX_RECORD_CHARACTERS

_SEPARATORS = ",;\t|"
_HEADER_WITHIN_ROWS = 30
_LINK_COLUMNS = {"duplicate", "original"}
_LIST_FIELDS = {"labels", "components", "fixed_in", "fixed_by", "images", "duplicate_of", "duplicated_by"}
_JIRA_COMMENT = re.compile(r"([^;\n]*\d:\d\d[^;\n]{0,12});([^;\n]*);(.*)", re.S)


class Layout(NamedTuple):
    separator: str
    header_row: int
    headings: list[str]

    @property
    def lists_duplicates(self) -> bool:
        return set(filter(None, map(plain.letters, self.headings))) == _LINK_COLUMNS

    @property
    def is_jira(self) -> bool:
        names = set(map(plain.letters, self.headings))
        return "summary" in names and bool(names & {"issuekey", "issueid", "issuetype"})

    @property
    def columns(self) -> dict[str, list[int]]:
        """Each field's columns: those under its best name, which Jira may repeat."""
        found = [(named, at) for at, heading in enumerate(self.headings) if (named := plain.field_named(heading))]
        best: dict[str, int] = {}
        columns = defaultdict(list)
        for (field, rank), at in sorted(found):
            if best.setdefault(field, rank) == rank:
                columns[field].append(at)
        return columns


def find_layout(start: str) -> Layout | None:
    """The separator and row under which most headings are ones we know."""
    csv.field_size_limit(MAX_RECORD_CHARACTERS)
    best, best_count = None, 1
    for separator in _SEPARATORS:
        rows = csv.reader(io.StringIO(start), delimiter=separator, skipinitialspace=True)
        for number, cells in enumerate(islice(rows, _HEADER_WITHIN_ROWS)):
            layout = Layout(separator, number, cells)
            columns = layout.columns
            count = 2 if layout.lists_duplicates else len(columns) * bool(columns.keys() & {"title", "body"})
            if count > best_count:
                best, best_count = layout, count
    return best


def rows(stream: TextIO, layout: Layout) -> Iterator[tuple[int, list[str]]]:
    """The rows that hold something, each with the line on which it starts."""
    last = ""

    def lines() -> Iterator[str]:
        nonlocal last
        for last in stream:  # noqa: UP028
            yield last

    reader = csv.reader(lines(), delimiter=layout.separator, skipinitialspace=True, strict=True)
    line, widths = 1, set[int]()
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
            line = reader.line_num + 1
    except csv.Error as error:
        raise IssuefoldError(
            f"the CSV is cut short or has a stray quote in the row at line {line} ({error}); export it again"
        ) from None


def record(cells: list[str], layout: Layout, columns: dict[str, list[int]], is_jira: bool) -> Record:
    if any(map(str.strip, cells[len(layout.headings) :])):
        raise BadRecordError(f"it has more cells than the header; quote any text that holds {layout.separator!r}")
    fields: Record = {}
    for field, places in columns.items():
        values = [cell for at in places if at < len(cells) and (cell := cells[at].strip())]
        if field == "comments":
            if not (len(values) == 1 and values[0].isdigit()):
                fields[field] = [_comment(value, is_jira) for value in values]
        elif field in _LIST_FIELDS:
            fields[field] = [item for value in values for item in _items(value)]
        elif field != "duplicate_links":
            fields[field] = values[0] if values else None
    if is_jira:
        fields |= {
            field: jira_markup.to_markdown(fields[field]) for field in ("body", "environment") if fields.get(field)
        }
    return fields


def is_footnote(record: Record) -> bool:
    """A total, or a line such as "Generated at ...", which has no key and says nothing."""
    has_key = "key" not in record or (record["key"] and " " not in record["key"]) or record.get("url")
    return not (has_key or record.get("title") or record.get("body"))


def _items(cell: str) -> list[str]:
    # Data frames write a list as ['a', 'b'].
    if cell[0] + cell[-1] == "[]" and cell[1] in "'\"]":
        return [item.strip(" '\"") for item in cell[1:-1].split(",")]
    return re.split(r"[,;\n]", cell)


def _comment(cell: str, is_jira: bool) -> Record:
    if is_jira and (found := _JIRA_COMMENT.match(cell) if ";" in cell[:60] else None):
        return {"created": found[1], "author": found[2], "body": jira_markup.to_markdown(found[3])}
    return {"body": cell}
