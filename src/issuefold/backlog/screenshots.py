"""Reads the issues' pictures, each one once."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from issuefold.backlog.marked import Marked
from issuefold.backlog.shelf import Shelf
from issuefold.backlog.wording import counted
from issuefold.errors import IssuefoldError
from issuefold.issue import Ref
from issuefold.text.screenshot import Reading, Screenshot

# OCR takes about a second a picture. These keep a day's triage to minutes, and one question to seconds.
FOR_A_RUN = 300
FOR_A_QUESTION = 10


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
    shots = []
    for path in paths:
        from issuefold.text.ocr import OCR_REVISION

        if isinstance(reading := _looked_at(OCR_REVISION, _loaded(str(path))), str):
            shelf.progress.note(f"Passed over {path.name}: {reading}.")
        else:
            shots.append(Screenshot(path.name, str(path), reading))
    return tuple(shots)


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
    """Files with one content are read once."""
    if not images:
        return
    from issuefold.text.ocr import OCR_REVISION

    alike = defaultdict(list)
    for image in images:
        alike[_content(image.path)].append(image)
    known = {content: shelf.readings.of_content(content) for content in alike}
    jobs = (_loaded(alike[content][0].path) for content, reading in known.items() if not reading)
    with closing(shelf.workers.for_models(partial(_looked_at, OCR_REVISION), jobs)) as found:
        for (content,) in shelf.progress.batches("Reading screenshots", list(alike), 1):
            reading = known[content] or next(found)
            for image in alike[content]:
                if isinstance(reading, str):
                    shelf.progress.note(f"Passed over {image.name} of {image.ref}: {reading}.")
                kept = msgspec.msgpack.encode(reading) if isinstance(reading, Reading) else known[content]
                shelf.readings.put(image.ref, image.name, image.stamp, content, kept)
    shelf.report.cache_clear()


def _loaded(path: str) -> bytes | str:
    """The file's content, or why there is none."""
    from issuefold.text.picture import UnreadablePictureError, picture_bytes

    try:
        return picture_bytes(path)
    except UnreadablePictureError as error:
        return str(error)


def _content(path: str) -> bytes:
    from issuefold.text.ocr import OCR_REVISION

    data = _loaded(path)
    hashed = data if isinstance(data, bytes) else data.encode()
    return hashlib.blake2b(hashed, digest_size=16, key=OCR_REVISION.encode()).digest()


def _looked_at(revision: str, data: bytes | str) -> Reading | str:
    """What it shows, or why it cannot be read. It may run on another machine."""
    from issuefold.text.ocr import OCR_REVISION, read_picture
    from issuefold.text.picture import UnreadablePictureError

    if revision != OCR_REVISION:
        raise IssuefoldError("A worker has another version of issuefold or rapidocr; install the same everywhere.")
    try:
        return data if isinstance(data, str) else read_picture(data)
    except UnreadablePictureError as error:
        return str(error)
