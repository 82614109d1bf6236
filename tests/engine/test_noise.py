"""The gradient's noise against its definition: leave each row out, and sum over pairs again."""

import numpy as np
import pytest
from scipy import sparse

import boundkit
from boundkit.engine import oracle, pair_sums
from boundkit.engine.noise import NoiseMeter
from boundkit.problems.rows import examples

ROOT = boundkit.Loss("root", lambda t: np.sqrt(1 + t * t) - t, lambda t: t / np.sqrt(1 + t * t) - 1)


def plain(problem, X, y, w, groups):
    def risk(kept):
        parts = [kept & (groups == group) for group in np.unique(groups)]
        parts = [(rows, int(rows.sum())) for rows in parts if rows.sum() > 1]
        pairs = np.array([n * (n - 1) for _, n in parts])
        found = [oracle.risk(problem, X[rows], y[rows], w, np.ones(n), n) for rows, n in parts]
        return [np.average(each, axis=0, weights=pairs) for each in zip(*found, strict=True)]

    value, gradient = risk(np.ones(len(y), bool))
    changes = [gradient - risk(np.arange(len(y)) != i)[1] for i in range(len(y))]
    return value, gradient, np.mean(np.sum(np.square(changes), axis=1))


def sample(task, n, grades=3):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, 3)) * (rng.random((n, 3)) < 0.7)
    X, y = examples(X, rng.integers(2 if task in ("auc", "pointwise") else grades, size=n), task)
    return X, y, rng.normal(size=9 if task == "metric" else 3) / 2


def agree(problem, X, y, w, groups=None, layout=np.asarray):
    expected = plain(problem, X, y, w, np.zeros(len(y)) if groups is None else groups)
    for found, wanted in zip(NoiseMeter(problem, layout(X), y, groups)(w), expected, strict=True):
        assert found == pytest.approx(wanted, rel=1e-7, abs=1e-13)


@pytest.mark.parametrize("loss", ["logistic", "square", "hinge", "squared_hinge", ROOT], ids=str)
@pytest.mark.parametrize("task", ["auc", "ranking", "metric", "pointwise"])
def test_every_task_and_loss(task, loss):
    agree(boundkit.Problem(task, loss, 0.3), *sample(task, 25))


@pytest.mark.parametrize("layout", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("loss", ["logistic", "square", "squared_hinge"])
def test_many_rows_in_small_chunks_with_an_outlier(loss, layout, monkeypatch):
    monkeypatch.setattr(pair_sums, "_MOST_HELD", 200)
    monkeypatch.setattr(pair_sums, "_CHUNK", 2000)
    X, y, w = sample("auc", 150)
    X[0] = 300
    assert pair_sums._panels(X @ w, (y > 0) * 1.0, 12)
    agree(boundkit.Problem("auc", loss), X, y, w, layout=layout)


@pytest.mark.parametrize("grades", [3, 100])
def test_grades(grades):
    agree(boundkit.Problem("ranking"), *sample("ranking", 130, grades))


@pytest.mark.parametrize("task", ["auc", "ranking", "metric"])
def test_pairs_stay_within_groups(task):
    groups = np.random.default_rng(0).permutation(np.repeat([7, 2, 5, 9, 4], [1, 2, 9, 9, 12]))
    agree(boundkit.Problem(task), *sample(task, 33), groups)


def test_margins_on_the_kink():
    X = np.random.default_rng(0).integers(3, size=(30, 2)).astype(float)
    agree(boundkit.Problem("ranking", "hinge"), X, np.arange(30.0) % 3, np.array([1.0, -1.0]))


def test_the_cost_is_not_that_of_all_pairs(monkeypatch):
    counts = []
    monkeypatch.setattr(boundkit.Loss, "slopes", lambda _, t: counts.append(t.size) or 0 * t)
    X, y, w = sample("ranking", 20000)
    NoiseMeter(boundkit.Problem("ranking"), X, y)(w)
    assert 0 < sum(counts) < 2 * len(y)


def test_two_rows_are_refused():
    with pytest.raises(boundkit.InputError, match="three rows"):
        NoiseMeter(boundkit.Problem(), np.eye(2), np.array([-1.0, 1.0]))
