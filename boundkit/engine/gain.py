"""How much training lowers the risk on a data set, measured at a bounded cost."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from boundkit.algorithms import GD, RCD, SGD, Algorithm, PointwiseSGD, among
from boundkit.engine.minimise import minimise
from boundkit.engine.objective import Objective
from boundkit.engine.runs import Training, run
from boundkit.problems.losses import LOSSES
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import examples
from boundkit.terms import Assumption, Floats, real, whole

# Work is counted in visits to one row or one pair, not in seconds, so that a result repeats.
_WORK = 1e9  # about a second
_FEWEST_STEPS = 1000  # rows are left out sooner than do fewer updates than this
_MOST_COORDINATES = 2_000_000
_CLOSE = 1e-4


@dataclass(frozen=True)
class Gain:
    """How far the empirical risk of the data falls below `start`, its value at w = 0.

    trained: the fall in one seeded run of `steps` updates; None if it diverged. `steps` is below
        the T that was asked for where T would cost too much.
    most: an upper bound on the fall for any model (within the radius, when there is no ridge);
        `most_reached` says that a model was found within 0.01% of it.
    rows: how many rows were used; a random part of the data where all would cost too much.
    """

    start: float
    trained: float | None
    steps: int
    most: float
    most_reached: bool
    rows: int


def measure_gain(
    problem: Problem,
    X: Any,
    y: Floats,
    algorithm: str | Algorithm,
    T: int,
    eta: float,
    radius: float | None,
) -> Gain | None:
    """Train on the data, for a few seconds at most; None if the model is too large for that."""
    known = problem.unit_constants(X.shape[1])
    dimension, sigma = known.dimension, known.sigma
    T, eta = whole("T", T), real("eta", eta, above=0)
    radius = None if radius is None or sigma else real("radius", radius, least=0)
    if dimension > _MOST_COORDINATES:
        return None
    X, y = examples(X, y, problem.task)
    X, y = _affordable_rows(problem, X, y)
    objective = Objective(problem, X, y)
    step, gradient = _costs(problem, X, y)
    costs = {RCD(): step, GD(): gradient, SGD(): 100 + dimension, PointwiseSGD(): 100 + dimension}
    method = among(algorithm, costs)
    steps = min(T, max(1, int(_WORK / costs[method])))
    trained = run(objective, Training.of(method, eta, steps))
    start, low, high = _least_risk(objective, radius, sigma, max(10, int(_WORK / gradient)))
    fall = None if trained.diverged else start - trained.risk
    return Gain(start, fall, steps, start - low, high - low <= _CLOSE * (start - low), len(y))


def _costs(problem: Problem, X: Any, y: Floats) -> tuple[float, float]:
    """The work of one coordinate update, and of one risk with its gradient."""
    n, features = X.shape
    entries = X.nnz if sparse.issparse(X) else X.size
    grades = len(np.unique(y))
    by_pairs = problem.task is Task.METRIC or problem.loss not in LOSSES.values()
    step = 200 + (n * n if by_pairs else n * min(grades, n))
    metric = n * features * (n + features) / 8 if problem.task is Task.METRIC else 0
    return step, 20_000 + 10 * step + entries / 4 + metric + 30 * problem.dimension(features)


def _affordable_rows(problem: Problem, X: Any, y: Floats) -> tuple[Any, Floats]:
    rng = np.random.default_rng(0)
    while len(y) > 100 and _costs(problem, X, y)[0] * _FEWEST_STEPS > _WORK:
        # Four rows in five, taken evenly from the labels' order so that no class is lost.
        order = np.lexsort((rng.random(len(y)), y))
        kept = order[np.linspace(0, len(y) - 1, len(y) * 4 // 5).astype(int)]
        X, y = X[kept], y[kept]
    return X, y


class _Enough(Exception):
    """Stops the minimiser."""


def _least_risk(
    objective: Objective, radius: float | None, sigma: float, evaluations: int
) -> tuple[float, float, float]:
    """F_S(0), and lower and upper bounds on the least F_S that hold wherever the search ends."""
    n = len(objective.y)
    weights, which = np.ones((1, n)), np.zeros(1, np.int64)
    start = objective.risk(np.zeros(objective.dimension), weights[0], n)
    low, high = 0.0, start
    if Assumption.CONVEX not in objective.problem.assumptions:
        return start, low, high

    def function(w: Floats) -> tuple[float, Floats]:
        nonlocal low, high, evaluations
        values, gradients = objective.gradients(w[None], weights, which, n)
        value, gradient = float(values[0]), gradients[0]
        # The risk lies above its tangent at w, and with a ridge above a parabola on that tangent.
        if sigma:
            low = max(low, value - float(gradient @ gradient) / (2 * sigma))
        elif radius is not None:
            low = max(low, value - float(gradient @ w + radius * np.linalg.norm(gradient)))
        # By convexity the point where the ray to w leaves the ball is at most this bad.
        inside = 1.0 if radius is None else radius / max(radius, float(np.linalg.norm(w)), 1e-300)
        high = min(high, inside * value + (1 - inside) * start)
        evaluations -= 1
        if evaluations <= 0 or high - low <= _CLOSE * (start - low):
            raise _Enough
        return value, gradient

    with suppress(_Enough):
        minimise(function, objective.dimension, radius)
    return start, min(low, high), high
