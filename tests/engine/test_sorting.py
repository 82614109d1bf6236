"""Each of the ways in which the kernels sort, against NumPy."""

import numba
import numpy as np
import pytest

from boundkit.engine.kernels.compiling import run_at
from boundkit.engine.kernels.hinge import hinge_space

KEYS = {
    "nearly sorted": lambda rng, n: np.arange(n) + 3 * rng.normal(size=n),
    "scrambled": lambda rng, n: rng.normal(size=n),
    "falling": lambda rng, n: -np.arange(n, dtype=float),
    "ties": lambda rng, n: rng.integers(3, size=n).astype(float),
    "all equal": lambda rng, n: np.ones(n),
    "one bucket": lambda rng, n: np.append(rng.normal(size=n - 1), -1e90),
}


@numba.njit
def sort(keys, order, space):
    run_at(space.sort, keys, order, space)


@pytest.mark.parametrize("kind", KEYS)
def test_keys_and_rows_are_sorted_alike(kind):
    rng = np.random.default_rng(0)
    for n in (*range(1, 40), 257, 3000):
        given = KEYS[kind](rng, n)
        keys, order = given.copy(), np.arange(n, dtype=np.uint32)
        sort(keys, order, hinge_space(n))
        assert keys.tolist() == given[order].tolist() == sorted(given)
        assert sorted(order) == list(range(n))
