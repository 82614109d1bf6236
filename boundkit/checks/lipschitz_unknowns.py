"""The value of each unknown in the facts about Lipschitz losses, on a tiny problem."""

import numpy as np
from numpy.linalg import norm

from boundkit.checks.outcomes import Indices, Outcomes, Values
from boundkit.terms import Assumption, Floats
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import lipschitz_facts as facts
from boundkit.theory.proofs import t

_TOGETHER = 1e-13  # runs this close are apart by rounding alone


def lipschitz_unknowns(outcomes: Outcomes) -> Values:
    problem, algorithm, sample = outcomes.problem, outcomes.algorithm, outcomes.sample
    samples = sample, outcomes.replace(outcomes.fresh[0], sample[:, 1])
    # Rows with the same two samples differ in their draws. `given` makes a mean conditional.
    pair = 8 * sample[:, 2:].sum(axis=1) + 4 * sample[:, 0] + 2 * sample[:, 1] + outcomes.fresh[0]
    chances = np.bincount(pair, outcomes.chances)
    moved = norm(np.subtract(*map(outcomes.output, samples)), axis=-1)
    means = np.bincount(pair, outcomes.chances * moved) / chances
    given = (pair == means.argmax()) / chances[means.argmax()]

    def gradients(models: tuple[Floats, ...], weights: list[Floats], ridge: float) -> Floats:
        """Of each run, without the ridge's."""
        pairs = zip(models, weights, strict=True)
        return np.array(
            [problem.at(w, y)[1] - ridge * y.sum((1, 2))[:, None] * w for w, y in pairs]
        )

    sigma, worst = problem.constants[sym.sigma], np.sqrt(given)[:, None]
    places = 1 if Assumption.POINTWISE in problem.assumptions else 2  # of a pair, that f reads
    terms = [[_term(x, *which) for x in samples] for which in np.ndindex(2, places)]
    values: Values = {sym.uniform_stability: means.max()}
    for time, models in enumerate(zip(*map(outcomes.run, samples), strict=True)):
        draw = outcomes.draws[min(time, len(outcomes.draws) - 1)]
        on = algorithm.split(draw)[0] if algorithm.stochastic else None
        drawn = [outcomes.weights(x, on) for x in samples]
        if on is None:
            replaced = list(np.sum(terms, axis=0))
        else:
            met = (on[:, :places] == 0).any(axis=1)
            replaced = [met[:, None, None] * x for x in drawn]
        shared = [x - y for x, y in zip(drawn, replaced, strict=True)]
        delta = models[0] - models[1]
        roots = np.sqrt(np.maximum(norm(delta, axis=-1, keepdims=True), _TOGETHER))
        for runs, ridge, weight in (facts.MEAN, 0, 1), (facts.WORST, sigma, worst):
            a = np.subtract(*gradients(models, shared, ridge))
            vectors = {runs.u: weight * delta / roots, runs.b: weight * a / roots}
            values |= outcomes.gram(vectors, time)
        e = np.subtract(*gradients(models, replaced, sigma))
        vectors = {facts.delta: worst * delta, facts.a: worst * a, facts.e: worst * e}
        values |= outcomes.gram(vectors, time)
        lengths = norm(gradients(models, replaced, 0), axis=-1).sum(axis=0)
        pushes = [norm(np.subtract(*gradients(models, x, sigma)), axis=-1) for x in terms]
        values[facts.MEAN.push.subs(t, time)] = outcomes.mean(lengths)
        values[facts.push.subs(t, time)] = np.sum(pushes, axis=0)[given > 0].max()
    return values


def _term(sample: Indices, kind: int, place: int) -> Floats:
    """The weights in F_S of the pairs with the first point at this place, and one of this kind."""
    n, marks = sample.shape[1], np.eye(2)
    weight = (sample[:, 1:] == kind).sum(axis=1) / (n * (n - 1))
    weights = weight[:, None, None] * marks[sample[:, 0]][:, :, None] * marks[kind]
    return np.asarray(weights.swapaxes(1, 2) if place else weights)
