"""GitHub's limits on writing: a second between two writes, and 500 an hour."""

from datetime import UTC, datetime
from time import sleep, time

from issuefold.backlog.progress import Progress
from issuefold.store.writes import WriteLog

_WRITES_AN_HOUR = 500
_HOUR = 3600


def now() -> datetime:
    return datetime.fromtimestamp(time(), UTC)


def wait_for_turn(log: WriteLog, progress: Progress) -> None:
    """It goes by the log, so earlier runs count."""
    sent = [write.at.timestamp() for write in log.all if write.at and write.state in ("sent", "failed", "done")]
    # After the clock was set back, no wait is longer than its limit.
    seconds = min(sent[-1] + 1 - time(), 1) if sent else 0
    if len(sent) >= _WRITES_AN_HOUR:
        seconds = max(seconds, min(sent[-_WRITES_AN_HOUR] + _HOUR - time(), _HOUR))
    if seconds > 60:
        progress.note(f"Waiting {seconds / 60:.0f} minutes, since GitHub allows {_WRITES_AN_HOUR} writes an hour.")
    if seconds > 0:
        sleep(seconds)
