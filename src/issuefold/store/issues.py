"""Source data: issues as imported, and the records they came from."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from isal import isal_zlib

from issuefold.issue import DuplicateLink, Issue, Ref, State, filing_order
from issuefold.store.database import Database

_ISSUE = msgspec.json.Decoder(Issue)
_COLUMNS = "ref, site, project, key, scope, state, created, author, record"
# The transaction undoes a failure. Without OR FAIL, SQLite would copy every page that each insert touches.
_INSERT = f"INSERT OR FAIL INTO issues ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"


class Listing(NamedTuple):
    """What is known of an issue without loading its text."""

    id: int
    ref: Ref
    state: State
    created: datetime | None
    author: str | None


class Issues:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, ref: Ref) -> Issue | None:
        row = self._db.row("SELECT record FROM issues WHERE ref = ?", str(ref))
        return _ISSUE.decode(row[0]) if row else None

    def with_id(self, ref: Ref) -> tuple[int, Issue] | None:
        row = self._db.row("SELECT id, record FROM issues WHERE ref = ?", str(ref))
        return (row[0], _ISSUE.decode(row[1])) if row else None

    def __getitem__(self, ref: Ref) -> Issue:
        issue = self.get(ref)
        if issue is None:
            raise KeyError(ref)
        return issue

    def __contains__(self, ref: Ref) -> bool:
        return bool(self._db.row("SELECT 1 FROM issues WHERE ref = ?", str(ref)))

    def __iter__(self) -> Iterator[Issue]:
        return (_ISSUE.decode(record) for (record,) in self._db.rows("SELECT record FROM issues ORDER BY id"))

    def scopes(self) -> list[str]:
        return [scope for (scope,) in self._db.rows("SELECT DISTINCT scope FROM issues ORDER BY scope")]

    def scopes_of(self, numbers: set[int]) -> set[str]:
        # The plus sign keeps SQLite to the index, and away from the records.
        sql = "SELECT DISTINCT scope FROM issues WHERE +id IN (SELECT value FROM json_each(?))"
        return {scope for (scope,) in self._db.rows(sql, msgspec.json.encode(numbers).decode())}

    def has_scope(self, scope: str) -> bool:
        return bool(self._db.row("SELECT 1 FROM issues WHERE scope = ?", scope))

    def has_scopes_but(self, scope: str) -> bool:
        return bool(self._db.row("SELECT 1 FROM issues WHERE scope > ?1 OR scope < ?1", scope))

    def size(self, scope: str) -> int:
        return int(self._db.row("SELECT count(*) FROM issues WHERE scope = ?", scope)[0])

    def listing(self, scope: str) -> list[Listing]:
        """A scope's issues, oldest first."""
        rows = self._db.rows("SELECT id, site, project, key, state, created, author FROM issues WHERE scope = ?", scope)
        listing = [
            Listing(number, Ref(site, project, key), state, created and datetime.fromisoformat(created), author)
            for number, site, project, key, state, created, author in rows
        ]
        return sorted(listing, key=lambda entry: filing_order(entry.ref, entry.created))

    def with_key(self, key: str) -> list[Ref]:
        return [Ref(*row) for row in self._db.rows("SELECT site, project, key FROM issues WHERE key = ?", key)]

    def having(self, field: Literal["images", "links"], scope: str) -> Iterator[Issue]:
        """The issues in which this list is not empty."""
        sql = "SELECT record FROM issues WHERE scope = ? AND instr(record, ?)"
        start = b'"images":["' if field == "images" else b'"links":[{'
        return (_ISSUE.decode(record) for (record,) in self._db.rows(sql, scope, start))

    def add(self, issue: Issue) -> int:
        self._db.row(_INSERT, *_values(issue))
        # RETURNING would make the insert twice as slow.
        return int(self._db.row("SELECT last_insert_rowid()")[0])

    def replace(self, number: int, issue: Issue) -> None:
        """`issue` may have another ref than before."""
        sql = f"UPDATE issues SET ({_COLUMNS}) = (?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?"
        self._db.row(sql, *_values(issue), number)
        self._db.row("DELETE FROM derived WHERE issue = ?", number)
        self._db.row("DELETE FROM imprints WHERE issue = ?", number)

    def remove(self, number: int) -> None:
        """Leaves no row that names it, since a later issue may be given its id."""
        referring = """SELECT m.name, f."from" FROM sqlite_master AS m, pragma_foreign_key_list(m.name) AS f
            WHERE m.type = 'table' AND f."table" = 'issues'"""
        for table, column in list(self._db.rows(referring)):
            self._db.row(f"DELETE FROM {table} WHERE {column} = ?", number)
        self._db.row("DELETE FROM issues WHERE id = ?", number)

    def put_raw(self, number: int, shape: str, raw: bytes) -> None:
        # In this library 0 is the quickest level that still compresses.
        self._db.row("REPLACE INTO raw_records VALUES (?, ?, ?)", number, shape, isal_zlib.compress(raw, 0))

    def put_imprint(self, number: int, digest: bytes) -> None:
        """Notes that the record with this digest has nothing to add to the issue, until the issue changes."""
        self._db.row("REPLACE INTO imprints VALUES (?, ?)", digest, number)

    def imprinted(self, digest: bytes) -> int | None:
        """That issue's id."""
        found = self._db.row("SELECT issue FROM imprints WHERE digest = ?", digest)
        return found[0] if found else None

    def put_alias(self, number: int, alias: Ref) -> None:
        self._db.row("REPLACE INTO aliases VALUES (?, ?)", str(alias), number)

    def current(self, ref: Ref) -> Ref:
        """The issue's present ref, if this is one that it had before it moved, or another name for it."""
        sql = """SELECT site, project, key FROM aliases CROSS JOIN issues ON id = issue
            WHERE alias = ?1 AND NOT EXISTS (SELECT 1 FROM issues WHERE ref = ?1)"""
        row = self._db.row(sql, str(ref))
        return Ref(*row) if row else ref

    def put_image_file(self, ref: Ref, name: str, path: Path) -> None:
        self._db.row("REPLACE INTO image_files SELECT id, ?, ? FROM issues WHERE ref = ?", name, str(path), str(ref))

    def image_files(self, ref: Ref) -> list[Path]:
        rows = self._db.rows("SELECT name, path FROM image_files JOIN issues ON id = issue WHERE ref = ?", str(ref))
        files = dict(rows)
        return [Path(files[name]) for name in self[ref].images if name in files] if files else []

    def scope_image_files(self, scope: str) -> dict[Ref, list[tuple[str, Path]]]:
        """The name and file of each image, for the issues that have any, in the issue's own order."""
        rows = self._db.rows(
            """SELECT site, project, issues.key, name, image_files.path FROM image_files
            CROSS JOIN issues ON issues.id = issue
            JOIN json_each(CAST(record AS TEXT), '$.images') AS shown ON shown.value = name
            WHERE scope = ? ORDER BY issue, shown.key""",
            scope,
        )
        files: dict[Ref, list[tuple[str, Path]]] = {}
        for site, project, key, name, path in rows:
            files.setdefault(Ref(site, project, key), []).append((name, Path(path)))
        return files

    def hold_comment(self, ref: Ref, record: bytes) -> None:
        """Keeps a comment until the issue with this ref or alias is here."""
        self._db.row("INSERT OR IGNORE INTO waiting_comments VALUES (?, ?)", str(ref), record)

    def release_comments(self) -> Iterator[tuple[Ref, list[bytes]]]:
        """Hands over, and forgets, the held comments whose issue has arrived."""
        arrived = """SELECT held.ref, site, project, key FROM (SELECT DISTINCT ref FROM waiting_comments) AS held
            CROSS JOIN issues ON id = coalesce(
                (SELECT id FROM issues WHERE ref = held.ref), (SELECT issue FROM aliases WHERE alias = held.ref))"""
        for name, *ref in list(self._db.rows(arrived)):
            rows = self._db.rows("SELECT record FROM waiting_comments WHERE ref = ? ORDER BY rowid", name)
            comments = [record for (record,) in rows]
            self._db.row("DELETE FROM waiting_comments WHERE ref = ?", name)
            yield Ref(*ref), comments

    def is_awaited(self, ref: Ref) -> bool:
        return bool(self._db.row("SELECT 1 FROM waiting_comments WHERE ref = ?", str(ref)))

    def put_listed_link(self, link: DuplicateLink) -> bool:
        """Keeps a link from a list of duplicates, and says whether it is new."""
        self._db.row("INSERT OR IGNORE INTO listed_links VALUES (?)", msgspec.json.encode(link))
        return bool(self._db.row("SELECT changes()")[0])

    def listed_links(self) -> list[DuplicateLink]:
        rows = self._db.rows("SELECT record FROM listed_links ORDER BY rowid")
        return [msgspec.json.decode(record, type=DuplicateLink) for (record,) in rows]

    def seen(self) -> set[Ref]:
        return {Ref(*row) for row in self._db.rows("SELECT site, project, key FROM seen JOIN issues ON id = issue")}

    def mark_seen(self, refs: list[str]) -> None:
        sql = "INSERT OR IGNORE INTO seen SELECT id FROM issues WHERE ref = ?"
        self._db.write_many(sql, [(ref,) for ref in refs])


def _values(issue: Issue) -> tuple[object, ...]:
    ref, created = issue.ref, issue.created and issue.created.isoformat()
    identity = str(ref), ref.site, ref.project, ref.key, ref.scope
    return *identity, issue.state, created, issue.author, msgspec.json.encode(issue)
