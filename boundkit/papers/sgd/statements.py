"""Bounds for SGD's averaged iterate. The constants are this project's own derivation."""

from dataclasses import replace
from functools import partial

from sympy import E, Le, Lt, Sum

from boundkit.algorithms import SGD, Algorithm, PointwiseSGD
from boundkit.papers.sharp.statements import ESTIMATION
from boundkit.terms import Assumption
from boundkit.theory.statement import Deferred, Definition, Edition, Statement, Steps, Terms
from boundkit.theory.symbols import (
    L,
    T,
    est_T,
    eta,
    eta_max,
    excess_risk,
    j,
    n,
    opt_T,
    path_risk,
    radius,
    risk_best,
    risk_sum,
    risk_T,
    stability,
    step,
    v_T,
)

_proof = partial(Deferred, "boundkit.papers.sgd.proofs")

# The mean of F_1 .. F_T is at most F* plus this. It is written without a difference, which
# would round badly for a small step.
_OPTIMIZATION = Definition(opt_T, (radius**2 / (2 * eta * T) + eta * L * risk_best) / (1 - eta * L))


def _statements(prefix: str, name: str, algorithm: Algorithm, points: int) -> tuple[Statement, ...]:
    """A step reads `points` points, so it meets the replaced one with chance points/n."""
    weighted_risks = Sum(step[j] ** 2 * path_risk[j], (j, 1, T))
    pointwise = (Assumption.POINTWISE,) if points == 1 else ()
    kind = "POINTWISE" if points == 1 else "PAIRWISE"
    stable = Statement(
        f"{prefix}.stability",
        f"Stability of {name}",
        "SGD analysis",
        stability,
        8 * points * E * L * (1 + points * T / n) / n * weighted_risks,
        edition=Edition.SHARP,
        conditions=(Le(eta_max, 2 / L, evaluate=False),),
        assumptions=(Assumption.SMOOTH, Assumption.EACH_CONVEX, *pointwise),
        algorithms=(algorithm,),
        steps=Steps.ANY,
        proof=_proof(f"{kind}_STABILITY"),
    )
    optimization = replace(
        stable,
        id=f"{prefix}.optimization",
        title=f"Mean optimization error of {name}",
        left=risk_sum / T - risk_best,
        right=opt_T,
        where=(_OPTIMIZATION,),
        conditions=(Lt(eta * L, 1, evaluate=False),),
        steps=Steps.CONSTANT,
        proof=_proof("OPTIMIZATION"),
    )
    excess = replace(
        optimization,
        id=f"{prefix}.excess_risk",
        title=f"Excess risk of {name}",
        left=excess_risk,
        right=opt_T + est_T,
        terms=Terms(),
        where=(
            _OPTIMIZATION,
            Definition(risk_T, risk_best + opt_T),
            Definition(v_T, stable.right.xreplace({weighted_risks: eta**2 * T * risk_T})),
            ESTIMATION,
        ),
        proof=_proof(f"{kind}_EXCESS_RISK"),
    )
    return stable, optimization, excess


PAIRWISE = _statements("sgd", "pairwise SGD", SGD(), 2)
POINTWISE = _statements("sgd.pointwise", "pointwise SGD", PointwiseSGD(), 1)
