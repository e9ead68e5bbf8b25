"""Everything that a brief could quote, each under the role that it most clearly has."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from issuefold.summarize.brief import Quote
from issuefold.summarize.folding import facts, reproduction
from issuefold.summarize.folding.judged import ANSWERS, Judged
from issuefold.summarize.folding.passages import Passage, likeness
from issuefold.text.report import Report
from issuefold.text.terms import word_count

# The least chance at which a passage is filed under a role, chosen by cross-validation on the training
# threads. Below it a passage goes under "details", which claims nothing about it.
_SURE = {"problem": 0.4, "expected": 0.4, "workaround": 0.4, "cause": 0.45, "fix": 0.5, "tried": 0.4}
_STEPS_MATTER = 0.5
_LONG_SENTENCE = 45
_LONGEST_SENTENCE = 80
_LONGEST_SNIPPET = 40
_TITLES_COMPARED = 50


@dataclass(eq=False)
class Offer:
    """`worth` ranks it for one screen, and `salience` for a given length. `places` are its passages."""

    role: str
    worth: float
    salience: float
    quotes: list[Quote]
    places: list[int] = field(default_factory=list)

    @cached_property
    def words(self) -> int:
        return sum(word_count(quote.text) for quote in self.quotes)


def offers_in(group: Judged, reports: Sequence[Report], room_for_steps: float) -> list[Offer]:
    """Within each role, the best comes first."""
    steps = list(_steps(group, room_for_steps))
    in_steps = {at for offer in steps for at in offer.places}
    errors = [Offer("error", 0.4, 0.25, [quote]) for quote in facts.errors(group, reports)]
    environments = [
        Offer("environment", 0.3, 0.1 if at is None else group.salience[at], [quote], [] if at is None else [at])
        for at, quote in facts.environments(group, reports)
    ]
    return [*errors, *steps, *environments, *_titles(reports), *_sentences(group, in_steps)]


def _steps(group: Judged, room: float) -> Iterator[Offer]:
    """One report gives the steps; another's list is a detail for a long brief."""
    for rank, (way, quotes) in enumerate(reproduction.ranked(group, room)):
        if not rank or quotes[0].marker:
            # Steps are dull to read one by one, but a brief is of little use without them.
            salience = group.salience[way].mean() + (0 if rank else _STEPS_MATTER * group.chance["steps"][way].mean())
            yield Offer("details" if rank else "steps", 0, float(salience), quotes, way)


def _titles(reports: Sequence[Report]) -> Iterator[Offer]:
    """A duplicate's title is its reporter's own summary, and worth a line when it is put differently."""
    said = [reports[0].title_terms]
    for report in reports[1:]:
        alike = max(likeness(report.title_terms, other) for other in said[:_TITLES_COMPARED])
        if len(report.title_terms) > 2 and alike < 0.7:
            said.append(report.title_terms)
            yield Offer("title", 0.55 - alike / 3, 0.6, [Quote.of_title(report)])


def _sentences(group: Judged, in_steps: set[int]) -> list[Offer]:
    names = list(_SURE)
    chances = np.array([group.chance[role] for role in names])
    margins = chances / np.array(list(_SURE.values()))[:, None]
    clearest, is_sure = margins.argmax(axis=0).tolist(), (margins >= 1).any(axis=0).tolist()
    answering = np.sum([group.chance[role] for role in ANSWERS], axis=0)
    offers = []
    for at in np.flatnonzero(group.is_quotable).tolist():
        passage, top = group.passages[at], float(group.chance["top"][at])
        role = names[clearest[at]] if is_sure[at] else "details"
        if group.outcomes.get(at) in ("did not help", "retracted") and role == "details":
            role = "tried"
        if role in ANSWERS and passage.text.endswith("?"):
            role = "details"
        is_snippet = role in ANSWERS and reproduction.is_short(passage, _LONGEST_SNIPPET)
        is_fragment = role == "details" and (at in in_steps or passage.block.kind == "environment")
        if is_fragment or (passage.is_listing and not is_snippet):
            continue
        fit = float(answering[at] if role == "details" else chances[clearest[at], at])
        quotes, places = _with_snippet(group, role, at)
        worth = (fit + top) / 2 * _readability(passage, role, quotes)
        offers.append(Offer(role, worth, float(group.salience[at]), quotes, places))
    offers.sort(key=lambda offer: -offer.worth)
    if not any(offer.role == "problem" for offer in offers):
        # A report in a language that the model cannot read still opens with its problem.
        described = (offer for offer in offers if offer.role == "details" and offer.quotes[0].part == "body")
        if first := next(described, None):
            first.role = "problem"
    return offers


def _readability(passage: Passage, role: str, quotes: list[Quote]) -> float:
    """Less for what reads badly alone: a long sentence, a lead-in, a question, or a late "still happens"."""
    flaws = (
        passage.words > _LONG_SENTENCE,
        quotes[-1].text.endswith((":", "?")),
        role == "problem" and passage.post.comment is not None,
    )
    return math.pow(0.65, sum(flaws))


def _with_snippet(group: Judged, role: str, at: int) -> tuple[list[Quote], list[int]]:
    """An answer such as "Set this option:" needs the line under it."""
    passage, quote = group.passages[at], group.quote(at)
    if passage.words > _LONGEST_SENTENCE or len(passage.text) > 12 * _LONGEST_SENTENCE:
        notes, quote = quote.notes, passage.opening(1)
        quote.notes += notes
    if at in group.outcomes and role in (*ANSWERS, "tried"):
        quote.notes.append(group.outcomes[at])
    quote.marker = ""
    for below in group.passages[at + 1 : at + 2] if role in ANSWERS and passage.text.endswith(":") else ():
        is_snippet = below.block.kind in ("code", "link") and reproduction.is_short(below, _LONGEST_SNIPPET)
        if is_snippet and below.post is passage.post and group.is_safe[at + 1]:
            return [quote, below.quote()], [at, at + 1]
    return [quote], [at]
