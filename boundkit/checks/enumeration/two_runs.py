"""The values of the unknowns that are about two runs which share their draws."""

import numpy as np
from numpy.linalg import norm

from boundkit.checks.enumeration.outcomes import Outcomes, Values, pair, pair_weights, replaced
from boundkit.terms import Assumption, Floats
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import coupled_facts, facts, lipschitz_facts, sgd_facts
from boundkit.theory.proofs.algebra import at

_TOGETHER = 1e-13  # runs this close are apart by rounding alone


def neighbours(outcomes: Outcomes) -> Values:
    """The runs on S and on S_i."""
    problem, orders = outcomes.problem, (outcomes.z_i, outcomes.z_j)
    values: Values = {}
    for time, w in enumerate(outcomes.path):
        shared, own = _terms(outcomes, time, 2)
        vectors = {
            facts.delta: _difference(w),
            facts.a: _difference(problem.gradient(w, shared)),
            facts.e: _difference(problem.gradient(w, own)),
        }
        values |= outcomes.gram(vectors, time)
        # The run on S_i has the same means.
        first, second = (problem.gradient(w, pair(*x)) for x in (orders, orders[::-1]))
        square = (first**2 + second**2).sum(-1) / 2
        values[at(facts.replaced_square, time)] = outcomes.mean(square)
        values[at(facts.replaced_loss, time)] = outcomes.mean(problem.risk(w, outcomes.both_orders))
    return values


def _difference(x: Floats) -> Floats:
    return x - replaced(x)


def _terms(outcomes: Outcomes, time: int, places: int) -> tuple[Floats, Floats]:
    """The weights of an update's terms without point i, and with it among a pair's first places."""
    positions = outcomes.positions(time)
    whole = outcomes.weights(positions)
    if positions is None:
        own = np.asarray(sum(_pairs_with_i(outcomes, places)))
    else:
        own = whole * (positions[..., :places] == 0).any(-1)[..., None, None]
    return whole - own, own


def _pairs_with_i(outcomes: Outcomes, places: int) -> list[Floats]:
    """Their weights in F_S, for each place of point i and each kind of the other point."""
    n, ones = outcomes.n, outcomes.ones - outcomes.z_i
    first = [
        pair(outcomes.z_i, kind) * count[..., None, None] / (n * (n - 1))
        for kind, count in enumerate([n - 1 - ones, ones])
    ]
    return first + [x.swapaxes(-1, -2) for x in first] * (places == 2)


def left_out(outcomes: Outcomes) -> Values:
    """An algorithm that draws its points has no such coupled runs: each is the run itself."""
    gradient, whole, n = outcomes.problem.gradient, outcomes.empirical, outcomes.n
    ones, next_ones = outcomes.ones - outcomes.z_i, outcomes.ones - outcomes.z_j
    others, next_others = (
        pair_weights(x, n - 1, n - 1) if n > 2 else 0 * whole for x in (ones, next_ones)
    )
    points = np.stack([n - 1 - ones, ones], axis=-1)[..., None] * np.eye(2) / n
    descended = {
        coupled_facts.LEFT_OUT: others,
        coupled_facts.SHRUNK: float(coupled_facts.THETA.subs(sym.n, n)) * others,
        coupled_facts.POINTWISE: points,
    }
    slopes = {
        facts.g: whole,
        coupled_facts.pull: whole - others,
        coupled_facts.pulls: 2 * whole - others - next_others,
        coupled_facts.spread: outcomes.both_orders - whole,
        coupled_facts.point_pull: whole - points,
    }
    paths = {coupled: outcomes.run(weights) for coupled, weights in descended.items()}
    values: Values = {}
    for time, w in enumerate(outcomes.path):
        vectors = {name: gradient(w, weights) for name, weights in slopes.items()}
        for coupled, weights in descended.items():
            other = paths[coupled][time]
            change = gradient(w, weights) - gradient(other, weights)
            values |= outcomes.gram(vectors | {coupled.delta: w - other, coupled.a: change}, time)
    return values


def skipping(outcomes: Outcomes) -> Values:
    """An update that draws no points reads them all, so the run that skips point i never moves."""
    gradient, path, values = outcomes.problem.gradient, [outcomes.path[0]], {}
    for time, (w, size) in enumerate(zip(outcomes.path, [*outcomes.steps, 0], strict=True)):
        positions = outcomes.positions(time)
        hit = np.array([True]) if positions is None else (positions == 0).any(-1, keepdims=True)
        drawn = outcomes.weights(positions)
        own, other, delta = gradient(w, drawn), gradient(path[-1], drawn), w - path[-1]
        path.append(path[-1] - size * ~hit * other)
        values[sgd_facts.chance] = outcomes.mean(1.0 * hit[..., 0])
        values[at(sgd_facts.noise, time)] = outcomes.mean(norm(own, axis=-1) ** 2)
        vectors = {
            sgd_facts.delta: delta,
            sgd_facts.a: ~hit * (own - other),
            sgd_facts.e: hit * own,
            sgd_facts.hit: hit * delta,
        }
        values |= outcomes.gram(vectors, time)
    squared = {
        sgd_facts.best_noise: gradient(outcomes.problem.star, drawn),
        sgd_facts.apart: outcomes.output - outcomes.output_of(path[:-1]),
    }
    return values | {name: outcomes.mean(norm(x, axis=-1) ** 2) for name, x in squared.items()}


def lengths(outcomes: Outcomes) -> Values:
    """The runs on S and on S_i: on average, and on the two samples that part them most."""
    problem, sigma = outcomes.problem, outcomes.problem.constants[sym.sigma]
    places = 1 if Assumption.POINTWISE in problem.assumptions else 2  # of a pair, that f reads
    means = outcomes.over_draws(norm(_difference(outcomes.output), axis=-1))
    is_worst = np.arange(means.size).reshape(means.shape) == means.argmax()
    # An inner product of vectors with this factor is a mean over the draws alone.
    worst = np.sqrt(is_worst / outcomes.chances(means.shape))[..., None]

    def change(w: Floats, weights: Floats, ridge: float) -> Floats:
        """Of the gradient between the two runs, without the ridge's."""
        whole = weights.sum((-1, -2))[..., None]
        return _difference(problem.gradient(w, weights) - ridge * whole * w)

    values: Values = {sym.uniform_stability: means.max()}
    average, extreme = lipschitz_facts.MEAN, lipschitz_facts.WORST
    for time, w in enumerate(outcomes.path):
        shared, own = _terms(outcomes, time, places)
        delta, a = _difference(w), change(w, shared, sigma)
        roots = np.sqrt(np.maximum(norm(delta, axis=-1, keepdims=True), _TOGETHER))
        on_average = {average.u: delta / roots, average.b: change(w, shared, 0) / roots}
        at_worst = {
            extreme.u: delta / roots,
            extreme.b: a / roots,
            lipschitz_facts.delta: delta,
            lipschitz_facts.a: a,
            lipschitz_facts.e: change(w, own, sigma),
        }
        values |= outcomes.gram(on_average, time)
        values |= outcomes.gram({name: worst * x for name, x in at_worst.items()}, time)
        values[at(average.push, time)] = 2 * outcomes.mean(norm(problem.gradient(w, own), axis=-1))
        pushes = (norm(change(w, x, sigma), axis=-1) for x in _pairs_with_i(outcomes, places))
        values[at(extreme.push, time)] = np.max(is_worst * sum(pushes))
    return values
