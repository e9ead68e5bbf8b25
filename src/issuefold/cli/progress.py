"""Progress on stderr: a bar in a terminal, an occasional line in a log."""

import sys
import time

from rich import progress
from rich.console import Console

from issuefold.backlog import Progress
from issuefold.backlog.wording import printable

_QUICK_SECONDS = 0.5
_LOG_SECONDS = 15


class Bars(Progress):
    def __init__(self) -> None:
        self._bar: progress.Progress | None = None
        self._since = time.monotonic()

    def advance(self, task: str, done: int, total: int) -> None:
        waited = time.monotonic() - self._since
        if done >= total:
            self.stop()
        elif self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)
        elif sys.stderr.isatty() and waited > _QUICK_SECONDS:
            self._bar = progress.Progress(
                progress.TextColumn("{task.description}", markup=False),
                progress.BarColumn(),
                progress.TaskProgressColumn(),
                progress.TimeRemainingColumn(),
                console=Console(stderr=True),
                transient=True,
                redirect_stdout=False,
            )
            self._bar.add_task(printable(task), total=total, completed=done)
            self._bar.start()
        elif waited > _LOG_SECONDS:
            self.note(f"{task}: {done / total:.0%}")
            self._since = time.monotonic()

    def note(self, message: str) -> None:
        sys.stderr.write(printable(message) + "\n")

    def stop(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar, self._since = None, time.monotonic()
