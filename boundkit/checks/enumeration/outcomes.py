"""Every outcome of a tiny problem, with its chance, and the algorithm's run on each.

It shares only the algorithms with the engine: the unknowns need single pairs' gradients and two
replacements.
"""

import math
from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Expr

from boundkit.checks.enumeration.problems import Case
from boundkit.terms import Floats, InputError
from boundkit.theory.proofs import dot, facts

Indices = NDArray[np.int64]
Values = dict[Expr, Any]

MOST_OUTCOMES = 10**6
_KINDS = np.eye(2)  # row z marks a point of kind z
_PAIRS = np.eye(4).reshape(2, 2, 2, 2)
_FIRST_DRAW = 5  # its axis


def pair_weights(ones: Indices, size: int, n: int) -> Floats:
    """What each kind of ordered pair weighs in F_S, among `size` of its n points."""
    counts = np.stack([size - ones, ones], axis=-1)
    return np.asarray(counts[..., None] * (counts[..., None, :] - _KINDS) / (n * (n - 1)))


def pair(first: Indices | int, second: Indices | int) -> Floats:
    """The weights of the loss of one pair."""
    return np.asarray(_PAIRS[first, second])


def replaced(x: Floats, point: int = 0) -> Floats:
    """What x is on S_i, or with `point` = 1 on S_j: that point and its fresh copy change places."""
    return x.swapaxes(point, point + 2)


class Outcomes:
    """An array has an axis for z_i, z_j, their fresh copies, the other points, and each draw.

    The axis has the length 1 if the array does not depend on it. The algorithms treat all positions
    alike. So i and j are the first two, and the other points are sorted, which leaves only their
    count of ones.
    """

    def __init__(self, case: Case) -> None:
        self.case = case
        self.problem, self.algorithm, self.n = problem, algorithm, n = case[:3]
        if algorithm not in facts.ALGORITHMS:
            raise InputError(f"the unknowns of a certificate are not defined for {algorithm}")
        self.steps = np.array(case.steps) / problem.smoothness
        chances, rows = map(np.array, zip(*algorithm.outcomes(n, problem.dimension), strict=True))
        shape = [2] * 4 + [n - 1] + [len(rows)] * len(case.steps)
        if math.prod(shape) > MOST_OUTCOMES:
            raise InputError(f"{algorithm} has too many outcomes on {n} points")
        axes = np.indices(shape, sparse=True)
        self.z_i, self.z_j, _, _, self._others = axes[:_FIRST_DRAW]
        self.ones = self.z_i + self.z_j + self._others
        self._draws = [algorithm.split(rows[x]) for x in axes[_FIRST_DRAW:]]
        p = problem.chance
        binomial = [math.comb(n - 2, m) * p**m * (1 - p) ** (n - 2 - m) for m in range(n - 1)]
        along = [[1 - p, p]] * 4 + [binomial] + [chances] * len(case.steps)
        self._chances = [np.take(x, axis) for x, axis in zip(along, axes, strict=True)]
        self.empirical = pair_weights(self.ones, n, n)
        self.both_orders = (pair(self.z_i, self.z_j) + pair(self.z_j, self.z_i)) / 2
        self.start = np.full(problem.dimension, 0.5)
        self.path = self.run(self.empirical)
        self.output = self.output_of(self.path)

    def run(self, descended: Floats) -> list[Floats]:
        """The iterates. An update that draws no points descends the risk with these weights."""

        def gradient(w: Floats, *, on: Any = None, along: Any = None) -> Floats:
            whole = self.problem.gradient(w, descended if on is None else self.weights(on))
            return whole if along is None else whole * (np.arange(len(self.start)) == along)

        states = [self.algorithm.start(np.array(self.start, ndmin=self.ones.ndim + 1))]
        for size, draw in zip(self.steps, self._draws, strict=True):
            states.append(self.algorithm.step(states[-1], draw, gradient, size))
        return [state[0] for state in states]

    def output_of(self, path: list[Floats]) -> Floats:
        return np.asarray(sum(path[:-1]) / len(self.steps)) if self.algorithm.averages else path[-1]

    def positions(self, time: int) -> Indices | None:
        """Those of the pair that is drawn after `time` updates; None if F_S is descended.

        The last draw is used again after the last update. No fact takes it to be independent.
        """
        draw = self._draws[min(time, len(self._draws) - 1)]
        return draw[0] if self.algorithm.stochastic else None

    def weights(self, positions: Indices | None) -> Floats:
        """Those of the loss of the pair at these positions, or of F_S."""
        if positions is None:
            return self.empirical
        kinds = (
            np.where(x < 2, np.where(x == 0, self.z_i, self.z_j), x - 2 < self._others)
            for x in np.moveaxis(positions, -1, 0)
        )
        return pair(*kinds)

    def chances(self, shape: Sequence[int]) -> Floats:
        """Of the entries of an array of this shape."""
        used = (self._chances[axis] for axis, length in enumerate(shape) if length > 1)
        return np.asarray(math.prod(used))

    def mean(self, x: Floats) -> float:
        return float(np.sum(self.chances(x.shape) * x))

    def over_draws(self, x: Floats) -> Floats:
        """The mean, given the samples."""
        weights = self.chances([1] * _FIRST_DRAW + list(x.shape[_FIRST_DRAW:]))
        return np.asarray((weights * x).sum(tuple(range(_FIRST_DRAW, x.ndim)), keepdims=True))

    def gram(self, vectors: dict[Expr, Floats], *times: int) -> Values:
        """Each inner product of these vectors, at the given times or else at every time."""
        names, arrays = list(vectors), np.array(np.broadcast_arrays(*vectors.values()))
        roots = np.sqrt(self.chances(arrays.shape[1:-1]))
        rows = (roots[..., None] * arrays).reshape(len(names), -1)
        products = (rows @ rows.T).tolist()
        return {
            dot(names[i], names[j], time): products[i][j]
            for i, j in combinations_with_replacement(range(len(names)), 2)
            for time in times or range(len(self.steps))
        }
