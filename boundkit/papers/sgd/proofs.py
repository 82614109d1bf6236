"""The certificates of SGD's bounds. Each takes the number of points that an update reads."""

from sympy import Sum

from boundkit.papers.sgd import coupled
from boundkit.papers.sgd.paper import growth, theta, young
from boundkit.papers.sharp.notation import beta_n
from boundkit.papers.sharp.proofs.estimation import around, sharp_gap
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
    common,
    conclude,
    defined,
    facts,
    induction,
    norm2,
    sgd_facts,
    sign_of,
    t,
)
from boundkit.theory.proofs.anchor_facts import BEST
from boundkit.theory.proofs.facts import best, eta, x
from boundkit.theory.symbols import (
    L,
    T,
    gamma,
    j,
    n,
    opt_T,
    path_risk,
    risk,
    risk_sum,
    risk_T,
    sigma,
    v_T,
)

_room = Condition(Claim(eta * L, "<", 1))
_below_two = Combine("every step is small", Claim(eta * L, "<", 2), {_room: 1}, 1)
_distances = Sum(norm2(x, j - 1), (j, 1, t))
_path = induction(
    "the distance to w* pays for the risks",
    Claim(
        norm2(x)
        + eta * sigma * _distances
        + 2 * eta * Sum((1 - eta * L) * path_risk[j] - best, (j, 1, t)),
        "<=",
        sym.radius**2,
    ),
    base={facts.radius_bound: 1},
    step={sgd_facts.sgd_update: 1, facts.convex: 2 * eta, sgd_facts.noise_self_bounding: eta**2},
)
_weight, _spread = 1 / (2 * eta * T * (1 - eta * L)), sigma * _distances.subs(t, T) / (2 * T)
_mean_error = Combine(
    "the mean optimization error",
    Claim(risk_sum / T - best + _spread, "<=", opt_T),
    {
        At(_path, T): _weight,
        facts.risk_sum: 1 / T,
        facts.best_bound: eta * L / (1 - eta * L),
        Unfold(opt_T, T, given=(_room,)): -1,
    },
    _weight * norm2(x, T) + eta * L / (1 - eta * L) * _spread,
    given=(_room,),
)
_mean_risk = Combine(
    "the mean risk",
    Claim(risk_sum / T, "<=", risk_T),
    {_mean_error: 1, facts.best_bound: 1, Unfold(risk_T, T): -1},
    _spread,
)
_jensen: Multiples = {sgd_facts.averaged_risk: 1 / T}


def stability(points: int) -> Combine:
    return conclude(
        {coupled.averaged(points, common.small_step(L, 2)): 1}, given=coupled.signs(points)
    )


def last_stability(points: int) -> Combine:
    return conclude({coupled.last(points, common.small_step(L, 2)): 1}, given=coupled.signs(points))


def stability_strong(points: int) -> Combine:
    return conclude({coupled.contracted(points, Condition(Claim(eta * L, "<", 2))): 1})


def optimization(points: int) -> Combine:
    return conclude({_mean_error: 1, facts.best_bound: 1}, _spread)


def excess_risk(points: int) -> Combine:
    factor, signs = 4 * L * points / n * growth(points, T - 1, True), coupled.signs(points)
    below = Combine(
        "the stability",
        Claim(sym.stability, "<=", v_T),
        {
            coupled.averaged(points, _below_two): 1,
            facts.risk_sum: -factor * eta**2,
            _mean_risk: factor * eta**2 * T,
            Unfold(v_T, T, given=signs): -1,
        },
        given=signs,
    )
    by = {_mean_error: 1, **_jensen}
    error = Combine("the error", Claim(risk - best, "<=", opt_T), by, _spread)
    training = Combine("the risk", Claim(risk, "<=", risk_T), {_mean_risk: 1, **_jensen})
    return common.excess_risk(error, (training, defined(risk_T, T)), below, sharp_gap, 1)


def excess_risk_strong(points: int) -> Combine:
    p = points / n
    conditions = Claim(0, "<", sigma), Claim(0, "<", sym.radius), Claim(points, "<", n)
    signs: tuple[Premise, ...] = (_room, _below_two, facts.curvatures, *map(Condition, conditions))
    signs += (sign_of(beta_n, *signs),)
    signs = coupled.positive((opt_T, risk_T, theta, young, v_T, gamma), *signs)
    below = Combine(
        "the stability",
        Claim(sym.stability, "<=", v_T),
        {
            coupled.contracted(points, _below_two): 1,
            _mean_risk: 4 * L * eta**2 * young**2,
            Unfold(v_T, T): -1,
        },
    )
    error = Combine(
        "the error, with the output's distance to w*",
        Claim(risk - best + sigma * norm2(BEST.z) / 2, "<=", opt_T),
        {_mean_error: 1, sgd_facts.averaged_distance: sigma / (2 * T), **_jensen},
    )
    noise = Combine(
        "the noise at w*",
        Claim(norm2(BEST.xi), "<=", 2 * sigma * beta_n),
        {
            sgd_facts.best_variance: 1,
            sgd_facts.drawn_chance[points]: sgd_facts.best_noise,
            sgd_facts.best_self_bounding: p,
            facts.best_bound: 2 * L * p,
            Unfold(beta_n, given=signs): -2 * sigma,
        },
    )
    curve = (1 + 2 * gamma) * sigma
    return conclude(
        {
            around(BEST, gamma, *signs): 1,
            error: 1 + gamma,
            Square(curve * BEST.z + (1 + gamma) * BEST.xi): 1 / (2 * curve),
            noise: (1 + gamma) ** 2 / (2 * curve),
            below: (1 + 1 / (2 * gamma)) * (L - sigma),
            Unfold(sym.est_T, T, given=signs): -1,
        },
        given=signs,
    )
