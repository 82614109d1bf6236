"""After Hardt, Recht and Singer: the uniform stability of SGD on a smooth Lipschitz loss."""

from typing import Any

from sympy import Sum

from boundkit.algorithms import PointwiseSGD
from boundkit.papers.library import NOTE
from boundkit.terms import Assumption
from boundkit.theory.paper import HardProblem, Paper
from boundkit.theory.statement import Edition, Statement, Steps
from boundkit.theory.symbols import G, L, T, eta_max, j, n, step, uniform_stability


def proof() -> Any:
    """An update parts the runs only if it draws the replaced point, and then by 2 eta G."""
    from boundkit.papers.lipschitz.runs import smooth_drift
    from boundkit.theory.proofs import At, conclude
    from boundkit.theory.proofs.common import small_step
    from boundkit.theory.proofs.lipschitz_facts import WORST

    return conclude({WORST.output: 1, At(smooth_drift(small_step(L, 2)), T): 1})


STABILITY = Statement(
    "hardt.uniform_stability",
    "Uniform stability of SGD on a smooth Lipschitz loss",
    "After Hardt, Recht and Singer",
    left=uniform_stability,
    right=2 * G * Sum(step[j], (j, 1, T)) / n,
    edition=Edition.RESTATED,
    conditions=(eta_max <= 2 / L,),
    assumptions=(
        Assumption.LIPSCHITZ,
        Assumption.SMOOTH,
        Assumption.EACH_CONVEX,
        Assumption.POINTWISE,
    ),
    algorithms=(PointwiseSGD(output="last"),),
    steps=Steps.ANY,
    proof=proof,
    note=NOTE,
)

# Two Huber losses, far from their centres, are linear with opposite slopes. They attain the bound.
_SLOPES = {"pieces": 1, "n": 5, "T": 3, "step": 0.01, "x0": -9, "x2": 9}

PAPER = Paper(
    "hardt",
    "Uniform stability of SGD, after Hardt, Recht and Singer",
    (STABILITY,),
    hard_problems=(HardProblem("two linear losses", STABILITY.algorithms[0], _SLOPES),),
    origin="restated",
)
