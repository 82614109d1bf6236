"""Guesses at the errors of floats. A search would climb them if it took floats at their word."""

import math
from typing import Any

from flint import arb, fmpq_mat

from boundkit.engine.exact.expectations import Expectations
from boundkit.engine.exact.piecewise import PiecewiseExpectations
from boundkit.engine.exact.problem import QuadraticProblem
from boundkit.terms import Quantity

_Means = Expectations | PiecewiseExpectations


def guessed(means: _Means, quantity: Quantity, value: Any = None) -> arb:
    """The quantity, or another `value` of its kind, as a ball that promises nothing."""
    value = float(means[quantity] if value is None else value)
    size, terms = abs(value), _cancelled(means, quantity)
    if isinstance(means, Expectations):
        error = 1e-13 * _skew(means.problem) * (size + terms)
    else:
        error = 1e-13 * terms + _of_the_iterates(means, quantity, size)
    return arb(value) + arb(0, 1) * arb(1e-9 * size + error + 1e-280)


def _cancelled(means: _Means, quantity: Quantity) -> float:
    """The size of the terms that cancel in its value."""
    best = float(means.problem.constants["risk_best"])
    if quantity in (Quantity.RISK, Quantity.GAP):
        return float(means[Quantity.RISK] + means[Quantity.EXCESS_RISK] + best)
    risks = {Quantity.RISK_SUM: means.run.steps, Quantity.RISK_BEFORE: 1, Quantity.RISK_LEAST: 1}
    return risks.get(quantity, 0) * best


def _skew(problem: QuadraticProblem) -> float:
    """Hadamard's ratio: large when F is nearly flat along no axis, where its terms cancel."""
    hessian = problem.population_form[:-1, :-1]
    diagonal, volume = hessian.diagonal().prod(), fmpq_mat(hessian.tolist()).det()
    return float(diagonal / volume) if volume else math.inf if diagonal else 1.0


def _of_the_iterates(means: PiecewiseExpectations, quantity: Quantity, size: float) -> float:
    """Runs on pieces are followed in w itself, and a stability is the difference of two."""
    problem, steps = means.problem, means.run.steps
    curves = [curve for loss in problem.distinct for curve in loss]
    far = max(map(abs, (*problem.start, *problem.best, *(w for x in curves for w in x.knots))))
    slip = 1e-15 * float(far) * steps
    differ = 1 - float(sum(x * x for x in problem.chances))
    if quantity is Quantity.UNIFORM_STABILITY:
        return slip
    if quantity is Quantity.STABILITY_L1:
        return differ * slip
    if quantity is Quantity.STABILITY:
        return slip * (2 * math.sqrt(differ * size) + differ * slip)
    high = float(max(curve(w) for curve in curves for w in (-far, far)))
    return 1e-15 * high * (steps if quantity is Quantity.RISK_SUM else 1)
