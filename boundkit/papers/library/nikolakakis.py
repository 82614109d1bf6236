"""After Nikolakakis et al.: the on-average stability of gradient descent."""

from typing import Any

from boundkit.algorithms import GD
from boundkit.papers.library import NOTE
from boundkit.papers.sharp.statements import GRADIENT_DESCENT
from boundkit.terms import Assumption
from boundkit.theory.paper import Paper
from boundkit.theory.statement import Definition, Edition, Statement
from boundkit.theory.symbols import L, T, d, eta, n, risk_sum, stability


def proof() -> Any:
    """boundkit's own bound for a loss of one point is half of this."""
    from boundkit.theory.proofs import Use, conclude, facts

    (own,) = (x for x in GRADIENT_DESCENT if x.id == "gd.pointwise.stability")
    half = STABILITY.right / 2
    return conclude({Use(own): 1, facts.risk_sum: -half / risk_sum}, half)


STABILITY = Statement(
    "nikolakakis.stability",
    "On-average l2 stability of gradient descent",
    "After Nikolakakis et al.",
    left=stability,
    right=8 * L * eta**2 * T * risk_sum / n**2,
    edition=Edition.RESTATED,
    where=(Definition(d, 1),),  # as RCD with one block of coordinates
    conditions=(eta <= 2 / L,),
    assumptions=(Assumption.SMOOTH, Assumption.CONVEX, Assumption.POINTWISE),
    algorithms=(GD(),),
    proof=proof,
    note=NOTE,
)

PAPER = Paper(
    "nikolakakis",
    "Stability of gradient descent, after Nikolakakis et al.",
    (STABILITY,),
    origin="restated",
)
