from functools import partial

import pytest
from sympy import E, Max, Min, Rational, exp, log, sqrt

from boundkit.algorithms import GD, RCD
from boundkit.api.papers import BUILT_IN
from boundkit.checks.search import claim as claims
from boundkit.terms import Assumption, InputError
from boundkit.theory.symbols import L, T, d, eta, gap, n, risk, risk_best, sigma, stability

parse_claim = partial(claims.parse_claim, library=BUILT_IN)


@pytest.mark.parametrize(
    ("text", "left", "right"),
    [
        ("stability <= 2*L*eta**2*T/n^2", stability, 2 * L * eta**2 * T / n**2),
        ("η²·T/(σ×n) ≥ stability", stability, eta**2 * T / (sigma * n)),
        ("gap < 0.1*n^-0.5 + 1e-3", gap, 1 / sqrt(n) / 10 + Rational(1, 1000)),
        ("gap <= -n^2 + 2^3^2", gap, 512 - n**2),
        (
            "gap ≤ √(log(n))*exp(−T/100000)/[e*n^{2}]",
            gap,
            sqrt(log(n)) * exp(-T / 100000) / E / n**2,
        ),
        ("gap <= min(T, d) + max(n, d, 3)", gap, Min(T, d) + Max(n, d, 3)),
        ("risk - risk_best - 1/T <= 0", risk, risk_best + 1 / T),
        ("\n gap\t<= 1_000", gap, 1000),
    ],
)
def test_what_people_type_is_read(text, left, right):
    claim = parse_claim(text)
    assert (claim.left, claim.right) == (left, right)


def test_the_defaults_are_rcd_on_smooth_convex_losses_with_a_small_step():
    claim = parse_claim(
        "gap <= 1/sigma", "strongly-convex", ["2 <= n < 9 and d = 1", "T ≥ 2, L == 1"]
    )
    assert claim.algorithms == (RCD(),)
    assert set(claim.assumptions) == {"smooth", "convex", "each-convex", "strongly-convex"}
    assert list(map(str, claim.conditions)) == [
        *("eta <= 1/L", "sigma > 0", "2 <= n", "n < 9", "Eq(d, 1)", "T >= 2", "Eq(L, 1)")
    ]
    assert Assumption.POINTWISE in parse_claim("gap <= 1", algorithm="pointwise-sgd").assumptions


def test_an_id_gives_the_built_in_statement():
    claim = parse_claim("sharp.estimation", where="n > 5", algorithm="gd")
    assert claim.right == BUILT_IN.statements["sharp.estimation"].right
    assert (claim.algorithms, len(claim.conditions)) == ((GD(),), 1)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("stabilty <= 1", "did you mean stability"),
        ("gap <= t", "did you mean T"),
        ("gap <= O(1/n)", "with the free constant C"),
        ("E[gap] <= 1/n", "an expectation already"),
        ("gap <= sqr(n)", "did you mean sqrt"),
        ("gap <= 2L", r"product with \*"),
        ("gap <= L(T+1)", r"L\*\("),
        ("gap <= 1if n else 2", "must compare"),
        ("gap", "no statement's id"),
        ("theorem4.stabilty", "did you mean theorem4.stability"),
        ("lemma1c", "cannot be searched"),
        ("gap + 1", "must compare"),
        ("", "cannot be read"),
        ("gap == 1", "one inequality"),
        ("0 <= gap <= 1", "one inequality"),
        ("1 <= 2", "says nothing"),
        ("gap <= 1 # + n", "character '#'"),
        ("gap <= __import__('os')", "character"),
        ("gap <= n.real", "cannot have"),
        ("gap <= exit(1)", "unknown name"),
        ("gap <= n // 2", "cannot have"),
        ("gap <= True", "cannot have"),
        ("gap <= 2j", "cannot"),
        ("gap <= min(n)", "two or more"),
        ("gap <= log(n, 2)", "one argument"),
        ("gap <= 1/0", "no real value"),
        ("gap <= sqrt(-n)", "no real value"),
        ("gap <= log(-2)", "no real value"),
        ("gap <= 9^9^9", "absurd power"),
        ("gap <= ((n^99)^99)^99", "absurd power"),
        ("gap <= 12^0.123456789012345", "absurd power"),
        ("gap <= exp(1e100*log(2))", "absurd power"),
        ("gap <= exp(1e100*n)^(log(2)/n)", "absurd power"),
        ("gap <= exp(exp(exp(99))) - 1", "no finite number"),
        ("gap <= 1e999999999", "beyond"),
        ("gap <= 1e-999999999", "beyond"),
        ("gap <= (1e200)^99", "digits"),
        ("gap <= " + "-" * 900 + "n", "nests|cannot be read"),
        ("gap <= " + "(" * 400 + "n" + ")" * 400, "cannot be read"),
        ("gap <= " + "n+" * 600 + "n", "limit is 1000"),
        ("gap <= C^2*n", "plain factor"),
        ("gap <= min(C, n)", "plain factor"),
        ("gap <= min(2/C, n)", "plain factor"),
        ("gap >= C*n", "plain factor"),
        (7, "must be text"),
    ],
)
def test_bad_text_is_refused_with_its_cause(text, cause, recwarn):
    with pytest.raises(InputError, match=cause):
        parse_claim(text, free_constant=True)
    assert not recwarn


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": "gap <= C/n"}, "free constant"),
        ({"text": "gap <= 1", "where": "risk <= 1"}, "can only speak of"),
        ({"text": "gap <= 1", "where": ["n > 1"] * 30}, "at most 20"),
        ({"text": "gap <= 1", "where": 5}, "must be text"),
        ({"text": "gap <= 1", "assume": "concave"}, "`assume`"),
        ({"text": "theorem3.stability", "algorithm": "sgd"}, "`algorithm`"),
    ],
)
def test_bad_options_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        parse_claim(**arguments)
