"""From stability to the gap: Lemma 1."""

from sympy import sqrt

from boundkit.theory.proofs import Claim, Combine, Square, conclude, facts, norm2, schwarz
from boundkit.theory.proofs.common import SLOPE_BOUND, expansion, gap_claim
from boundkit.theory.proofs.facts import ghost, halfway, own, pair_slope
from boundkit.theory.symbols import G, L, gamma, stability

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
