"""The store's format. A released migration is never edited: a change appends one."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

from issuefold.errors import IssuefoldError

APPLICATION_ID = int.from_bytes(b"isfd")

MIGRATIONS: list[Sequence[str]] = [
    (
        # Source data.
        """CREATE TABLE issues (
            id INTEGER PRIMARY KEY, ref TEXT NOT NULL UNIQUE, site TEXT NOT NULL, project TEXT NOT NULL,
            key TEXT NOT NULL COLLATE NOCASE, scope TEXT NOT NULL, state TEXT NOT NULL, created TEXT,
            author TEXT, record BLOB NOT NULL)""",
        "CREATE INDEX issues_by_key ON issues (key)",
        "CREATE INDEX issues_by_scope ON issues (scope, site, project, key, state, created, author)",
        """CREATE TABLE raw_records (
            issue INTEGER NOT NULL REFERENCES issues, shape TEXT NOT NULL, deflated BLOB NOT NULL,
            PRIMARY KEY (issue, shape))""",
        "CREATE TABLE waiting_comments (ref TEXT NOT NULL, record BLOB NOT NULL, UNIQUE (ref, record))",
        """CREATE TABLE image_files (
            issue INTEGER NOT NULL REFERENCES issues, name TEXT NOT NULL, path TEXT NOT NULL,
            PRIMARY KEY (issue, name))""",
        "CREATE TABLE listed_links (record BLOB PRIMARY KEY)",
        # Derived data, which can be rebuilt.
        """CREATE TABLE derived (
            recipe TEXT NOT NULL, issue INTEGER NOT NULL REFERENCES issues, value BLOB NOT NULL,
            PRIMARY KEY (recipe, issue))""",
        "CREATE INDEX derived_by_issue ON derived (issue)",
        "CREATE TABLE vectors (input BLOB PRIMARY KEY, vector BLOB NOT NULL)",
        "CREATE TABLE boilerplate (scope TEXT PRIMARY KEY, learned_from INTEGER NOT NULL, lines BLOB NOT NULL)",
        "CREATE TABLE suggestions (scope TEXT PRIMARY KEY, pairs BLOB NOT NULL)",
        # What people did, which cannot.
        "CREATE TABLE seen (issue INTEGER PRIMARY KEY REFERENCES issues)",
    ),
]


def migrate(db: sqlite3.Connection, path: Path) -> None:
    if _version(db, path) != len(MIGRATIONS):
        _upgrade(db, path)
    for script in sorted(Path(__file__).with_name("pending").glob("*.sql")):
        db.executescript(script.read_text(encoding="utf-8"))


def _upgrade(db: sqlite3.Connection, path: Path) -> None:
    db.execute("PRAGMA journal_mode = WAL")
    db.execute("BEGIN IMMEDIATE")
    with db:
        # Another process may have migrated it while we waited for the lock.
        for migration in MIGRATIONS[_version(db, path) :]:
            for statement in migration:
                db.execute(statement)
        db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _version(db: sqlite3.Connection, path: Path) -> int:
    version, application, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if tables and application != APPLICATION_ID:
        raise IssuefoldError(f"{path} is another program's database; name a different file with --db.")
    if version > len(MIGRATIONS):
        raise IssuefoldError(f"{path} was written by a newer issuefold (format {version}); upgrade to open it.")
    return int(version)
