"""The models that `train` made for each project. They are never rebuilt."""

from collections.abc import Iterable
from typing import Literal

from issuefold.store.database import Database

ModelName = Literal["labels", "ranker", "ranker without encoder"]


class Models:
    def __init__(self, db: Database) -> None:
        self._db = db

    def get(self, name: ModelName, scope: str) -> bytes | None:
        row = self._db.row("SELECT file FROM models WHERE name = ? AND scope = ?", name, scope)
        return row[0] if row else None

    def put(self, name: ModelName, scopes: Iterable[str], file: bytes) -> None:
        self._db.write_many("REPLACE INTO models VALUES (?, ?, ?)", [(name, scope, file) for scope in scopes])
