"""Derived data: anything here can be deleted and computed again."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import msgspec

from issuefold.issue import Ref
from issuefold.store.database import Database
from issuefold.store.readings import Files, Readings

_KEYS_A_QUERY = 500


class Source(NamedTuple):
    """All that is derived from, in a form that is quick to hand to another process."""

    id: int
    record: bytes
    files: Files


class Caches:
    def __init__(self, db: Database) -> None:
        self._db = db

    def lacking(self, recipe: str, scope: str) -> list[int]:
        """The issues for which `recipe` has no value yet, or none since they changed."""
        rows = self._db.rows(
            """SELECT id FROM issues WHERE scope = ?
            AND NOT EXISTS (SELECT 1 FROM derived WHERE recipe = ? AND issue = id)""",
            *(scope, recipe),
        )
        return sorted(number for (number,) in rows)

    def sources(self, issues: Sequence[int]) -> list[Source]:
        rows = self._db.rows(
            f"""SELECT id, record, ref, EXISTS (SELECT 1 FROM image_files WHERE issue = id) FROM issues
            WHERE id IN ({",".join("?" * len(issues))})""",
            *issues,
        )
        readings = Readings(self._db)
        return [Source(number, record, readings.of_issue(ref) if has else {}) for number, record, ref, has in rows]

    def put_derived(self, recipe: str, revision: int, made: Sequence[tuple[Source, bytes]]) -> None:
        """`revision` is from before the sources were read. What has changed since is left out."""
        with self._db.transaction():
            if revision != self.revision():
                current = {source.id: source for source in self.sources([source.id for source, _ in made])}
                made = [(source, value) for source, value in made if current.get(source.id) == source]
            self._db.write_many(
                "REPLACE INTO derived VALUES (?, ?, ?)", [(recipe, one.id, value) for one, value in made]
            )

    def values(self, recipe: str, scope: str) -> Iterator[tuple[int, bytes]]:
        """The values that are not empty."""
        return self._db.rows(
            """SELECT id, value FROM issues CROSS JOIN derived ON issue = id AND recipe = ?
            WHERE scope = ? AND length(value)""",
            *(recipe, scope),
        )

    def revision(self) -> int:
        """A number that changes whenever an issue does, or what was read in its pictures."""
        return int(self._db.row("SELECT number FROM revision")[0])

    def vectors(self, digests: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        for start in range(0, len(digests), _KEYS_A_QUERY):
            some = digests[start : start + _KEYS_A_QUERY]
            found.update(self._db.rows(f"SELECT * FROM vectors WHERE input IN ({','.join('?' * len(some))})", *some))
        return found

    def put_vectors(self, vectors: list[tuple[bytes, bytes]]) -> None:
        self._db.write_many("REPLACE INTO vectors VALUES (?, ?)", vectors)

    def boilerplate(self, scope: str) -> tuple[int, frozenset[str]]:
        """How many issues the scope's boilerplate was learned from, and its lines."""
        row = self._db.row("SELECT learned_from, lines FROM boilerplate WHERE scope = ?", scope)
        return (row[0], frozenset(msgspec.json.decode(row[1]))) if row else (0, frozenset())

    def put_boilerplate(self, scope: str, learned_from: int, lines: frozenset[str]) -> None:
        with self._db.transaction():
            if lines != self.boilerplate(scope)[1]:
                self._db.row("DELETE FROM derived WHERE issue IN (SELECT id FROM issues WHERE scope = ?)", scope)
            encoded = msgspec.json.encode(sorted(lines))
            self._db.row("REPLACE INTO boilerplate VALUES (?, ?, ?)", scope, learned_from, encoded)

    def suggestions(self, scope: str) -> list[tuple[Ref, Ref]]:
        """The pairs that the last triage suggested, the newer issue first."""
        row = self._db.row("SELECT pairs FROM suggestions WHERE scope = ?", scope)
        return msgspec.json.decode(row[0], type=list[tuple[Ref, Ref]]) if row else []

    def bursts(self, scope: str) -> list[list[Ref]]:
        """The outages that the last triage found."""
        row = self._db.row("SELECT members FROM bursts WHERE scope = ?", scope)
        return msgspec.json.decode(row[0], type=list[list[Ref]]) if row else []

    def put_suggestions(self, scope: str, pairs: list[tuple[Ref, Ref]], bursts: list[list[Ref]]) -> None:
        with self._db.transaction():
            self._db.row("REPLACE INTO suggestions VALUES (?, ?)", scope, msgspec.json.encode(pairs))
            self._db.row("REPLACE INTO bursts VALUES (?, ?)", scope, msgspec.json.encode(bursts))

    def memo(self, name: str, scope: str) -> bytes | None:
        row = self._db.row("SELECT results FROM memos WHERE name = ? AND scope = ?", name, scope)
        return row[0] if row else None

    def put_memo(self, name: str, scope: str, results: bytes) -> None:
        self._db.row("REPLACE INTO memos VALUES (?, ?, ?)", name, scope, results)
