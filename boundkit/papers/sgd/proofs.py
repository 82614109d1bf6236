"""The averaged iterate of pairwise and pointwise SGD."""

from sympy import E, Expr, Sum

from boundkit.algorithms import SGD, Algorithm, PointwiseSGD
from boundkit.papers.sharp.proofs.estimation import sharp_gap
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Condition,
    Multiples,
    Premise,
    Square,
    Unfold,
    conclude,
    defined,
    facts,
    induction,
    norm2,
    sgd_facts,
    t,
)
from boundkit.theory.proofs.common import excess_risk, small_step
from boundkit.theory.proofs.facts import F, best, eta, x
from boundkit.theory.proofs.sgd_facts import a, delta, e, hit
from boundkit.theory.symbols import L, T, j, path_risk, risk, risk_sum, stability, step

_risks = Sum(step[j] ** 2 * path_risk[j], (j, 1, t))
_opt, _risk_bound = defined(sym.opt_T, T), defined(sym.risk_T, T)


def _stability(algorithm: Algorithm, small: Premise) -> tuple[Combine, Expr]:
    """From `small`, which shows eta_t L <= 2; with the bound's factor on the weighted risks."""
    drawn = sgd_facts.drawn_chance[algorithm]
    chance = drawn.claim.right
    span = 1 + chance * t
    scale = 16 * L * chance * span
    push = (1 + span) * eta**2
    update = Combine(
        "one update of the coupled runs",
        Claim(norm2(delta, t + 1), "<=", (1 + chance / span) * norm2(delta) + push * norm2(e)),
        {
            sgd_facts.sgd_coupled_update: 1,
            sgd_facts.drawn_co_coercive: 2 * eta,
            small: eta * norm2(a) / L,
            Square(hit + span * eta * e): 1 / span,
            sgd_facts.drawn_hit: 1 / span,
            drawn: norm2(delta) / span,
        },
    )
    path = induction(
        "the coupled runs' distance",
        Claim(norm2(delta), "<=", scale * _risks),
        base={sgd_facts.same_start: 1},
        step={
            update: 1,
            sgd_facts.drawn_jensen: push,
            drawn: 8 * L * F * push,
        },
        keep=1 + chance / span,
        slack=8 * L * chance**2 * (t + 2) * eta**2 * F,
    )
    total = induction(
        "the sum of the coupled runs' distances",
        Claim(Sum(norm2(delta, j - 1), (j, 1, t)), "<=", t * scale * _risks),
        base={},
        step={path: 1},
        slack=(t + 1) * 16 * L * chance * (chance * _risks + (span + chance) * eta**2 * F),
    )
    factor, risks = scale.xreplace({t: T}), _risks.xreplace({t: T})
    return Combine(
        "the stability of the averaged iterate",
        Claim(stability, "<=", E / 2 * factor * risks),
        {sgd_facts.averaged_stability: 1 / T, At(total, T): 1 / T},
        (E - 2) * factor * risks / 2,
    ), E / 2 * factor


_room = Condition(Claim(eta * L, "<", 1))
_distance = induction(
    "the distance to w* pays for the risks",
    Claim(
        norm2(x) + 2 * eta * Sum((1 - eta * L) * path_risk[j] - best, (j, 1, t)),
        "<=",
        sym.radius**2,
    ),
    base={facts.radius_bound: 1},
    step={sgd_facts.sgd_update: 1, facts.convex: 2 * eta, sgd_facts.noise_self_bounding: eta**2},
    slack=eta * sym.sigma * norm2(x),
)
_weight = 1 / (2 * eta * T * (1 - eta * L))
_mean_error = Combine(
    "the mean optimization error",
    Claim(risk_sum / T - best, "<=", _opt),
    {
        At(_distance, T): _weight,
        facts.risk_sum: 1 / T,
        facts.best_bound: eta * L / (1 - eta * L),
        Unfold(sym.opt_T, T, given=(_room,)): -1,
    },
    _weight * norm2(x, T),
    given=(_room,),
)
_mean_risk = Combine(
    "the mean risk",
    Claim(risk_sum / T, "<=", _risk_bound),
    {_mean_error: 1, facts.best_bound: 1, Unfold(sym.risk_T, T): -1},
)


def _excess_risk(algorithm: Algorithm) -> Combine:
    small = Combine("every step is small", Claim(eta * L, "<=", 2), {_room: 1}, 1)
    stable, factor = _stability(algorithm, small)
    below = Combine(
        "the stability",
        Claim(stability, "<=", defined(sym.v_T, T)),
        {
            stable: 1,
            facts.risk_sum: -factor * eta**2,
            _mean_risk: factor * eta**2 * T,
            Unfold(sym.v_T, T): -1,
        },
    )
    jensen: Multiples = {sgd_facts.averaged_risk: 1 / T}
    error = Combine("the error", Claim(risk - best, "<=", _opt), {_mean_error: 1, **jensen})
    training = Combine("the risk", Claim(risk, "<=", _risk_bound), {_mean_risk: 1, **jensen})
    return excess_risk(error, (training, _risk_bound), below, sharp_gap, 1)


OPTIMIZATION = conclude({_mean_error: 1, facts.best_bound: 1})
PAIRWISE_STABILITY = conclude({_stability(SGD(), small_step(L, 2))[0]: 1})
POINTWISE_STABILITY = conclude({_stability(PointwiseSGD(), small_step(L, 2))[0]: 1})
PAIRWISE_EXCESS_RISK = _excess_risk(SGD())
POINTWISE_EXCESS_RISK = _excess_risk(PointwiseSGD())
