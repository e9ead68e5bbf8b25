"""Generated text, kept on disk under the model's revision and the exact input."""

import hashlib
from pathlib import Path

import msgspec


def folder_beside(store: Path) -> Path:
    return store.parent / f"{store.stem}-generated"


class _Entry(msgspec.Struct):
    text: str
    seconds: float


class Generations:
    """`seconds_saved` is what the texts found so far once took, so that a timing need not flatter the model."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.seconds_saved = 0.0

    def get(self, recipe: str, source: str) -> str | None:
        try:
            entry = msgspec.json.decode(self._path(recipe, source).read_bytes(), type=_Entry)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        self.seconds_saved += entry.seconds
        return entry.text

    def put(self, recipe: str, source: str, text: str, seconds: float) -> None:
        if not self._folder.exists():
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / ".gitignore").write_text("*\n", encoding="utf-8")
        self._path(recipe, source).write_bytes(msgspec.json.encode(_Entry(text, seconds)))

    def _path(self, recipe: str, source: str) -> Path:
        return self._folder / f"{hashlib.blake2b(f'{recipe} {source}'.encode(), digest_size=16).hexdigest()}.json"
