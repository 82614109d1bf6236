"""A problem on a table of rows: its risks and its runs, by the quickest method that fits."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundkit.engine import oracle
from boundkit.engine.plan import LARGEST_WEIGHT, Ints, Paths, Plan
from boundkit.problems.problem import Problem
from boundkit.problems.rows import Matrix
from boundkit.terms import Algorithm, Floats, InputError


class Objective:
    """X and y are as `problems.rows.examples` returns them."""

    def __init__(self, problem: Problem, X: Matrix, y: Floats):
        self.problem, self.X, self.y = problem, X, y
        self.dimension = problem.dimension(X.shape[1])

    def risks(self, models: Floats, masses: Floats, which: Ints, n: int | None) -> Floats:
        return self.gradients(models, masses, which, n)[0]

    def gradients(
        self, models: Floats, masses: Floats, which: Ints, n: int | None
    ) -> tuple[Floats, Floats]:
        pairs = zip(models, masses[which], strict=True)
        found = [oracle.risk(self.problem, self.X, self.y, w, m, n) for w, m in pairs]
        return np.array([v for v, _ in found]), np.array([g for _, g in found])

    def paths(self, algorithm: Algorithm, plan: Plan) -> Paths:
        return oracle.paths(self.problem, self.X, self.y, algorithm, plan)

    def risk(self, w: ArrayLike, masses: Floats, n: int | None) -> Any:
        """The risk of a caller's model (a float), or of one model to a row (an array)."""
        models = np.asarray(w)
        if models.shape == (self.X.shape[1],) * 2 and self.dimension > self.X.shape[1]:
            models = models.ravel()
        if models.ndim not in (1, 2) or models.shape[-1] != self.dimension:
            raise InputError(
                f"`w` must have {self.dimension} coordinates, got shape {models.shape}"
            )
        if models.dtype.kind not in "biuf" or not np.all(abs(models) <= LARGEST_WEIGHT):
            raise InputError(f"`w` must be finite numbers, at most {LARGEST_WEIGHT:g} in size")
        rows = np.atleast_2d(models).astype(np.float64)
        risks = self.risks(rows, masses[None], np.zeros(len(rows), np.int64), n)
        return float(risks[0]) if models.ndim == 1 else risks
