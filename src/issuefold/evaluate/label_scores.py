"""What `train` and `evaluate labels` return."""

from typing import Literal

from msgspec import Struct


class LabelScore(Struct):
    """Of one label. It is suggested from `threshold` on; with none, never."""

    label: str
    issues: int
    precision: float
    recall: float
    f1: float
    threshold: float | None


class Band(Struct):
    """The best guesses that had about this probability, and the share of them that were right."""

    probability: float
    right: float
    count: int


class LabelScores(Struct):
    """One method on one family. `precision`, `recall` and `f1` are weighted by each label's issues.

    `reach` is the largest share of issues that could be labelled at `wanted_precision`. `labelled` is the share that
    the thresholds chosen beforehand did label, and `labelled_right` how many of those suggestions held. `confusion`
    counts, for each true label, the best guesses.
    """

    family: str
    method: str
    issues: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    wanted_precision: float
    reach: float
    labelled: float | None
    labelled_right: float | None
    labels: list[LabelScore]
    confusion: list[list[int]]
    reliability: list[Band]
    trained_on: int | None = None
    split: Literal["time", "stratified"] | None = None
