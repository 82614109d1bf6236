"""Plain gradient or coordinate descent on a separable problem, at a cost that does not grow with T.

On one sample, a coordinate follows the orbit of x -> x - eta g(x), and moves on along it whenever
it is drawn. Within a piece of curvature a, each move is 1 - eta a times the one before.
"""

import math
from bisect import bisect_left, bisect_right
from functools import reduce
from itertools import chain, cycle
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from boundkit.engine.exact.arithmetic import Numbers, shortened, unions
from boundkit.engine.exact.counts import TooLarge, likely_updates
from boundkit.engine.exact.paths import MOST_ENTRIES, MOST_STEPS
from boundkit.engine.exact.problem import mixed
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.samples import Samples
from boundkit.engine.exact.table import Law, LossTable
from boundkit.engine.exact.work import spend

# A leg of an orbit: its first update and point, its first move, eta a, and its number of updates.
Leg = tuple[int, Any, Any, Any, int]


def has_orbits(run: ExactRun, dimension: int) -> bool:
    """Whether the run is plain descent with a constant step, and an output that an orbit gives."""
    if run.schedule or not run.update.plain_size or run.update.calls[0].on is not None:
        return False
    return not run.algorithm.averages or run.update.calls[0].along is None or dimension == 1


class Orbits:
    """Numbers of updates whose chance is below exp(-depth) are left out.

    If the orbits are monotone, a block of nearby numbers may be taken together, as one ball. That
    would hide how little coupled runs differ, so they take no blocks.
    """

    def __init__(self, table: LossTable, samples: Samples, run: ExactRun, depth: float) -> None:
        self._table, self._empirical, self._run, self._depth = table, samples.empirical, run, depth
        problem, numerics, eta = table.problem, table.numerics, run.update.plain_size or 0
        self._numerics, self._balls, self._eta = numerics, numerics.balls, numerics.number(eta)
        L = problem.constants.get("L")
        self._blocks = L is not None and L * eta <= 1 and not samples.own
        self._chance = fmpq(1, 1 if run.update.calls[0].along is None else problem.dimension)
        sums: Any = _BALL_SUMS if self._balls else (_float_once, _float_twice)
        self._once, self._twice = sums
        pieces = mixed(self._empirical, numerics.lift(problem.pieces[..., :2]))
        self._shape = pieces.shape[:3]
        knots, curves = table.knots.tolist(), pieces.reshape(-1, *pieces.shape[3:]).tolist()
        orbits = [self._orbit(knots, *x) for x in zip(curves, cycle(table.start.tolist()))]
        most = max(map(len, orbits))
        padded = [x + [(run.steps + 1, *x[-1][1:4], 0)] * (most - len(x)) for x in orbits]
        fields = list(zip(*chain.from_iterable(zip(*padded, strict=True)), strict=True))
        shape = (-1, most, *self._shape)
        self._firsts, self._lengths = np.array(fields[::4], dtype=np.int64).reshape(shape)
        self._points, self._moves, self._rates = numerics.lift(fields[1:4]).reshape(shape)

    def law(self, steps: int) -> Law:
        """That of the iterate after so many updates."""
        return self._over_updates(steps, self._point)

    def output(self) -> Law:
        steps = self._run.steps
        if not self._run.algorithm.averages:
            return self.law(steps)
        sums = self._points * self._count(self._lengths)
        sums = sums + self._moves * self._twice(self._rates, self._lengths)
        return Law(self._numerics.lift([[1]]), sums.sum(axis=0, keepdims=True) / steps)

    def risk_sums(self) -> Law:
        """The law of something whose mean is each coordinate's part of the sum of the risks.

        A coordinate waits 1/chance updates at each point, on average, until its last move.
        """
        rises = self._table.rise(self._empirical)(self._points)
        # Within a leg, each fall of the risk is (1 - rate)^2 times the one before.
        falls = self._moves * self._moves * (2 - self._rates) / (2 * self._eta)
        rates = self._rates * (2 - self._rates)
        at_best = self._empirical @ self._table.at_best

        def total(legs: Any, updates: Numbers) -> Numbers:
            heights = (rises + at_best)[legs] * self._count(updates)
            return np.asarray(heights - falls[legs] * self._twice(rates[legs], updates))

        whole = total(..., self._lengths)
        earlier = np.concatenate([0 * whole[:1], whole[:-1].cumsum(axis=0)])
        wait = self._numerics.number(1 / self._chance)
        return self._over_updates(
            self._run.steps, lambda legs, updates: (earlier[legs] + total(legs, updates)) * wait
        )

    def _point(self, legs: Any, updates: Numbers) -> Numbers:
        moved = self._moves[legs] * self._once(self._rates[legs], updates)
        return np.asarray(self._points[legs] + moved)

    def _over_updates(self, steps: int, function: Any) -> Law:
        """The law of a function of the leg that a coordinate is on, and of its updates there."""
        most = MOST_ENTRIES // (4 * self._firsts[0].size)
        found = likely_updates(steps, self._chance, self._depth, most, self._balls, self._blocks)

        spend(330 + len(found.firsts) * self._firsts.size * (10 if self._balls else 0.08))

        def at(counts: list[int]) -> Numbers:
            column = np.array(counts, dtype=np.int64)[:, None, None, None]
            on = sum((first <= column for first in self._firsts[1:]), 0 * column)
            legs = (on, *np.indices(self._shape, sparse=True))
            return np.asarray(function(legs, column - self._firsts[legs]))

        values = at(found.firsts)
        if found.lasts != found.firsts:
            values = unions(values, at(found.lasts))
        return Law(self._numerics.lift(found.chances)[:, None], values, found.missing)

    def _count(self, updates: Numbers) -> Numbers:
        return updates.astype(self._numerics.dtype)

    def _orbit(self, knots: list[Any], pieces: list[list[Any]], x: Any) -> list[Leg]:
        own = [k for k in range(len(knots)) if pieces[k] != pieces[k + 1]]
        knots, pieces = [knots[k] for k in own], [*(pieces[k] for k in own), pieces[-1]]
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
                if self._balls:
                    x = shortened(x + move * _ball_once(rate, length))
                else:  # a move may be too small to show
                    after = x + move * _float_moves(rate, length)
                    x = after if after != x else math.nextafter(x, move * math.inf)
        spend((1 + len(legs)) * (30 if self._balls else 4))
        return legs

    def _leg(self, knots: list[Any], pieces: list[list[Any]], x: Any, left: int) -> tuple[Any, ...]:
        """The move from x, the rate, and for how many of the updates that are left they hold."""
        low, high = bisect_left(knots, x), bisect_right(knots, x)
        a, b = pieces[low]
        if low < high:
            slopes = [bend * x + offset for bend, offset in pieces[low : high + 1]]
            slope = (
                reduce(arb.union, slopes) if isinstance(x, arb) else (slopes[0] + slopes[-1]) / 2
            )
        else:
            slope = a * x + b
        move, rate = -self._eta * slope, self._eta * a
        if slope == 0 or (not self._balls and abs(slope) < 1e-15 * abs(b)):
            return 0 * move, 0 * rate, left
        if low < high:
            return move, 0 * rate, 1
        below = knots[low - 1] if low else None
        above = knots[low] if low < len(knots) else None

        def inside(y: Any) -> bool:
            return (below is None or below < y) and (above is None or y < above)

        if rate > 1:  # it swings, and if it does not diverge, the first swing is the widest
            return move, rate, left if not knots or (rate <= 2 and inside(x + move)) else 1
        if rate > 0 and (inside(-b / a) or (rate < 1 and -b / a in (below, above))):
            return move, rate, left
        ahead = above if move > 0 else below if move < 0 else None
        if ahead is None or rate == 1:
            return move, rate, 1
        needed, u = float((ahead - x) / move), float(rate)
        if u:
            needed = math.log1p(-min(u * needed, 1 - 1e-12)) / math.log1p(-min(u, 1 - 1e-12))
        length = max(1, min(left, math.ceil(min(2.0 * left, needed * (1 - 1e-9)))))
        while self._balls and length > 1 and not inside(x + move * _ball_once(rate, length - 1)):
            length //= 2
        return move, rate, length


def _float_moves(u: float, k: int) -> float:
    """1 + (1 - u) + ... + (1 - u)^(k-1), for a leg that ends within reach of floats."""
    return k if k == 1 or u == 0 else -math.expm1(k * math.log1p(-u)) / u


def _float_once(u: Any, k: Any) -> Any:
    """The same for any legs, in arrays."""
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
