from boundkit.papers.sharp import notation, statements
from boundkit.theory.paper import Paper, RiskBound

_EXCESS = tuple(y for x in statements.EXCESS_RISKS for y in (x, x.for_gradient_descent))

PAPER = Paper(
    "sharp",
    "Sharper bounds for RCD and gradient descent",
    statements.STATEMENTS,
    parameters=notation.MEANINGS,
    bounds=(RiskBound("sharp", "sharp", _EXCESS, "the sharp bound"),),
    showcase=({"n": 1000, "sigma": 0.1}, {"n": 10**6, "sigma": 0.1}, {"n": 1000}, {"n": 10**6}),
)
