"""What is known before any training. `rate` evaluates these, so they have certificates."""

from dataclasses import replace

from sympy import Gt, Piecewise, sqrt

from boundkit.algorithms import BUILT_IN
from boundkit.terms import Assumption
from boundkit.theory.definitions import least
from boundkit.theory.statement import Deferred, Definition, Edition, Statement, Steps
from boundkit.theory.symbols import G, H, L, radius, risk_start, sigma, start_distance, start_error

# With sigma = 0, w* is only the best model within the radius, so its gradient need not vanish.
TRIVIAL_BOUND = Definition(
    H,
    Piecewise(
        (least(risk_start, L * radius**2 / 2), sigma > 0),
        (least(risk_start, radius * sqrt(2 * L * risk_start)), True),
        evaluate=False,
    ),
)

TRIVIAL = Statement(
    "start.trivial",
    "The excess risk with no training",
    "The trivial bound",
    start_error,
    H,
    Edition.SHARP,
    where=(TRIVIAL_BOUND,),
    assumptions=(Assumption.SMOOTH, Assumption.CONVEX),
    algorithms=BUILT_IN,
    steps=Steps.ANY,
    proof=Deferred("boundkit.theory.proofs.start", "TRIVIAL"),
)

TRIVIAL_LIPSCHITZ = replace(
    TRIVIAL,
    id="start.trivial.lipschitz",
    source="The trivial bound for a Lipschitz loss",
    where=(Definition(H, least(risk_start, G * radius)),),
    assumptions=(Assumption.LIPSCHITZ, Assumption.CONVEX),
    proof=Deferred("boundkit.theory.proofs.start", "TRIVIAL_LIPSCHITZ"),
)

RADIUS_CAP = Statement(
    "start.radius",
    "Strong convexity keeps the minimiser near the start",
    "The cap on the radius",
    start_distance,
    sqrt(2 * risk_start / sigma),
    Edition.SHARP,
    conditions=(Gt(sigma, 0, evaluate=False),),
    assumptions=(Assumption.STRONGLY_CONVEX,),
    algorithms=BUILT_IN,
    steps=Steps.ANY,
    proof=Deferred("boundkit.theory.proofs.start", "RADIUS_CAP"),
)
