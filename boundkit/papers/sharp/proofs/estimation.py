"""S1, and Remark 1 of Wu, Hu and Lei, which follows from it."""

from sympy import sqrt

from boundkit.theory.proofs import Combine, conclude, facts, schwarz
from boundkit.theory.proofs.common import SLOPE_BOUND, efron_stein, expansion, gap_claim
from boundkit.theory.proofs.facts import own, pair_slope
from boundkit.theory.symbols import L, stability

sharp_gap = Combine(
    "S1",
    gap_claim(1),
    {
        expansion: 1,
        facts.ghost_ignores_pair: 1,
        facts.ghost_ignores_own: -L,
        facts.ghost_like_own: L / 2,
        schwarz(pair_slope, -own, (SLOPE_BOUND, (efron_stein, sqrt(stability)))): 1,
        efron_stein: L,
    },
)

S1 = conclude({sharp_gap: 1})
REMARK1 = conclude({sharp_gap: 1}, L * stability)
