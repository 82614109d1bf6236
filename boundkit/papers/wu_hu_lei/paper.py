from boundkit.papers.wu_hu_lei import counterexamples, direct, functions, lemmas, rates, theorems
from boundkit.terms import Assumption
from boundkit.theory.paper import Paper, Property, RiskBound

_ASSUMED = functions.ASSUMPTIONS

PAPER = Paper(
    "wu-hu-lei",
    "Stability-based Generalization Analysis of RCD for Pairwise Learning",
    (*functions.STATEMENTS, *lemmas.STATEMENTS, *theorems.STATEMENTS),
    citation="Wu, Hu and Lei, AAAI 2025, arXiv:2503.01530",
    order=(
        *_ASSUMED.values(),
        *lemmas.STATEMENTS,
        theorems.theorem3_stability,
        theorems.theorem3_excess_risk,
        rates.convex,
        rates.low_noise,
        theorems.theorem4_stability_printed,
        theorems.theorem4_stability,
        theorems.theorem4_excess_risk,
        rates.strongly_convex,
        functions.lemma3_convex,
        functions.lemma3_strong,
        functions.lemma4_printed,
    ),
    repairs={
        theorems.theorem4_stability_printed: theorems.theorem4_stability,
        functions.lemma4_printed: functions.lemma4,
    },
    uses={
        lemmas.lemma1b: (functions.lemma4,),
        theorems.theorem3_stability: (functions.lemma3_convex, functions.lemma4),
        theorems.theorem4_stability: (functions.lemma3_strong, functions.lemma4),
        lemmas.remark1_expectation: (lemmas.lemma1b,),
        lemmas.remark1_probability: (lemmas.lemma1c,),
        theorems.theorem3_excess_risk: (
            lemmas.lemma1b,
            lemmas.lemma2_optimization,
            lemmas.lemma2_sum,
            theorems.theorem3_stability,
        ),
        theorems.theorem4_excess_risk: (lemmas.lemma1b, theorems.theorem4_stability),
    },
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
