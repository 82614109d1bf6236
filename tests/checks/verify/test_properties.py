import math
from dataclasses import replace

import numpy as np
import pytest

import boundkit
from boundkit.calculator.inverse import Least as Answer
from boundkit.checks.verify import calculus, plan
from boundkit.problems.losses import LOGISTIC


@pytest.mark.parametrize("task", plan.TASKS)
@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared_hinge", "square"])
@pytest.mark.parametrize("ridge", plan.RIDGES)
def test_the_stated_constants_hold(task, loss, ridge):
    verdicts = boundkit.check_assumptions(loss, task, ridge, examples=20).verdicts
    assert "refuted" not in verdicts.values()
    assert (verdicts["assumption2"] == "holds") == (loss != "hinge")
    assert (verdicts["assumption5"] == "holds") == (ridge > 0)


def test_the_hinge_is_found_not_smooth():
    (found,) = plan.hinge_is_not_smooth(0)
    assert found["verdict"] == "not applicable"
    assert found["witness"]["left"] > found["witness"]["right"]


SIGMOID = boundkit.Loss(
    "sigmoid", lambda t: 0.5 - math.tanh(t) / 2, lambda t: (math.tanh(t) ** 2 - 1) / 2, convex=True
)


@pytest.mark.parametrize(
    ("loss", "broken"),
    [
        (replace(LOGISTIC, smoothness=0.2, lipschitz=None), "assumption2"),
        (replace(LOGISTIC, smoothness=None, lipschitz=0.7), "assumption1"),
        (replace(LOGISTIC, smoothness=None, slope=lambda t: -1 / (2 + np.exp(t))), "assumption4"),
        (SIGMOID, "assumption4"),
    ],
)
def test_a_false_claim_gets_a_small_failing_input(loss, broken):
    witness = boundkit.check_assumptions(loss, examples=200).failures[broken]
    assert witness["left"] > witness["right"]
    assert np.size(witness["X"]) <= 4


@pytest.mark.parametrize("id", calculus.BOUNDS)
def test_the_calculator_has_its_properties(id):
    (found,) = calculus.check_calculator(id, 15, 1)
    assert found["verdict"] == "holds", found


def test_a_solver_that_is_off_by_one_is_caught(monkeypatch):
    honest = calculus.solve_for_updates
    monkeypatch.setattr(
        calculus, "solve_for_updates", lambda *x: Answer(honest(*x).value + 1, None)
    )
    (found,) = calculus.check_calculator("theorem3.excess_risk", 15, 1)
    assert found["verdict"] == "inconclusive"


def test_a_loss_that_goes_negative_is_refused():
    with pytest.raises(boundkit.InputError, match="never negative"):
        boundkit.Loss("dip", lambda t: (1 - t) ** 2 - 0.01, lambda t: 2 * (t - 1))
