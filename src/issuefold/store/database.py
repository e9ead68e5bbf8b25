"""The connection to the store's file."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from issuefold.errors import IssuefoldError
from issuefold.store.schema import migrate

DEFAULT_PATH = Path(".issuefold/issues.db")
_LOCK_WAIT_SECONDS = 120


class Database:
    """With no path, it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self.path = path or Path(":memory:")
        with self._explained():
            if path:
                _make_folder(path.parent)
            self._db = sqlite3.connect(self.path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
            try:
                migrate(self._db, self.path)
            except BaseException:
                self._db.close()
                raise
            self._db.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        self._db.close()

    def rows(self, sql: str, *values: object) -> Iterator[Any]:
        with self._explained():
            cursor = self._db.execute(sql, values)
            while batch := cursor.fetchmany(64):
                yield from batch

    def row(self, sql: str, *values: object) -> Any:
        with self._explained():
            return self._db.execute(sql, values).fetchone()

    def write_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        with self.transaction():
            self._db.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction, it is part of that one."""
        with self._explained():
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            is_busy = "locked" in str(error)
            advice = "wait for the other command to end" if is_busy else "check the file, or name another with --db"
            raise IssuefoldError(f"Cannot use the store {self.path} ({error}); {advice}.") from error


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        ignore = folder / ".gitignore"
        if folder.name == DEFAULT_PATH.parent.name and not ignore.exists():
            ignore.write_text("*\n", encoding="utf-8")
    except OSError as error:
        raise IssuefoldError(f"Cannot make the folder {folder} ({error.strerror}); try another --db.") from None
