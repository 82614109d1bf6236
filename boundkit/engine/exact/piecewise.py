"""Expectations over the samples and the draws, for a separable piecewise-quadratic problem."""

import math
from collections import deque
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import combinations, combinations_with_replacement, islice
from typing import Any

import numpy as np
from flint import arb

from boundkit.engine.exact.arithmetic import Numbers, precision
from boundkit.engine.exact.expectations import ALWAYS, OF_THE_OUTPUT, Means, Rows
from boundkit.engine.exact.moments import ExactRun
from boundkit.engine.exact.orbits import Orbits, has_orbits
from boundkit.engine.exact.paths import MOST_STEPS, DrawPaths, Samples
from boundkit.engine.exact.reach import reach
from boundkit.engine.exact.separable import SeparableProblem
from boundkit.engine.exact.table import Law, LossTable
from boundkit.terms import Assumption, InputError, Quantity

_MOST_SAMPLES = 200  # of which uniform stability takes the worst
_SHORT = {False: 16, True: 200}  # updates that are quicker one by one, without kinks and with
_NEVER_THINNED = 10_000  # points. Thinning misjudges terms that jump with the counts.

_ball_roots = np.frompyfunc(lambda x: arb(x).nonnegative_part().sqrt(), 1, 1)


class PiecewiseExpectations(Means):
    """Uniform stability is the largest E|A(S) - A(S')| over samples that differ in one point.

    If they are too many to try, it is the largest over some, and is among the `lower_bounds`.
    """

    def __init__(
        self, problem: SeparableProblem, run: ExactRun, *, balls: bool = False, extra_bits: int = 0
    ) -> None:
        super().__init__(problem, run, balls, extra_bits)
        self.problem, self._table = problem, LossTable(problem, balls)
        short = run.steps <= _SHORT[self._table.kinked]
        self._by_orbits = not short and has_orbits(run, problem.dimension)
        # A ball may grow fourfold at each step that is taken alone.
        self.bits += 2 * min(run.steps, 32 if self._by_orbits else MOST_STEPS)
        if _sample_count(run.n - 1, len(problem.chances)) > _MOST_SAMPLES:
            self.lower_bounds = frozenset({Quantity.UNIFORM_STABILITY})
        with precision(self.bits):
            self._distance, self._loss = reach(problem, run)
        self._depth = 50 + 2 * math.log(run.steps) + extra_bits if balls else 40
        self._path_risks: Numbers | None = None

    @property
    def quantities(self) -> frozenset[str]:
        offered = frozenset({*ALWAYS, Quantity.STABILITY_L1, Quantity.UNIFORM_STABILITY})
        strong = Assumption.STRONGLY_CONVEX in self.problem.assumptions
        return offered | {Quantity.RISK_LEAST} if strong else offered

    @property
    def path_risks(self) -> Numbers:
        """E F_S(w_j) for j = 1 .. T + 1."""

        def terms(rows: Rows) -> list[Numbers]:
            samples = Samples(self._table, rows)
            laws = islice(self._paths(samples), self.run.steps + 1)
            return [self._risk(samples.empirical, law) for law in laws]

        if self._path_risks is None:
            with precision(self.bits + 2 * min(self.run.steps, MOST_STEPS) * self._by_orbits):
                self._path_risks = self._average(terms, self.run.n, self._loss)
        return self._path_risks

    def weighted_risk_sum(self, weights: Sequence[Any]) -> Any:
        """The sum of weights[j - 1] E F_S(w_j) over j = 1 .. T."""
        if len(weights) != self.run.steps:
            raise InputError(f"there are {len(weights)} weights, but {self.run.steps} updates")
        with precision(self.bits):
            return self._numerics.lift(weights) @ self.path_risks[:-1]

    def discounted_risk_sum(self, rate: Any) -> Any:
        if rate == 0:
            return self[Quantity.RISK_SUM]
        with precision(self.bits):
            kept = 1 - self._numerics.number(rate)
            return reduce(lambda total, risk: total * kept + risk, self.path_risks[:-1])

    def _compute(self, quantity: str) -> dict[str, Any]:
        n, far = self.run.n, 2 * self._distance
        if quantity in OF_THE_OUTPUT:
            return dict(zip(OF_THE_OUTPUT, self._average(self._risks, n, self._loss), strict=True))
        if quantity == Quantity.UNIFORM_STABILITY:
            rows = _spread(n - 1, self.problem.chances)
            each = [x for swap in self._swaps for x in self._apart(rows, swap, 1)]
            largest = reduce(arb.max, map(arb, each), arb(0))
            return {quantity: self._numerics.number(largest)}
        if quantity in (Quantity.RISK_SUM, Quantity.RISK_BEFORE) and not self._by_orbits:
            risks = self.path_risks
            return {Quantity.RISK_SUM: risks[:-1].sum(), Quantity.RISK_BEFORE: risks[-2]}
        options: dict[str, tuple[Callable[[Rows], Numbers], int, arb]] = {
            Quantity.STABILITY: (lambda rows: self._stability(rows, 2), n - 1, far * far),
            Quantity.STABILITY_L1: (lambda rows: self._stability(rows, 1), n - 1, far),
            Quantity.RISK_SUM: (self._risk_sum, n, self._loss * self.run.steps),
            Quantity.RISK_BEFORE: (self._risk_before, n, self._loss),
            Quantity.RISK_LEAST: (self._risk_least, n, self._loss),
        }
        terms, size, largest = options[quantity]
        return {quantity: self._average(lambda rows: [terms(rows)], size, largest)[0]}

    def _average(self, terms: Callable[[Rows], list[Numbers]], size: int, largest: arb) -> Numbers:
        gentle = {Assumption.SMOOTH, Assumption.CONVEX} <= self.problem.assumptions
        thin = not self.balls and (gentle or size > _NEVER_THINNED)

        def of_each_sample(rows: Rows) -> list[Numbers]:
            return [np.broadcast_to(x, len(rows)) for x in terms(rows)]

        return self._over_samples(of_each_sample, size, largest, thin)

    def _paths(self, samples: Samples, joint: bool = False) -> DrawPaths:
        return DrawPaths(samples, self.run, self.problem.dimension, joint)

    def _orbits(self, samples: Samples) -> Orbits:
        """Coupled runs take no blocks of updates, which would hide how little they differ."""
        L, eta = self.problem.constants.get("L"), self.run.update.plain_size or 0
        monotone = L is not None and L * eta <= 1 and not samples.own
        return Orbits(samples, self.run, self.problem.dimension, monotone, self._depth)

    def _output(self, samples: Samples, joint: bool = False) -> Law:
        drawn = any(call.along is not None for call in self.run.update.calls)
        if self._by_orbits and not (joint and drawn and len(self.problem.start) > 1):
            return self._orbits(samples).output()
        return deque(self._paths(samples, joint), maxlen=1)[0]

    def _rise(self, mixture: Numbers, law: Law) -> Numbers:
        """By how much this loss is larger than at w*, on average."""
        rises = self._table.rises(mixture, law.points).sum(axis=(2, 3))
        return law.mean(rises, self._loss + self._table.loss_at_best.max())

    def _risk(self, empirical: Numbers, law: Law) -> Numbers:
        return np.asarray(empirical[:, 0] @ self._table.loss_at_best + self._rise(empirical, law))

    def _risks(self, rows: Rows) -> list[Numbers]:
        samples = Samples(self._table, rows)
        law, population = self._output(samples), self._table.population
        risk, excess = self._risk(samples.empirical, law), self._rise(population, law)
        return [risk, population @ self._table.loss_at_best + excess - risk, excess]

    def _risk_sum(self, rows: Rows) -> Numbers:
        law = self._orbits(Samples(self._table, rows)).risk_sums()
        largest = self._loss * self.run.steps * self.problem.dimension
        return law.mean(law.points.sum(axis=(2, 3)), largest)

    def _risk_before(self, rows: Rows) -> Numbers:
        samples = Samples(self._table, rows)
        return self._risk(samples.empirical, self._orbits(samples).law(self.run.steps - 1))

    def _risk_least(self, rows: Rows) -> Numbers:
        return self._table.least(Samples(self._table, rows).empirical[:, 0])

    @property
    def _swaps(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.problem.chances)), 2))

    def _stability(self, rows: Rows, power: int) -> Any:
        chances, number = self.problem.chances, self._table.number
        return sum(
            self._apart(rows, (old, new), power) * number(2 * chances[old] * chances[new])
            for old, new in self._swaps
        )

    def _apart(self, rows: Rows, swap: tuple[int, int], power: int) -> Numbers:
        """E|A(S) - A(S')|^power, for the power 1 or 2."""
        law = self._output(Samples(self._table, rows, swap), joint=power == 1)
        between, far = law.points[:, :, 0] - law.points[:, :, 1], 2 * self._distance
        squares = (between * between).sum(axis=-1)
        if power == 2:
            return law.mean(squares, far * far)
        return law.mean(_ball_roots(squares) if self.balls else np.sqrt(squares), far)


def _sample_count(size: int, points: int) -> int:
    return math.comb(size + points - 1, points - 1)


def _spread(size: int, chances: Sequence[Any]) -> Rows:
    """All the counts of `size` points if they are few; else a grid, and the likeliest."""
    points = range(len(chances))
    sizes = (size, 48, 12, 6, 4, 2)  # each divides evenly, for samples that balance
    parts = next(x for x in sizes if _sample_count(x, len(points)) <= _MOST_SAMPLES)
    grid = combinations_with_replacement(points, parts)
    rows = [[drawn.count(a) * size // parts for a in points] for drawn in grid]
    rows += [[int((size * chance).floor()) for chance in chances]] * (parts != size)
    for row in rows:
        row[row.index(max(row))] += size - sum(row)
    return tuple(map(tuple, rows))
