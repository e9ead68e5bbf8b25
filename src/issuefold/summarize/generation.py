"""What the paper's four neural methods share: cut the group into sections, summarize each, and merge."""

import re
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, zip_longest
from threading import Lock
from typing import Any, NamedTuple

from msgspec.structs import replace

from issuefold.summarize import extraction
from issuefold.summarize.brief import Quote, Section, Settings
from issuefold.summarize.generations import Generations
from issuefold.summarize.seq2seq import Family, Model
from issuefold.text.report import Report
from issuefold.text.terms import terms, word_count

GENERATED = "generated"

_BATCH_TOKENS = 2048
# Twice the least length that BART asks of a summary.
_SHORT_SECTION = 112
_MOST_ROUNDS = 4
_ENDINGS = tuple(".!?:;,。！？")
# PEGASUS writes a line break as <n>.
_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+|\s*(?:\n|<n>)\s*")
_resident: dict[tuple[Family, str], Model] = {}
_generating = Lock()


def _silence(*_: object) -> None:
    pass


class NeuralSettings(Settings, frozen=True):
    """Adds what slow work needs: somewhere to keep its results, someone to tell, and other machines."""

    generations: Generations | None = None
    announce: Callable[[str], None] = _silence
    advance: Callable[[str, int, int], None] = _silence
    spread: Callable[..., Iterator[Any]] = map


class _Piece(NamedTuple):
    """A sentence of the source, or as much of one as fits in a section."""

    place: int
    text: str
    tokens: int
    terms: frozenset[str]
    source: Quote


class _Order(NamedTuple):
    """A section to summarize. `seconds` is set where `text` is newly made."""

    source: str
    is_short: bool
    text: str | None
    seconds: float | None = None


class _Written(NamedTuple):
    """A sentence by the model. It is read in the order of `place`: where its section starts, then its turn."""

    place: tuple[int, int, int]
    text: str
    nearest: _Piece


def summarize(family: Family, reports: Sequence[Report], settings: Settings) -> list[Section]:
    if not isinstance(settings, NeuralSettings):
        settings = NeuralSettings(settings.ratio, settings.words, settings.model)
    model = loaded(family, settings.model or family.default_model, settings.announce)
    pieces = list(_pieces([quote for report in reports for quote in extraction.sentences(report)], model))
    wanted = extraction.target_words(reports, settings)
    chosen: dict[frozenset[str], _Written] = {}
    for sentence in _rounds(pieces, model, settings):
        if chosen.setdefault(frozenset(terms(sentence.text)), sentence) is sentence:
            wanted -= word_count(sentence.text)
        if wanted <= 0:
            break
    settings.advance("Generating", 1, 1)
    in_order = sorted(chosen.values(), key=lambda sentence: sentence.place)
    return [Section(GENERATED, [_unattributed(sentence) for sentence in in_order])]


def loaded(family: Family, name: str, announce: Callable[[str], None] = _silence) -> Model:
    """One model stays in memory."""
    if (family, name) not in _resident:
        _resident.clear()
        _resident[family, name] = Model(family, name, announce)
    return _resident[family, name]


def _unattributed(sentence: _Written) -> Quote:
    """It links to the report that it most resembles, but is nobody's words and has no place there."""
    blank = {"author": None, "author_role": None, "created": None, "start": 0, "end": 0, "marker": ""}
    return replace(sentence.nearest.source, text=sentence.text, part=GENERATED, notes=["not a quote"], **blank)


def _pieces(quotes: Sequence[Quote], model: Model) -> Iterator[_Piece]:
    # One token is kept for the separator, which any piece may come to need.
    room = model.room - 1
    for place, quote in enumerate(quotes):
        # Tokenizers drop line breaks, so a title or a step would run into the next.
        text = quote.text if quote.text.endswith(_ENDINGS) else f"{quote.text}."
        starts = model.token_starts(text)
        for at in range(0, len(starts), room):
            part = text[starts[at] if at else 0 : starts[at + room] if at + room < len(starts) else None].strip()
            yield _Piece(place, part, min(room, len(starts) - at), frozenset(terms(part)), quote)


def _rounds(pieces: list[_Piece], model: Model, settings: NeuralSettings) -> Iterator[_Written]:
    """Generated sentences, the most wanted first; each is made only when it is asked for.

    A model that is forced to a length ends in junk. So for more words, it summarizes what it has left out so far.
    """
    for turn in range(_MOST_ROUNDS):
        sections = list(_sections(pieces, model))
        summaries = []
        for section, text in zip(sections, _generated(sections, model, settings), strict=True):
            summaries.append(list(_sentences(text, section, turn)))
            yield from summaries[-1][:1]
        yield from filter(None, chain.from_iterable(zip_longest(*(summary[1:] for summary in summaries))))
        written = list(chain.from_iterable(summaries))
        used = {sentence.nearest.place for sentence in written}
        said = [frozenset(terms(sentence.text)) for sentence in written]
        pieces = [piece for piece in pieces if piece.place not in used and not _is_among(piece, said)]
        if not written:
            return


def _is_among(piece: _Piece, said: Sequence[frozenset[str]]) -> bool:
    return any(2 * len(piece.terms & sentence) > len(piece.terms) for sentence in said)


def _sections(pieces: Sequence[_Piece], model: Model) -> Iterator[list[_Piece]]:
    section: list[_Piece] = []
    tokens = 0
    for piece in pieces:
        if section and tokens + _cost(piece, section, model) > model.room:
            yield section
            section, tokens = [], 0
        tokens += _cost(piece, section, model)
        section.append(piece)
    if section:
        yield section


def _cost(piece: _Piece, section: Sequence[_Piece], model: Model) -> int:
    opens_report = not section or section[-1].source.ref != piece.source.ref
    return piece.tokens + (opens_report and bool(model.family.separator))


def _input(section: Sequence[_Piece], separator: str) -> str:
    reports = groupby(section, lambda piece: piece.source.ref)
    return " ".join(" ".join(piece.text for piece in pieces) + separator for _, pieces in reports)


def _generated(sections: Sequence[list[_Piece]], model: Model, settings: NeuralSettings) -> Iterator[str]:
    kept = settings.generations
    size = max(1, _BATCH_TOKENS // model.family.window)

    def order(section: list[_Piece]) -> _Order:
        source = _input(section, model.family.separator)
        is_short = sum(piece.tokens for piece in section) < _SHORT_SECTION
        return _Order(source, is_short, kept.get(model.recipe, source) if kept else None)

    jobs = (list(map(order, sections[start : start + size])) for start in range(0, len(sections), size))
    settings.advance("Generating", 0, len(sections))
    for number, batch in enumerate(settings.spread(partial(_filled, model.family, model.name), jobs), 1):
        for done in batch:
            if kept and done.seconds is not None:
                kept.put(model.recipe, done.source, done.text or "", done.seconds)
        settings.advance("Generating", min(number * size, len(sections) - 1), len(sections))
        yield from (done.text or "" for done in batch)


def _filled(family: Family, name: str, orders: list[_Order]) -> list[_Order]:
    """It may run on another machine. PyTorch uses every core, so a worker's threads take turns."""
    made: dict[_Order, _Order] = {}
    for is_short in (False, True):
        if lacking := [order for order in orders if order.text is None and order.is_short == is_short]:
            with _generating:
                model = loaded(family, name)
                model.load()
                began = time.perf_counter()
                texts = model.generate([order.source for order in lacking], is_short=is_short)
            seconds = (time.perf_counter() - began) / len(lacking)
            made |= {one: one._replace(text=text, seconds=seconds) for one, text in zip(lacking, texts, strict=True)}
    return [made.get(order, order) for order in orders]


def _sentences(summary: str, section: Sequence[_Piece], turn: int) -> Iterator[_Written]:
    # T5 and PEGASUS leave a space before a full stop.
    tidied = re.sub(r" \.(?= |<n>|$)", ".", summary.strip())
    for at, text in enumerate(_SENTENCE_BREAK.split(tidied)):
        if own := frozenset(terms(text)):
            nearest = max(section, key=lambda piece: len(own & piece.terms) / len(own | piece.terms))
            yield _Written((section[0].place, turn, at), text, nearest)
