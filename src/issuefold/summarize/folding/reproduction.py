"""Finds the best way to reproduce: a list of steps, a short program, or a few sentences."""

import math
from collections.abc import Iterator

from issuefold.summarize.brief import Quote
from issuefold.summarize.folding.judged import Judged
from issuefold.summarize.folding.passages import GOES_ON, Passage

_STEP = 0.3
_AS_LIKELY = 0.65
_LIST = 0.4
_LONGEST_PROGRAM_LINES = 30
_LONGEST_PROGRAM_WORDS = 110
_LONGEST_INSET_WORDS = 30
_LONGEST_LIST_WORDS = 220
_PREVIEW_LINES = 3


def ranked(group: Judged, room: float) -> list[tuple[list[int], list[Quote]]]:
    """Each way's passages and quotes, the best first. One that fits in `room` words is preferred."""
    ways = [(way, _quotes(group, way)) for way in _ways(group) if len(way) > 1 or group.passages[way[0]].words > 2]

    def worth(candidate: tuple[list[int], list[Quote]]) -> float:
        way, quotes = candidate
        is_list = _is_list(group, way)
        is_cut = any(GOES_ON in quote.notes for quote in quotes)
        words = sum(len(quote.text.split()) for quote in quotes)
        chance = float(group.chance["steps"][way].mean())
        return chance + 0.3 * is_list + 0.05 * math.log(min(len(way), 6)) - 0.5 * is_cut - 0.3 * (words > room)

    return sorted(ways, key=worth, reverse=True)


def _is_list(group: Judged, way: list[int]) -> bool:
    return sum(bool(group.passages[at].sentence.marker) for at in way) > 1


def _lists(group: Judged) -> Iterator[list[int]]:
    """Each list with the listings inside it, even where they split it in two."""
    items: list[int] = []
    between: list[int] = []
    for at, passage in enumerate(group.passages):
        if passage.sentence.marker:
            if items and not _continues(passage, [group.passages[item] for item in items[-20:]]):
                yield items
                items = []
            items += [*(between if items else ()), at]
            between = []
        elif passage.block.kind == "code":
            between.append(at)
    if items:
        yield items


def _continues(step: Passage, earlier: list[Passage]) -> bool:
    if step.post is not earlier[-1].post:
        return False
    marker = step.sentence.marker
    numbers = [int(other.sentence.marker[:-1]) for other in earlier if other.sentence.marker[:-1].isdigit()]
    if marker[:-1].isdigit() and numbers:
        return int(marker[:-1]) > numbers[-1] or (step.block is earlier[-1].block and marker != "1.")
    return step.block is earlier[-1].block or marker.startswith(" ")


def _ways(group: Judged) -> Iterator[list[int]]:
    chance, passages = group.chance["steps"], group.passages
    listed = set()
    for items in _lists(group):
        listed.update(items)
        is_announced = passages[items[0]].block.topic == "steps"
        if group.is_safe[items].all() and (is_announced or chance[items].mean() >= _LIST):
            # "1. Run this:" is nothing without the program under it.
            after = items[-1] + 1
            leads_on = passages[items[-1]].text.endswith(":") or len(items) == 1
            has_program = after < len(passages) and passages[after].block.kind == "code" and group.is_safe[after]
            yield (
                [*items, after]
                if leads_on and has_program and passages[after].post is passages[after - 1].post
                else items
            )
    run: list[int] = []
    for at, passage in enumerate(passages):
        if at in listed or chance[at] < _STEP or not group.is_quotable[at] or passage.block.kind == "log":
            continue
        if run and not _runs_on(group, run, at):
            yield run
            run = []
        run.append(at)
    if run:
        yield run


def _runs_on(group: Judged, run: list[int], at: int) -> bool:
    """Unnumbered steps end with their post, program or paragraph, unless each step has a paragraph to itself."""
    last, passage, chance = group.passages[run[-1]], group.passages[at], group.chance["steps"]
    if at != run[-1] + 1 or passage.post is not last.post or last.is_listing:
        return False
    is_list_over = len(run) > 2 and group.passages[run[-3]].block is last.block and not passage.is_listing
    return passage.block is last.block or (not is_list_over and bool(chance[at] >= _AS_LIKELY * chance[run[-1]]))


def _quotes(group: Judged, way: list[int]) -> list[Quote]:
    is_list = _is_list(group, way)
    quotes: list[Quote] = []
    words = 0
    for at in way:
        passage, quote = group.passages[at], group.quote(at)
        longest = _LONGEST_INSET_WORDS if is_list else _LONGEST_PROGRAM_WORDS
        if passage.is_listing and not is_short(passage, longest):
            quote = passage.opening(_PREVIEW_LINES)
            quote.notes = ["long listing" if is_list else GOES_ON]
        elif passage.words > _LONGEST_LIST_WORDS:
            quote = passage.opening(1)
        words += len(quote.text.split())
        if quotes and words > _LONGEST_LIST_WORDS:
            quotes[-1].notes = [GOES_ON]
            break
        quotes.append(quote)
    return quotes


def is_short(listing: Passage, words: int) -> bool:
    return (
        listing.words <= words and listing.text.count("\n") < _LONGEST_PROGRAM_LINES and len(listing.text) < 12 * words
    )
