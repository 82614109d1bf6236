"""A column such as a timestamp moves every row alike, which changes no pair."""

import numpy as np
import pytest
from scipy import sparse

import boundkit
from boundkit.problems.rows import near_origin

X = np.random.default_rng(0).integers(-512, 512, (60, 3)) / 1024
Y = X[:, 0] + X[:, 1] > 0


@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared_hinge", "square"])
@pytest.mark.parametrize("train", [boundkit.rcd, boundkit.gd])
def test_an_offset_changes_no_run(train, loss):
    plain, moved = (
        train(rows, Y, loss=loss, eta=0.7, steps=50) for rows in (X, X + np.array([1.7e9, 0, 0]))
    )
    assert moved.w == pytest.approx(plain.w, abs=1e-9)
    assert moved.risk == pytest.approx(plain.risk, abs=1e-9)


def test_a_sparse_matrix_loses_its_offset_and_stays_sparse():
    moved = near_origin(sparse.csr_array(np.column_stack([X[:, 0] + 1.7e9, np.eye(60)])))
    assert moved.nnz <= 120
    assert abs(moved).max() <= 1
    assert np.array_equal(np.diff(moved.toarray()[:, 0]), np.diff(X[:, 0]))
