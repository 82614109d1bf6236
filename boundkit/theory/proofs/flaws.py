"""The paper's faulty steps, each with exact values that meet its premises and not its conclusion.

Such a step does not follow. That alone says nothing of whether its conclusion is true.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from sympy import (
    Add,
    E,
    Expr,
    Integer,
    Max,
    Rational,
    Rel,
    Symbol,
    expand_log,
    limit,
    oo,
    sqrt,
    symbols,
    true,
)

from boundkit.papers.wu_hu_lei import lemmas
from boundkit.theory import symbols as sym
from boundkit.theory.proofs.algebra import Claim, is_zero
from boundkit.theory.statement import Statement

# Values may depend on this. They are then a counter-instance for every m that is large enough.
m = Symbol("m", positive=True, integer=True)


@dataclass(frozen=True, eq=False)
class Flaw:
    name: str
    premises: tuple[Claim, ...]
    conclusion: Claim
    values: Mapping[Symbol, Expr]

    def instance(self, claim: Claim) -> Claim:
        left, right = (expand_log(x.xreplace(self.values)) for x in (claim.left, claim.right))
        return Claim(left, claim.relation, right)

    def is_confirmed(self) -> bool:
        """The premises certainly hold at the values, and the conclusion certainly fails."""
        for claim in map(self.instance, self.premises):
            tight = claim.relation != "<" and is_zero(claim.margin)
            if not tight and Rel(claim.left, claim.right, claim.relation) is not true:
                return False
        wrong = self.instance(self.conclusion)
        return bool(wrong.right.is_positive and (self.factor() - 1).is_extended_positive)

    def factor(self) -> Expr:
        """The conclusion's left side over its right, as m grows."""
        wrong = self.instance(self.conclusion)
        return limit(wrong.left / wrong.right, m, oo)


def _claim(statement: Statement) -> Claim:
    return Claim(statement.left, "<=", statement.right)


def _running_maximum() -> Flaw:
    """Appendix D over three updates, where x_t is the twins' root mean square distance.

    h_t is eta_t / d times the root mean square of the replaced pairs' gradients, and q is the
    contraction factor. The paper's inequality for x_{t+1} holds, and the same with the running
    maximum on its left does not, as the right side decays once h is small.
    """
    q, d, x, h = Symbol("q"), sym.d, symbols("x1:5"), symbols("h1:4")

    def unrolled(updates: int) -> Expr:
        top = Max(*x[:updates])
        pushes = (2 * h[i] * top + 2 * d * h[i] ** 2 for i in range(updates))
        return Add(*(q ** (updates - 1 - i) * push for i, push in enumerate(pushes)))

    one_step = [
        Claim(x[i + 1] ** 2, "<=", q * x[i] ** 2 + 2 * h[i] * x[i] + 2 * d * h[i] ** 2)
        for i in range(3)
    ]
    values = (Rational(3, 5), 2, 0, 2, Rational(3, 2), 1, 1, 0, 0)
    return Flaw(
        "passing to the running maximum",
        (*one_step, *(Claim(x[i] ** 2, "<=", unrolled(i)) for i in (1, 2, 3))),
        Claim(Max(*x[:3]) ** 2, "<=", unrolled(3)),
        dict(zip((q, d, *x, *h), map(Rational, values), strict=True)),
    )


_remark_gamma = Flaw(
    "putting the remark's gamma into (5)",
    (
        _claim(lemmas.lemma1b),
        Claim(sym.gamma, "==", sqrt(sym.L * sym.risk) / sqrt(2 * sym.stability)),
    ),
    _claim(lemmas.remark1_expectation),
    {
        symbol: Integer(value)
        for symbol, value in (
            (sym.L, 1),
            (sym.risk, 2),
            (sym.stability, 1),
            (sym.gamma, 1),
            (sym.gap, 6),
        )
    },
)

# The remark's constant is unspecified, so the values must defeat every C.
_large = {
    sym.C: m,
    sym.n: 2 ** (m**4) + 1,
    sym.epsilon: 1 / m**4,
    sym.loss_max: Integer(1),
    sym.delta: E**-2,
}
_remark_order = Flaw(
    "reading the remark's order off (6)",
    (_claim(lemmas.lemma1c),),
    _claim(lemmas.remark1_probability),
    _large | {sym.deviation: expand_log(lemmas.lemma1c.right.xreplace(_large))},
)

FLAWS = {
    "theorem4.stability.printed": _running_maximum(),
    "remark1.expectation": _remark_gamma,
    "remark1.probability": _remark_order,
}
