"""S1-S4: this project's analysis of RCD. One argument serves sigma = 0 and sigma > 0."""

from dataclasses import replace
from functools import partial

from sympy import Ge, Gt, Le, sqrt

from boundkit.algorithms import BUILT_IN
from boundkit.terms import Assumption
from boundkit.theory.start import TRIVIAL_BOUND
from boundkit.theory.statement import (
    Deferred,
    Definition,
    Edition,
    Recurrence,
    Statement,
    Steps,
    Terms,
    least,
)
from boundkit.theory.symbols import (
    H,
    L,
    T,
    c,
    d,
    est_T,
    eta,
    excess_risk,
    gap,
    mu,
    n,
    opt_T,
    radius,
    risk,
    risk_best,
    risk_start,
    risk_T,
    s,
    sigma,
    stability,
    v_T,
)

_PROOFS = "boundkit.papers.sharp.proofs"

estimation = Statement(
    "sharp.estimation",
    "The gap from l2 stability, halved",
    "S1",
    gap,
    sqrt(2 * L * risk * stability) + L * stability,
    edition=Edition.SHARP,
    assumptions=(Assumption.SMOOTH,),
    algorithms=BUILT_IN,
    steps=Steps.ANY,
    proof=Deferred(f"{_PROOFS}.estimation", "S1"),
)

ESTIMATION = Definition(est_T, estimation.right.xreplace({risk: risk_T, stability: v_T}))

_LINEAR_RATE = (1 - eta * sigma / d) ** T * H
_SMALL_STEP = Le(eta, 1 / L, evaluate=False)
_sharp = partial(
    Statement,
    edition=Edition.SHARP,
    conditions=(_SMALL_STEP,),
    assumptions=(Assumption.SMOOTH, Assumption.CONVEX),
)

optimization = _sharp(
    "sharp.optimization",
    "Optimization error of RCD",
    "S2",
    risk - risk_best,
    opt_T,
    where=(
        TRIVIAL_BOUND,
        Definition(opt_T, least(d / (T + d) * (radius**2 / (2 * eta) + H), _LINEAR_RATE)),
    ),
    proof=Deferred(f"{_PROOFS}.optimization", "S2"),
)

_CONTRACTION = (
    # The second argument keeps c <= 4.
    Definition(s, least(sigma * (n - 2) / n, 3 / (2 * eta) - L)),
    Definition(mu, s * L / (s + L)),
    Definition(c, 2 / (2 - eta * (s + L))),
)
_DRIVE = 32 * L * risk_T / n**2

path_stability = _sharp(
    "sharp.stability",
    "Stability of RCD",
    "S3",
    stability,
    v_T,
    where=(
        *optimization.where,
        Definition(risk_T, least(risk_start, risk_best + opt_T)),
        *_CONTRACTION,
        Recurrence(
            v_T, decay=2 * eta * mu / d, cross=2 * eta / d, noise=c * eta**2 / d, drive=_DRIVE
        ),
    ),
    proof=Deferred(f"{_PROOFS}.stability", "S3"),
)

plateau = _sharp(
    "sharp.stability.plateau",
    "Stability of RCD for every T and d",
    "S3, its fixed point",
    stability,
    _DRIVE.xreplace({risk_T: risk_start}) * ((1 + sqrt(1 + 2 * c * eta * mu)) / (2 * mu)) ** 2,
    where=_CONTRACTION,
    conditions=(_SMALL_STEP, Gt(sigma, 0, evaluate=False), Ge(n, 3, evaluate=False)),
    assumptions=(Assumption.SMOOTH, Assumption.STRONGLY_CONVEX),
    proof=Deferred(f"{_PROOFS}.stability", "PLATEAU"),
)

excess = _sharp(
    "sharp.excess_risk",
    "Excess risk of RCD",
    "S4",
    excess_risk,
    opt_T + est_T,
    terms=Terms(),
    where=(*path_stability.where, ESTIMATION),
    proof=Deferred(f"{_PROOFS}.stability", "S4"),
)

GRADIENT_DESCENT = tuple(
    replace(
        statement.for_gradient_descent,
        id=statement.id.replace("sharp", "gd"),
        title=statement.title.replace("RCD", "gradient descent"),
        source=f"{statement.source} with d = 1",
    )
    for statement in (optimization, path_stability, excess)
)

STATEMENTS = (estimation, optimization, path_stability, plateau, excess, *GRADIENT_DESCENT)
