"""Two-sided Student intervals over independent repeats, which lie along the first axis.

They rest on the central limit theorem, so they are rough with few repeats. A repeat that diverged
is NaN, and so is whatever is computed from it.
"""

from typing import Any

import numpy as np
from scipy.special import stdtrit

from boundkit.terms import Floats

Interval = dict[str, Any]  # "mean", "low" and "high": floats, or arrays of one shape


def mean_interval(values: Floats, error_rate: float, least: float = -np.inf) -> Interval:
    count, mean = len(values), values.mean(axis=0)
    reach = -stdtrit(count - 1, error_rate / 2) * values.std(axis=0, ddof=1) / np.sqrt(count)
    return {"mean": mean, "low": np.maximum(mean - reach, least), "high": mean + reach}


def ratio_interval(above: Floats, below: Floats, error_rate: float) -> Interval:
    """For the ratio of the means of paired values, by the delta method on its logarithm."""
    top, bottom = above.mean(), below.mean()
    if not (top > 0 and bottom > 0):
        return dict.fromkeys(("mean", "low", "high"), np.nan)
    error = mean_interval(above / top - below / bottom, error_rate)
    with np.errstate(over="ignore"):
        return {key: top / bottom * np.exp(value) for key, value in error.items()}
