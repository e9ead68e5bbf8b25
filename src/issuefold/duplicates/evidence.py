"""Says what two reports share."""

from issuefold.duplicates.profile import searched_text, signatures
from issuefold.duplicates.tfidf import TermSpace
from issuefold.text.report import Report
from issuefold.text.terms import hashed, terms_of, words

_SHOWN_WORDS = 6


def shared(one: Report, other: Report, space: TermSpace) -> list[str]:
    errors = signatures(other)
    evidence = [f"same error: {line[:160]}" for spelling, line in signatures(one).items() if spelling in errors][-1:]
    mine, theirs = _spellings(one), _spellings(other)
    common = [term for term in mine if term in theirs and not term.isdigit() and (len(term) > 1 or not term.isascii())]
    rarity = dict(zip(common, space.rarity(hashed(common)), strict=True))
    titled = {term for report in (one, other) for word in words(report.issue.title) for term in terms_of(word)}
    common.sort(key=lambda term: -rarity[term] * (2 if term in titled else 1))
    if common:
        evidence.append("shared words: " + ", ".join(mine[term] for term in common[:_SHOWN_WORDS]))
    return evidence or ["no words in common"]


def _spellings(report: Report) -> dict[str, str]:
    spellings: dict[str, str] = {}
    for word in words(f"{report.issue.title}\n{searched_text(report)}"):
        for term in terms_of(word)[:1]:
            spellings.setdefault(term, word)
    return spellings
