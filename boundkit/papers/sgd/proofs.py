"""The certificates of SGD's bounds. Each takes the number of points that an update reads."""

from sympy import Sum

from boundkit.papers.sgd import twin
from boundkit.papers.sgd.statements import growth
from boundkit.papers.sharp.proofs.estimation import sharp_gap
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Condition,
    Multiples,
    Unfold,
    common,
    conclude,
    defined,
    facts,
    induction,
    norm2,
    sgd_facts,
    t,
)
from boundkit.theory.proofs.facts import best, eta, x
from boundkit.theory.symbols import L, T, j, n, path_risk, risk, risk_sum

_opt, _risk_bound = defined(sym.opt_T, T), defined(sym.risk_T, T)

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


_small = Combine("every step is small", Claim(eta * L, "<=", 2), {_room: 1}, 1)


def stability(points: int) -> Combine:
    return conclude({twin.averaged(points, common.small_step(L, 2)): 1}, given=twin.signs(points))


def last_stability(points: int) -> Combine:
    return conclude({twin.last(points, common.small_step(L, 2)): 1}, given=twin.signs(points))


def stability_strong(points: int) -> Combine:
    return conclude({twin.contracted(points, Condition(Claim(eta * L, "<", 2))): 1})


def optimization(points: int) -> Combine:
    return conclude({_mean_error: 1, facts.best_bound: 1})


def excess_risk(points: int) -> Combine:
    factor, signs = 4 * L * points / n * growth(points, T - 1, True), twin.signs(points)
    below = Combine(
        "the stability",
        Claim(sym.stability, "<=", defined(sym.v_T, T)),
        {
            twin.averaged(points, _small): 1,
            facts.risk_sum: -factor * eta**2,
            _mean_risk: factor * eta**2 * T,
            Unfold(sym.v_T, T, given=signs): -1,
        },
        given=signs,
    )
    jensen: Multiples = {sgd_facts.averaged_risk: 1 / T}
    error = Combine("the error", Claim(risk - best, "<=", _opt), {_mean_error: 1, **jensen})
    training = Combine("the risk", Claim(risk, "<=", _risk_bound), {_mean_risk: 1, **jensen})
    return common.excess_risk(error, (training, _risk_bound), below, sharp_gap, 1)
