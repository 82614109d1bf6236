from boundkit.papers.sgd.statements import PAIRWISE, POINTWISE
from boundkit.theory.paper import Paper, RiskBound

PAPER = Paper(
    "sgd",
    "Explicit constants for SGD",
    (*PAIRWISE, *POINTWISE),
    bounds=(RiskBound("sharp", "sharp", (PAIRWISE[-1],), "the sharp bound"),),
)
