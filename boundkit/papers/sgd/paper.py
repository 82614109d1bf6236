from boundkit.algorithms import SGD, PointwiseSGD
from boundkit.papers.sgd.statements import PAIRWISE, PARAMETERS, POINTWISE
from boundkit.theory.paper import HardProblem, Paper, RiskBound

# A rare point has the curvature L and a far centre, and every other has the curvature sigma.
_RARE = {"n": 10**5, "p": 1e-8, "T": 10**12, "step": 1e-7, "h0": 0.01, "x1": 1, "x2": 1}

PAPER = Paper(
    "sgd",
    "Explicit constants for SGD",
    (*vars(PAIRWISE).values(), *vars(POINTWISE).values()),
    origin="own",
    parameters=PARAMETERS,
    bounds=(
        RiskBound("sharp", "sharp", (PAIRWISE.excess, PAIRWISE.strong_excess), "the sharp bound"),
    ),
    hard_problems=tuple(
        HardProblem("a rare pull, with tiny steps to convergence", algorithm, _RARE)
        for algorithm in (SGD(), PointwiseSGD())
    ),
)
