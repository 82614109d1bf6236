import json
from dataclasses import replace

from boundkit.checks.certificates import certificate_check
from boundkit.theory.catalog import STATEMENTS


def test_a_proof_lists_what_it_takes_on_trust():
    (record,) = json.loads(json.dumps(certificate_check("sharp.estimation")))
    assert (record["method"], record["verdict"]) == ("certificate", "proved")
    kinds = {step["name"]: step["kind"] for step in record["steps"]}
    assert kinds["the Efron-Stein inequality in the pair"] == "literature"
    assert {"probability", "assumption", "lemma", "identity"} <= set(kinds.values())


def test_a_changed_statement_is_not_proved(monkeypatch):
    statement = STATEMENTS["sharp.stability"]
    monkeypatch.setitem(STATEMENTS, statement.id, replace(statement, right=statement.right / 32))
    (record,) = certificate_check(statement.id)
    assert record["verdict"] == "inconclusive"
    assert [step["follows"] for step in record["steps"]] == [False]


def test_remark_1_is_true_but_does_not_follow_as_derived():
    proof, derivation = certificate_check("remark1.expectation")
    assert proof["verdict"] == "proved"
    assert (derivation["verdict"], derivation["steps"][0]["follows"]) == ("inconclusive", False)


def test_no_false_statement_is_proved():
    for statement in STATEMENTS.values():
        if not statement.sound:
            assert "proved" not in [x["verdict"] for x in certificate_check(statement.id)]
