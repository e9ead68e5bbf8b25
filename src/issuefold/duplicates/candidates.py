"""Retrieves a report's candidate duplicates, and describes each pair to the ranker."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from issuefold.duplicates import bags
from issuefold.duplicates.bags import Floats, Positions
from issuefold.duplicates.history import DAY, KnownGroups, Times
from issuefold.duplicates.index import WEIGHTS, Document, Index
from issuefold.duplicates.profile import BAGS

CANDIDATES = 120
_CELLS_AT_ONCE = 10_000_000
_MEANING_WEIGHT = 0.8
_COMPARED_TO_RIVALS = ("words", "title", "letters", "phrases", "meaning", "retrieval")
_CROWD = 10
_LONGEST_DAYS = 2000

Columns = dict[str, NDArray[Any]]


class Query(NamedTuple):
    """Only the first `among` documents may match, as they were when it was filed, and never the one at `itself`.

    `mentions` are the documents that its description names. Those in `also` are ranked however unlike it they are.
    """

    document: Document
    among: int
    itself: int | None = None
    mentions: Sequence[int] = ()
    also: Sequence[int] = ()


class Candidates(NamedTuple):
    """`features` has a row for each position, and a column for each of `names`."""

    positions: Positions
    names: list[str]
    features: Floats


def candidates(
    index: Index, known: KnownGroups, queries: Sequence[Query], count: int = CANDIDATES
) -> Iterator[Candidates]:
    size = max(1, min(64, _CELLS_AT_ONCE // len(index.documents)))
    for start in range(0, len(queries), size):
        yield from _of_batch(index, known, queries[start : start + size], count)


def _of_batch(index: Index, known: KnownGroups, queries: Sequence[Query], count: int) -> Iterator[Candidates]:
    documents = [query.document for query in queries]
    asked = {name: bags.matrix([document.profile.bag(name) for document in documents]) for name in BAGS}
    rough, meaning = index.wording(asked), index.meaning(documents) if index.has_vectors else None
    rough += 0 if meaning is None else _MEANING_WEIGHT * meaning
    found = [_nearest(index, known, query, row, count) for query, row in zip(queries, rough, strict=True)]
    sizes = [len(positions) for positions, _ in found]
    pairs = _Pairs(index, asked, np.repeat(np.arange(len(queries)), sizes), np.concatenate([at for at, _ in found]))
    columns = ({} if meaning is None else {"meaning": meaning[pairs.new, pairs.old]}) | pairs.wording()
    weights = WEIGHTS | {"meaning": _MEANING_WEIGHT}
    retrieval = np.sum([weight * columns[name] for name, weight in weights.items() if name in columns], axis=0)
    columns = {"retrieval": retrieval} | columns | pairs.circumstances(queries, known)
    columns |= _look_alikes(columns)
    table = np.column_stack(list(columns.values())).astype(np.float32)
    for query, (positions, groups), end in zip(queries, found, np.cumsum(sizes), strict=True):
        rows = table[end - len(positions) : end]
        own = dict(zip(columns, rows.T, strict=True))
        more = {"mentioned": np.isin(positions, query.mentions), **_among_rivals(own)}
        more |= _in_groups(own["retrieval"], positions, groups)
        yield Candidates(positions, [*columns, *more], np.column_stack([rows, *more.values()]).astype(np.float32))


def _nearest(
    index: Index, known: KnownGroups, query: Query, scores: Floats, count: int
) -> tuple[Positions, list[list[int]]]:
    """The most alike, leaning to the recent and the open, and the groups that they were in."""
    among, filed = query.among, query.document.filed
    days = np.abs((filed - index.filed[:among]).astype(np.float32)) / DAY
    distance = 0.03 * np.log1p(days) - scores[:among] - np.float32(0.1) * (index.closed[:among] >= filed)
    nearest = np.argpartition(distance, count)[:count] if among > count else np.arange(among)
    positions = np.union1d(nearest, np.array([*(at for at in query.mentions if at < among), *query.also], np.intp))
    positions = positions[positions != query.itself]
    return positions, known.groups(positions, filed, query.itself)


class _Pairs(NamedTuple):
    """Pair `i` is of the query `new[i]`, whose bags are rows of `asked`, and the document `old[i]`."""

    held: Index
    asked: dict[str, Any]
    new: Positions
    old: Positions

    def wording(self) -> Columns:
        columns: Columns = {}
        for name, held in self.held.bags.items():
            overlap = held.compared(self.asked[name], self.new, self.old)
            columns |= {
                name: overlap.cosine,
                f"{name} shared": np.log1p(overlap.shared),
                f"{name} share of new": overlap.shared / (overlap.new + 0.1),
                f"{name} share of old": overlap.shared / (overlap.old + 0.1),
                f"{name} new size": np.log1p(overlap.new),
                f"{name} old size": np.log1p(overlap.old),
                f"{name} at odds": np.log1p((np.minimum(overlap.new, overlap.old) - overlap.shared).clip(0)),
            }
        words = self.held.bags["words"]
        new, old = self.asked["title"][self.new], self.held.bags["title"].counts[self.old]
        columns["new title in old"] = words.mass(new.multiply(words.counts[self.old])) / (words.mass(new) + 0.1)
        columns["old title in new"] = words.mass(old.multiply(self.asked["words"][self.new])) / (words.mass(old) + 0.1)
        return columns

    def circumstances(self, queries: Sequence[Query], known: KnownGroups) -> Columns:
        index, new, old = self.held, self.new, self.old
        documents = [query.document for query in queries]
        filed = np.array([document.filed for document in documents])[new]
        places = np.array([query.among if query.itself is None else query.itself for query in queries])[new]
        comments, last_comment = index.comments.before(old, filed)
        projects = index.projects.of([document.project for document in documents])[new]
        is_closed = index.closed[old] < filed
        return self._threads(comments) | {
            "days apart": _log_days(np.abs(filed - index.filed[old])),
            "issues apart": np.log1p(np.abs(places - old)),
            "closed": is_closed,
            "fixed": is_closed & index.is_fixed[old],
            "days closed": _log_days(filed - index.closed[old]),
            "days quiet": _log_days(filed - np.maximum(last_comment, index.filed[old])),
            "comments": np.log1p(comments),
            "is duplicate": known.duplicate_since[old] < filed,
            "same author": index.authors.of([d.author for d in documents])[new] == index.authors.codes[old],
            "other project": (projects >= 0) & (projects != index.projects.codes[old]),
            "new is tracking": np.array([document.profile.is_tracking for document in documents])[new],
            "old is tracking": index.is_tracking[old],
        }

    def _threads(self, comments: Positions) -> Columns:
        """What the query shares with each document's first so many comments."""
        words, threads = self.held.bags["words"], self.held.threads[self.old]
        threads.data = (threads.data <= np.repeat(comments, np.diff(threads.indptr))).astype(np.float32)
        threads.eliminate_zeros()
        said = words.weighted(self.asked["words"])[self.new].multiply(threads)
        title = self.asked["title"][self.new]
        return {
            "in thread": bags.row_sums(said, said.data**2),
            "thread": bags.row_sums(said, said.data * words.rarity(said.indices)) / np.sqrt(words.mass(threads) + 2),
            "title in thread": words.mass(title.multiply(threads)) / (words.mass(title) + 0.1),
        }


def _look_alikes(columns: Columns) -> Columns:
    """The usual false matches: one task filed for each platform or part, and reports that say next to nothing."""
    is_swapped = columns["title at odds"] > 1e-3
    return {
        "platforms clash": (columns["platforms at odds"] > 1e-3) & (columns["platforms"] == 0),
        "title word swapped": is_swapped * np.maximum(columns["title"], columns["words"]) ** 2,
        "one author's batch": is_swapped * columns["same author"] / (1 + columns["days apart"]),
        "near empty": np.exp(-3 * np.minimum(columns["words new size"], columns["words old size"])),
    }


def _log_days(seconds: Times) -> Times:
    return np.asarray(np.log1p((seconds / DAY).clip(0, _LONGEST_DAYS)))


def _among_rivals(features: Columns) -> Columns:
    """How each stands against the others. In a templated series none stands out."""
    standing = {}
    for name in _COMPARED_TO_RIVALS:
        if (values := features.get(name)) is not None:
            ranked = np.sort(values)[::-1]
            standing[f"{name} lead"] = values - ranked[:1]
            standing[f"{name} over crowd"] = values - ranked[1 : _CROWD + 1].sum() / _CROWD
    return standing


def _in_groups(scores: Floats, positions: Positions, groups: list[list[int]]) -> Columns:
    sizes, best = np.zeros(len(positions)), scores.copy()
    places = {position: at for at, position in enumerate(positions.tolist())} if groups else {}
    for group in groups:
        here = [places[member] for member in group if member in places]
        sizes[here], best[here] = math.log(len(group)), best[here].max()
    return {"group size": sizes, "group lead": best - scores}
