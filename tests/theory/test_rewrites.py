"""Every rewrite of a statement agrees with the original, whose sums sympy writes out in full."""

from dataclasses import replace

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from sympy import Piecewise, Product, Rational, Sum, sqrt

import boundkit
from boundkit import Definition, InputError, Recurrence, Statement
from boundkit.api.papers import BUILT_IN
from boundkit.calculator.evaluate import inputs, sides
from boundkit.symbols import L, T, eta, gamma, j, k, n, path_risk, risk, stability, step, v_T
from boundkit.theory.definitions import least

STATEMENTS = BUILT_IN.statements
MEMORY = Product(1 - step[k] / 3, (k, j + 1, T))
CLOSED = [x for x in STATEMENTS.values() if not any(isinstance(y, Recurrence) for y in x.where)]


def claim(right, **more):
    return Statement("mine", "Mine", "A test", stability, right, **more)


def written_out(statement, values, steps, risks):
    """Both sides by sympy alone, with no rewrite and none of the calculator's arithmetic."""
    values = dict(values)
    for part in (*statement.defaults, *statement.where):
        values[part.symbol.name] = number(part.expression, values, steps, risks)
    return [number(x, values, steps, risks) for x in (statement.left, statement.right)]


def number(expression, values, steps, risks):
    known = values | {"eta": max(steps), "eta_max": max(steps), "T": len(steps)}
    plain = {x for x in expression.free_symbols if x.is_Symbol and x not in (eta, path_risk.label)}
    expression = expression.xreplace(
        {x: sympy.Number(known[x.name]) for x in plain if x.name in known}
    )
    for kind in Sum, Product:
        expression = expression.replace(
            lambda x, kind=kind: isinstance(x, kind),
            lambda x, kind=kind: (sympy.Add if kind is Sum else sympy.Mul)(
                *(
                    x.function.xreplace({x.limits[0][0]: sympy.Integer(i)})
                    for i in range(x.limits[0][1], x.limits[0][2] + 1)
                )
            ),
        )
    path = {step[i + 1]: x for i, x in enumerate(steps)}
    path |= {path_risk[i + 1]: x for i, x in enumerate(risks)}
    expression = sympy.Add(expression.xreplace(path), 0)
    return float(expression.xreplace({eta: max(steps)}))


def agree(statement, seed):
    rng = np.random.default_rng(seed)
    values = {x.name: rng.uniform(0.1, 0.9) for x in statement.constant_step.symbols}
    values = {x: y for x, y in values.items() if x not in ("eta_max", "risk_sum")}
    values = {
        x: y for x, y in values.items() if x not in [z.symbol.name for z in statement.defaults]
    }
    count = int(rng.integers(1, 5))
    values |= {"n": 7, "d": 3, "T": count, "eta": 0.4, "L": rng.uniform(0.9, 1.5)}
    risks = rng.uniform(0.1, 2, count)
    path = {"risk_sum": risks.sum()}
    path["discounted_risk_sum"] = lambda r: risks @ (1 - r) ** np.arange(count)[::-1]
    schedule = rng.uniform(0.1, 0.5, count)
    for steps, more in ([0.4] * count, {}), (schedule, {"steps": schedule, "risks": risks}):
        expected = written_out(statement, values | path, steps, risks)
        assert sides(statement, values | path | more) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("statement", CLOSED, ids=lambda x: x.id)
def test_a_built_in_statement_keeps_its_value(statement):
    for seed in range(3):
        agree(statement, seed)


TERMS = st.lists(
    st.sampled_from(
        [
            step[j],
            step[j] ** 2,
            path_risk[j],
            MEMORY,
            1 / sqrt(step[j]),
            T / n,
            step[1],
            L + 1,
            j,
            1 / j,
            sqrt(path_risk[j]),
            (1 - eta) ** (T - j),
            step[j + 1],
            1 + path_risk[j],
        ]
    ),
    min_size=1,
    max_size=3,
).map(lambda factors: sympy.Mul(*factors))
LIMITS = st.sampled_from([(j, 1, T)] * 6 + [(j, 1, T + 1), (j, 2, T), (j, 1, n)])


@given(st.lists(TERMS, min_size=1, max_size=2), LIMITS, st.integers(0, 99))
def test_a_random_sum_keeps_its_value_or_is_refused(terms, limits, seed):
    statement = claim(Sum(sympy.Add(*terms), limits))
    try:
        assert not statement.constant_step.right.has(Sum)
    except InputError as error:
        assert "cannot evaluate" in str(error)
    else:
        agree(statement, seed)


@pytest.mark.parametrize(
    "right",
    [
        Sum(step[j], (j, 1, T + 1)) - Sum(step[j], (j, 1, T)) - step[T + 1],
        Sum(step[j] / j, (j, 1, T)),
        Sum(MEMORY, (j, 1, T)),
        Sum(path_risk[j] ** 2, (j, 1, T)),
        Sum(Product(1 - step[k], (k, j, T)) * path_risk[j], (j, 1, T)),
        step[2],
        sympy.sin(eta),
    ],
    ids=str,
)
def test_a_formula_without_a_known_form_is_refused(right):
    with pytest.raises(InputError, match="statement mine: cannot evaluate"):
        boundkit.show(claim(right), n=10, T=5, risks=[1] * 5)


POWERS = st.lists(st.sampled_from([-2, -1, -1, Rational(1, 2), 0, 1, 1, 2]), min_size=1, max_size=4)


@given(POWERS, st.sampled_from([1, 1, 1, -1]))
def test_the_best_value_of_a_free_parameter_is_the_least_or_is_not_taken(powers, sign):
    weights = [sign * L, risk, L * risk, 2]
    right = sum(w * gamma**p for w, p in zip(weights, powers, strict=False))
    statement, values = claim(right, free=(gamma,)), {"L": 2.0, "risk": 0.3, "stability": 0}
    if "gamma" not in inputs(statement):
        found = minimize_scalar(
            lambda x: sides(statement, values | {"gamma": np.exp(x)})[1],
            bounds=(-30, 30),
            method="bounded",
            options={"xatol": 1e-9},
        )
        assert sides(statement, values)[1] == pytest.approx(found.fun, abs=1e-7)


def test_a_free_parameter_in_another_pattern_needs_a_value():
    lemma = STATEMENTS["lemma1b"]
    squared = replace(lemma, id="squared", right=lemma.right.xreplace({gamma: gamma**2}))
    values = {"L": 2, "risk": 0.25, "stability": 0.01}
    with pytest.raises(InputError, match="needs `gamma`"):
        boundkit.show(squared, **values)
    assert boundkit.show(squared, **values, gamma=2).value == pytest.approx(0.5 / 4 + 0.12)


def test_a_free_parameter_under_a_condition_is_not_minimised():
    capped = replace(STATEMENTS["lemma1b"], conditions=(gamma <= 1,))
    assert "gamma" in inputs(capped)


def recurrence(drive, decay=eta / 4):
    return claim(v_T, where=(Recurrence(v_T, decay, eta, eta**2, drive),))


@pytest.mark.parametrize("drive", [T / n, 1 / least(1, 1 / (T + 1)), sqrt(T)])
def test_a_drive_that_is_not_plainly_log_convex_gets_no_number(drive):
    with pytest.raises(InputError, match="log-convex"):
        boundkit.show(recurrence(drive), n=10, T=50)


@pytest.mark.parametrize(
    "changed", [{"drive": 2 - L ** (-T)}, {"drive": 1 - 1 / (T + 1)}, {"drive": 1, "decay": 3 * L}]
)
def test_a_recurrence_whose_signs_fail_gets_no_number(changed):
    assert boundkit.show(recurrence(**changed), n=10, T=50, L=2).value is None


def test_a_users_recurrence_lies_just_above_its_iteration():
    v = 0
    for t in range(500):
        rho = (min(1, 3 / (t + 1)) + 0.9**t) ** 0.5
        v = (1 - 0.5 / 4) * v + 0.5 * rho * v**0.5 + 0.25 * rho**2
    mine = recurrence(least(1, 3 / (T + 1)) + Rational(9, 10) ** T)
    assert v <= boundkit.show(mine, T=500).value <= 1.001 * v


def test_a_case_that_rounding_cannot_decide_gives_the_larger_value():
    cases = Piecewise((5, 3 * eta <= Rational(3, 10)), (1, eta < 2), (0, True))
    statement = claim(v_T, where=(Definition(v_T, cases),))
    found = [boundkit.show(statement, eta=x).value for x in (0.05, 0.1, 1, 3)]
    assert found == pytest.approx([5, 5, 1, 0])


def test_sympy_takes_no_sign_for_granted_of_whole_numbers_in_a_denominator():
    assert (2 / (n * T) - 1).is_positive is None
    assert sympy.Abs(1 - 2 / (n * T)).subs({n: 4, T: 1}) == Rational(1, 2)
    assert (n - 1).is_nonnegative


@pytest.mark.parametrize("name", ["lemma1c", "sgd.excess_risk.strong"])
def test_a_root_as_written_is_the_one_that_sympy_builds(name):
    for formula in STATEMENTS[name].right, *(x.expression for x in STATEMENTS[name].where):
        assert formula == formula.doit()
