"""How long work reports on itself."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Silent; subclass it to show something."""

    def advance(self, task: str, done: int, total: int) -> None:
        """A task is over when `done` reaches `total`."""

    def note(self, message: str) -> None:
        """Something that the user should know, though nothing failed."""

    def without_bars(self) -> "Progress":
        return _Notes(self)

    def batches(self, task: str, items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
        for start in range(0, len(items), size):
            self.advance(task, start, len(items))
            yield items[start : start + size]
        self.advance(task, len(items), len(items))

    def each(self, task: str, items: Sequence[T]) -> Iterator[T]:
        for batch in self.batches(task, items, 20):
            yield from batch


class _Notes(Progress):
    def __init__(self, heard: Progress) -> None:
        self._heard = heard

    def note(self, message: str) -> None:
        self._heard.note(message)
