"""After Bassily et al.: the uniform stability of gradient descent on a loss with kinks."""

from typing import Any

from sympy import sqrt

from boundkit.algorithms import GD
from boundkit.papers.library import NOTE
from boundkit.terms import Assumption
from boundkit.theory.paper import HardProblem, Paper
from boundkit.theory.statement import Edition, Statement
from boundkit.theory.symbols import G, T, eta, n, uniform_stability


def proof() -> Any:
    """The squared distance gains 4 eta^2 G^2 in each update. That gives half of the bound."""
    from boundkit.papers.lipschitz.runs import drift
    from boundkit.theory.proofs import At, conclude
    from boundkit.theory.proofs.lipschitz_facts import WORST

    return conclude({WORST.output: 1, At(drift(1), T): 1}, STABILITY.right / 2)


STABILITY = Statement(
    "bassily.uniform_stability",
    "Uniform stability of gradient descent, with no smoothness",
    "After Bassily et al.",
    left=uniform_stability,
    right=4 * G * (eta * T / n + eta * sqrt(T)),
    edition=Edition.RESTATED,
    assumptions=(Assumption.LIPSCHITZ, Assumption.EACH_CONVEX, Assumption.POINTWISE),
    algorithms=(GD(),),
    proof=proof,
    note=NOTE,
)

_SLOPES = {"pieces": 1, "n": 9, "T": 400, "step": 0.0625, "x0": -99, "x2": 99}

PAPER = Paper(
    "bassily",
    "Stability with no smoothness, after Bassily et al.",
    (STABILITY,),
    hard_problems=(HardProblem("two linear losses, followed for long", GD(), _SLOPES),),
    origin="restated",
)
