"""What an evaluation of briefs returns."""

from typing import Literal

from msgspec import Struct

Interval = tuple[float, float]
Kind = Literal["method", "baseline", "given", "agreement"]


class Score(Struct):
    precision: float
    recall: float
    f: float


class MeanScore(Score):
    """With 95% bootstrap intervals over groups."""

    precision_interval: Interval
    recall_interval: Interval
    f_interval: Interval


class Means(Struct):
    rouge1: MeanScore
    rouge2: MeanScore
    rouge_l: MeanScore


class GroupScores(Struct):
    """One group's summary. Each score is the mean over the group's gold summaries."""

    group: str
    text: str
    words: int
    source_words: int
    seconds: float | None
    rouge1: Score
    rouge2: Score
    rouge_l: Score


class BriefScores(Struct, kw_only=True):
    """One method at one length, as means over groups.

    `ratio` and `word_limit` are the length that was asked for; `words` and `share` (of the source's words) are the
    length that was written. `seconds` is the time for a group, and `by_gold` scores each gold summary apart.
    """

    method: str
    kind: Kind
    ratio: float | None = None
    word_limit: int | None = None
    first_only: bool = False
    groups: int
    words: float
    share: float
    seconds: float | None
    rouge1: MeanScore
    rouge2: MeanScore
    rouge_l: MeanScore
    by_gold: dict[str, Means]
    by_group: list[GroupScores]
