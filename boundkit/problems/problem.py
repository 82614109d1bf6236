"""A pairwise learning problem f(w; z, z'), and the constants of Assumptions 1-5."""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import numpy as np

from boundkit.problems.losses import Loss, find_loss
from boundkit.problems.rows import dense, examples, squared_diameter, squared_norms
from boundkit.terms import Assumption, Floats, choice, real

_ROUNDED_UP = 1 + 1e-14


class Task(StrEnum):
    """The pair loss f(w; z, z') before the ridge term (ridge / 2) |w|^2."""

    AUC = "auc"  # phi(w.(x - x')) if y > y', else 0 (Example 3)
    RANKING = "ranking"  # phi(sign(y - y') w.(x - x')) if y != y', else 0 (Example 1)
    METRIC = "metric"  # phi(tau (1 - (x - x')' W (x - x'))), tau = 1 if y = y', else -1 (Example 2)
    POINTWISE = "pointwise"  # the mean of phi(y w.x) and phi(y' w.x'), for labels -1 and +1


@dataclass(frozen=True)
class Constants:
    """Upper bounds (sigma: a lower one) for every pair; None where the assumption fails."""

    assumptions: frozenset[Assumption]
    dimension: int  # coordinates of w: the features, or their square for metric learning
    L: float | None
    L_coordinate: float | None  # the paper's L~
    G: float | None
    sigma: float
    risk_start: float  # the risk at w = 0
    G_without_ridge: float | None = None


@dataclass(frozen=True, init=False)
class Problem:
    task: Task
    loss: Loss
    ridge: float

    def __init__(self, task: str = Task.AUC, loss: str | Loss = "logistic", ridge: float = 0.0):
        object.__setattr__(self, "task", choice("task", task, Task))
        object.__setattr__(self, "loss", find_loss(loss))
        object.__setattr__(self, "ridge", real("ridge", ridge, least=0, most=1e30))

    @property
    def assumptions(self) -> frozenset[Assumption]:
        """Those that hold whenever the features are bounded."""
        smooth, convex = self.loss.smoothness is not None, self.loss.convex
        holds = {
            Assumption.LIPSCHITZ: self.loss.lipschitz is not None and self.ridge == 0,
            Assumption.LIPSCHITZ_PLUS_RIDGE: self.loss.lipschitz is not None and convex,
            Assumption.SMOOTH: smooth,
            Assumption.COORDINATE_SMOOTH: smooth,
            Assumption.CONVEX: convex,
            Assumption.EACH_CONVEX: convex,
            Assumption.STRONGLY_CONVEX: convex and self.ridge > 0,
            Assumption.POINTWISE: self.task is Task.POINTWISE,
        }
        return frozenset(assumption for assumption, met in holds.items() if met)

    def dimension(self, features: int) -> int:
        return features**2 if self.task is Task.METRIC else features

    def constants(self, X: Any, y: Any, probabilities: Floats | None = None) -> Constants:
        """The constants over all pairs of these rows.

        `risk_start` is F_S(0), or with `probabilities` the risk F(0) of that population.
        """
        X, y = examples(X, y, self.task)
        high, low = dense(X.max(axis=0)), dense(X.min(axis=0))
        if self.task is Task.POINTWISE:
            reach = squared_norms(X).max() * (1 + X.shape[1] * np.finfo(float).eps)
            along = np.maximum(high, -low).max() ** 2
        else:
            reach = squared_diameter(X, None if self.task is Task.METRIC else y)
            along = (high - low).max() ** 2
        return self._constants(X.shape[1], reach, along, self.risk_start(y, probabilities))

    def risk_start(self, y: Floats, probabilities: Floats | None = None) -> float:
        """F_S(0), or with `probabilities` F(0). It depends on the labels alone."""
        weights = np.bincount(np.unique(y, return_inverse=True)[1], probabilities)
        n, sampled = len(y), probabilities is None
        tied = weights @ (weights - 1) / (n * (n - 1)) if sampled else weights @ weights
        return self._risk_at_zero(float(tied))

    def unit_constants(self, features: int) -> Constants:
        """What holds by construction for every population whose rows have norm at most 1."""
        reach = 1.0 if self.task is Task.POINTWISE else 4.0
        # Two classes tie at least half of the time: hence phi(0) / 4 for AUC.
        ties = (0.5, 1.0) if self.task is Task.AUC else (0.0, 1.0)
        risk_start = max(map(self._risk_at_zero, ties))
        return self._constants(features, reach, reach, risk_start, rounding=1)

    def _risk_at_zero(self, tied: float) -> float:
        """F(0), where `tied` is the fraction of pairs with equal labels."""
        below, zero, above = self.loss.values(np.array([-1.0, 0.0, 1.0]))
        risks = {
            Task.AUC: zero * (1 - tied) / 2,
            Task.RANKING: zero * (1 - tied),
            Task.METRIC: above * tied + below * (1 - tied),
            Task.POINTWISE: zero,
        }
        return float(risks[self.task])

    def _constants(
        self,
        features: int,
        reach: float,
        along: float,
        risk_start: float,
        rounding: float = _ROUNDED_UP,
    ) -> Constants:
        """f = phi(c + v.w), where |v|^2 <= reach, and v_k^2 <= along for each k."""
        if self.task is Task.METRIC:  # v is the outer product of x - x' with itself
            reach, along = reach**2, along**2
        met, smoothness, lipschitz = self.assumptions, self.loss.smoothness, self.loss.lipschitz
        L = L_coordinate = None
        if smoothness is not None:
            L = float(smoothness * reach + self.ridge) * rounding
            L_coordinate = min(L, float(smoothness * along + self.ridge) * rounding)
        bare = None if lipschitz is None else lipschitz * math.sqrt(reach) * rounding
        G = bare if Assumption.LIPSCHITZ in met else None
        sigma = self.ridge if Assumption.STRONGLY_CONVEX in met else 0.0
        return Constants(met, self.dimension(features), L, L_coordinate, G, sigma, risk_start, bare)

    def pair_loss(
        self, w: Floats, x: Floats, y: float, other_x: Floats, other_y: float
    ) -> tuple[float, Floats]:
        """f(w; z, z') and its gradient. A metric's matrix is flattened, row by row."""
        difference, order = x - other_x, float(np.sign(y - other_y))
        # Each term is a weight, and the offset and direction of its margin.
        if self.task is Task.POINTWISE:
            terms = [(0.5, 0.0, y * x), (0.5, 0.0, other_y * other_x)]
        elif self.task is Task.METRIC:
            tau = -1.0 if order else 1.0
            terms = [(1.0, tau, -tau * np.outer(difference, difference).ravel())]
        else:
            counted = {Task.AUC: order > 0, Task.RANKING: order != 0}[self.task]
            terms = [(1.0, 0.0, order * difference)] if counted else []
        value, gradient = self.ridge / 2 * float(w @ w), self.ridge * w
        for weight, offset, direction in terms:
            margin = np.array([offset + direction @ w])
            value += weight * float(self.loss.values(margin)[0])
            gradient = gradient + weight * self.loss.slopes(margin)[0] * direction
        return value, gradient
