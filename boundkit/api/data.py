"""The constants of a problem on a user's data, and how much training can lower its risk."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from boundkit.engine.minimise import minimise
from boundkit.engine.objective import Objective
from boundkit.engine.runs import Training, run
from boundkit.problems.files.contents import Names
from boundkit.problems.files.dataset import Dataset, load_data
from boundkit.problems.losses import LOSSES, Loss
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import examples
from boundkit.terms import Algorithm, Assumption, Floats, choice, real, whole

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
    most: a ceiling on the fall for any model (within the radius, when there is no ridge);
        `most_reached` says that a model was found within 0.01% of it.
    rows: how many rows were used; a random part of the data where all would cost too much.
    """

    start: float
    trained: float | None
    steps: int
    most: float
    most_reached: bool
    rows: int


@dataclass(frozen=True, eq=False)
class DataConstants:
    """Inputs for the calculator. L is None for a loss that is not smooth.

    by_construction: those of L, sigma and risk_start that hold for every population that could
        have given the data. Any other is the largest seen in it, which new rows may exceed.
    origins: for each constant, a few words on where it comes from.
    """

    n: int
    d: int
    L: float | None
    sigma: float
    risk_start: float
    assumptions: frozenset[Assumption]
    by_construction: frozenset[str]
    origins: Mapping[str, str]
    problem: Problem
    dataset: Dataset = field(repr=False)

    @property
    def summary(self) -> str:
        """The line that says what was read."""
        return self.dataset.summary

    def gain(
        self, T: int, eta: float, radius: float | None = None, *, algorithm: str = Algorithm.RCD
    ) -> Gain | None:
        """Train on the data, for a few seconds at most; None if the model is too large for that."""
        T, eta = whole("T", T), real("eta", eta, above=0)
        radius = None if radius is None or self.sigma else real("radius", radius, least=0)
        method = choice("algorithm", algorithm, Algorithm)
        if self.d > _MOST_COORDINATES:
            return None
        X, y = examples(self.dataset.X, self.dataset.y, self.problem.task)
        X, y = _affordable_rows(self.problem, X, y)
        objective = Objective(self.problem, X, y)
        step, gradient = _costs(self.problem, X, y)
        cost = {Algorithm.RCD: step, Algorithm.GD: gradient}.get(method, 100 + self.d)
        steps = min(T, max(1, int(_WORK / cost)))
        trained = run(objective, Training.of(method, eta, steps))
        start, low, high = _least_risk(
            objective, radius, self.sigma, max(10, int(_WORK / gradient))
        )
        fall = None if trained.diverged else start - trained.risk
        return Gain(start, fall, steps, start - low, high - low <= _CLOSE * (start - low), len(y))


def data_constants(
    data: Any,
    task: str = Task.AUC,
    loss: str | Loss = "logistic",
    ridge: float = 0.0,
    scale: str = "none",
    label: str | int | None = None,
    drop: Names = None,
    positive: Names = None,
) -> DataConstants:
    """n, d, L, sigma and risk_start for this task on `data`, which is as for `read_data`.

    Rows are rescaled only with scale="unit". `risk_start` bounds the population's F(0), whatever
    its class balance: phi(0)/4 for AUC, phi(0) for ranking, max(phi(-1), phi(1)) for a metric.
    """
    problem = Problem(task, loss, ridge)
    labels_for = Task.AUC if problem.task is Task.POINTWISE else problem.task
    dataset = load_data(data, label=label, drop=drop, positive=positive, task=labels_for)
    dataset = dataset.scaled(scale)
    n, features = dataset.X.shape
    built = problem.unit_constants(features)
    unit = scale == "unit"
    L = built.L if unit or built.L is None else problem.constants(dataset.X, dataset.y).L
    start = {Task.AUC: "phi(0)/4", Task.METRIC: "the larger of phi(-1) and phi(1)"}
    origins = {
        "n": "rows",
        "d": "features squared" if problem.task is Task.METRIC else "features",
        "L": "by construction: rows have norm at most 1"
        if unit
        else "the largest seen in the data",
        "sigma": "by construction: the ridge" if built.sigma else "no strong convexity",
        "risk_start": f"by construction: {start.get(problem.task, 'phi(0)')}",
    }
    if L is None:
        origins["L"] = f"none: the {problem.loss.name} loss is not smooth"
    # A ceiling must stay one after rounding; the quadratic and hinge losses give exact values.
    exact = (4 * built.risk_start).is_integer()
    return DataConstants(
        n=n,
        d=built.dimension,
        L=L,
        sigma=built.sigma,
        risk_start=built.risk_start if exact else math.nextafter(built.risk_start, math.inf),
        assumptions=built.assumptions,
        by_construction=frozenset({"sigma", "risk_start"} | ({"L"} if unit and L else set())),
        origins=origins,
        problem=problem,
        dataset=dataset,
    )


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
    """F_S(0), and a floor and a ceiling on the least F_S that hold wherever the search ends."""
    n = len(objective.y)
    masses, which = np.ones((1, n)), np.zeros(1, np.int64)
    start = objective.risk(np.zeros(objective.dimension), masses[0], n)
    low, high = 0.0, start
    if Assumption.CONVEX not in objective.problem.assumptions:
        return start, low, high

    def function(w: Floats) -> tuple[float, Floats]:
        nonlocal low, high, evaluations
        values, gradients = objective.gradients(w[None], masses, which, n)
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
