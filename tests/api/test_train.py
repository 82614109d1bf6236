import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from boundkit.api.train import Loss, Problem, empirical_risk, family, gd, measure, rcd, sgd
from boundkit.problems.files.dataset import load_data
from boundkit.terms import InputError

X = np.random.default_rng(0).integers(0, 4, size=(40, 3))
y = (X[:, 0] + X[:, 1] > 3).astype(int)


def test_two_steps_of_definition_1_by_hand():
    # F_S = (1 - 2 w_0 + w_1)^2 / 2: one of the two ordered pairs counts.
    run = rcd([[2, 0], [0, 1]], [5, 3], loss="square", eta=0.125, coordinates=[0, 1])
    assert run.w.tolist() == [0.25, -0.0625]
    assert run.risk == pytest.approx(0.4375**2 / 2)
    assert not run.diverged


def test_sgd_outputs_the_mean_of_the_iterates_before_the_last():
    run = sgd([[1], [-1]], [1, 0], task="pointwise", loss="square", eta=0.25, steps=2)
    assert (run.w[0], run.last[0]) == (0.25, 0.75)


@pytest.mark.parametrize("train", [rcd, gd, sgd])
def test_every_container_gives_the_same_run(train):
    frozen = X.astype(float)
    frozen.flags.writeable = False
    expected = train(X, y, steps=30).w
    assert abs(expected).max() > 0
    for features, labels in [
        (X.tolist(), y.tolist()),
        (np.asfortranarray(X, np.float32), y > 0),
        (frozen, y[:, None] + 1),
        (sparse.coo_matrix(X), 2.0 * y - 1),
        (pd.DataFrame(X, columns=["a", "b", "c"]), pd.Series(np.where(y, "yes", "no"))),
    ]:
        assert np.array_equal(train(features, labels, steps=30).w, expected)


@pytest.mark.parametrize("train", [rcd, sgd])
def test_a_seed_fixes_the_run_and_checkpoints_do_not_change_it(train):
    whole = train(X, y, eta=0.1, steps=50, seed=3, checkpoints=[0, 7])
    assert np.array_equal(whole.w, train(X, y, eta=0.1, steps=50, seed=3).w)
    assert np.array_equal(whole.path[1], train(X, y, eta=0.1, steps=7, seed=3).w)
    assert not np.array_equal(whole.w, train(X, y, eta=0.1, steps=50, seed=4).w)
    assert whole.risk == pytest.approx(empirical_risk(Problem(), X, y, whole.path)[-1])


def test_schedules_and_the_default_step():
    assert np.array_equal(gd(X, y, eta=3, steps=9, schedule="sqrt").w, gd(X, y, eta=[1] * 9).w)
    step = 1 / (2 * Problem().constants(X, y).L)
    assert np.array_equal(gd(X, y, steps=5).w, gd(X, y, eta=step, steps=5).w)
    assert not rcd(X, y, steps=0).w.any()


@pytest.mark.parametrize("train", [rcd, gd, sgd])
@pytest.mark.parametrize(
    "options",
    [
        {"loss": "square", "eta": 50, "steps": 40},  # blown up, but short of overflow
        {"loss": "square", "eta": 50, "steps": 5000},
        {"loss": "logistic", "ridge": 1, "eta": 5, "steps": 5000},
        {"loss": "hinge", "ridge": 1, "eta": 5, "steps": 5000},
        {"loss": "squared_hinge", "task": "metric", "eta": 1e300, "steps": 50},
        {
            "loss": Loss("cosh", lambda t: np.cosh(t - 1), lambda t: np.sinh(t - 1)),
            "eta": 50,
            "steps": 99,
        },
    ],
)
def test_a_diverging_run_says_so_and_holds_no_nan(train, options, caplog):
    run = train(X, y, checkpoints=4, **options)
    assert run.diverged
    assert "diverged" in caplog.text
    assert np.isfinite([*run.path.ravel(), *run.last_path.ravel(), run.risk]).all()


@pytest.mark.parametrize("train", [rcd, gd, sgd])
def test_a_large_sparse_matrix_stays_sparse(train):
    wide = sparse.random_array((20_000, 50_000), density=0.0002, format="csr", rng=0)
    labels = np.arange(20_000) % 2
    train(X, y, loss="square", eta=0.01, steps=1)  # compile first
    tracemalloc.start()
    run = train(wide, labels, loss="square", eta=0.1, steps=50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert run.w.any()


@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared_hinge", "square"])
def test_a_run_on_a3a_follows_the_pair_sums(shared_data, loss):
    data = load_data(shared_data / "a3a.bz2").scaled("unit")
    coordinates = np.random.default_rng(0).integers(122, size=6000)
    path = rcd(
        data.X, data.y, loss=loss, eta=40, coordinates=[*coordinates, 38], checkpoints=[6000]
    ).path
    upper, n = data.y > 0, len(data.y)
    margins, differences = (
        np.subtract.outer(values[upper], values[~upper])
        for values in (data.X @ path[0], data.X[:, [38]].toarray().ravel())
    )
    slope = np.sum(Problem("auc", loss).loss.slopes(margins) * differences) / (n * (n - 1))
    assert (path[0, 38] - path[1, 38]) / 40 == pytest.approx(slope, abs=1e-11)
    assert abs(slope) > 1e-8


def test_data_serves_as_a_population():
    found = measure(X, y, ridge=0.1, steps=200, checkpoints=[0], trials=10, neighbours=None)
    assert found.mean("stability")[0] == 0 < found.mean("stability")[1]
    assert 0 < found.mean("excess_risk")[1] < found.mean("excess_risk")[0] / 4


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: rcd(X, y), "`steps` is needed"),
        (lambda: rcd(X, y, steps=1e12), "`steps` must be at most"),
        (lambda: rcd(X, y, steps=5, eta=-1), "`eta`"),
        (lambda: rcd(X, y, steps=5, loss="hinge"), "`eta` is needed"),
        (lambda: rcd(X, y, steps=5, seed=-1), "`seed`"),
        (lambda: rcd(X, y, steps=5, checkpoints=[6]), "`checkpoints`"),
        (lambda: rcd(X, y, coordinates=[0, 3]), "from 0 to 2, got 3"),
        (lambda: rcd(X, y, coordinates=[-1]), "from 0 to 2, got -1"),
        (lambda: rcd(X, y, coordinates=[0.5]), "whole numbers"),
        (lambda: rcd(X, y, coordinates=[0], steps=2), "`coordinates` has 1"),
        (lambda: rcd(X, y[1:], steps=5), "40 rows"),
        (lambda: rcd(X, 0 * y, steps=5), "one class"),
        (lambda: rcd(X, X[:, 0], steps=5), "4 distinct labels"),
        (lambda: rcd(X, np.where(y, 1, np.nan), steps=5), "missing"),
        (lambda: rcd(X[:1], y[:1], steps=5), "two rows"),
        (lambda: rcd(X[:, :0], y, steps=5), "no features"),
        (lambda: rcd(X[:, 0], y, steps=5), "rows by columns"),
        (lambda: rcd(np.array([[1, 2], [np.inf, 0]]), [0, 1], steps=5), "row 2, column 1"),
        (lambda: rcd(sparse.csr_array([[1, np.nan], [0, 0]]), [0, 1], steps=5), "row 1, column 2"),
        (lambda: rcd(sparse.eye_array(2, 10**6), [0, 1], task="metric", eta=1, steps=5), "at most"),
        (lambda: rcd(sparse.eye_array(2, 2 * 10**9), [0, 1], steps=5), "at most"),
        (lambda: empirical_risk(Problem(), X, y, [1, 2]), "3 coordinates"),
        (lambda: measure(family("convex"), steps=5), "`n` is needed"),
        (lambda: measure(family("convex"), n=5, steps=5, ridge=1), "its own `ridge`"),
        (lambda: measure(X, steps=5), "labels"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


@pytest.mark.parametrize(("eta", "warned"), [(0.1, False), (100, True)])
def test_a_step_that_raises_the_risk_is_announced(caplog, eta, warned):
    X, y = np.random.default_rng(0).normal(size=(60, 3)), np.arange(60) % 2
    run = rcd(X, y, eta=eta, steps=3)
    assert not run.diverged and ("the risk rose from 0.176 by" in caplog.text) == warned
