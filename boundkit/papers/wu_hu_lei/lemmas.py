"""Lemma 1, Remark 1 and Lemma 2: from stability to the gap, and the optimization error."""

from functools import partial

from sympy import E, Le, Lt, Sum, ceiling, log, sqrt

from boundkit.algorithms import BUILT_IN
from boundkit.terms import Assumption
from boundkit.theory.definitions import times_root
from boundkit.theory.statement import Deferred, Definition, Edition, Statement, Steps
from boundkit.theory.symbols import (
    B,
    C,
    G,
    L,
    L_coordinate,
    T,
    d,
    delta,
    deviation,
    epsilon,
    eta_max,
    gamma,
    gap,
    j,
    loss_max,
    n,
    path_risk,
    radius,
    risk,
    risk_before,
    risk_best,
    risk_least,
    risk_start,
    sigma,
    stability,
    stability_l1,
    step,
)

_proof = partial(Deferred, "boundkit.papers.wu_hu_lei.proofs.lemmas")
_flaw = partial(Deferred, "boundkit.papers.wu_hu_lei.proofs.flaws")

BUDGET = Definition(B, radius**2 + 2 * step[1] * risk_start)

any_algorithm = partial(Statement, algorithms=BUILT_IN, steps=Steps.ANY)

lemma1a = any_algorithm(
    "lemma1a",
    "The gap from l1 stability",
    "Lemma 1(a), eq. (4)",
    gap,
    2 * G * stability_l1,
    assumptions=(Assumption.LIPSCHITZ,),
    proof=_proof("LEMMA1A"),
)

lemma1b = any_algorithm(
    "lemma1b",
    "The gap from l2 stability",
    "Lemma 1(b), eq. (5)",
    gap,
    L / gamma * risk + 2 * (L + gamma) * stability,
    free=(gamma,),
    assumptions=(Assumption.SMOOTH,),
    proof=_proof("LEMMA1B"),
)

lemma1c = any_algorithm(
    "lemma1c",
    "The gap from uniform stability, with probability 1 - delta",
    "Lemma 1(c), eq. (6)",
    deviation,
    4 * epsilon
    + E
    * (
        times_root(12 * sqrt(2) * loss_max, log(E / delta) / (n - 1))
        + 48 * sqrt(6) * epsilon * ceiling(log(n - 1) / log(2), evaluate=False) * log(E / delta)
    ),
    conditions=(Lt(delta, 1 / E, evaluate=False),),
    erratum="It needs uniform stability for each seed, which the paper never shows for RCD, so "
    "epsilon is yours to supply. At delta = 0.05 it exceeds the largest loss, which is the "
    "trivial bound, for every n below 8505.",
)

remark1_expectation = any_algorithm(
    "remark1.expectation",
    "Lemma 1(b) at the remark's gamma",
    "Remark 1",
    gap,
    sqrt(2 * L * risk * stability) + 2 * L * stability,
    assumptions=(Assumption.SMOOTH,),
    erratum="Does not follow as derived: the remark's gamma gives twice the first term. "
    "The claim is still true, by S1.",
    follows=False,
    proof=Deferred("boundkit.papers.sharp.proofs.estimation", "REMARK1"),
    flaw=_flaw("REMARK_GAMMA"),
)

remark1_probability = any_algorithm(
    "remark1.probability",
    "The remark's order for Lemma 1(c)",
    "Remark 1",
    deviation,
    C * (1 / sqrt(n) + epsilon * sqrt(log(n) / log(2))),
    erratum="Does not follow as derived: (6) gives epsilon log n, not epsilon sqrt(log n).",
    follows=False,
    flaw=_flaw("REMARK_ORDER"),
)

_lemma2 = partial(
    Statement,
    edition=Edition.WEAKENED,
    note="The paper states (7) and (8) for each sample and against any w. This is their mean over "
    "the samples, against w*.",
    defaults=(Definition(L_coordinate, L),),
    conditions=(Le(eta_max, 1 / L_coordinate, evaluate=False),),
    assumptions=(Assumption.COORDINATE_SMOOTH, Assumption.CONVEX),
    steps=Steps.NONINCREASING,
)

# The output of T updates is the paper's iterate t = T + 1, whose step is taken equal to the last.
lemma2_optimization = _lemma2(
    "lemma2.optimization",
    "Optimization error of RCD",
    "Lemma 2, eq. (7)",
    risk - risk_best,
    d * B / (2 * (Sum(step[j], (j, 1, T)) + step[T])),
    where=(BUDGET,),
    proof=_proof("LEMMA2_OPTIMIZATION"),
)

lemma2_sum = _lemma2(
    "lemma2.sum",
    "Weighted sum of the optimization errors",
    "Lemma 2, eq. (8)",
    2 * Sum(step[j] ** 2 * (path_risk[j] - risk_best), (j, 1, T)),
    d * step[1] * B,
    where=(BUDGET,),
    proof=_proof("LEMMA2_SUM"),
)

lemma2_contraction = _lemma2(
    "lemma2.contraction",
    "One update under strong convexity",
    "Lemma 2, eq. (9)",
    risk - risk_least,
    (1 - step[T] * sigma / d) * (risk_before - risk_least),
    assumptions=(Assumption.COORDINATE_SMOOTH, Assumption.STRONGLY_CONVEX),
    note="The paper states (9) for each sample. This is its mean over the samples.",
    proof=_proof("LEMMA2_CONTRACTION"),
)

STATEMENTS = (
    lemma1a,
    lemma1b,
    lemma1c,
    remark1_expectation,
    remark1_probability,
    lemma2_optimization,
    lemma2_sum,
    lemma2_contraction,
)
