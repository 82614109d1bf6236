"""The definitions, pair by pair in NumPy: what the kernels are tested against.

It also serves a loss that cannot be compiled, and an algorithm that has no kernel.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from boundkit.algorithms import Algorithm
from boundkit.algorithms.base import State
from boundkit.engine.plan import LARGEST_WEIGHT, Ints, Paths, Plan
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import Matrix, dense
from boundkit.terms import Floats, InputError

_CHUNK = 2**18  # numbers in one array of pairs


def risk(
    problem: Problem, X: Matrix, y: Floats, w: Floats, weights: Floats, n: int | None
) -> tuple[float, Floats]:
    """The risk and its gradient.

    It is F_S where row a occurs weights[a] times among n examples; or, if n is None, the F of the
    population with these probabilities, in which a row is also paired with itself.
    """
    value, gradient = 0.0, np.zeros(len(w))
    for rows in _slices(len(y), X.shape[1] if problem.task is Task.METRIC else 1):
        pairs = np.outer(weights[rows], weights)
        if n is not None:
            pairs[:, rows] -= np.diag(weights[rows])
            pairs /= n * (n - 1)
        part, slope = _pairs(problem, X, y, w, rows, pairs)
        value, gradient = value + part, gradient + slope
    return value + problem.ridge / 2 * float(w @ w), gradient + problem.ridge * w


def _slices(count: int, width: int) -> Iterator[slice]:
    size = max(1, _CHUNK // (count * width))
    return (slice(start, start + size) for start in range(0, count, size))


def _pairs(
    problem: Problem, X: Matrix, y: Floats, w: Floats, rows: slice, weights: Floats
) -> tuple[float, Floats]:
    """The weighted sum of f(w; z, z') over z in `rows` and every z'."""
    loss, order = problem.loss, np.sign(y[rows, None] - y)
    if problem.task is Task.METRIC:
        differences = (dense(X[rows])[:, None] - dense(X)).reshape(-1, X.shape[1])
        tau, weights = np.where(order == 0, 1.0, -1.0).ravel(), weights.ravel()
        distances = np.sum(differences @ w.reshape(X.shape[1], -1) * differences, axis=1)
        margins = tau * (1 - distances)
        slopes = -tau * weights * loss.slopes(margins)
        return float(weights @ loss.values(margins)), (differences.T * slopes @ differences).ravel()
    scores = X @ w
    if problem.task is Task.POINTWISE:
        own, margins = weights.sum(axis=1), (y * scores)[rows]
        slopes = own * y[rows] * loss.slopes(margins)
        return float(own @ loss.values(margins)), X[rows].T @ slopes
    counted = {Task.AUC: order > 0, Task.RANKING: order != 0}[problem.task] & (weights > 0)
    margins = (order * (scores[rows, None] - scores))[counted]
    slopes = np.zeros(weights.shape)
    slopes[counted] = (weights * order)[counted] * loss.slopes(margins)
    gradient = X[rows].T @ slopes.sum(axis=1) - X.T @ slopes.sum(axis=0)
    return float(weights[counted] @ loss.values(margins)), gradient


def paths(problem: Problem, X: Matrix, y: Floats, algorithm: Algorithm, plan: Plan) -> Paths:
    """The reference loop: the algorithm's own `step`, on arrays."""
    runs, dimension = len(plan.trial), problem.dimension(X.shape[1])
    last, mean = np.zeros((2, runs, len(plan.stops), dimension))
    halted = np.zeros(runs, np.bool_)
    for run, trial in enumerate(plan.trial):
        gradient = partial(_gradient, problem, X, y, plan.sample(run))
        state = _checked(algorithm.start(np.zeros(dimension)), dimension)
        total, done = np.zeros(dimension), 0
        for at, stop in enumerate(plan.stops):
            for eta, row in zip(plan.etas[done:stop], plan.draws[trial, done:stop], strict=True):
                total += state[0]
                if not halted[run]:
                    moved = algorithm.step(state, algorithm.split(row), gradient, eta)
                    halted[run] = not abs(_checked(moved, dimension)[0]).max() <= LARGEST_WEIGHT
                    state = state if halted[run] else moved
            last[run, at], mean[run, at], done = state[0], total / max(stop, 1), stop
    return Paths(last, mean if algorithm.averages else last, halted)


def _checked(state: State, dimension: int) -> State:
    """The state, locked: a change in place would mean another thing to each engine."""
    if not (isinstance(state, tuple) and state and np.shape(state[0]) == (dimension,)):
        raise InputError("an algorithm's state must be a tuple that begins with the iterate")
    for part in state:
        if isinstance(part, np.ndarray):
            part.flags.writeable = False
    return state


def _gradient(
    problem: Problem,
    X: Matrix,
    y: Floats,
    members: Ints,
    w: Floats,
    *,
    on: Ints | None = None,
    along: Ints | None = None,
) -> Floats:
    if on is None:
        weights = np.bincount(members, minlength=len(y)).astype(np.float64)
        slope = risk(problem, X, y, w, weights, len(members))[1]
    else:
        rows, labels = dense(X[members[on]]), y[members[on]]
        pairs = zip(rows[::2], labels[::2], rows[1::2], labels[1::2], strict=True)
        slope = np.mean([problem.pair_loss(w, *pair)[1] for pair in pairs], axis=0)
    if along is None:
        return slope
    partial_slope = np.zeros(len(w))
    partial_slope[along] = slope[along]
    return partial_slope
