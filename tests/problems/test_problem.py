import itertools
import math

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from boundkit.problems import rows
from boundkit.problems.losses import LOSSES, Loss
from boundkit.problems.problem import Problem, Task
from boundkit.terms import Assumption, InputError

SMOOTH = ["logistic", "squared_hinge", "square"]


def data(task, n=7, d=3):
    rng = np.random.default_rng(1)
    y = np.arange(n) % 3 if task in ("ranking", "metric") else np.arange(n) % 2 * 2 - 1
    return rng.normal(size=(n, d)) + 1, y.astype(float)


def test_the_losses_at_known_margins():
    margins = np.array([-1.0, 0.0, 1.0, 3.0])
    assert LOSSES["hinge"].values(margins).tolist() == [2, 1, 0, 0]
    assert LOSSES["hinge"].slopes(margins).tolist() == [-1, -1, 0, 0]
    assert LOSSES["squared_hinge"].values(margins).tolist() == [4, 1, 0, 0]
    assert LOSSES["square"].values(margins).tolist() == [4, 1, 0, 4]
    assert LOSSES["logistic"].values(np.array([0, -1e6])) == pytest.approx([math.log(2), 1e6])


@pytest.mark.parametrize(
    ("task", "y", "other", "expected"),
    [
        ("auc", 1, -1, 0.25),  # the margin is 0.5
        ("auc", -1, 1, 0),
        ("auc", 1, 1, 0),
        ("ranking", 0, 2, 2.25),
        ("ranking", 2, 2, 0),
        ("metric", 1, 1, 1),  # the distance is 1: alike, and yet no margin
        ("pointwise", 1, -1, (0.25**2 + 1.25**2) / 2),
    ],
)
def test_a_pair_loss_by_hand(task, y, other, expected):
    x, other_x, w = np.array([3.0]), np.array([1.0]), np.array([0.25])
    assert Problem(task, "square").pair_loss(w, x, y, other_x, other)[0] == expected
    assert Problem(task, "square", 2).pair_loss(w, x, y, other_x, other)[0] == expected + 1 / 16


def test_a_metric_pulls_a_class_together_and_pushes_classes_apart():
    slope = [Problem("metric").pair_loss(np.ones(1), np.ones(1), 0, np.zeros(1), y) for y in (0, 1)]
    assert slope[0][1] > 0 > slope[1][1]


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("task", Task)
def test_a_pair_gradient_is_the_derivative(task, loss):
    problem, (X, y) = Problem(task, loss, 0.3), data(task)
    w, direction = np.random.default_rng(2).normal(size=(2, problem.dimension(3)))
    for i, j in itertools.product(range(3), repeat=2):
        pair = X[i], y[i], X[j], y[j]
        up, down = (problem.pair_loss(w + h * direction, *pair)[0] for h in (1e-6, -1e-6))
        slope = problem.pair_loss(w, *pair)[1] @ direction
        assert slope == pytest.approx((up - down) / 2e-6, rel=1e-6, abs=1e-7)


@pytest.mark.parametrize("task", Task)
def test_the_constants_are_the_worst_pairs(task):
    """The square loss has a constant Hessian, and the hinge a constant gradient near -infinity."""
    (X, y), square = data(task), Problem(task, "square", 0.3)
    linear = Problem(task, Loss("steepest", lambda t: 1e3 - t, lambda t: -1.0, lipschitz=1))
    constants, basis = square.constants(X, y), np.eye(square.dimension(3))
    L = along = G = 0
    for i, j in itertools.product(range(len(y)), repeat=2):
        pair = X[i], y[i], X[j], y[j]
        origin = square.pair_loss(0 * basis[0], *pair)[1]
        hessian = np.array([square.pair_loss(e, *pair)[1] - origin for e in basis])
        spectrum = np.linalg.eigvalsh(hessian)
        L, along = max(L, spectrum[-1]), max(along, hessian.diagonal().max())
        G = max(G, np.linalg.norm(linear.pair_loss(basis[0], *pair)[1]))
        assert spectrum[0] >= constants.sigma - 1e-11
    assert L <= constants.L <= L * (1 + 1e-12)
    assert along <= constants.L_coordinate <= constants.L
    assert G <= linear.constants(X, y).G <= G * (1 + 1e-12)
    assert constants.sigma == 0.3


@pytest.mark.parametrize("loss", LOSSES.values(), ids=LOSSES)
def test_each_loss_reaches_its_constants_and_no_more(loss):
    margins = np.linspace(-40, 40, 80001)
    slopes = loss.slopes(margins)
    curvature = np.diff(slopes) / np.diff(margins)
    assert curvature.min() >= -1e-9
    for stated, seen in ((loss.smoothness, curvature.max()), (loss.lipschitz, abs(slopes).max())):
        assert seen > 50 if stated is None else seen == pytest.approx(stated, rel=1e-6)


def test_which_assumptions_hold():
    assert Assumption.SMOOTH not in Problem("auc", "hinge").assumptions
    assert Assumption.LIPSCHITZ in Problem("auc", "hinge").assumptions
    assert Assumption.LIPSCHITZ not in Problem("auc", "logistic", 0.1).assumptions
    assert Assumption.STRONGLY_CONVEX not in Problem("auc", "square").assumptions
    bent = Problem("auc", Loss("wave", lambda t: 1 + np.sin(t), np.cos, smoothness=1), ridge=0.1)
    assert bent.assumptions == {Assumption.SMOOTH, Assumption.COORDINATE_SMOOTH}
    assert bent.unit_constants(2).sigma == 0


@pytest.mark.parametrize("loss", SMOOTH)
@pytest.mark.parametrize("task", Task)
def test_opposite_unit_rows_reach_the_constants_by_construction(task, loss):
    problem = Problem(task, loss, 0.1)
    seen = problem.constants([[1.0, 0], [-1.0, 0]], [1, 0], np.array([0.5, 0.5]))
    stated = problem.unit_constants(2)
    assert pytest.approx((stated.L, stated.L_coordinate)) == (seen.L, seen.L_coordinate)
    assert seen.risk_start <= stated.risk_start
    assert task is not Task.AUC or seen.risk_start == stated.risk_start


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_the_diameter_is_exact_or_else_an_upper_bound(layout, monkeypatch):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(900, 20)) * (rng.random((900, 20)) < 0.2), np.arange(900) % 2
    X[:2] = 9 * np.eye(20)[0], 0.5 * np.eye(20)[0]
    X[2] = -X[0]  # the farthest pair has one label
    monkeypatch.setattr(rows, "_SMALL", 0)
    monkeypatch.setattr(rows, "_CHUNK", 2**10)
    across = cdist(X[y == 0], X[y == 1], "sqeuclidean").max()
    assert across <= rows.squared_diameter(layout(X), y) <= across * (1 + 1e-12)
    assert rows.squared_diameter(layout(X)) == pytest.approx(18**2)
    X /= np.maximum(np.linalg.norm(X, axis=1), 1e-9)[:, None]
    monkeypatch.setattr(rows, "_MOST_PRODUCTS", 1)
    assert cdist(X, X, "sqeuclidean").max() <= rows.squared_diameter(layout(X)) < 4.5


def test_a_loss_for_one_float_works_on_arrays():
    loss = Loss("own", lambda t: math.exp(-t), lambda t: -1.0 if t < 0 else 0.0)
    assert loss.values(np.array([0.0, -1e9])).tolist() == [1, math.inf]
    assert loss.slopes(np.array([-1.0, 1.0])).tolist() == [-1, 0]


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: Problem("sorting"), "`task`"),
        (lambda: Problem("auc", "l2"), "`loss`"),
        (lambda: Problem(ridge=-1), "`ridge`"),
        (lambda: Loss("own", abs, 1), "`slope`"),
        (lambda: Loss("own", abs, abs, smoothness=-1), "`smoothness`"),
        (lambda: Loss("own", lambda t: t - 1, abs), "`value`"),
    ],
)
def test_a_bad_problem_is_refused(make, named):
    with pytest.raises(InputError, match=named):
        make()
