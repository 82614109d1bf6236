import math

import numpy as np
import pytest
from scipy.optimize import minimize

import boundkit
from boundkit.api.data import data_constants
from boundkit.engine import gain as measuring
from boundkit.terms import Assumption, InputError

rng = np.random.default_rng(0)
X = 3 * rng.normal(size=(24, 3))
Y = (X[:, 0] + rng.normal(size=24) > 2).astype(float)


@pytest.mark.parametrize(
    ("task", "d", "L", "risk_start"),
    [
        ("auc", 3, 1.1, math.log(2) / 4),
        ("ranking", 3, 1.1, math.log(2)),
        ("metric", 9, 4.1, math.log(1 + math.e)),
    ],
)
def test_unit_rows_give_constants_by_construction(task, d, L, risk_start):
    found = data_constants((X, Y), task, ridge=0.1, scale="unit")
    assert (found.n, found.d, found.sigma) == (24, d, 0.1)
    assert (found.L, found.risk_start) == pytest.approx((L, risk_start), rel=1e-13)
    assert found.by_construction == {"L", "sigma", "risk_start"}
    rows = list(zip(X, Y, strict=True))
    losses = [[found.problem.pair_loss(np.zeros(d), *a, *b)[0] for a in rows] for b in rows]
    for part in 0.01, 0.5, 0.9:  # whatever the class balance of the population
        chances = np.where(Y > 0, part / Y.sum(), (1 - part) / (24 - Y.sum()))
        assert chances @ losses @ chances <= found.risk_start * (1 + 1e-12)


def test_unscaled_rows_give_the_largest_seen():
    found = data_constants((X, Y), loss="square")
    distances = ((X[Y > 0, None] - X[Y == 0]) ** 2).sum(axis=2)
    assert pytest.approx(2 * distances.max()) == found.L
    assert "L" not in found.by_construction
    assert np.array_equal(found.dataset.X, X)


def test_the_hinge_has_no_smoothness():
    found = data_constants((X, Y), loss="hinge", scale="unit")
    assert found.L is None
    assert Assumption.SMOOTH not in found.assumptions


def test_many_classes_need_positive_for_auc():
    with pytest.raises(InputError, match="`positive`"):
        data_constants((X, np.arange(24) % 3))


@pytest.mark.parametrize(("ridge", "radius"), [(0.1, None), (0.0, 0.2), (0.0, 50.0)])
def test_gain_against_all_pairs(ridge, radius):
    differences = (X[Y > 0, None] - X[Y == 0]).reshape(-1, 3)

    def risk(w):
        return np.logaddexp(0, -differences @ w).sum() / (24 * 23) + ridge / 2 * w @ w

    ball = [{"type": "ineq", "fun": lambda w: radius**2 - w @ w}] if radius else []
    least = minimize(risk, np.zeros(3), method="SLSQP", constraints=ball, tol=1e-13).fun
    most = risk(np.zeros(3)) - least
    found = data_constants((X, Y), ridge=ridge)
    gain = found.gain(30, 1 / found.L, radius)
    assert (gain.start, gain.steps, gain.rows) == (pytest.approx(risk(np.zeros(3))), 30, 24)
    assert most - 1e-9 <= gain.most <= most * 1.001
    assert gain.most_reached
    assert 0 < gain.trained < gain.start


def test_a_small_budget_shortens_the_run_and_keeps_the_upper_bound(monkeypatch):
    found = data_constants((X * [1, 100, 1e4], Y), ridge=1e-3)
    most = found.gain(1, 1 / found.L).most
    monkeypatch.setattr(measuring, "_WORK", 1e4)
    gain = data_constants((X * [1, 100, 1e4], Y), ridge=1e-3).gain(10**15, 1 / found.L)
    assert gain.steps < 100
    assert not gain.most_reached
    assert most <= gain.most <= gain.start


def test_too_many_pairs_are_measured_on_a_part_with_both_classes(monkeypatch):
    monkeypatch.setattr(measuring, "_WORK", 1e5)
    gain = data_constants((rng.normal(size=(500, 2)), np.arange(500) == 77)).gain(5, 0.01, 1)
    assert gain.rows <= 100
    assert gain.start > 0


def own_loss(value, slope, smoothness):
    return boundkit.Loss("own", value, slope, smoothness=smoothness, convex=True)


@pytest.mark.parametrize(
    ("loss", "word"),
    [
        (own_loss(lambda m: (2 - m) ** 2, lambda m: 2 * (m - 2), 0.1), "smoothness"),
        (own_loss(lambda m: 1 + math.cos(m), lambda m: -math.sin(m), 1), "convex"),
        (own_loss(lambda m: 1e5 - m, lambda m: -1.0, 2), "the loss is -"),
    ],
)
def test_a_false_claim_of_a_loss_withholds_the_guarantee(loss, word):
    inputs = {"data": (X, Y), "loss": loss, "scale": "unit", "ridge": 0.1}
    found = boundkit.rate(10**5, **inputs)
    assert found.best is None
    assert word in found.to_dict()["data"]["false_claim"]
    assert "at most" not in found.to_dict()["advice"]
    solved = boundkit.solve("n", 0.1, **inputs)
    assert solved.value is None
    assert word in " ".join(solved.to_dict()["conditions"])


def test_a_true_claim_of_a_loss_gives_the_guarantee_of_the_same_built_in_one():
    loss = own_loss(lambda m: (1 - m) ** 2, lambda m: 2 * (m - 1), 2)
    own, built_in = (boundkit.rate(data=(X, Y), loss=x, scale="unit") for x in (loss, "square"))
    assert own.best.excess_risk == pytest.approx(built_in.best.excess_risk)
    assert "passed a test only" in " ".join(own.to_dict()["conditions"])
