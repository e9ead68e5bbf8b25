"""What every verb works on."""

from pathlib import Path
from typing import Self

from issuefold.backlog.finder import Catalogue, Finder
from issuefold.backlog.marked import Marked
from issuefold.backlog.progress import Progress
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.workers import Workers
from issuefold.errors import IssuefoldError
from issuefold.store.database import DEFAULT_PATH, Database
from issuefold.summarize.generations import folder_beside
from issuefold.text.encoder import DEFAULT_ENCODER, Encoder


class OpenStore:
    def __init__(
        self,
        db: str | Path | None = DEFAULT_PATH,
        *,
        encoder: str | None = DEFAULT_ENCODER,
        progress: Progress | None = None,
        cluster: str | None = None,
    ) -> None:
        self._db = Database(None if db is None else Path(db))
        self._generated = None if db is None else folder_beside(Path(db))
        self._progress = progress or Progress()
        self._encoder = None if encoder in (None, "none") else Encoder(str(encoder), self._progress.note)
        self._workers = Workers(cluster)
        self._catalogues: dict[str, Catalogue] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()
        self._workers.close()

    def _shelf(self) -> Shelf:
        return Shelf(self._db, self._progress, self._workers)

    def _filled_shelf(self) -> Shelf:
        shelf = self._shelf()
        if not shelf.issues.scopes():
            raise IssuefoldError("The store holds no issues; run `issuefold import FILE`, or try `issuefold demo`.")
        return shelf

    def _finder(self, shelf: Shelf, marked: Marked, scope: str) -> Finder:
        """The index stays in memory between calls, until an issue changes."""
        known = self._catalogues.pop(scope, None)
        if known is None or known.revision != shelf.caches.revision():
            del known
            known = Catalogue(shelf, scope, self._encoder)
        self._catalogues[scope] = known
        return Finder(shelf, marked, known, self._encoder)
