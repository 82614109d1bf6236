"""From stability to the gap (Lemma 1), and from there to the excess risk."""

from sympy import Expr, sqrt

from boundkit.theory.proofs import (
    Claim,
    Combine,
    Premise,
    Root,
    Square,
    Unfold,
    conclude,
    defined,
    dot,
    facts,
    nonnegative,
    norm2,
    schwarz,
)
from boundkit.theory.proofs.facts import ghost, halfway, own, pair_slope
from boundkit.theory.symbols import G, L, T, est_T, gamma, gap, risk, stability, v_T

_move = ghost - own
SLOPE_BOUND = (facts.pair_self_bounding, 2 * L * risk)

expansion = Combine(
    "the gap, expanded by smoothness",
    Claim(gap, "<=", dot(pair_slope, _move) + L * norm2(_move) / 2),
    {facts.symmetry: 1, facts.pair_smooth: 1},
)

_two_replacements = Combine(
    "two replacements move the output at most twice as far as one",
    Claim(norm2(_move), "<=", 4 * stability),
    {facts.first_replacement: 2, facts.second_like_first: 2, Square(ghost - 2 * halfway + own): 1},
)


def gap_claim(factor: int) -> Claim:
    return Claim(gap, "<=", factor * (sqrt(2 * L * risk * stability) + L * stability))


# Lemma 1(b) at its best gamma. Cauchy-Schwarz stands in for that gamma, which may be 0 or infinite.
best_gap = Combine(
    "Lemma 1(b) at its best",
    gap_claim(2),
    {
        expansion: 1,
        schwarz(pair_slope, _move, (SLOPE_BOUND, (_two_replacements, 4 * stability))): 1,
        _two_replacements: L / 2,
    },
)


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
