"""Problems with two kinds of point, small enough to sum over every outcome."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from sympy import Symbol

from boundkit.algorithms import GD, RCD, SGD, Algorithm, PointwiseSGD
from boundkit.terms import Assumption, Floats
from boundkit.theory import symbols as sym

_STEPS_TO_MINIMISE = 300
_EACH = np.ones((4, 1))


class Shape(NamedTuple):
    """A nonnegative phi, with the range of phi'' and the largest |phi'|.

    With a kink, `curvature` is only the unit of the steps.
    """

    value: Callable[[Floats], Floats]
    slope: Callable[[Floats], Floats]
    least_curvature: float
    curvature: float
    steepness: float
    kink: bool = False


SQUARE = Shape(lambda u: u**2 / 2, lambda u: u, 1, 1, np.inf)
LOGISTIC = Shape(lambda u: np.logaddexp(0, u), lambda u: 1 / (1 + np.exp(-u)), 0, 0.25, 1)
COSINE = Shape(lambda u: 1 + np.cos(u), lambda u: -np.sin(u), -1, 1, 1)
ABSOLUTE = Shape(np.abs, np.sign, 0, 1, 1, kink=True)


@dataclass(frozen=True, eq=False)
class TwoPoints:
    """z is 1 with this `chance`, else 0; f(w; z, z') = phi(<w, X[z, z']> - Y[z, z']) + a ridge.

    Its constants are stated as `stated` times their true values. Above 1 they are loose, and below
    1 they are wrong: the loss is then neither L-smooth nor G-Lipschitz.
    """

    X: Floats
    Y: Floats
    chance: float
    phi: Shape = SQUARE
    ridge: float = 0.0
    stated: float = 1.0

    @property
    def dimension(self) -> int:
        return len(self.X[0, 0])

    @property
    def smoothness(self) -> float:
        return float(self.phi.curvature * (self.X**2).sum(-1).max() + self.ridge)

    @cached_property
    def constants(self) -> dict[Symbol, float]:
        squares, convex = self.X**2, self.phi.least_curvature >= 0
        # In one dimension a square is strongly convex by itself.
        own = self.phi.least_curvature * squares.min() if self.dimension == 1 and convex else 0
        return {
            sym.L: self.stated * self.smoothness,
            sym.L_coordinate: self.stated * (self.phi.curvature * squares.max() + self.ridge),
            sym.G: self.stated * np.sqrt(squares.sum(-1).max()),
            sym.sigma: (own + self.ridge) / max(self.stated, 1) if convex or self._cancels else 0,
        }

    @cached_property
    def assumptions(self) -> set[Assumption]:
        honest, convex = self.stated >= 1, self.phi.least_curvature >= 0
        lipschitz, exact = honest and self.phi.steepness <= 1, self.stated == 1 or not self.ridge
        met = {
            Assumption.LIPSCHITZ: lipschitz and self.ridge == 0,
            Assumption.LIPSCHITZ_PLUS_RIDGE: lipschitz and convex and exact,
            Assumption.SMOOTH: honest and not self.phi.kink,
            Assumption.COORDINATE_SMOOTH: honest and not self.phi.kink,
            Assumption.CONVEX: convex or self._cancels,
            Assumption.STRONGLY_CONVEX: self.constants[sym.sigma] > 0,
            Assumption.EACH_CONVEX: convex,
            Assumption.POINTWISE: all(np.array_equal(x[:, 0], x[:, 1]) for x in (self.X, self.Y)),
        }
        return {assumption for assumption, holds in met.items() if holds}

    @property
    def _cancels(self) -> bool:
        """The two orders of a pair have opposite cosines, so only the ridge is left in a risk."""
        opposite = (
            np.array_equal(self.X[0, 1], self.X[1, 0]) and self.Y[0, 1] - self.Y[1, 0] == np.pi
        )
        return self.phi is COSINE and opposite and not self.X.diagonal().any()

    @cached_property
    def population(self) -> Floats:
        chances = np.array([1 - self.chance, self.chance])
        return np.outer(chances, chances)

    @cached_property
    def star(self) -> Floats:
        """Without strong convexity w* is any point, so it must not be a stationary one."""
        strong = Assumption.STRONGLY_CONVEX in self.assumptions
        return self.descend(self.population, _STEPS_TO_MINIMISE if strong else 2)

    def risk(self, w: Floats, weights: Floats) -> Floats:
        """The sum of weights[..., z, z'] f(w; z, z'), for each row of w."""
        losses = self.phi.value(self._margins(w)) + self.ridge * (w**2).sum(-1, keepdims=True) / 2
        return np.asarray(np.einsum("...i,...i", _flat(weights), losses))

    def gradient(self, w: Floats, weights: Floats) -> Floats:
        # Products with flat arrays, as numpy is slow to sum along short axes.
        slopes, whole = _flat(weights) * self.phi.slope(self._margins(w)), _flat(weights) @ _EACH
        return np.asarray(slopes @ self.X.reshape(4, -1) + self.ridge * whole * w)

    def _margins(self, w: Floats) -> Floats:
        return np.asarray(w @ self.X.reshape(4, -1).T - self.Y.ravel())

    def descend(
        self,
        weights: Floats,
        steps: int = _STEPS_TO_MINIMISE,
        pull: float = 0,
        towards: Floats | float = 0,
    ) -> Floats:
        """From `towards`, on each of these risks plus pull |w - towards|^2 / 2."""
        w, size = np.zeros(self.dimension) + towards, 1 / (self.smoothness + pull)
        for _ in range(steps):
            w = w - size * (self.gradient(w, weights) + pull * (w - towards))
        return w


def _flat(weights: Floats) -> Floats:
    return weights.reshape(*weights.shape[:-2], 4)


class Case(NamedTuple):
    problem: TwoPoints
    algorithm: Algorithm
    n: int
    steps: tuple[float, ...] = (0.9, 0.6, 0.5)  # times 1/L
    pull: float = 0.5  # the mu of the proximal point, over L


_RISING = (0.4, 2.5, 3.5)
_SIGNS = np.array([-1.0, 1.0])
_ONES = np.ones((2, 2, 1))
_X = np.array([[[0.9, -0.3], [0.2, 0.8]], [[-0.7, 0.5], [0.4, 0.6]]])
_Y = np.array([[0.3, -1.0], [0.8, -0.2]])

# (w - z - z')^2 / 2 for z = +-1. Its outputs are linear in the points, so Efron-Stein is tight.
_MEAN = TwoPoints(_ONES, _SIGNS[:, None] + _SIGNS, 0.5)
# (w - z z')^2 / 2. Replacing a point can reverse its pairs' gradients, which makes them add up.
_PRODUCT = TwoPoints(_ONES, _SIGNS[:, None] * _SIGNS, 0.5)
_SQUARE = TwoPoints(_X, _Y, 0.3, ridge=0.4)
_LOGISTIC = TwoPoints(2 * _X, _Y, 0.6, LOGISTIC)
# Far out on its slope the logistic loss is nearly linear.
_SLOPES = TwoPoints(_SIGNS[:, None, None] * _ONES, np.full((2, 2), -8.0), 0.5, LOGISTIC)
_POINTWISE = TwoPoints(_X[:, [0, 0]], _Y[:, [0, 0]], 0.3, ridge=0.2)
# (w - 3 z)^2 / 2, whose drawn gradient is mostly noise.
_NOISY = TwoPoints(_ONES, 3 * _SIGNS[:, None] * np.ones(2), 0.5)
# Equal coordinates: each is half as curved as their sum.
_TIED = TwoPoints(np.ones((2, 2, 2)), _Y, 0.5)
# Runs start near the top of a cosine, where it is concave and drives them apart.
_HILL = TwoPoints(_ONES, 0.3 + 0.05 * _SIGNS[:, None] * np.ones(2), 0.5, COSINE)
# Every risk is convex, though the loss of an ordered pair is not.
_OPPOSED = TwoPoints(
    _ONES * (1 - np.eye(2))[..., None], np.triu(np.full((2, 2), np.pi), 1), 0.5, COSINE, 0.1
)
# |w - 0.4 - z/5|: runs start between the two kinks, and then straddle them.
_KINKS = TwoPoints(_ONES, 0.4 + _SIGNS[:, None] * np.ones(2) / 5, 0.5, ABSOLUTE)
# Far from its kink the loss is linear, and a pair that holds a 1 slopes the other way.
_STEEP = TwoPoints(_ONES, np.array([[-3.0, 3], [3, 3]]), 0.5, ABSOLUTE)
# Runs start near the centre of two opposite logistic losses, where they are most curved.
_VALLEY = TwoPoints(_SLOPES.X, _SLOPES.X[..., 0] / 2, 0.5, LOGISTIC)
# A Lipschitz loss of one point, with a ridge.
_RIDGED = TwoPoints(_SIGNS[:, None, None] * _ONES, np.full((2, 2), -8.0), 0.1, LOGISTIC, 0.3)

CASES = (
    Case(_KINKS, GD(), 20),
    Case(_KINKS, PointwiseSGD(), 3),
    Case(replace(_KINKS, Y=0.3 + _KINKS.Y / 4, ridge=5), GD(), 3),
    Case(_STEEP, GD(), 2),
    Case(_STEEP, GD(), 4),
    Case(_VALLEY, GD(), 40, (5, 9)),
    Case(replace(_MEAN, stated=0.05), GD(), 4, (5, 9)),
    Case(_STEEP, SGD(), 3),
    Case(replace(_TIED, Y=1 + _NOISY.Y), RCD(), 40, (20, 0.1)),
    Case(_NOISY, GD(), 2),
    Case(_RIDGED, PointwiseSGD(), 3),
    Case(replace(_LOGISTIC, ridge=0.5), RCD(), 3, (30, 0.5)),
    Case(_MEAN, GD(), 4),
    Case(_MEAN, GD(), 300),
    Case(_MEAN, GD(), 4, pull=0),
    Case(replace(_HILL, Y=_HILL.Y - 0.25), GD(), 3, pull=0),
    Case(replace(_NOISY, stated=0.05), GD(), 3),
    Case(_PRODUCT, SGD(), 6, (0.9, 0.6)),
    Case(_PRODUCT, GD(), 2),
    Case(_PRODUCT, RCD(), 2, _RISING),
    Case(_PRODUCT, SGD(), 2),
    Case(_SQUARE, RCD(), 2),
    Case(_SQUARE, RCD(), 4),
    Case(_SQUARE, RCD(), 40, _RISING),
    Case(_SQUARE, GD(), 3, _RISING),
    Case(replace(_SQUARE, stated=2), RCD(), 3),
    Case(replace(_SQUARE, stated=0.05), RCD(), 3),
    Case(_LOGISTIC, RCD(), 3),
    Case(_LOGISTIC, SGD(), 3, _RISING),
    Case(replace(_LOGISTIC, stated=0.01), SGD(), 3),
    Case(_SLOPES, GD(), 3),
    Case(_POINTWISE, PointwiseSGD(), 3, _RISING),
    Case(_NOISY, PointwiseSGD(), 12, (0.9, 0.6)),
    Case(_TIED, GD(), 3, _RISING),
    Case(_HILL, RCD(), 30),
    Case(_HILL, GD(), 3, _RISING),
    Case(_HILL, SGD(), 3),
    Case(_HILL, PointwiseSGD(), 3),
    Case(_OPPOSED, SGD(), 4),
    Case(_PRODUCT, SGD(output="last"), 3, _RISING),
    Case(_NOISY, PointwiseSGD(output="last"), 3, _RISING),
)
