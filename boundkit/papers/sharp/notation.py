"""The symbols that only these statements define."""

from sympy import Symbol

MEANINGS: dict[Symbol, str] = {}


def _symbol(name: str, meaning: str, **facts: bool) -> Symbol:
    MEANINGS[symbol := Symbol(name, real=True, **facts)] = meaning
    return symbol


kappa = _symbol("kappa", "the descent lemma's constant, from 1/2 to 1")
tau = _symbol("tau", "the sum of the steps, over d")
beta_n = _symbol("beta_n", "upper bound on F(w*) - E min F_S")
o_0 = _symbol("o_0", "upper bound on E[F_S(w_1) - min F_S]")
o_T = _symbol("o_T", "upper bound on E[F_S(A(S)) - min F_S]")
bias_T = _symbol("bias_T", "the part of S5 or S6 that more updates remove")
M = _symbol("M", "the stability, as S5 weighs it", nonnegative=True)
zeta = _symbol("zeta", "what sets the gamma of S6; any positive number is valid")
risk_x = _symbol("risk_x", "upper bound on the risk of the proximal point")
