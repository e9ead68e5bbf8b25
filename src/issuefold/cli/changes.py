"""Writes to a tracker, as terminal text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from issuefold.backlog import IssuefoldError
from issuefold.backlog.wording import printable
from issuefold.backlog.writeback.results import Change
from issuefold.cli.session import Session

_LINK = re.compile(r"\[`([^`\s]+)`]\(<[^<>\s]+>\)")
_STYLES = {"planned": "cyan", "done": "green", "failed": "red", "unconfirmed": "red", "waiting": "yellow"}
_NOTHING = {
    "apply": "Nothing to write. `issuefold serve` and `issuefold decide` accept suggestions.",
    "undo": "Nothing to undo. `issuefold apply --log` lists earlier runs, and --run N takes one back.",
}


def report(run: Session, command: str, changes: Sequence[Change]) -> None:
    """A write that failed makes the command fail."""
    run.show(changes, _with_previews)
    counts = Counter(change.status for change in changes)
    said = [", ".join(f"{count:,} {status}" for status, count in counts.items()) + "." if counts else _NOTHING[command]]
    if counts["planned"]:
        said.append("Nothing was written; add --yes to go ahead.")
    if counts["waiting"] and not counts["planned"]:
        said.append("Run it again to go on.")
    if counts["done"] and command == "apply":
        said.append("`issuefold undo` takes this run back.")
    run.note(" ".join(said))
    if reasons := [change.reason or "" for change in changes if change.status in ("failed", "unconfirmed")]:
        raise IssuefoldError("\n".join(dict.fromkeys(reasons)))


def logged(changes: Iterable[Change]) -> Iterator[RenderableType]:
    for change in changes:
        yield Text.assemble((f"run {change.run}  {change.at:%Y-%m-%d %H:%M}  ", "dim"), _line(change))


def _with_previews(changes: Iterable[Change]) -> Iterator[RenderableType]:
    for change in changes:
        yield _line(change)
        if change.status == "planned" and change.body:
            # Less its first and last lines, which say only whose it is.
            words = "\n".join(filter(None, _LINK.sub(r"\1", change.body).split("\n")[1:-1]))
            yield Padding(Text(printable(words), "dim"), (0, 0, 0, 13), expand=False)


def _line(change: Change) -> Text:
    return Text.assemble(
        (f"{change.status:<13}", _STYLES.get(change.status, "dim")),
        (printable(change.ref), "bold"),
        printable(f"  {change.text}"),
        (printable(f": {change.reason}") if change.reason else "", "dim"),
    )
