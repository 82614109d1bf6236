"""The area under the ROC curve."""

from typing import Any

import numpy as np

from boundkit.problems.labels import vector
from boundkit.problems.rows import targets
from boundkit.terms import InputError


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
