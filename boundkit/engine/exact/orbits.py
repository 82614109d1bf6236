"""Plain gradient or coordinate descent on a separable problem, at a cost that does not grow with T.

On one sample, a coordinate follows the orbit of x -> x - eta g(x), and moves on along it whenever
it is drawn. Within a piece of curvature a, each move is 1 - eta a times the one before.
"""

import math
from bisect import bisect_left
from functools import reduce
from itertools import product
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from boundkit.engine.exact.arithmetic import Numbers
from boundkit.engine.exact.counts import TooLarge, likely_updates
from boundkit.engine.exact.moments import ExactRun
from boundkit.engine.exact.paths import MOST_ENTRIES, MOST_STEPS, Samples
from boundkit.engine.exact.table import Law, mixed, shortened

# A leg of an orbit: its first update and point, its first move, eta a, and its number of updates.
Leg = tuple[int, Any, Any, Any, int]


def has_orbits(run: ExactRun, dimension: int) -> bool:
    """Whether the run is plain descent with a constant step, and an output that an orbit gives."""
    if run.schedule or not run.update.plain_size or run.update.calls[0].on is not None:
        return False
    return not run.algorithm.averages or run.update.calls[0].along is None or dimension == 1


class Orbits:
    """With `monotone` orbits, nearby numbers of updates may be taken together, as one ball.

    Those whose chance is below exp(-depth) are left out.
    """

    def __init__(
        self, samples: Samples, run: ExactRun, dimension: int, monotone: bool, depth: float
    ) -> None:
        self._samples, self._table, self._run = samples, samples.table, run
        self._monotone, self._depth = monotone, depth
        self._chance = fmpq(1, 1 if run.update.calls[0].along is None else dimension)
        table = self._table
        self._eta = table.number(run.update.plain_size or 0)
        sums: Any = _BALL_SUMS if table.balls else (_float_once, _float_twice)
        self._once, self._twice = sums
        pieces = mixed(samples.empirical, table.pieces[..., :2])
        self._shape = pieces.shape[:3]
        knots, start = table.knots.tolist(), table.start.tolist()
        orbits = [
            self._orbit(knots[j], pieces[row, side, j].tolist(), start[j])
            for row, side, j in product(*map(range, self._shape))
        ]
        most = max(map(len, orbits))
        padded = [x + [(run.steps + 1, *x[-1][1:4], 0)] * (most - len(x)) for x in orbits]
        legs = np.array(padded, dtype=object).T.reshape(5, most, *self._shape)
        self._firsts, self._lengths = legs[[0, 4]].astype(np.int64)
        self._points, self._moves, self._rates = table.lift(legs[1:4])

    def law(self, steps: int) -> Law:
        """That of the iterate after so many updates."""
        return self._over_updates(steps, self._point)

    def output(self) -> Law:
        steps = self._run.steps
        if not self._run.algorithm.averages:
            return self.law(steps)
        sums = self._points * self._count(self._lengths)
        sums = sums + self._moves * self._twice(self._rates, self._lengths)
        return Law(self._table.lift([[1]]), sums.sum(axis=0, keepdims=True) / steps)

    def risk_sums(self) -> Law:
        """The law of something whose mean is each coordinate's part of the sum of the risks.

        A coordinate waits 1/chance updates at each point, on average, until its last move.
        """
        table, empirical = self._table, self._samples.empirical
        rises = table.rises(empirical, self._points)
        # Within a leg, each fall of the risk is (1 - rate)^2 times the one before.
        falls = self._moves * self._moves * (2 - self._rates) / (2 * self._eta)
        rates = self._rates * (2 - self._rates)
        at_best = empirical @ table.curves_at_best

        def total(legs: Any, updates: Numbers) -> Numbers:
            heights = (rises + at_best)[legs] * self._count(updates)
            return np.asarray(heights - falls[legs] * self._twice(rates[legs], updates))

        whole = total(..., self._lengths)
        earlier = np.concatenate([0 * whole[:1], whole[:-1].cumsum(axis=0)])
        wait = table.number(1 / self._chance)
        return self._over_updates(
            self._run.steps, lambda legs, updates: (earlier[legs] + total(legs, updates)) * wait
        )

    def _point(self, legs: Any, updates: Numbers) -> Numbers:
        moved = self._moves[legs] * self._once(self._rates[legs], updates)
        return np.asarray(self._points[legs] + moved)

    def _over_updates(self, steps: int, function: Any) -> Law:
        """The law of a function of the leg that a coordinate is on, and of its updates there."""
        balls = self._table.balls
        most = MOST_ENTRIES // (4 * self._firsts[0].size)
        found = likely_updates(steps, self._chance, self._depth, most, balls, self._monotone)

        def at(counts: list[int]) -> Numbers:
            column = np.array(counts, dtype=np.int64)[:, None, None, None]
            on = sum((first <= column for first in self._firsts[1:]), 0 * column)
            legs = (on, *np.indices(self._shape, sparse=True))
            return np.asarray(function(legs, column - self._firsts[legs]))

        values = at(found.firsts)
        if found.lasts != found.firsts:
            values = _unions(values, at(found.lasts))
        return Law(self._table.lift(found.chances)[:, None], values, found.missing)

    def _count(self, updates: Numbers) -> Numbers:
        return updates.astype(self._table.dtype)

    def _orbit(self, knots: list[Any], pieces: list[list[Any]], x: Any) -> list[Leg]:
        legs: list[Leg] = []
        done, steps = 0, self._run.steps
        while done < steps:
            if len(legs) == MOST_STEPS:
                raise TooLarge(
                    f"the run passes between the pieces of its loss more than {MOST_STEPS} times; "
                    "take fewer updates"
                )
            move, rate, length = self._leg(knots, pieces, x, steps - done)
            legs.append((done, x, move, rate, length))
            done += length
            if done < steps:
                after = x + move * (self._once(rate, length) if length > 1 else 1)
                if self._table.balls:
                    x = shortened(after)
                else:  # a move may be too small to show
                    x = float(after) if after != x else math.nextafter(x, move * math.inf)
        return legs

    def _leg(self, knots: list[Any], pieces: list[list[Any]], x: Any, left: int) -> tuple[Any, ...]:
        """The move from x, the rate, and for how many of the updates that are left they hold."""
        low = bisect_left(knots, True, key=lambda knot: not knot < x)
        high = bisect_left(knots, True, key=lambda knot: knot > x)
        a, b = pieces[low]
        if low < high:
            slopes = [bend * x + offset for bend, offset in pieces[low : high + 1]]
            slope = (
                reduce(arb.union, slopes) if isinstance(x, arb) else (slopes[0] + slopes[-1]) / 2
            )
        else:
            slope = a * x + b
        move, rate = -self._eta * slope, self._eta * a
        if slope == 0 or (not self._table.balls and abs(slope) < 1e-15 * abs(b)):
            return 0 * move, 0 * rate, left
        if low < high:
            return move, 0 * rate, 1
        ends = knots[max(low - 1, 0) : low], knots[low : low + 1]  # either may be empty

        def inside(y: Any) -> bool:
            return all(end < y for end in ends[0]) and all(y < end for end in ends[1])

        if rate > 1:  # it swings, and if it does not diverge, the first swing is the widest
            return move, rate, left if not knots or (rate <= 2 and inside(x + move)) else 1
        if rate > 0 and (inside(-b / a) or (rate < 1 and -b / a in ends[0] + ends[1])):
            return move, rate, left
        ahead = ends[1] if move > 0 else ends[0] if move < 0 else []
        if not ahead or rate == 1:
            return move, rate, 1
        needed, u = float((ahead[0] - x) / move), float(rate)
        if u:
            needed = math.log1p(-min(u * needed, 1 - 1e-12)) / math.log1p(-min(u, 1 - 1e-12))
        length = max(1, min(left, math.ceil(min(2.0 * left, needed * (1 - 1e-9)))))
        while (
            self._table.balls and length > 1 and not inside(x + move * self._once(rate, length - 1))
        ):
            length //= 2
        return move, rate, length


def _float_once(u: Any, k: Any) -> Any:
    """1 + (1 - u) + ... + (1 - u)^(k-1)."""
    gone = np.where(u < 1, -np.expm1(k * np.log1p(-u)), 1 - np.power(1 - u, k))
    return np.where(u == 0, k, gone / u)


def _float_twice(u: Numbers, k: Numbers) -> Numbers:
    """The sum of those for 0 .. k - 1."""
    series = k * (k - 1.0) / 2 * (1 - u * (k - 2) / 3 * (1 - u * (k - 3) / 4))
    return np.asarray(np.where(abs(u * k) < 1e-4, series, (k - _float_once(u, k)) / u))


def _ball_once(u: fmpq, k: int) -> Any:
    if u == 0 or k == 0:
        return fmpq(k)
    if u == 1 or k == 1:
        return fmpq(1)
    if u.height_bits() * k <= ctx.prec:
        return (1 - (1 - u) ** k) / u
    with ctx.workprec(ctx.prec + 2 * u.height_bits()):  # a small u cancels
        return (1 - arb(1 - u) ** k) / u


def _ball_twice(u: fmpq, k: int) -> Any:
    return (k - _ball_once(u, k)) / u if u else fmpq(k * (k - 1), 2)


_BALL_SUMS = np.frompyfunc(_ball_once, 2, 1), np.frompyfunc(_ball_twice, 2, 1)
_unions = np.frompyfunc(lambda x, y: arb(x).union(y), 2, 1)
