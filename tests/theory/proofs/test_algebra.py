import pytest
from sympy import Float, Function, I, IndexedBase, Product, Rational, Sum, Symbol, log, sqrt, zoo

from boundkit.theory.proofs.algebra import (
    Claim,
    Sign,
    dot,
    norm2,
    sign,
    t,
    undefined,
)
from boundkit.theory.proofs.identities import is_zero
from boundkit.theory.symbols import L, T, d, eta, j, k, n, path_risk, sigma, step

x = Symbol("x", real=True)
u, v = Symbol("u", commutative=False), Symbol("v", commutative=False)
F = path_risk


def discounted(last, power=1):
    return Sum(Product(1 - step[k], (k, j + 1, last)) ** power * F[j], (j, 1, last))


def written_out(expression, time):
    """At explicit t and T, where sympy itself adds the terms one by one."""

    def total(summand, limits):
        return sum(summand.subs(j, i) for i in range(limits[1], limits[2] + 1))

    return expression.subs({t: time, T: time + 1}).replace(Sum, total).doit().expand()


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (Sum(F[j], (j, 1, t + 1)) - Sum(F[j], (j, 1, t)) - F[t + 1], True),
        (Sum(F[j], (j, 1, t + 1)) - Sum(F[j], (j, 1, t)) - F[t + 2], False),
        (Sum(F[j], (j, 2, T)) - Sum(F[j], (j, 1, T)), False),
        (Sum(F[j] - x, (j, 1, T)) - Sum(F[j], (j, 1, T)) + T * x, True),
        (Sum(T * F[j], (j, 1, T)) - T * Sum(F[j], (j, 1, T)), True),
        (Sum(j * F[j], (j, 1, T)) - T * Sum(F[j], (j, 1, T)), False),
        (discounted(t + 1) - (1 - step[t + 1]) * discounted(t) - F[t + 1], True),
        (discounted(t + 1, 2) - (1 - step[t + 1]) ** 2 * discounted(t, 2) - F[t + 1], True),
        (discounted(t + 1, 2) - (1 - step[t + 1]) * discounted(t, 2) - F[t + 1], False),
        (discounted(T, 2) - discounted(T), False),
        ((1 - x) ** (t + 1) - (1 - x) * (1 - x) ** t, True),
        ((1 - x) ** T - (1 - x) ** t, False),
        (sqrt(x**2) - x, False),
    ],
)
def test_identities_agree_with_sums_written_out(expression, expected):
    assert is_zero(expression) is expected
    shifted = expression.subs(t, 2 * t) if expression.has(T) else expression
    assert all(written_out(shifted, time) == 0 for time in range(4)) is expected


def test_inner_products_are_bilinear_and_symmetric():
    assert is_zero(norm2(u - x * v) - norm2(u) + 2 * x * dot(v, u) - x**2 * norm2(v))
    assert sign(norm2(u)) and not sign(dot(u, v))


@pytest.mark.parametrize("wrong", [u + 1, u * v, u**2, x, Symbol("u, v", commutative=False)])
def test_only_linear_combinations_are_vectors(wrong):
    with pytest.raises(TypeError):
        dot(wrong, u)


@pytest.mark.parametrize(
    ("expression", "known", "expected"),
    [
        (eta / d + sigma, (), Sign.POSITIVE),
        (sigma * (d - 1), (), Sign.NONNEGATIVE),
        (x**2, (), Sign.NONNEGATIVE),
        (x**3, (), Sign.UNKNOWN),
        (n - 2, (), Sign.UNKNOWN),
        (2 / (n * d) - 1, (), Sign.UNKNOWN),
        (log(2 / (n * d)), (), Sign.UNKNOWN),
        (Sum(step[j], (j, 1, t)), (), Sign.NONNEGATIVE),
        (Sum(F[j] - 1, (j, 1, T)), (), Sign.UNKNOWN),
        (1 - eta * L, (), Sign.UNKNOWN),
        (2 * (1 - eta * L), (Claim(eta * L, "<=", 1),), Sign.NONNEGATIVE),
        ((1 - eta * L) / d, (Claim(eta * L, "<", 1),), Sign.POSITIVE),
        (eta * L - 1, (Claim(eta * L, "<", 1),), Sign.UNKNOWN),
        (Rational(1, 2) - eta * L, (Claim(eta * L, "<", 1),), Sign.UNKNOWN),
    ],
)
def test_signs(expression, known, expected):
    assert sign(expression, known) is expected


@pytest.mark.parametrize(
    "expression",
    [
        1 / sigma,
        sqrt(x),
        sqrt(-L),
        Float(0.5) * L,
        zoo,
        F[j],
        I * L,
        log(sigma),
        x**eta,
        Symbol("z") ** 2,
        Symbol("z", imaginary=True) ** 2,
        Function("power")(x, t),
        step[t],
        step[T / 2],
        IndexedBase("eta", negative=True)[1],
        Sum(F[j], (j, 1, T - 2)),
        Sum(F[j], (j, 1, eta)),
        Sum(1 / (j - 1), (j, 1, T)),
        Sum(Sum(F[j], (j, 1, j)), (j, 1, T)),
        Sum(Product(x, (k, j + 1, T - 1)), (j, 1, T)),
    ],
    ids=str,
)
def test_undefined_expressions(expression):
    assert undefined(expression) is not None


@pytest.mark.parametrize(
    "expression", [log(n), x**t, abs(x), sigma**eta, discounted(t + 1)], ids=str
)
def test_defined_expressions(expression):
    assert undefined(expression) is None


def test_a_denominator_needs_a_strict_sign():
    assert undefined(1 / sigma, (Claim(0, "<", sigma),)) is None
    assert undefined(1 / (n - 2), (Claim(2, "<=", n),)) == 1 / (n - 2)
