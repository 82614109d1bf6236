"""Every outcome of a tiny problem, and from them the value of each unknown in a certificate.

It shares only the algorithms with the engine: the unknowns need single pairs' gradients and two
replacements.
"""

import math
from itertools import combinations_with_replacement, permutations, product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sympy import Expr

from boundkit.algorithms import GD
from boundkit.checks.tiny import Case
from boundkit.terms import Assumption, Floats, InputError
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import dot, facts, lemmas, t

Indices = NDArray[np.int64]
Values = dict[Expr, Any]

MOST_ENTRIES = 10**7  # of all the samples together
_KINDS = np.eye(2)  # row z marks a point of kind z
_PAIRS = np.eye(4).reshape(4, 2, 2)
STEPS_TO_MINIMISE = 300


def pair_weights(ones: Indices, size: int, n: int) -> Floats:
    """What each kind of ordered pair weighs in F_S, among `size` of its n points."""
    counts = np.array([(size - count, count) for count in range(size + 1)])
    by_count = counts[:, :, None] * (counts[:, None, :] - _KINDS) / (n * (n - 1))
    return np.asarray(by_count.take(ones, axis=0))


def pair(first: Indices, second: Indices) -> Floats:
    return _PAIRS.take(2 * first + second, axis=0)


class Outcomes:
    """Each row is one sample, one z_i' and z_j', and one sequence of draws.

    The algorithms treat all positions alike. So i and j are the first two, and the other points are
    sorted, which leaves only their count of ones.
    """

    def __init__(self, case: Case) -> None:
        self.problem, self.algorithm, self.n = problem, algorithm, n = case[:3]
        if algorithm not in facts.ALGORITHMS:
            raise InputError(f"the unknowns of a certificate are not defined for {algorithm}")
        self.steps, self._dimension = (
            np.array(case.steps) / problem.smoothness,
            problem.X.shape[-1],
        )
        chances, rows = map(np.array, zip(*algorithm.outcomes(n, self._dimension), strict=True))
        shape = [2] * 4 + [n - 1] + [len(rows)] * len(case.steps)
        if n * math.prod(shape) > MOST_ENTRIES:
            raise InputError(f"{algorithm} has too many outcomes on {n} points")
        digits = np.indices(shape).reshape(len(shape), -1)
        self.sample = np.column_stack([*digits[:2], np.arange(n - 2) < digits[4][:, None]])
        self.fresh, self.draws = digits[2:4], rows[digits[5:]]
        ones = digits[:5].sum(axis=0)
        orders = np.array([float(math.comb(n - 2, count)) for count in range(n - 1)])[digits[4]]
        weights = orders * problem.chance**ones * (1 - problem.chance) ** (n + 2 - ones)
        self.chances = weights * chances[digits[5:]].prod(axis=0)
        self.path = self.run(self.sample)
        # Without strong convexity w* is any point, so it must not be a stationary one.
        strong = Assumption.STRONGLY_CONVEX in problem.assumptions
        self.star = problem.descend(problem.population, STEPS_TO_MINIMISE if strong else 2)
        by_count = pair_weights(np.arange(n + 1), n, n)
        self.least = problem.descend(by_count, STEPS_TO_MINIMISE)[self.sample.sum(axis=1)]
        # The output for each kind of z_i and z_j, its mean over them, and on S, S_i, S_j and S_ij.
        outputs = np.array([self.output(self.replace(*z)) for z in product((0, 1), repeat=2)])
        self.centre = np.tensordot(problem.population.ravel(), outputs, 1)
        self.outputs = [
            outputs[2 * first + second, np.arange(len(self.sample))]
            for second, first in product(digits[[1, 3]], digits[[0, 2]])
        ]

    def values(self) -> Values:
        problem, n, T = self.problem, self.n, len(self.steps)
        star, least = self.star, self.least
        best, slope = problem.at(star, problem.population)
        path = self.path
        start = path[0][0]
        start_risk, loose = problem.at(start, problem.population)[0], max(problem.stated, 1)
        values: Values = problem.constants | {
            sym.n: n,
            sym.d: 1 if self.algorithm == GD() else self._dimension,  # the number of blocks
            sym.eta_max: self.steps.max(),
            sym.step[T + 1]: self.steps[-1],
            sym.risk_start: loose * start_risk,
            sym.risk_best: loose * best,
            sym.radius: loose * np.linalg.norm(start - star),
            sym.start_error: start_risk - best,
            sym.start_distance: np.linalg.norm(start - star),
            sym.risk_least: self.mean(problem.at(least, self.weights(self.sample))[0]),
            facts.best: best,
            facts.pull: slope @ (start - star),
        }
        values |= {sym.step[j + 1]: size for j, size in enumerate(self.steps)}
        changed = self.replace(self.fresh[0], self.sample[:, 1])
        for time, (w, other) in enumerate(zip(path, self.run(changed), strict=True)):
            risk, gradient = problem.at(w, self.weights(self.sample))
            values[sym.path_risk[time + 1]] = self.mean(risk)
            values |= self.gram({facts.x: w - star, facts.y: w - least, facts.g: gradient}, time)
            values |= self._coupled(w, other, changed, time)
        values[sym.risk_before] = values[sym.path_risk[T]]
        values[sym.risk_sum] = sum(values[sym.path_risk[j + 1]] for j in range(T))
        return values | self._outputs(best) | self._one_function(start, star)

    def _coupled(self, w: Floats, other: Floats, changed: Indices, time: int) -> Values:
        problem, sample = self.problem, self.sample
        draw = self.draws[min(time, len(self.draws) - 1)]
        on = self.algorithm.split(draw)[0] if self.algorithm.stochastic else None
        own, others = (self.weights(points, on) for points in (sample, changed))
        gradient = problem.at(w, own)[1]
        whole = gradient - problem.at(other, others)[1]
        if on is None:
            shared = pair_weights(sample[:, 1:].sum(axis=1), self.n - 1, self.n)
        else:
            met = (on == 0).any(axis=1, keepdims=True)
            shared = own * ~met[:, :, None]
        a = problem.at(w, shared)[1] - problem.at(other, shared)[1]
        replaced = [
            problem.at(model, pair(*order))
            for model, points in ((w, sample), (other, changed))
            for order in permutations(points.T[:2])
        ]
        vectors = {facts.delta: w - other, facts.a: a, facts.e: whole - a}
        scalars = {
            facts.replaced_loss: np.mean([loss for loss, _ in replaced], axis=0),
            facts.replaced_square: np.mean([(slope**2).sum(-1) for _, slope in replaced], axis=0),
        }
        values = {name.subs(t, time): self.mean(x) for name, x in scalars.items()}
        return values | self.gram(vectors, time)

    def _outputs(self, best: Floats) -> Values:
        problem, sample = self.problem, self.sample
        z_i, z_j = sample.T[:2]
        (own, halfway, other_way, ghost), centre = self.outputs, self.centre
        risk = problem.at(own, self.weights(sample))[0]
        population_risk = problem.at(own, problem.population)[0]
        scalars = {
            sym.risk: risk,
            sym.gap: population_risk - risk,
            sym.excess_risk: population_risk - best,
            sym.stability: ((halfway - own) ** 2).sum(-1),
            sym.stability_l1: np.linalg.norm(halfway - own, axis=-1),
            facts.second_l1: np.linalg.norm(ghost - halfway, axis=-1),
            facts.both_l1: np.linalg.norm(ghost - own, axis=-1),
            facts.ghost_loss: problem.at(ghost, pair(z_i, z_j))[0],
        }
        vectors = {
            facts.own: own - centre,
            facts.halfway: halfway - centre,
            facts.other_way: other_way - centre,
            facts.ghost: ghost - centre,
            facts.pair_slope: problem.at(own, pair(z_i, z_j))[1],
        }
        values = {name: self.mean(x) for name, x in scalars.items()}
        return values | self.gram(vectors, *range(len(self.steps)))

    def _one_function(self, w: Floats, other: Floats) -> Values:
        """Some facts are about any one function; this takes F at the start and at w*."""
        problem, L = self.problem, self.problem.constants[sym.L]
        slope = problem.at(w, problem.population)[1]
        change = slope - problem.at(other, problem.population)[1]
        points = {
            sym.value: w,
            lemmas.other: other,
            lemmas.near: w - change / L,
            lemmas.far: other + change / L,
            lemmas.lowered: w - slope / L,
        }
        lengths = {sym.distance: w - other, sym.gradient: slope, sym.change: change}
        vectors = {lemmas.apart: w - other, lemmas.slope: slope, lemmas.change: change}
        return (
            {name: problem.at(x, problem.population)[0] for name, x in points.items()}
            | {name: np.linalg.norm(x) for name, x in lengths.items()}
            | {sym.alignment: (w - other) @ change}
            | self.gram(vectors, *range(len(self.steps)))
        )

    def run(self, sample: Indices, descended: Floats | None = None) -> list[Floats]:
        """The iterates. An update that draws no points takes `descended` for F_S's weights."""
        empirical = self.weights(sample) if descended is None else descended

        def gradient(w: Floats, *, on: Any = None, along: Any = None) -> Floats:
            whole = self.problem.at(w, empirical if on is None else self.weights(sample, on))[1]
            return whole if along is None else whole * (np.arange(self._dimension) == along)

        states = [self.algorithm.start(np.full((len(sample), self._dimension), 0.5))]
        for size, draw in zip(self.steps, self.draws, strict=True):
            states.append(
                self.algorithm.step(states[-1], self.algorithm.split(draw), gradient, size)
            )
        return [state[0] for state in states]

    def output(self, sample: Indices) -> Floats:
        path = self.run(sample)
        return np.asarray(np.mean(path[:-1], axis=0)) if self.algorithm.averages else path[-1]

    def weights(self, sample: Indices, on: Indices | None = None) -> Floats:
        """Of each kind of pair in F_S, or in the loss of the pair at the positions `on`."""
        if on is None:
            return pair_weights(sample.sum(axis=1), self.n, self.n)
        return pair(*np.take_along_axis(sample, on, axis=1).T)

    def replace(self, z_i: Indices | int, z_j: Indices | int) -> Indices:
        sample = self.sample.copy()
        sample[:, 0], sample[:, 1] = z_i, z_j
        return sample

    def mean(self, values: Floats) -> float:
        return float(np.sum(self.chances * values))

    def gram(self, vectors: dict[Expr, Floats], *times: int) -> Values:
        rows = np.array([(np.sqrt(self.chances)[:, None] * x).ravel() for x in vectors.values()])
        products, names = (rows @ rows.T).tolist(), list(vectors)
        return {
            dot(names[i], names[j], time): products[i][j]
            for i, j in combinations_with_replacement(range(len(names)), 2)
            for time in times
        }
