from itertools import permutations, product

import numpy as np
import pytest
from flint import arb, fmpq

from boundkit.engine.exact.quadratic import Quadratic, QuadraticProblem
from boundkit.engine.exact.square_loss import square_loss_problem
from boundkit.problems.problem import Problem
from boundkit.terms import Assumption, InputError

X = np.array([[0.5, -0.2], [0.1, 0.7], [-0.6, 0.3]])
CHANCES = [0.2, 0.3, 0.5]


def test_sigma_is_the_least_curvature_of_any_sample_not_of_the_population():
    curvatures = [[3, 0], [2, 5]]
    problem = QuadraticProblem.of(
        [0.5, 0.5], lambda a, b: Quadratic.of([[curvatures[a][b]]], [0]), [1]
    )
    least = min(
        np.mean([curvatures[a][b] for a, b in permutations(sample, 2)])
        for n in (2, 3, 4)
        for sample in product((0, 1), repeat=n)
    )
    assert problem.constants["sigma"] == fmpq(1) == int(least)
    assert problem.constants["L"] == 5


def test_an_irrational_constant_is_a_narrow_ball_and_a_zero_is_exact():
    hessians = [[[2, 1], [1, 1]], [[1, 1], [1, 1]]]
    problem = QuadraticProblem.of(
        [0.5, 0.5], lambda a, b: Quadratic.of(hessians[a * b], [1, 1]), [0, 0]
    )
    assert problem.constants["L"].overlaps((3 + arb(5).sqrt()) / 2)
    assert problem.constants["radius"].overlaps(arb(2).sqrt())
    assert problem.constants["L"].rel_accuracy_bits() > 200
    assert problem.constants["sigma"] == fmpq(0)
    assert Assumption.STRONGLY_CONVEX not in problem.assumptions


def test_among_many_minimisers_the_nearest_sets_the_radius():
    loss = Quadratic.of([[9, 12], [12, 16]], [7, 1], 2)
    problem = QuadraticProblem.of([1], lambda a, b: loss, [0, 0])
    assert list(problem.best) == [3, 4]
    assert (problem.constants["radius"], problem.constants["risk_best"]) == (5, 2)
    assert not problem.has_one_minimiser


@pytest.mark.parametrize(
    "arguments",
    [
        ([[1, 2], [2, 1]], [0, 0]),
        ([[-1, 0], [0, -1]], [0, 0]),
        ([[0, 0], [0, -1]], [0, 0]),
        ([[1, 0], [1, 1]], [0, 0]),
        ([[1]], [0], -1),
        ([[1]], [0, 0]),
    ],
)
def test_a_loss_that_is_negative_or_misshapen_is_refused(arguments):
    with pytest.raises(InputError):
        Quadratic.of(*arguments)


@pytest.mark.parametrize("chances", [[0.5, 0.4], [1, 0], [1.5, -0.5], [0.1] * 10])
def test_bad_chances_are_refused(chances):
    with pytest.raises(InputError):
        QuadraticProblem.of(chances, lambda a, b: Quadratic.of([[1]], [0]), [0])


@pytest.mark.parametrize("ridge", [0, 0.1])
@pytest.mark.parametrize(
    ("task", "y"), [("auc", [1, -1, 1]), ("ranking", [0, 2, 1]), ("pointwise", [1, -1, 1])]
)
def test_the_square_loss_is_the_one_that_is_trained(task, y, ridge):
    exact, trained = square_loss_problem(X, y, CHANCES, task, ridge), Problem(task, "square", ridge)
    w = np.array([0.3, -1.1])
    for a, b in product(range(3), repeat=2):
        form = np.array(exact.losses[a][b].form.tolist(), float)
        value, _ = trained.pair_loss(w, X[a], y[a], X[b], y[b])
        assert np.append(w, 1) @ form @ np.append(w, 1) / 2 == pytest.approx(value)
    constants = trained.constants(X, y, np.array(CHANCES))
    assert float(exact.constants["L"]) == pytest.approx(constants.L)
    assert float(exact.constants["risk_start"]) == pytest.approx(constants.risk_start)
    assert exact.assumptions >= constants.assumptions
