"""A pairwise problem on a few points, with rational data, and its own constants."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence, Sized
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, lru_cache, reduce
from itertools import permutations, product
from typing import Any, Generic, Self, TypeVar

import numpy as np
from flint import arb, fmpq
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
    exact = value if isinstance(value, int | Fraction) else Decimal(str(value))
    return fmpq(*exact.as_integer_ratio())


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
