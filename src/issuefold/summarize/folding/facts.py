"""The error messages and environments that a group names."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from issuefold.summarize.brief import Quote
from issuefold.summarize.folding.judged import Judged
from issuefold.summarize.folding.passages import likeness
from issuefold.text import cues, reader
from issuefold.text.report import Report
from issuefold.text.terms import signature, terms, word_count

_NAMED = re.compile(r"[a-z](?:Error|Exception): \S|(?:panicked|failed) at '|Assertion|\buncaught\b", re.I)
_GENERIC = re.compile(
    r"aborting due to|unexpected (?:panic|failure)|build failed|could not compile|exit(?:ed with)? (?:code|status)"
    r"|Box<Any>|explicit (?:panic|failure)|^make\b",
    re.I,
)
_ROUTINE = re.compile(r"\b(?:info|debug|trace)\b", re.I)
_NO_SETUP = re.compile(r"://|(?<!\w)@\w|^(?:\w+-)?date:|:$", re.I)
_SYSTEM = re.compile(r"\b(?:windows|mac ?os|os ?x|linux|ubuntu|debian|fedora|android|ios)\b", re.I)
_ERROR = 0.15
_PICTURED = 0.7
_LINES_READ = 300
_ERRORS_A_LOG = 5
_ENVIRONMENT = 0.4
_LONGEST_ENVIRONMENT = 25


def errors(group: Judged, reports: Sequence[Report]) -> list[Quote]:
    """Distinct messages, the most telling first, each with the other issues that show it."""
    found: dict[str, list[tuple[float, Quote]]] = {}
    for at in np.flatnonzero(group.is_safe).tolist():
        for worth, quote in _messages(group, at):
            found.setdefault(signature(quote.text), []).append((worth, quote))
    for report in reports:
        for place, line in enumerate(report.pictured_errors):
            # Typed words are surer than read ones, so they win where both say the same.
            found.setdefault(signature(line), []).append((_PICTURED - 0.08 * place, Quote.of_picture(report, line)))
    ranked = []
    for sightings in found.values():
        worth, quote = max(sightings, key=lambda sighting: sighting[0])
        quote.also = list(dict.fromkeys(other.ref for _, other in sightings if other.ref != quote.ref))
        ranked.append((worth + 0.3 * min(len(quote.also), 2), quote))
    ranked.sort(key=lambda item: -item[0])
    distinct: list[Quote] = []
    for worth, quote in ranked[:20]:
        # Further lines of one report are the same failure's aftermath.
        if not distinct or (worth > 0.6 and not any(_repeats(quote, kept) for kept in distinct)):
            distinct.append(quote)
    return distinct


def _repeats(quote: Quote, kept: Quote) -> bool:
    alike = likeness(frozenset(signature(quote.text).split()), frozenset(signature(kept.text).split()))
    return quote.ref in (kept.ref, *kept.also) or alike > 0.5


def _messages(group: Judged, at: int) -> Iterator[tuple[float, Quote]]:
    passage, chance = group.passages[at], float(group.chance["error"][at])
    if not passage.is_listing:
        if chance > 0.5 and group.is_quotable[at] and passage.words < 50:
            yield chance - 0.2, passage.quote()
        return
    if chance < _ERROR and not (passage.block.kind == "log" and passage.post.comment is None):
        return
    lines = [line.strip() for line in passage.text.split("\n", _LINES_READ)[:_LINES_READ] if line.strip()]
    messages = [
        line for line in lines if cues.is_error(line) and not (passage.block.kind == "code" and cues.is_code(line))
    ]
    # A Python traceback ends with its message.
    messages = messages[-1:] if lines[0].startswith("Traceback") else messages[:_ERRORS_A_LOG]
    for place, line in enumerate(messages):
        start = line[: cues.LOOK]
        said = min(len(signature(start).split()), 6) / 12
        yield (
            chance + said + 0.4 * bool(_NAMED.search(start)) - 0.8 * bool(_GENERIC.search(start)) - 0.08 * place,
            passage.line(line),
        )
    if not messages and chance > 0.5 and len(lines) <= 3 and not _ROUTINE.search(lines[0], 0, 60):
        yield chance - 0.2, passage.line(lines[0])


def environments(group: Judged, reports: Sequence[Report]) -> list[tuple[int | None, Quote]]:
    """Up to two lines a report, without repeats, each with its passage unless it comes from a field."""
    by_report: dict[Report, list[tuple[int | None, Quote]]] = {report: _from_field(report) for report in reports}
    chance = group.chance["environment"]
    for at, passage in enumerate(group.passages):
        is_stated = passage.block.kind == "environment" and passage.post.comment is None and " | " not in passage.start
        is_likely = is_stated or bool(chance[at] >= _ENVIRONMENT and "\n" not in passage.text)
        is_likely &= bool(chance[at] >= group.chance["problem"][at])
        if is_likely and (group.is_safe if is_stated else group.is_quotable)[at] and _names_a_setup(passage.text):
            by_report[passage.report].append((at, passage.quote()))
    distinct: dict[tuple[str, ...], tuple[int | None, Quote]] = {}
    for lines in by_report.values():
        system = next((line for line in lines[1:] if _SYSTEM.search(line[1].text)), None)
        for place, quote in [lines[0], system] if system else lines[:2]:
            _, first = distinct.setdefault((*terms(quote.text), *re.findall(r"\d+", quote.text)), (place, quote))
            if quote.ref not in (first.ref, *first.also):
                first.also.append(quote.ref)
    return list(distinct.values())


def _from_field(report: Report) -> list[tuple[int | None, Quote]]:
    blocks = reader.read(report.issue.environment[:1000])
    lines = [sentence for block in blocks for sentence in block.sentences if _names_a_setup(sentence.text)]
    return [(None, Quote.of(report.description, line, "environment")) for line in lines]


def _names_a_setup(text: str) -> bool:
    is_short = len(text) < 200 and word_count(text) <= _LONGEST_ENVIRONMENT
    return is_short and not _NO_SETUP.search(text) and bool(re.search(r"\d", text) or _SYSTEM.search(text))
