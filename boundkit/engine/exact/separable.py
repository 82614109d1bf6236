"""A problem whose losses are sums of one `Curve` for each coordinate, and its constants."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cache, cached_property
from operator import sub
from typing import Any, Self

import numpy as np
from flint import arb, fmpq

from boundkit.engine.exact.curve import MAX_KNOTS, Curve, common_knots, mixture
from boundkit.engine.exact.problem import (
    Constant,
    FiniteProblem,
    Rationals,
    Vector,
    length,
    mixed,
    square_root,
    vector,
)
from boundkit.terms import Assumption, InputError


class SeparableProblem(FiniteProblem[Sequence[Curve]]):
    """f(w; a, b) is the sum of `losses[a][b][j]`(w_j).

    Of L, L_coordinate and G, the `constants` hold only the finite ones. sigma is 0 wherever the
    problem is not strongly convex. Elsewhere G is that of the loss less the ridge sigma |w|^2 / 2.
    """

    @classmethod
    def pointwise(
        cls,
        chances: Iterable[Any],
        loss: Callable[[int], Sequence[Curve]],
        start: Iterable[Any],
        idle: int = 0,
    ) -> Self:
        """A pair's loss is the mean of those of its points."""
        exact = vector(chances)
        alone = list(map(loss, range(len(exact))))

        @cache
        def mean(a: int, b: int) -> list[Curve]:
            return [mixture(x, y, fmpq(1, 2)) for x, y in zip(alone[a], alone[b], strict=True)]

        return cls.of(
            exact, lambda a, b: alone[a] if a == b else mean(*sorted((a, b))), start, idle
        )

    def __post_init__(self) -> None:
        object.__setattr__(self, "losses", tuple(tuple(map(tuple, row)) for row in self.losses))
        super().__post_init__()

    @cached_property
    def knots(self) -> Vector:
        """Those of all the curves; or 0 if they have none, so that each piece has an end."""
        knots = common_knots(curve for loss in self.distinct for curve in loss)
        if len(knots) > MAX_KNOTS * len(self.start):
            raise InputError(f"the losses may have up to {MAX_KNOTS} knots to a coordinate, in all")
        return knots or (fmpq(0),)

    @cached_property
    def pieces(self) -> Rationals:
        """(a, b, c) between the knots: an array by distinct loss, coordinate and piece."""
        curves = (curve for loss in self.distinct for curve in loss)
        flat = [x for curve in curves for piece in curve.over(self.knots) for x in piece]
        return np.fromiter(flat, object).reshape(len(self.distinct), len(self.start), -1, 3)

    @cached_property
    def kinked(self) -> bool:
        return bool(self._jumps.any())

    @cached_property
    def best(self) -> Vector:
        """w*, the minimiser of F that is nearest to the start."""
        return tuple(found[0] for found in self._minimisers)

    @cached_property
    def at_best(self) -> Rationals:
        """The value of each curve there, by distinct loss and coordinate."""
        return self._at(self.best)

    @property
    def idle_curvature(self) -> fmpq:
        """One that leaves the constants as they are."""
        if Assumption.LIPSCHITZ in self.assumptions:
            return fmpq(0)
        return fmpq(np.max(self._two_point(self.pieces[..., 0])))

    @property
    def has_one_minimiser(self) -> bool:
        alone = all(found[0] == w for found in self._minimisers for w in found)
        return alone and (self.idle == 0 or self.idle_curvature > 0)

    def growth(self) -> tuple[arb, Constant, arb]:
        largest = arb(self._at(self.start).sum(axis=1).max())
        if Assumption.LIPSCHITZ in self.assumptions:
            return largest, fmpq(0), arb(self.constants["G"])
        steep = fmpq(0)
        for j, w in enumerate(self.start):
            a, b, _ = self.pieces[:, j, bisect_right(self.knots, w)].T
            steep += (abs(a * w + b) + abs(self._jumps[:, j]).sum(axis=1)).max()
        return largest, abs(self.pieces[..., 0]).max(), arb(steep)

    def _properties(self) -> tuple[dict[str, Constant], dict[Assumption, bool]]:
        bends, jumps = self.pieces[..., 0], self._jumps
        sample_bends, sample_jumps = (np.array(self._two_point(x)) for x in (bends, jumps))
        # The least curvatures. A kink that bends down counts as a negative one.
        each_least = min(jumps.min(), fmpq(0)) or bends.min()
        sample_least = min(sample_jumps.min(), fmpq(0)) or sample_bends.min()
        sigma = max(sample_least, fmpq(0))
        found: dict[str, Constant] = {
            "sigma": sigma,
            "risk_start": sum(map(Curve.__call__, self._population, self.start), fmpq(0)),
            "risk_best": self.weights @ self.at_best.sum(axis=1),
            "radius": length(map(sub, self.start, self.best)),
        }
        if not self.kinked:
            found["L"] = max(bends.max(), -each_least)
        if not sample_jumps.any():
            found["L_coordinate"] = max(sample_bends.max(), -sample_least)
        if (bends[..., [0, -1]] == sigma).all() and not (sigma and self.idle):
            slopes = self._slopes - sigma * np.array(self.knots) if sigma else self._slopes
            steepest = abs(slopes).max(axis=(0, 3))
            found["G"] = square_root((steepest * steepest).sum(axis=1).max())
        return found, {
            Assumption.LIPSCHITZ: "G" in found and not sigma,
            Assumption.LIPSCHITZ_PLUS_RIDGE: "G" in found and each_least >= sigma,
            Assumption.CONVEX: sample_least >= 0,
            Assumption.EACH_CONVEX: each_least >= 0,
            Assumption.POINTWISE: self._is_pointwise(self.pieces),
        }

    def _at(self, w: Vector) -> Rationals:
        return np.array([list(map(Curve.__call__, loss, w)) for loss in self.distinct])

    @cached_property
    def _slopes(self) -> Rationals:
        """Just left of the knots, and just right."""
        a, b, knots = self.pieces[..., 0], self.pieces[..., 1], np.array(self.knots)
        return np.array([a[..., :-1] * knots + b[..., :-1], a[..., 1:] * knots + b[..., 1:]])

    @cached_property
    def _jumps(self) -> Rationals:
        return np.asarray(self._slopes[1] - self._slopes[0])

    @cached_property
    def _population(self) -> list[Curve]:
        """F."""
        axes = mixed(self.weights, self.pieces).tolist()
        return [Curve(self.knots, tuple(map(tuple, pieces))) for pieces in axes]

    @cached_property
    def _minimisers(self) -> list[list[fmpq]]:
        return list(map(Curve.minimisers, self._population, self.start))
