"""How far a mean might move on another sample."""

import numpy as np
from numpy.typing import ArrayLike

_RESAMPLES = 2000


def interval(values: ArrayLike) -> tuple[float, float]:
    """The middle 95% of resampled means. It is seeded, so equally long lists are resampled in step."""
    sample = np.asarray(values, float)
    draws = np.random.default_rng(0).integers(len(sample), size=(_RESAMPLES, len(sample)))
    low, high = np.percentile(sample[draws].mean(axis=1), (2.5, 97.5))
    return float(low), float(high)
