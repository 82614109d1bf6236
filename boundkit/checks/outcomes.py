"""Every outcome of a tiny problem, and from them the value of each unknown in a certificate.

It shares no code with the engine: the unknowns need single pairs' gradients and two replacements.
"""

from dataclasses import dataclass
from itertools import combinations_with_replacement, permutations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Expr

from boundkit.algorithms import GD, RCD, SGD, Algorithm, PointwiseSGD
from boundkit.terms import Assumption, Floats
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import facts
from boundkit.theory.proofs.algebra import dot, t

Indices = NDArray[np.int64]
Values = dict[Expr, Any]

_KINDS = np.eye(2)  # row z marks a point of kind z
_STEPS_TO_MINIMISE = 300


@dataclass(frozen=True, eq=False)
class TwoPoints:
    """z is 1 with this `chance`, else 0; f(w; z, z') = phi(<w, X[z, z']> - Y[z, z']) + a ridge.

    phi(u) is log(1 + exp(u)) if `logistic`, else u^2 / 2.
    """

    X: Floats
    Y: Floats
    chance: float
    logistic: bool = False
    ridge: float = 0.0

    @property
    def probabilities(self) -> Floats:
        return np.array([1 - self.chance, self.chance])

    @property
    def constants(self) -> Values:
        curvature, squares = 0.25 if self.logistic else 1.0, self.X**2
        # In one dimension a square is strongly convex by itself.
        own = squares.min() if squares.shape[-1] == 1 and not self.logistic else 0.0
        return {
            sym.L: curvature * squares.sum(-1).max() + self.ridge,
            sym.L_coordinate: curvature * squares.max() + self.ridge,
            sym.sigma: own + self.ridge,
            sym.G: np.sqrt(squares.sum(-1).max()),
        }

    @property
    def assumptions(self) -> set[Assumption]:
        met = {
            Assumption.LIPSCHITZ: self.logistic and self.ridge == 0,
            Assumption.STRONGLY_CONVEX: self.constants[sym.sigma] > 0,
            Assumption.POINTWISE: all(np.array_equal(x[:, 0], x[:, 1]) for x in (self.X, self.Y)),
        }
        return {assumption for assumption in Assumption if met.get(assumption, True)}

    def at(self, w: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The sum of weights[z, z'] f(w; z, z'), and its gradient, for each row of w."""
        u = np.tensordot(w, self.X, (-1, -1)) - self.Y
        loss, slope = (np.logaddexp(0, u), 1 / (1 + np.exp(-u))) if self.logistic else (u**2 / 2, u)
        ridge = self.ridge * weights.sum((-2, -1))
        return (
            (weights * loss).sum((-2, -1)) + ridge * (w**2).sum(-1) / 2,
            np.tensordot(weights * slope, self.X) + ridge[..., None] * w,
        )

    def descend(self, weights: Floats, steps: int) -> Floats:
        """Gradient descent from 0 with the step 1/L, for each row of weights."""
        w, size = np.zeros((*weights.shape[:-2], self.X.shape[-1])), 1 / self.constants[sym.L]
        for _ in range(steps):
            w = w - size * self.at(w, weights)[1]
        return w

    @property
    def population(self) -> Floats:
        return np.outer(self.probabilities, self.probabilities)


def pair_weights(counts: Floats, n: int) -> Floats:
    """What each kind of ordered pair weighs in F_S, among points with these counts of 0 and 1."""
    return counts[..., :, None] * (counts[..., None, :] - _KINDS) / (n * (n - 1))


def _pair(first: Indices, second: Indices) -> Floats:
    return _KINDS[first][:, :, None] * _KINDS[second][:, None, :]


class Outcomes:
    """Each row is one sample, one pair i != j, one z_i' and z_j', and one sequence of draws."""

    def __init__(self, problem: TwoPoints, algorithm: Algorithm, n: int, steps: Floats) -> None:
        self.problem, self.algorithm, self._n, self._steps = problem, algorithm, n, steps
        self._dimension = problem.X.shape[-1]
        pairs = np.array(list(permutations(range(n), 2)))
        choices = {
            RCD(): np.eye(self._dimension),
            GD(): np.ones((1, self._dimension)),
            SGD(): pairs,
            PointwiseSGD(): np.repeat(np.arange(n)[:, None], 2, axis=1),
        }[algorithm]
        grid = np.indices([2] * (n + 2) + [len(pairs)] + [len(choices)] * len(steps))
        digits = grid.reshape(len(grid), -1)
        self._sample, self._fresh = digits[:n].T, digits[n : n + 2]
        self._i, self._j = pairs[digits[n + 2]].T
        self._draws, self._rows = choices[digits[n + 3 :]], np.arange(digits.shape[1])
        weights = problem.probabilities[digits[: n + 2]].prod(axis=0)
        self._chances = weights / weights.sum()
        self._is_sgd = algorithm in (SGD(), PointwiseSGD())

    def values(self) -> Values:
        problem, n, T = self.problem, self._n, len(self._steps)
        strong = Assumption.STRONGLY_CONVEX in problem.assumptions
        # Without strong convexity w* is any point, so it must not be a stationary one.
        star = problem.descend(problem.population, _STEPS_TO_MINIMISE if strong else 2)
        best, slope = problem.at(star, problem.population)
        path = self._run(self._sample)
        start = path[0][0]
        ones = np.arange(n + 1.0)
        by_count = pair_weights(np.column_stack([n - ones, ones]), n)
        least = problem.descend(by_count, _STEPS_TO_MINIMISE)[self._sample.sum(axis=1)]
        values = problem.constants | {
            sym.n: n,
            sym.d: self._dimension if self.algorithm == RCD() else 1,
            sym.eta_max: self._steps.max(),
            sym.step[T + 1]: self._steps[-1],
            sym.risk_start: problem.at(start, problem.population)[0],
            sym.risk_best: best,
            sym.radius: np.linalg.norm(start - star),
            sym.risk_least: self._mean(problem.at(least, self._empirical(self._sample))[0]),
            facts.best: best,
            facts.pull: slope @ (start - star),
            facts.s: problem.constants[sym.sigma] * (n - 2) / n,
        }
        values |= {sym.step[j + 1]: size for j, size in enumerate(self._steps)}
        twin = self._replace(self._fresh[0], self._sample[self._rows, self._j])
        for time, (w, other) in enumerate(zip(path, self._run(twin), strict=True)):
            risk, gradient = problem.at(w, self._empirical(self._sample))
            values[sym.path_risk[time + 1]] = self._mean(risk)
            values |= self._gram({facts.x: w - star, facts.y: w - least, facts.g: gradient}, time)
            values |= self._twins(w, other, twin, time)
        values[sym.risk_before] = values[sym.path_risk[T]]
        values[sym.risk_sum] = sum(values[sym.path_risk[j + 1]] for j in range(T))
        return values | self._outputs(best) | self._one_function(start, star)

    def _twins(self, w: Floats, other: Floats, twin: Indices, time: int) -> Values:
        problem, sample, rows = self.problem, self._sample, self._rows
        draw = self._draws[min(time, len(self._draws) - 1)]
        own, others = (self._step_weights(points, draw) for points in (sample, twin))
        gradient = problem.at(w, own)[1]
        whole = gradient - problem.at(other, others)[1]
        kept = _KINDS[sample].sum(axis=1) - _KINDS[sample[rows, self._i]]
        met = (draw == self._i[:, None]).any(axis=1, keepdims=True) & self._is_sgd
        shared = own * ~met[:, :, None] if self._is_sgd else pair_weights(kept, self._n)
        a = problem.at(w, shared)[1] - problem.at(other, shared)[1]
        replaced = [
            problem.at(model, _pair(*order))
            for model, points in ((w, sample), (other, twin))
            for order in permutations((points[rows, self._i], points[rows, self._j]))
        ]
        vectors = {facts.delta: w - other, facts.a: a, facts.e: whole - a}
        scalars = {
            facts.noise: (gradient**2).sum(-1),
            facts.replaced_loss: np.mean([loss for loss, _ in replaced], axis=0),
            facts.replaced_square: np.mean([(slope**2).sum(-1) for _, slope in replaced], axis=0),
        }
        values = {name.subs(t, time): self._mean(x) for name, x in scalars.items()}
        return values | self._gram(vectors | {facts.hit: met * (w - other)}, time)

    def _outputs(self, best: Floats) -> Values:
        problem, sample = self.problem, self._sample
        z_i, z_j = sample[self._rows, self._i], sample[self._rows, self._j]
        outputs = np.array([self._output(self._replace(*z)) for z in product((0, 1), repeat=2)])
        centre = np.tensordot(problem.population.ravel(), outputs, 1)
        own, halfway, ghost = (
            outputs[2 * first + second, self._rows]
            for first, second in ((z_i, z_j), (self._fresh[0], z_j), self._fresh)
        )
        risk = problem.at(own, self._empirical(sample))[0]
        population_risk = problem.at(own, problem.population)[0]
        scalars = {
            sym.risk: risk,
            sym.gap: population_risk - risk,
            sym.excess_risk: population_risk - best,
            sym.stability: ((halfway - own) ** 2).sum(-1),
            sym.stability_l1: np.linalg.norm(halfway - own, axis=-1),
            facts.second_l1: np.linalg.norm(ghost - halfway, axis=-1),
            facts.both_l1: np.linalg.norm(ghost - own, axis=-1),
            facts.ghost_loss: problem.at(ghost, _pair(z_i, z_j))[0],
        }
        vectors = {
            facts.own: own - centre,
            facts.halfway: halfway - centre,
            facts.ghost: ghost - centre,
            facts.pair_slope: problem.at(own, _pair(z_i, z_j))[1],
        }
        values = {name: self._mean(x) for name, x in scalars.items()}
        return values | self._gram(vectors, *range(len(self._steps)))

    def _one_function(self, w: Floats, other: Floats) -> Values:
        """Lemmas 3 and 4 are about any one function; this takes F at the start and at w*."""
        problem, L = self.problem, self.problem.constants[sym.L]
        slope = problem.at(w, problem.population)[1]
        change = slope - problem.at(other, problem.population)[1]
        points = {
            sym.value: w,
            facts.other: other,
            facts.near: w - change / L,
            facts.far: other + change / L,
            facts.lowered: w - slope / L,
        }
        lengths = {sym.distance: w - other, sym.gradient: slope, sym.change: change}
        vectors = {facts.apart: w - other, facts.slope: slope, facts.change: change}
        return (
            {name: problem.at(x, problem.population)[0] for name, x in points.items()}
            | {name: np.linalg.norm(x) for name, x in lengths.items()}
            | {sym.alignment: (w - other) @ change}
            | self._gram(vectors, *range(len(self._steps)))
        )

    def _run(self, sample: Indices) -> list[Floats]:
        path = [np.full((len(sample), self._dimension), 0.5)]
        for size, draw in zip(self._steps, self._draws, strict=True):
            gradient = self.problem.at(path[-1], self._step_weights(sample, draw))[1]
            path.append(path[-1] - size * (gradient if self._is_sgd else gradient * draw))
        return path

    def _output(self, sample: Indices) -> Floats:
        path = self._run(sample)
        return np.asarray(np.mean(path[:-1], axis=0)) if self._is_sgd else path[-1]

    def _step_weights(self, sample: Indices, draw: NDArray[Any]) -> Floats:
        if self._is_sgd:
            return _pair(sample[self._rows, draw[:, 0]], sample[self._rows, draw[:, 1]])
        return self._empirical(sample)

    def _empirical(self, sample: Indices) -> Floats:
        return pair_weights(_KINDS[sample].sum(axis=1), self._n)

    def _replace(self, z_i: Indices | int, z_j: Indices | int) -> Indices:
        sample = self._sample.copy()
        sample[self._rows, self._i], sample[self._rows, self._j] = z_i, z_j
        return sample

    def _mean(self, values: Floats) -> float:
        return float(np.sum(self._chances * values))

    def _gram(self, vectors: dict[Expr, Floats], *times: int) -> Values:
        return {
            dot(u, v, time): self._mean((vectors[u] * vectors[v]).sum(-1))
            for u, v in combinations_with_replacement(vectors, 2)
            for time in times
        }
