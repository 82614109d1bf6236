"""The gradient of F_S, and how much it changes when one example is left out."""

from typing import NamedTuple

import numpy as np

from boundkit.engine import pair_sums
from boundkit.engine.plan import Ints
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import Matrix, dense, members, near_origin, squared_norms
from boundkit.terms import Floats, InputError


class NoisyGradient(NamedTuple):
    risk: float  # F_S(w)
    gradient: Floats
    rho_squared: float  # the mean over i of |grad F_S(w) - grad F_{S without i}(w)|^2


class NoiseMeter:
    """Call it on a model. X and y are as `problems.rows.examples` returns them.

    groups: a number for each row, such as its query. F_S is then the mean over pairs within groups.
    nodes: of the logistic loss's interpolation, whose relative error is about 6^-nodes.

    With a built-in loss and few grades a call is linear in the rows. Otherwise, and for a metric,
    it visits every pair; a metric holds all those of a group at once. Nothing is compiled.
    """

    def __init__(
        self, problem: Problem, X: Matrix, y: Floats, groups: Ints | None = None, nodes: int = 12
    ):
        self.problem, self.n, self._nodes = problem, len(y), nodes
        self.dimension = problem.dimension(X.shape[1])
        paired = [np.arange(len(y))] if groups is None else members(groups)
        paired = [rows for rows in paired if len(rows) > 1]
        if problem.task is Task.METRIC:
            X, paired = dense(X), list(pair_sums.stacks(paired))
        whole = groups is None and problem.task is not Task.METRIC  # it needs no copy
        self._groups = [self._group(X if whole else X[rows], y[rows]) for rows in paired]
        self._sizes = np.array([rows.size for rows in paired], np.float64)
        self._partners = np.array([rows.shape[-1] - 1 for rows in paired], np.float64)
        self._pairs = float(self._sizes @ self._partners) / 2
        if self._pairs < 2:
            raise InputError("leaving an example out needs at least three rows that form pairs")

    def _group(self, X: Matrix, y: Floats) -> tuple[Matrix, Floats, Floats]:
        """The rows, their squared norms where those are needed, and their labels."""
        if self.problem.task is Task.METRIC:
            return X - X.mean(axis=1, keepdims=True), np.empty(0), y
        if self.problem.task is not Task.POINTWISE:
            X, y = near_origin(X), np.searchsorted(np.unique(y), y).astype(np.float64)
        return X, squared_norms(X), y

    def __call__(self, w: Floats) -> NoisyGradient:
        measure = self._points if self.problem.task is Task.POINTWISE else self._within_groups
        (risk, gradient, rho_squared), ridge = measure(w), self.problem.ridge
        return NoisyGradient(
            max(risk, 0) + ridge / 2 * float(w @ w), gradient + ridge * w, max(rho_squared, 0)
        )

    def _points(self, w: Floats) -> NoisyGradient:
        [(X, norms, y)], loss = self._groups, self.problem.loss
        margins = y * (X @ w)
        slopes = y * loss.slopes(margins)
        gradient = slopes @ X / self.n
        variance = float(slopes**2 @ norms / self.n - gradient @ gradient)
        risk = float(loss.values(margins).mean())
        return NoisyGradient(risk, gradient, variance / (self.n - 1) ** 2)

    def _within_groups(self, w: Floats) -> NoisyGradient:
        """Leaving out a row with m pairs, of N, changes the gradient g by (S_i - m g) / (N - m)."""
        loss, partners = self.problem.loss, self._partners
        factors = 1 / (self._pairs - partners) ** 2
        value, squares, (total, weighted) = 0.0, 0.0, np.zeros((2, len(w)))
        for (X, norms, y), m, factor in zip(self._groups, partners, factors, strict=True):
            if self.problem.task is Task.METRIC:
                sums = pair_sums.metric(loss, X, y, w)
            else:
                sums = pair_sums.scoring(loss, X, norms, y, w, self._nodes)
            value, squares = value + sums.value, squares + factor * sums.squares
            total += sums.gradient
            weighted += 2 * factor * m * sums.gradient  # the S_i count each pair twice
        g = total / self._pairs
        squares += float((g @ g) * ((factors * partners**2) @ self._sizes) - 2 * g @ weighted)
        paid = 0.5 if self.problem.task is Task.AUC else 1.0  # AUC pays for one order of a pair
        return NoisyGradient(
            paid * value / self._pairs, paid * g, float(paid**2 * squares / self.n)
        )
