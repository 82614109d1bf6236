"""The paper's faulty steps, with exact values that meet the premises and not the conclusion."""

from sympy import Add, E, Expr, Integer, Max, Rational, Symbol, expand_log, sqrt, symbols

from boundkit.papers.wu_hu_lei import lemmas
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import Claim, Flaw
from boundkit.theory.proofs.flaws import m
from boundkit.theory.statement import Statement


def _claim(statement: Statement) -> Claim:
    return Claim(statement.left, "<=", statement.right)


def _running_maximum() -> Flaw:
    """Appendix D over three updates, where x_t is the coupled runs' root mean square distance.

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


REMARK_GAMMA = Flaw(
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
REMARK_ORDER = Flaw(
    "reading the remark's order off (6)",
    (_claim(lemmas.lemma1c),),
    _claim(lemmas.remark1_probability),
    _large | {sym.deviation: expand_log(lemmas.lemma1c.right.xreplace(_large))},
)

RUNNING_MAXIMUM = _running_maximum()
