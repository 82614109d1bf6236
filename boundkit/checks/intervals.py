"""Confidence limits over independent trials, which lie along the first axis.

They are Student's, moved outward on the skewed side by the first Cornish-Fisher term. They rest
on the central limit theorem, so they are approximate; tests measure their coverage against exact
expectations. A trial that diverged is NaN, and so is whatever is computed from it.
"""

from typing import Any

import numpy as np
from scipy.special import ndtri, stdtrit

from boundkit.terms import Floats

Interval = dict[str, Any]  # "mean", "low" and "high": floats, or arrays of one shape


def mean_interval(values: Floats, error_rate: float, least: float = -np.inf) -> Interval:
    """Each of the two limits is wrong with chance error_rate / 2."""
    count, mean = len(values), values.mean(axis=0)
    deviation = values.std(axis=0, ddof=1)
    skew = np.mean(((values - mean) / np.where(deviation > 0, deviation, 1)) ** 3, axis=0)
    shift = skew * (2 * ndtri(error_rate / 2) ** 2 + 1) / (6 * np.sqrt(count))
    quantile, error = -stdtrit(count - 1, error_rate / 2), deviation / np.sqrt(count)
    return {
        "mean": mean,
        "low": np.maximum(mean - (quantile - np.minimum(shift, 0)) * error, least),
        "high": mean + (quantile + np.maximum(shift, 0)) * error,
    }


def is_seen(values: Floats) -> Any:
    """Whether enough trials are not 0. An event that few trials meet has no honest interval."""
    return np.count_nonzero(values, axis=0) >= min(20, len(values) / 2)


def ratio_interval(above: Floats, below: Floats, error_rate: float) -> Interval:
    """For the ratio of the means of paired values, by the delta method on its logarithm."""
    top, bottom = above.mean(), below.mean()
    if not (top > 0 and bottom > 0 and is_seen(above) and is_seen(below)):
        return dict.fromkeys(("mean", "low", "high"), np.nan)
    error = mean_interval(above / top - below / bottom, error_rate)
    with np.errstate(over="ignore"):
        return {key: top / bottom * np.exp(value) for key, value in error.items()}


def leave_one_out(values: Floats) -> Floats:
    """Row 0 is the mean of all trials, and row i the mean without trial i."""
    mean = values.mean(axis=0)
    return np.concatenate([mean[None], mean + (mean - values) / (len(values) - 1)])


def jackknife_interval(estimates: Floats, error_rate: float) -> Interval:
    """For a smooth function of several means, given its values on `leave_one_out` rows."""
    whole, parts = estimates[0], estimates[1:]
    return mean_interval(whole + (len(parts) - 1) * (parts.mean(axis=0) - parts), error_rate)
