import json
from dataclasses import replace

import pytest
from sympy import Symbol, sqrt

import boundkit
from boundkit import Definition, InputError, Recurrence, Statement
from boundkit.api.papers import BUILT_IN
from boundkit.symbols import L, T, eta, gap, risk, risk_start, stability
from boundkit.theory.proofs import Use, conclude

PAPER = """
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sympy import Symbol

from boundkit import Definition, Paper, Statement
from boundkit.algorithms import Algorithm
from boundkit.symbols import L, eta, n, risk, risk_start, stability

Path("loaded").touch()


@dataclass(frozen=True)
class Uphill(Algorithm):
    name = "uphill"

    def step(self, state, draw, gradient, eta):
        return (state[0] + eta * gradient(state[0]),)


@dataclass(frozen=True)
class Signs(Algorithm):
    name = "signs"

    def step(self, state, draw, gradient, eta):
        return (state[0] - eta * np.sign(gradient(state[0])),)


kappa = Symbol("kappa", positive=True)
small = [eta <= 1 / L]
PAPER = Paper("notes", "Notes", [
    Statement("too-stable", "", "Notes", stability, kappa * risk_start / (L * n**2),
              defaults=[Definition(kappa, 3)], conditions=[*small, kappa >= 1]),
    Statement("up", "", "Notes", risk, risk_start, conditions=small, algorithms=[Uphill()]),
    Statement("sign", "", "Notes", risk, risk_start, conditions=small, algorithms=[Signs()]),
    Statement("lemma1b", "", "Notes", risk, 2 * risk_start, conditions=small),
])
"""
kappa = Symbol("kappa", positive=True)


def statement(left, right, **fields):
    return Statement("mine", "Mine", "Notes", left, right, **{"conditions": eta <= 1 / L} | fields)


@pytest.fixture(autouse=True)
def paper(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes.py").write_text(PAPER)
    return tmp_path / "notes.py"


def test_a_witness_names_its_paper_and_never_loads_it(cli, paper, tmp_path):
    found = cli("check", "too-stable", "--paper", "notes.py", "--witness", "w.json")
    assert found.status == 1
    assert "at kappa = 3" in " ".join(found.out.split())
    assert found.out.endswith("--replay w.json --paper notes.py\n")
    assert json.loads((tmp_path / "w.json").read_text())["claim"]["paper"]["file"] == "notes.py"
    (tmp_path / "loaded").unlink()
    alone = cli("check", "--replay", "w.json")
    assert (alone.status, (tmp_path / "loaded").exists()) == (2, False)
    assert "notes.py" in alone.err and "--paper" in alone.err
    assert cli("check", "--replay", "w.json", "--paper", paper).status == 1
    paper.write_text(PAPER.replace("kappa, 3", "kappa, 2"))
    changed = cli("check", "--replay", "w.json", "--paper", paper)
    assert (changed.status, "fingerprint" in changed.err) == (2, True)


def test_a_report_draws_alone_and_replays_with_its_paper(cli, paper):
    assert cli("check", "too-stable", "--paper", paper, "--out", "report").status == 1
    assert cli("report", "report", "--out", "drawn").status == 0
    assert cli("report", "report", "--replay", "--out", "again").status == 2
    assert boundkit.replay("report", paper=paper).identical


@pytest.mark.parametrize("claim", [["up"], ["risk <= risk_start", "--algorithm", "uphill"]])
def test_a_paper_s_own_algorithm_is_searched(cli, paper, claim):
    assert cli("check", *claim, "--paper", paper, "--witness", "w.json").status == 1
    assert cli("check", "--replay", "w.json").status == 2
    assert cli("check", "--replay", "w.json", "--paper", paper).status == 1


def test_an_algorithm_with_no_exact_expectations_gets_one_line(cli, paper):
    found = cli("check", "sign", "--paper", paper)
    assert (found.status, found.out, found.err.count("\n")) == (2, "", 1)
    assert "signs" in found.err


def test_a_user_s_id_hides_a_built_in_one_but_not_from_its_witness(paper):
    hiding = boundkit.check("lemma1b", paper=paper, budget=20).to_dict()["statement"]
    assert hiding["text"] == "risk <= 2*risk_start"
    witness = boundkit.check("stability <= 0").witness
    witness["claim"]["text"] = "lemma1b"
    (paper.parent / "w.json").write_text(json.dumps(witness))
    assert (
        "stability" in boundkit.check_witness("w.json", paper=paper).to_dict()["statement"]["text"]
    )


def test_an_edited_copy_of_a_built_in_statement_is_checked_as_edited():
    true = BUILT_IN.statements["sharp.estimation"]
    assert boundkit.check(true, budget=30).results == boundkit.check(true.id, budget=30).results
    halved = replace(true, right=true.right / 2)
    file = boundkit.check(halved).save_witness("w.json")
    assert boundkit.check_witness(file, paper=halved).verdict == "refuted"
    with pytest.raises(InputError, match="needs the paper"):
        boundkit.check_witness(file)


def test_a_parameter_is_at_its_default_or_where_it_is_set():
    mine = statement(risk, kappa * risk_start, defaults=Definition(kappa, 1))
    assert boundkit.check(mine, budget=30).verdict == "inconclusive"
    found = boundkit.check(mine, where="kappa = 1/2")
    assert (found.verdict, "at kappa = 1/2" in repr(found)) == ("refuted", True)
    assert boundkit.check_witness(found.save_witness("w.json"), paper=mine).verdict == "refuted"


@pytest.mark.parametrize(
    ("mine", "where", "cause"),
    [
        (statement(risk, kappa), (), "kappa has no default"),
        (statement(risk, kappa**2 + 1 / kappa, free=kappa), (), "kappa has no default"),
        (statement(risk, kappa), "kappa = -1", "declared sign"),
        (statement(risk, kappa, defaults=Definition(kappa, -1)), (), "declared sign"),
        (statement(risk, kappa, conditions=kappa > 1), "kappa = 1", "empty"),
        (statement(risk, 1, conditions=gap > 0), (), "measured"),
        (statement(risk, boundkit.symbols.deviation), (), "no value for deviation"),
    ],
)
def test_a_statement_that_cannot_be_searched_says_why(mine, where, cause):
    with pytest.raises(InputError, match=cause):
        boundkit.check(mine, where=where, budget=20)


def test_definitions_may_stand_on_the_left_and_in_conditions():
    twice, time = Symbol("twice"), Symbol("time")
    where = [Definition(twice, 2 * risk), Definition(time, eta * L * T)]
    mine = statement(twice, risk_start, where=where, conditions=[eta <= 1 / L, time >= 3])
    problem = boundkit.check(mine).to_dict()["problem"]
    assert float(problem["left"]) == pytest.approx(2 * float(problem["measured"]["risk"]), rel=1e-4)
    assert float(problem["eta"]) * float(problem["constants"]["L"]) * problem["T"] >= 3


def test_a_root_of_a_value_that_may_be_negative_refutes_nothing():
    mine = statement(stability + 1, sqrt(risk - risk_start), conditions=eta <= 1 / L)
    assert boundkit.check(mine, budget=60).verdict == "inconclusive"


def test_an_upper_bound_on_a_recurrence_does_not_refute_a_lower_bound_on_it():
    v = Symbol("v_T", nonnegative=True)
    # v_T = T exactly, and the calculator gives a little more.
    count = Recurrence(v, decay=0, cross=0, noise=1, drive=1)
    assert boundkit.check(statement(v, T, where=count), budget=40).verdict == "inconclusive"
    assert boundkit.check(statement(v, T / 2, where=count), budget=40).verdict == "refuted"


def test_a_rejected_certificate_is_named():
    s1 = BUILT_IN.statements["sharp.estimation"]
    wrong = replace(s1, id="mine", proof=conclude({Use(s1): 2}))
    found = boundkit.check(wrong, budget=10)
    assert found.verdict == "inconclusive"
    assert "Its certificate is rejected: the statement: the identity" in found.to_dict()["summary"]
