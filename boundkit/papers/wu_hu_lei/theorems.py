"""Theorems 3 and 4 of the paper, with the constants of its appendices written out."""

from dataclasses import replace
from functools import partial

from sympy import Expr, Ge, Gt, Le, Lt, Product, Sum

from boundkit.papers.wu_hu_lei.lemmas import BUDGET, lemma1b, lemma2_optimization, lemma2_sum
from boundkit.terms import Assumption
from boundkit.theory.start import TRIVIAL_BOUND
from boundkit.theory.statement import Deferred, Definition, Edition, Statement, Steps, Terms
from boundkit.theory.symbols import (
    H,
    L,
    T,
    beta,
    d,
    est_T,
    eta,
    eta_max,
    excess_risk,
    j,
    k,
    n,
    opt_T,
    path_risk,
    risk,
    risk_best,
    risk_start,
    sigma,
    stability,
    step,
    v_T,
)

_proof = partial(Deferred, "boundkit.papers.wu_hu_lei.proofs.theorems")

_ESTIMATION = Definition(
    est_T, lemma1b.at_best.right.xreplace({risk: risk_best + opt_T, stability: v_T})
)
_GAMMA = (
    "The main text allows gamma = 0 and divides by it; the appendix rightly asks for gamma > 0. "
    "Here gamma takes its best value."
)
LEFT_SIDE = (
    "The paper bounds E[F(w) - F_S(w_S)], which is at least the excess risk, and has E F_S(w_S) on "
    "the right. This is the weaker form with F(w*) on both sides."
)
_SCALE = 128 * L / (n**2 * d)
_WEIGHTED_RISKS = Sum(step[j] ** 2 * path_risk[j], (j, 1, T))

theorem3_stability = Statement(
    "theorem3.stability",
    "Stability of RCD, convex case",
    "Theorem 3, eq. (10)",
    stability,
    _SCALE * (T / d + 1) * _WEIGHTED_RISKS,
    conditions=(Le(eta_max, 1 / L, evaluate=False),),
    assumptions=(Assumption.SMOOTH, Assumption.COORDINATE_SMOOTH, Assumption.CONVEX),
    steps=Steps.ANY,
    proof=_proof("THEOREM3_STABILITY"),
)

theorem3_excess_risk = replace(
    theorem3_stability,
    id="theorem3.excess_risk",
    title="Excess risk of RCD, convex case",
    source="Theorem 3, eq. (11)",
    left=excess_risk,
    right=opt_T + est_T,
    terms=Terms(),
    where=(
        BUDGET,
        Definition(opt_T, lemma2_optimization.right),
        Definition(
            v_T,
            theorem3_stability.right.xreplace(
                {_WEIGHTED_RISKS: risk_best * Sum(step[j] ** 2, (j, 1, T)) + lemma2_sum.right / 2}
            ),
        ),
        _ESTIMATION,
    ),
    steps=Steps.NONINCREASING,
    erratum=_GAMMA,
    proof=_proof("THEOREM3_EXCESS_RISK"),
)


def _contracted_risks(power: int) -> Expr:
    memory = Product(1 - 2 * step[k] * (1 - beta) * (n - 2) * sigma / (n * d), (k, j + 1, T))
    return _SCALE * Sum((T / d * memory**power + memory) * step[j] ** 2 * path_risk[j], (j, 1, T))


_STRONG = Gt(sigma, 0, evaluate=False)

theorem4_stability = Statement(
    "theorem4.stability",
    "Stability of RCD, strongly convex case",
    "Theorem 4, eq. (14)",
    stability,
    _contracted_risks(1),
    edition=Edition.REPAIRED,
    defaults=(Definition(beta, eta_max * L),),
    conditions=(_STRONG, Le(eta_max * L, beta, evaluate=False), Lt(beta, 1, evaluate=False)),
    assumptions=(Assumption.SMOOTH, Assumption.COORDINATE_SMOOTH, Assumption.STRONGLY_CONVEX),
    steps=Steps.ANY,
    erratum="The printed (14) is false. This repair drops the square on its first product.",
    proof=_proof("THEOREM4_STABILITY"),
)

theorem4_stability_printed = replace(
    theorem4_stability,
    id="theorem4.stability.printed",
    title="Stability of RCD, strongly convex case, as printed",
    right=_contracted_risks(2),
    edition=Edition.PRINTED,
    erratum="False as printed. The proof passes to a running maximum, which needs a right side "
    "that grows with t, and this one shrinks. Dropping the square on the first product repairs it.",
    sound=False,
    follows=False,
    proof=None,
    flaw=Deferred("boundkit.papers.wu_hu_lei.proofs.flaws", "RUNNING_MAXIMUM"),
)

theorem4_excess_risk = Statement(
    "theorem4.excess_risk",
    "Excess risk of RCD, strongly convex case",
    "Theorem 4, eq. (15)",
    excess_risk,
    opt_T + est_T,
    terms=Terms(),
    edition=Edition.REPAIRED,
    where=(
        TRIVIAL_BOUND,
        Definition(opt_T, (1 - eta * sigma / d) ** T * H),
        # beta = eta L is its best value.
        Definition(v_T, 32 * L * (d + T) * risk_start / ((n - 2) * sigma * (1 - eta * L)) ** 2),
        _ESTIMATION,
    ),
    conditions=(_STRONG, Ge(n, 3, evaluate=False), Lt(eta * L, 1, evaluate=False)),
    assumptions=theorem4_stability.assumptions,
    erratum=f"It stands, with the same constants, on the repaired (14). {_GAMMA}",
    note=LEFT_SIDE,
    proof=_proof("THEOREM4_EXCESS_RISK"),
)

STATEMENTS = (
    theorem3_stability,
    theorem3_excess_risk,
    theorem4_stability,
    theorem4_stability_printed,
    theorem4_excess_risk,
)
