"""A problem on a table of rows: its risks and its runs, by the quickest method that fits."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from boundkit.algorithms import GD, RCD, SGD, Algorithm, PointwiseSGD
from boundkit.engine import gram, linear, oracle
from boundkit.engine.kernels.blocks import cut
from boundkit.engine.kernels.compiling import interruptible
from boundkit.engine.kernels.descent import descend
from boundkit.engine.kernels.listed import evaluate_listed, list_pairs, listed
from boundkit.engine.kernels.losses import Compiler, compiler
from boundkit.engine.kernels.metric import evaluate_all, metric
from boundkit.engine.kernels.scoring import Pairing, pair_all, scoring, with_pairing
from boundkit.engine.kernels.sgd import TASKS, Examples, sgd_loop
from boundkit.engine.kernels.vectors import Lines, lines, transposed
from boundkit.engine.plan import LARGEST_WEIGHT, Ints, Paths, Plan
from boundkit.problems.losses import HINGE, LOSSES, SQUARE
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import Matrix, compact, dense, near_origin
from boundkit.terms import Floats, InputError

MOST_METRIC_FEATURES = 5000
FEW_ROWS, _FEW_COORDINATES = 32, 64  # up to here every pair is listed
_CHUNK = 2**20  # scores
_DESCENTS = RCD(), GD()
_SGDS = SGD(), PointwiseSGD(), SGD(output="last"), PointwiseSGD(output="last")
COMPILED = _DESCENTS + _SGDS


class Objective:
    """X and y are as `problems.rows.examples` returns them.

    A sample is given by sample `weights`: how often each row occurs among its n examples. A
    population is given by its probabilities, and n = None.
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

    def risk(self, w: ArrayLike, weights: Floats, n: int | None) -> Any:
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
        risks = self.risks(rows, weights[None], np.zeros(len(rows), np.int64), n)
        return float(risks[0]) if models.ndim == 1 else risks

    def risks(self, models: Floats, weights: Floats, which: Ints, n: int | None) -> Floats:
        """The risk of each models[r] under weights[which[r]]."""
        return self._evaluate(models, weights, which, n, graded=False)[0]

    def gradients(
        self, models: Floats, weights: Floats, which: Ints, n: int | None
    ) -> tuple[Floats, Floats]:
        """The same risks, and their gradients."""
        return self._evaluate(models, weights, which, n, graded=True)

    def at(self, w: Floats, weights: Floats, n: int | None) -> tuple[float, Floats]:
        """The risk of one model, and its gradient."""
        values, gradients = self.gradients(w[None], weights[None], np.zeros(1, np.int64), n)
        return float(values[0]), gradients[0]

    def paths(self, algorithm: Algorithm, plan: Plan) -> Paths:
        """A kernel serves just the classes and parameters that it implements."""
        if algorithm in COMPILED and (loss := compiler(self.problem.loss)):
            if algorithm in _DESCENTS:
                return self._descend(loss, plan)
            paths = self._sgd(loss, plan)
            return paths if algorithm.averages else paths._replace(output=paths.last)
        with np.errstate(over="ignore", invalid="ignore"):  # reported as divergence
            return oracle.paths(self.problem, self.X, self.y, algorithm, plan)

    def _sgd(self, loss: Compiler, plan: Plan) -> Paths:
        problem, runs = self.problem, len(plan.trial)
        last, mean = np.empty((2, runs, len(plan.stops), self.dimension))
        paths = Paths(last, mean, np.zeros(runs, np.bool_))
        task, scratch = TASKS.index(problem.task), (np.empty(self.X.shape[1]), np.empty(2))
        data = Examples(task, loss(), self._rows, self.y, problem.ridge, self._reach, *scratch)
        work = runs * len(plan.etas) * self.dimension / 8
        interruptible(sgd_loop, work, data, plan, np.empty((2, self.dimension)), paths)
        return paths

    def _descend(self, loss: Compiler, plan: Plan) -> Paths:
        problem, runs, (rows, features) = self.problem, len(plan.trial), self.X.shape
        last = np.empty((runs, len(plan.stops), self.dimension))
        paths = Paths(last, last, np.zeros(runs, np.bool_))
        divisor = self._divisor(plan.members.shape[1])
        if self._shortcut(plan, divisor, paths):
            return paths
        plan = plan._replace(members=self._place[plan.members], added=self._place[plan.added])
        coordinatewise = plan.draws.shape[2] == 1
        work = runs * len(plan.etas) * self._pairs_cost() * (1 if coordinatewise else features)
        rest = rows, plan, divisor, problem.ridge, paths, work

        def run(pairing: Pairing) -> None:
            descend(scoring(pairing, self._columns, rows), *rest)

        if self._pairs:
            descend(listed(problem, loss(), *self._pairs), *rest)
        elif problem.task is Task.METRIC:
            descend(metric(loss(), self._centred, self._labels, keeping=coordinatewise), *rest)
        else:
            with_pairing(run, work, problem, loss, self._labels, self._blocks)
        return paths

    def _evaluate(
        self, models: Floats, weights: Floats, which: Ints, n: int | None, graded: bool
    ) -> tuple[Floats, Floats]:
        if not abs(models).max(initial=0) <= LARGEST_WEIGHT:  # the sorts need finite scores
            raise InputError(f"`w` must be finite, and at most {LARGEST_WEIGHT:g} in size")
        problem, loss = self.problem, compiler(self.problem.loss)
        values, gradients = np.empty(len(models)), np.empty((len(models), self.dimension * graded))
        if loss is None:
            for at, w in enumerate(models):
                with np.errstate(over="ignore", invalid="ignore"):
                    values[at], gradient = oracle.risk(
                        problem, self.X, self.y, w, weights[which[at]], n
                    )
                gradients[at] = gradient[: gradients.shape[1]]
            return values, gradients
        weights = np.asarray(weights, np.float64)
        self._sums(loss, models, weights.take(self._order, axis=1), which, values, gradients)
        if problem.task is Task.METRIC:  # a row paired with itself, or with a copy, has margin 1
            copies = np.einsum("ij,ij->i", weights, weights) - (n or 0)
            values += copies[which] / 2 * problem.loss.values(np.ones(1))
        divisor, ridge = self._divisor(n), problem.ridge
        # A series can be a rounding below zero.
        values = np.maximum(values, 0) / divisor + ridge / 2 * np.einsum("ij,ij->i", models, models)
        return values, gradients / divisor + ridge * models if graded else gradients

    def _sums(
        self,
        loss: Compiler,
        models: Floats,
        weights: Floats,
        which: Ints,
        values: Floats,
        gradients: Floats,
    ) -> None:
        """The sums over pairs of different rows, and their gradients if there is room for them."""
        work, size = len(models) * self._pairs_cost(), max(1, _CHUNK // len(self.y))

        def run(pairing: Pairing) -> None:
            for start in range(0, len(models), size):
                part = slice(start, start + size)
                scores = (models[part] @ self.X.T).take(self._order, axis=1)
                slopes = np.empty_like(scores)
                arguments = pairing, scores, weights, which[part], values[part], slopes
                interruptible(pair_all, len(scores) * self._pairs_cost(), *arguments)
                if gradients.size:
                    gradients[part] = slopes.take(self._place, axis=1) @ self.X

        rest = np.array(models, np.float64, order="C"), weights, which, values, gradients
        if self._pairs:
            few = listed(self.problem, loss(), *self._pairs)
            interruptible(evaluate_listed, work * len(self.y) * self.dimension / 8, few, *rest)
        elif self.problem.task is Task.METRIC:
            model = metric(loss(), self._centred, self._labels, keeping=False)
            interruptible(evaluate_all, work * self.X.shape[1], model, *rest)
        else:
            with_pairing(run, work, self.problem, loss, self._labels, self._blocks)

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
    def _pairs(self) -> tuple[Ints, Floats] | None:
        few = len(self.y) <= FEW_ROWS and self.dimension <= _FEW_COORDINATES
        if not few or self.problem.task is Task.POINTWISE:
            return None
        return list_pairs(self.problem.task, dense(self.X)[self._order], self._labels)

    @cached_property
    def _columns(self) -> Floats | Lines:
        columns = transposed(self.X, self._order)
        return lines(columns) if sparse.issparse(columns) else columns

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
