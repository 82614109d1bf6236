"""The value of each unknown in SGD's facts, over every outcome of a tiny problem."""

import numpy as np

from boundkit.checks.outcomes import Outcomes, Values
from boundkit.theory.proofs import sgd_facts as facts
from boundkit.theory.proofs import t


def sgd_unknowns(outcomes: Outcomes) -> Values:
    """An update that draws no points reads them all."""
    algorithm, problem, sample = outcomes.algorithm, outcomes.problem, outcomes.sample
    changed = outcomes.replace(outcomes.fresh[0], sample[:, 1])
    values: Values = {}
    for time, (w, other) in enumerate(zip(*map(outcomes.run, (sample, changed)), strict=True)):
        draw = outcomes.draws[min(time, len(outcomes.draws) - 1)]
        on = algorithm.split(draw)[0] if algorithm.stochastic else None
        met = np.ones(len(sample), bool) if on is None else (on == 0).any(axis=1)
        gradient = problem.at(w, outcomes.weights(sample, on))[1]
        whole = gradient - problem.at(other, outcomes.weights(changed, on))[1]
        values[facts.chance] = outcomes.mean(1.0 * met)
        values[facts.noise.subs(t, time)] = outcomes.mean((gradient**2).sum(-1))
        hit = met[:, None]
        vectors = {facts.a: ~hit * whole, facts.e: hit * whole, facts.hit: hit * (w - other)}
        values |= outcomes.gram(vectors | {facts.delta: w - other}, time)
    return values
