"""The losses of a separable problem as arrays, so that many samples and states go at once.

In balls, a state is a rational number for as long as that is short, so a run can sit on a kink.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from flint import arb, ctx, fmpq

from boundkit.engine.exact.arithmetic import Numbers
from boundkit.engine.exact.curve import Curve, clip, common_knots
from boundkit.engine.exact.separable import SeparableProblem

_ONE = fmpq(1)
_ON_A_KINK = 1e-12  # floats this near, relative to the start and the knots, stand for a tie


@dataclass(frozen=True)
class Law:
    """`points`[outcome, sample, run, coordinate], with `chances`[outcome, sample].

    An axis along which nothing changes may have length 1. The outcomes left out have a chance of
    at most `missing`.
    """

    chances: Numbers
    points: Numbers
    missing: arb | None = None

    def mean(self, values: Numbers, largest: arb) -> Numbers:
        """For each sample, of `values`[outcome, sample]. None, left out or not, is larger."""
        if self.missing is None:
            return np.asarray((self.chances * values).sum(axis=0))
        # The chances may be wide balls. They add up to 1, so only the spread of the values counts.
        middle = values[len(values) // 2]
        spread = (self.chances * (values - middle)).sum(axis=0)
        return np.asarray(middle + spread + arb(0, (2 * self.missing * largest).abs_upper()))


class LossTable:
    """A loss is a mixture: an array whose last axis has a weight for each distinct loss.

    With x_i the signed length of piece i that lies between w* and w, a curve is linear in the x_i
    and their squares, and its subgradient in the x_i and the signs of w less each knot.
    """

    def __init__(self, problem: SeparableProblem, balls: bool) -> None:
        self.balls, self.dtype = balls, object if balls else float
        axes = list(zip(*problem.distinct, strict=True))
        own = list(map(common_knots, axes))
        most = max(map(len, own))
        # A repeated knot adds an empty piece, so that all coordinates have as many.
        knots = [x + (x[-1:] or (fmpq(0),)) * (most - len(x)) for x in own]
        anchors = [
            [clip(w, *ends) for ends in pairwise([None, *x, None])]
            for w, x in zip(problem.best, knots, strict=True)
        ]
        exact = np.array([[*map(Curve.over, loss, knots)] for loss in problem.distinct])
        a, b, _ = np.moveaxis(exact, -1, 0)
        edges = np.array(knots, dtype=object).reshape(len(axes), most)
        jumps = np.diff(a) * edges + np.diff(b)
        slopes = a * np.array(anchors) + b
        best = np.array(problem.best)
        below, above = edges < best[:, None], edges > best[:, None]
        left, right = below.sum(axis=1), most - above.sum(axis=1)
        each = np.arange(len(axes))

        self.pieces, self.knots, self.start = (
            self.lift(exact),
            self.lift(edges),
            self.lift(problem.start),
        )
        self.kinked = bool(jumps.any())
        self._anchors, self._curvatures, self._slopes = map(self.lift, (anchors, a, slopes))
        self._half_jumps = self.lift(jumps / 2)
        self._signs_at_best = self.lift(below.astype(int) - above)
        self._slope_at_best = self.lift((slopes[:, each, left] + slopes[:, each, right]) / 2)
        at_best = [[x(w) for x, w in zip(loss, best, strict=True)] for loss in problem.distinct]
        self.curves_at_best = self.lift(at_best)
        self.loss_at_best = self.curves_at_best.sum(axis=1)
        beyond = np.full((len(axes), 1), None if balls else np.inf, dtype=self.dtype)
        self._lows = np.hstack([beyond if balls else -beyond, self.knots])
        self._highs = np.hstack([self.knots, beyond])
        self._tie = 0 if balls else _ON_A_KINK * (abs(self.knots) + abs(self.start)[:, None])

        self.kinds = np.array([[*map(problem.distinct.index, row)] for row in problem.losses])
        self.alone = np.eye(len(problem.distinct), dtype=int).astype(self.dtype)
        chances = self.lift(problem.chances)
        self.population = self.of_pairs(np.outer(chances, chances))

    def lift(self, values: Any) -> Numbers:
        """Whole or rational numbers, as floats or as they are."""
        return np.asarray(values, dtype=self.dtype)

    def number(self, value: Any) -> Any:
        return _ONE * value if self.balls else float(value)

    def of_pairs(self, weights: Numbers) -> Numbers:
        """The mixture with these weights for the ordered pairs of points, on the last two axes."""
        return np.asarray(weights.reshape(*weights.shape[:-2], -1) @ self.alone[self.kinds.ravel()])

    def empirical(self, counts: Numbers) -> Numbers:
        """F_S, where the last axis holds how often each point occurs in S."""
        n, counts = int(counts.reshape(-1, counts.shape[-1])[0].sum()), self.lift(counts)
        others = counts[..., None, :] - self.lift(np.eye(counts.shape[-1], dtype=int))
        return np.asarray(self.of_pairs(counts[..., None] * others) / self.number(n * (n - 1)))

    def gradient(self, mixture: Numbers) -> Callable[[Numbers], Numbers]:
        """The function w -> its subgradient, for arrays of w that broadcast with the mixture."""
        curvatures, at_best = mixed(mixture, self._curvatures), mixed(mixture, self._slope_at_best)
        jumps = mixed(mixture, self._half_jumps) if self.kinked else None

        def at(w: Numbers) -> Numbers:
            slopes = (curvatures * self._lengths(w)).sum(axis=-1) + at_best
            if jumps is not None:
                slopes = slopes + (jumps * self._crossings(w)).sum(axis=-1)
            return np.asarray(slopes)

        return at

    def rises(self, mixture: Numbers, w: Numbers) -> Numbers:
        """By how much each coordinate's part of the loss is larger at w than at w*."""
        return self._rises(mixture, self._lengths(w))

    def least(self, mixture: Numbers) -> Numbers:
        """The least value of a strongly convex loss. Each piece adds what it can take off."""
        bottoms = self._anchors - mixed(mixture, self._slopes) / mixed(mixture, self._curvatures)
        falls = self._rises(mixture, self._clip(bottoms) - self._anchors)
        return np.asarray(mixture @ self.loss_at_best + falls.sum(axis=-1))

    def _rises(self, mixture: Numbers, lengths: Numbers) -> Numbers:
        halves, slopes = mixed(mixture, self._curvatures / 2), mixed(mixture, self._slopes)
        return np.asarray((lengths * (slopes + halves * lengths)).sum(axis=-1))

    def _lengths(self, w: Numbers) -> Numbers:
        return np.asarray(self._clip(w[..., None]) - self._anchors)

    def _clip(self, w: Numbers) -> Numbers:
        if self.balls:
            return np.asarray(_clip_balls(w, self._lows, self._highs))
        return np.asarray(np.minimum(np.maximum(w, self._lows), self._highs))

    def _crossings(self, w: Numbers) -> Numbers:
        past = w[..., None] - self.knots
        signs = _ball_signs(past) if self.balls else np.sign(past) * (abs(past) > self._tie)
        return np.asarray(signs - self._signs_at_best)


def mixed(mixture: Numbers, parts: Numbers) -> Numbers:
    """The sum of the `parts`, one for each distinct loss, times their weights."""
    flat = mixture @ parts.reshape(len(parts), -1)
    return np.asarray(flat.reshape(*mixture.shape[:-1], *parts.shape[1:]))


def shortened(x: Any) -> Any:
    """A rational number as a ball, once it has grown long."""
    return arb(x) if isinstance(x, fmpq) and x.height_bits() > 4 * ctx.prec else x


def _clip_ball(w: Any, low: fmpq | None, high: fmpq | None) -> Any:
    """A ball that straddles an end is its own enclosure, once it is widened to that end."""
    if low is not None and not w > low:
        if w <= low:
            return low
        w = w.union(low)
    if high is not None and not w < high:
        if w >= high:
            return high
        w = w.union(high)
    return w


_clip_balls = np.frompyfunc(_clip_ball, 3, 1)
_ball_signs = np.frompyfunc(
    lambda x: 1 if x > 0 else -1 if x < 0 else 0 if x == 0 else arb(0, 1), 1, 1
)
