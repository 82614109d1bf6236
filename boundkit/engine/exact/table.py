"""The losses of a separable problem as arrays, so that many samples and states go at once.

In balls, a state is a rational number for as long as that is short, so a run can sit on a kink.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from flint import arb
from numpy.typing import NDArray

from boundkit.engine.exact.arithmetic import Numbers, Numerics, unions
from boundkit.engine.exact.problem import mixed
from boundkit.engine.exact.separable import SeparableProblem

_ON_A_KINK = 1e-12  # floats this near, relative to the start and the knot, stand for a tie

Function = Callable[[Numbers], Numbers]
_OnPiece = Callable[[Numbers, NDArray[np.intp]], Numbers]


class Law(NamedTuple):
    """`points`[outcome, sample, run, coordinate], with `chances`[outcome, sample].

    An axis along which nothing changes may have length 1. The outcomes left out have a chance of
    at most `missing`.
    """

    chances: Numbers
    points: Numbers
    missing: arb | None = None


class LossTable:
    """A loss is a mixture: an array whose last axis has a weight for each distinct loss.

    Each piece is expanded about its anchor, its nearest point to w*, and a loss is measured by its
    rise from w*. So a small excess risk is no difference.
    """

    def __init__(self, problem: SeparableProblem, numerics: Numerics) -> None:
        self.problem, self.numerics, lift = problem, numerics, numerics.lift
        self.knots, self.start = lift(problem.knots), lift(problem.start)
        anchors = np.array([[w] * (len(self.knots) + 1) for w in problem.best])
        self._exact_anchors = _clipped(anchors, np.array(problem.knots))
        a, b = problem.pieces[..., 0], problem.pieces[..., 1]
        self._exact_slopes = a * self._exact_anchors + b
        self._anchors, self._slopes = lift(self._exact_anchors), lift(self._exact_slopes)
        self.curvatures = lift(a)

    @cached_property
    def at_best(self) -> Numbers:
        """The value of each curve at w*, by distinct loss and coordinate."""
        return self.numerics.lift(self.problem.at_best)

    @cached_property
    def _heights(self) -> Numbers:
        """The rise at each anchor."""
        b, c = self.problem.pieces[..., 1], self.problem.pieces[..., 2]
        values = (self._exact_slopes + b) * self._exact_anchors / 2 + c
        return self.numerics.lift(values - self.problem.at_best[..., None])

    def gradient(self, mixture: Numbers) -> Function:
        """The function w -> its subgradient, for arrays of w that broadcast with the mixture."""
        slope = self._polynomial(mixture, self.curvatures, self._slopes)
        if self.numerics.balls:
            return partial(self._enclosed, slope)
        if not self.problem.kinked:
            return lambda w: slope(w, self.knots.searchsorted(w))
        tie = _ON_A_KINK * (abs(self.knots) + abs(self.start).max())
        after, before = self.knots + tie, self.knots - tie

        def at(w: Numbers) -> Numbers:
            low, high = after.searchsorted(w), before.searchsorted(w, "right")
            if np.count_nonzero(high - low):
                return np.asarray((slope(w, low) + slope(w, high)) / 2)
            return slope(w, low)

        return at

    def rise(self, mixture: Numbers) -> Function:
        """The function w -> by how much each coordinate's part of the loss is larger than at w*."""
        rise = self._polynomial(mixture, self.curvatures / 2, self._slopes, self._heights)
        if self.numerics.balls:
            return partial(self._enclosed, rise)
        return lambda w: rise(w, self.knots.searchsorted(w))

    def least(self, mixture: Numbers) -> Numbers:
        """The least value of a strongly convex loss: along each coordinate, at a piece's bottom."""
        bottoms = self._anchors - mixed(mixture, self._slopes) / mixed(mixture, self.curvatures)
        rises = self.rise(mixture)(np.moveaxis(_clipped(bottoms, self.knots), -1, 0))
        return np.asarray((mixed(mixture, self.at_best) + rises.min(axis=0)).sum(axis=-1))

    def _polynomial(self, mixture: Numbers, *coefficients: Numbers) -> _OnPiece:
        """In the distance from a piece's anchor, with the highest power first."""
        highest, *others = (mixed(mixture, x) for x in coefficients)
        anchors = np.empty_like(highest)
        anchors[...] = self._anchors
        firsts = np.arange(0, highest.size, highest.shape[-1]).reshape(highest.shape[:-1])

        def on_piece(w: Numbers, piece: NDArray[np.intp]) -> Numbers:
            places = firsts + piece
            length, total = w - anchors.take(places), highest.take(places)
            for coefficient in others:
                total = total * length + coefficient.take(places)
            return np.asarray(total)

        return on_piece

    def _enclosed(self, on_piece: _OnPiece, w: Numbers) -> Numbers:
        """On a knot, the mean of its two sides. A ball that straddles knots takes every piece."""
        knots = self.problem.knots
        # Comparisons of balls are true only when certain, so w lies on a piece from low to high.
        low, high = (
            np.array([find(knots, x) for x in w.flat]).reshape(w.shape)
            for find in (bisect_left, bisect_right)
        )
        values = on_piece(w, low)
        if (low == high).all():
            return values
        on_a_knot = w == self.knots.take(low, mode="clip")
        values = np.where(on_a_knot, (values + on_piece(w, high)) / 2, values)
        for further in range(1, ((high - low) * ~on_a_knot).max() + 1):
            piece = np.minimum(low + further, high)
            values = np.where(on_a_knot | (low == high), values, unions(values, on_piece(w, piece)))
        return values


def _clipped(w: Numbers, knots: Numbers) -> Numbers:
    """Each of w[..., piece] is moved to the nearest point of that piece."""
    w[..., 1:] = np.maximum(w[..., 1:], knots)
    w[..., :-1] = np.minimum(w[..., :-1], knots)
    return w
