"""From stability to the gap (Lemma 1, S1), and from there to the excess risk."""

from sympy import Expr, sqrt

from boundkit.theory.proofs import facts
from boundkit.theory.proofs.algebra import Claim, defined, dot, norm2
from boundkit.theory.proofs.facts import ghost, halfway, own, pair_slope
from boundkit.theory.proofs.steps import (
    Combine,
    Premise,
    Root,
    Square,
    Unfold,
    conclude,
    nonnegative,
    schwarz,
)
from boundkit.theory.symbols import G, L, T, est_T, gamma, gap, risk, stability, v_T

_move = ghost - own
_slope_ceiling = (facts.pair_self_bounding, 2 * L * risk)

_expansion = Combine(
    "the gap, expanded by smoothness",
    Claim(gap, "<=", dot(pair_slope, _move) + L * norm2(_move) / 2),
    {facts.symmetry: 1, facts.pair_smooth: 1},
)

_two_replacements = Combine(
    "two replacements move the output at most twice as far as one",
    Claim(norm2(_move), "<=", 4 * stability),
    {facts.first_replacement: 2, facts.second_like_first: 2, Square(ghost - 2 * halfway + own): 1},
)


def _gap_claim(factor: int) -> Claim:
    return Claim(gap, "<=", factor * (sqrt(2 * L * risk * stability) + L * stability))


# Lemma 1(b) at its best gamma. Cauchy-Schwarz stands in for that gamma, which may be 0 or infinite.
_paper_gap = Combine(
    "Lemma 1(b) at its best",
    _gap_claim(2),
    {
        _expansion: 1,
        schwarz(pair_slope, _move, (_slope_ceiling, (_two_replacements, 4 * stability))): 1,
        _two_replacements: L / 2,
    },
)

_sharp_gap = Combine(
    "S1",
    _gap_claim(1),
    {
        _expansion: 1,
        facts.ghost_ignores_pair: 1,
        facts.ghost_ignores_own: -L,
        facts.ghost_like_own: L / 2,
        schwarz(pair_slope, -own, (_slope_ceiling, (facts.efron_stein, stability))): 1,
        facts.efron_stein: L,
    },
)


def excess_risk(
    optimization: Premise, training: tuple[Premise, Expr], stable: Premise, *, sharp: bool
) -> Combine:
    """From risk - F(w*) <= opt_T, a ceiling on the training risk, and stability <= v_T."""
    factor, gap_bound = (1, _sharp_gap) if sharp else (2, _paper_gap)
    below, ceiling = training
    signs = (
        nonnegative("the ceiling on the risk", risk, ceiling, below),
        nonnegative("v_T", stability, defined(v_T, T), stable),
    )
    return conclude(
        {
            facts.decomposition: 1,
            optimization: 1,
            gap_bound: 1,
            Root(below, given=signs): factor * sqrt(2 * L * stability),
            Root(stable, given=signs): factor * sqrt(2 * L) * sqrt(ceiling),
            stable: factor * L,
            Unfold(est_T, T, given=signs): -1,
        },
        given=signs,
    )


CERTIFICATES = {
    "lemma1a": conclude(
        {facts.symmetry: 1, facts.lipschitz: 1, facts.triangle: G, facts.second_like_first_l1: G}
    ),
    "lemma1b": conclude(
        {
            _expansion: 1,
            Square(pair_slope - gamma * _move): 1 / (2 * gamma),
            facts.pair_self_bounding: 1 / (2 * gamma),
            _two_replacements: (L + gamma) / 2,
        }
    ),
    "sharp.estimation": conclude({_sharp_gap: 1}),
    "remark1.expectation": conclude({_sharp_gap: 1}, L * stability),
}
