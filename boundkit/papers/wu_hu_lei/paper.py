from boundkit.papers.wu_hu_lei import counterexamples, direct, functions, lemmas, rates, theorems
from boundkit.terms import Assumption
from boundkit.theory.paper import Paper, Property, RiskBound

_ASSUMED = functions.ASSUMPTIONS

PAPER = Paper(
    "wu-hu-lei",
    "Stability-based Generalization Analysis of RCD for Pairwise Learning",
    (*functions.STATEMENTS, *lemmas.STATEMENTS, *theorems.STATEMENTS),
    properties=(
        Property(_ASSUMED[Assumption.LIPSCHITZ], "pair", Assumption.LIPSCHITZ),
        Property(_ASSUMED[Assumption.SMOOTH], "pair", Assumption.SMOOTH),
        Property(
            _ASSUMED[Assumption.COORDINATE_SMOOTH], "coordinate", Assumption.COORDINATE_SMOOTH
        ),
        Property(_ASSUMED[Assumption.CONVEX], "risk", Assumption.CONVEX),
        Property(_ASSUMED[Assumption.STRONGLY_CONVEX], "risk", Assumption.STRONGLY_CONVEX),
        Property(functions.lemma3_convex),
        Property(functions.lemma3_strong),
        Property(functions.lemma4, "pair"),
    ),
    regimes={
        "convex": rates.convex,
        "low-noise": rates.low_noise,
        "strongly-convex": rates.strongly_convex,
    },
    hard_problems=(counterexamples.ROTATED, counterexamples.ON_A_LINE),
    direct_checks=direct.CHECKS,
    bounds=tuple(
        RiskBound(name, title, (statement, statement.for_gradient_descent))
        for name, title, statement in (
            ("theorem3", "Theorem 3", theorems.theorem3_excess_risk),
            ("theorem4", "Theorem 4", theorems.theorem4_excess_risk),
        )
    ),
)
