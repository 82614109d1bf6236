from dataclasses import replace

import pytest
from sympy import Float, cbrt, limit, log, oo, simplify, sqrt

from boundkit.api.papers import BUILT_IN
from boundkit.theory import symbols as sym
from boundkit.theory.leading import leading, minimum
from boundkit.theory.rewrites import Unsupported

RATES = BUILT_IN.rates


@pytest.mark.parametrize("rate", RATES.values(), ids=RATES)
def test_a_derived_rate_is_the_limit_of_its_explicit_bound(rate):
    numbers = {"n": "1e2000", "d": 7, "L": 3, "sigma": 0.2, "eta": 0.1, "radius": 1.5, "C": 5}
    numbers |= {"G": 4, "risk_start": 2, "risk_best": "5e-2000" if rate.low_noise else 0.7}
    known = {getattr(sym, name): Float(value, 50) for name, value in numbers.items()}
    parts = rate.statement.constant_step.where
    known |= {x.symbol: x.expression.xreplace(known) for x in parts if x.symbol in (sym.B, sym.H)}
    known[sym.eta] = rate.derived.step.xreplace(known).evalf(50)
    known[sym.T] = rate.derived.updates.xreplace(known).evalf(50)
    for part in parts:
        known[part.symbol] = part.expression.xreplace(known).evalf(50)
    ratio = (known[sym.opt_T] + known[sym.est_T]) / rate.derived.excess_risk.xreplace(known)
    assert float(ratio) == pytest.approx(1, abs=1e-3)
    assert rate.agrees_in_n


def test_a_wrong_order_does_not_agree():
    rate = RATES["theorem4.rate"]
    assert not replace(rate, printed=1 / sym.n).agrees_in_n
    assert not replace(rate, printed=1 / sqrt(sym.n)).agrees_in_n
    assert not replace(rate, printed_updates=sym.n).agrees_in_n


@pytest.mark.parametrize(
    "expression",
    [
        (sym.n - 2) / sym.n + sqrt(sym.L * sym.n + 1),
        sqrt(sym.n**2 + sym.L) / (sym.n + sym.d) + sym.L,
        cbrt(sym.L / sym.n + sym.d / sym.n**2) - sym.d / cbrt(sym.n),
    ],
    ids=str,
)
def test_a_leading_term_against_a_limit(expression):
    assert simplify(limit(expression / leading(expression, sym.n, {}), sym.n, oo)) == 1


@pytest.mark.parametrize("expression", [sqrt(sym.n + 1) - sqrt(sym.n), log(sym.n), 2**sym.n])
def test_a_leading_term_is_not_guessed(expression):
    with pytest.raises(Unsupported):
        leading(expression, sym.n, {})


def test_two_powers_are_balanced_and_nothing_else_is():
    x = sym.gamma
    assert minimum(4 / x + sqrt(x) + sym.L, x) == (4, 3 + sym.L)
    for wrong in 1 / x + x + x**2, 1 / x - x, x + x**2, 1 / x + x + log(x), 1 / x + sym.G * x:
        with pytest.raises(Unsupported):
            minimum(wrong, x)
