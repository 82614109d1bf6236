"""A distribution on finitely many examples, whose risk and best model are computed, not sampled."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from boundkit.engine.minimise import minimise
from boundkit.engine.objective import Objective
from boundkit.engine.plan import Ints
from boundkit.problems.families import draw_support
from boundkit.problems.losses import LOSSES, Loss
from boundkit.problems.problem import Constants, Problem
from boundkit.problems.rows import Matrix, examples
from boundkit.terms import Floats, InputError, real, whole


class Best(NamedTuple):
    w: Floats
    risk: float


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Population:
    """The rows of X with labels y, drawn with `probabilities` (by default, equal ones).

    It holds its own copy of them, which cannot be changed.
    """

    problem: Problem
    X: Matrix
    y: Floats
    probabilities: Floats
    objective: Objective
    _best: dict[float | None, Best]

    def __init__(self, problem: Problem, X: Any, y: Any, probabilities: ArrayLike | None = None):
        if not isinstance(problem, Problem):
            raise InputError(f"`problem` must be a Problem, got {type(problem).__name__}")
        X, y = examples(X, y, problem.task)
        X, size = X.copy(), len(y)
        chances = np.full(size, 1 / size) if probabilities is None else np.asarray(probabilities)
        if chances.shape != (size,) or chances.dtype.kind not in "iuf":
            raise InputError(f"`probabilities` must be {size} numbers, one for each row")
        if not (np.all(chances >= 0) and abs(chances.sum() - 1) <= 1e-6):
            raise InputError("`probabilities` must be at least 0, and sum to 1")
        arrays = {"X": X, "y": y, "probabilities": chances / chances.sum(dtype=np.float64)}
        vars(self).update({name: _read_only(array) for name, array in arrays.items()})
        vars(self).update(problem=problem, objective=Objective(problem, X, y), _best={})

    def __repr__(self) -> str:
        return f"Population({self.problem}, {self.X.shape[0]} rows, {self.X.shape[1]} features)"

    @property
    def constants(self) -> Constants:
        """They hold for every pair of the support; `risk_start` is F(0)."""
        if self.problem.loss in LOSSES.values():
            return self._constants
        start = self.problem.risk_start(self.y, self.probabilities)  # a user's loss can change
        return replace(self._constants, risk_start=start)

    @cached_property
    def _constants(self) -> Constants:
        return self.problem.constants(self.X, self.y, self.probabilities)

    def risk(self, w: ArrayLike) -> Any:
        """F(w) over two independent draws, which may be the same row; or F of each row of w."""
        return self.objective.risk(w, self.probabilities, None)

    def best(self, radius: float | None = None) -> Best:
        """w* and F(w*), over all models or over those with |w| <= radius.

        Where there is no minimiser (the logistic loss, separable classes, no ridge), it is a model
        whose risk is next to the infimum. For a loss that is not convex it is a local minimiser.
        """
        radius = None if radius is None else real("radius", radius, least=0, most=1e30)
        if radius not in self._best or self.problem.loss not in LOSSES.values():
            function = partial(self.objective.at, weights=self.probabilities, n=None)
            w = minimise(function, self.objective.dimension, radius)
            w.flags.writeable = False
            self._best[radius] = Best(w, function(w)[0])
        return self._best[radius]

    def draw_rows(self, shape: tuple[int, ...], rng: np.random.Generator) -> Ints:
        return rng.choice(len(self.y), size=shape, p=self.probabilities)

    def sample(self, n: int, rng: np.random.Generator) -> tuple[Matrix, Floats]:
        """n independent examples."""
        rows = self.draw_rows((whole("n", n, least=1, most=1e8),), rng)
        return self.X[rows], self.y[rows]


def _read_only(array: Any) -> Any:
    """A view, so that the kernels keep arrays of the one type that they are compiled for."""
    if sparse.issparse(array):
        parts = tuple(map(_read_only, (array.data, array.indices, array.indptr)))
        return sparse.csr_array(parts, shape=array.shape)
    view = array.view()
    view.flags.writeable = False
    return view


def family(
    name: str,
    task: str = "auc",
    loss: str | Loss = "logistic",
    d: int = 4,
    seed: int = 0,
    *,
    ridge: float | None = None,
    noise: float | None = None,
    points: int | None = None,
) -> Population:
    """A synthetic population on `points` rows (2d + 4) of d features and norm at most 1.

    name: "convex" (no ridge), "strongly-convex" (sigma about L / 10), "low-noise" (classes apart by
        a margin) or "ill-conditioned" (features of unequal scale, sigma about L / 1000).
    noise: the chance that a label slips; 0.15, but for low noise 0, where F(w*) = 0. The logistic
        loss never reaches zero, so its low noise is 0.01.
    """
    return Population(*draw_support(name, task, loss, d, seed, ridge, noise, points))
