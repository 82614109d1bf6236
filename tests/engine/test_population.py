import itertools

import numpy as np
import pytest
from scipy import optimize, sparse

from boundkit.engine import minimise, oracle
from boundkit.engine.population import Population, family
from boundkit.problems.families import FamilyName
from boundkit.problems.losses import Loss
from boundkit.problems.problem import Problem, Task
from boundkit.terms import InputError


def plain(population, w):
    X, y, chances = population.X, population.y, population.probabilities
    return oracle.risk(population.problem, X, y, w, chances, None)


@pytest.mark.parametrize("task", Task)
def test_the_risk_is_the_mean_of_the_empirical_risk_over_all_samples(task):
    X, y, chances = np.array([[1.0], [0.2], [-0.5]]), np.array([1.0, -1, 1]), [0.5, 0.3, 0.2]
    problem, w, mean = Problem(task, "logistic", 0.1), np.array([0.8]), 0
    for sample in itertools.product(range(3), repeat=3):
        pairs = itertools.permutations(sample, 2)
        risk = np.mean([problem.pair_loss(w, X[i], y[i], X[j], y[j])[0] for i, j in pairs])
        mean += risk * np.prod([chances[row] for row in sample])
    assert Population(problem, X, y, chances).risk(w) == pytest.approx(mean, abs=1e-10)


@pytest.mark.parametrize("loss", ["logistic", "squared_hinge", "square"])
@pytest.mark.parametrize("task", Task)
@pytest.mark.parametrize("name", FamilyName)
def test_each_family_has_its_best_model(name, task, loss):
    population = family(name, task, loss, d=3, seed=1)
    constants, (w, risk) = population.constants, population.best()
    value, gradient = plain(population, w)
    assert np.linalg.norm(population.X, axis=1).max() <= 1
    assert (constants.sigma > 0) == (name in ("strongly-convex", "ill-conditioned"))
    assert constants.risk_start == pytest.approx(plain(population, 0 * w)[0])
    assert risk == pytest.approx(value, abs=1e-10)
    assert np.linalg.norm(gradient) < 1e-9
    assert (risk < 1e-15) == (name == "low-noise" and loss != "logistic")


@pytest.mark.parametrize("radius", [0.01, 1, 100])
@pytest.mark.parametrize("name", ["convex", "low-noise"])
@pytest.mark.parametrize("task", Task)
def test_no_model_within_the_radius_is_better(task, name, radius):
    population = family(name, task, "logistic", noise=0.1 if name == "convex" else 0)
    w, risk = population.best(radius)
    gradient = plain(population, w)[1]
    assert np.linalg.norm(w) <= radius * (1 + 1e-15)
    # By convexity this bounds F(w) - F(v) for every v in the ball.
    assert gradient @ w + radius * np.linalg.norm(gradient) < 1e-8
    assert risk < population.constants.risk_start


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("task", ["auc", "ranking"])
def test_the_best_hinge_model_solves_its_linear_programme(task, seed):
    population = family("convex", task, "hinge", d=5, seed=seed)
    X, chances = population.X, population.probabilities
    i, j = np.nonzero(np.greater.outer(population.y, population.y))
    costs = chances[i] * chances[j] * (1 if task == "auc" else 2)
    dual = optimize.linprog(-costs, A_eq=(X[i] - X[j]).T * costs, b_eq=np.zeros(5), bounds=(0, 1))
    assert population.best().risk == pytest.approx(-dual.fun, abs=1e-8)


def test_many_coordinates_reach_the_same_minimiser(monkeypatch):
    expected = family("ill-conditioned", d=8).best()
    monkeypatch.setattr(minimise, "_MOST_DENSE", 0)
    found = family("ill-conditioned", d=8).best()
    assert found.risk == pytest.approx(expected.risk, abs=1e-11)
    np.testing.assert_allclose(found.w, expected.w, atol=1e-4)


@pytest.mark.parametrize("scale", [1e-8, 1e8])
def test_the_best_risk_does_not_depend_on_the_units(scale):
    base = family("convex")
    scaled = Population(base.problem, base.X * scale, base.y, base.probabilities)
    assert scaled.best().risk == pytest.approx(base.best().risk, abs=1e-10)
    assert scaled.best(1 / scale).risk == pytest.approx(base.best(1).risk, abs=1e-9)


def test_samples_follow_the_probabilities():
    population = Population(Problem(), [[0.0], [1.0], [2.0]], [0, 1, 1], [0.7, 0, 0.3])
    X, y = population.sample(20_000, np.random.default_rng(0))
    assert np.bincount(X[:, 0].astype(int)) / 20_000 == pytest.approx([0.7, 0, 0.3], abs=0.012)
    assert np.array_equal(y, X[:, 0] - 1)


@pytest.mark.parametrize("chances", [[1], [0.5, 0.6], [-1, 2], [np.nan, 1], ["a", "b"]])
def test_bad_probabilities_are_refused(chances):
    with pytest.raises(InputError, match="`probabilities`"):
        Population(Problem(), [[0.0], [1.0]], [0, 1], chances)


@pytest.mark.parametrize("layout", [np.array, sparse.csr_array])
def test_a_population_cannot_be_changed_once_it_is_made(layout):
    X, y = layout([[1.0, 2], [0.5, 0], [-1, 1]]), np.array([2.0, 1, 0])
    population = Population(Problem("ranking", "square"), X, y)
    risk = population.risk([1, 1])
    X *= 3
    y[0] = -1
    assert population.risk([1, 1]) == risk
    assert pytest.approx(10) == population.constants.L
    assert population.sample(4, np.random.default_rng(0))[0].max() <= 2
    for array, place in (population.X, (0, 0)), (population.y, 0), (population.probabilities, 0):
        with pytest.raises(ValueError, match="read-only"):
            array[place] = 7
    with pytest.raises(AttributeError):
        population.probabilities = np.array([1.0, 0, 0])


def test_a_population_follows_a_loss_that_changes():
    lift = [1.0]
    loss = Loss("lifted", lambda t: (1 - t) ** 2 + lift[0], lambda t: 2 * (t - 1), 2, convex=True)
    population = Population(Problem("pointwise", loss), [[1.0], [-1.0]], [1, 0])
    for lift[0] in (1.0, 5.0):
        assert population.best().risk == pytest.approx(lift[0])
        assert population.constants.risk_start == pytest.approx(1 + lift[0])


def test_a_minimum_that_rests_on_a_false_smoothness_is_refused():
    def huber(w):
        slope = np.clip(100 * (w - 1), -3, 3)
        return (slope * (w - 1) - slope**2 / 200)[:, 0], slope

    assert minimise.least_values(huber, np.zeros((1, 1)), 100, 1) == pytest.approx(0, abs=1e-12)
    with pytest.raises(InputError, match="as smooth and convex"):
        minimise.least_values(huber, np.zeros((1, 1)), 2, 1)
