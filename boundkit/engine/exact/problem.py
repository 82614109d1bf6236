"""A pairwise problem on a few points, with rational data, and its own constants."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, lru_cache, reduce
from itertools import permutations, product
from operator import mul, sub
from typing import Any, Generic, Self, TypeVar

import numpy as np
from flint import arb, fmpq, fmpq_mat
from numpy.typing import NDArray

from boundkit.engine.exact.arithmetic import Numbers, precision
from boundkit.terms import Assumption, InputError, whole

MAX_SUPPORT = 8
MAX_ACTIVE = 6
MAX_DIMENSION = 10**12

Vector = tuple[fmpq, ...]
Rationals = NDArray[np.object_]
Constant = fmpq | arb  # a ball only where the value is irrational
Loss = TypeVar("Loss", bound=Sized)  # its length is its number of coordinates

_CONSTANT_BITS = 512


def rational(value: Any) -> fmpq:
    """A float counts as the decimal that it prints as, so 0.1 is 1/10."""
    return value if isinstance(value, fmpq) else _decimal(value)


@lru_cache(maxsize=1024, typed=True)
def _decimal(value: Any) -> fmpq:
    return fmpq(value) if isinstance(value, int) else fmpq(*Decimal(str(value)).as_integer_ratio())


def vector(values: Iterable[Any]) -> Vector:
    return tuple(map(rational, values))


def require_small(points: int = 1, coordinates: int = 1) -> None:
    for count, most, what in (
        (points, MAX_SUPPORT, "points"),
        (coordinates, MAX_ACTIVE, "coordinates"),
    ):
        if not 1 <= count <= most:
            raise InputError(f"the exact engine takes 1 to {most} {what}, got {count}")


@dataclass(frozen=True)
class FiniteProblem(ABC, Generic[Loss]):
    """z is a with chance `chances[a]`, and f(w; a, b) is `losses[a][b]`. Runs begin at `start`.

    There are `idle` further coordinates, which start at 0 and each add `idle_curvature` w_j^2/2
    to every loss. They never move, so they raise d at no cost and leave the constants as they are.

    The `constants` are the least L, the greatest sigma and so on for which the `assumptions` hold.
    Some of those speak of every sample. Each F_S is a mean of two-point empirical risks, so
    two-point samples, a repeated point among them, are the worst.
    """

    chances: Vector
    losses: tuple[tuple[Loss, ...], ...]
    start: Vector
    idle: int = 0
    constants: dict[str, Constant] = field(init=False, repr=False, compare=False)
    assumptions: frozenset[Assumption] = field(init=False, repr=False, compare=False)

    @classmethod
    def of(
        cls,
        chances: Iterable[Any],
        loss: Callable[[int, int], Loss],
        start: Iterable[Any],
        idle: int = 0,
    ) -> Self:
        exact, first = vector(chances), vector(start)
        require_small(len(exact), len(first))
        points = range(len(exact))
        losses = tuple(tuple(loss(a, b) for b in points) for a in points)
        return cls(exact, losses, first, whole("idle", idle, most=MAX_DIMENSION))

    def __post_init__(self) -> None:
        if min(self.chances) <= 0 or sum(self.chances) != 1:
            raise InputError("the chances of the points must be positive, and add up to 1")
        if any(len(loss) != len(self.start) for loss in self.distinct):
            raise InputError("the start and every loss must have the same number of coordinates")
        with precision(_CONSTANT_BITS):
            constants, met = self._properties()
        met |= {
            Assumption.SMOOTH: constants.get("L", 0) > 0,
            Assumption.COORDINATE_SMOOTH: constants.get("L_coordinate", 0) > 0,
            Assumption.STRONGLY_CONVEX: constants["sigma"] > 0,
        }
        object.__setattr__(self, "constants", {"d": fmpq(self.dimension), **constants})
        object.__setattr__(self, "assumptions", frozenset(x for x in met if met[x]))

    @abstractmethod
    def _properties(self) -> tuple[dict[str, Constant], dict[Assumption, bool]]:
        """Its constants, and whether each assumption holds that is more than a constant's sign."""

    @abstractmethod
    def growth(self) -> tuple[arb, Constant, arb]:
        """The largest loss at w_1; and L and s with |gradient at w| <= s + L |w - w_1|."""

    @property
    def dimension(self) -> int:
        return len(self.start) + self.idle

    @cached_property
    def distinct(self) -> list[Loss]:
        """The losses, without repeats."""
        every = [loss for row in self.losses for loss in row]
        return [loss for i, loss in enumerate(every) if every.index(loss) == i]

    @cached_property
    def kinds(self) -> tuple[tuple[int, ...], ...]:
        """Which of those each pair has."""
        return tuple(tuple(map(self.distinct.index, row)) for row in self.losses)

    @cached_property
    def weights(self) -> Rationals:
        """The weight of each of them in F."""
        weights = [fmpq(0)] * len(self.distinct)
        for (a, p), (b, q) in product(enumerate(self.chances), repeat=2):
            weights[self.kinds[a][b]] += p * q
        return np.array(weights, dtype=object)

    # These take coefficients in which a loss is linear: an array or a matrix for each distinct one.

    def _two_point(self, coefficients: Any) -> list[Any]:
        """Those of F_S, on the samples of two points."""
        kinds = self.kinds
        pairs = {(k, kinds[b][a]) for a, row in enumerate(kinds) for b, k in enumerate(row)}
        parts = ((coefficients[k], coefficients[m], k == m) for k, m in sorted(pairs) if k <= m)
        return [x if same else (x + y) / 2 for x, y, same in parts]

    def _is_pointwise(self, coefficients: Any) -> bool:
        kinds = self.kinds
        pairs = permutations(range(len(kinds)), 2)
        triples = {(kinds[a][b], *sorted((kinds[a][a], kinds[b][b]))) for a, b in pairs}
        return all(
            (2 * coefficients[pair]).tolist() == (coefficients[k] + coefficients[m]).tolist()
            for pair, k, m in triples
        )


def mixed(mixture: Numbers, parts: Numbers) -> Numbers:
    """The sum of the `parts` times their weights, which are on the last axis of `mixture`."""
    flat = mixture.reshape(-1, len(parts)) @ parts.reshape(len(parts), -1)
    return np.asarray(flat.reshape(*mixture.shape[:-1], *parts.shape[1:]))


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
    def from_form(cls, form: fmpq_mat) -> "Quadratic":
        """The loss x'Qx/2 at x = (w, 1), for a positive semidefinite Q."""
        centre, (*rows, last) = _shortest_minimiser(form), form.tolist()
        floor = sum(map(mul, last, centre), last[-1]) / 2
        return cls(tuple(tuple(row[:-1]) for row in rows), centre, floor)

    def __post_init__(self) -> None:
        size = len(self.centre)
        require_small(coordinates=size)
        if len(self.hessian) != size or self.hessian != tuple(zip(*self.hessian, strict=False)):
            raise InputError(f"a loss's Hessian must be a symmetric {size} x {size} matrix")
        # The eigenvalues are real, so none is negative just when these signs alternate.
        signs = enumerate(fmpq_mat(self.hessian).charpoly().coeffs()[::-1])
        if self.floor < 0 or any((-1) ** power * x < 0 for power, x in signs):
            raise InputError("a loss must be nonnegative, but its Hessian or its floor is not")

    def __len__(self) -> int:
        return len(self.centre)

    @cached_property
    def form(self) -> fmpq_mat:
        """The matrix Q for which the loss at w is x'Qx/2, where x = (w, 1)."""
        zero = fmpq(0)
        rows = [*([*row, zero] for row in self.hessian), [*[zero] * len(self), 2 * self.floor]]
        return _about([-x for x in self.centre], fmpq_mat(rows))[0]


class QuadraticProblem(FiniteProblem[Quadratic]):
    @property
    def idle_curvature(self) -> fmpq:
        """A diagonal entry of a two-point sample's Hessian, and so between sigma and L~."""
        return self.losses[0][0].hessian[0][0]

    @cached_property
    def first_offset(self) -> Vector:
        """w_1 - w*, where w* is the minimiser of F that is nearest to the start."""
        return tuple(-x for x in _shortest_minimiser(*_about(self.start, self._population)))

    @cached_property
    def best(self) -> Vector:
        return tuple(map(sub, self.start, self.first_offset))

    @property
    def has_one_minimiser(self) -> bool:
        curved = fmpq_mat(self.population_form[:-1, :-1].tolist()).det() != 0
        return curved and (self.idle == 0 or self.idle_curvature > 0)

    @property
    def forms(self) -> Rationals:
        """Each distinct loss's form about w*, so that a small excess risk is no difference."""
        return self._about_best[:-1]

    @property
    def population_form(self) -> Rationals:
        return np.asarray(self._about_best[-1])

    def growth(self) -> tuple[arb, Constant, arb]:
        """The gradient of a smooth nonnegative loss f is no longer than sqrt(2 L f)."""
        largest, L = arb(max(self._at_start)), self.constants["L"]
        return largest, L, (2 * L * largest).sqrt()

    def _properties(self) -> tuple[dict[str, Constant], dict[Assumption, bool]]:
        """A nonnegative quadratic is convex, and Lipschitz only if constant."""
        forms = [loss.form for loss in self.distinct]
        two_point = [_hessian(form) for form in self._two_point(forms)]
        each = list(map(_hessian, forms))
        roots = list(map(_eigenvalues, each))
        least = (roots[each.index(x)] if x in each else _eigenvalues(x) for x in two_point)
        constants = {
            "L": extreme(max, [x for found in roots for x in found]),
            "L_coordinate": max(row[j] for x in two_point for j, row in enumerate(x)),
            "sigma": extreme(min, [x for found in least for x in found]),
            "risk_start": sum(map(mul, self.weights, self._at_start)),
            "risk_best": self.population_form[-1, -1] / 2,
            "radius": length(self.first_offset),
        }
        convex = dict.fromkeys((Assumption.CONVEX, Assumption.EACH_CONVEX), True)
        return constants, convex | {Assumption.POINTWISE: self._is_pointwise(forms)}

    @cached_property
    def _population(self) -> fmpq_mat:
        first, *others = map(mul, (loss.form for loss in self.distinct), self.weights)
        return fmpq_mat(sum(others, first))

    @cached_property
    def _about_best(self) -> Rationals:
        forms = _about(self.best, *(loss.form for loss in self.distinct), self._population)
        entries = np.fromiter((x for form in forms for x in form.entries()), object)
        return entries.reshape(len(forms), len(self.start) + 1, -1)

    @cached_property
    def _at_start(self) -> list[fmpq]:
        forms = _about(self.start, *(loss.form for loss in self.distinct))
        return [form[len(self.start), len(self.start)] / 2 for form in forms]


def _about(origin: Sequence[fmpq], *forms: fmpq_mat) -> list[fmpq_mat]:
    """The same losses as forms in (w - origin, 1)."""
    size = len(origin)
    shift = fmpq_mat(size + 1, size + 1)
    for j, w in enumerate((*origin, fmpq(1))):
        shift[j, j], shift[j, size] = 1, w
    back = shift.transpose()
    return [back * form * shift for form in forms]


def _hessian(form: fmpq_mat) -> list[list[fmpq]]:
    return [row[:-1] for row in form.tolist()[:-1]]


def _shortest_minimiser(form: fmpq_mat) -> Vector:
    """It lies in the range of the Hessian, which the Hessian's reduced rows span."""
    hessian, slope = fmpq_mat(_hessian(form)), fmpq_mat([x[-1:] for x in form.tolist()[:-1]])
    reduced, rank = hessian.rref()
    if rank == 0:
        return (fmpq(0),) * hessian.nrows()
    rows = fmpq_mat(reduced.tolist()[:rank])
    basis = rows.transpose()
    return tuple((basis * (rows * hessian * basis).solve(rows * -slope)).entries())


def _eigenvalues(matrix: Any) -> list[Constant]:
    if len(matrix) == 1:
        return list(matrix[0])
    if len(matrix) == 2:
        (a, b), (_, c) = matrix
        larger = (a + c + square_root((a - c) ** 2 + 4 * b * b)) / 2
        determinant = a * c - b * b
        return [larger, determinant / larger if determinant else determinant]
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


def length(offset: Iterable[fmpq]) -> Constant:
    return square_root(sum((x * x for x in offset), fmpq(0)))
