"""Reads the issues' pictures, each one once."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import msgspec

from issuefold.backlog.marked import Marked
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.wording import counted
from issuefold.issue import Ref
from issuefold.text.screenshot import Reading, Screenshot

# OCR takes about a second a picture. These keep a day's triage to minutes, and one question to seconds.
FOR_A_RUN = 300
FOR_A_QUESTION = 10
# One engine can take most of a gigabyte.
_MOST_WORKERS = 4


class _Unread(NamedTuple):
    ref: Ref
    name: str
    path: str
    stamp: str


def read_pressing(shelf: Shelf, scopes: Sequence[str], limit: int, marked: Marked | None = None) -> None:
    """Those of open issues and of marked groups, the newest first. It says what it left."""
    if not (unread := _unread_in(shelf, scopes)):
        return
    grouping = (marked or Marked(shelf)).grouping
    listing = [entry for scope in scopes for entry in reversed(shelf.issues.listing(scope)) if entry.ref in unread]
    first = [entry for entry in listing if entry.state == "open"]
    first += [entry for entry in listing if entry.state != "open" and len(grouping.of(entry.ref)) > 1]
    total = sum(map(len, unread.values()))
    # A small tracker is read whole.
    chosen = [image for entry in (listing if total <= limit else first) for image in unread[entry.ref]][:limit]
    _read(shelf, chosen)
    if left := total - len(chosen):
        shelf.progress.note(f"{counted(left, 'screenshot')} left unread; `issuefold ocr` reads them all.")


def read_all(shelf: Shelf, scopes: Sequence[str]) -> int:
    unread = [image for images in _unread_in(shelf, scopes).values() for image in images]
    _read(shelf, unread)
    return len(unread)


def read_of(shelf: Shelf, refs: Iterable[Ref]) -> None:
    _read(shelf, [image for ref in refs for image in _unread(shelf, ref)][:FOR_A_RUN])


def read_files(shelf: Shelf, paths: Sequence[Path]) -> tuple[Screenshot, ...]:
    """Pictures that belong to no stored issue. Nothing of them is kept."""
    found = ((path, _looked_at(str(path), shelf, path.name)) for path in paths)
    return tuple(Screenshot(path.name, str(path), reading) for path, reading in found if reading)


def _unread_in(shelf: Shelf, scopes: Sequence[str]) -> dict[Ref, list[_Unread]]:
    pictured = (ref for scope in scopes for ref in shelf.issues.scope_image_files(scope))
    return {ref: unread for ref in pictured if (unread := _unread(shelf, ref))}


def _unread(shelf: Shelf, ref: Ref) -> list[_Unread]:
    unread = []
    for name, (path, tried, _) in shelf.readings.of_issue(ref).items():
        from issuefold.text.ocr import OCR_REVISION

        try:
            status = Path(path).stat()
            stamp = f"{OCR_REVISION} {status.st_size} {status.st_mtime_ns}"
        except OSError:
            # What was read stays, though the file has gone.
            stamp = tried or "absent"
        if stamp != tried:
            unread.append(_Unread(ref, name, path, stamp))
    return unread


def _read(shelf: Shelf, images: Sequence[_Unread]) -> None:
    if not images:
        return
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    with ThreadPoolExecutor(workers) as executor:
        for batch in shelf.progress.batches("Reading screenshots", images, 4 * workers):
            contents = [_content(image.path) for image in batch]
            known = {content: shelf.readings.of_content(content) for content in contents}
            jobs = {}
            for image, content in zip(batch, contents, strict=True):
                if not known[content] and content not in jobs:
                    jobs[content] = executor.submit(_looked_at, image.path, shelf, f"{image.name} of {image.ref}")
            for image, content in zip(batch, contents, strict=True):
                if not known[content] and (reading := jobs[content].result()):
                    known[content] = msgspec.msgpack.encode(reading)
                shelf.readings.put(image.ref, image.name, image.stamp, content, known[content])
    shelf.report.cache_clear()


def _content(path: str) -> bytes:
    """A file that cannot be opened stands for itself, and is named when it is read."""
    from issuefold.text.ocr import OCR_REVISION
    from issuefold.text.picture import UnreadablePictureError, picture_bytes

    try:
        data = picture_bytes(path)
    except UnreadablePictureError:
        data = path.encode(errors="replace")
    return hashlib.blake2b(data, digest_size=16, key=OCR_REVISION.encode()).digest()


def _looked_at(path: str, shelf: Shelf, name: str) -> Reading | None:
    from issuefold.text.ocr import read_picture
    from issuefold.text.picture import UnreadablePictureError, picture_bytes

    try:
        return read_picture(picture_bytes(path))
    except UnreadablePictureError as error:
        shelf.progress.note(f"Passed over {name}: {error}.")
        return None
