"""What `evaluate duplicates` and a refitted ranker return."""

from msgspec import Struct


class Cut(Struct):
    """A review queue of the best matches that score `threshold` or more.

    `share` of all issues are in it, `precision` of them match a marked duplicate, and so `recall` of those are found.
    """

    threshold: float
    share: float
    precision: float
    recall: float


class DuplicateScores(Struct):
    """One method on one project. `queries` counts the issues that have an earlier one in their group.

    `surest` is the queue of the 1% most confident, `likely` that of the likely tier, and `wanted` the longest that
    reaches `wanted_precision`. Duplicates that nobody marked count as wrong, so each precision is a floor.
    """

    scope: str
    method: str
    issues: int
    queries: int
    recall_at_1: float
    recall_at_5: float
    recall_at_10: float
    mrr: float
    surest: Cut
    likely: Cut | None
    wanted_precision: float
    wanted: Cut | None
    queue: list[Cut]


class RankerScores(Struct):
    """Mean reciprocal rank on the newest duplicates, before and after learning from the older ones.

    `level` is what people's accepted and rejected suggestions added to every match's log-odds.
    """

    scope: str
    trained_on: int
    queries: int
    mrr_before: float
    mrr_after: float
    level: float
    kept: bool
    method: str = "ranker"
