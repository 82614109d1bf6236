"""The area under the ROC curve, its confidence interval, and its form for grades."""

import math
from typing import Any

import numpy as np

from boundkit.engine.plan import Ints
from boundkit.problems.labels import vector
from boundkit.problems.rows import members, targets
from boundkit.terms import Floats, InputError


def auc_score(y: Any, scores: Any) -> float:
    """The chance that a positive example outscores a negative one; a tie counts a half.

    Of the two labels the larger is positive; an ordered category has its declared order.
    """
    values = vector(scores)
    if not isinstance(values, np.ndarray):
        values = np.where(values.codes < 0, np.nan, values.codes)
    if values.ndim != 1 or values.dtype.kind not in "biuf" or np.isnan(values).any():
        raise InputError("`scores` must be one number for each label, and none NaN")
    positive = targets(y, "auc", len(values)) > 0
    upper, lower = np.sort(values[positive]), np.sort(values[~positive])
    twice = sum(int(np.searchsorted(lower, upper, side).sum()) for side in ("left", "right"))
    return twice / (2 * len(upper) * len(lower))


def auc_interval(y: Floats, scores: Floats) -> tuple[float, float]:
    """An approximate 95% interval for the AUC of a fixed score, from independent rows; y is +-1.

    It is DeLong's, from the fraction of each row's pairs that are in order. Alone that is too short
    where few are out of order, so each class gains a row with none in order and one with all, as in
    Agresti and Caffo's interval for two proportions.
    """
    area, variance = auc_score(y, scores), 0.0
    centre = area
    for sign in (1, -1):
        own, others = sign * scores[y == sign], np.sort(sign * scores[y != sign])
        below = np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")
        fractions = np.append(below / (2 * len(others)), [0, 1])
        centre += float(fractions.mean()) - area
        variance += float(fractions.var(ddof=1)) / len(fractions)
    width = 1.96 * math.sqrt(variance)
    return max(0.0, min(area, centre - width)), min(1.0, max(area, centre + width))


def concordance(y: Floats, scores: Floats, queries: Ints | None = None) -> float:
    """The fraction in order, of pairs with different labels within a query; a tie counts a half."""
    from scipy import stats

    def untied(values: Floats) -> float:
        counts = np.unique(values, return_counts=True)[1]
        return float(len(values) ** 2 - counts @ counts) / 2

    lead = pairs = 0.0
    for rows in members(np.zeros(len(y), np.int64) if queries is None else queries):
        graded, scored = untied(y[rows]), untied(scores[rows])
        pairs += graded
        if graded and scored:  # Kendall's tau-b: the pairs in order less those out, over this root
            tau = stats.kendalltau(y[rows], scores[rows]).statistic
            lead += round(tau * math.sqrt(graded * scored))
    return (1 + lead / pairs) / 2 if pairs else math.nan
