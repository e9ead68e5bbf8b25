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
    (
        # Where the source data comes from.
        "CREATE TABLE follows (address TEXT PRIMARY KEY, record BLOB NOT NULL)",
        """CREATE TABLE followed_issues (
            issue INTEGER NOT NULL REFERENCES issues, address TEXT NOT NULL,
            PRIMARY KEY (issue, address)) WITHOUT ROWID""",
        "CREATE TABLE aliases (alias TEXT PRIMARY KEY, issue INTEGER NOT NULL REFERENCES issues) WITHOUT ROWID",
        "CREATE INDEX aliases_by_issue ON aliases (issue)",
        # Derived data.
        "CREATE TABLE imprints (digest BLOB PRIMARY KEY, issue INTEGER NOT NULL REFERENCES issues) WITHOUT ROWID",
        "CREATE INDEX imprints_by_issue ON imprints (issue)",
        "CREATE TABLE missed_images (url TEXT PRIMARY KEY) WITHOUT ROWID",
        "CREATE TABLE readings (content BLOB PRIMARY KEY, reading BLOB NOT NULL)",
        """CREATE TABLE read_images (
            issue INTEGER NOT NULL REFERENCES issues, name TEXT NOT NULL, stamp TEXT NOT NULL, content BLOB,
            PRIMARY KEY (issue, name))""",
        """CREATE TABLE memos (
            name TEXT NOT NULL, scope TEXT NOT NULL, results BLOB NOT NULL, PRIMARY KEY (name, scope))""",
        "CREATE TABLE bursts (scope TEXT PRIMARY KEY, members BLOB NOT NULL)",
        "CREATE TABLE revision AS SELECT 0 AS number",
        "CREATE TRIGGER issue_added AFTER INSERT ON issues BEGIN UPDATE revision SET number = number + 1; END",
        "CREATE TRIGGER issue_changed AFTER UPDATE ON issues BEGIN UPDATE revision SET number = number + 1; END",
        "CREATE TRIGGER issue_removed AFTER DELETE ON issues BEGIN UPDATE revision SET number = number + 1; END",
        "CREATE TRIGGER image_read AFTER INSERT ON read_images BEGIN UPDATE revision SET number = number + 1; END",
        # What people did.
        "CREATE TABLE decisions (id TEXT NOT NULL UNIQUE, record BLOB NOT NULL)",
        "CREATE TABLE writes (id INTEGER PRIMARY KEY, record BLOB NOT NULL)",
        "CREATE TABLE models (name TEXT NOT NULL, scope TEXT NOT NULL, file BLOB NOT NULL, PRIMARY KEY (name, scope))",
    ),
]


def migrate(db: sqlite3.Connection, path: Path) -> None:
    if _version(db, path) == len(MIGRATIONS):
        return
    # An issue's record fills a small page, and each page written costs several system calls.
    db.execute("PRAGMA page_size = 16384")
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
