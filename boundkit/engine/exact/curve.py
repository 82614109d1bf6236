"""A nonnegative, continuous, piecewise-quadratic function of one variable, with rational data."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from flint import fmpq

from boundkit.engine.exact.problem import Vector, rational, vector
from boundkit.terms import InputError

MAX_KNOTS = 32

Piece = tuple[fmpq, fmpq, fmpq]  # (a, b, c) stands for a w^2/2 + b w + c


def value(piece: Piece, w: fmpq) -> fmpq:
    a, b, c = piece
    return (a * w / 2 + b) * w + c


def slope(piece: Piece, w: fmpq) -> fmpq:
    return piece[0] * w + piece[1]


def clip(w: fmpq, low: fmpq | None, high: fmpq | None) -> fmpq:
    """None is no limit."""
    return low if low is not None and w < low else high if high is not None and w > high else w


@dataclass(frozen=True)
class Curve:
    """`pieces[i]` holds between `knots[i - 1]` and `knots[i]`.

    On a kink, its subgradient is the mean of the slopes on the two sides: that of |w| is 0 at 0.
    """

    knots: Vector
    pieces: tuple[Piece, ...]

    @classmethod
    def of(
        cls,
        knots: Iterable[Any],
        curvatures: Iterable[Any],
        slope: Any = 0,
        jumps: Iterable[Any] | None = None,
        floor: Any = 0,
    ) -> "Curve":
        """The derivative is `slope` just left of the first knot, and rises by `jumps` at the knots.

        `floor` is the least value.
        """
        places, bends = vector(knots), vector(curvatures)
        rises = (fmpq(0),) * len(places) if jumps is None else vector(jumps)
        if not places or not len(places) == len(rises) == len(bends) - 1:
            raise InputError("a loss needs a knot, a jump at each, and a curvature for each piece")
        pieces = [(bends[0], rational(slope) - bends[0] * places[0], fmpq(0))]
        for w, rise, bend in zip(places, rises, bends[1:], strict=True):
            a, b, c = pieces[-1]
            turn = (bend - a) * w
            pieces.append((bend, b + rise - turn, c + (turn / 2 - rise) * w))
        shift = _floor(floor) - _joined(places, pieces).least
        return _joined(places, [(a, b, c + shift) for a, b, c in pieces])

    @classmethod
    def from_pieces(cls, knots: Vector, pieces: Sequence[Piece]) -> "Curve":
        if len(pieces) != len(knots) + 1:
            raise InputError("a loss needs one piece more than it has knots")
        for w, (left, right) in zip(knots, pairwise(pieces), strict=True):
            if value(left, w) != value(right, w):
                raise InputError(f"a loss must be continuous, but it jumps at {w}")
        curve = _joined(knots, pieces)
        _floor(curve.least)
        return curve

    @classmethod
    def quadratic(cls, curvature: Any, centre: Any = 0, floor: Any = 0) -> "Curve":
        return cls.of([centre], [curvature, curvature], floor=floor)

    @classmethod
    def huber(cls, curvature: Any, slope: Any, centre: Any = 0, floor: Any = 0) -> "Curve":
        """The quadratic, until its derivative reaches `slope` in size, and linear from there."""
        if rational(curvature) <= 0:
            raise InputError("the curvature of a Huber loss must be positive")
        width, middle = rational(slope) / rational(curvature), rational(centre)
        knots = [middle - width, middle + width]
        return cls.of(knots, [0, curvature, 0], -rational(slope), floor=floor)

    @classmethod
    def kink(cls, slope: Any, centre: Any = 0, floor: Any = 0) -> "Curve":
        """slope |w - centre| + floor."""
        return cls.of([centre], [0, 0], -rational(slope), [2 * rational(slope)], floor)

    def __call__(self, w: fmpq) -> fmpq:
        return value(self.pieces[bisect_right(self.knots, w)], w)

    def __add__(self, other: "Curve") -> "Curve":
        knots = common_knots([self, other])
        both = zip(self.over(knots), other.over(knots), strict=True)
        return _joined(knots, [(p[0] + q[0], p[1] + q[1], p[2] + q[2]) for p, q in both])

    def __mul__(self, number: Any) -> "Curve":
        k = _floor(number)
        return _joined(self.knots, [(k * a, k * b, k * c) for a, b, c in self.pieces])

    def over(self, knots: Vector) -> list[Piece]:
        """Its pieces between these knots, which include its own."""
        return [self.pieces[0], *(self.pieces[bisect_right(self.knots, w)] for w in knots)]

    @property
    def curvatures(self) -> list[fmpq]:
        return [a for a, _, _ in self.pieces]

    @property
    def jumps(self) -> list[fmpq]:
        """Of the derivative, at each knot."""
        sides = zip(self.knots, pairwise(self.pieces), strict=True)
        return [slope(right, w) - slope(left, w) for w, (left, right) in sides]

    @property
    def convex(self) -> bool:
        return min(self.curvatures + self.jumps) >= 0

    @property
    def steepest(self) -> fmpq | None:
        """Its Lipschitz constant, if it has one."""
        if self.pieces[0][0] or self.pieces[-1][0]:
            return None
        sides = zip(self.knots, pairwise(self.pieces), strict=True)
        return max((abs(slope(piece, w)) for w, both in sides for piece in both), default=fmpq(0))

    @property
    def least(self) -> fmpq:
        (left, fall, _), (right, rise, _) = self.pieces[0], self.pieces[-1]
        if left < 0 or right < 0 or (left == 0 and fall > 0) or (right == 0 and rise < 0):
            raise InputError("a loss must be nonnegative, but this one falls without end")
        return min(map(self, self._candidates(fmpq(0))))

    def minimisers(self, near: fmpq) -> list[fmpq]:
        """Some, with the nearest of all first. They are all equal only if there is no other."""
        least = self.least
        found = (w for w in self._candidates(near) if self(w) == least)
        return sorted(found, key=lambda w: abs(w - near))

    def _candidates(self, near: fmpq) -> list[fmpq]:
        """The knots, the bottom of each convex piece, and points of each flat one."""
        found = list(self.knots)
        for (a, b, _), ends in zip(self.pieces, pairwise([None, *self.knots, None]), strict=True):
            if a > 0:
                found.append(clip(-b / a, *ends))
            elif a == 0 == b:
                nearest = clip(near, *ends)
                found += [nearest, clip(nearest - 1, *ends), clip(nearest + 1, *ends)]
        return found


def common_knots(curves: Iterable[Curve]) -> Vector:
    knots = sorted(w for curve in curves for w in curve.knots)
    return tuple(w for i, w in enumerate(knots) if i == 0 or w != knots[i - 1])


def _floor(number: Any) -> fmpq:
    if (exact := rational(number)) < 0:
        raise InputError("a loss must be nonnegative, but its least value is not")
    return exact


def _joined(knots: Vector, pieces: Sequence[Piece]) -> Curve:
    """With no piece that is empty or that repeats the one before, so equal curves are ==."""
    if len(knots) > MAX_KNOTS or any(left > right for left, right in pairwise(knots)):
        raise InputError(f"a loss may have up to {MAX_KNOTS} knots, in rising order")
    places, kept = [], [pieces[0]]
    for i, (w, piece) in enumerate(zip(knots, pieces[1:], strict=True), 1):
        if piece != kept[-1] and (i == len(knots) or knots[i] > w):
            places.append(w)
            kept.append(piece)
    return Curve(tuple(places), tuple(kept))
