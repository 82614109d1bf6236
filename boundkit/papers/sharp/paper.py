from boundkit.papers.sharp import statements
from boundkit.theory.paper import Paper, RiskBound

_EXCESS = statements.excess, statements.excess.for_gradient_descent

PAPER = Paper(
    "sharp",
    "Sharper bounds for RCD and gradient descent",
    statements.STATEMENTS,
    bounds=(RiskBound("sharp", "sharp", _EXCESS, "the sharp bound"),),
    showcase=({"n": 1000, "sigma": 0.1}, {"n": 10**6, "sigma": 0.1}, {"n": 1000}, {"n": 10**6}),
)
