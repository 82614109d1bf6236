"""A follow-up paper in one file. Try: boundkit rate --n 1e5 --paper examples/my_paper.py"""

from sympy import Symbol, sqrt

import boundkit
from boundkit import Assumption, Definition, Paper, Statement
from boundkit.symbols import (
    B,
    L,
    T,
    d,
    est_T,
    eta,
    excess_risk,
    n,
    opt_T,
    risk_best,
    risk_sum,
    stability,
    v_T,
)
from boundkit.theory.proofs import Square, Unfold, Use, conclude, sign_of

kappa = Symbol("kappa", positive=True)
theorem3 = boundkit.show("theorem3.excess_risk").statement

# Theorem 3, with its est_T written out, plus one square: that is Young's inequality.
signs = (sign_of(opt_T, sign_of(B)), sign_of(v_T, sign_of(B)))
young = Square(sqrt(L * (risk_best + opt_T)) - kappa * sqrt(2 * v_T), given=signs)
proof = conclude(
    {Use(theorem3): 1, Unfold(est_T, T, given=signs): 1, young: 1 / kappa}, given=signs
)

linear = Statement(
    "mine.excess_risk",
    "Theorem 3 without its square root",
    "Corollary 1",
    left=excess_risk,
    right=opt_T + L * (risk_best + opt_T) / kappa + 2 * (L + kappa) * v_T,
    where=theorem3.where,
    defaults=[Definition(kappa, sqrt(n) / 10)],
    conditions=theorem3.conditions,
    assumptions=theorem3.assumptions,
    proof=proof,
)

conjecture = Statement(
    "mine.stability",
    "The 128 of Theorem 3 can be 32",
    "Conjecture 2",
    left=stability,
    right=32 * L * eta**2 * (T / d + 1) * risk_sum / (n**2 * d),
    conditions=[eta <= 1 / L],
    assumptions=[Assumption.SMOOTH, Assumption.CONVEX],
)

paper = Paper(
    "mine", "Notes on Theorem 3", [linear, conjecture], parameters={kappa: "any positive number"}
)
