"""How much training lowers the risk on a data set, measured at a bounded cost."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from boundkit.algorithms import GD, RCD, SGD, Algorithm, PointwiseSGD, among
from boundkit.engine.minimise import minimise
from boundkit.engine.noise import NoiseMeter
from boundkit.engine.objective import Objective
from boundkit.engine.runs import Training, run
from boundkit.problems.losses import LOSSES
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import compact, examples
from boundkit.terms import Assumption, Floats, Schedule, real, whole

# Work is counted in visits to one row or one pair, not in seconds, so that a result repeats.
_WORK = 1e9  # about a second
_FEWEST_STEPS = 1000  # rows are left out sooner than do fewer updates than this
_MOST_COORDINATES = 2_000_000
_CLOSE = 1e-4


@dataclass(frozen=True)
class Room:
    """How far the empirical risk of the data can fall below `start`, its value at w = 0.

    found: the fall for the best model that was found (within the radius, when there is no ridge).
    most: an upper bound on the fall for any such model; `most_reached` says that `found` is within
        0.01% of it.
    noise: n^2 rho^2 at the minimiser; None if there is no ridge, or the minimiser was not reached.
    rows: how many rows were used; a random part of the data where all would cost too much.
    """

    start: float
    found: float
    most: float
    most_reached: bool
    noise: float | None
    rows: int


@dataclass(frozen=True)
class Gain(Room):
    """trained: the fall in one seeded run of `steps` updates; None if it diverged. `steps` is below
    the T that was asked for where T would cost too much.
    """

    trained: float | None
    steps: int


def measure_room(problem: Problem, X: Any, y: Floats, radius: float | None) -> Room | None:
    """Minimise the risk, for a few seconds at most; None if the model is too large for that."""
    known = problem.unit_constants(X.shape[1])
    radius = None if radius is None or known.sigma else real("radius", radius, least=0)
    if known.dimension > _MOST_COORDINATES:
        return None
    X, y = _affordable_rows(problem, X, y)
    n, evaluations = len(y), max(10, int(_WORK / _costs(problem, X, y)[1]))
    start, low, high, w = _least_risk(Objective(problem, X, y), radius, known.sigma, evaluations)
    reached, noise = high - low <= _CLOSE * (start - low), None
    if reached and known.sigma and n > 2:
        noise = n**2 * NoiseMeter(problem, X, y)(w).rho_squared
    return Room(start, start - high, start - low, reached, noise, n)


def measure_gain(
    room: Room,
    problem: Problem,
    X: Any,
    y: Floats,
    algorithm: str | Algorithm,
    T: int,
    eta: float | Floats,
    schedule: str = Schedule.CONSTANT,
) -> Gain:
    """Train on the rows that `room` was measured on, for a few seconds at most."""
    X, y = _affordable_rows(problem, X, y)
    objective, (step, gradient) = Objective(problem, X, y), _costs(problem, X, y)
    pair = 100 + objective.dimension
    costs = {RCD(): step, GD(): gradient, SGD(): pair, PointwiseSGD(): pair}
    method = among(algorithm, costs)
    steps = min(whole("T", T), max(1, int(_WORK / costs[method])))
    etas = eta[:steps] if isinstance(eta, np.ndarray) else real("eta", eta, above=0)
    trained = run(objective, Training.of(method, etas, steps, schedule))
    fall = None if trained.diverged else room.start - trained.risk
    return Gain(**vars(room), trained=fall, steps=steps)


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
    rng, (X, y) = np.random.default_rng(0), examples(X, y, problem.task)
    while len(y) > 100 and _costs(problem, X, y)[0] * _FEWEST_STEPS > _WORK:
        # Four rows in five, taken evenly from the labels' order so that no class is lost.
        order = np.lexsort((rng.random(len(y)), y))
        kept = order[np.linspace(0, len(y) - 1, len(y) * 4 // 5).astype(int)]
        X, y = X[kept], y[kept]
    return compact(X), y


class _Enough(Exception):
    """Stops the minimiser."""


def _least_risk(
    objective: Objective, radius: float | None, sigma: float, evaluations: int
) -> tuple[float, float, float, Floats]:
    """F_S(0); lower and upper bounds on the least F_S, wherever the search ends; its best model."""
    n, best = len(objective.y), np.zeros(objective.dimension)
    start = objective.risk(best, np.ones(n), n)
    low, high = 0.0, start
    if Assumption.CONVEX not in objective.problem.assumptions:
        return start, low, high, best

    def function(w: Floats) -> tuple[float, Floats]:
        nonlocal low, high, best, evaluations
        value, gradient = objective.at(w, np.ones(n), n)
        # The risk lies above its tangent at w, and with a ridge above a parabola on that tangent.
        if sigma:
            low = max(low, value - float(gradient @ gradient) / (2 * sigma))
        elif radius is not None:
            low = max(low, value - float(gradient @ w + radius * np.linalg.norm(gradient)))
        # By convexity the point where the ray to w leaves the ball is at most this bad.
        inside = 1.0 if radius is None else radius / max(radius, float(np.linalg.norm(w)), 1e-300)
        if (there := inside * value + (1 - inside) * start) < high:
            high, best = there, inside * w
        evaluations -= 1
        if evaluations <= 0 or high - low <= _CLOSE * (start - low):
            raise _Enough
        return value, gradient

    with suppress(_Enough):
        minimise(function, objective.dimension, radius)
    return start, min(low, high), high, best
