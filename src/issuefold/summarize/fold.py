"""The default method: each element of a brief, quoted from the report that says it best."""

from collections.abc import Sequence

from issuefold.summarize.brief import SCREEN_WORDS, Quote, Section, Settings
from issuefold.summarize.folding import roles
from issuefold.summarize.folding.draft import Draft
from issuefold.summarize.folding.judged import Judged
from issuefold.summarize.folding.offers import Offer, offers_in
from issuefold.summarize.folding.passages import passages_of
from issuefold.text.report import Report

_ELEMENTS = ("error", "steps", "problem", "workaround", "cause", "fix", "expected", "environment")
_MOST_LINES = {
    "title": 3, "problem": 3, "error": 3, "environment": 4, "workaround": 2, "cause": 2, "fix": 3, "tried": 2,
    "details": 2,
}  # fmt: skip
_ROOM_FOR_STEPS = 120
# Chosen by cross-validation on the training threads.
_WORTH_A_LINE = 0.25
_FIRST_OF_ITS_KIND = 0.1


def summarize(reports: Sequence[Report], settings: Settings) -> list[Section]:
    return compose(Judged(passages_of(reports), roles.shipped()), reports, settings.limit(reports))


def compose(group: Judged, reports: Sequence[Report], limit: float | None) -> list[Section]:
    """With no `limit`, one screen that holds each element; with one, the most telling words up to it."""
    draft = Draft(group)
    if reports[0].issue.title:
        draft.add(Offer("title", 1, 1, [Quote.of_title(reports[0])]))
    if limit is None:
        _fill_screen(draft, offers_in(group, reports, _ROOM_FOR_STEPS))
    else:
        _fill_to(limit, draft, offers_in(group, reports, limit - draft.words))
    return draft.sections()


def _fill_screen(draft: Draft, offers: list[Offer]) -> None:
    for role in _ELEMENTS:
        if best := next((offer for offer in offers if offer.role == role and draft.accepts(offer)), None):
            draft.add(best)
    for offer in sorted(offers, key=lambda offer: -offer.worth):
        has_room = draft.count(offer.role) < _MOST_LINES.get(offer.role, 0)
        fits = draft.words + offer.words <= SCREEN_WORDS
        is_unanswered = offer.role == "details" and not any(map(draft.count, ("workaround", "fix", "details")))
        if offer.worth >= _WORTH_A_LINE / (1 + is_unanswered) and has_room and fits and draft.accepts(offer):
            draft.add(offer)


def _fill_to(limit: float, draft: Draft, offers: list[Offer]) -> None:
    best = {offer.role: offer for offer in reversed(offers) if offer.role in _ELEMENTS}
    for offer in sorted(
        offers, key=lambda offer: -offer.salience - _FIRST_OF_ITS_KIND * (best.get(offer.role) is offer)
    ):
        if draft.words >= limit:
            break
        # A list is never cut, so one that would run far over is passed by.
        if draft.accepts(offer) and (len(offer.quotes) == 1 or draft.words + offer.words <= 1.1 * limit):
            draft.add(offer)
