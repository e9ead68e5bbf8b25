"""The slow part of reviewing, done in the background: reading the store, and reading it again when it changes."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from threading import Event, Lock, Thread
from typing import NamedTuple

from issuefold.backlog.api import Backlog
from issuefold.backlog.marked import Marked
from issuefold.backlog.progress import Progress
from issuefold.backlog.results import Examined, Similar
from issuefold.backlog.review.questions import Row
from issuefold.backlog.review.queue import rows_of
from issuefold.backlog.review.standing import Tracker
from issuefold.backlog.trends import History
from issuefold.errors import IssuefoldError
from issuefold.store.database import Database

_LOOK_SECONDS = 2


class Work(NamedTuple):
    """What is being read, how far it is, and why the last reading failed if it did."""

    task: str = ""
    done: int = 0
    total: int = 0
    failure: str = ""


class _StoppedError(Exception):
    pass


class Reading(Backlog):
    """The store on a connection of its own, which never waits for an import and keeps its search index warm."""

    def __init__(self, db: Path, encoder: str | None, progress: Progress) -> None:
        super().__init__(db, encoder=encoder, progress=progress)
        self._lock = Lock()
        self._patience = ExitStack()
        self._patience.enter_context(self._db.never_waiting())

    def outline(self) -> tuple[Tracker, History, list[str]]:
        shelf = self._filled_shelf()
        scopes = shelf.issues.scopes()
        return Marked(shelf).tracker, History(shelf, scopes), scopes

    def rows(self) -> list[Row]:
        shelf = self._shelf()
        return rows_of(self.inbox("all"), shelf.issues, Marked(shelf).links)

    def search(self, words: str, top: int) -> Similar:
        with self._lock:
            return self.similar_to_text(words, top=top)

    def check(self, words: str, images: Sequence[Path]) -> Examined:
        with self._lock:
            return self.examine(words, images=images)

    def close(self) -> None:
        with self._lock:
            self._patience.close()
            super().close()


class Stock(Progress):
    """Hands over the outline (marks and dates) as soon as it is read, then the inbox with the reading that made it."""

    def __init__(
        self,
        db: Path,
        encoder: str | None,
        note: Callable[[str], None],
        take_outline: Callable[[Tracker, History, list[str]], None],
        take_inbox: Callable[[list[Row], Reading], None],
    ) -> None:
        self.work = Work("Opening the store")
        self._db, self._encoder, self._note = db, encoder, note
        self._take_outline, self._take_inbox = take_outline, take_inbox
        self._is_wanted = self._is_stopped = False
        self._woken = Event()
        self._thread = Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def read_again(self) -> None:
        self._is_wanted = True
        self._woken.set()

    def stop(self) -> None:
        """Long work ends at its next step, and is not waited for beyond a moment."""
        self._is_stopped = True
        self._woken.set()
        self._thread.join(_LOOK_SECONDS)

    def advance(self, task: str, done: int, total: int) -> None:
        if self._is_stopped:
            raise _StoppedError
        if self.work.task:
            self.work = Work(task, done, total) if done < total else Work("Putting it together")

    def note(self, message: str) -> None:
        self._note(message)

    def _run(self) -> None:
        watched = Database(self._db)
        read = last = None
        try:
            while not self._is_stopped:
                stamp = _stamp(watched)
                # While an import keeps changing the store, the reading at hand serves.
                if read is None or self._is_wanted or read != stamp == last:
                    read, self._is_wanted = stamp, False
                    self._read()
                last = stamp
                self._woken.wait(_LOOK_SECONDS)
                self._woken.clear()
        except _StoppedError:
            pass
        finally:
            watched.close()

    def _read(self) -> None:
        self.work = Work("Opening the store")
        failure = "Reading the store failed; the terminal says why."
        try:
            with ExitStack() as unless_taken:
                reading = unless_taken.enter_context(Reading(self._db, self._encoder, self))
                self._take_outline(*reading.outline())
                self._take_inbox(reading.rows(), reading)
                unless_taken.pop_all()
            failure = ""
        except IssuefoldError as error:
            failure = str(error)
            self._note(failure)
        finally:
            self.work = Work(failure=failure)


def _stamp(db: Database) -> tuple[int, ...]:
    """It changes with the issues, but not with a cache or a decision."""
    # The revision also counts each picture that is read, and a reading of the store reads some itself.
    sql = "SELECT number - (SELECT count(*) FROM read_images), (SELECT count(*) FROM listed_links) FROM revision"
    return tuple(db.row(sql))
