"""Expectations over the samples and the algorithm's draws, as floats or as enclosing balls."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, partial
from itertools import combinations
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np
from flint import arb, fmpq

from boundkit.engine.exact.arithmetic import BALLS, FLOATS, Numbers, precision
from boundkit.engine.exact.counts import Counts, Rows, TooLarge, likely_counts
from boundkit.engine.exact.moments import System, state_size
from boundkit.engine.exact.problem import FiniteProblem, mixed
from boundkit.engine.exact.quadratic import QuadraticProblem
from boundkit.engine.exact.reach import reach
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.samples import Samples, Swap
from boundkit.engine.exact.work import spend
from boundkit.terms import Assumption, InputError, Quantity

_TAIL = 1e-10  # of a value, that the samples left out may add to it
_DEEPEST = 700  # exp(-700) is about the least float
_BATCH = 2**17  # entries of the matrices that are held at once
_MOST_PRODUCTS = {True: 4e9, False: 4e11}  # in balls and in floats: each about two minutes
_OF_THE_OUTPUT = (Quantity.RISK, Quantity.GAP, Quantity.EXCESS_RISK)
POWERS = {Quantity.STABILITY: 2, Quantity.STABILITY_L1: 1}  # of the distance between coupled runs

Kind = TypeVar("Kind", bound=FiniteProblem[Any])


class Means(ABC, Generic[Kind]):
    """`means[quantity]`. Each is computed when first asked for, and kept.

    With `balls`, each value is a `flint.arb` that encloses the true one, rounding and cut tails
    included. `extra_bits` narrows the balls. Floats are quick, and promise nothing.
    """

    offered: ClassVar = frozenset(
        {*_OF_THE_OUTPUT, Quantity.STABILITY, Quantity.RISK_SUM, Quantity.RISK_BEFORE}
    )
    lower_bounds: frozenset[str] = frozenset()  # the quantities whose true value may be larger

    def __init__(self, problem: Kind, run: ExactRun, balls: bool, extra_bits: int) -> None:
        if run.algorithm.pointwise and Assumption.POINTWISE not in problem.assumptions:
            raise InputError(
                f"{run.algorithm.title} needs a loss of the form (g(w; z) + g(w; z')) / 2"
            )
        self.problem, self.run, self.balls = problem, run, balls
        strong = Assumption.STRONGLY_CONVEX in problem.assumptions
        self.quantities = self.offered | {Quantity.RISK_LEAST} if strong else self.offered
        # Each squaring of a matrix of balls loses a few bits.
        self.bits = 80 + 2 * run.steps.bit_length() + run.n.bit_length() + extra_bits
        self._numerics, self._thins = BALLS if balls else FLOATS, not balls
        self._swaps = list(combinations(range(len(problem.chances)), 2))
        self._known: dict[object, Any] = {}

    def __getitem__(self, quantity: str) -> Any:
        if quantity not in self.quantities:
            raise InputError(f"the exact engine cannot give {quantity} for this problem")
        if quantity not in self._known:
            with precision(self.bits), np.errstate(all="ignore"):
                self._known[quantity] = self._compute(Quantity(quantity))
        return self._known[quantity]

    @abstractmethod
    def discounted_risk_sum(self, rate: Any) -> Any:
        """The sum of (1 - rate)^(T-j) E F_S(w_j) over j = 1 .. T, for a rate from 0 to 2."""

    @abstractmethod
    def _of_the_output(self, counts: Counts) -> Numbers:
        """The risk, the gap and the excess risk, on each sample."""

    @abstractmethod
    def _risk(self, quantity: Quantity, counts: Counts) -> Numbers:
        """Any other quantity of one run, on each sample."""

    @abstractmethod
    def _apart(self, rows: Rows, swap: Swap, quantity: Quantity) -> Numbers:
        """E|A(S) - A(S')| to the quantity's power, on each sample."""

    def _once(self, key: object, compute: Callable[[], Any]) -> Any:
        if key not in self._known:
            self._known[key] = compute()
        return self._known[key]

    def _compute(self, quantity: Quantity) -> Any:
        if quantity in _OF_THE_OUTPUT:
            together = self._over_samples(self._of_the_output, quantity)
            self._known.update(zip(_OF_THE_OUTPUT, together, strict=True))
            return self._known[quantity]
        terms = self._stability if quantity in POWERS else self._risk
        return self._over_samples(partial(terms, quantity), quantity)

    def _stability(self, quantity: Quantity, counts: Counts) -> Numbers:
        rows = counts.rows
        chances, total = self.problem.chances, self._numerics.zeros(len(rows))
        for old, new in self._swaps:
            chance = self._numerics.number(2 * chances[old] * chances[new])
            total += self._apart(rows, (old, new), quantity) * chance
        return total

    def _samples(self, rows: Rows, swap: Swap = ()) -> Samples:
        return Samples(self.problem, rows, swap, self._numerics)

    @cached_property
    def _reach(self) -> tuple[arb, arb]:
        return reach(self.problem, self.run)

    def _largest(self, quantity: Quantity) -> arb:
        """The most that it can be in magnitude, whatever the sample and the draws."""
        distance, loss = self._reach
        if quantity in POWERS:
            return math.prod([2 * distance] * POWERS[quantity], start=arb(1))
        return loss * self.run.steps if quantity is Quantity.RISK_SUM else loss

    def _over_samples(
        self, terms: Callable[[Counts], Numbers], quantity: Quantity, factor: arb | int = 1
    ) -> Any:
        """The mean along the last axis of terms that are within `factor` times the `_largest`."""
        size, steps = self.run.n - (quantity in POWERS), self.run.steps
        # Where every pair has the same loss, the sample of one repeated point stands for all.
        chances = self.problem.chances if len(self.problem.distinct) > 1 else (fmpq(1),)
        # A first guess. In floats, further counts cost little, and a second pass costs much.
        time = min(1 + self.run.eta * self.problem.constants.get("L", 0) * steps, steps)
        needed = 40 + math.log(size * steps if self.balls else size**3 * float(time) ** 2)
        while True:
            depth = 10 * math.ceil(needed / 10)
            counts = likely_counts(size, chances, depth, self._thins)
            spend(230 + len(counts.rows) * (20 if self.balls else 6))
            means = terms(counts) @ self._numerics.lift(counts.chances)
            if counts.complete:
                return means
            largest = factor * self._largest(quantity)
            least = min(arb(abs(x)).mid() for x in np.ravel(means))
            needed = float((largest / (_TAIL * least)).log())
            needed = needed if needed < _DEEPEST else _DEEPEST
            if needed <= depth or largest == 0:
                break
        return means + arb(0, (counts.missing * largest).abs_upper()) if self.balls else means


class Expectations(Means[QuadraticProblem]):
    """Those of a quadratic problem, from the second moments of the run."""

    def __init__(
        self, problem: QuadraticProblem, run: ExactRun, *, balls: bool = False, extra_bits: int = 0
    ) -> None:
        super().__init__(problem, run, balls, extra_bits)
        if run.schedule:
            raise InputError("steps that vary need a loss that is a sum over the coordinates")

    def discounted_risk_sum(self, rate: Any) -> Any:
        def compute() -> Any:
            with precision(self.bits), np.errstate(all="ignore"):
                growth = abs(1 - arb(rate)).max(arb(1)) ** self.run.steps
                return self._over_samples(
                    lambda counts: self._risks(counts, rate)[-1], Quantity.RISK_SUM, growth
                )

        return self._once(rate.repr() if isinstance(rate, arb) else rate, compute)

    def _risk(self, quantity: Quantity, counts: Counts) -> Numbers:
        if quantity is Quantity.RISK_LEAST:
            return self._least(counts.rows)
        rate = {Quantity.RISK_SUM: 0, Quantity.RISK_BEFORE: 1}[quantity]
        return np.asarray(self._risks(counts, rate)[-1])

    def _of_the_output(self, counts: Counts) -> Numbers:
        return self._risks(counts, 0)[:-1]

    def _risks(self, counts: Counts, rate: Any) -> Numbers:
        """Those of `System.risks`. With the rate 0 they serve several quantities, and are kept."""

        def compute() -> Numbers:
            number = arb(rate) if self.balls else float(rate)
            return self._in_batches(lambda system: system.risks(number), counts.rows, ())

        return np.asarray(self._once(counts, compute) if rate == 0 else compute())

    def _apart(self, rows: Rows, swap: Swap, quantity: Quantity) -> Numbers:
        return self._in_batches(System.distance, rows, swap)

    def _least(self, rows: Rows) -> Numbers:
        """Minimising over each coordinate in turn leaves the form's Schur complement."""
        form = mixed(self._samples(rows).empirical[:, 0], self._numerics.lift(self.problem.forms))
        for _ in self.problem.start:
            form = form[:, 1:, 1:] - form[:, 1:, :1] * (form[:, :1, 1:] / form[:, :1, :1])
        return form[:, 0, 0] / 2

    def _in_batches(self, terms: Callable[[System], Any], rows: Rows, swap: Swap) -> Numbers:
        """So many rows of counts at a time as fit, if the work on all of them is within reach."""
        problem, run, points = self.problem, self.run, len(self.problem.chances)
        moments = math.comb(state_size(problem, run, bool(swap)) + 1, 2)
        systems = len(rows) * (len(self._swaps) if swap else 1)
        further = max(len(run.algorithm.picks) - 1, 0)
        outcomes = points**2 * max(points**2, len(problem.start)) ** further
        products = systems * moments**2 * (moments * run.steps.bit_length() + 10 * outcomes)
        if products > _MOST_PRODUCTS[self.balls]:
            raise TooLarge(
                f"the exact sum needs about {products:.0e} products, and the limit is "
                f"{_MOST_PRODUCTS[self.balls]:.0e}; lower `n`, or take fewer points or coordinates"
            )
        each = products / systems
        spend(450 + len(rows) * (30 + each / 100 if self.balls else each / 6000))
        size = max(_BATCH // (moments * (moments + outcomes)), 1)
        batches = (self._samples(rows[i : i + size], swap) for i in range(0, len(rows), size))
        return np.concatenate([terms(System(problem, run, x)) for x in batches], axis=-1)
