"""A pairwise problem with quadratic losses and rational data, and its own constants."""

from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from flint import arb, fmpq, fmpq_mat
from numpy.typing import NDArray

from boundkit.engine.exact.arithmetic import precision
from boundkit.terms import Assumption, InputError, whole

MAX_SUPPORT = 8
MAX_ACTIVE = 6
MAX_DIMENSION = 10**12

Vector = tuple[fmpq, ...]
Rationals = NDArray[np.object_]
Constant = fmpq | arb  # a ball only where the value is irrational

CONSTANT_BITS = 512


def rational(value: Any) -> fmpq:
    """A float counts as the decimal that it prints as, so 0.1 is 1/10."""
    if isinstance(value, fmpq | int):
        return fmpq(value)
    return fmpq(*Decimal(str(value)).as_integer_ratio())


def vector(values: Iterable[Any]) -> Vector:
    return tuple(map(rational, values))


def require_small(points: int = 1, coordinates: int = 1) -> None:
    for count, most, what in (
        (points, MAX_SUPPORT, "points"),
        (coordinates, MAX_ACTIVE, "coordinates"),
    ):
        if not 1 <= count <= most:
            raise InputError(f"the exact engine takes 1 to {most} {what}, got {count}")


def require_whole(chances: Vector, start: Vector, losses: Iterable[Sized]) -> None:
    if min(chances) <= 0 or sum(chances) != 1:
        raise InputError("the chances of the points must be positive, and add up to 1")
    if any(len(loss) != len(start) for loss in losses):
        raise InputError("the start and every loss must have the same number of coordinates")


@dataclass(frozen=True)
class Quadratic:
    """(w - centre)' hessian (w - centre)/2 + floor. Every nonnegative quadratic has this form."""

    hessian: tuple[Vector, ...]
    centre: Vector
    floor: fmpq

    @classmethod
    def of(
        cls, hessian: Iterable[Iterable[Any]], centre: Iterable[Any], floor: Any = 0
    ) -> "Quadratic":
        return cls(tuple(map(vector, hessian)), vector(centre), rational(floor))

    @classmethod
    def from_form(cls, form: Rationals) -> "Quadratic":
        """The loss x'Qx/2 at x = (w, 1), for a positive semidefinite Q."""
        centre = _shortest_minimiser(form)
        return cls.of(form[:-1, :-1], centre, (form[-1, -1] + form[-1, :-1] @ centre) / 2)

    def __post_init__(self) -> None:
        size = len(self.centre)
        require_small(coordinates=size)
        if len(self.hessian) != size or self.hessian != tuple(zip(*self.hessian, strict=False)):
            raise InputError(f"a loss's Hessian must be a symmetric {size} x {size} matrix")
        # The eigenvalues are real, so none is negative just when these signs alternate.
        signs = enumerate(fmpq_mat(self.hessian).charpoly().coeffs()[::-1])
        if self.floor < 0 or any((-1) ** power * x < 0 for power, x in signs):
            raise InputError("a loss must be nonnegative, but its Hessian or its floor is not")

    def form(self, origin: Rationals) -> Rationals:
        """The matrix Q for which the loss at w is x'Qx/2, where x = (w - origin, 1)."""
        size = len(origin)
        form = np.empty((size + 1, size + 1), dtype=object)
        offset = origin - _array(self.centre)
        form[:size, :size] = self.hessian
        form[size, :size] = form[:size, size] = form[:size, :size] @ offset
        form[size, size] = form[size, :size] @ offset + 2 * self.floor
        return form


@dataclass(frozen=True)
class QuadraticProblem:
    """z is a with chance `chances[a]`, and f(w; a, b) is `losses[a][b]`. Runs begin at `start`.

    There are `idle` further coordinates, which start at 0 and each add `idle_curvature` w_j^2/2
    to every loss. They never move, so they raise d at no cost and leave the constants as they are.
    """

    chances: Vector
    losses: tuple[tuple[Quadratic, ...], ...]
    start: Vector
    idle: int = 0

    @classmethod
    def of(
        cls,
        chances: Iterable[Any],
        loss: Callable[[int, int], Quadratic],
        start: Iterable[Any],
        idle: int = 0,
    ) -> "QuadraticProblem":
        exact = vector(chances)
        require_small(points=len(exact))
        points = range(len(exact))
        losses = tuple(tuple(loss(a, b) for b in points) for a in points)
        return cls(exact, losses, vector(start), whole("idle", idle, most=MAX_DIMENSION))

    def __post_init__(self) -> None:
        require_whole(self.chances, self.start, (x.centre for row in self.losses for x in row))

    @property
    def dimension(self) -> int:
        return len(self.start) + self.idle

    @property
    def idle_curvature(self) -> fmpq:
        """A diagonal entry of a two-point sample's Hessian, and so between sigma and L~."""
        return self.losses[0][0].hessian[0][0]

    @cached_property
    def best(self) -> Rationals:
        """w*, the minimiser of F that is nearest to the start."""
        start = _array(self.start)
        return np.asarray(start + _shortest_minimiser(self._mean(self._forms(start))))

    @property
    def has_one_minimiser(self) -> bool:
        curved = fmpq_mat(self.population_form[:-1, :-1].tolist()).det() != 0
        return curved and (self.idle == 0 or self.idle_curvature > 0)

    @cached_property
    def forms(self) -> Rationals:
        """Each pair's `Quadratic.form` about w*, so that a small excess risk is no difference."""
        return self._forms(self.best)

    @cached_property
    def population_form(self) -> Rationals:
        return self._mean(self.forms)

    @cached_property
    def first_state(self) -> Rationals:
        """(w_1 - w*, 1)."""
        return _array([*(_array(self.start) - self.best), fmpq(1)])

    @property
    def constants(self) -> dict[str, Constant]:
        """The least L, the greatest sigma and so on for which the assumptions hold, by name.

        Assumptions 3-5 speak of every sample. Each F_S is a mean of two-point empirical risks,
        so two-point samples, a repeated point among them, are the worst.
        """
        # Python 3.11 locks a cached_property, so the precision's lock must always be taken first.
        with precision(CONSTANT_BITS):
            return self._constants

    @cached_property
    def _constants(self) -> dict[str, Constant]:
        hessians = self.forms[:, :, :-1, :-1]
        pairs = list(combinations_with_replacement(range(len(self.chances)), 2))
        two_point = [(hessians[a, b] + hessians[b, a]) / 2 for a, b in pairs]
        matrices = [x.tolist() for x in (*two_point, *hessians.reshape(-1, *hessians.shape[2:]))]
        firsts = list(map(matrices.index, matrices))  # most are repeats
        roots = {k: _eigenvalues(matrices[k]) for k in set(firsts)}
        state, offset = self.first_state, self.first_state[:-1]
        return {
            "d": fmpq(self.dimension),
            "L": extreme(max, [x for k in firsts[len(pairs) :] for x in roots[k]]),
            "L_coordinate": max(max(hessian.diagonal()) for hessian in two_point),
            "sigma": extreme(min, [x for k in firsts[: len(pairs)] for x in roots[k]]),
            "risk_start": state @ self.population_form @ state / 2,
            "risk_best": self.population_form[-1, -1] / 2,
            "radius": square_root(offset @ offset),
        }

    @property
    def assumptions(self) -> frozenset[Assumption]:
        """Those that hold. A nonnegative quadratic is convex, and Lipschitz only if constant."""
        constants = self.constants
        met = {
            Assumption.SMOOTH: constants["L"] > 0,
            Assumption.COORDINATE_SMOOTH: constants["L_coordinate"] > 0,
            Assumption.CONVEX: True,
            Assumption.EACH_CONVEX: True,
            Assumption.STRONGLY_CONVEX: constants["sigma"] > 0,
            Assumption.POINTWISE: self._is_pointwise,
        }
        return frozenset(assumption for assumption, holds in met.items() if holds)

    @cached_property
    def _is_pointwise(self) -> bool:
        alone = np.einsum("aaij->aij", self.forms)
        return bool(np.all(2 * self.forms == alone + alone[:, None]))

    def _forms(self, origin: Rationals) -> Rationals:
        return np.array([[loss.form(origin) for loss in row] for row in self.losses])

    def _mean(self, forms: Rationals) -> Rationals:
        chances = _array(self.chances)
        return np.asarray(np.einsum("a,b,abij->ij", chances, chances, forms))


def _array(values: Sequence[Any]) -> Rationals:
    return np.array(values, dtype=object)


def _shortest_minimiser(form: Rationals) -> Rationals:
    """It lies in the range of the Hessian, which the Hessian's reduced rows span."""
    hessian, slope = fmpq_mat(form[:-1, :-1].tolist()), fmpq_mat(form[:-1, -1:].tolist())
    reduced, rank = hessian.rref()
    if rank == 0:
        return _array([fmpq(0)] * hessian.nrows())
    rows = fmpq_mat(reduced.tolist()[:rank])
    basis = rows.transpose()
    return -_array((basis * (rows * hessian * basis).solve(rows * slope)).entries())


def _eigenvalues(matrix: Any) -> list[Constant]:
    if len(matrix) == 1:
        return list(matrix[0])
    found: list[Constant] = []
    for factor, _ in fmpq_mat(matrix).charpoly().factor()[1]:
        if factor.degree() == 1:
            found.append(-factor[0] / factor[1])
        else:
            roots: Any = factor.complex_roots()
            found += [root.real for root, _ in roots]
    return found


def extreme(which: Callable[..., Any], values: Sequence[Constant]) -> Constant:
    """The `min` or `max`, kept rational when a rational value is certainly the extreme one."""
    exact = [x for x in values if isinstance(x, fmpq)]
    balls = [x for x in values if isinstance(x, arb)]
    if exact:
        best: fmpq = which(exact)
        if all(x < best if which is max else x > best for x in balls):
            return best
        balls.append(arb(best))
    return reduce(arb.max if which is max else arb.min, balls)


def square_root(value: fmpq) -> Constant:
    root = fmpq(value.p.isqrt(), value.q.isqrt())
    return root if root * root == value else arb(value).sqrt()
