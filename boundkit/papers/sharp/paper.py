from dataclasses import replace

from boundkit.algorithms import GD, RCD
from boundkit.papers.sharp import notation, statements
from boundkit.papers.wu_hu_lei.theorems import theorem3_excess_risk
from boundkit.theory.paper import HardProblem, Paper, RiskBound
from boundkit.theory.plug_in import PlugIn, fall, noise
from boundkit.theory.symbols import H, L, n, risk_best

# Of two points, no pair is left for a coupled run to train on. Theorem 3 needs none.
_TWO_POINTS = replace(theorem3_excess_risk, conditions=(n <= 2, *theorem3_excess_risk.conditions))
_EXCESS = tuple(
    y for x in (*statements.EXCESS_RISKS, _TWO_POINTS) for y in (x, x.for_gradient_descent)
)

# S5 uses F(w*) only to bound the noise: n^2 rho^2 is at most about 4 L F(w*). With the noise in its
# place, beta is n rho^2/(2 sigma), and S3's drive falls to about 2 rho^2 as the run converges.
_STRONG = tuple(x for x in _EXCESS if x.id == "sharp.excess_risk.strong")
_PLUG_IN = PlugIn(_STRONG, {risk_best: noise / (4 * L), H: fall})

_RARE = {"n": 1000, "p": 1e-6, "x1": 1, "x2": 2, "d": 1000, "step": 0.001}
_SLOW = {"n": 10**6, "p": 1e-9, "T": 10**5, "step": 0.01, "x": 1, "h0": 5e-4, "h1": 5e-4}

PAPER = Paper(
    "sharp",
    "Sharper bounds for RCD and gradient descent",
    statements.STATEMENTS,
    origin="own",
    parameters=notation.MEANINGS,
    bounds=(RiskBound("sharp", "sharp", _EXCESS, "the sharp bound"),),
    hard_problems=(
        HardProblem("a rare pull among many coordinates", RCD(), _RARE),
        *(HardProblem("a slow descent on a large sample", x, _SLOW) for x in (RCD(), GD())),
        HardProblem("a slow descent among many coordinates", RCD(), _SLOW | {"d": 100, "T": 10**7}),
    ),
    plug_in=_PLUG_IN,
    showcase=({"n": 1000, "sigma": 0.1}, {"n": 10**6, "sigma": 0.1}, {"n": 1000}, {"n": 10**6}),
)
