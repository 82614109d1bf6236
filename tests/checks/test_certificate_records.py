import json
from dataclasses import replace

import pytest
from sympy import Tuple
from sympy.core.function import AppliedUndef

from boundkit.api.papers import BUILT_IN, library
from boundkit.checks.certificates import certificate_check, proof_findings
from boundkit.theory.proofs import Use, conclude
from boundkit.theory.proofs.algebra import vectors_in
from boundkit.theory.proofs.listed import FACTS, UNKNOWNS
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.proofs.unknowns import MEANINGS, vector


def test_a_proof_lists_what_it_takes_on_trust():
    (record,) = json.loads(json.dumps(certificate_check("sharp.estimation")))
    assert (record["method"], record["verdict"]) == ("certificate", "proved")
    kinds = {step["name"]: step["kind"] for step in record["steps"]}
    assert kinds["the Efron-Stein inequality in the pair"] == "identity"
    assert kinds["smoothness along a gradient step"] == "assumption"  # in the proof of Lemma 4
    assert {"assumption", "lemma", "identity"} <= set(kinds.values())
    rules = {step["kind"]: step["formula"] for step in record["steps"] if "formula" in step}
    assert rules == {x: x.formula for x in (Rule.EXCHANGEABILITY, Rule.INDEPENDENCE)}
    assert "rest on 2 textbook rules" in record["summary"]


def test_a_proof_takes_on_trust_what_the_statements_that_it_uses_do():
    source = BUILT_IN.find("sharp.estimation")
    mine = replace(source, id="mine", proof=conclude({Use(source): 1}))
    proof, _ = proof_findings([mine], library(mine))
    kinds = {line.name: line.kind for line in proof.steps}
    assert kinds["sharp.estimation"] == "proved statement"
    assert kinds["independence of the outputs on S and S_ii'"] == "independence"


def test_each_unknown_is_explained_at_the_first_line_that_has_it():
    (record,) = certificate_check("sharp.estimation")
    explained = [(x["name"], line["claim"]) for line in record["steps"] for x in line["unknowns"]]
    for name in "u_ii'", "f'(A(S))", "g(q)":
        first = next(line["claim"] for line in record["steps"] if name in line["claim"])
        assert [claim for x, claim in explained if x == name] == [first]
    (line,) = (x for x in record["steps"] if x["name"] == "the meaning of stability")
    assert line["latex"] == r"\|u\|^2 + \|u_{i}\|^2 - 2 \, \langle u, u_{i} \rangle = \mathrm{stab}"


def test_every_unknown_has_one_meaning():
    for claim in (fact.claim for fact in FACTS):
        sides = Tuple(claim.left, claim.right)
        names = {y for x in sides.atoms(AppliedUndef) for y in vectors_in(x) or [x.name]}
        assert names | {x.name for x in UNKNOWNS} - {"t"} <= MEANINGS.keys()
    with pytest.raises(ValueError, match="two unknowns"):
        vector("g", "another gradient")


def test_a_changed_statement_is_not_proved():
    statement = BUILT_IN.find("sharp.stability")
    (finding,) = proof_findings([replace(statement, right=statement.right / 32)], BUILT_IN)
    assert finding.verdict == "inconclusive"
    assert [line.follows for line in finding.steps] == [False]


def test_a_bound_of_rate_is_proved_with_all_that_rate_evaluates():
    proof, _ = proof_findings([BUILT_IN.find("theorem3.excess_risk")], BUILT_IN)
    assert proof.verdict == "proved"
    for beside in "its form for gradient descent", "the trivial bound", "the cap on the radius":
        assert beside in proof.summary


def test_remark_1_is_true_but_does_not_follow_as_derived():
    proof, derivation = certificate_check("remark1.expectation")
    assert proof["verdict"] == "proved"
    assert (derivation["verdict"], derivation["steps"][0]["follows"]) == ("inconclusive", False)


def test_no_false_statement_is_proved():
    false = [statement for statement in BUILT_IN.statements.values() if not statement.sound]
    assert false and "proved" not in [x.verdict for x in proof_findings(false, BUILT_IN)]
