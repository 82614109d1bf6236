"""Expectations over the samples and the algorithm's draws, as floats or as enclosing balls."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
from flint import arb

from boundkit.engine.exact.arithmetic import BALLS, FLOATS, Numbers, precision
from boundkit.engine.exact.counts import TooLarge, likely_counts
from boundkit.engine.exact.moments import ExactRun, System, state_size
from boundkit.engine.exact.problem import QuadraticProblem
from boundkit.engine.exact.reach import reach
from boundkit.engine.exact.separable import SeparableProblem
from boundkit.terms import Assumption, InputError, Quantity

_TAIL = 1e-10  # of a value, that the samples left out may add to it
_DEEPEST = 700  # exp(-700) is about the least float
_BATCH = 2**17  # entries of the matrices that are held at once
_MOST_PRODUCTS = {True: 4e9, False: 4e11}  # in balls and in floats: each about two minutes
OF_THE_OUTPUT = (Quantity.RISK, Quantity.GAP, Quantity.EXCESS_RISK)
ALWAYS = frozenset({*OF_THE_OUTPUT, Quantity.STABILITY, Quantity.RISK_SUM, Quantity.RISK_BEFORE})

Rows = tuple[tuple[int, ...], ...]


class Means(ABC):
    """`means[quantity]`. Each is computed when first asked for, and kept.

    With `balls`, each value is a `flint.arb` that encloses the true one, rounding and cut tails
    included. `extra_bits` narrows the balls. Floats are quick, and promise nothing.
    """

    lower_bounds: frozenset[str] = frozenset()  # the quantities whose true value may be larger

    def __init__(
        self,
        problem: QuadraticProblem | SeparableProblem,
        run: ExactRun,
        balls: bool,
        extra_bits: int,
    ) -> None:
        if run.algorithm.pointwise and Assumption.POINTWISE not in problem.assumptions:
            raise InputError(
                f"{run.algorithm.title} needs a loss of the form (g(w; z) + g(w; z')) / 2"
            )
        self.run, self.balls, self._chances = run, balls, problem.chances
        # Each squaring of a matrix of balls loses a few bits.
        self.bits = 80 + 2 * run.steps.bit_length() + run.n.bit_length() + extra_bits
        self._numerics = BALLS if balls else FLOATS
        self._known: dict[str, Any] = {}

    @property
    @abstractmethod
    def quantities(self) -> frozenset[str]:
        """Those on offer."""

    @abstractmethod
    def discounted_risk_sum(self, rate: Any) -> Any:
        """The sum of (1 - rate)^(T-j) E F_S(w_j) over j = 1 .. T, for a rate from 0 to 2."""

    @abstractmethod
    def _compute(self, quantity: str) -> dict[str, Any]:
        """Its value, and any others that come with it."""

    def __getitem__(self, quantity: str) -> Any:
        if quantity not in self.quantities:
            raise InputError(f"the exact engine cannot give {quantity} for this problem")
        if quantity not in self._known:
            with precision(self.bits), np.errstate(all="ignore"):
                self._known |= self._compute(quantity)
        return self._known[quantity]

    def _over_samples(
        self, terms: Callable[[Rows], Any], size: int, largest: arb, thin: bool
    ) -> Numbers:
        """The means of `terms` over samples of `size`. No term exceeds `largest` in magnitude."""
        depth = 10 * math.ceil(4 + math.log(size * self.run.steps) / 10)
        with np.errstate(all="ignore"):
            while True:
                counts = likely_counts(size, self._chances, depth, thin)
                means = np.asarray(terms(counts.rows)) @ self._numerics.lift(counts.chances)
                if counts.complete:
                    return np.asarray(means)
                least = min(arb(abs(x)).mid() for x in means)
                needed = float((largest / (_TAIL * least)).log())
                needed = needed if needed < _DEEPEST else _DEEPEST
                if needed <= depth:
                    break
                depth = 10 * math.ceil(needed / 10)
            if self.balls:
                means = means + arb(0, (counts.missing * largest).abs_upper())
        return np.asarray(means)


class Expectations(Means):
    """Those of a quadratic problem, from the second moments of the run."""

    def __init__(
        self, problem: QuadraticProblem, run: ExactRun, *, balls: bool = False, extra_bits: int = 0
    ) -> None:
        super().__init__(problem, run, balls, extra_bits)
        if run.schedule:
            raise InputError("steps that vary need a loss that is a sum over the coordinates")
        self.problem = problem
        with precision(self.bits):
            self._distance, self._loss = reach(problem, run)
        self._discounted: dict[object, Any] = {}

    @property
    def quantities(self) -> frozenset[str]:
        """Second moments do not give l1 stability."""
        strong = Assumption.STRONGLY_CONVEX in self.problem.assumptions
        return ALWAYS | {Quantity.RISK_LEAST} if strong else ALWAYS

    def discounted_risk_sum(self, rate: Any) -> Any:
        key = rate.repr() if isinstance(rate, arb) else rate
        if key not in self._discounted:
            with precision(self.bits):
                growth = abs(1 - arb(rate)).max(arb(1)) ** self.run.steps
                (self._discounted[key],) = self._average(
                    lambda rows: [self._system(rows).discounted_risks(self._numerics.number(rate))],
                    self.run.n,
                    self._loss * self.run.steps * growth,
                )
        return self._discounted[key]

    def _compute(self, quantity: str) -> dict[str, Any]:
        n, distance, loss = self.run.n, self._distance, self._loss
        if quantity == Quantity.RISK_SUM:
            return {quantity: self.discounted_risk_sum(0)}
        if quantity in OF_THE_OUTPUT:
            return dict(zip(OF_THE_OUTPUT, self._average(self._risks, n, loss), strict=True))
        if quantity == Quantity.STABILITY:
            return {quantity: self._average(self._stability, n - 1, (2 * distance) ** 2)[0]}
        terms = {Quantity.RISK_BEFORE: self._risk_before, Quantity.RISK_LEAST: self._risk_least}
        return {quantity: self._average(terms[Quantity(quantity)], n, loss)[0]}

    def _system(self, rows: Rows, swap: tuple[int, int] | None = None) -> System:
        return System(self.problem, self.run, rows, self._numerics, swap)

    def _stability(self, rows: Rows) -> list[Numbers]:
        chances = self.problem.chances
        total = self._numerics.lift([0] * len(rows))
        for old, new in combinations(range(len(chances)), 2):
            coupled = self._system(rows, (old, new))
            squares = coupled.moments(self.run.steps, coupled.output[:-1]).trace(axis1=1, axis2=2)
            total += squares * self._numerics.number(2 * chances[old] * chances[new])
        return [total]

    def _risks(self, rows: Rows) -> list[Numbers]:
        system = self._system(rows)
        moments = system.moments(self.run.steps, system.output)
        sample, population = (
            system.empirical_form,
            self._numerics.lift(self.problem.population_form),
        )
        excess = _value(population[:-1, :-1], moments[:, :-1, :-1])
        return [_value(sample, moments), _value(population - sample, moments), excess]

    def _risk_before(self, rows: Rows) -> list[Numbers]:
        system = self._system(rows)
        return [_value(system.empirical_form, system.moments(self.run.steps - 1, system.iterate))]

    def _risk_least(self, rows: Rows) -> list[Numbers]:
        form = self._system(rows).empirical_form
        slope = form[:, :-1, -1]
        drop = (self._numerics.solve(form[:, :-1, :-1], slope) * slope).sum(axis=1)
        return [(form[:, -1, -1] - drop) / 2]

    def _average(self, terms: Callable[[Rows], list[Numbers]], size: int, largest: arb) -> Numbers:
        def in_batches(rows: Rows) -> Numbers:
            batch = self._batch(len(rows), coupled=size < self.run.n)
            return np.hstack([terms(rows[i : i + batch]) for i in range(0, len(rows), batch)])

        return self._over_samples(in_batches, size, largest, thin=not self.balls)

    def _batch(self, rows: int, coupled: bool) -> int:
        """How many rows of counts to take at once, if the work on all of them is within reach."""
        points = len(self.problem.chances)
        moments = math.comb(state_size(self.problem, self.run, coupled) + 1, 2)
        systems = rows * (math.comb(points, 2) if coupled else 1)
        picks = self.run.algorithm.picks
        outcomes = points**2 * max(points**2, len(self.problem.start)) ** max(len(picks) - 1, 0)
        products = systems * moments**2 * (moments * self.run.steps.bit_length() + 10 * outcomes)
        if products > _MOST_PRODUCTS[self.balls]:
            raise TooLarge(
                f"the exact sum needs about {products:.0e} products, and the limit is "
                f"{_MOST_PRODUCTS[self.balls]:.0e}; lower `n`, or take fewer points or coordinates"
            )
        return max(_BATCH // moments**2, 1)


def _value(form: Numbers, moments: Numbers) -> Numbers:
    """E x'Qx/2."""
    return np.asarray((form * moments).sum(axis=(1, 2)) / 2)
