"""The default method: each element of a brief, quoted from the report that says it best."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from issuefold.summarize.brief import SCREEN_WORDS, Quote, Section, Settings
from issuefold.summarize.folding import facts, reproduction, roles
from issuefold.summarize.folding.draft import Draft
from issuefold.summarize.folding.judged import ANSWERS, Judged
from issuefold.summarize.folding.passages import likeness, passages_of
from issuefold.text.report import Report
from issuefold.text.terms import word_count

# The least chance at which a passage is filed under a role. Below it, one that matters goes under "details".
_SURE = {"problem": 0.3, "expected": 0.4, "workaround": 0.3, "cause": 0.3, "fix": 0.3, "tried": 0.35}
_MOST = {
    "title": 3,
    "problem": 3,
    "error": 3,
    "expected": 1,
    "environment": 4,
    "workaround": 2,
    "cause": 2,
    "fix": 3,
    "tried": 2,
    "details": 3,
}
_WORTH_A_LINE = 0.25
_LONG_SENTENCE = 45
_LONGEST_SENTENCE = 80
_LONGEST_SNIPPET = 40
_ROOM_FOR_STEPS = 120


class _Offer(NamedTuple):
    """Something that could be quoted. `leads` marks the best of its role."""

    role: str
    worth: float
    words: int
    take: Callable[[], None]
    at: int | None = None
    leads: bool = False


def summarize(reports: Sequence[Report], settings: Settings) -> list[Section]:
    return compose(Judged(passages_of(reports), roles.shipped()), reports, settings.limit(reports))


def compose(group: Judged, reports: Sequence[Report], limit: float | None) -> list[Section]:
    """With no `limit`, one screen that holds each element; with one, the most telling words up to it."""
    draft = Draft(group)
    if reports[0].issue.title:
        draft.add("title", [Quote.of_title(reports[0])])
    room = _ROOM_FOR_STEPS if limit is None else limit - draft.words
    offers = [*_wholes(group, reports, draft, room), *_titles(reports, draft), *_sentences(group, draft)]
    if limit is None:
        _fill_screen(draft, offers)
    else:
        for offer in sorted(offers, key=lambda offer: -offer.worth - 0.15 * offer.leads):
            if draft.words >= limit:
                break
            if offer.at is None or draft.is_free[offer.at]:
                offer.take()
    return draft.sections()


def _fill_screen(draft: Draft, offers: list[_Offer]) -> None:
    for offer in offers:
        is_needed = offer.leads or (offer.role in _SURE and offer.role != "tried" and not draft.count(offer.role))
        if is_needed and (offer.at is None or draft.is_free[offer.at]):
            offer.take()
    for offer in sorted(offers, key=lambda offer: -offer.worth):
        has_room = draft.count(offer.role) < _MOST.get(offer.role, 0) and draft.words + offer.words <= SCREEN_WORDS
        if (
            not offer.leads
            and has_room
            and offer.worth >= _WORTH_A_LINE
            and (offer.at is None or draft.is_free[offer.at])
        ):
            offer.take()


def _wholes(group: Judged, reports: Sequence[Report], draft: Draft, room: float) -> Iterator[_Offer]:
    way, steps = reproduction.best(group, room)
    if steps:
        # Its lines come together or not at all.
        draft.is_free[way] = False
        words = sum(word_count(quote.text) for quote in steps)
        worth = float(group.chance["top"][way].mean()) - (words > room)
        yield _Offer("steps", worth, words, partial(draft.add, "steps", steps, way), leads=True)
    for rank, quote in enumerate(facts.errors(group)):
        message = quote.text.partition(": ")[2] or quote.text
        for at, passage in enumerate(group.passages):
            if len(message) > 15 and message in passage.start:
                draft.is_free[at] = False
        take = partial(draft.add, "error", [quote])
        yield _Offer("error", 0.4 if rank else 0.5, word_count(quote.text), take, leads=not rank)
    for rank, (place, quote) in enumerate(facts.environments(group, reports)):
        if place is not None and group.chance["problem"][place] > group.chance["environment"][place]:
            continue
        take = partial(draft.add, "environment", [quote], None if place is None else [place])
        is_prose = place is not None and group.passages[place].block.kind != "environment"
        yield _Offer("environment", 0.26, word_count(quote.text), take, place if is_prose else None, leads=not rank)


def _titles(reports: Sequence[Report], draft: Draft) -> Iterator[_Offer]:
    """A duplicate's title is its reporter's own summary, and worth a line when it is put differently."""
    said = [reports[0].title_terms]
    for report in reports[1:]:
        alike = max(likeness(report.title_terms, other) for other in said[:50])
        if len(report.title_terms) > 2 and alike < 0.7:
            said.append(report.title_terms)
            quote = Quote.of_title(report)
            yield _Offer("title", 0.55 - alike / 3, word_count(quote.text), partial(draft.add, "title", [quote]))


def _sentences(group: Judged, draft: Draft) -> Iterator[_Offer]:
    """The likeliest first. Each is offered under the one role that it most clearly has."""
    names = list(_SURE)
    chances = np.array([group.chance[role] for role in names])
    margins = chances / np.array(list(_SURE.values()))[:, None]
    answering = np.sum([group.chance[role] for role in ANSWERS], axis=0)
    offers = []
    for at in np.flatnonzero(draft.is_free).tolist():
        passage, top = group.passages[at], float(group.chance["top"][at])
        best = int(margins[:, at].argmax())
        role = names[best] if margins[best, at] >= 1 else "details"
        if passage.is_listing and not (role in ANSWERS and reproduction.is_short(passage, _LONGEST_SNIPPET)):
            continue
        if role == "details" and (passage.sentence.marker or passage.block.kind == "environment"):
            continue
        fit = max(top, float(answering[at])) if role == "details" else float(chances[best, at])
        worth = (fit + top) / 2 * (0.6 if passage.words > _LONG_SENTENCE else 1)
        offers.append(
            _Offer(role, worth, min(passage.words, _LONGEST_SENTENCE), partial(_take, group, draft, role, at), at)
        )
    offers.sort(key=lambda offer: -offer.worth)
    if not any(offer.role == "problem" for offer in offers):
        # A report in a language that the model cannot read still opens with its problem.
        opening = (
            offer for offer in offers if offer.role == "details" and group.passages[offer.at or 0].post.comment is None
        )
        if first := next(opening, None):
            yield first._replace(role="problem", take=partial(_take, group, draft, "problem", first.at or 0))
    yield from offers


def _take(group: Judged, draft: Draft, role: str, at: int) -> None:
    passage, quote = group.passages[at], group.quote(at)
    if passage.words > _LONGEST_SENTENCE or len(passage.text) > 12 * _LONGEST_SENTENCE:
        quote = passage.opening(1)
        quote.notes = [*group.notes.get(at, ()), *quote.notes]
    quote.marker = ""
    draft.add_once(role, quote, at)
    # "Set this option:" needs the line under it.
    for below in group.passages[at + 1 : at + 2] if role in ANSWERS and passage.text.endswith(":") else ():
        is_snippet = below.block.kind in ("code", "link") and reproduction.is_short(below, _LONGEST_SNIPPET)
        if is_snippet and below.post is passage.post and draft.is_free[at + 1]:
            draft.add(role, [below.quote()], [at + 1])
