"""The values of the unknowns that are about one run, its output, or one function."""

import numpy as np
from numpy.linalg import norm

from boundkit.algorithms import GD
from boundkit.checks.enumeration.outcomes import Outcomes, Values, pair, pair_weights, replaced
from boundkit.terms import Floats
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import anchor_facts, facts, lemmas
from boundkit.theory.proofs.anchor_facts import BEST, PROXIMAL, Anchor


def setting(outcomes: Outcomes) -> Values:
    problem, steps, start = outcomes.problem, outcomes.steps, outcomes.start
    star, loose = problem.star, max(problem.stated, 1)
    start_risk, best = (problem.risk(w, problem.population) for w in (start, star))
    return {
        **problem.constants,
        **{sym.step[j]: size for j, size in enumerate([*steps, steps[-1]], 1)},
        sym.n: outcomes.n,
        sym.d: 1 if outcomes.algorithm == GD() else problem.dimension,  # the number of blocks
        sym.eta_max: steps.max(),
        sym.risk_start: loose * start_risk,
        sym.risk_best: loose * best,
        sym.radius: loose * norm(start - star),
        sym.start_error: start_risk - best,
        sym.start_distance: norm(start - star),
        facts.best: best,
        facts.pull: problem.gradient(star, problem.population) @ (start - star),
    }


def along_the_path(outcomes: Outcomes) -> Values:
    problem, empirical, n = outcomes.problem, outcomes.empirical, outcomes.n
    least = problem.descend(pair_weights(np.arange(n + 1), n, n))[outcomes.ones]
    risks = [outcomes.mean(problem.risk(w, empirical)) for w in outcomes.path]
    values: Values = {sym.path_risk[j]: risk for j, risk in enumerate(risks, 1)}
    values |= {sym.risk_before: risks[-2], sym.risk_sum: sum(risks[:-1])}
    values[sym.risk_least] = outcomes.mean(problem.risk(least, empirical))
    for time, w in enumerate(outcomes.path):
        vectors = {facts.x: w - problem.star, facts.y: w - least}
        values |= outcomes.gram(vectors | {facts.g: problem.gradient(w, empirical)}, time)
    noise = problem.gradient(problem.star, empirical)
    return values | outcomes.gram({anchor_facts.least: least - problem.star, BEST.xi: noise})


def outputs(outcomes: Outcomes) -> Values:
    """On S, and with one or both of a pair's points replaced."""
    problem, own, loss = outcomes.problem, outcomes.output, pair(outcomes.z_i, outcomes.z_j)
    halfway, ghost = replaced(own), replaced(replaced(own), 1)
    risk, population_risk = (problem.risk(own, x) for x in (outcomes.empirical, problem.population))
    numbers = {
        sym.risk: risk,
        sym.gap: population_risk - risk,
        sym.excess_risk: population_risk - problem.risk(problem.star, problem.population),
        sym.stability: norm(halfway - own, axis=-1) ** 2,
        sym.stability_l1: norm(halfway - own, axis=-1),
        facts.second_l1: norm(ghost - halfway, axis=-1),
        facts.both_l1: norm(ghost - own, axis=-1),
        facts.ghost_loss: problem.risk(ghost, loss),
    }
    vectors = _centred(outcomes) | {facts.pair_slope: problem.gradient(own, loss)}
    return {name: outcomes.mean(x) for name, x in numbers.items()} | outcomes.gram(vectors)


def _centred(outcomes: Outcomes) -> Values:
    chances = outcomes.chances([2, 2])[..., None]
    own = outcomes.output - (chances * outcomes.output).sum((0, 1), keepdims=True)
    return {
        facts.own: own,
        facts.halfway: replaced(own),
        facts.other_way: replaced(own, 1),
        facts.ghost: replaced(replaced(own), 1),
    }


def anchors(outcomes: Outcomes) -> Values:
    """If mu is 0 there may be no proximal point x, so any point stands in."""
    problem, empirical, start = outcomes.problem, outcomes.empirical, outcomes.start
    mu, star = outcomes.case.pull * problem.smoothness, problem.star
    x = problem.descend(problem.population, pull=mu, towards=start) if mu else start + 0.1
    values = {sym.mu: mu, PROXIMAL.level: problem.risk(x, problem.population)}
    moved = {anchor_facts.moved: x - start}
    noise = problem.gradient(x, empirical) + mu * (x - start)
    for time, w in enumerate(outcomes.path):
        moving = {anchor_facts.path: w - x, facts.g: problem.gradient(w, empirical)}
        values |= outcomes.gram(moving | moved | {PROXIMAL.xi: noise}, time)
    of_best = {
        BEST.xi: problem.gradient(star, empirical),
        anchor_facts.output_slope: problem.gradient(outcomes.output, empirical),
    }
    of_x = {PROXIMAL.xi: noise, anchor_facts.reach: star - start, **moved}
    values |= _anchor(outcomes, BEST, star, problem.constants[sym.sigma], of_best)
    return values | _anchor(outcomes, PROXIMAL, x, 0, of_x)


def _anchor(outcomes: Outcomes, anchor: Anchor, x: Floats, strength: float, more: Values) -> Values:
    problem, loss, own = outcomes.problem, outcomes.both_orders, outcomes.output
    ghost, tangent = replaced(replaced(own), 1), problem.gradient(x, loss)
    rise = problem.risk(ghost, loss) - problem.risk(x, loss)
    h = rise - ((tangent + strength * (ghost - x) / 2) * (ghost - x)).sum(-1)
    vectors = {
        anchor.z: own - x,
        anchor.pair_slope: tangent,
        anchor.h_slope: problem.gradient(own, loss) - tangent - strength * (own - x),
    }
    return {anchor.ghost_h: outcomes.mean(h)} | outcomes.gram(vectors | _centred(outcomes) | more)


def one_function(outcomes: Outcomes) -> Values:
    """Some facts are about any one function; this takes F at the start and at w*."""
    problem, w, other = outcomes.problem, outcomes.start, outcomes.problem.star
    slope, L = problem.gradient(w, problem.population), problem.constants[sym.L]
    change = slope - problem.gradient(other, problem.population)
    points = {
        sym.value: w,
        lemmas.other: other,
        lemmas.near: w - change / L,
        lemmas.far: other + change / L,
        lemmas.lowered: w - slope / L,
    }
    lengths = {sym.distance: w - other, sym.gradient: slope, sym.change: change}
    return (
        {name: problem.risk(x, problem.population) for name, x in points.items()}
        | {name: norm(x) for name, x in lengths.items()}
        | {sym.alignment: (w - other) @ change}
        | outcomes.gram({lemmas.apart: w - other, lemmas.slope: slope, lemmas.change: change})
    )
