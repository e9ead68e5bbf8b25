"""Patterns that are tried only on text that holds one of their key words, which is ten times quicker to rule out."""

import re


class Hinted:
    """Every match of `pattern` must hold one of `hints`, which are in lower case and parted by bars."""

    def __init__(self, pattern: str, flags: int = 0, *, hints: str) -> None:
        self.pattern = re.compile(pattern, flags)
        self._hints = hints.split("|")

    def is_in(self, text: str) -> bool:
        return any(map(text.lower().__contains__, self._hints)) and bool(self.pattern.search(text))
