"""The connection to the store's file."""

import sqlite3
import time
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
                self._migrate()
            except BaseException:
                self._db.close()
                raise
            self._db.execute("PRAGMA synchronous = NORMAL")

    def _migrate(self) -> None:
        """SQLite does not wait for its turn to put a new file in WAL mode."""
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while True:
            try:
                return migrate(self._db, self.path)
            except sqlite3.OperationalError as error:
                if not _is_busy(error) or time.monotonic() > deadline:
                    raise
            time.sleep(0.05)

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
        # `_explained` would cost as much as a small query does.
        try:
            return self._execute(sql, values).fetchone()
        except sqlite3.Error as error:
            raise self._explanation(error) from error

    def write_many(self, sql: str, rows: Sequence[Sequence[object]]) -> None:
        with self.transaction():
            self._db.executemany(sql, rows)

    def write_at_once(self, sql: str, rows: Sequence[Sequence[object]]) -> bool:
        """Writes to the store's own file, unless that would mean waiting. What it writes outlasts a power cut."""
        if self._file.in_transaction:
            return False
        with self._explained(), self._durably():
            self._wait(0)
            try:
                self._file.execute("BEGIN IMMEDIATE")
            except sqlite3.OperationalError as error:
                if _is_busy(error):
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

    @contextmanager
    def _durably(self) -> Iterator[None]:
        (usual,) = self._file.execute("PRAGMA synchronous").fetchone()
        self._file.execute("PRAGMA synchronous = FULL")
        try:
            yield
        finally:
            self._file.execute(f"PRAGMA synchronous = {usual}")

    def _wait(self, seconds: float) -> None:
        self._file.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            raise self._explanation(error) from error

    def _explanation(self, error: sqlite3.Error) -> IssuefoldError:
        advice = "check the file, or name another with --db"
        if _is_busy(error):
            advice = "wait for the other command to end"
        elif "disk is full" in str(error) or "disk I/O" in str(error):
            advice = "check that its disk has room, and run the command again"
        return IssuefoldError(f"Cannot use the store {self.path} ({error}); {advice}.")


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
