"""Takes a run's writes one by one: it waits its turn, has the write checked, logs it, and only then sends it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from datetime import timedelta

from issuefold.backlog.progress import Progress
from issuefold.backlog.wording import counted
from issuefold.backlog.writeback import comments, pace
from issuefold.backlog.writeback.remote import Objection, Remote
from issuefold.errors import IssuefoldError
from issuefold.store.database import Database
from issuefold.store.writes import Write, WriteLog, sole_writer
from issuefold.trackers.live.http import HttpError, RateLimitError, UnavailableError, WaitedError

Send = Callable[[], None]
# Reads the tracker anew, and gives the request to send or raises an `Objection`.
Check = Callable[[Write], Send]

_FAILURES_IN_A_ROW = 3
_RATE_LIMITS_A_WRITE = 5
# A check takes this long only if its reads had to wait.
_STALE_AFTER = timedelta(seconds=30)


class Sender:
    """A write's fate is left in its `state` and `reason`. Unless it `writes`, it calls no server."""

    def __init__(self, log: WriteLog, remote: Remote, progress: Progress, *, writes: bool) -> None:
        self._writes = writes
        self.log = log
        self.remote = remote
        self._progress = progress
        self._failures: Counter[str] = Counter()
        self._run = 0

    def settle(self) -> None:
        """Finds out what became of the writes that got no answer."""
        for write in [write for write in self.log.all if write.state == "sent" and self._writes]:
            try:
                has_landed = self._has_landed(write)
            except Objection:
                has_landed = False
            except HttpError as error:
                if error.status != 404:
                    raise
                has_landed = False
            write.state, write.reason = ("done", None) if has_landed else ("failed", "It did not reach GitHub.")
            self.log.put(write)

    def run(self, writes: Sequence[Write], check: Check, limit: int) -> None:
        """Sends at most `limit` of the planned ones."""
        planned, sent = [write for write in writes if write.state == "planned"], 0
        capped = f"a run makes at most {counted(limit, 'write')}"
        if not self._writes:
            for write in planned[limit:]:
                write.state, write.reason = "waiting", capped
            return
        self._run = _number(self.log, is_undo=any(write.undoes for write in planned))
        for (write,) in self._progress.batches("Writing", planned, 1):
            if sent >= limit:
                write.state, write.reason = "waiting", capped
            elif self._failures[write.issue.scope] >= _FAILURES_IN_A_ROW:
                write.state, write.reason = "waiting", "the run gave up on this repository"
            else:
                self._try(write, check)
                sent += write.state in ("sent", "failed", "done") and bool(write.id)
        if self.log.all and max(self._failures.values(), default=0) < _FAILURES_IN_A_ROW:
            self.log.all[-1].ends_run = True
            self.log.put(self.log.all[-1])

    def note(self, write: Write) -> None:
        write.run, write.at = self._run, pace.now()
        self.log.put(write)

    def _try(self, write: Write, check: Check) -> None:
        scope = write.issue.scope
        try:
            self._send(write, check)
            write.state, self._failures[scope] = "done", 0
        except Objection as objection:
            write.state, write.reason = objection.state, str(objection)
        except IssuefoldError as error:
            is_unanswered = write.state == "sent" and isinstance(error, UnavailableError)
            write.state, write.reason = "sent" if is_unanswered else "failed", str(error)
            self._failures[scope] += 1 if _concerns_one_write(error) else _FAILURES_IN_A_ROW
        if write.id or write.is_settled:
            self.note(write)

    def _send(self, write: Write, check: Check) -> None:
        for tries_left in reversed(range(_RATE_LIMITS_A_WRITE)):
            # Every wait comes before the check, so that nothing is written on old news.
            pace.wait_for_turn(self.log, self._progress)
            write.by = self.remote.writer(write.issue).login
            began = pace.now()
            send = check(write)
            # A brief is slow by nature, and its check ends with a fresh reading.
            if pace.now() - began > _STALE_AFTER and write.act != "brief":
                send = check(write)
            write.state = "sent"
            self.note(write)
            try:
                return send()
            except WaitedError:
                write.state = "failed"
                if not tries_left:
                    raise
        return None

    def _has_landed(self, write: Write) -> bool:
        issue = self.remote.read(write.issue).issue
        if write.act in ("brief", "notice"):
            comment = comments.own(issue, write.act, write.by)
            return comments.is_same(comment.body if comment else None, write.after)
        if write.act == "unmark":
            # Its check will tell.
            return False
        sets, name = write.act in ("label", "close"), write.subject
        if since := self.remote.events(write.issue, name)[write.seen :]:
            return (since[0].sets, since[0].by) == (sets, write.by)
        # The timeline can lag behind.
        return sets == (name in map(str.casefold, issue.labels) if name else issue.state == "closed")


@contextmanager
def opened(db: Database, progress: Progress, *, writes: bool) -> Iterator[Sender]:
    with sole_writer(db) if writes else nullcontext(WriteLog(db)) as log, Remote(db, progress) as remote:
        yield Sender(log, remote, progress, writes=writes)


def _number(log: WriteLog, *, is_undo: bool) -> int:
    """A run that was cut short goes on under its number, so that one undo takes back all of it."""
    if not log.all:
        return 1
    last = log.all[-1]
    return last.run + (last.ends_run or bool(last.undoes) != is_undo)


def _concerns_one_write(error: IssuefoldError) -> bool:
    is_general = isinstance(error, UnavailableError | RateLimitError | WaitedError)
    return isinstance(error, HttpError) and not is_general and error.status != 401
