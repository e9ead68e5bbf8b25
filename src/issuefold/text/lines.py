"""A displayed line, which remembers where each of its characters came from."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

Setting = Literal["text", "heading", "code", "indented", "quote", "row", "hint", "image", "checkbox"]


class Run(Struct):
    """Displayed text and its source. The outer offsets take in the markup around it."""

    text: str
    start: int
    end: int
    outer_start: int
    outer_end: int
    is_code: bool = False
    is_bold: bool = False


class Line(Struct):
    """Lines of one paragraph share a `passage`. `marker` is set on the first line of a list item."""

    runs: list[Run]
    text: str
    setting: Setting
    passage: int
    marker: str = ""
    list_id: int = 0
    is_numbered: bool = False

    @property
    def start(self) -> int:
        return self.runs[0].outer_start

    @property
    def end(self) -> int:
        return self.runs[-1].outer_end

    def opening(self, length: int) -> "Line":
        """Its first characters."""
        runs = []
        for run in self.runs:
            if length < len(run.text):
                end = run.start + length if _is_exact(run) else run.end
                runs.append(replace(run, text=run.text[:length], end=end, outer_end=end))
                break
            runs.append(run)
            length -= len(run.text)
        return replace(self, runs=runs)


class Stretch:
    """Runs read as one text, with the way back from a place in it to the source."""

    def __init__(self, runs: list[Run]) -> None:
        self._runs = runs
        self._offsets = [0, *accumulate(len(run.text) for run in runs)]
        self.text = "".join(run.text for run in runs)

    @property
    def masked(self) -> str:
        """With inline code blanked, so that its dots end no sentence."""
        return "".join("X" * len(run.text) if run.is_code else run.text for run in self._runs)

    def source(self, start: int, end: int) -> tuple[int, int]:
        at = bisect_right(self._offsets, start) - 1
        first, into = self._runs[at], start - self._offsets[at]
        at = bisect_left(self._offsets, end) - 1
        last, upto = self._runs[at], end - self._offsets[at]
        return (
            first.start + into if into and _is_exact(first) else first.outer_start,
            last.start + upto if upto < len(last.text) and _is_exact(last) else last.outer_end,
        )


def _is_exact(run: Run) -> bool:
    return len(run.text) == run.end - run.start
