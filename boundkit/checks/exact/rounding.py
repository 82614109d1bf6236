"""Guesses at the errors of floats. A search would climb them if it took floats at their word."""

import math
from functools import cached_property
from typing import Any

from flint import arb, fmpq_mat

from boundkit.engine.exact.expectations import Means
from boundkit.engine.exact.quadratic import QuadraticProblem
from boundkit.terms import Quantity


class Rounding:
    def __init__(self, means: Means[Any]) -> None:
        self._means, self._problem, self._steps = means, means.problem, means.run.steps

    def guessed(self, quantity: Quantity, value: float) -> arb:
        """A value of the quantity's kind, as a ball that promises nothing."""
        size, terms = abs(value), self._cancelled(quantity)
        if isinstance(self._problem, QuadraticProblem):
            error = 1e-13 * self._skew * (size + terms)
        else:
            error = 1e-13 * terms + self._of_the_iterates(quantity, size)
        return arb(value) + arb(0, 1) * arb(1e-9 * size + error + 1e-280)

    def _cancelled(self, quantity: Quantity) -> float:
        """The size of the terms that cancel in its value."""
        best = float(self._problem.constants["risk_best"])
        if quantity in (Quantity.RISK, Quantity.GAP):
            return float(self._means[Quantity.RISK] + self._means[Quantity.EXCESS_RISK] + best)
        risks = {Quantity.RISK_SUM: self._steps, Quantity.RISK_BEFORE: 1, Quantity.RISK_LEAST: 1}
        return risks.get(quantity, 0) * best

    @cached_property
    def _skew(self) -> float:
        """Hadamard's ratio: large when F is nearly flat along no axis, where its terms cancel."""
        hessian = self._problem.population_form[:-1, :-1].tolist()
        diagonal = math.prod(row[j] for j, row in enumerate(hessian))
        volume = fmpq_mat(hessian).det()
        return float(diagonal / volume) if volume else math.inf if diagonal else 1.0

    def _of_the_iterates(self, quantity: Quantity, size: float) -> float:
        """Runs on pieces are followed in w itself, and a stability is the difference of two."""
        slip = 1e-15 * float(self._far) * self._steps
        differ = 1 - float(sum(x * x for x in self._problem.chances))
        if quantity is Quantity.UNIFORM_STABILITY:
            return slip
        if quantity is Quantity.STABILITY_L1:
            return differ * slip
        if quantity is Quantity.STABILITY:
            return slip * (2 * math.sqrt(differ * size) + differ * slip)
        return 1e-15 * self._high * (self._steps if quantity is Quantity.RISK_SUM else 1)

    @cached_property
    def _far(self) -> Any:
        problem = self._problem
        return max(map(abs, (*problem.start, *problem.best, problem.knots[0], problem.knots[-1])))

    @cached_property
    def _high(self) -> float:
        curves = (curve for loss in self._problem.distinct for curve in loss)
        return float(max(curve(w) for curve in curves for w in (-self._far, self._far)))
