"""Lemma 1, from stability to the gap; Lemma 2, the optimization error; and Lemma 3, eq. (8)."""

from sympy import Sum, sqrt

from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    At,
    Claim,
    Combine,
    Condition,
    Premise,
    Square,
    Unfold,
    conclude,
    defined,
    facts,
    induction,
    lemmas,
    norm2,
    schwarz,
    t,
)
from boundkit.theory.proofs.common import (
    SLOPE_BOUND,
    Descent,
    contraction,
    expansion,
    gap_claim,
    small_step,
)
from boundkit.theory.proofs.facts import F, F_next, best, eta, ghost, halfway, own, pair_slope, x
from boundkit.theory.symbols import (
    G,
    L,
    T,
    beta,
    d,
    gamma,
    j,
    path_risk,
    risk,
    sigma,
    stability,
    step,
)

_move = ghost - own

_two_replacements = Combine(
    "two replacements move the output at most twice as far as one",
    Claim(norm2(_move), "<=", 4 * stability),
    {facts.first_replacement: 2, facts.second_like_first: 2, Square(ghost - 2 * halfway + own): 1},
)


# Lemma 1(b) at its best gamma. Cauchy-Schwarz stands in for that gamma, which may be 0 or infinite.
best_gap = Combine(
    "Lemma 1(b) at its best",
    gap_claim(2),
    {
        expansion: 1,
        schwarz(pair_slope, _move, (SLOPE_BOUND, (_two_replacements, 2 * sqrt(stability)))): 1,
        _two_replacements: L / 2,
    },
)


LEMMA1A = conclude(
    {facts.symmetry: 1, facts.lipschitz: 1, facts.triangle: G, facts.second_like_first_l1: G}
)
LEMMA1B = conclude(
    {
        expansion: 1,
        Square(pair_slope - gamma * _move): 1 / (2 * gamma),
        facts.pair_self_bounding: 1 / (2 * gamma),
        _two_replacements: (L + gamma) / 2,
    }
)


B = defined(sym.B)
_STEP_SUM = Sum(step[j], (j, 1, t))
SQUARED_STEPS = Sum(step[j] ** 2, (j, 1, T))


_budget = Combine(
    "the budget at the start",
    Claim(norm2(x, 0) + 2 * step[1] * path_risk[1], "<=", B),
    {Unfold(sym.B): -1, facts.radius_bound: 1, facts.start_bound: 2 * step[1]},
)


def last_iterate(descent: Descent) -> Premise:
    """Eq. (7), against F(w*) itself."""
    spent = norm2(x) + 2 / d * _STEP_SUM * (F - best)
    update = Combine(
        "one update stays within the budget",
        Claim(spent.xreplace({t: t + 1}) + 2 * eta * F_next, "<=", spent + 2 * eta * F),
        {descent.potential: 1, descent.monotone: 2 / d * _STEP_SUM.xreplace({t: t + 1})},
    )
    budget = induction(
        "the budget is never exceeded",
        Claim(spent + 2 * eta * F, "<=", B),
        base={_budget: 1},
        step={update: 1, facts.nonincreasing: 2 * F_next},
    )
    weight = d / (2 * (_STEP_SUM.xreplace({t: T}) + step[T]))
    return Combine(
        "the optimization error of the last iterate",
        Claim(risk - best, "<=", weight * B),
        {At(budget, T - 1): weight, At(update, T - 1): weight, facts.output_risk: 1},
        weight * (norm2(x, T) + 2 * step[T] * ((d - 1) * path_risk[T + 1] + best) / d),
    )


def weighted_sum(descent: Descent) -> Premise:
    """Eq. (8)."""
    left_over = eta * norm2(x) + 2 * eta**2 * F
    errors = Sum(step[j] ** 2 * (path_risk[j] - best), (j, 1, t))
    budget = induction(
        "the weighted budget is never exceeded",
        Claim(left_over + 2 / d * errors, "<=", step[1] * B),
        base={_budget: step[1]},
        step={
            descent.potential: eta,
            facts.nonincreasing: norm2(x, t + 1) + 2 * (eta + step[t + 2]) * F_next,
        },
    )
    return Combine(
        "the weighted sum of the optimization errors",
        Claim(2 * errors.xreplace({t: T, best: sym.risk_best}), "<=", d * step[1] * B),
        {At(budget, T): d, facts.best_bound: 2 * SQUARED_STEPS},
        d * left_over.xreplace({t: T}),
    )


_COORDINATE_SMOOTH = Descent(sym.L_coordinate, small_step(sym.L_coordinate))

_last_factor = 1 - step[T] * sigma / d
_contraction = contraction(
    _COORDINATE_SMOOTH.decrease, 1, sym.risk_least, facts.y, facts.convex_least
)

LEMMA2_OPTIMIZATION = conclude({last_iterate(_COORDINATE_SMOOTH): 1, facts.best_bound: 1})
LEMMA2_SUM = conclude({weighted_sum(_COORDINATE_SMOOTH): 1})
LEMMA2_CONTRACTION = conclude(
    {At(_contraction, T - 1): 1, facts.output_risk: 1, facts.previous_risk: -_last_factor}
)


LEMMA3_STRONG = conclude(
    {
        lemmas.co_coercivity: beta,
        **dict.fromkeys(lemmas.strong_both_ways, 1 - beta),
        lemmas.alignment: beta - 1,
        lemmas.distance: (1 - beta) * sigma,
    },
    given=(Condition(Claim(beta, "<=", 1)),),
)
