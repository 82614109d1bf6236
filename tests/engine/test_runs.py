"""Whole paths: every loop and shortcut against the oracle's."""

import _thread
import signal
import threading
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse, special

from boundkit.algorithms import BUILT_IN
from boundkit.engine import gram, linear, oracle
from boundkit.engine.kernels import descent, metric, panels, scoring
from boundkit.engine.objective import Objective
from boundkit.engine.plan import Plan
from boundkit.engine.runs import Training, coupled_runs, run
from boundkit.problems import rows
from boundkit.problems.losses import LOSSES, Loss
from boundkit.problems.problem import Problem, Task
from boundkit.terms import InputError

RCD, GD, SGD, POINTWISE_SGD = BUILT_IN
OWN = Loss("root", lambda t: np.sqrt(1 + t * t) - t, lambda t: t / np.sqrt(1 + t * t) - 1)


def table(task, size=45, d=3):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(size, d)) * (rng.random((size, d)) < 0.8) / 2
    grades = np.digitize(X.sum(axis=1) + rng.normal(size=size) / 2, [-0.3, 0.4])
    return X, grades.astype(float) if task in ("ranking", "metric") else np.sign(grades - 0.5)


def check(problem, X, y, algorithm, eta, runs=4, n=30, steps=24):
    rng = np.random.default_rng(1)
    members, trial = rng.integers(len(y), size=(2, n)), np.arange(runs) * 2 // runs
    position, added = rng.integers(n, size=runs), rng.integers(len(y), size=runs)
    added[0] = members[0, position[0]]
    draws = algorithm.draws(rng, (2, steps), n, problem.dimension(X.shape[1]))
    etas, stops = eta * rng.random(steps), np.array([0, 1, steps // 2, steps])
    plan = Plan(members, draws, trial, position, added, etas, stops)
    found = Objective(problem, X, y).paths(algorithm, plan)
    expected = oracle.paths(problem, rows.dense(X), y, algorithm, plan)
    assert abs(expected.last).max() > 0
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-9, atol=1e-10)
    return found


@pytest.mark.parametrize("algorithm", [RCD, GD, SGD])
@pytest.mark.parametrize("loss", [*LOSSES, OWN], ids=[*LOSSES, "own"])
@pytest.mark.parametrize("task", Task)
def test_paths_agree_with_the_oracle(task, loss, algorithm):
    eta = 0.1 if task is Task.METRIC else 1.5 if algorithm == RCD else 0.7
    check(Problem(task, loss, 0.05), *table(task), algorithm, eta)


@pytest.mark.parametrize("algorithm", [RCD, GD])
@pytest.mark.parametrize("loss", ["logistic", "hinge", OWN], ids=["logistic", "hinge", "own"])
@pytest.mark.parametrize("task", ["auc", "ranking", "metric"])
def test_listed_pairs_take_the_same_path(task, loss, algorithm):
    problem, (X, y) = Problem(task, loss, 0.05), table(task, size=14)
    assert Objective(problem, X, y)._pairs
    check(problem, X, y, algorithm, 0.5, n=9, steps=12)


@pytest.mark.parametrize("size", [2, 45])
@pytest.mark.parametrize("algorithm", [RCD, GD])
@pytest.mark.parametrize("task", Task)
def test_one_feature(task, algorithm, size):
    X, y = table(task, d=1)
    rows = np.argsort(y)[np.linspace(0, 44, size).astype(int)]
    check(Problem(task), X[rows] + np.arange(size)[:, None] / size, y[rows], algorithm, 1, steps=6)


@pytest.mark.parametrize("algorithm", [RCD, GD, SGD])
@pytest.mark.parametrize("task", Task)
def test_sparse_rows_take_the_same_path(task, algorithm, monkeypatch):
    monkeypatch.setattr(rows, "_SMALL", 0)
    X, y = table(task, d=8)
    X = sparse.csr_array(X * (abs(X) > 0.6))
    assert sparse.issparse(Objective(Problem(task), X, y).X)
    check(Problem(task), X, y, algorithm, 0.5)


@pytest.mark.parametrize("ridge", [0, 0.9, 1.9])
def test_sgd_keeps_its_mean_while_the_ridge_shrinks_or_flips_it(ridge):
    check(Problem("pointwise", ridge=ridge), *table("pointwise"), POINTWISE_SGD, 1, steps=400)


@pytest.mark.parametrize("kept", [0, 100])
def test_a_metric_too_large_to_keep_its_distances(kept, monkeypatch):
    monkeypatch.setattr(metric, "_MOST_KEPT", kept)
    check(Problem("metric"), *table("metric"), RCD, 1)


def test_a_run_that_outgrows_one_series_starts_again_with_panels(monkeypatch):
    monkeypatch.setattr(scoring, "addresses", {})
    made = []
    monkeypatch.setattr(scoring, "panel_space", lambda n: made.append(n) or panels.panel_space(n))
    X, y = table("ranking")
    check(Problem("ranking"), X, y, RCD, 1)
    assert not made
    X[0] *= 1000
    found = check(Problem("ranking"), X, y, RCD, 1)
    assert made == [len(y)]
    monkeypatch.setattr(scoring, "_WORTH_PANELS", 0)
    assert np.array_equal(check(Problem("ranking"), X, y, RCD, 1).last, found.last)


@pytest.mark.parametrize("algorithm", [SGD, POINTWISE_SGD])
def test_sgd_can_output_its_last_iterate(algorithm):
    check(Problem("pointwise"), *table("pointwise"), replace(algorithm, output="last"), 1)


def watch(monkeypatch, module):
    """Force a shortcut, and return the list of whether it served."""
    served, original = [], module.run
    monkeypatch.setattr(module, "pays", lambda *arguments, **named: True)
    monkeypatch.setattr(module, "run", lambda *given: served.append(original(*given)) or served[-1])
    return served


@pytest.mark.parametrize(("algorithm", "runs"), [(RCD, 160), (GD, 4)])
@pytest.mark.parametrize(("task", "d"), [("auc", 1), ("auc", 4), ("ranking", 5)])
def test_gram_matrices_and_their_updates_agree(task, d, algorithm, runs, monkeypatch):
    served, (X, y) = watch(monkeypatch, gram), table(task, d=d)
    monkeypatch.setattr(gram, "_CHUNK", 1)
    check(Problem(task, "square", 0.05), X + 50, y, algorithm, 1, runs=runs, steps=8)
    check(Problem(task, "square", 0.05), X, y, algorithm, 1, runs=12, n=3)  # a label goes missing
    assert served == [True, True]


def test_neighbours_that_overflow_are_halted(monkeypatch):
    served = watch(monkeypatch, gram)
    assert check(Problem("auc", "square"), *table("auc"), RCD, 1e9, steps=60).halted.all()
    assert served == [False]


@pytest.mark.parametrize("algorithm", [RCD, GD])
@pytest.mark.parametrize("task", ["auc", "ranking"])
def test_the_linear_hinge_serves_only_while_it_is_linear(task, algorithm, monkeypatch):
    served = watch(monkeypatch, linear)
    for eta in (0.02, 3):
        check(Problem(task, "hinge"), *table(task), algorithm, eta)
    assert served == [True, False]


def test_a_loss_that_numba_cannot_compile_runs_in_numpy(caplog):
    loss = Loss("scipy", lambda t: -special.log_expit(t), lambda t: -special.expit(-t))
    training = Training.of("rcd", 2, 20)
    slow, fast = (
        run(Objective(Problem("auc", it), *table("auc")), training) for it in (loss, "logistic")
    )
    np.testing.assert_allclose([*slow.w, slow.risk], [*fast.w, fast.risk], rtol=1e-9)
    assert "slower NumPy" in caplog.text


def test_sgd_draws_each_ordered_pair_of_two_examples_alike():
    pairs = SGD.draws(np.random.default_rng(0), (1, 60_000), 3, 1)[0]
    fractions = np.bincount(pairs @ [3, 1]) / len(pairs)
    np.testing.assert_allclose(
        fractions, [0, 1 / 6, 1 / 6, 1 / 6, 0, 1 / 6, 1 / 6, 1 / 6], atol=0.007
    )


@pytest.mark.parametrize("algorithm", [RCD, GD, SGD])
def test_coupled_runs_are_two_runs_with_the_same_draws(algorithm):
    problem, (X, y) = Problem("ranking"), table("ranking")
    training, members = Training.of(algorithm, 1, 90, "decay", 3), np.arange(5, 25)
    pair = coupled_runs(Objective(problem, X, y), training, members, 4, 40, seed=7)
    alone = []
    for coupled, taken in (
        (pair.run, members),
        (pair.neighbour, np.where(members == 9, 40, members)),
    ):
        alone.append(run(Objective(problem, X[taken], y[taken]), training, seed=7))
        np.testing.assert_allclose(coupled.path, alone[-1].path, atol=1e-9)
        assert coupled.risk == pytest.approx(alone[-1].risk)
    distances = np.linalg.norm(alone[0].last_path - alone[1].last_path, axis=1)
    assert pair.distances == pytest.approx(distances, abs=1e-9)
    assert pair.distances[-1] > 1e-3
    assert pair.run.checkpoints.tolist() == [30, 60, 90]
    with pytest.raises(InputError, match="`replacement`"):
        coupled_runs(Objective(problem, X, y), training, members, 4, 45)


def test_ctrl_c_stops_a_long_run(monkeypatch):
    objective = Objective(Problem("metric"), *table("metric", size=3000))
    run(objective, Training.of("rcd", 1, 1))
    recorded = []

    def descend(*arguments):
        recorded.append(arguments[-2].last)
        recorded[0][:] = -7
        threading.Timer(0.1, _thread.interrupt_main).start()
        descent.descend(*arguments)

    monkeypatch.setattr("boundkit.engine.objective.descend", descend)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    with pytest.raises(KeyboardInterrupt):
        run(objective, Training.of("rcd", 1, 2000))
    assert np.all(recorded[0] == -7)  # the loop never reached its checkpoint
