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
_SHORT_WAIT_SECONDS = 0.5


class Database:
    """With no path, it lives in memory. Any thread may use it, one at a time."""

    def __init__(self, path: Path | None) -> None:
        self.path = path or Path(":memory:")
        self.is_in_memory = path is None
        self._may_copy = False
        with self._explained():
            if path:
                make_folder(path.parent)
            self._db = self._file = _connect(self.path)
            try:
                migrate(self._db, self.path)
            except BaseException:
                self._db.close()
                raise
            self._db.execute("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        self._db.close()
        self._file.close()

    @contextmanager
    def never_waiting(self) -> Iterator[None]:
        """For work whose only writes are caches: if another command holds the lock, it goes on in a private copy.

        From then on it sees the store as it was at that moment, and what it writes is thrown away.
        """
        self._may_copy = True
        self._wait(_SHORT_WAIT_SECONDS)
        try:
            yield
        finally:
            if self._db is not self._file:
                self._db.close()
            self._db, self._may_copy = self._file, False
            self._wait(_LOCK_WAIT_SECONDS)

    def rows(self, sql: str, *values: object) -> Iterator[Any]:
        with self._explained():
            cursor = self._db.execute(sql, values)
            while batch := cursor.fetchmany(64):
                yield from batch

    def row(self, sql: str, *values: object) -> Any:
        with self._explained():
            return self._execute(sql, values).fetchone()

    def write_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        with self.transaction():
            self._db.executemany(sql, rows)

    def write_at_once(self, sql: str, rows: Sequence[Sequence[object]]) -> bool:
        """Writes to the store's own file, unless that would mean waiting for another command."""
        with self._explained():
            self._wait(0)
            try:
                self._file.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if _is_busy(error) or self._file.in_transaction:
                    return False
                raise
            finally:
                self._wait(_SHORT_WAIT_SECONDS if self._may_copy else _LOCK_WAIT_SECONDS)
            with self._file:
                self._file.executemany(sql, rows)
        return True

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing. Inside another transaction, it is part of that one."""
        with self._explained():
            if self._db.in_transaction:
                yield
                return
            self._execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    def _execute(self, sql: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        try:
            return self._db.execute(sql, values)
        except sqlite3.OperationalError as error:
            if not (self._may_copy and _is_busy(error)):
                raise
        # SQLite keeps a database with no name in a temporary file.
        self._db = _connect("")
        self._file.backup(self._db)
        return self._db.execute(sql, values)

    def _wait(self, seconds: float) -> None:
        self._file.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            advice = "check the file, or name another with --db"
            advice = "wait for the other command to end" if _is_busy(error) else advice
            raise IssuefoldError(f"Cannot use the store {self.path} ({error}); {advice}.") from error


def _connect(path: Path | str) -> sqlite3.Connection:
    return sqlite3.connect(path, timeout=_LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False)


def _is_busy(error: sqlite3.Error) -> bool:
    return "locked" in str(error)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        ignore = folder / ".gitignore"
        if folder.name == DEFAULT_PATH.parent.name and not ignore.exists():
            ignore.write_text("*\n", encoding="utf-8")
    except OSError as error:
        raise IssuefoldError(f"Cannot make the folder {folder} ({error.strerror}); try another --db.") from None
