"""After Lei and Ying: the on-average stability of SGD, from its training risks."""

from dataclasses import replace
from typing import Any

from sympy import E, Sum, sqrt

from boundkit.algorithms import PointwiseSGD
from boundkit.papers.library import NOTE
from boundkit.papers.sgd.paper import POINTWISE
from boundkit.terms import Assumption
from boundkit.theory.paper import HardProblem, Paper
from boundkit.theory.statement import Edition, Statement
from boundkit.theory.symbols import L, T, eta, j, n, path_risk, risk_sum, stability, stability_l1


def l1_proof() -> Any:
    """An update adds at most c sqrt(F_t) to the distance, and Cauchy-Schwarz sums the roots."""
    from boundkit.papers.lipschitz.runs import smooth_step
    from boundkit.theory import proofs as p
    from boundkit.theory.proofs import Claim, Combine, Unsquare, facts, t
    from boundkit.theory.proofs.lipschitz_facts import MEAN, replaced_point

    c, F, Z = 2 * sqrt(2 * L) * eta / n, path_risk[t + 1], Sum(path_risk[j], (j, 1, t))
    apart, push = MEAN.distance, eta * MEAN.push
    limit = p.Condition(Claim(eta, "<=", 2 / L))
    small = Combine("the step is small", Claim(eta * L, "<=", 2), {limit: L})
    pushed = Combine(
        "the replaced point's gradients",
        Claim(push**2, "<=", c**2 * F),
        {
            replaced_point: eta**2,
            facts.replaced_self_bounding: c**2 / (2 * L),
            facts.replaced_symmetry: c**2,
        },
    )
    claim = Claim(apart**2, "<=", c**2 * t * Z)
    path = p.induction(
        "the coupled runs' distance",
        claim,
        base={MEAN.start: apart.subs(t, 0)},
        step={
            smooth_step(MEAN, small): apart.subs(t, t + 1) + apart + push,
            pushed: 1,
            Unsquare(p.Suppose(claim), apart, c * sqrt(t * Z)): 2 * push,
            Unsquare(pushed, push, c * sqrt(F)): 2 * c * sqrt(t * Z),
            p.Square(sqrt(Z) - sqrt(t * F)): c**2,
        },
    )
    square = Combine(
        "the squared stability",
        Claim(stability_l1**2, "<=", c**2 * T * risk_sum),
        {
            MEAN.output: stability_l1 + apart.subs(t, T),
            p.At(path, T): 1,
            facts.risk_sum: -(c**2) * T,
        },
    )
    return p.conclude({p.Root(square): 1})


def l2_proof() -> Any:
    """From boundkit's own bound, by one square. That gives 8 in place of 8 e."""
    from boundkit.theory.proofs import Square, Use, conclude, facts

    weight = 2 * L * eta**2 * Sum(path_risk[j], (j, 1, T)) / n**2
    return conclude(
        {
            Use(POINTWISE.last_stability): 1,
            Square(sqrt(2) * sqrt(T - 1) - sqrt(n - 1)): weight,
            facts.risk_sum: -L2.right / risk_sum,
        },
        weight * (4 * (E - 1) * (n + T) + n + 5),
    )


L1 = Statement(
    "lei_ying.stability_l1",
    "On-average l1 stability of SGD",
    "After Lei and Ying",
    left=stability_l1,
    right=2 * sqrt(2 * L) * eta * sqrt(T * risk_sum) / n,
    edition=Edition.RESTATED,
    conditions=(eta <= 2 / L,),
    assumptions=(Assumption.SMOOTH, Assumption.EACH_CONVEX, Assumption.POINTWISE),
    algorithms=(PointwiseSGD(output="last"),),
    proof=l1_proof,
    note=NOTE,
)
L2 = replace(
    L1,
    id="lei_ying.stability",
    title="On-average l2 stability of SGD",
    left=stability,
    right=8 * E * L * (1 + T / n) * eta**2 * risk_sum / n,
    proof=l2_proof,
)

_NOISE = {"pieces": 1, "n": 6, "T": 5, "step": 0.01, "x0": -1, "x2": 1}

PAPER = Paper(
    "lei_ying",
    "On-average stability of SGD, after Lei and Ying",
    (L1, L2),
    hard_problems=(HardProblem("a mean, in tiny steps", L1.algorithms[0], _NOISE),),
    origin="restated",
)
