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
M = _symbol("M", "the stability, as S5 or S6 weighs it", nonnegative=True)
theta_1 = _symbol("theta_1", "theta_T after one update")
theta_T = _symbol("theta_T", "the weight of the squared gradient in S6's last update")
Lambda = _symbol("Lambda", "upper bound on the sum of eta_t/(d theta_t)")
Y = _symbol("Y", "the time as S6 counts it, below 2 tau")
Q = _symbol("Q", "the cost of the gradient's noise at the proximal point")
zeta = _symbol("zeta", "what balances the terms of S6 in Young's inequality")
risk_x = _symbol("risk_x", "upper bound on the risk of the proximal point")
