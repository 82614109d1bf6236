"""One update as a random linear map x -> x + Bx, and what it does to the moments E[x x'].

Every array runs over samples along its first axis. The state x begins with a block: (w - w*, 1),
and then the coupled run's difference from w if there is one. Each further vector of the algorithm's
state has a like block, with 0 for the 1. Last comes the running mean, if the output is an average.
"""

from functools import cache
from typing import Any

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from boundkit.algorithms import Coordinate, Pick, Points
from boundkit.engine.exact.arithmetic import Numbers, identity
from boundkit.engine.exact.linear import Terms, combination
from boundkit.engine.exact.quadratic import QuadraticProblem
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.samples import Samples


def state_size(problem: QuadraticProblem, run: ExactRun, coupled: bool) -> int:
    d = len(problem.start)
    return (1 + d * (1 + coupled)) * len(run.update.start) + d * run.algorithm.averages


class System:
    """The moments of a run, or of two coupled runs, on each of the samples."""

    def __init__(self, problem: QuadraticProblem, run: ExactRun, samples: Samples) -> None:
        self._problem, self._run, self._samples = problem, run, samples
        self._numerics = samples.numerics
        self._forms = self._numerics.lift(problem.forms)
        self._d = d = len(problem.start)
        self._block = 2 * d + 1 if samples.own else d + 1
        self._size = state_size(problem, run, bool(samples.own))
        self._last = slice(d + 1, 2 * d + 1) if samples.own else slice(d)
        self._output = slice(-d, None) if run.algorithm.averages else self._last
        self._full_gradient = self._mean(self._gradients(samples.pairs.kinds))

    def distance(self) -> Numbers:
        """E|A(S) - A(S')|^2, of coupled runs."""
        packed = self._numerics.advance(self._change(), self._first(), self._run.steps)
        return np.asarray(packed[:, _places(self._size).diagonal()[self._output]].sum(axis=1))

    def risks(self, rate: Any) -> tuple[Numbers, Numbers, Numbers, Numbers]:
        """The output's risk, gap and excess risk; and the sum of (1 - rate)^(T-j) F_S(w_j).

        The sum, over j = 1 .. T, is carried as one more moment.
        """
        d, places, numerics = self._d, _places(self._size), self._numerics
        sample = self._mean(self._forms[self._samples.pairs.kinds[:, 0]])
        change = self._change()
        carried = numerics.zeros(len(change), len(change[0]) + 1, len(change[0]) + 1)
        carried[:, :-1, :-1] = change
        carried[:, -1, places[: d + 1, : d + 1]] = sample  # an entry off the diagonal counts twice
        carried[:, -1, : d + 1] /= 2
        carried[:, -1, -1] = -rate
        packed = numerics.advance(carried, numerics.lift([*self._first(), 0]), self._run.steps)
        output = np.array([*range(self._size)[self._output], d])
        halves = packed[:, places[output[:, None], output]] / 2
        population = numerics.lift(self._problem.population_form)
        risk = (halves * sample).sum(axis=(1, 2))
        gap = (halves * (population - sample)).sum(axis=(1, 2))
        excess = (halves[:, :d, :d] * population[:d, :d]).sum(axis=(1, 2))
        return risk, gap, excess, packed[:, -1]

    def _mean(self, parts: Numbers) -> Numbers:
        """Over the pairs of each sample, of matrices that are given for each kind of pair."""
        chances, flat = self._samples.pairs.chances.T, parts.reshape(1, len(parts), -1)
        return self._numerics.product(chances[None], flat).reshape(-1, *parts.shape[1:])

    def _first(self) -> Numbers:
        offset, state = self._problem.first_offset, [fmpq(0)] * self._size
        for k, multiple in enumerate(self._run.update.start):
            state[k * self._block : k * self._block + self._d] = (multiple * x for x in offset)
        state[self._d] = fmpq(1)
        first, (rows, columns) = self._numerics.lift(state), _triangle(self._size)
        return np.asarray(first[rows] * first[columns])

    def _change(self) -> Numbers:
        """E[B X B'] + E[B] X + X E[B]', as a matrix that acts on the upper triangle of X."""
        chances, updates = self._updates()
        size, count = self._size, len(chances)
        # Each of those terms is a product left X right', so their sum is one of matrices.
        left, right = np.empty((2, count + 2, *updates.shape[1:]), updates.dtype)
        left[:count], right[:count] = chances[:, :, None] * updates, updates
        left[-2] = right[-1] = left[:count].sum(axis=0)
        left[-1] = right[-2] = identity(size, updates.dtype).ravel()
        products = self._numerics.product(left.transpose(1, 2, 0), right.transpose(1, 0, 2))
        products, (straight, crossed) = products.reshape(len(products), -1), _packing(size)
        change = products.take(straight, axis=1)
        change[:, :, size:] += products.take(crossed, axis=1)
        return change

    def _updates(self) -> tuple[Numbers, Numbers]:
        """For each outcome of the draws and each sample: the chance, and the entries of B."""
        step, block, d, numerics = self._run.update, self._block, self._d, self._numerics
        chances, drawn = numerics.zeros(len(self._samples)) + 1, []
        for k, pick in enumerate(self._run.algorithm.picks):
            own_axis = (slice(None), *[None] * k)
            own_chances, values = self._outcomes(pick)
            chances = chances * own_chances[own_axis]
            drawn.append(values[own_axis])
        # Each vector is a map from x to a block, which has 0 for the 1.
        entries, one = _selectors(self._size, block, d, numerics.dtype)
        vectors = [entries[k * block :][:block] for k in range(len(step.start))]

        def value(terms: Terms, multiple: fmpq | int) -> Numbers:
            """The terms, less `multiple` w*. x holds the state less start(w*)."""
            total = combination(terms, vectors, numerics.number)
            if drift := step.drift(terms, multiple):
                total = total.copy()
                total[..., :d, d] += numerics.lift([drift * w for w in self._problem.best])
            return total

        for call in step.calls:
            gradient = self._full_gradient if call.on is None else drawn[call.on]
            gradient = gradient @ (value(call.at, 1) + one)
            vectors.append(gradient if call.along is None else gradient * drawn[call.along])
        updates = numerics.zeros(*chances.shape, self._size, self._size)
        for k, terms in enumerate(step.state):
            change = terms | {k: terms.get(k, fmpq(0)) - 1}
            updates[..., k * block : (k + 1) * block, :] = value(change, 0)
        if self._run.algorithm.averages:
            updates[..., -d:, :] = entries[self._last] / numerics.number(self._run.steps)
        chances = chances.reshape(-1, chances.shape[-1])
        return chances, updates.reshape(*chances.shape, -1)

    def _gradients(self, kinds: NDArray[np.intp]) -> Numbers:
        """Those of the losses that the runs have, as maps of a block."""
        d, slopes = self._d, self._forms[kinds, : self._d]
        maps = self._numerics.zeros(len(kinds), self._block, self._block)
        maps[:, :d, : d + 1] = slopes[:, 0]
        if self._samples.own:
            maps[:, d + 1 :, : d + 1] = slopes[:, 1] - slopes[:, 0]
            maps[:, d + 1 :, d + 1 :] = slopes[:, 1, :, :d]
        return maps

    def _outcomes(self, pick: Pick) -> tuple[Numbers, Numbers]:
        """By outcome and sample: the chance, and the gradient's map or the coordinate's mask."""
        numerics, problem, d = self._numerics, self._problem, self._d
        if isinstance(pick, Coordinate):  # the idle ones count as one, with a mask of zeros
            ways = numerics.lift([1] * d + [problem.idle] * bool(problem.idle))
            masks = numerics.zeros(len(ways), 1, self._block, 1)
            masks[:d, 0, :d, 0] = masks[:d, 0, self._last, 0] = identity(d, numerics.dtype)
            return ways[:, None] / numerics.number(problem.dimension), masks
        chances, kinds = self._samples.points if isinstance(pick, Points) else self._samples.pairs
        gradients = self._gradients(kinds)[:, None]
        if (batch := numerics.number(pick.width // 2)) == 1:
            return chances, gradients
        # B is affine in the batch's mean gradient. That has the mean and the covariance of this
        # mixture: one draw with chance 1 / batch, and otherwise the full gradient.
        full = self._full_gradient
        chances = np.concatenate([chances / batch, np.full((1, len(full)), (batch - 1) / batch)])
        return chances, np.concatenate([gradients.repeat(len(full), axis=1), full[None]])


@cache
def _selectors(size: int, block: int, d: int, dtype: Any) -> tuple[Numbers, Numbers]:
    """The map from x to x with 0 for its 1; and that from x to a block that holds just the 1."""
    entries, one = np.eye(size, dtype=dtype), np.zeros((block, size), dtype)
    entries[d, d], one[d, d] = 0, 1
    return entries, one


@cache
def _triangle(size: int) -> tuple[NDArray[np.intp], ...]:
    """The rows and the columns of a packed upper triangle, which begins with the diagonal."""
    return tuple(np.append(np.arange(size), x) for x in np.triu_indices(size, 1))


@cache
def _places(size: int) -> NDArray[np.intp]:
    """Where each entry of a symmetric matrix lies in its packed upper triangle."""
    places = np.empty((size, size), dtype=np.intp)
    rows, columns = _triangle(size)
    places[rows, columns] = places[columns, rows] = np.arange(len(rows))
    return places


@cache
def _packing(size: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """X_km adds left_ik right_jm to entry ij, and off the diagonal left_im right_jk too.

    These are the places of the two, among all the products left_ab right_cd.
    """
    k, m = _triangle(size)
    i, j, places = k[:, None], m[:, None], np.arange(size**4).reshape((size,) * 4)
    return places[i, k, j, m], places[i, m[size:], j, k[size:]]
