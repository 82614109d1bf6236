from itertools import permutations

import numpy as np
import pytest
from scipy.special import ndtr

from boundkit.engine.auc import auc_interval, concordance


@pytest.mark.parametrize(
    ("m", "n", "shift", "spread"),
    [(100, 100, 1, 1), (10, 200, 3, 3), (12, 12, 3, 1), (1, 30, 1, 1)],
)
def test_coverage(m, n, shift, spread):
    rng, truth = np.random.default_rng(0), ndtr(shift / np.hypot(1, spread))
    y = np.repeat([1.0, -1.0], [m, n])
    draws = np.hstack([rng.normal(shift, spread, (500, m)), rng.normal(size=(500, n))])
    low, high = np.transpose([auc_interval(y, scores) for scores in draws])
    assert np.mean((low <= truth) & (truth <= high)) >= 0.93  # 0.95, less two standard errors
    if m == 100:
        assert np.mean(high - low) < 1.15 * 2 * 1.96 * np.std((low + high) / 2)


def test_a_perfect_score_on_few_rows_leaves_doubt():
    y = np.repeat([1.0, -1.0], 5)
    (low, high), reverse = auc_interval(y, y), auc_interval(y, -y)
    assert 0.3 < low < 0.8 and high == 1 and reverse == pytest.approx((0, 1 - low))


def test_concordance_counts_pairs():
    y, scores, queries = np.random.default_rng(0).integers(4, size=(3, 40))
    scores[queries == 0] = 1
    pairs = [
        (i, j) for i, j in permutations(range(40), 2) if y[i] > y[j] and queries[i] == queries[j]
    ]
    plain = np.mean([(1 + np.sign(scores[i] - scores[j])) / 2 for i, j in pairs])
    assert concordance(y, scores, queries) == pytest.approx(plain)
