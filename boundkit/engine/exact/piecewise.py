"""Expectations over the samples and the draws, for a separable piecewise-quadratic problem."""

import math
from collections import deque
from collections.abc import Sequence
from functools import cache, cached_property, reduce
from itertools import combinations_with_replacement, islice
from typing import Any

import numpy as np
from flint import arb

from boundkit.engine.exact.arithmetic import Numbers, precision
from boundkit.engine.exact.counts import Counts, Rows
from boundkit.engine.exact.expectations import POWERS, Means
from boundkit.engine.exact.orbits import Orbits, has_orbits
from boundkit.engine.exact.paths import MOST_STEPS, DrawPaths
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.samples import Samples, Swap
from boundkit.engine.exact.separable import SeparableProblem
from boundkit.engine.exact.table import Function, Law, LossTable
from boundkit.engine.exact.work import spend
from boundkit.terms import Assumption, Quantity

_MOST_SAMPLES = 200  # of which uniform stability takes the worst
_SHORT = {False: 16, True: 200}  # updates that are quicker one by one, on one piece and on many
_NEVER_THINNED = 10_000  # points. Thinning misjudges terms that jump with the counts.

_ball_roots = np.frompyfunc(lambda x: arb(x).nonnegative_part().sqrt(), 1, 1)


class PiecewiseExpectations(Means[SeparableProblem]):
    """Uniform stability is the largest E|A(S) - A(S')| over samples that differ in one point.

    If they are too many to try, it is the largest over some, and is among the `lower_bounds`.
    """

    offered = Means.offered | {Quantity.STABILITY_L1, Quantity.UNIFORM_STABILITY}

    def __init__(
        self, problem: SeparableProblem, run: ExactRun, *, balls: bool = False, extra_bits: int = 0
    ) -> None:
        super().__init__(problem, run, balls, extra_bits)
        # Across a kink, or with a step that overshoots, each update may land on another piece.
        hops = problem.kinked or bool(run.eta * problem.constants["L"] > 2)
        self._by_orbits = run.steps > _SHORT[hops] and has_orbits(run, problem.dimension)
        # A ball may grow fourfold at each step that is taken alone.
        self.bits += 2 * min(run.steps, 32 if self._by_orbits else MOST_STEPS)
        if _sample_count(run.n - 1, len(problem.chances)) > _MOST_SAMPLES:
            self.lower_bounds = frozenset({Quantity.UNIFORM_STABILITY})
        gentle = {Assumption.SMOOTH, Assumption.CONVEX} <= problem.assumptions
        self._thins &= gentle or run.n > _NEVER_THINNED
        self._depth = 50 + 2 * math.log(run.steps) + extra_bits if balls else 40

    @property
    def path_risks(self) -> Any:
        """E F_S(w_j) for j = 1 .. T + 1."""

        def terms(counts: Counts) -> Numbers:
            samples = self._samples(counts.rows)
            rise, laws = self._table.rise(samples.empirical), self._paths(samples)
            rises = [self._rise(rise, law) for law in islice(laws, self.run.steps + 1)]
            return np.asarray(np.array(rises) + self._at_best(samples.empirical[:, 0]))

        def compute() -> Any:
            bits = self.bits + 2 * min(self.run.steps, MOST_STEPS) * self._by_orbits
            with precision(bits), np.errstate(all="ignore"):
                return self._over_samples(terms, Quantity.RISK_BEFORE)

        return self._once("path", compute)

    def discounted_risk_sum(self, rate: Any) -> Any:
        if rate == 0:
            return self[Quantity.RISK_SUM]
        with precision(self.bits):
            kept = 1 - (arb(rate) if self.balls else float(rate))
            return reduce(lambda total, risk: total * kept + risk, self.path_risks[:-1])

    @cached_property
    def _table(self) -> LossTable:
        return LossTable(self.problem, self._numerics)

    def _compute(self, quantity: Quantity) -> Any:
        if quantity is Quantity.UNIFORM_STABILITY:
            return self._uniform_stability() if self._swaps else self._numerics.number(arb(0))
        if quantity in (Quantity.RISK_SUM, Quantity.RISK_BEFORE) and not self._by_orbits:
            risks = self.path_risks
            return risks[:-1].sum() if quantity is Quantity.RISK_SUM else risks[-2]
        return super()._compute(quantity)

    def _uniform_stability(self) -> Any:
        rows = _spread(self.run.n - 1, self.problem.chances)
        each = np.ravel([self._apart(rows, swap, Quantity.STABILITY_L1) for swap in self._swaps])
        return reduce(arb.max, map(arb, each)) if self.balls else each.max()

    def _risk(self, quantity: Quantity, counts: Counts) -> Numbers:
        samples = self._samples(counts.rows)
        if quantity is Quantity.RISK_LEAST:
            return self._table.least(samples.empirical[:, 0])
        if quantity is Quantity.RISK_SUM:
            law = self._orbits(samples).risk_sums()
            return self._mean(law, law.points.sum(axis=(2, 3)), quantity, self.problem.dimension)
        assert quantity is Quantity.RISK_BEFORE
        return self._empirical_risk(samples, self._orbits(samples).law(self.run.steps - 1))

    def _of_the_output(self, counts: Counts) -> Numbers:
        samples, population = self._samples(counts.rows), self._numerics.lift(self.problem.weights)
        law = self._output(samples)
        risk = self._empirical_risk(samples, law)
        excess = self._rise(self._table.rise(population), law) + self._numerics.zeros(len(samples))
        return np.array([risk, self._at_best(population) + excess - risk, excess])

    def _apart(self, rows: Rows, swap: Swap, quantity: Quantity) -> Numbers:
        power = POWERS[quantity]
        law = self._output(self._samples(rows, swap), joint=power == 1)
        between = law.points[:, :, 0] - law.points[:, :, 1]
        values = (between * between).sum(axis=-1)
        if power == 1:
            values = _ball_roots(values) if self.balls else np.sqrt(values)
        return self._mean(law, values, quantity)

    def _paths(self, samples: Samples, joint: bool = False) -> DrawPaths:
        return DrawPaths(self._table, samples, self.run, joint)

    def _orbits(self, samples: Samples) -> Orbits:
        return Orbits(self._table, samples, self.run, self._depth)

    def _output(self, samples: Samples, joint: bool = False) -> Law:
        drawn = any(call.along is not None for call in self.run.update.calls)
        if self._by_orbits and not (joint and drawn and len(self.problem.start) > 1):
            return self._orbits(samples).output()
        return deque(self._paths(samples, joint), maxlen=1)[0]

    def _at_best(self, mixture: Numbers) -> Any:
        return mixture @ self._table.at_best.sum(axis=1)

    def _rise(self, rise: Function, law: Law) -> Numbers:
        spend(27 + law.points.size * (8 if self.balls else 0.03))
        return self._mean(law, rise(law.points).sum(axis=(2, 3)), Quantity.RISK)

    def _empirical_risk(self, samples: Samples, law: Law) -> Numbers:
        rise = self._rise(self._table.rise(samples.empirical), law)
        return np.asarray(self._at_best(samples.empirical[:, 0]) + rise)

    def _mean(self, law: Law, values: Numbers, quantity: Quantity, factor: int = 1) -> Numbers:
        """For each sample, of `values`[outcome, sample].

        No two, left out or not, are further apart than twice `factor` times the `_largest`.
        """
        if law.missing is None:
            return np.asarray((law.chances * values).sum(axis=0))
        # The chances may be wide balls. They add up to 1, so only the spread of the values counts.
        middle = values[len(values) // 2]
        spread = (law.chances * (values - middle)).sum(axis=0)
        left_out = 2 * law.missing * factor * self._largest(quantity)
        return np.asarray(middle + spread + arb(0, left_out.abs_upper()))


def _sample_count(size: int, points: int) -> int:
    return math.comb(size + points - 1, points - 1)


def _spread(size: int, chances: Sequence[Any]) -> Rows:
    """All the counts of `size` points if they are few; else a grid, and the likeliest."""
    sizes = (size, 48, 12, 6, 4, 2)  # each divides evenly, for samples that balance
    parts = next(x for x in sizes if _sample_count(x, len(chances)) <= _MOST_SAMPLES)
    rows = _all_counts(parts, len(chances)) * size // parts
    if parts != size:
        rows = np.vstack([rows, [int((size * chance).floor()) for chance in chances]])
        rows[np.arange(len(rows)), rows.argmax(axis=1)] += size - rows.sum(axis=1)
    return rows


@cache
def _all_counts(size: int, points: int) -> Rows:
    samples = combinations_with_replacement(range(points), size)
    return np.array([np.bincount(sample, minlength=points) for sample in samples])
