"""Proofs that use a proved statement, and what else `why_unproved` asks of a statement."""

import pickle
import subprocess
import sys
from dataclasses import replace

import pytest
from sympy import Abs, Le, Product, Sum, Symbol, sqrt

from boundkit.algorithms import GD, RCD, SGD
from boundkit.api.papers import BUILT_IN
from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import (
    REST,
    Claim,
    Square,
    Suppose,
    Use,
    conclude,
    facts,
    proved,
    why_unproved,
)
from boundkit.theory.statement import Definition, Statement, Steps
from boundkit.theory.symbols import L, T, eta, gamma, gap, j, k, n, risk, sigma, stability

S1, S4, LEMMA1B, LEMMA2, THEOREM4 = map(
    BUILT_IN.find,
    (
        "sharp.estimation",
        "sharp.excess_risk",
        "lemma1b",
        "lemma2.optimization",
        "theorem4.stability",
    ),
)
a = Symbol("a", positive=True)


def corollary(source, step=None, **changes):
    return replace(
        source, **{"id": "mine", "proof": conclude({step or Use(source): 1}, REST)} | changes
    )


def test_a_short_proof_with_a_parameter():
    young = Square(sqrt(L * risk) - a * sqrt(2 * stability))
    proof = conclude({Use(S1): 1, young: 1 / (2 * a), facts.two_points: 1})
    right = L * risk / (2 * a) + (L + a) * stability + n - 2
    mine = Statement("mine", "", "", gap, right, assumptions=Assumption.SMOOTH, free=a, proof=proof)
    assert why_unproved(mine) is None
    assert "identity" in why_unproved(replace(mine, right=right - a * stability / 2))


@pytest.mark.parametrize("source", [S4, S4.for_gradient_descent, THEOREM4, LEMMA2], ids=repr)
def test_a_weaker_statement_follows_and_a_stronger_does_not(source):
    assert why_unproved(corollary(source, right=source.right + 1 / n)) is None
    assert "negative" in why_unproved(corollary(source, right=source.right - 1 / n))


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"assumptions": (Assumption.SMOOTH,)}, "lacks an assumption"),
        ({"conditions": ()}, "proviso"),
        ({"conditions": Le(eta, 2 / L, evaluate=False)}, "proviso"),
        ({"algorithms": (RCD(), SGD())}, "another algorithm"),
        ({"algorithms": GD()}, "another algorithm"),
        ({"algorithms": ()}, "another algorithm"),
        ({"steps": Steps.NONINCREASING}, "constant steps"),
        ({"where": ()}, "must define H"),
        ({"where": (Definition(sym.H, 0), *S4.where[1:])}, "must define H"),
    ],
)
def test_the_statement_needs_the_whole_setting_of_the_one_that_it_uses(change, reason):
    assert reason in why_unproved(corollary(S4, **change))


def test_only_a_proved_statement_can_be_used():
    for wrong in replace(S1, right=S1.right / 2), replace(S1, proof=None):
        assert "it is not proved" in why_unproved(corollary(wrong))
    first = replace(S1, proof=lambda: conclude({Use(second): 1}))
    second = corollary(first)
    assert "circular" in why_unproved(first)


def test_a_condition_cannot_be_supposed():
    supposed = Use(S4, given=(Suppose(Claim(eta, "<=", 1 / L)),))
    assert "still open" in why_unproved(corollary(S4, supposed, conditions=()))


@pytest.mark.parametrize(
    ("choice", "reason"),
    [
        ({gamma: L}, None),
        ({gamma: -L}, "declared sign"),
        ({gamma: sigma}, "declared sign"),
        ({L: 1}, "own parameters"),
    ],
)
def test_a_parameter_takes_any_value_of_its_sign(choice, reason):
    found = why_unproved(
        corollary(LEMMA1B, Use(LEMMA1B, choice), right=LEMMA1B.right.xreplace({gamma: L}))
    )
    assert reason in found if reason else found is None


def test_defining_a_parameter_is_choosing_it():
    positive = Statement("positive", "", "", 0, a, proof=conclude({}, a))
    found = why_unproved(corollary(positive, where=Definition(a, -L)))
    assert found == "positive: a may not have its declared sign"
    doubled = Statement(
        "doubled", "", "", 0, sym.H**2, where=Definition(sym.H, a), proof=conclude({}, REST)
    )
    assert "chosen value" in why_unproved(corollary(doubled, Use(doubled, {a: L})))


@pytest.mark.parametrize(
    ("source", "symbol", "value", "reason"),
    [
        (LEMMA2, sym.L_coordinate, L / 2, "no fact"),
        (LEMMA2, sym.L_coordinate, L / sym.d, "no fact"),
        (LEMMA2, sym.radius, 0, "no fact"),
        (S1, stability, 0, "no fact"),
        (LEMMA2, sym.risk_sum, 0, "no fact"),
        (THEOREM4, sym.beta, sym.eta_max * L / 2, "conditions"),
        (THEOREM4, sym.beta, 1, "conditions"),
        (THEOREM4, sym.beta, sigma - 1, "declared sign"),
        (LEMMA1B, gamma, 1 / sigma, "undefined"),
    ],
)
def test_a_default_must_be_valid(source, symbol, value, reason):
    found = why_unproved(replace(source, defaults=Definition(symbol, value)))
    assert found.startswith(f"the default of {symbol}") and reason in found


def test_a_parameter_may_have_any_default_that_meets_the_conditions():
    assert why_unproved(replace(THEOREM4, defaults=Definition(sym.beta, 0.75))) is None


@pytest.mark.parametrize("name", ["RADIUS_CAP", "TRIVIAL"])
def test_no_risk_bound_is_proved_beside_a_wrong_cap_or_trivial_bound(name, monkeypatch):
    right = getattr(proved, name)
    monkeypatch.setattr(proved, name, replace(right, right=right.right / 100))
    assert why_unproved(S4).startswith(right.source.lower())
    assert why_unproved(S1) is None


def test_a_bound_is_proved_only_with_its_other_forms():
    wrong = replace(S4.for_gradient_descent, right=sym.opt_T)
    assert why_unproved(S4, [wrong]).startswith("its form for gradient descent")


def test_a_wrong_closed_form_is_noticed(monkeypatch):
    closed = proved.with_constant_step
    monkeypatch.setattr(proved, "with_constant_step", lambda total: closed(total) * T / (T + 1))
    assert "closed form" in why_unproved(THEOREM4) and "closed form" in why_unproved(LEMMA2)


def test_a_closed_form_may_not_lose_an_absolute_value():
    swings = Sum(Product(1 - 3 * sym.step[k], (k, j + 1, T)) * sym.path_risk[j], (j, 1, T))
    mine = Statement("mine", "", "", 0, Abs(swings), proof=conclude({}, Abs(swings)))
    assert "may be negative" in why_unproved(mine)


def test_a_proof_that_is_sent_to_another_process_still_holds():
    """With facts, inner products, a defined symbol, a statement and `REST` in it."""
    sent = corollary(replace(LEMMA2, proof=LEMMA2.certificate), right=LEMMA2.right + 1)
    code = (
        "import pickle, sys; from boundkit.theory.proofs import check;"
        "check(pickle.load(sys.stdin.buffer))"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], input=pickle.dumps(sent), capture_output=True, check=False
    )
    assert done.returncode == 0, done.stderr.decode()
