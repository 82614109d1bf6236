"""One update as a random linear map x -> x + Bx, and what it does to the moments E[x x'].

Every array runs over samples along its first axis. The state x begins with a block: (w - w*, 1),
and then the coupled run's difference from w if there is one. Each further vector of the algorithm's
state has a like block, with 0 for the 1. Last comes the running mean, if the output is an average.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import product
from operator import add
from typing import Any

import numpy as np
from flint import arb, fmpq
from numpy.typing import NDArray

from boundkit.algorithms import Algorithm, Coordinate, Pick, Points, named
from boundkit.engine.exact.arithmetic import Numbers, Numerics
from boundkit.engine.exact.linear import LinearStep, Terms, linear_step
from boundkit.engine.exact.problem import Constant, QuadraticProblem, extreme, rational
from boundkit.terms import InputError, real, whole

MAX_N = 10**12
MAX_STEPS = 10**18

Swap = tuple[int, int]  # the replaced point, and the point that replaces it
# Its chance, and a drawn loss's gradient as a map of a block, or a drawn coordinate's mask of one.
Outcome = tuple[Any, Any]


@dataclass(frozen=True)
class ExactRun:
    """`steps` updates on a sample of `n` points.

    The step is `eta`, unless there is a `schedule`: one step for each update, the largest `eta`.
    """

    algorithm: Algorithm
    n: int
    steps: int
    eta: Any
    schedule: tuple[Constant, ...] = ()
    update: LinearStep = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "update", linear_step(self.algorithm, self.eta))

    @classmethod
    def of(cls, algorithm: str | Algorithm, n: float, steps: float, eta: Any) -> "ExactRun":
        """`eta` is one step, or a sequence with a number or a ball for each update."""
        sizes = list(eta) if np.ndim(eta) else [eta]
        for size in sizes:
            real("eta", float(size), above=0)
        if whole("steps", steps, least=1) > MAX_STEPS:
            raise InputError(f"`steps` must be at most {MAX_STEPS:.0e}, got {steps}")
        if np.ndim(eta) and len(sizes) != steps:
            raise InputError(f"`eta` has {len(sizes)} steps, but there are {steps} updates")
        exact = tuple(x if isinstance(x, arb) and np.ndim(eta) else rational(x) for x in sizes)
        largest, points = extreme(max, exact), whole("n", n, least=2, most=MAX_N)
        constant = all(isinstance(x, fmpq) and x == largest for x in exact)
        return cls(named(algorithm), points, int(steps), largest, () if constant else exact)

    @cached_property
    def updates(self) -> list[LinearStep]:
        """One for each step of the schedule, or the only one."""
        return [linear_step(self.algorithm, eta) for eta in self.schedule] or [self.update]


def unsupported(algorithm: Algorithm) -> str | None:
    """Why there are no exact expectations for this algorithm, if there are none."""
    try:
        linear_step(algorithm, fmpq(1, 7))
    except InputError as error:
        return str(error)
    return None


def state_size(problem: QuadraticProblem, run: ExactRun, coupled: bool) -> int:
    d = len(problem.start)
    return (1 + d * (1 + coupled)) * len(run.update.start) + d * run.algorithm.averages


class System:
    """The moments of a run on samples with the given counts.

    With a `swap`, the counts are those of the n - 1 points that the coupled runs share.
    """

    def __init__(
        self,
        problem: QuadraticProblem,
        run: ExactRun,
        counts: Any,
        numerics: Numerics,
        swap: Swap | None = None,
    ) -> None:
        self._problem, self._run, self._numerics, self._swap = problem, run, numerics, swap
        self._forms = numerics.lift(problem.forms)
        self._d = d = len(problem.start)
        self._block = d + 1 if swap is None else 2 * d + 1
        self._size = state_size(problem, run, swap is not None)
        self._last = np.arange(d) if swap is None else np.arange(d + 1, 2 * d + 1)
        self.iterate = np.arange(d + 1)
        # Where the output lies in x, followed by the constant 1.
        self.output = np.append(np.arange(-d, 0) if run.algorithm.averages else self._last, d)
        counts = numerics.lift(counts)
        pairs = run.n * (run.n - 1)
        others = counts[:, None, :] - np.eye(counts.shape[1], dtype=counts.dtype)
        self._pair_chances = counts[:, :, None] * others / numerics.number(pairs)
        self._partner_chances = counts / numerics.number(pairs)
        self.empirical_form = _mix(self._pair_chances, self._forms)
        extra = None
        if swap is not None:
            both_ways = self._forms + self._forms.swapaxes(0, 1)
            old, new = both_ways[swap[0]], both_ways[swap[1]]
            self.empirical_form += _mix(self._partner_chances, old)
            extra = _mix(self._partner_chances, new - old)
        self._full_gradient = self._gradient(self.empirical_form, extra)

    def moments(self, steps: int, part: NDArray[np.intp]) -> Numbers:
        """E[x x'] after `steps` updates, for the entries `part` of x."""
        packed = self._numerics.advance(self._change(), self._first(), steps)
        return packed[:, _places(self._size)[part[:, None], part]]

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
        first = self._problem.first_state
        state = _pad(self._numerics.lift(first), self._size - len(first))
        for k, multiple in enumerate(self._run.update.start[1:], 1):
            state[k * self._block :][: self._d] = self._numerics.lift(first[:-1] * multiple)
        rows, columns = _triangle(self._size)
        return (state[rows] * state[columns])[None].repeat(len(self.empirical_form), 0)

    def _change(self) -> Numbers:
        """E[(I + B) X (I + B)'] - X, as a matrix that acts on the upper triangle of X."""
        dtype, size, places = self._forms.dtype, self._size, _places(self._size)
        rows, columns = _triangle(size)
        mean = np.zeros((len(self.empirical_form), size, size), dtype)
        change = np.zeros((len(mean), len(rows), len(rows)), dtype)
        for chance, update in self._updates():
            weighted = update * np.asarray(chance).reshape(-1, 1, 1)
            mean += weighted
            # An update of one coordinate leaves most rows of B at zero.
            moved = ~(update == 0).all(axis=(0, 2))
            (live,) = (moved[rows] & moved[columns]).nonzero()
            products = (
                weighted.take(rows[live], 1)[..., None] * update.take(columns[live], 1)[:, :, None]
            )
            change[:, live] += _fold(products)
        every = np.arange(len(rows))[:, None]
        change[:, every, places[columns]] += mean[:, rows]
        change[:, every, places[rows]] += mean[:, columns]
        return change

    def _updates(self) -> Iterator[tuple[Any, Numbers]]:
        """Each outcome of the draws that moves x: its chance, and its matrix B."""
        step, block, number = self._run.update, self._block, self._numerics.number
        vectors, at_rest = len(step.start), self._at_rest()
        moves_at_rest = at_rest.any()
        # Most gradients are taken at the iterate, which is the first block as it stands.
        points = [None if call.at == {0: 1} else self._point(call.at) for call in step.calls]
        for drawn in product(*map(self._outcomes, self._run.algorithm.picks)):
            gradients: dict[int, Numbers] = {}
            for index, (call, point) in enumerate(zip(step.calls, points, strict=True), vectors):
                gradient = self._full_gradient if call.on is None else drawn[call.on][1]
                if call.along is not None:
                    if (mask := drawn[call.along][1]) is None:
                        continue
                    gradient = gradient * mask
                if point is not None:
                    gradient = gradient @ self._plus(point, call.at, gradients)
                gradients[index] = gradient
            if gradients or moves_at_rest:
                update = at_rest[None].repeat(len(self.empirical_form), 0)
                for k, terms in enumerate(step.state):
                    _add(update[:, k * block : (k + 1) * block], terms, gradients, number)
                yield math.prod(chance for chance, _ in drawn), update

    def _plus(self, point: Numbers, terms: Terms, gradients: dict[int, Numbers]) -> Numbers:
        points = point[None].repeat(len(self.empirical_form), 0)
        _add(points, terms, gradients, self._numerics.number)
        return points

    def _at_rest(self) -> Numbers:
        """B where every gradient is zero."""
        step, block = self._run.update, self._block
        update = np.zeros((self._size, self._size), self._forms.dtype)
        for k, terms in enumerate(step.state):
            change = terms | {k: terms.get(k, fmpq(0)) - 1}
            update[k * block : (k + 1) * block] = self._combination(change, 0)
        if self._run.algorithm.averages:
            update[self.output[:-1], self._last] = 1 / self._numerics.number(self._run.steps)
        return update

    def _point(self, terms: Terms) -> Numbers:
        """The block at which a gradient is taken, but for its terms in earlier gradients."""
        point = self._combination(terms, 1)
        point[self._d, self._d] = 1
        return point

    def _combination(self, terms: Terms, multiple: int) -> Numbers:
        """The terms in the state, less `multiple` w*, as a map from x to a block."""
        step, d, block = self._run.update, self._d, self._block
        matrix = np.zeros((block, self._size), self._forms.dtype)
        for k in range(len(step.start)):
            if terms.get(k):
                rows = np.delete(np.arange(block), d)
                matrix[rows, k * block + rows] = self._numerics.number(terms[k])
        if drift := step.drift(terms, multiple):  # x holds the state less start(w*)
            matrix[:d, d] = self._numerics.lift(self._problem.best * drift)
        return matrix

    def _gradient(self, forms: Numbers, extra: Numbers | None = None) -> Numbers:
        """The gradients of losses, as maps of a block. The coupled run's losses add `extra`."""
        d = self._d
        maps = np.zeros((*forms.shape[:-2], self._block, self._block), forms.dtype)
        maps[..., :d, : d + 1] = forms[..., :d, :]
        if self._swap is not None:
            maps[..., d + 1 :, d + 1 :] = forms[..., :d, :d]
        if extra is not None:
            maps[..., d + 1 :, : d + 1] = extra[..., :d, :]
            maps[..., d + 1 :, d + 1 :] += extra[..., :d, :d]
        return maps

    def _outcomes(self, pick: Pick) -> list[Outcome]:
        """Examples count only by their kind, and idle coordinates as one, whose mask is None."""
        number = self._numerics.number
        if isinstance(pick, Coordinate):
            each = 1 / number(self._problem.dimension)
            masks = np.eye(self._d, self._block, dtype=self._forms.dtype)
            masks[:, self._last] = masks[:, : self._d]
            idle = [(each * self._problem.idle, None)] if self._problem.idle else []
            return [*((each, mask[:, None]) for mask in masks), *idle]
        single = list(self._points() if isinstance(pick, Points) else self._pairs())
        if (batch := number(pick.width // 2)) == 1:
            return single
        # B is affine in the batch's mean gradient. That has the mean and the covariance of this
        # mixture: one draw with chance 1 / batch, and otherwise the full gradient.
        return [*((p / batch, x) for p, x in single), ((batch - 1) / batch, self._full_gradient)]

    def _pairs(self) -> Iterator[Outcome]:
        gradients = self._gradient(self._forms)
        for a, b in product(range(len(gradients)), repeat=2):
            yield self._pair_chances[:, a, b], gradients[a, b]
        if self._swap is not None:
            old, new = self._swap
            for side in (self._forms, self._forms.swapaxes(0, 1)):
                gradients = self._gradient(side[old], side[new] - side[old])
                yield from zip(self._partner_chances.T, gradients, strict=True)

    def _points(self) -> Iterator[Outcome]:
        forms, n = np.einsum("aaij->aij", self._forms), self._run.n
        yield from zip(self._partner_chances.T * (n - 1), self._gradient(forms), strict=True)
        if self._swap is not None:
            old, new = forms[self._swap[0]], forms[self._swap[1]]
            yield 1 / self._numerics.number(n), self._gradient(old, new - old)


def _add(blocks: Numbers, terms: Terms, gradients: dict[int, Numbers], number: Any) -> None:
    """Add the terms in these gradients, whose matrices may leave out their last columns."""
    for index, gradient in gradients.items():
        if index in terms:
            blocks[..., : gradient.shape[-1]] += gradient * number(terms[index])


def _mix(chances: Numbers, forms: Numbers) -> Numbers:
    """For each sample, the sum of the forms times their chances."""
    chances, size = chances.reshape(len(chances), -1), forms.shape[-1]
    return np.asarray(np.dot(chances, forms.reshape(-1, size**2)).reshape(-1, size, size))


def _pad(values: Numbers, *extra: int) -> Numbers:
    """Zeros at the end of each axis. Those of `np.pad` are of a type that no ball accepts."""
    padded = np.zeros(tuple(map(add, values.shape, extra)), values.dtype)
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
    size = coefficients.shape[-1]
    (rows, columns), flat = _triangle(size), coefficients.reshape(*coefficients.shape[:-2], size**2)
    upper, lower = flat.take(rows * size + columns, -1), flat.take(columns * size + rows, -1)
    return np.asarray(np.add(upper, lower, out=upper, where=rows != columns))
