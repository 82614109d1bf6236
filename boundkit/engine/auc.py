"""The area under the ROC curve."""

from typing import Any

import numpy as np

from boundkit.problems.rows import examples
from boundkit.terms import InputError


def auc_score(y: Any, scores: Any) -> float:
    """The chance that a positive example outscores a negative one; a tie counts a half.

    Of the two labels the larger is positive.
    """
    values = np.asarray(scores)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1 or values.dtype.kind not in "biuf" or np.isnan(values).any():
        raise InputError("`scores` must be one number for each label, and none NaN")
    positive = examples(np.zeros((len(values), 1)), y, "auc", name="scores")[1] > 0
    upper, lower = np.sort(values[positive]), np.sort(values[~positive])
    twice = sum(int(np.searchsorted(lower, upper, side).sum()) for side in ("left", "right"))
    return twice / (2 * len(upper) * len(lower))
