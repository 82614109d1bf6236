"""Lemma 3 under strong convexity."""

from boundkit.theory.proofs import Claim, Condition, conclude, lemmas
from boundkit.theory.symbols import beta, sigma

LEMMA3_STRONG = conclude(
    {
        lemmas.co_coercivity: beta,
        **dict.fromkeys(lemmas.strong_both_ways, 1 - beta),
        lemmas.alignment: beta - 1,
        lemmas.distance: (1 - beta) * sigma,
    },
    given=(Condition(Claim(beta, "<=", 1)),),
)
