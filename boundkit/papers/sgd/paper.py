"""Bounds for pairwise and pointwise SGD. The constants are this project's own derivation."""

from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

from sympy import Expr, Gt, Le, Lt, Rational, Sum, Symbol, cbrt, sqrt

from boundkit.algorithms import SGD, PointwiseSGD
from boundkit.papers.sharp.notation import beta_n
from boundkit.papers.sharp.statements import ESTIMATION
from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.definitions import times_root
from boundkit.theory.paper import HardProblem, Paper, RiskBound
from boundkit.theory.statement import Definition, Edition, Statement, Steps, Terms
from boundkit.theory.symbols import L, T, eta, gamma, j, n, opt_T, risk_best, risk_T, sigma, v_T

theta, young = (Symbol(name, positive=True) for name in ("theta", "y"))

# The mean of F_1 .. F_T is at most F* plus this. It is written without a difference, which
# would round badly for a small step.
_OPTIMIZATION = Definition(
    opt_T, (sym.radius**2 / (2 * eta * T) + eta * L * risk_best) / (1 - eta * L)
)
_RISK = Definition(risk_T, risk_best + opt_T)
_WEIGHTED_RISKS = Sum(sym.step[j] ** 2 * sym.path_risk[j], (j, 1, T))

# It holds for every gamma > 0. This one nearly balances the terms that gamma moves.
_BALANCED = 2 * opt_T + 5 * cbrt(L * v_T) * cbrt(beta_n) ** 2 / 2
_STRONG_ESTIMATION = (
    Definition(gamma, times_root(sqrt(L * v_T), 1 / _BALANCED)),
    Definition(
        sym.est_T,
        gamma * opt_T
        + (1 + gamma) ** 2 / (1 + 2 * gamma) * beta_n
        + (1 + 1 / (2 * gamma)) * (L - sigma) * v_T,
    ),
)


def growth(points: int, updates: Expr, averaged: bool) -> Expr:
    """How much the earlier updates add to the stability, after 1 + `updates` of them."""
    reads = Rational(points, 2 if averaged else 1)
    return 1 + reads / n * updates + sqrt(2 * reads) * sqrt(n - points) * sqrt(updates) / n


def _certificate(name: str, points: int) -> Any:
    return getattr(import_module("boundkit.papers.sgd.proofs"), name)(points)


@dataclass(frozen=True)
class SgdStatements:
    stability: Statement
    last_stability: Statement
    strong_stability: Statement
    optimization: Statement
    excess: Statement
    strong_excess: Statement


def _bounds(prefix: str, algorithm: SGD, points: int) -> SgdStatements:
    """An update reads `points` points, so it reads a given one with the chance p."""
    p, name = points / n, algorithm.title
    assumed = Assumption.SMOOTH, Assumption.EACH_CONVEX, *[Assumption.POINTWISE] * (points == 1)

    def statement(key: str, title: str, left: Expr, right: Expr, **changes: Any) -> Statement:
        usual: dict[str, Any] = {
            "edition": Edition.SHARP,
            "conditions": (Lt(eta * L, 1, evaluate=False),),
            "assumptions": assumed,
            "algorithms": (algorithm,),
            "proof": partial(_certificate, key.replace(".", "_"), points),
        }
        return Statement(f"{prefix}.{key}", title, "SGD analysis", left, right, **usual | changes)

    stable, last = (
        statement(
            key,
            title,
            sym.stability,
            4 * L * p * growth(points, T - 1, output == "average") * _WEIGHTED_RISKS,
            conditions=(Le(sym.eta_max, 2 / L, evaluate=False),),
            algorithms=(replace(algorithm, output=output),),
            steps=Steps.ANY,
        )
        for key, title, output in (
            ("stability", f"Stability of {name}", "average"),
            ("last.stability", f"Stability of the last iterate of {name}", "last"),
        )
    )
    strong = statement(
        "stability.strong",
        f"Stability of {name} on a strongly convex loss",
        sym.stability,
        4 * L * eta**2 * young**2 * sym.risk_sum / T,
        where=(
            Definition(theta, (n - points) / n * eta * sigma * (2 - eta * L)),
            Definition(young, (p + sqrt(p**2 + p * theta)) / theta),
        ),
        conditions=(
            Lt(eta * L, 2, evaluate=False),
            Gt(sigma, 0, evaluate=False),
            Gt(n, points, evaluate=False),
        ),
        assumptions=(*assumed, Assumption.STRONGLY_CONVEX),
    )
    optimization = statement(
        "optimization",
        f"Mean optimization error of {name}",
        sym.risk_sum / T - risk_best,
        opt_T,
        where=(_OPTIMIZATION,),
    )
    growing = stable.right.xreplace({_WEIGHTED_RISKS: eta**2 * T * risk_T})
    excess = statement(
        "excess_risk",
        f"Excess risk of {name}",
        sym.excess_risk,
        opt_T + sym.est_T,
        terms=Terms(),
        where=(_OPTIMIZATION, _RISK, Definition(v_T, growing), ESTIMATION),
    )
    strong_excess = statement(
        "excess_risk.strong",
        f"Excess risk of {name} on a strongly convex loss",
        sym.excess_risk,
        opt_T + sym.est_T,
        terms=Terms(),
        where=(
            _OPTIMIZATION,
            _RISK,
            *strong.where,
            Definition(v_T, strong.right.xreplace({sym.risk_sum: T * risk_T})),
            Definition(beta_n, p * L * risk_best / sigma),
            *_STRONG_ESTIMATION,
        ),
        conditions=(*excess.conditions, *strong.conditions[1:], Gt(sym.radius, 0, evaluate=False)),
        assumptions=strong.assumptions,
    )
    return SgdStatements(stable, last, strong, optimization, excess, strong_excess)


PAIRWISE = _bounds("sgd", SGD(), 2)
POINTWISE = _bounds("sgd.pointwise", PointwiseSGD(), 1)


# A rare point has the curvature L and a far centre, and every other has the curvature sigma.
_RARE = {"n": 10**5, "p": 1e-8, "T": 10**12, "step": 1e-7, "h0": 0.01, "x1": 1, "x2": 1}

PAPER = Paper(
    "sgd",
    "Explicit constants for SGD",
    (*vars(PAIRWISE).values(), *vars(POINTWISE).values()),
    origin="own",
    parameters={
        theta: "the fraction of the coupled runs' squared distance that an update of SGD removes",
        young: "the best constant in Young's inequality",
    },
    bounds=(
        RiskBound("sharp", "sharp", (PAIRWISE.excess, PAIRWISE.strong_excess), "the sharp bound"),
    ),
    hard_problems=tuple(
        HardProblem("a rare pull, with tiny steps to convergence", algorithm, _RARE)
        for algorithm in (SGD(), PointwiseSGD())
    ),
)
