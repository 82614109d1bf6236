"""The unknowns of the facts about coupled runs and anchors, over a tiny problem's outcomes."""

import numpy as np

from boundkit.checks.outcomes import STEPS_TO_MINIMISE, Outcomes, Values, pair, pair_weights
from boundkit.terms import Floats
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import anchor_facts, coupled_facts, facts
from boundkit.theory.proofs.anchor_facts import BEST, PROXIMAL, Anchor


def coupled_unknowns(outcomes: Outcomes) -> Values:
    """An algorithm that draws its points has no such coupled runs: each is the run itself."""
    at, sample, n = outcomes.problem.at, outcomes.sample, outcomes.n
    whole, (z_i, z_j) = outcomes.weights(sample), sample.T[:2]
    ones = sample.sum(axis=1)
    others, next_others = (
        pair_weights(ones - z, n - 1, n - 1) if n > 2 else 0 * whole for z in (z_i, z_j)
    )
    points = np.stack([n - 1 - ones + z_i, ones - z_i], axis=-1)[..., None] * np.eye(2) / n
    descended = {
        coupled_facts.LEFT_OUT: others,
        coupled_facts.SHRUNK: float(coupled_facts.THETA.subs(sym.n, n)) * others,
        coupled_facts.POINTWISE: points,
    }
    slopes = {
        facts.g: whole,
        coupled_facts.pull: whole - others,
        coupled_facts.pulls: 2 * whole - others - next_others,
        coupled_facts.spread: _both_orders(outcomes) - whole,
        coupled_facts.point_pull: whole - points,
    }
    path, draws_points = outcomes.path, outcomes.algorithm.stochastic
    coupleds = {x: path if draws_points else outcomes.run(sample, y) for x, y in descended.items()}
    values: Values = {}
    for time, w in enumerate(path):
        vectors = {name: at(w, weights)[1] for name, weights in slopes.items()}
        for coupled, weights in descended.items():
            other = coupleds[coupled][time]
            own = {coupled.delta: w - other, coupled.a: at(w, weights)[1] - at(other, weights)[1]}
            values |= outcomes.gram(vectors | own, time)
    return values


def anchor_unknowns(outcomes: Outcomes, pull: float) -> Values:
    """`pull` is mu over the smoothness. If it is 0 there may be no x, so any point stands in."""
    problem, sample, star = outcomes.problem, outcomes.sample, outcomes.star
    path, whole, mu = outcomes.path, outcomes.weights(sample), pull * problem.smoothness
    start = x = path[0][0]
    for _ in range(STEPS_TO_MINIMISE):
        slope = problem.at(x, problem.population)[1] + mu * (x - start)
        x = x - slope / (problem.smoothness + mu) if mu else start + 0.1
    values = {sym.mu: mu, PROXIMAL.level: problem.at(x, problem.population)[0]}
    fixed = {anchor_facts.moved: x - start, PROXIMAL.xi: problem.at(x, whole)[1] + mu * (x - start)}
    for time, w in enumerate(path):
        moving = {anchor_facts.path: w - x, facts.g: problem.at(w, whole)[1]}
        values |= outcomes.gram(moving | fixed, time)
    of_best = {
        anchor_facts.least: outcomes.least - star,
        anchor_facts.output_slope: problem.at(outcomes.outputs[0], whole)[1],
    }
    of_x = {anchor_facts.moved: x - start, anchor_facts.reach: star - start}
    values |= _anchor(outcomes, BEST, star, 0 * star, problem.constants[sym.sigma], of_best)
    return values | _anchor(outcomes, PROXIMAL, x, mu * (start - x), 0, of_x)


def _anchor(
    outcomes: Outcomes, anchor: Anchor, x: Floats, slope: Floats, strength: float, more: Values
) -> Values:
    at, weights = outcomes.problem.at, _both_orders(outcomes)
    own, *_, ghost = outcomes.outputs
    level, tangent = at(x, weights)
    h = (
        at(ghost, weights)[0]
        - level
        - ((tangent + strength * (ghost - x) / 2) * (ghost - x)).sum(1)
    )
    vectors = {
        anchor.z: own - x,
        anchor.xi: at(x, outcomes.weights(outcomes.sample))[1] - slope,
        anchor.pair_slope: tangent,
        anchor.h_slope: at(own, weights)[1] - tangent - strength * (own - x),
        facts.own: own - outcomes.centre,
        facts.ghost: ghost - outcomes.centre,
    }
    times = range(len(outcomes.steps))
    return {anchor.ghost_h: outcomes.mean(h)} | outcomes.gram(vectors | more, *times)


def _both_orders(outcomes: Outcomes) -> Floats:
    z_i, z_j = outcomes.sample.T[:2]
    return (pair(z_i, z_j) + pair(z_j, z_i)) / 2
