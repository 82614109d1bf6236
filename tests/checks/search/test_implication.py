"""Claims that follow from a proved statement, and near misses that must not be called proved."""

from dataclasses import replace

import pytest
from sympy import Symbol

import boundkit
from boundkit import symbols as s
from boundkit.api.papers import BUILT_IN, library
from boundkit.checks.search import implication
from boundkit.checks.search.claim import parse_claim
from boundkit.checks.search.implication import Contradiction, Proof, find_proof
from boundkit.checks.search.options import Options
from boundkit.checks.search.points import RandomValues
from boundkit.terms import Assumption
from boundkit.theory.proofs import check as accept
from boundkit.theory.proofs import conclude

THEOREM = "stability <= 128*L*eta^2*(T/d + 1)*risk_sum/(n^2*d)"
SGD = "stability <= 8*e*L*(1 + T/n)*eta^2*risk_sum/n"
LAST = {"algorithm": "sgd", "pointwise": True, "output": "last", "max_step": "2/L"}


def proof_of(text, assume=None, where=(), algorithm=None, **options):
    how = {"library": BUILT_IN, "options": Options(**options), "free_constant": True}
    return find_proof(parse_claim(text, assume, where, algorithm, **how), BUILT_IN)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (THEOREM, {}),
        ("sqrt(stability) <= 16*sqrt(T*risk_sum/L)/n", {}),
        ("stability <= 256*L*T*sum(eta_t^2*risk_t)/n^2", {"steps": "eta/t"}),
        ("gap <= risk + 4*L*stability", {"assume": "nonconvex"}),
        ("risk <= risk_best + (risk_start*2*eta + radius^2)/(2*eta*(T/d + 1/(2 - eta*L)))", {}),
        (
            "risk - risk_best <= (L*radius^2 + risk_start)/T",
            {"where": "eta = 1/L", "algorithm": "gd"},
        ),
        (SGD, LAST),
        ("stability <= 256*L*T*risk_sum/(n*L)^2", {"assume": "strongly-convex"}),
    ],
)
def test_a_weaker_claim_gets_a_certificate(text, options):
    proof = proof_of(text, **options)
    assert proof.source.id in [
        getattr(getattr(x, "source", None), "id", None) for x in accept(proof.certified)
    ]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (THEOREM.replace("128", "15"), {}),
        (THEOREM, {"assume": "nonconvex"}),
        (THEOREM, {"max_step": "4/L"}),
        (THEOREM, {"algorithm": "sgd"}),
        (THEOREM, {"algorithm": "gd"}),  # d is the dimension, and not gradient descent's one block
        (THEOREM.replace("/(n^2*d)", "/n^2"), {"algorithm": "gd", "momentum": 0.9}),
        (SGD, LAST | {"max_step": "3/L"}),
        ("gap <= sqrt(2*L*risk*stability) + 0.999999*L*stability", {}),
    ],
)
def test_a_claim_beyond_the_statements_gets_none_even_past_the_filter(text, options, monkeypatch):
    monkeypatch.setattr(RandomValues, "allow", lambda *_: True)
    monkeypatch.setattr(implication, "_MOST_DRAFTS", 2)
    assert proof_of(text, **options) is None


def test_the_checker_has_the_last_word(monkeypatch):
    monkeypatch.setattr(implication._Attempt, "certificate", lambda _: conclude({}))
    assert proof_of(THEOREM) is None


def test_a_long_formula_is_given_up():
    assert proof_of(f"{THEOREM}*((n + T + d + L)^100 - L^99)") is None


def test_a_source_needs_an_accepted_proof_and_a_name_keeps_its_meaning():
    mine = boundkit.Statement("mine", "", "", s.gap, 0, assumptions=[Assumption.SMOOTH])
    lie = replace(mine, id="lie", proof=conclude({}))
    assert find_proof(mine, library([lie])) is None
    known = BUILT_IN.find("lemma2.optimization")
    assert find_proof(replace(known, proof=None), BUILT_IN)
    assert find_proof(replace(known, proof=None, where=()), BUILT_IN) is None  # B is any number
    kappa = Symbol("kappa", positive=True)
    weaker = replace(known, proof=None, right=kappa * known.right)
    default = (*known.defaults, boundkit.Definition(kappa, 2))
    assert (
        find_proof(replace(weaker, defaults=default), BUILT_IN) is None
    )  # true only at that value


def test_a_proved_claim_is_searched_only_with_a_budget():
    for claim in THEOREM, "theorem3.stability":
        quick, searched = (boundkit.check(claim, budget=x).to_dict() for x in (None, 20))
        assert (quick["verdict"], quick["search"]) == ("proved", None)
        assert (searched["verdict"], searched["search"]["evaluations"]) == ("proved", 20)
        assert quick["proof"]["statement"] in BUILT_IN.statements


@pytest.mark.parametrize("claim", ["gap <= 0", "gap <= C*risk_start/n"])
def test_a_proof_that_meets_a_counterexample_is_a_crash(claim, monkeypatch):
    def false_proof(*_):
        known = BUILT_IN.find("sharp.estimation")
        return Proof(known, known, implication.rational("0.001") if "C" in claim else None)

    monkeypatch.setattr("boundkit.api.check.find_proof", false_proof)
    with pytest.raises(Contradiction):
        boundkit.check(claim, budget=20)
