"""Puts the runs of text found in a picture into lines, and the lines into blocks."""

import re
from collections.abc import Sequence

from msgspec import Struct

from issuefold.text import cues

# Distances in line heights. A gap wider than about three spaces parts two panes, unless a label stands before it.
_WORD_GAP = 0.9
_LABEL_GAP = 4
_LINE_PITCH = 1.75
_LABEL = re.compile(r"(?:[:\]]|\b(?:ERROR|FATAL|SEVERE|WARN(?:ING)?|INFO|DEBUG))$")
_GOES_ON = re.compile(r"(?!at \S+[.(])[('\"‘“]?[a-z][a-z'’-]*[.,;!?]?(?: (?![=:{(])|$)")
_SENTENCE = re.compile(r"^[^a-z].*?\b[a-z']+ [a-z']+\b|(?: [a-z']+){3}|\w-$")
_BROKEN_WORD = re.compile(r"\w[-/\\]$")
_UNFINISHED = re.compile(
    r"(?:,|\b(?:an?|the|to|of|in|on|at|by|for|from|with|and|or|not|is|are|was|be|because|while|that|named?))$"
)


class Piece(Struct, frozen=True):
    """A run of text. `middle` is its distance from the top."""

    text: str
    left: float
    right: float
    middle: float
    height: float


def laid_out(pieces: Sequence[Piece]) -> str:
    """Blocks from the top down, with an empty line between them. A wrapped sentence is one line."""
    return "\n\n".join("\n".join(_unwrapped(block)) for block in _blocks(_lines(pieces)))


def _lines(pieces: Sequence[Piece]) -> list[Piece]:
    rows: list[list[Piece]] = []
    for piece in sorted(_without_line_numbers(pieces), key=lambda piece: piece.left):
        if row := next((row for row in rows if _is_beside(row[-1], piece)), None):
            row.append(piece)
        # An icon is read as one character.
        elif len(piece.text) > 1 or piece.text in "$AI":
            rows.append([piece])
    lines = [
        Piece(" ".join(piece.text for piece in row), row[0].left, row[-1].right, row[0].middle, row[-1].height)
        for row in rows
    ]
    return [line for line in lines if len(line.text) > 1]


def _without_line_numbers(pieces: Sequence[Piece]) -> list[Piece]:
    numbers = [piece for piece in pieces if piece.text.isdecimal()]
    gutter = {
        one
        for one in numbers
        for other in numbers
        if abs(int(one.text) - int(other.text)) == 1 and abs(one.right - other.right) < one.height
    }
    return [piece for piece in pieces if piece not in gutter]


def _is_beside(left: Piece, right: Piece) -> bool:
    height = min(left.height, right.height)
    reach = _LABEL_GAP if _LABEL.search(left.text) else _WORD_GAP
    return abs(left.middle - right.middle) < height / 2 and -2 * height < right.left - left.right < reach * height


def _blocks(lines: list[Piece]) -> list[list[Piece]]:
    blocks: list[list[Piece]] = []
    for line in sorted(lines, key=lambda line: line.middle):
        above = [block for block in blocks if _is_below(block[-1], line)]
        if above:
            min(above, key=lambda block: abs(block[-1].left - line.left)).append(line)
        else:
            blocks.append([line])
    # Blocks that start level go from left to right.
    rows: list[list[list[Piece]]] = []
    for block in blocks:
        if rows and block[0].middle - rows[-1][0][0].middle < block[0].height / 2:
            rows[-1].append(block)
        else:
            rows.append([block])
    return [block for row in rows for block in sorted(row, key=lambda block: block[0].left)]


def _is_below(upper: Piece, lower: Piece) -> bool:
    height = (upper.height + lower.height) / 2
    overlaps = min(upper.right, lower.right) - max(upper.left, lower.left) > -height
    return overlaps and height / 2 < lower.middle - upper.middle < _LINE_PITCH * height


def _unwrapped(block: list[Piece]) -> list[str]:
    lines = [block[0].text]
    for at in range(1, len(block)):
        if _wraps(lines[-1], block[at - 1], block[at], max(line.right for line in block[max(0, at - 2) : at + 2])):
            lines[-1] += ("" if _BROKEN_WORD.search(lines[-1]) else " ") + block[at].text
        else:
            lines.append(block[at].text)
    return lines


def _wraps(said: str, upper: Piece, lower: Piece, edge: float) -> bool:
    """Whether the lower line goes on with a sentence for which the upper had no more room; `said` is its start."""
    # Rows of a listing or of a stack trace are no sentences.
    is_sentence = cues.is_error(said) or (not cues.is_log(said) and _SENTENCE.search(said, 0, cues.LOOK))
    if not is_sentence or upper.text[-1] in ".!?;{}":
        return False
    if cues.is_log(lower.text) or cues.is_error(lower.text) or cues.is_code(lower.text) or cues.is_code(upper.text):
        return False
    offsets = (upper.left - lower.left, (upper.left + upper.right - lower.left - lower.right) / 2)
    if min(map(abs, offsets)) > upper.height:
        return False
    goes_on = bool(_GOES_ON.match(lower.text) or (lower.text[0].islower() and cues.is_wordy(lower.text)))
    is_unfinished = bool(_UNFINISHED.search(upper.text) or _BROKEN_WORD.search(upper.text))
    next_word = (lower.right - lower.left) * (len(lower.text.split()[0]) + 2) / len(lower.text)
    is_full = upper.right + next_word > edge
    return goes_on + is_unfinished + is_full >= 2
