import math
from dataclasses import replace

import numpy as np
import pytest

import boundkit
from boundkit.api.papers import BUILT_IN
from boundkit.calculator.inverse import Least
from boundkit.checks.verify import assumptions, calculator
from boundkit.problems.losses import LOGISTIC


@pytest.mark.parametrize("task", assumptions.TASKS)
@pytest.mark.parametrize("loss", ["logistic", "hinge", "squared_hinge", "square"])
@pytest.mark.parametrize("ridge", assumptions.RIDGES)
def test_the_stated_constants_hold(task, loss, ridge):
    verdicts = boundkit.check_assumptions(loss, task, ridge, examples=20).verdicts
    assert "refuted" not in verdicts.values()
    assert (verdicts["assumption2"] == "holds") == (loss != "hinge")
    assert (verdicts["assumption5"] == "holds") == (ridge > 0)


def test_the_hinge_is_found_not_smooth():
    study = {"statements": "assumption2", "evidence": "property", "examples": 1}
    found = boundkit.verify(study, workers=1).results["checks"][-1]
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


@pytest.mark.parametrize("task", ["auc", "ranking", "metric", "pointwise"])
def test_a_curvature_that_is_too_large_only_far_out_is_refuted(task):
    loss = replace(
        LOGISTIC,
        value=lambda t: LOGISTIC.value(t) + np.maximum(t - 5000, 0) ** 2,
        slope=lambda t: LOGISTIC.slope(t) + 2 * np.maximum(t - 5000, 0),
        lipschitz=None,
    )
    found = boundkit.check_assumptions(loss, task, examples=5)
    assert found.false_claim.claim == "smoothness" and "curvature" in str(found)
    witness = found.failures["assumption2"]
    assert witness["left"] > witness["right"]


def test_no_assumption_holds_of_a_loss_that_is_negative_far_out():
    loss = boundkit.Loss("falls", lambda t: 1000 - t, lambda t: -1.0, None, 1, True)
    found = boundkit.check_assumptions(loss, examples=5)
    assert found.to_dict()["false_claim"]["claim"] == "sign"
    assert "holds" not in found.verdicts.values()


@pytest.mark.parametrize("name", ["theorem3", "theorem4", "sharp", "gd", "sgd"])
def test_the_calculator_has_its_properties(name):
    study = {"statements": f"{name}.excess_risk", "evidence": "property", "examples": 45}
    found = boundkit.verify(study, workers=1)
    assert [(x["of_calculator"], x["verdict"]) for x in found.results["checks"]] == [
        (True, "holds")
    ]
    assert found.passed and set(found.verdicts.values()) == {"inconclusive"}


def test_a_solver_that_is_off_by_one_is_caught(monkeypatch):
    honest = calculator.solve_for_updates
    monkeypatch.setattr(
        calculator, "solve_for_updates", lambda *x: Least(honest(*x).value + 1, None)
    )
    found = calculator.check_calculator(BUILT_IN.statements["theorem3.excess_risk"], 15, 1)
    assert found.verdict == "inconclusive"


def test_a_loss_that_goes_negative_is_refused():
    with pytest.raises(boundkit.InputError, match="never negative"):
        boundkit.Loss("dip", lambda t: (1 - t) ** 2 - 0.01, lambda t: 2 * (t - 1))
