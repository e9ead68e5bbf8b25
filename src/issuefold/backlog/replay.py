"""Asks each issue as it was filed, and checks the answers against what people marked later."""

import random
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from issuefold.backlog.finder import Finder
from issuefold.backlog.marked import Marked
from issuefold.backlog.shelf import Shelf
from issuefold.duplicates import ranker
from issuefold.duplicates.candidates import CANDIDATES
from issuefold.duplicates.fitting import Lesson
from issuefold.duplicates.groups import Grouping
from issuefold.duplicates.profile import bag_of
from issuefold.evaluate import duplicates
from issuefold.evaluate.duplicate_scores import DuplicateScores
from issuefold.evaluate.duplicates import Answer, rank_of

_BM25_READS = 20_000


def has_duplicates(shelf: Shelf, marked: Marked, scope: str) -> bool:
    return any(sum(ref.scope == scope and ref in shelf.issues for ref in refs) > 1 for refs in marked.grouping.all())


def originals(finder: Finder, grouping: Grouping) -> dict[int, list[int]]:
    """For each issue that has earlier ones in its group, their positions; the oldest such issue comes first."""
    groups = (sorted(finder.placed(refs)) for refs in grouping.all())
    return dict(sorted((at, group[:n]) for group in groups for n, at in enumerate(group) if n))


def singles(finder: Finder, marked: Marked) -> list[int]:
    """The issues with no earlier duplicate. A duplicate of something unnamed or absent is neither hit nor miss."""
    repeated = originals(finder, marked.grouping)
    return [
        at
        for at, entry in enumerate(finder.listing)
        if at and at not in repeated
        if entry.ref not in marked.links or len(finder.placed(marked.grouping.of(entry.ref))) > 1
    ]


def lessons(finder: Finder, asked: Sequence[int], earlier: Mapping[int, list[int]]) -> Iterator[Lesson]:
    queries = [finder.stored(finder.listing[at].ref, as_filed=True) for at in asked]
    for at, found in zip(asked, finder.candidates(queries), strict=True):
        yield Lesson(found, np.isin(found.positions, earlier.get(at, [])))


def answer(model: ranker.Ranker, lesson: Lesson, *, has_duplicate: bool = True, weight: float = 1) -> Answer:
    ranked, right = model.ranked(lesson.found, {}), set(lesson.found.positions[lesson.is_duplicate].tolist())
    return Answer(ranker.chance(ranked[0].odds), rank_of([at in right for at, _ in ranked]), has_duplicate, weight)


def scores(
    shelf: Shelf, marked: Marked, finder: Finder, precision: float, sample: int | None, seed: int
) -> Iterator[DuplicateScores]:
    earlier, others = originals(finder, marked.grouping), singles(finder, marked)
    drawn = sorted(random.Random(seed).sample(others, min(sample or len(others), len(others))))
    weights = dict.fromkeys(earlier, 1.0) | dict.fromkeys(drawn, len(others) / max(1, len(drawn)))
    # A ranker that was refitted here has seen these very answers.
    model = ranker.shipped(finder.index.has_vectors)
    asked = zip(weights.items(), lessons(finder, list(weights), earlier), strict=True)
    ours = [answer(model, lesson, has_duplicate=at in earlier, weight=weight) for (at, weight), lesson in asked]
    yield duplicates.score(finder.scope, "issuefold", ours, precision, is_calibrated=True)
    yield duplicates.score(
        finder.scope, "bm25", list(plain_answers(shelf, finder, earlier, weights)), precision, is_calibrated=False
    )


def plain_answers(
    shelf: Shelf, finder: Finder, earlier: Mapping[int, list[int]], weights: Mapping[int, float]
) -> Iterator[Answer]:
    """By BM25 on the title and the body as they stand."""
    issues = (shelf.issues[entry.ref] for entry in shelf.progress.each("Indexing for BM25", finder.listing))
    packed = [bag_of(f"{issue.title}\n{issue.body}"[:_BM25_READS]) for issue in issues]
    for (at, weight), row in zip(weights.items(), duplicates.bm25(packed, list(weights)), strict=True):
        best = np.argpartition(-row, min(CANDIDATES, at - 1))[:CANDIDATES]
        is_duplicate = np.isin(best[np.argsort(-row[best], kind="stable")], earlier.get(at, []))
        yield Answer(float(row.max()), rank_of(is_duplicate.tolist()), at in earlier, weight)
