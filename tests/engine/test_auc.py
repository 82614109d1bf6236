import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from boundkit.engine.auc import auc_score
from boundkit.terms import InputError


def test_a_tie_counts_a_half():
    assert auc_score([0, 1, 1], [0.5, 0.9, 0.5]) == 0.75
    assert auc_score(["no", "yes", "yes"], [0, np.inf, 0]) == 0.75


def test_100000_balanced_rows():
    y = np.arange(100_000) % 2
    scores = np.round(y + np.random.default_rng(0).normal(size=len(y)), 1)
    assert auc_score(y, scores) == pytest.approx(roc_auc_score(y, scores), abs=1e-14)
    assert auc_score(y, y) == 1


@pytest.mark.parametrize(
    ("y", "scores", "cause"),
    [
        ([1, 1], [0, 1], "one class"),
        ([0, 1, 2], [0, 1, 2], "3 distinct labels"),
        ([0, 1], [0, np.nan], "NaN"),
        ([0, 1], [0, 1, 2], "3 rows"),
    ],
)
def test_bad_input_is_refused(y, scores, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        auc_score(y, scores)
    assert "`X`" not in str(refusal.value)
