from boundkit.papers.wu_hu_lei import counterexamples, direct, functions, lemmas, rates, theorems
from boundkit.theory.paper import Paper, RiskBound

PAPER = Paper(
    "wu-hu-lei",
    "Stability-based Generalization Analysis of RCD for Pairwise Learning",
    (*functions.STATEMENTS, *lemmas.STATEMENTS, *theorems.STATEMENTS),
    rates=tuple(row for row in rates.TABLE1.rows if row.derive),
    tables=(rates.TABLE1,),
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
