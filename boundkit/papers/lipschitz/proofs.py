"""The certificates of the bounds for a Lipschitz loss."""

from sympy import Expr, Sum, sqrt

from boundkit.papers.lipschitz import paper, runs
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Condition,
    Multiples,
    Premise,
    Unfold,
    Use,
    conclude,
    facts,
    induction,
    lipschitz_facts,
    norm2,
    sgd_facts,
    t,
)
from boundkit.theory.proofs.facts import best, x
from boundkit.theory.proofs.lipschitz_facts import WORST, distance
from boundkit.theory.symbols import G, L, T, eta, j, n, radius, sigma

_KEEP = 1 - eta * sigma
_ROOM = Condition(Claim(eta * sigma, "<", 1))
_RIDGE = (Condition(Claim(0, "<", sigma)), _ROOM)


def _error(keep: Expr, noise: Expr, by: Multiples, slack: Expr, *given: Premise) -> Combine:
    """risk - F(w*) <= opt_T: `by` bounds the drawn gradient, and leaves `noise` of it."""
    errors = Sum(sym.path_risk[j] - best, (j, 1, t))
    path = induction(
        "the distance to w* pays for the risks",
        Claim(keep * (norm2(x) + 2 * eta * errors), "<=", keep * radius**2 + eta**2 * noise * t),
        base={facts.radius_bound: keep},
        step={sgd_facts.sgd_update: 1, facts.convex: 2 * eta * keep, **by},
        slack=slack,
        given=given,
    )
    return Combine(
        "the optimization error",
        Claim(sym.risk - best, "<=", sym.opt_T),
        {
            At(path, T): 1 / (2 * eta * T * keep),
            facts.risk_sum: 1 / T,
            sgd_facts.averaged_risk: 1 / T,
            Unfold(sym.opt_T, T, given=given): -1,
        },
        norm2(x, T) / (2 * eta * T),
        given=given,
    )


_CONVEX_ERROR = _error(1, G**2, {lipschitz_facts.noise_bound: eta**2}, eta * sigma * norm2(x))
_RIDGE_ERROR = _error(
    _KEEP, 4 * G**2, {lipschitz_facts.ridge_noise: eta**2}, eta * sigma * norm2(x, t + 1), *_RIDGE
)

_GAP: dict[int, Multiples] = {
    1: {lipschitz_facts.point_lipschitz: 1},
    2: {
        facts.symmetry: 1,
        lipschitz_facts.pair_lipschitz: 1,
        facts.triangle: G,
        facts.second_like_first_l1: G,
    },
}


def _excess(error: Premise, stable: Premise, points: int, *given: Premise) -> Combine:
    """The gap is at most G times the stability, for each point that the loss reads."""
    by = {lipschitz_facts.mean_below_largest: points * G, stable: points * G, **_GAP[points]}
    unfold = Unfold(sym.est_T, T, given=given)
    return conclude({facts.decomposition: 1, error: 1, unfold: -1, **by}, given=given)


_now, _next = sqrt(t), sqrt(t + 1)
_drift = runs.averaged(
    runs.drift(2),
    2 * eta * G * (2 * t * _now / 3 + t**2 / n),
    2 * eta * G * ((_next - _now) ** 2 * (2 * _next + _now) / 3 + 1 / n),
)
STABILITY = conclude({_drift: 1})
EXCESS_RISK = _excess(_CONVEX_ERROR, Use(paper.stability), 2)

_signs = (
    *_RIDGE,
    Combine("the step is below 2/sigma", Claim(eta * sigma, "<", 2), {_ROOM: 1}, 1),
)
_level = paper.ridge_stability.right
_held = runs.averaged(runs.plateau(_level, _signs), t * _level, given=_signs)
RIDGE_STABILITY = conclude({_held: 1}, given=_signs)
RIDGE_EXCESS_RISK = _excess(_RIDGE_ERROR, Use(paper.ridge_stability), 2, *_signs)

_each = runs.smooth_drift(Condition(Claim(eta * L, "<=", 2)))
POINTWISE_EXCESS_RISK = _excess(
    _CONVEX_ERROR, runs.averaged(_each, eta * G * t**2 / n, eta * G / n), 1
)

_fixed = 4 * G / (n * sigma * (2 - eta * sigma))
_small = Condition(Claim(eta * (L + 2 * sigma), "<=", 2))
_contracted = induction(
    "the ridge holds the worst two runs together",
    Claim(distance, "<=", _fixed),
    base={WORST.start: 1},
    base_slack=_fixed,
    step={runs.smooth_step(WORST, _small): 1, lipschitz_facts.replaced_terms[1]: eta},
    keep=(1 + _KEEP**2) / 2,
    given=_signs,
)
POINTWISE_RIDGE_EXCESS_RISK = _excess(
    _RIDGE_ERROR, runs.averaged(_contracted, t * _fixed, given=_signs), 1, *_signs
)
