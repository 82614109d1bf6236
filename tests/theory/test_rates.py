from dataclasses import replace

import pytest
from sympy import Float, S, cbrt, limit, log, oo, simplify, sqrt

from boundkit.api.papers import BUILT_IN
from boundkit.theory import symbols as sym
from boundkit.theory.leading import leading, minimum
from boundkit.theory.rewrites import Unsupported
from boundkit.theory.statement import Definition, Recurrence
from boundkit.theory.symbols import B, G, H, L, T, d, est_T, eta, gamma, n, opt_T, sigma, v_T

RATES = BUILT_IN.rates
BALANCED, LOGARITHMIC, ONE_PASS = "theorem3.rate", "theorem4.rate", "lipschitz.pointwise.rate"


@pytest.mark.parametrize("rate", RATES.values(), ids=RATES)
def test_a_derived_rate_is_the_limit_of_its_explicit_bound(rate):
    numbers = {"n": "1e2000", "d": 7, "L": 3, "sigma": 0.2, "eta": 0.1, "radius": 1.5, "C": 5}
    numbers |= {"G": 4, "risk_start": 2, "risk_best": "5e-2000" if rate.low_noise else 0.7}
    known = {getattr(sym, name): Float(value, 50) for name, value in numbers.items()}
    parts = rate.statement.constant_step.where
    known |= {x.symbol: x.expression.xreplace(known) for x in parts if x.symbol in (B, H)}
    known[eta] = rate.derived.step.xreplace(known).evalf(50)
    known[T] = rate.derived.updates.xreplace(known).evalf(50)
    for part in parts:
        known[part.symbol] = part.expression.xreplace(known).evalf(50)
    ratio = (known[opt_T] + known[est_T]) / rate.derived.excess_risk.xreplace(known)
    assert float(ratio) == pytest.approx(1, abs=1e-3)
    assert rate.agrees_in_n


def test_a_wrong_order_does_not_agree():
    rate = RATES["theorem4.rate"]
    assert not replace(rate, printed=1 / n).agrees_in_n
    assert not replace(rate, printed=1 / sqrt(n)).agrees_in_n
    assert not replace(rate, printed_updates=n).agrees_in_n
    assert not replace(rate, printed=-1 / n).agrees_in_n


def edited(name, values=None, first=(), **changes):
    """The rate, of a statement with other values of its symbols and with `first` before them."""
    statement, values = RATES[name].statement, values or {}
    where = [Definition(x.symbol, values.get(x.symbol, x.expression)) for x in statement.where]
    return replace(RATES[name], statement=replace(statement, where=(*first, *where), **changes))


@pytest.mark.parametrize(
    ("rate", "expected"),
    [
        (edited(BALANCED, right=opt_T + est_T + 1), 1),
        (edited(BALANCED, {B: sqrt(n)}), 8 * sqrt(L * sym.risk_best / sqrt(n))),
        (edited(ONE_PASS, right=opt_T + 3 * est_T), sqrt(7 / n) * G * sym.radius),
        (
            edited(ONE_PASS, {est_T: gamma * eta}, defaults=Definition(gamma, G**2 / 2)),
            sqrt(2 / n) * G * sym.radius,
        ),
        (
            edited(ONE_PASS, {est_T: B}, first=[Definition(B, G**2 * eta / 2)]),
            sqrt(2 / n) * G * sym.radius,
        ),
    ],
)
def test_a_rate_follows_each_part_of_its_statement(rate, expected):
    assert simplify(rate.derived.excess_risk - expected) == 0


@pytest.mark.parametrize(
    ("rate", "reason"),
    [
        (edited(ONE_PASS, {est_T: v_T / n}, [Recurrence(v_T, *S([0, 0, 1, 1]))]), "closed form"),
        (edited(ONE_PASS, {est_T: sym.risk_sum / n}), "closed form"),
        (edited(ONE_PASS, schedule=eta / sym.j), "constant step"),
        (edited(ONE_PASS, left=sym.gap), "excess risk"),
        (edited(ONE_PASS, conditions=n >= T**2), "large n"),
        (edited(ONE_PASS, conditions=T <= 5, defaults=Definition(T, 5)), "large n"),
        (edited(BALANCED, conditions=eta * T <= 1), "large n"),
        (edited("sgd.rate.low_noise", conditions=4 * eta * L <= 1), "large n"),
        (edited("sgd.rate.low_noise", conditions=2 * eta * L < 1), "large n"),
        (replace(RATES["sgd.rate.strong"], low_noise=True), "one falling and one rising"),
        (edited(LOGARITHMIC, {opt_T: H * (1 - eta * sigma / d) ** (T / 2)}), "fixed factor"),
        (edited(LOGARITHMIC, {opt_T: H * (1 - eta * sigma / n) ** T}), "fixed factor"),
        (edited(LOGARITHMIC, {opt_T: H / T}), "fixed factor"),
        (edited(LOGARITHMIC, {est_T: L / n}), "negligible"),
        (edited(LOGARITHMIC, {est_T: (T + 1) / n + n * opt_T}), "negligible"),
        (edited(LOGARITHMIC, {est_T: T / n}), "logarithm"),
        (edited(LOGARITHMIC, {est_T: T + 1}), "logarithm"),
    ],
)
def test_a_rate_is_not_derived_from_a_statement_of_another_form(rate, reason):
    with pytest.raises(Unsupported, match=reason):
        _ = rate.derived


def test_a_step_may_be_at_the_edge_of_its_condition():
    assert edited("sgd.rate.low_noise", conditions=2 * eta * L <= 1).agrees_in_n


@pytest.mark.parametrize(
    "expression",
    [
        (n - 2) / n + sqrt(L * n + 1),
        sqrt(n**2 + L) / (n + d) + L,
        cbrt(L / n + d / n**2) - d / cbrt(n),
    ],
    ids=str,
)
def test_a_leading_term_against_a_limit(expression):
    assert simplify(limit(expression / leading(expression, n, {}), n, oo)) == 1


@pytest.mark.parametrize(
    "expression",
    [
        sqrt(n + 1) - sqrt(n),
        n / (L + 1) + n * L / (L + 1) - n + 1,
        n * (sqrt(3 + 2 * sqrt(2)) - sqrt(2) - 1) + 1,
        n + 1 / G,
        log(n),
        2**n,
    ],
    ids=str,
)
def test_a_leading_term_is_not_guessed(expression):
    with pytest.raises(Unsupported):
        leading(expression, n, {G: S.Zero})


def test_two_powers_are_balanced_and_nothing_else_is():
    x = gamma
    assert minimum(4 / x + sqrt(x) + L, x) == (4, 3 + L)
    for wrong in 1 / x + x + x**2, 1 / x - x, x + x**2, 1 / x + x + log(x), 1 / x + G * x:
        with pytest.raises(Unsupported):
            minimum(wrong, x)
