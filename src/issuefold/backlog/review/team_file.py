"""The file through which a team shares its decisions: JSON Lines, only ever added to."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from issuefold.backlog.review.ledger import flaw
from issuefold.errors import IssuefoldError
from issuefold.store.decisions import Decision, Decisions, as_lines

MAX_FILE_BYTES = 100_000_000
# When two people append, git marks a conflict; both sides are wanted.
_MERGE_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")


class Exchange(NamedTuple):
    added: list[Decision]
    written: list[Decision]
    problems: list[str]


def share(decisions: Decisions, path: Path, *, reads: bool = True, writes: bool = True) -> Exchange:
    """Gives the store what only the file has, and the file what only the store has."""
    theirs, problems = ([], []) if writes and not path.exists() else _read(path)
    ours = decisions.all()
    here, there = ({decision.id for decision in side} for side in (ours, theirs))
    added = [decision for decision in theirs if reads and decision.id not in here]
    written = [decision for decision in ours if writes and decision.id not in there]
    decisions.add(added)
    if writes and (written or not path.exists()):
        append(path, written)
    return Exchange(added, written, problems)


def _read(path: Path) -> tuple[list[Decision], list[str]]:
    """The file's decisions, and a sentence on each line that is none."""
    decisions: dict[str, Decision] = {}
    problems = []
    for number, line in enumerate(_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if not (line := line.strip("\ufeff \t")) or line.startswith(_MERGE_MARKS):
            continue
        try:
            decision = _decision(line)
            if decisions.setdefault(decision.id, decision) != decision:
                raise ValueError(f"another decision has the id {decision.id}")
        except (ValueError, OverflowError, RecursionError, msgspec.DecodeError) as error:
            problems.append(f"{path}, line {number}: not a decision ({error}).")
    if problems and not decisions:
        raise IssuefoldError(f"{problems[0]} It holds none; `issuefold decide export FILE` writes such a file.")
    return list(decisions.values()), problems


def append(path: Path, decisions: Sequence[Decision]) -> None:
    size = None
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as file:
            file.seek(0)
            if b"\0" in file.read(4):
                raise IssuefoldError(f"Cannot add to {path}, which is not UTF-8; save it as UTF-8.")
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - 1))
            is_mid_line = bool(decisions) and file.read(1) not in (b"", b"\n")
            file.write(b"\n" * is_mid_line + as_lines(decisions))
    except OSError as error:
        if size is not None:
            # Half a line would be a bad line for the whole team.
            with suppress(OSError):
                os.truncate(path, size)
        raise IssuefoldError(f"Cannot write {path} ({error.strerror}).") from None


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise IssuefoldError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 1_000_000} MB for decisions.")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise IssuefoldError(f"Cannot read {path} ({error.strerror}).") from None
    except UnicodeDecodeError:
        raise IssuefoldError(f"{path} is not UTF-8 text; save it as UTF-8.") from None


def _decision(line: str) -> Decision:
    decision = msgspec.json.decode(line, type=Decision)
    if fault := flaw(decision):
        raise ValueError(fault)
    return replace(decision, at=decision.at.replace(tzinfo=decision.at.tzinfo or UTC).astimezone(UTC))
