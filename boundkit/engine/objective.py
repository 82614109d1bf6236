"""A problem on a table of rows: its risks and its runs, by the quickest method that fits."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from boundkit.algorithms import BUILT_IN, GD, RCD, Algorithm
from boundkit.engine import gram, linear, oracle
from boundkit.engine.kernels.blocks import cut
from boundkit.engine.kernels.compiling import interruptible
from boundkit.engine.kernels.curves import Curve, curve_of
from boundkit.engine.kernels.descent import descend
from boundkit.engine.kernels.metric import evaluate_all, metric
from boundkit.engine.kernels.scoring import Scoring, sweep_all, sweep_of
from boundkit.engine.kernels.stochastic import TASKS, Examples, wander
from boundkit.engine.kernels.vectors import Lines, aligned, lines, transposed
from boundkit.engine.plan import AVERAGED, LARGEST_WEIGHT, Ints, Paths, Plan
from boundkit.problems.losses import HINGE, LOSSES, SQUARE
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import Matrix, compact, dense, near_origin
from boundkit.terms import Floats, InputError

MOST_METRIC_FEATURES = 5000
_CELLS = 2**20


class Objective:
    """X and y are as `problems.rows.examples` returns them.

    A sample is given by `masses`, how often each row occurs among its n examples. A population is
    given by its probabilities, and n = None.
    """

    def __init__(self, problem: Problem, X: Matrix, y: Floats):
        if problem.task is Task.METRIC and X.shape[1] > MOST_METRIC_FEATURES:
            raise InputError(
                f"metric learning takes at most {MOST_METRIC_FEATURES} features, "
                f"but there are {X.shape[1]}"
            )
        X = compact(X) if problem.task is Task.POINTWISE else near_origin(compact(X))
        self.problem, self.X, self.y = problem, X, y
        self.dimension = problem.dimension(X.shape[1])
        # The kernels of RCD and GD take the rows by falling label.
        self._order = np.argsort(-y, kind="stable")
        self._place = np.empty_like(self._order)
        self._place[self._order] = np.arange(len(y))
        self._labels = y[self._order]
        self._blocks = cut(self._labels)

    def risk(self, w: ArrayLike, masses: Floats, n: int | None) -> Any:
        """The risk of a caller's model (a float), or of one model to a row (an array)."""
        models = np.asarray(w)
        if models.shape == (self.X.shape[1],) * 2 and self.dimension > self.X.shape[1]:
            models = models.ravel()
        if models.ndim not in (1, 2) or models.shape[-1] != self.dimension:
            raise InputError(
                f"`w` must have {self.dimension} coordinates, got shape {models.shape}"
            )
        if models.dtype.kind not in "biuf":
            raise InputError("`w` must be numbers")
        rows = np.atleast_2d(models).astype(np.float64)
        risks = self.risks(rows, masses[None], np.zeros(len(rows), np.int64), n)
        return float(risks[0]) if models.ndim == 1 else risks

    def risks(self, models: Floats, masses: Floats, which: Ints, n: int | None) -> Floats:
        """The risk of each models[r] under masses[which[r]]."""
        return self._evaluate(models, masses, which, n, graded=False)[0]

    def gradients(
        self, models: Floats, masses: Floats, which: Ints, n: int | None
    ) -> tuple[Floats, Floats]:
        """The same risks, and their gradients."""
        return self._evaluate(models, masses, which, n, graded=True)

    def paths(self, algorithm: Algorithm, plan: Plan) -> Paths:
        problem, curve, (rows, features) = self.problem, curve_of(self.problem.loss), self.X.shape
        if curve is None or algorithm not in BUILT_IN:
            with np.errstate(over="ignore", invalid="ignore"):  # reported as divergence
                return oracle.paths(problem, self.X, self.y, algorithm, plan)
        runs, scratch = len(plan.trial), np.empty((2, self.dimension))
        last = np.empty((runs, len(plan.stops), self.dimension))
        output = np.empty_like(last) if algorithm in AVERAGED else last
        paths, steps = Paths(last, output, np.zeros(runs, np.bool_)), runs * len(plan.etas)
        if algorithm in AVERAGED:
            data = Examples(
                TASKS.index(problem.task), curve, self._rows, self.y, problem.ridge, self._reach,
                np.empty(features), np.empty(2),
            )  # fmt: skip
            interruptible(wander, steps * self.dimension / 8, data, plan, scratch, paths)
            return paths
        divisor = self._divisor(plan.members.shape[1])
        if self._shortcut(plan, divisor, paths):
            return paths
        model: Any
        if problem.task is Task.METRIC:
            model = metric(curve, self._centred, self._labels, keeping=algorithm == RCD())
        else:
            sweep = sweep_of(problem, curve, self._labels, self._blocks)
            model = Scoring(sweep, self._columns, aligned(rows), aligned(rows))
        plan = plan._replace(members=self._place[plan.members], added=self._place[plan.added])
        work = steps * self._pairs_cost() * (features if algorithm == GD() else 1)
        arguments = model, plan, divisor, problem.ridge, aligned(rows), scratch, paths
        interruptible(descend, work, *arguments)
        return paths

    def _evaluate(
        self, models: Floats, masses: Floats, which: Ints, n: int | None, graded: bool
    ) -> tuple[Floats, Floats]:
        if not abs(models).max(initial=0) <= LARGEST_WEIGHT:  # the sorts need finite scores
            raise InputError(f"`w` must be finite, and at most {LARGEST_WEIGHT:g} in size")
        problem, curve = self.problem, curve_of(self.problem.loss)
        values, gradients = np.empty(len(models)), np.empty((len(models), self.dimension * graded))
        if curve is None:
            for at, w in enumerate(models):
                with np.errstate(over="ignore", invalid="ignore"):
                    values[at], gradient = oracle.risk(
                        problem, self.X, self.y, w, masses[which[at]], n
                    )
                gradients[at] = gradient[: gradients.shape[1]]
            return values, gradients
        masses = np.asarray(masses, np.float64)
        self._sums(curve, models, masses.take(self._order, axis=1), which, values, gradients)
        if problem.task is Task.METRIC:  # a row paired with itself, or with a copy, has margin 1
            copies = np.einsum("ij,ij->i", masses, masses) - (n or 0)
            values += copies[which] / 2 * problem.loss.values(np.ones(1))
        divisor, ridge = self._divisor(n), problem.ridge
        # A series can be a rounding below zero.
        values = np.maximum(values, 0) / divisor + ridge / 2 * np.einsum("ij,ij->i", models, models)
        return values, gradients / divisor + ridge * models if graded else gradients

    def _sums(
        self,
        curve: Curve,
        models: Floats,
        masses: Floats,
        which: Ints,
        values: Floats,
        gradients: Floats,
    ) -> None:
        """The sums over pairs of different rows, and their gradients if there is room for them."""
        if self.problem.task is Task.METRIC:
            model = metric(curve, self._centred, self._labels, keeping=False)
            work = len(models) * self._pairs_cost() * self.X.shape[1]
            models = np.array(models, np.float64, order="C")
            interruptible(evaluate_all, work, model, models, masses, which, values, gradients)
            return
        sweep = sweep_of(self.problem, curve, self._labels, self._blocks)
        size = max(1, _CELLS // len(self.y))
        for start in range(0, len(models), size):
            part = slice(start, start + size)
            scores = (models[part] @ self.X.T).take(self._order, axis=1)
            slopes, work = np.empty_like(scores), len(scores) * self._pairs_cost()
            interruptible(sweep_all, work, sweep, scores, masses, which[part], values[part], slopes)
            if gradients.size:
                gradients[part] = slopes.take(self._place, axis=1) @ self.X

    def _divisor(self, n: int | None) -> float:
        """The kernels count an unordered pair once; ranking and metrics pay for both orders."""
        if self.problem.task is Task.POINTWISE:
            return float(n or 1)
        ordered = 1.0 if n is None else float(n * (n - 1))
        return ordered if self.problem.task is Task.AUC else ordered / 2

    def _shortcut(self, plan: Plan, divisor: float, paths: Paths) -> bool:
        """Whether `paths` could be filled in without a pass over the rows at each step."""
        problem, (rows, features) = self.problem, self.X.shape
        if problem.task not in (Task.AUC, Task.RANKING):
            return False
        if problem.loss == SQUARE and not sparse.issparse(self.X):
            pays = gram.pays(plan, rows, features, labels=len(self._blocks) + 1)
            return pays and gram.run(self.X, self._grades, plan, divisor, problem.ridge, paths)
        if problem.loss == HINGE and problem.ridge == 0 and linear.pays(plan, rows):
            return linear.run(self.X, self._grades, plan, divisor, paths)
        return False

    def _pairs_cost(self) -> float:
        quadratic = self.problem.task is Task.METRIC or self.problem.loss not in LOSSES.values()
        return float(len(self.y)) ** (2 if quadratic else 1)

    @cached_property
    def _grades(self) -> Ints:
        """Each row's place among the distinct labels, from the lowest."""
        falls = np.cumsum(np.diff(self._labels, prepend=self._labels[0]) != 0)
        return np.asarray(falls[-1] - falls)[self._place]

    @cached_property
    def _columns(self) -> Lines:
        return lines(transposed(self.X, self._order))

    @cached_property
    def _centred(self) -> Floats:
        """Distances do not change when every row moves alike, and rounding is then smaller."""
        columns = dense(transposed(self.X, self._order))
        return np.ascontiguousarray(columns - columns[:, :1])

    @cached_property
    def _rows(self) -> Lines:
        return lines(self.X)

    @cached_property
    def _reach(self) -> float:
        entries = self._rows.values
        largest = float(max(entries.max(initial=0), -entries.min(initial=0)))
        return (2 * largest) ** 2 if self.problem.task is Task.METRIC else largest
