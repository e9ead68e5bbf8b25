"""Source data: issues as imported, and the records they came from."""

import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import msgspec

from issuefold.issue import Comment, DuplicateLink, Issue, Ref, State, filing_order
from issuefold.store.database import Database

_ISSUE = msgspec.json.Decoder(Issue)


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

    def put(self, issue: Issue) -> None:
        ref = issue.ref
        (number,) = self._db.row(
            """INSERT INTO issues (ref, site, project, key, scope, state, created, author, record)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (ref) DO UPDATE SET state = excluded.state,
            created = excluded.created, author = excluded.author, record = excluded.record RETURNING id""",
            *(str(ref), ref.site, ref.project, ref.key, ref.scope, issue.state),
            *(issue.created and issue.created.isoformat(), issue.author, msgspec.json.encode(issue)),
        )
        self._db.row("DELETE FROM derived WHERE issue = ?", number)

    def put_raw(self, ref: Ref, shape: str, raw: str) -> None:
        self._db.row(
            "REPLACE INTO raw_records SELECT id, ?, ? FROM issues WHERE ref = ?",
            *(shape, zlib.compress(raw.encode(), 1), str(ref)),
        )

    def put_image_file(self, ref: Ref, name: str, path: Path) -> None:
        self._db.row("REPLACE INTO image_files SELECT id, ?, ? FROM issues WHERE ref = ?", name, str(path), str(ref))

    def image_files(self, ref: Ref) -> list[Path]:
        rows = self._db.rows("SELECT name, path FROM image_files JOIN issues ON id = issue WHERE ref = ?", str(ref))
        return [Path(path) for name, path in rows if name in self[ref].images]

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

    def hold_comment(self, ref: Ref, comment: Comment) -> None:
        """Keeps a comment until its issue is here."""
        self._db.row("INSERT OR IGNORE INTO waiting_comments VALUES (?, ?)", str(ref), msgspec.json.encode(comment))

    def release_comments(self) -> Iterator[tuple[Issue, list[Comment]]]:
        """Hands over, and forgets, the held comments whose issue has arrived."""
        arrived = "SELECT DISTINCT site, project, key FROM waiting_comments JOIN issues USING (ref)"
        for ref in [Ref(*row) for row in self._db.rows(arrived)]:
            rows = self._db.rows("SELECT record FROM waiting_comments WHERE ref = ? ORDER BY rowid", str(ref))
            comments = [msgspec.json.decode(record, type=Comment) for (record,) in rows]
            self._db.row("DELETE FROM waiting_comments WHERE ref = ?", str(ref))
            yield self[ref], comments

    def put_listed_link(self, link: DuplicateLink) -> bool:
        """Keeps a link from a list of duplicates, and says whether it is new."""
        return bool(
            self._db.row("INSERT OR IGNORE INTO listed_links VALUES (?) RETURNING 1", msgspec.json.encode(link))
        )

    def listed_links(self) -> list[DuplicateLink]:
        rows = self._db.rows("SELECT record FROM listed_links ORDER BY rowid")
        return [msgspec.json.decode(record, type=DuplicateLink) for (record,) in rows]

    def seen(self) -> set[Ref]:
        return {Ref(*row) for row in self._db.rows("SELECT site, project, key FROM seen JOIN issues ON id = issue")}

    def mark_seen(self, refs: list[str]) -> None:
        sql = "INSERT OR IGNORE INTO seen SELECT id FROM issues WHERE ref = ?"
        self._db.write_many(sql, [(ref,) for ref in refs])
