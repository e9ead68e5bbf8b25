"""What OCR read in each picture. Like all derived data, it can be computed again."""

from issuefold.issue import Ref
from issuefold.store.database import Database

# By name, each image's file, the stamp of the file that was tried, and what was read.
Files = dict[str, tuple[str, str | None, bytes | None]]


class Readings:
    def __init__(self, db: Database) -> None:
        self._db = db

    def of_content(self, content: bytes) -> bytes | None:
        row = self._db.row("SELECT reading FROM readings WHERE content = ?", content)
        return row[0] if row else None

    def of_issue(self, ref: Ref | str) -> Files:
        rows = self._db.rows(
            """SELECT name, path, stamp, reading FROM issues CROSS JOIN image_files ON image_files.issue = id
            LEFT JOIN read_images USING (issue, name) LEFT JOIN readings USING (content) WHERE ref = ?""",
            str(ref),
        )
        return {name: (path, stamp, reading) for name, path, stamp, reading in rows}

    def put(self, ref: Ref, name: str, stamp: str, content: bytes | None, reading: bytes | None) -> None:
        """With no `reading`, the file is no picture, and is not tried again until it changes."""
        with self._db.transaction():
            if reading:
                self._db.row("REPLACE INTO readings VALUES (?, ?)", content, reading)
            self._db.row(
                "REPLACE INTO read_images SELECT id, ?, ?, ? FROM issues WHERE ref = ?", name, stamp, content, str(ref)
            )
            self._db.row("DELETE FROM derived WHERE issue = (SELECT id FROM issues WHERE ref = ?)", str(ref))
