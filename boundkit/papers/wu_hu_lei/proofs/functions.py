"""Lemmas 3 and 4, from smoothness and convexity at a few points."""

from boundkit.theory.proofs import Claim, Combine, Condition, conclude, facts
from boundkit.theory.symbols import L, alignment, beta, change, sigma

_co_coercive = Combine(
    "co-coercivity",
    Claim(change**2 / L, "<=", alignment),
    {**dict.fromkeys(facts.sandwiches, 1), facts.alignment: -1, facts.gradient_change: 1 / L},
)

LEMMA3_CONVEX = conclude({_co_coercive: 1})
LEMMA3_STRONG = conclude(
    {
        _co_coercive: beta,
        **dict.fromkeys(facts.strong_both_ways, 1 - beta),
        facts.alignment: beta - 1,
        facts.distance: (1 - beta) * sigma,
    },
    given=(Condition(Claim(beta, "<=", 1)),),
)
LEMMA4 = conclude({facts.gradient_step: 2 * L, facts.whole_space: 2 * L, facts.gradient: 1})
