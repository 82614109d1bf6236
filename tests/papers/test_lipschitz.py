import json
import math
from itertools import product

import numpy as np
import pytest

import boundkit
from boundkit import InputError


def rough(n=1000, **inputs):
    return boundkit.rate(n, **{"algorithm": "sgd", "nonsmooth": True} | inputs)


@pytest.fixture(scope="module")
def rows():
    rng = np.random.default_rng(5)
    y = rng.choice([-1.0, 1.0], 60)
    return rng.normal(size=(60, 3)) + y[:, None], y


@pytest.fixture
def file(rows, tmp_path):
    path = tmp_path / "rows.csv"
    np.savetxt(path, np.column_stack(rows), delimiter=",", header="a,b,c,label", comments="")
    return path


@pytest.mark.parametrize(("G", "radius", "T"), [(1, 1, 10**6), (1e-4, 500, 100), (300, 1e-3, 1e9)])
def test_the_step_is_the_best_one_however_large(G, radius, T):
    best = rough(G=G, radius=radius, T=T).best
    weight = 1 / 2 + 8 * math.sqrt(T) / 3 + 4 * T / 1000
    assert best.statement == "lipschitz.excess_risk"
    assert best.eta == pytest.approx(radius / (G * math.sqrt(2 * T * weight)), rel=1e-3)
    assert best.excess_risk == pytest.approx(G * radius * math.sqrt(2 * weight / T), rel=1e-6)


def test_the_optimal_T_comes_within_the_tolerance_of_the_limit():
    best = rough(G=3, radius=0.5).best
    assert best.excess_risk == pytest.approx(1.01 * 1.5 * math.sqrt(8 / 1000), rel=1e-4)
    assert pytest.approx(1100, rel=0.01) == best.T / 1000**2


def test_a_ridge_by_hand():
    best = rough(G=2, sigma=0.5, eta=1e-4, T=10**6, radius=1).best
    stability = 8 / 500 + 4 * math.sqrt(1e-4 / (0.5 * (2 - 5e-5)))
    assert best.excess_risk == pytest.approx(1 / 200 + 8e-4 / (1 - 5e-5) + 4 * stability)
    # It nears its limit as T^(-1/3), and T is at most 1e18.
    assert rough(G=2, sigma=0.5).best.excess_risk == pytest.approx(1.01 * 32 / 500, rel=1e-3)


def test_the_trivial_bound_does_not_use_smoothness():
    assert rough(G=3, radius=0.1, risk_start=0.5).trivial == pytest.approx(0.3)
    assert rough(G=30, radius=0.1, risk_start=0.5).trivial == 0.5
    assert rough(G=30, radius=0.1, risk_start=0.5, sigma=0.1).trivial == 0.5
    assert boundkit.rate(100, G=0.1).trivial == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("inputs", "reason"),
    [
        ({"algorithm": "rcd"}, "(L-smooth loss), unless the algorithm is pairwise SGD"),
        ({"schedule": "decay", "eta": 0.1}, "needs a constant step"),
        ({"sigma": 0.5, "eta": 2}, "eta*sigma < 1"),
    ],
)
def test_the_reason_when_nothing_applies(inputs, reason):
    answer = rough(**inputs)
    assert answer.best is None
    assert reason in answer.bounds["sharp"].reason


def test_a_bound_of_ones_own_gets_no_made_up_L():
    symbols = boundkit.symbols
    mine = boundkit.Statement("mine", "", "", symbols.excess_risk, symbols.L)
    assert rough(algorithm="rcd", bound=mine).bounds["mine"].reason == "needs a value for L"


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"L": 2}, "has no `L`"),
        ({"G": 0}, "`G` must be above 0"),
        ({"schedule": "sqrt"}, "needs `eta`"),
        ({"nonsmooth": "no"}, "True or False"),
        ({"data": "rows.csv"}, "does not go with `data`"),
    ],
)
def test_bad_input(inputs, message):
    with pytest.raises(InputError, match=message):
        rough(**inputs)


def test_the_command_line(cli):
    done = cli("rate", "--n", 1000, "--algorithm", "sgd", "--nonsmooth", "--format", "json")
    answer = json.loads(done.out)
    assert (answer["inputs"]["L"], answer["inputs"]["G"]) == (None, 1)
    assert "G" in answer["assumed"]
    assert answer["inputs"]["eta"] == answer["bounds"]["sharp"]["eta"] > 0


@pytest.mark.parametrize("task", ["auc", "ranking", "metric"])
def test_G_is_the_longest_gradient_of_a_pair(rows, file, task):
    data = boundkit.data_constants(file, task, "hinge", ridge=0.5)
    apart = max(
        np.linalg.norm(a - b)
        for (a, y), (b, z) in product(zip(*rows, strict=True), repeat=2)
        if y != z or task == "metric"
    )
    assert apart ** (1 + (task == "metric")) == pytest.approx(data.G)
    assert "G" not in data.by_construction
    assert boundkit.data_constants(file, task, "hinge", scale="unit").by_construction >= {"G"}


def test_the_hinge_on_a_file(file):
    def rate(**inputs):
        return boundkit.rate(data=file, loss="hinge", algorithm="sgd", T=1000, **inputs)

    plain, ridged = rate(), rate(ridge=0.5, scale="unit")
    assert plain.best.excess_risk == rough(60, G=plain.data.G, T=1000).best.excess_risk
    assert "only if this G is right" in " ".join(str(plain).split())
    assert (ridged.best.statement, ridged.setting.G) == ("lipschitz.ridge.excess_risk", 2)
    # The bound is for the ridge itself, and a smaller sigma is not that.
    assert rate(ridge=0.5, sigma=0.1).best is None
    with pytest.raises(InputError, match="`G` 1 contradicts the data"):
        rate(G=1)


@pytest.mark.parametrize(("family", "T"), [("convex", 6 * 10**6), ("strongly-convex", 10**6)])
def test_measured_hinge_runs_meet_the_guarantee(family, T):
    n = 20_000
    population = boundkit.family(family, "auc", "hinge", 3, 0)
    known = population.constants
    radius = None if known.sigma else 1
    best = rough(
        n,
        G=known.G_without_ridge,
        sigma=known.sigma,
        radius=radius,
        risk_start=known.risk_start,
        T=T,
    ).best
    run = {"n": n, "eta": best.eta, "steps": best.T, "checkpoints": [0, best.T], "radius": radius}
    found = boundkit.measure(population, algorithm="sgd", trials=3, neighbours=1, **run)
    untrained, trained = found.mean("excess_risk")
    assert 0 <= trained + 4 * found.standard_error("excess_risk")[-1] < best.excess_risk
    assert known.sigma or best.excess_risk < untrained  # so a run that did not train would fail
    assert found.mean("stability")[-1] <= best.stability
