"""Says what two reports share, and where they differ."""

import numpy as np

from issuefold.duplicates import setups, signatures
from issuefold.duplicates.bags import Bags
from issuefold.duplicates.profile import COUNT_BITS, searched_parts
from issuefold.text.report import Report
from issuefold.text.terms import hashed, terms_of, words

_SHOWN_WORDS = 6
_SHOWN_FRAMES = 3
_SAME_MESSAGE = 0.75


def compared(new: Report, old: Report, vocabulary: Bags) -> list[str]:
    evidence = []
    if error := _same_error(new, old):
        is_pictured = error[0] in new.pictured_errors or error[1] in old.pictured_errors
        evidence.append(f"same error: {error[0][:160]}{' (screenshot)' if is_pictured else ''}")
    theirs = signatures.frames(old)
    if frames := [frame for frame in signatures.frames(new) if frame in theirs][:_SHOWN_FRAMES]:
        evidence.append("same frames: " + ", ".join(frame[-80:] for frame in frames))
    if common := _shared_words(new, old, vocabulary):
        evidence.append("shared words: " + ", ".join(common))
    differences = _differences(new, old)
    if not error and new.messages and old.messages:
        differences.append("the error message")
    return (evidence or ["no words in common"]) + (["differs: " + "; ".join(differences)] if differences else [])


def _same_error(new: Report, old: Report) -> tuple[str, str] | None:
    """Nearly the same will do, since OCR misreads and a log adds its prefix."""
    theirs = [(set(spelling.split()), line) for spelling, line in signatures.messages(old).items()]
    for spelling, line in reversed(signatures.messages(new).items()):
        mine = set(spelling.split())
        for other, their_line in theirs:
            if len(mine & other) >= _SAME_MESSAGE * len(mine | other):
                return line, their_line
    return None


def _shared_words(new: Report, old: Report, vocabulary: Bags) -> list[str]:
    mine, theirs = _spellings(new), _spellings(old)
    common = [term for term in mine if term in theirs and not term.isdigit() and (len(term) > 1 or not term.isascii())]
    columns = (np.array(hashed(common), np.uint32) >> COUNT_BITS).astype(np.int32)
    rarity = dict(zip(common, vocabulary.rarity(columns), strict=True))
    titled = new.title_terms | old.title_terms
    common.sort(key=lambda term: -rarity[term] * (2 if term in titled else 1))
    return [mine[term] for term in common[:_SHOWN_WORDS]]


def _spellings(report: Report) -> dict[str, str]:
    spellings: dict[str, str] = {}
    for word in dict.fromkeys(words("\n".join((report.issue.title[:500], *searched_parts(report))))):
        for term in terms_of(word)[:1]:
            spellings.setdefault(term, word)
    return spellings


def _differences(new: Report, old: Report) -> list[str]:
    """This report's side first."""
    differences = []
    for named in (setups.platforms, setups.versions):
        mine, theirs = (named(report.issue.title[:300]) or named(setups.stated(report)) for report in (new, old))
        if mine and theirs and not set(mine) & set(theirs):
            differences.append(f"{mine[0]} / {theirs[0]}")
    return differences
