"""The value of each unknown in SGD's facts, over every outcome of a tiny problem."""

import numpy as np

from boundkit.checks.outcomes import Outcomes, Values
from boundkit.theory.proofs import sgd_facts as facts
from boundkit.theory.proofs import t


def sgd_unknowns(outcomes: Outcomes) -> Values:
    """An update that draws no points reads them all, so its coupled run never moves."""
    algorithm, problem, sample = outcomes.algorithm, outcomes.problem, outcomes.sample
    path = outcomes.path
    coupleds, values = [path[0]], {}
    # One more draw follows the last iterate. No fact takes it to be independent.
    draws, steps = (*outcomes.draws, outcomes.draws[-1]), (*outcomes.steps, 0)
    for time, (w, draw, size) in enumerate(zip(path, draws, steps, strict=True)):
        on = algorithm.split(draw)[0] if algorithm.stochastic else None
        met = np.ones((len(w), 1), bool) if on is None else (on == 0).any(axis=1, keepdims=True)
        own, others = (problem.at(x, outcomes.weights(sample, on))[1] for x in (w, coupleds[-1]))
        delta = w - coupleds[-1]
        coupleds.append(coupleds[-1] - size * ~met * others)
        values[facts.chance] = outcomes.mean(1.0 * met[:, 0])
        values[facts.noise.subs(t, time)] = outcomes.mean((own**2).sum(-1))
        vectors = {facts.a: ~met * (own - others), facts.e: met * own, facts.hit: met * delta}
        values |= outcomes.gram(vectors | {facts.delta: delta}, time)
    at_best = problem.at(outcomes.star, outcomes.weights(sample, on))[1]
    values[facts.best_noise] = outcomes.mean((at_best**2).sum(-1))
    coupled = np.mean(coupleds[:-2], axis=0) if algorithm.averages else coupleds[-2]
    return values | {facts.apart: outcomes.mean(((outcomes.output(sample) - coupled) ** 2).sum(-1))}
