"""After Lei, Liu and Ying: the on-average stability of pairwise SGD."""

from typing import Any

from sympy import E, Sum, sqrt

from boundkit.algorithms import SGD
from boundkit.papers.library import NOTE
from boundkit.papers.sgd.paper import PAIRWISE
from boundkit.terms import Assumption
from boundkit.theory.paper import Paper
from boundkit.theory.statement import Edition, Statement
from boundkit.theory.symbols import L, T, eta, j, n, path_risk, risk_sum, stability


def proof() -> Any:
    """From boundkit's own bound, by one square. That gives 16 in place of 16 e."""
    from boundkit.theory.proofs import Square, Use, conclude, facts

    weight = 4 * L * eta**2 * Sum(path_risk[j], (j, 1, T)) / n**2
    return conclude(
        {
            Use(PAIRWISE.last_stability): 1,
            Square(2 * sqrt(T - 1) - sqrt(n - 2), given=(facts.two_points,)): weight,
            facts.risk_sum: -STABILITY.right / risk_sum,
        },
        weight * (4 * (E - 1) * (n + 2 * T) + n + 10),
    )


STABILITY = Statement(
    "lei_liu_ying.stability",
    "On-average l2 stability of pairwise SGD",
    "After Lei, Liu and Ying",
    left=stability,
    right=16 * E * L * (1 + 2 * T / n) * eta**2 * risk_sum / n,
    edition=Edition.RESTATED,
    conditions=(eta <= 2 / L,),
    assumptions=(Assumption.SMOOTH, Assumption.EACH_CONVEX),
    algorithms=(SGD(output="last"),),
    proof=proof,
    note=NOTE,
)

PAPER = Paper(
    "lei_liu_ying",
    "Stability of pairwise SGD, after Lei, Liu and Ying",
    (STABILITY,),
    origin="restated",
)
