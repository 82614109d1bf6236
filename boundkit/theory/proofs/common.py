"""Steps that many proofs need. They are checked like any other, in each proof that uses them."""

from functools import cache

from sympy import Expr, Rational, sqrt

from boundkit.theory import symbols as sym
from boundkit.theory.proofs import facts
from boundkit.theory.proofs.algebra import Claim, defined, dot, norm2, t
from boundkit.theory.proofs.facts import F, F_next, best, e, eta, g, own, pair_slope, x
from boundkit.theory.proofs.steps import (
    Combine,
    Condition,
    Premise,
    Root,
    Square,
    Unfold,
    conclude,
    evident,
    induction,
    nonnegative,
)
from boundkit.theory.symbols import L, T, d, est_T, gap, n, risk, risk_start, sigma, stability, v_T

SLOPE_BOUND = (facts.pair_self_bounding, sqrt(2 * L * risk))
_SIDES = (facts.first_replacement, facts.second_like_first, *facts.other_sides)

expansion = Combine(
    "the gap, expanded by smoothness",
    Claim(gap, "<=", dot(pair_slope, facts.ghost - own) + L * norm2(facts.ghost - own) / 2),
    {facts.symmetry: 1, facts.pair_smooth: 1},
)

efron_stein = Combine(
    "the Efron-Stein inequality in the pair",
    Claim(norm2(own), "<=", stability),
    {
        Square(own - facts.halfway - facts.other_way + facts.ghost): Rational(1, 4),
        **dict.fromkeys(_SIDES, Rational(1, 4)),
        facts.diagonals: -Rational(1, 4),
        facts.ghost_like_own: -Rational(1, 2),
        facts.ghost_ignores_own: 1,
    },
)

replaced_pairs = Combine(
    "the size of the replaced pairs' gradients",
    Claim(norm2(e), "<=", 32 * L * F / n**2),
    {
        facts.replaced_jensen: 1,
        facts.replaced_self_bounding: 16 / n**2,
        facts.replaced_symmetry: 32 * L / n**2,
    },
)

time_goes_on = Root(evident("time goes on", Claim(t, "<=", t + 1)))
three_points = Combine(
    "the coupled runs share a pair", Claim(2, "<", n), {Condition(Claim(3, "<=", n)): 1}, 1
)


def gap_claim(factor: int) -> Claim:
    return Claim(gap, "<=", factor * (sqrt(2 * L * risk * stability) + L * stability))


def excess_risk(
    optimization: Premise,
    training: tuple[Premise, Expr],
    stable: Premise,
    gap_bound: Premise,
    factor: int,
) -> Combine:
    """From risk - F(w*) <= opt_T, a bound on the risk, stability <= v_T and `gap_claim(factor)`."""
    below, upper = training
    signs = (
        nonnegative("the upper bound on the risk", risk, upper, below),
        nonnegative("v_T", stability, defined(v_T, T), stable),
    )
    return conclude(
        {
            facts.decomposition: 1,
            optimization: 1,
            gap_bound: 1,
            Root(below, given=signs): factor * sqrt(2 * L * stability),
            Root(stable, given=signs): factor * sqrt(2 * L) * sqrt(upper),
            stable: factor * L,
            Unfold(est_T, T, given=signs): -1,
        },
        given=signs,
    )


@cache
def small_step(smoothness: Expr, most: int = 1) -> Premise:
    """eta_t smoothness <= most, from the statement's condition on the largest step."""
    condition = Condition(Claim(sym.eta_max, "<=", most / smoothness))
    return Combine(
        "every step is small",
        Claim(eta * smoothness, "<=", most),
        {condition: smoothness, facts.largest_step: smoothness},
    )


class Descent:
    """What follows from `small`, which shows eta_t smoothness <= 1."""

    def __init__(self, smoothness: Expr, small: Premise) -> None:
        self.small = small
        gain = eta / (2 * d) * norm2(g)
        self.decrease = Combine(
            "an update lowers the risk",
            Claim(F_next, "<=", F - gain),
            {facts.smooth_update[smoothness]: 1, small: gain},
        )
        self.monotone = Combine(
            "the risk never rises", Claim(F_next, "<=", F), {self.decrease: 1}, gain
        )
        self.potential = Combine(
            "the potential pays for the optimization error",
            Claim(
                norm2(x, t + 1) + 2 * eta * F_next + 2 * eta / d * (F - best),
                "<=",
                norm2(x) + 2 * eta * F,
            ),
            {facts.update: 1, self.decrease: 2 * eta, facts.convex: 2 * eta / d},
            eta * sigma / d * norm2(x),
        )
        self.below_start = induction(
            "the risk stays below its start",
            Claim(F, "<=", risk_start),
            base={facts.start_bound: 1},
            step={self.monotone: 1},
        )


def contraction(
    decrease: Premise, kappa: Expr, level: Expr, offset: Expr, convex: Premise, *given: Premise
) -> Premise:
    """`decrease` shows that an update gains eta |g|^2 / (2 kappa d).

    It is against any point: its risk is `level`, and w less that point is `offset`.
    """
    pace = eta / (kappa * d)
    return Combine(
        "an update contracts the optimization error",
        Claim(F_next - level, "<=", (1 - pace * sigma) * (F - level)),
        {decrease: 1, convex: pace * sigma, Square(g - sigma * offset): pace / 2},
        given=given,
    )


def linear_rate(
    keep: Expr, level: Expr, contracts: Premise, start: tuple[Premise, Expr], *given: Premise
) -> Premise:
    """For a constant step, from a `contraction` by `keep` and a bound on the error at the start."""
    first, size = start
    claim = Claim(F - level, "<=", keep**t * size)
    return induction(
        "the linear rate", claim, base={first: 1}, step={contracts: 1}, keep=keep, given=given
    )


SMOOTH = Descent(L, small_step(L))
