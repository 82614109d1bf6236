"""A problem whose losses are sums of one `Curve` for each coordinate, and its constants."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations_with_replacement, product
from operator import add
from typing import Any

from flint import arb, fmpq

from boundkit.engine.exact.arithmetic import precision
from boundkit.engine.exact.curve import Curve, slope
from boundkit.engine.exact.problem import (
    CONSTANT_BITS,
    MAX_DIMENSION,
    Constant,
    Vector,
    require_small,
    require_whole,
    square_root,
    vector,
)
from boundkit.terms import Assumption, whole

Loss = tuple[Curve, ...]

_HALF = fmpq(1, 2)


@dataclass(frozen=True)
class SeparableProblem:
    """z is a with chance `chances[a]`, and f(w; a, b) is the sum of `losses[a][b][j]`(w_j).

    Runs begin at `start`. There are `idle` further coordinates, as in a `QuadraticProblem`.
    """

    chances: Vector
    losses: tuple[tuple[Loss, ...], ...]
    start: Vector
    idle: int = 0

    @classmethod
    def of(
        cls,
        chances: Iterable[Any],
        loss: Callable[[int, int], Iterable[Curve]],
        start: Iterable[Any],
        idle: int = 0,
    ) -> "SeparableProblem":
        exact, first = vector(chances), vector(start)
        require_small(len(exact), len(first))
        points = range(len(exact))
        losses = tuple(tuple(tuple(loss(a, b)) for b in points) for a in points)
        return cls(exact, losses, first, whole("idle", idle, most=MAX_DIMENSION))

    @classmethod
    def pointwise(
        cls,
        chances: Iterable[Any],
        loss: Callable[[int], Iterable[Curve]],
        start: Iterable[Any],
        idle: int = 0,
    ) -> "SeparableProblem":
        """A pair's loss is the mean of those of its points."""
        exact = vector(chances)
        alone = [tuple(loss(a)) for a in range(len(exact))]
        return cls.of(exact, lambda a, b: _mean(alone[a], alone[b]), start, idle)

    def __post_init__(self) -> None:
        require_whole(self.chances, self.start, (loss for row in self.losses for loss in row))

    @property
    def dimension(self) -> int:
        return len(self.start) + self.idle

    @cached_property
    def distinct(self) -> list[Loss]:
        """The losses, without repeats."""
        every = [loss for row in self.losses for loss in row]
        return [loss for i, loss in enumerate(every) if every.index(loss) == i]

    @cached_property
    def population(self) -> Loss:
        """F."""
        weights = [fmpq(0)] * len(self.distinct)
        for a, b in product(range(len(self.chances)), repeat=2):
            weights[self.distinct.index(self.losses[a][b])] += self.chances[a] * self.chances[b]
        axes = zip(*self.distinct, strict=True)
        return tuple(reduce(add, map(Curve.__mul__, curves, weights)) for curves in axes)

    @property
    def best(self) -> Vector:
        """w*, the minimiser of F that is nearest to the start."""
        return tuple(found[0] for found in self._minimisers)

    @property
    def idle_curvature(self) -> fmpq:
        """One that leaves the constants as they are."""
        if Assumption.LIPSCHITZ in self.assumptions:
            return fmpq(0)
        return max(a for curve in self._two_point for a in curve.curvatures)

    @property
    def has_one_minimiser(self) -> bool:
        alone = all(found[0] == w for found in self._minimisers for w in found)
        return alone and (self.idle == 0 or self.idle_curvature > 0)

    @property
    def constants(self) -> dict[str, Constant]:
        """As for a `QuadraticProblem`, and G. Of L, L_coordinate and G, only the finite ones.

        sigma is 0 wherever the problem is not strongly convex. Elsewhere G is that of the loss
        less the ridge sigma |w|^2 / 2.
        """
        with precision(CONSTANT_BITS):
            return self._constants

    @cached_property
    def _constants(self) -> dict[str, Constant]:
        bends = [a for curve in self._two_point for a in curve.curvatures]
        offsets = [x - y for x, y in zip(self.start, self.best, strict=True)]
        found: dict[str, Constant] = {
            "d": fmpq(self.dimension),
            "sigma": min(bends) if all(x.convex for x in self._two_point) else fmpq(0),
            "risk_start": _total(self.population, self.start),
            "risk_best": _total(self.population, self.best),
            "radius": square_root(sum((x * x for x in offsets), fmpq(0))),
        }
        for name, curves in (("L", self._each), ("L_coordinate", self._two_point)):
            if not any(jump for curve in curves for jump in curve.jumps):
                found[name] = _sharpest(curves)
        ridge = found["sigma"]
        slopes: list[list[Any]] = [[_steepest(x, ridge) for x in loss] for loss in self.distinct]
        if all(x is not None for row in slopes for x in row) and not (ridge and self.idle):
            found["G"] = square_root(max(sum((x * x for x in row), fmpq(0)) for row in slopes))
        return found

    @property
    def assumptions(self) -> frozenset[Assumption]:
        """Those that hold."""
        with precision(CONSTANT_BITS):
            return self._assumptions

    @cached_property
    def _assumptions(self) -> frozenset[Assumption]:
        constants, losses = self.constants, self.losses
        pairs = product(range(len(losses)), repeat=2)
        convex = all(x.convex and min(x.curvatures) >= constants["sigma"] for x in self._each)
        met = {
            Assumption.LIPSCHITZ: "G" in constants and not constants["sigma"],
            Assumption.LIPSCHITZ_PLUS_RIDGE: "G" in constants and convex,
            Assumption.SMOOTH: constants.get("L", 0) > 0,
            Assumption.COORDINATE_SMOOTH: constants.get("L_coordinate", 0) > 0,
            Assumption.CONVEX: all(curve.convex for curve in self._two_point),
            Assumption.EACH_CONVEX: all(curve.convex for curve in self._each),
            Assumption.STRONGLY_CONVEX: constants["sigma"] > 0,
            Assumption.POINTWISE: all(
                losses[a][b] == _mean(losses[a][a], losses[b][b]) for a, b in pairs
            ),
        }
        return frozenset(assumption for assumption, holds in met.items() if holds)

    def growth(self) -> tuple[arb, fmpq, arb]:
        """The largest loss at w_1; and L and s with |gradient at w| <= s + L |w - w_1|."""
        largest = arb(max(_total(loss, self.start) for loss in self.distinct))
        if Assumption.LIPSCHITZ in self.assumptions:
            return largest, fmpq(0), arb(self.constants["G"])
        steep = fmpq(0)
        for w, curves in zip(self.start, zip(*self.distinct, strict=True), strict=True):
            steep += max(abs(slope(x.over((w,))[1], w)) + sum(map(abs, x.jumps)) for x in curves)
        return largest, _sharpest(self._each), arb(steep)

    @cached_property
    def _minimisers(self) -> list[list[fmpq]]:
        return list(map(Curve.minimisers, self.population, self.start))

    @cached_property
    def _each(self) -> list[Curve]:
        return [curve for loss in self.distinct for curve in loss]

    @cached_property
    def _two_point(self) -> list[Curve]:
        """The curves of F_S on samples of two points, of which every F_S is a mean."""
        pairs = combinations_with_replacement(range(len(self.chances)), 2)
        return [x for a, b in pairs for x in _mean(self.losses[a][b], self.losses[b][a])]


def _mean(first: Loss, second: Loss) -> Loss:
    return tuple(x if x == y else (x + y) * _HALF for x, y in zip(first, second, strict=True))


def _total(loss: Loss, w: Vector) -> fmpq:
    return sum((curve(x) for curve, x in zip(loss, w, strict=True)), fmpq(0))


def _steepest(curve: Curve, ridge: Any) -> fmpq | None:
    return Curve(curve.knots, tuple((a - ridge, b, c) for a, b, c in curve.pieces)).steepest


def _sharpest(curves: list[Curve]) -> fmpq:
    return max(abs(a) for curve in curves for a in curve.curvatures)
