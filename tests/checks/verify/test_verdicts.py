"""No word is stronger than its evidence, and stored evidence stays with its statement."""

import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

import boundkit
from boundkit.api.papers import BUILT_IN
from boundkit.checks.verify.scope import scope_of
from boundkit.checks.verify.study import VerifyStudy, read_study

TINY = {"family": "strongly-convex", "task": "auc", "n": 20, "d": 2, "eta": 0.5, "T": 20}
STORED = Path(__file__).parent / "format1"


def verified(*claims, **study):
    return boundkit.verify({"statements": [], "sampled": TINY} | study, claims=claims, workers=1)


def methods(found):
    return {x["method"]: x["verdict"] for x in found.results["checks"]}


def test_a_claim_that_only_the_search_refutes_is_refuted():
    found = verified("stability <= 2/sigma", evidence="sampled")
    assert methods(found) == {"sampled": "inconclusive", "search": "refuted"}
    assert not found.passed


def test_a_true_claim_gets_the_word_of_check(short_search):
    found = verified("risk <= 2*risk_start")
    assert methods(found) == dict.fromkeys(["exact", "search", "sampled"], "inconclusive")
    assert found.passed and found.verdicts == {"claim1": "inconclusive"}
    assert "holds" not in str(found) and "no proof" in str(found)


def test_a_claim_that_follows_from_a_theorem_is_proved_as_by_check(short_search):
    claim = "stability <= 256*L*eta^2*T*risk_sum/n^2"
    found = verified(claim, evidence="exact")
    assert found.passed and found.verdicts == {"claim1": boundkit.check(claim).verdict}
    assert methods(found)["certificate"] == found.verdicts["claim1"] == "proved"


def test_a_side_with_no_value_refutes_nothing(short_search):
    found = verified("sqrt(-excess_risk)^2 >= excess_risk")
    assert found.passed and "refuted" not in methods(found).values()
    assert not found.results["curves"]


def test_a_claim_is_listed_by_its_name(tmp_path):
    claims = [{"name": f"Guess 4.{i}", "claim": "risk <= 0"} for i in (1, 2)]
    boundkit.verify({"statements": [], "evidence": "exact"}, tmp_path, claims=claims, workers=1)
    page = (tmp_path / "report.md").read_text("utf-8")
    assert "[Guess 4.2]" in page and "Claim, 2" not in page


@pytest.mark.parametrize("claims", [None, 5])
def test_what_is_no_claim_is_refused(claims):
    with pytest.raises(boundkit.InputError, match="claims"):
        boundkit.verify(claims=claims)


def record(statement, **more):
    head = {"statement": statement.id, "method": "pepit", "verdict": "holds"}
    return head | {"summary": "Below.", "share": 0.5} | more


@pytest.mark.parametrize("verdict", ["holds", "refuted"])
def test_an_outside_record_speaks_only_for_the_statement_it_was_made_from(verdict, tmp_path):
    true = BUILT_IN.statements["lemma2.sum"]
    edited = replace(true, right=true.right / 2)

    def verdict_with(**more):
        (tmp_path / "records.json").write_text(json.dumps([record(true, verdict=verdict, **more)]))
        text = f"statements = '{true.id}'\nevidence = 'property'\ninclude = 'records.json'"
        (tmp_path / "study.toml").write_text(text)
        found = boundkit.verify(tmp_path / "study.toml", workers=1)
        return found.verdicts[true.id], methods(found)["pepit"]

    assert verdict_with(fingerprint=true.fingerprint) == (verdict, verdict)
    assert verdict_with(fingerprint=edited.fingerprint) == ("inconclusive", "not applicable")
    assert verdict_with() == ("inconclusive", "not applicable")


def test_results_of_version_0_1_draw_and_replay(tmp_path):
    boundkit.draw_report(STORED, tmp_path)
    assert (tmp_path / "results.json").read_bytes() == (STORED / "results.json").read_bytes()
    assert "A small study" in (tmp_path / "report.md").read_text("utf-8")
    # The sharp bound is lower than it was in that version. All else agrees, and so do its verdicts.
    replay = boundkit.replay(STORED, workers=1)
    for difference in replay.differences:
        key, index, place = re.match(r"(\w+)\[(\d+)\]\.([^:]*)", difference).groups()
        record = replay.results[key][int(index)]
        about_it = "sharp.excess_risk" in (record.get("id"), record.get("statement"))
        assert place != "verdict"
        if record.get("method") == "property" and place.startswith("witness"):
            continue  # which small input hypothesis finds depends on its version
        assert about_it or place in ("guarantee", "sharp") or place.startswith("bounds.sharp")


def test_only_a_step_that_runs_in_python_counts_as_slow():
    def scope(algorithm):
        return scope_of(VerifyStudy(sampled={"algorithm": algorithm, "T": 1e5}), BUILT_IN)

    assert scope("sgd(output=last)").problems
    with pytest.raises(boundkit.InputError, match="hours"):
        scope("sgd(batch=2)")


def test_the_project_s_full_study_opens():
    scope = scope_of(read_study(Path(__file__).parents[3] / "verify" / "full.toml"), BUILT_IN)
    current = {x.id: x.fingerprint for x in scope.selected}
    assert scope.study.outside
    assert all(current[x.statement] == x.fingerprint for x in scope.study.outside)
