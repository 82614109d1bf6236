"""Risks and gradients: the kernels against the oracle, and the oracle against the definition."""

import itertools
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from boundkit.engine import oracle
from boundkit.engine.kernels import logistic
from boundkit.engine.objective import FEW_ROWS, Objective
from boundkit.problems.losses import LOSSES, Loss
from boundkit.problems.problem import Problem, Task

BUMP = Loss("bump", lambda t: 1 / (1 + t * t), lambda t: -2 * t / (1 + t * t) ** 2)
EVERY_LOSS = pytest.mark.parametrize("loss", [*LOSSES, BUMP], ids=[*LOSSES, "own"])


def labels(task, rng, n, grades=4):
    if task in ("auc", "pointwise"):
        return rng.permutation(np.where(np.arange(n) % 3, -1.0, 1.0))
    return rng.permutation(np.arange(n) % grades).astype(float)


def assert_agrees(problem, X, y, models, weights, n):
    """To 1e-10 of the natural scale: the largest |x| times the largest slope, at least 1."""
    models = np.atleast_2d(models)
    which, found = np.zeros(len(models), int), []
    for few_rows in 0, FEW_ROWS:  # with the pairs listed, if they are few, and without
        with mock.patch("boundkit.engine.objective.FEW_ROWS", few_rows):
            found.append(Objective(problem, X, y).gradients(models, weights[None], which, n))
    values, gradients = (np.stack(both, axis=1) for both in zip(*found, strict=True))
    for w, value, gradient in zip(models, values, gradients, strict=True):
        if problem.task is Task.METRIC:
            size = np.ptp(X, axis=0).max() ** 2
            margins = np.array([-1.0, 1.0]) * (1 + size * abs(w).sum())
        else:
            size, scores = abs(X).max(), X @ w
            paired = np.subtract.outer(scores, scores)[np.greater.outer(y, y)]
            margins = y * scores if problem.task is Task.POINTWISE else paired
        scale = (
            size * max(1, abs(problem.loss.slopes(margins)).max()) + problem.ridge * abs(w).max()
        )
        expected, slope = oracle.risk(problem, X, y, w, weights, n)
        np.testing.assert_allclose(gradient, [slope] * 2, rtol=0, atol=1e-10 * scale)
        assert value == pytest.approx(expected, rel=1e-9, abs=1e-10)


@EVERY_LOSS
@pytest.mark.parametrize("task", Task)
def test_the_oracle_is_the_mean_over_pairs(task, loss, monkeypatch):
    monkeypatch.setattr(oracle, "_CHUNK", 12)
    rng, problem = np.random.default_rng(0), Problem(task, loss, 0.2)
    X, y, w = rng.normal(size=(5, 2)), labels(task, rng, 5), rng.normal(size=problem.dimension(2))
    members = [0, 0, 1, 3, 3, 3, 4]
    counts = np.bincount(members).astype(float)
    sample, population = itertools.permutations(members, 2), itertools.product(members, repeat=2)
    for pairs, weights, n in ((sample, counts, 7), (population, counts / 7, None)):
        terms = [np.append(*problem.pair_loss(w, X[i], y[i], X[j], y[j])) for i, j in pairs]
        found = np.append(*oracle.risk(problem, X, y, w, weights, n))
        np.testing.assert_allclose(found, np.mean(terms, axis=0), rtol=1e-12, atol=1e-14)


@st.composite
def awkward(draw, task):
    """Few binary digits everywhere, so that ties and kinks are exact for both sides."""
    n, d = draw(st.integers(2, 70)), draw(st.integers(1, 3))
    rng = np.random.default_rng(draw(st.integers(0, 999)))  # far quicker than a draw for each entry
    binary = draw(st.booleans())
    X = rng.integers(2, size=(n, d)) / 1 if binary else rng.integers(-64, 65, (n, d)) / 16
    X = X[rng.integers(max(1, n // 3), size=n)] if draw(st.booleans()) else X
    grades = 2 if task in ("auc", "pointwise") else draw(st.sampled_from([2, 3, n]))
    y = np.zeros(n) if draw(st.booleans()) else rng.integers(grades, size=n) / 1
    y[:2] = 0, 1  # so that there may be one positive only
    w = draw(arrays(float, d * d if task == "metric" else d, elements=st.integers(-8, 8)))
    w *= draw(st.sampled_from([1 / 64, 1 / 4, 1, 16]))
    if task != "metric" and draw(st.booleans()):  # an outlying score, from a feature of 1
        outlier = np.eye(n)[draw(st.integers(0, n - 1))]
        X, w = np.column_stack([X, outlier]), np.append(w, draw(st.sampled_from([-1e6, 1e6])))
    weights = rng.integers(draw(st.integers(1, 4)), size=n) + 1.0 * (np.arange(n) < 2)
    return X, 2 * y - 1, w, weights


@EVERY_LOSS
@pytest.mark.parametrize("task", Task)
@settings(max_examples=30)
@given(data=st.data())
def test_awkward_data_agrees_with_the_oracle(task, loss, data):
    X, y, w, weights = data.draw(awkward(task))
    assert_agrees(Problem(task, loss), X, y, w, weights, int(weights.sum()))
    assert_agrees(Problem(task, loss), X, y, w, weights / weights.sum(), None)


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize(("task", "grades"), [("auc", 2), ("ranking", 5), ("ranking", 700)])
def test_the_sorted_order_survives_small_and_large_moves(task, grades, loss):
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(700, 3)), labels(task, rng, 700, grades)
    X[:, 2] = np.arange(700) == 5
    jumps = np.array([1, 1e-4, 1e-2, 0.1, 10, 1e-2, 0.5, 300])[:, None] * rng.normal(size=(8, 3))
    models = np.cumsum(jumps, axis=0)
    models[[4, 6], 2] = 1e6, -1e6  # every other score lands in one bucket
    assert_agrees(Problem(task, loss, 0.1), X, y, models, np.ones(700), 700)


@pytest.mark.parametrize("far", [0, 1e6], ids=["one series", "panels"])
@pytest.mark.parametrize("absent", [0, -0.5, 1])
def test_the_logistic_series_hold_for_every_single_pair(absent, far, monkeypatch):
    """One pair leaves no errors to cancel. A row of no weight still widens the range of scores."""
    monkeypatch.setattr("boundkit.engine.objective.FEW_ROWS", 0)
    edges = 2 * logistic._HALF_WIDTHS
    margins = np.concatenate([edges * (1 - 1e-9), edges * (1 + 1e-9), np.linspace(0, 45, 4001)])
    margins, loss = np.concatenate([margins, -margins]), LOSSES["logistic"]
    shifts = np.random.default_rng(0).uniform(0, 4, len(margins))
    X = np.array([[0.5, 1, 0], [-0.5, 1, 0], [absent, 1, 1]])
    models = np.column_stack([margins, shifts, np.full(len(margins), far)])
    objective, which = Objective(Problem("ranking"), X, np.array([1.0, 0, 0])), 0 * margins
    values, slopes = objective.gradients(models, np.array([[1, 1, 0]]), which.astype(int), 2)
    np.testing.assert_allclose(values, loss.values(margins), rtol=0, atol=1e-10)
    np.testing.assert_allclose(slopes[:, 0], loss.slopes(margins), rtol=0, atol=3e-11)


@pytest.mark.parametrize("scores", [(1.0, 0.0), (1.2, 0.2), (0.3, -0.7), (1e6 + 1, 1e6)])
@pytest.mark.parametrize("few_rows", [0, FEW_ROWS])
def test_the_hinge_has_no_slope_at_its_kink(scores, few_rows, monkeypatch):
    monkeypatch.setattr("boundkit.engine.objective.FEW_ROWS", few_rows)
    objective = Objective(Problem("auc", "hinge"), np.eye(2), np.array([1.0, -1.0]))
    models = np.array([scores, np.subtract(scores, [1e-8, 0])])
    slopes = objective.gradients(models, np.ones((1, 2)), np.zeros(2, int), 2)[1]
    assert slopes.tolist() == [[0, 0], [-0.5, 0.5]]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("task", ["auc", "ranking"])
def test_100000_rows_agree_with_the_oracle_on_their_counts(task, loss):
    rng, problem = np.random.default_rng(2), Problem(task, loss)
    X, y, rows = rng.normal(size=(400, 3)), labels(task, rng, 400), rng.integers(400, size=100_000)
    models = rng.normal(size=3) * np.array([[1], [10]])
    objective, counts = Objective(problem, X[rows], y[rows]), np.bincount(rows).astype(float)
    found = objective.gradients(models, np.ones((1, len(rows))), np.zeros(2, int), len(rows))
    for w, value, gradient in zip(models, *found, strict=True):
        expected, slope = oracle.risk(problem, X, y, w, counts, len(rows))
        assert value == pytest.approx(expected, rel=1e-10)
        np.testing.assert_allclose(gradient, slope, rtol=1e-10, atol=1e-10)
