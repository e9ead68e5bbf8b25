"""What each channel sees of a report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from issuefold.text.report import Report
from issuefold.text.terms import stem, words

Channel = Literal["title", "picture", "code"]
Pixels = NDArray[np.uint8]

METHODS: dict[str, tuple[Channel, ...]] = {
    "cnn-text": ("title",),
    "cnn-image": ("picture",),
    "cnn-multimodal": ("title", "picture"),
}
SIDE = 258
MOST_STEMS = 30_000
PADDING, UNKNOWN = 0, 1
_MOST_WORDS = {"title": 50, "code": 150}
_LONGEST_WORD = 40


def channels_of(method: str, code: bool) -> tuple[Channel, ...]:
    return (*METHODS[method], "code") if code else METHODS[method]


def words_of(report: Report, channel: Channel) -> list[str]:
    text = report.issue.title[:500] if channel == "title" else report.description.text("code", "log", limit=3000)
    return [word[:_LONGEST_WORD] for word in words(text)[: _MOST_WORDS[channel]]]


def pixels_of(report: Report) -> Pixels | None:
    """The first picture, squeezed into a square; nothing when it is absent or unreadable."""
    from issuefold.text.picture import UnreadablePictureError, open_picture, picture_bytes

    if not report.screenshots:
        return None
    try:
        picture = open_picture(picture_bytes(report.screenshots[0].path))
    except UnreadablePictureError:
        return None
    return np.asarray(picture.resize((SIDE, SIDE), reducing_gap=2))


class Vocabulary:
    def __init__(self, stems: Sequence[str]) -> None:
        self.stems = list(stems)
        self._numbers = {root: number for number, root in enumerate(stems, UNKNOWN + 1)}

    @classmethod
    def learned(cls, texts: Iterable[list[str]]) -> "Vocabulary":
        """A stem of only one text stays unknown, which teaches the network what an unknown word is worth."""
        uses = Counter(root for text in texts for root in sorted(set(map(stem, text))))
        return cls([root for root, count in uses.most_common(MOST_STEMS) if count > 1])

    def __len__(self) -> int:
        return len(self.stems) + UNKNOWN + 1

    def numbers(self, text: list[str]) -> list[int]:
        return [self._numbers.get(stem(word), UNKNOWN) for word in text]
