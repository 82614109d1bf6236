"""Training in two stages: on the columns as they are, and then on whitened ones.

Among correlated columns the gradient can sink below its noise while a direction of small variance
still holds much to learn. Whitening shows such a direction, so the rule is applied again there.
"""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
from scipy import sparse

from boundkit.engine.noise import NoiseMeter, NoisyGradient
from boundkit.engine.pair_sums import FEW_GRADES
from boundkit.engine.plan import Ints
from boundkit.engine.stopping import Progress, Stop, descend, reason_to_stop
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import Matrix, compact, dense, near_origin, squared_norms
from boundkit.terms import Floats, InputError

MOST_PAIRED = 128  # rows in a group, where every pair has to be visited
_FEWEST_PAIRED = 32
_METRIC_PAIRS = 2**21  # enough for a metric: on many rows its groups shrink towards so many pairs
_NODES = 4  # risks and slopes to about three digits
_FIRST_STAGE = 15  # steps at most, if a second follows
_ROWS_TO_A_COLUMN = 5  # with fewer, whitening magnifies little but noise
_MOST_WHITENED = 1024  # columns
_MOST_MADE_DENSE = 2**22  # entries
_FLOOR = 1e-3  # of the mean variance, added to each before whitening


@dataclass(frozen=True)
class _Stage:
    problem: Problem
    X: Matrix  # centred within groups, if it is dense
    y: Floats
    groups: Ints | None
    ridges: Floats | float  # of each coordinate
    spread: float  # the variance that sets the first step

    def run(self, w: Floats, steps: int, rows: list[tuple[float, ...]]) -> tuple[Floats, Stop]:
        """Add to `rows` of `Progress`. The first stage takes a step before it may stop."""
        problem, n, metric = self.problem, len(self.y), self.problem.task is Task.METRIC
        meter = NoiseMeter(Problem(problem.task, problem.loss), self.X, self.y, self.groups, _NODES)

        def measure(w: Floats) -> NoisyGradient:
            found, pull = meter(w), self.ridges * w
            risk = found.risk + float(pull @ w) / 2
            return NoisyGradient(risk, found.gradient + pull, found.rho_squared)

        reach = (2 * self.spread) ** (2 if metric else 1)
        paid = 1 if metric else problem.risk_start(self.y) / problem.loss.values(np.zeros(1))[0]
        smoothness = (problem.loss.smoothness or 0) * reach * paid + np.max(self.ridges)
        iterates = descend(measure, w, 1 / (smoothness or 1), _semidefinite if metric else None)
        second, done = bool(rows), rows[-1][0] if rows else 0
        for step, (w, found) in enumerate(islice(iterates, steps + 1)):
            size = float(found.gradient @ found.gradient)
            rows.append((done + step, found.risk, size, n * found.rho_squared, second))
            if (step or second or not size) and (stop := reason_to_stop(found, n, rows[0][1])):
                return w, stop
        return w, Stop.LIMIT if step == steps else Stop.STALLED


def train(
    problem: Problem, X: Matrix, y: Floats, queries: Ints | None, steps: int
) -> tuple[Floats, Stop, Progress]:
    """The model, flattened; why training stopped; and its path."""
    (n, d), metric = X.shape, problem.task is Task.METRIC
    groups = _groups(y, queries, metric)
    small = not sparse.issparse(X) or n * d <= max(_MOST_MADE_DENSE, 4 * X.nnz)
    whiten = small and d <= min(n / _ROWS_TO_A_COLUMN, _MOST_WHITENED)
    if whiten or metric or not sparse.issparse(X := compact(X)):
        X = _centred(dense(X), queries)
        spread = float(squared_norms(X).mean())
    else:
        X = near_origin(X)
        spread = max(0, float(squared_norms(X).mean() - np.sum(X.mean(axis=0) ** 2)))
    rows: list[tuple[float, ...]] = []
    first = _Stage(problem, X, y, groups, problem.ridge, spread)
    start = np.eye(d).ravel() / (2 * spread or 1) if metric else np.zeros(d)
    w, stop = first.run(start, min(steps, _FIRST_STAGE) if whiten else steps, rows)
    if whiten and spread and stop is not Stop.SEPARATED:
        variances, axes = np.linalg.eigh(X.T @ X / n)
        scales = np.sqrt(variances + _FLOOR * spread / d + problem.ridge ** (0.5 if metric else 1))
        white = X @ (axes / scales)
        sizes = np.outer(scales, scales).ravel() if metric else scales
        second = replace(first, X=white, ridges=problem.ridge / sizes**2, spread=d if metric else 1)
        w = _mapped((axes * scales).T, w, metric)
        w, stop = second.run(w, steps - int(rows[-1][0]), rows)
        w = _mapped(axes / scales, w, metric)
    counts, risk, gradient, noise, whitened = np.transpose(rows)
    return w, stop, Progress(counts.astype(np.int64), risk, gradient, noise, whitened > 0)


def _mapped(matrix: Floats, w: Floats, metric: bool) -> Floats:
    return np.ravel(matrix @ w.reshape(matrix.shape) @ matrix.T) if metric else matrix @ w


def _semidefinite(w: Floats) -> Floats:
    values, vectors = np.linalg.eigh(w.reshape(round(len(w) ** 0.5), -1))
    return np.ravel(vectors * np.maximum(values, 0) @ vectors.T)


def _centred(X: Floats, queries: Ints | None) -> Floats:
    if queries is None:
        return np.asarray(X - X.mean(axis=0))
    members = sparse.csr_array((np.ones(len(X)), (queries, np.arange(len(X)))))
    return np.asarray(X - (members @ X / np.bincount(queries)[:, None])[queries])


def _groups(y: Floats, queries: Ints | None, metric: bool) -> Ints | None:
    """The queries, cut up if the cost of a step would be quadratic in their size.

    Rows are dealt out in the order of their labels, four at a time, so that each part has the whole
    range of labels, and a small class still meets itself.
    """
    if not metric and queries is None and len(np.unique(y)) <= FEW_GRADES:
        return None
    queries = np.zeros(len(y), np.int64) if queries is None else queries
    order, sizes = np.lexsort((y, queries)), np.bincount(queries)
    owners = queries[order]
    grades = np.bincount(owners[1:], (np.diff(y[order]) > 0) & (np.diff(owners) == 0), len(sizes))
    if not grades.any():
        raise InputError("no query in `qid` has two different labels, so there is no pair to order")
    enough = 2 * _METRIC_PAIRS // len(y) if metric else MOST_PAIRED
    most = np.clip(enough, _FEWEST_PAIRED, MOST_PAIRED)
    parts = np.where(metric | (grades >= FEW_GRADES), -(-sizes // most), 1)
    groups = np.empty_like(order)
    groups[order] = (np.cumsum(parts) - parts)[owners] + np.arange(len(y)) // 4 % parts[owners]
    return groups
