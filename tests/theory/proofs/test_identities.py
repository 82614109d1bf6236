import random

import pytest
from sympy import E, Rational, Symbol, cbrt, exp, expand, log, sqrt, together

from boundkit.theory.proofs.identities import are_equal
from boundkit.theory.symbols import L, n, sigma

x, y = Symbol("x", real=True), Symbol("y", real=True)
POINTS = [
    {L: Rational(7, 3), n: 5, sigma: Rational(2, 7), x: Rational(-9, 5), y: Rational(-3, 11)},
    {L: Rational(2, 9), n: 3, sigma: Rational(13, 4), x: Rational(5, 13), y: Rational(-17, 6)},
]


def agree(first, second):
    return all(
        abs((first - second).xreplace(point).evalf(40, chop=True)) < 1e-25 for point in POINTS
    )


@pytest.mark.parametrize(
    ("first", "second", "equal"),
    [
        ((sqrt(2) + sqrt(3)) ** 2, 5 + 2 * sqrt(6), True),
        ((sqrt(2) + sqrt(3)) ** 2, 5 + 2 * sqrt(5), False),
        ((cbrt(L) + sqrt(L)) * cbrt(L), cbrt(L) ** 2 + L ** Rational(5, 6), True),
        ((cbrt(L) + sqrt(L)) * cbrt(L), cbrt(L) ** 2 + L, False),
        (sqrt(4 * L + 4 / n), 2 * sqrt(n * L + 1) / sqrt(n), True),
        ((1 + sqrt(L + sqrt(n))) * (1 - sqrt(L + sqrt(n))), 1 - L - sqrt(n), True),
        ((1 + sqrt(L / (n - 2))) * (1 - sqrt(L / (n - 2))), (n - 2 - L) / (n - 2), True),
        ((1 + sqrt(L / (n - 2))) * (1 - sqrt(L / (n - 2))), (n - 2 - L), False),
        (1 / (sqrt(n + 1) + sqrt(n)), sqrt(n + 1) - sqrt(n), True),
        ((abs(x) + 1) * (abs(x) - 1), x**2 - 1, True),
        (abs(x), x, False),
        (sqrt(x**2 * y**2), x * y, False),
        (sqrt((1 - L) ** 2), 1 - L, False),
        ((exp(x) + 1) * exp(-x), 1 + exp(-x), True),
        ((exp(x / 2) + sqrt(E)) ** 2, exp(x) + 2 * exp((x + 1) / 2) + E, True),
        (exp(2 * x), 2 * exp(x), False),
        (log(L * n), log(L) + log(n), True),
    ],
    ids=str,
)
def test_roots_and_powers(first, second, equal):
    assert are_equal(first, second) is agree(first, second) is equal


def test_nothing_equals_what_has_no_value():
    nothing = (x + 1) ** 2 - x**2 - 2 * x - 1
    assert not are_equal(1 / nothing, 2 / nothing)


def test_a_huge_power_is_no_obstacle_unless_it_must_be_multiplied_out():
    power = 10**9 + Rational(1, 3)
    assert are_equal(L**power * (1 + n), L**power + n * L**power)
    assert not are_equal((L + n) ** 10**6, (L + n + sigma) ** 10**6)


def positive(rng, depth):
    if not depth:
        return rng.choice([L, n, sigma, abs(x), n - 2, exp(y), Rational(6), Rational(3, 2)])
    a, b = positive(rng, depth - 1), positive(rng, rng.randrange(depth))
    return rng.choice([a + b, a + b, a * b, a / b, a**2, sqrt(a), cbrt(a)])


def test_random_identities_against_sympy_and_against_numbers():
    rng, found = random.Random(0), 0
    for _ in range(25):
        a, b, c = (positive(rng, 2) for _ in range(3))
        whole = (a + x * b) * (a - c) / (b + 1)
        for other in expand(whole), together(whole), expand((a + x * b) * (b - c) / (b + 1)):
            equal = are_equal(whole, other)
            assert agree(whole, other) or not equal
            assert equal or agree(a, b) or not agree(whole, other), (whole, other)
            found += equal
    assert 50 <= found < 55
