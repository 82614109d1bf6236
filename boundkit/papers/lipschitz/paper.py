"""Table 1's Lipschitz rows. Each is about the averaged iterate, with a constant step."""

from functools import partial

from sympy import Gt, Le, Lt, sqrt

from boundkit.algorithms import SGD, PointwiseSGD
from boundkit.terms import Assumption
from boundkit.theory.paper import HardProblem, Paper, RiskBound
from boundkit.theory.statement import Deferred, Definition, Edition, Statement, Terms
from boundkit.theory.symbols import (
    G,
    L,
    T,
    est_T,
    eta,
    excess_risk,
    n,
    opt_T,
    radius,
    sigma,
    uniform_stability,
)

_proof = partial(Deferred, "boundkit.papers.lipschitz.proofs")
_statement = partial(Statement, source="Lipschitz analysis", edition=Edition.SHARP)

_CONVEX = (Assumption.LIPSCHITZ, Assumption.EACH_CONVEX)
_RIDGE = (Assumption.LIPSCHITZ_PLUS_RIDGE, Assumption.STRONGLY_CONVEX)
_SMOOTH_POINT = (Assumption.SMOOTH, Assumption.POINTWISE)
_CONTRACTS = (Gt(sigma, 0, evaluate=False), Lt(eta * sigma, 1, evaluate=False))

_START = radius**2 / (2 * eta * T)
_ERROR = Definition(opt_T, _START + eta * G**2 / 2)
_RIDGE_ERROR = Definition(opt_T, _START + 2 * eta * G**2 / (1 - eta * sigma))

stability = _statement(
    "lipschitz.stability",
    "Uniform stability of pairwise SGD, with no smoothness",
    left=uniform_stability,
    right=2 * eta * G * (2 * sqrt(T) / 3 + T / n),
    assumptions=_CONVEX,
    algorithms=(SGD(),),
    proof=_proof("STABILITY"),
)
ridge_stability = _statement(
    "lipschitz.ridge.stability",
    "Uniform stability of pairwise SGD with a ridge, and no smoothness",
    left=uniform_stability,
    right=4 * G / (n * sigma) + 2 * G * sqrt(eta) / (sqrt(sigma) * sqrt(2 - eta * sigma)),
    conditions=_CONTRACTS,
    assumptions=(Assumption.LIPSCHITZ_PLUS_RIDGE,),
    algorithms=(SGD(),),
    proof=_proof("RIDGE_STABILITY"),
)


def _pairwise(id: str, title: str, stable: Statement, error: Definition, proof: str) -> Statement:
    """The gap is at most 2 G times the stability."""
    return _statement(
        id,
        title,
        left=excess_risk,
        right=opt_T + est_T,
        where=(error, Definition(est_T, 2 * G * stable.right)),
        terms=Terms(stability=stable.right**2),
        conditions=stable.conditions,
        assumptions=_RIDGE if error is _RIDGE_ERROR else _CONVEX,
        algorithms=(SGD(),),
        proof=_proof(proof),
    )


excess = _pairwise(
    "lipschitz.excess_risk",
    "Excess risk of pairwise SGD, with no smoothness",
    stability,
    _ERROR,
    "EXCESS_RISK",
)
ridge_excess = _pairwise(
    "lipschitz.ridge.excess_risk",
    "Excess risk of pairwise SGD with a ridge, and no smoothness",
    ridge_stability,
    _RIDGE_ERROR,
    "RIDGE_EXCESS_RISK",
)

_pointwise = partial(_statement, left=excess_risk, right=opt_T + est_T, algorithms=PointwiseSGD())
pointwise_excess = _pointwise(
    "lipschitz.pointwise.excess_risk",
    "Excess risk of pointwise SGD on a smooth Lipschitz loss",
    where=(_ERROR, Definition(est_T, eta * G**2 * T / n)),
    conditions=Le(eta * L, 2, evaluate=False),
    assumptions=(*_CONVEX, *_SMOOTH_POINT),
    proof=_proof("POINTWISE_EXCESS_RISK"),
)
pointwise_ridge_excess = _pointwise(
    "lipschitz.pointwise.ridge.excess_risk",
    "Excess risk of pointwise SGD on a smooth Lipschitz loss with a ridge",
    where=(_RIDGE_ERROR, Definition(est_T, 4 * G**2 / (n * sigma * (2 - eta * sigma)))),
    conditions=(*_CONTRACTS, Le(eta * (L + 2 * sigma), 2, evaluate=False)),
    assumptions=(*_RIDGE, *_SMOOTH_POINT),
    proof=_proof("POINTWISE_RIDGE_EXCESS_RISK"),
)

# Exact expectations branch at each of SGD's draws, so these runs are short unless they are linear,
# or all of a sample's draws have the same loss.
_OPPOSED = {"pieces": 1, "n": 2, "T": 4, "x0": -100, "x1": 100, "x2": 100}
_RIDGED = {"o0": 0.1, "o1": 0.1, "o2": 0.1}
_DESCENT = {"pieces": 1, "n": 9, "p": 0.01, "T": 3, "x": 2, "step": 0.3}
_LONG_DESCENT = {"pieces": 1, "n": 1000, "p": 1e-6, "T": 60, "x": 7, "step": 0.1}
_SETTLED = {**_OPPOSED, **_RIDGED, "T": 400, "step": 0.2}  # two points make only one pair
_HARD = {
    "opposite slopes, followed for long": {**_OPPOSED, "T": 20, "step": 0.125},
    "opposite slopes, held by a ridge": {**_OPPOSED, **_RIDGED, "step": 5},
    "a short descent along a Huber loss": _DESCENT,
    "a short descent along a Huber loss with a ridge": {**_DESCENT, **_RIDGED},
    "a long descent along a Huber loss": _LONG_DESCENT,
    "a long descent along a Huber loss with a ridge": {**_LONG_DESCENT, **_RIDGED, "x": 1000},
}

PAPER = Paper(
    "lipschitz",
    "Explicit constants for SGD on a Lipschitz loss",
    (stability, excess, ridge_stability, ridge_excess, pointwise_excess, pointwise_ridge_excess),
    bounds=(RiskBound("sharp", "sharp", (excess, ridge_excess), "the sharp bound"),),
    hard_problems=(
        *(HardProblem(name, x, _HARD[name]) for name in _HARD for x in (SGD(), PointwiseSGD())),
        HardProblem("opposite slopes, until a ridge holds them", SGD(), _SETTLED),
    ),
    origin="own",
)
