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
        curve = _joined(places, pieces)
        shift = _floor(floor) - curve.least
        return cls(curve.knots, tuple((a, b, c + shift) for a, b, c in curve.pieces))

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

    def __call__(self, w: fmpq) -> fmpq:
        return value(self.pieces[bisect_right(self.knots, w)], w)

    def over(self, knots: Vector) -> list[Piece]:
        """Its pieces between these knots, which include its own."""
        return [self.pieces[0], *(self.pieces[bisect_right(self.knots, w)] for w in knots)]

    @property
    def least(self) -> fmpq:
        (left, fall, _), (right, rise, _) = self.pieces[0], self.pieces[-1]
        if left < 0 or right < 0 or (left == 0 and fall > 0) or (right == 0 and rise < 0):
            raise InputError("a loss must be nonnegative, but this one falls without end")
        return min(height for height, _ in self._candidates(fmpq(0)))

    def minimisers(self, near: fmpq) -> list[fmpq]:
        """Some, with the nearest of all first. They are all equal only if there is no other."""
        found = self._candidates(near)
        least = min(height for height, _ in found)
        return sorted((w for height, w in found if height == least), key=lambda w: abs(w - near))

    def _candidates(self, near: fmpq) -> list[tuple[fmpq, fmpq]]:
        """Values and places: the lowest point of each piece, or several where there may be more."""
        found = []
        for piece, ends in zip(self.pieces, pairwise([None, *self.knots, None]), strict=True):
            a, b, _ = piece
            if a > 0:
                places = [clip(-b / a, *ends)]
            elif a == 0 == b:
                nearest = clip(near, *ends)
                places = [nearest, clip(nearest - 1, *ends), clip(nearest + 1, *ends)]
            else:
                places = [w for w in ends if w is not None]
            found += [(value(piece, w), w) for w in places]
        return found


def mixture(first: Curve, second: Curve, weight: fmpq) -> Curve:
    """The second has this weight, from 0 to 1, and the first has the rest."""
    knots = common_knots([first, second])
    both = zip(first.over(knots), second.over(knots), strict=True)
    pieces = [
        (a + weight * (x - a), b + weight * (y - b), c + weight * (z - c))
        for (a, b, c), (x, y, z) in both
    ]
    return _joined(knots, pieces)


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
