import itertools

import numpy as np
import pytest
from scipy import optimize

from boundkit.algorithms import GD, SGD, named
from boundkit.engine import measure as measuring
from boundkit.engine import oracle
from boundkit.engine.measure import measure
from boundkit.engine.population import Population, family
from boundkit.problems.problem import Problem
from boundkit.terms import InputError, Quantity


def sample_risk(population, members, w):
    counts = np.bincount(members, minlength=len(population.y)).astype(float)
    return oracle.risk(population.problem, population.X, population.y, w, counts, len(members))


def iterates(population, algorithm, members, draws, eta):
    """w_1 .. w_{T+1}, from the definitions."""
    path, X, y = [np.zeros(population.constants.dimension)], population.X, population.y
    for drawn in draws:
        if algorithm in ("rcd", "gd"):
            gradient = sample_risk(population, members, path[-1])[1]
        else:
            i, j = members[drawn]
            gradient = population.problem.pair_loss(path[-1], X[i], y[i], X[j], y[j])[1]
        moves = np.arange(len(gradient)) == drawn[0] if algorithm == "rcd" else 1
        path.append(path[-1] - eta * gradient * moves)
    return np.array(path)


@pytest.mark.parametrize("shared_rows", [0, 256])
@pytest.mark.parametrize(
    ("algorithm", "task"),
    [("rcd", "auc"), ("gd", "metric"), ("sgd", "ranking"), ("pointwise-sgd", "pointwise")],
)
def test_each_quantity_of_each_trial_follows_its_definition(
    algorithm, task, shared_rows, monkeypatch
):
    monkeypatch.setattr(measuring, "_SHARED_ROWS", shared_rows)
    monkeypatch.setattr(measuring, "_CHUNK", 8 if shared_rows == 0 else 600)
    population, n, steps, stops = family("strongly-convex", task, d=2, points=11), 5, 6, [0, 2, 6]
    found = measure(
        population, algorithm, n, steps, 0.5, trials=6, checkpoints=stops, risk_path=True
    )
    streams, dimension = np.random.default_rng(0).spawn(3), population.constants.dimension
    for trial in range(6):
        members, fresh = (population.draw_rows((n,), stream) for stream in streams[:2])
        draws = named(algorithm).draws(streams[2], (1, steps), n, dimension)[0]
        samples = [members, *(np.where(np.arange(n) == i, fresh, members) for i in range(n))]
        paths = np.array([iterates(population, algorithm, S, draws, 0.5) for S in samples])
        risks = [sample_risk(population, members, w)[0] for w in paths[0]]
        np.testing.assert_allclose(found.risk_path[trial], risks, atol=1e-10)
        least = optimize.minimize(
            lambda w, S=members: sample_risk(population, S, w), paths[0, 0], jac=True, tol=1e-9
        )
        for at, t in enumerate(stops):
            outputs = paths[:, : max(t, 1)].mean(axis=1) if "sgd" in algorithm else paths[:, t]
            distances = np.linalg.norm(outputs[1:] - outputs[0], axis=1)
            risk, true = (
                sample_risk(population, members, outputs[0])[0],
                population.risk(outputs[0]),
            )
            expected = {
                Quantity.STABILITY: np.mean(distances**2),
                Quantity.STABILITY_L1: np.mean(distances),
                Quantity.GAP: true - risk,
                Quantity.EXCESS_RISK: true - population.best().risk,
                Quantity.RISK: risk,
                Quantity.RISK_SUM: sum(risks[:t]),
                Quantity.RISK_BEFORE: risks[max(t - 1, 0)],
                Quantity.RISK_LEAST: least.fun,
            }
            values = {quantity: values[trial, at] for quantity, values in found.values.items()}
            assert values == pytest.approx(expected, abs=1e-10)


def test_one_neighbour_a_trial_estimates_the_enumerated_stability():
    X, y, chances = np.array([[1.0, 0], [0, -1], [0.5, 0.5]]), [1, 0, 0], np.array([0.5, 0.3, 0.2])
    population, exact = Population(Problem("auc", "square"), X, y, chances), 0
    for *members, fresh in itertools.product(range(3), repeat=4):
        for draws in itertools.product([[0], [1]], repeat=2):
            samples = members, [*members[:2], fresh]
            ends = [iterates(population, "rcd", S, draws, 0.5)[-1] for S in samples]
            exact += chances[[*members, fresh]].prod() / 4 * np.sum((ends[0] - ends[1]) ** 2)
    found = measure(population, "rcd", 3, 2, 0.5, trials=40_000, neighbours=1)
    error = found.standard_error("stability")[0]
    assert abs(found.mean("stability")[0] - exact) < 4 * error < exact / 10


def test_a_seed_fixes_the_result_whatever_else_is_asked():
    def gaps(**options):
        return measure(family("convex"), "rcd", 20, 30, 1, trials=5, **options).values[Quantity.GAP]

    assert np.array_equal(gaps(seed=1), gaps(seed=1))
    np.testing.assert_allclose(gaps(seed=1), gaps(seed=1, quantities=["gap"]), atol=1e-14)
    assert not np.allclose(gaps(seed=1), gaps(seed=2))


@pytest.mark.parametrize("algorithm", ["rcd", "gd", "sgd"])
@pytest.mark.parametrize("task", ["auc", "metric"])
def test_diverged_trials_are_flagged_and_have_no_mean(task, algorithm):
    found = measure(
        family("convex", task, "square"), algorithm, 20, 400, 1e4, trials=3, neighbours=2
    )
    assert found.diverged.all()
    assert all(np.isfinite(values).all() for values in found.values.values())
    with pytest.raises(InputError, match="3 of 3 trials diverged"):
        found.mean("gap")


def test_a_quantity_that_does_not_apply_is_refused():
    with pytest.raises(InputError, match=r"`quantities`.*risk_least"):
        measure(family("convex"), "rcd", 5, 5, 1, quantities=["risk_least"])
    with pytest.raises(InputError, match="pointwise `task`"):
        measure(family("convex"), "pointwise-sgd", 5, 5, 1)


def stranger(update):
    class Stranger(GD):
        name = "stranger"

        def step(self, state, draw, gradient, eta):
            return update(state[0], gradient(state[0]), eta)

    return Stranger()


def test_other_steps_and_parameters_never_reach_a_kernel():
    population = family("strongly-convex", d=2)
    streams = np.random.default_rng(0).spawn(3)
    members = population.draw_rows((6,), streams[0])
    batches = members[SGD(batch=3).draws(streams[2], (1, 4), 6, 2)[0]].reshape(4, 3, 2)
    X, y, (heavy, before, signed, batched) = population.X, population.y, np.zeros((4, 2))
    for batch in batches:
        slope = sample_risk(population, members, heavy)[1]
        heavy, before = heavy - slope / 2 + 0.9 * (heavy - before), heavy
        signed = signed - np.sign(sample_risk(population, members, signed)[1]) / 2
        losses = [population.problem.pair_loss(batched, X[i], y[i], X[j], y[j]) for i, j in batch]
        batched = batched - sum(slope for _, slope in losses) / 6
    for algorithm, w in (
        ("gd(momentum=0.9)", heavy),
        (stranger(lambda w, slope, eta: (w - eta * np.sign(slope),)), signed),
        (SGD(batch=3, output="last"), batched),
    ):
        found = measure(population, algorithm, 6, 4, 0.5, trials=1, quantities=["risk"])
        assert w.any()
        assert found.mean("risk")[0] == pytest.approx(sample_risk(population, members, w)[0])


def test_a_step_that_breaks_the_rules_is_stopped():
    with pytest.raises(InputError, match="must be a tuple"):
        measure(family("convex"), stranger(lambda w, slope, eta: w - eta * slope), 5, 5, 1)
    with pytest.raises(ValueError, match="read-only"):
        measure(family("convex"), stranger(lambda w, slope, eta: (w.__isub__(slope),)), 5, 5, 1)
    with pytest.raises(InputError, match="so many `steps`"):
        measure(family("convex"), SGD(batch=10_000), 5, 10_000, 1)
