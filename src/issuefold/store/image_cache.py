"""Pictures that were downloaded or came inside an export, in a folder beside the store."""

import hashlib
import io
import shutil
import tempfile
import warnings
import weakref
from pathlib import Path
from secrets import token_hex

from issuefold.store.database import Database

MAX_IMAGE_BYTES = 20_000_000
MAX_IMAGE_PIXELS = 50_000_000
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
_SCRATCH_FOLDERS: weakref.WeakKeyDictionary[Database, Path] = weakref.WeakKeyDictionary()


class ImageCache:
    def __init__(self, db: Database) -> None:
        self._db = db

    def keep(self, content: bytes) -> Path | None:
        """Its file, or None if it is no picture or too large. Only the content chooses the name."""
        if not (kind := _kind_of(content)):
            return None
        path = self._folder() / f"{hashlib.sha256(content).hexdigest()[:32]}.{kind}"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            draft = path.with_suffix(f".{token_hex(4)}")
            draft.write_bytes(content)
            draft.replace(path)
        return path

    def missed(self) -> set[str]:
        """The addresses that are not worth trying again."""
        return {url for (url,) in self._db.rows("SELECT url FROM missed_images")}

    def put_missed(self, url: str) -> None:
        self._db.row("REPLACE INTO missed_images VALUES (?)", url)

    def _folder(self) -> Path:
        if not self._db.is_in_memory:
            return self._db.path.resolve().with_name(f"{self._db.path.stem}-images")
        if self._db not in _SCRATCH_FOLDERS:
            folder = _SCRATCH_FOLDERS[self._db] = Path(tempfile.mkdtemp(prefix="issuefold-"))
            weakref.finalize(self._db, shutil.rmtree, folder, ignore_errors=True)
        return _SCRATCH_FOLDERS[self._db]


def _kind_of(content: bytes) -> str | None:
    """From the header alone, so that nothing is unpacked."""
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(content), formats=_FORMATS) as image:
            is_small = len(content) <= MAX_IMAGE_BYTES and image.width * image.height <= MAX_IMAGE_PIXELS
            return str(image.format).lower().replace("mpo", "jpeg") if is_small else None
    except (OSError, ValueError, Image.DecompressionBombError):
        return None
