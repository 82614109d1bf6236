"""One update as a random linear map x -> x + Bx, and what it does to the moments E[x x'].

Every array runs over samples along its first axis. The state x is (w - w*, 1), then the twin's
difference from w if there is a twin, then for SGD the running mean of the last of these.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boundkit.algorithms import BUILT_IN, GD, SGD, Algorithm, PointwiseSGD, among
from boundkit.engine.exact.arithmetic import Numbers, Numerics
from boundkit.engine.exact.problem import QuadraticProblem, rational
from boundkit.terms import InputError, real, whole

MAX_N = 10**12
MAX_STEPS = 10**18

Swap = tuple[int, int]  # the replaced point, and the point that replaces it
# Its chance, the gradient as a map of (w - w*, 1), and what the twin's gradient adds to it.
Move = tuple[Any, Numbers, Numbers]


@dataclass(frozen=True)
class Run:
    """`steps` updates with the constant step `eta`, on a sample of `n` points."""

    algorithm: Algorithm
    n: int
    steps: int
    eta: Any

    @classmethod
    def of(cls, algorithm: str | Algorithm, n: float, steps: float, eta: Any) -> "Run":
        real("eta", float(eta), above=0)
        if whole("steps", steps, least=1) > MAX_STEPS:
            raise InputError(f"`steps` must be at most {MAX_STEPS:.0e}, got {steps}")
        size = whole("n", n, least=2, most=MAX_N)
        return cls(among(algorithm, BUILT_IN), size, int(steps), rational(eta))

    @property
    def averages(self) -> bool:
        return self.algorithm in (SGD(), PointwiseSGD())


def state_size(problem: QuadraticProblem, run: Run, twins: bool) -> int:
    return 1 + len(problem.start) * (1 + twins + run.averages)


class System:
    """The moments of a run on samples with the given counts.

    With a `swap`, the counts are those of the n - 1 points that the twins share.
    """

    def __init__(
        self,
        problem: QuadraticProblem,
        run: Run,
        counts: Any,
        numerics: Numerics,
        swap: Swap | None = None,
    ) -> None:
        self._problem, self._run, self._numerics, self._swap = problem, run, numerics, swap
        self._forms = numerics.lift(problem.forms)
        self._d = d = len(problem.start)
        self._size = state_size(problem, run, swap is not None)
        self._last = np.arange(d) if swap is None else np.arange(d + 1, 2 * d + 1)
        self.iterate = np.arange(d + 1)
        # Where the output lies in x, followed by the constant 1.
        self.output = np.append(np.arange(-d, 0) if run.averages else self._last, d)
        counts = numerics.lift(counts)
        pairs = run.n * (run.n - 1)
        others = counts[:, None, :] - np.eye(counts.shape[1], dtype=counts.dtype)
        self._pair_chances = counts[:, :, None] * others / numerics.number(pairs)
        self._partner_chances = counts / numerics.number(pairs)
        self.empirical_form = np.tensordot(self._pair_chances, self._forms, 2)
        if swap is not None:
            both_ways = self._forms + self._forms.swapaxes(0, 1)
            old, new = both_ways[swap[0]], both_ways[swap[1]]
            self.empirical_form += np.tensordot(self._partner_chances, old, 1)
            self._twin_form = np.tensordot(self._partner_chances, new - old, 1)

    def moments(self, steps: int, part: NDArray[np.intp]) -> Numbers:
        """E[x x'] after `steps` updates, for the entries `part` of x."""
        packed = self._numerics.advance(self._change(), self._first(), steps)
        return packed[:, _places(self._size)[np.ix_(part, part)]]

    def discounted_risks(self, rate: Any) -> Numbers:
        """The sum of (1 - rate)^(T-j) F_S(w_j) over j = 1 .. T, carried as one more moment."""
        change = _pad(self._change(), 0, 1, 1)
        places = _places(self._size)
        for i, j in product(self.iterate, repeat=2):
            change[:, -1, places[i, j]] += self.empirical_form[:, i, j] / 2
        change[:, -1, -1] = -rate
        first = _pad(self._first(), 0, 1)
        return self._numerics.advance(change, first, self._run.steps)[:, -1]

    def _first(self) -> Numbers:
        state = _pad(self._numerics.lift(self._problem.first_state), self._size - self._d - 1)
        rows, columns = _triangle(self._size)
        return np.tile(state[rows] * state[columns], (len(self.empirical_form), 1))

    def _change(self) -> Numbers:
        """E[(I + B) X (I + B)'] - X, as a matrix that acts on the upper triangle of X."""
        dtype, size, places = self._forms.dtype, self._size, _places(self._size)
        rows, columns = _triangle(size)
        mean = np.zeros((len(self.empirical_form), size, size), dtype)
        change = np.zeros((len(mean), len(rows), len(rows)), dtype)
        for chance, gradient, extra in self._moves():
            update = self._update(gradient, extra)
            weighted = update * np.reshape(chance, (-1, 1, 1))
            mean += weighted
            # An update of one coordinate leaves most rows of B at zero.
            moved = ~np.all(update == 0, axis=(0, 2))
            (live,) = np.nonzero(moved[rows] & moved[columns])
            products = weighted[:, rows[live], :, None] * update[:, columns[live], None, :]
            change[:, live] += _fold(products)
        every = np.arange(len(rows))[:, None]
        change[:, every, places[columns]] += mean[:, rows]
        change[:, every, places[rows]] += mean[:, columns]
        return change

    def _update(self, gradient: Numbers, extra: Numbers) -> Numbers:
        """The matrix B of one move."""
        d, eta = self._d, self._numerics.number(self._run.eta)
        update = np.zeros((len(gradient), self._size, self._size), gradient.dtype)
        update[:, :d, : d + 1] = -gradient * eta
        if self._swap is not None:
            twin = slice(d + 1, 2 * d + 1)
            update[:, twin, : d + 1] = -extra * eta
            update[:, twin, twin] = -(gradient + extra)[:, :, :d] * eta
        if self._run.averages:
            update[:, self.output[:d], self._last] = 1 / self._numerics.number(self._run.steps)
        return update

    def _moves(self) -> Iterator[Move]:
        if self._run.averages:
            pairwise = self._run.algorithm == SGD()
            yield from self._pair_moves() if pairwise else self._point_moves()
            return
        gradient = self.empirical_form[:, :-1]
        extra = gradient if self._swap is None else self._twin_form[:, :-1]
        if self._run.algorithm == GD():
            yield 1, gradient, extra
            return
        chance = 1 / self._numerics.number(self._problem.dimension)
        for row in np.eye(self._d, dtype=gradient.dtype)[:, :, None]:
            yield chance, gradient * row, extra * row

    def _pair_moves(self) -> Iterator[Move]:
        gradients = self._forms[:, :, None, :-1]
        points = range(len(gradients))
        for a, b in product(points, repeat=2):
            yield self._pair_chances[:, a, b], gradients[a, b], gradients[a, b] * 0
        if self._swap is not None:
            old, new = self._swap
            for side, b in product((gradients, gradients.swapaxes(0, 1)), points):
                yield self._partner_chances[:, b], side[old, b], side[new, b] - side[old, b]

    def _point_moves(self) -> Iterator[Move]:
        gradients = np.einsum("aaij->aij", self._forms)[:, None, :-1]
        for a, gradient in enumerate(gradients):
            yield self._partner_chances[:, a] * (self._run.n - 1), gradient, gradient * 0
        if self._swap is not None:
            old, new = gradients[self._swap[0]], gradients[self._swap[1]]
            yield 1 / self._numerics.number(self._run.n), old, new - old


def _pad(values: Numbers, *extra: int) -> Numbers:
    """Zeros at the end of each axis. Those of `np.pad` are of a type that no ball accepts."""
    padded = np.zeros(np.add(values.shape, extra), values.dtype)
    padded[tuple(map(slice, values.shape))] = values
    return padded


@cache
def _triangle(size: int) -> tuple[NDArray[np.intp], ...]:
    return np.triu_indices(size)


@cache
def _places(size: int) -> NDArray[np.intp]:
    """Where each entry of a symmetric matrix lies in its packed upper triangle."""
    places = np.empty((size, size), dtype=np.intp)
    rows, columns = _triangle(size)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return places


def _fold(coefficients: Numbers) -> Numbers:
    """Coefficients of all the entries of a symmetric matrix, as those of its upper triangle."""
    rows, columns = _triangle(coefficients.shape[-1])
    folded = coefficients[..., rows, columns]
    apart = rows != columns
    folded[..., apart] += coefficients[..., columns[apart], rows[apart]]
    return folded
