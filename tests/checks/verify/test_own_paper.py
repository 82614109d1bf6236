import json
import runpy
from dataclasses import replace

import pytest
from sympy import Symbol

import boundkit
from boundkit import Assumption, Definition, Paper, Statement
from boundkit import symbols as sym
from boundkit.api.papers import BUILT_IN
from boundkit.checks import jobs

PAPER = """
from dataclasses import dataclass
from pathlib import Path

from sympy import Symbol, sqrt

from boundkit import Assumption, Definition, Paper, Statement
from boundkit.algorithms import Algorithm
from boundkit.api.papers import BUILT_IN
from boundkit.symbols import L, eta, gap, risk, risk_start, stability
from boundkit.theory.proofs import Square, Use, conclude

Path(__file__).with_name("loaded").touch()
a, S1 = Symbol("a", positive=True), BUILT_IN.statements["sharp.estimation"]


@dataclass(frozen=True)
class Halved(Algorithm):
    name = "halved"

    def step(self, state, draw, gradient, eta):
        return (state[0] - eta / 2 * gradient(state[0]),)


young = Statement(
    "young", "The gap, with no root", "Lemma A", gap, L * risk / (2 * a) + (L + a) * stability,
    defaults=[Definition(a, 3)], assumptions=S1.assumptions,
    proof=conclude({Use(S1): 1, Square(sqrt(L * risk) - a * sqrt(2 * stability)): 1 / (2 * a)}),
)
halves = Statement(
    "halves", "Halved steps halve the risk", "Guess B", risk, risk_start / 2,
    conditions=[eta <= 1 / L], assumptions=[Assumption.SMOOTH, Assumption.CONVEX],
    algorithms=[Halved()],
)
PAPER = Paper("mine", "A follow-up", [young, halves], parameters={a: "Young's weight"})
"""
GRID = {"family": "convex", "task": "auc", "n": 20, "d": 2, "eta": 0.5, "T": 9, "trials": 40}
SMOOTH = [Assumption.SMOOTH, Assumption.CONVEX]


@pytest.fixture
def file(tmp_path):
    (tmp_path / "mine.py").write_text(PAPER)
    return tmp_path / "mine.py"


def about(results, id):
    return {x["method"]: x for x in reversed(results["checks"]) if x["statement"] == id}


def test_a_paper_is_verified_alone_on_two_workers_and_replayed(cli, file, tmp_path):
    grid = ", ".join(f"{key} = {value!r}" for key, value in GRID.items())
    (tmp_path / "s.toml").write_text(f"sampled = {{{grid}, algorithm = ['rcd', 'halved']}}")
    out = tmp_path / "out"
    done = cli("verify", tmp_path / "s.toml", "--paper", file, "--out", out, "--workers", 2)
    assert done.status == 1, done.err
    results = json.loads((out / "results.json").read_text())
    assert (results["title"], results["papers"][0]["file"]) == ("A follow-up", "mine.py")
    verdicts = {x["id"]: x["verdict"] for x in results["statements"]}
    assert verdicts == {"young": "proved", "halves": "refuted"}
    young, halves = about(results, "young"), about(results, "halves")
    assert young.keys() == {"certificate", "enumeration", "exact", "sampled"}
    assert all("a = 3" in young[method]["summary"] for method in ("exact", "sampled"))
    assert {halves[method]["verdict"] for method in ("exact", "search", "sampled")} == {"refuted"}
    assert "no proof" in halves["certificate"]["summary"]
    assert {x["statement"] for x in results["mutants"]} == {"young"}
    assert {path.stem for path in out.glob("figures/*.svg")} == {
        "young",
        "halves-counterexample",
        "halves-counterexample_2",
    }
    page = (out / "report.md").read_text("utf-8")
    assert (
        "Verdict on “A follow-up”" in page
        and "To paste into a review" in page
        and "from your paper, about halved" in page
    )

    (tmp_path / "loaded").unlink()
    again = ("report", out, "--replay", "--out", tmp_path / "again", "--workers", 1)
    refused = cli(*again)
    assert refused.status == 2 and "mine.py" in refused.err and "--paper" in refused.err
    assert not (tmp_path / "loaded").exists()
    assert "identical" in cli(*again, "--paper", file).out


def test_an_interrupted_run_resumes_unless_the_paper_has_changed(file, tmp_path, monkeypatch):
    study = {
        "statements": "young",
        "evidence": ["certificate", "sampled"],
        "sampled": GRID | {"n": [9, 20]},
    }
    computed, compute = [], jobs._computed

    def counted(job):
        computed.append(job.name)
        return compute(job)

    def interrupted():
        computed.clear()
        with pytest.raises(ZeroDivisionError):
            boundkit.verify(study, tmp_path / "out", paper=file, workers=1)
        return len(computed)

    monkeypatch.setattr(jobs, "_computed", counted)
    monkeypatch.setattr("boundkit.api.verify.write_report", lambda *_: 1 / 0)
    assert (interrupted(), interrupted()) == (3, 0)
    file.write_text(PAPER.replace("Definition(a, 3)", "Definition(a, 4)"))
    assert interrupted() == 3


def test_an_algorithm_that_no_default_grid_runs_gets_a_grid(file):
    halves = runpy.run_path(str(file))["halves"]
    found = boundkit.verify({"statements": [halves], "evidence": "sampled"}, workers=1)
    assert found.results["study"]["sampled"][-1]["algorithm"] == ["halved"]
    assert about(found.results, "halves")["sampled"]["verdict"] == "refuted"
    found = boundkit.verify({"evidence": "sampled", "sampled": GRID}, paper=halves, workers=1)
    assert "no grid" in about(found.results, "halves")["sampled"]["summary"]


def test_a_step_that_is_not_linear_is_sampled_and_the_exact_checks_say_why_not(file):
    file.write_text(PAPER.replace("gradient(state[0]),)", "gradient(state[0]) ** 3,)"))
    study = {"statements": "halves", "sampled": GRID | {"algorithm": "halved"}}
    found = about(boundkit.verify(study, paper=file, workers=1).results, "halves")
    assert found["sampled"]["verdict"] == "refuted"
    assert all("only add" in found[method]["summary"] for method in ("exact", "search"))


def test_what_no_evidence_can_handle_is_inconclusive_with_the_reasons():
    open_ = Statement("open", "", "Guess", sym.risk, Symbol("kappa", positive=True))
    found = boundkit.verify(paper=open_, workers=1)
    assert found.passed and found.verdicts == {"open": "inconclusive"}
    reasons = about(found.results, "open")
    assert all("kappa" in reasons[method]["summary"] for method in ("exact", "search", "sampled"))


def test_statements_about_a_function_are_tested_on_the_losses():
    k = Symbol("factor", positive=True)
    true = Statement(
        "true", "", "A", sym.gradient**2, k * sym.L * sym.value,
        defaults=[Definition(k, 2)], assumptions=SMOOTH, algorithms=[],
    )  # fmt: skip
    false = replace(true, id="false", defaults=[Definition(k, 0.1)])
    narrow = replace(false, id="narrow", conditions=[sym.gradient**2 <= sym.L * sym.value / 20])
    steep = replace(true, id="steep", left=sym.gradient, right=sym.G)
    paper = Paper("p", "P", [true, false, narrow, steep])
    found = boundkit.verify({"examples": 4}, paper=paper, workers=1)
    assert [id for id, verdict in found.verdicts.items() if verdict == "refuted"] == ["false"]
    assert set(found.verdicts.values()) == {"refuted", "inconclusive"}
    assert "factor = 2" in about(found.results, "true")["property"]["summary"]


def test_a_symbol_has_only_the_meaning_that_its_own_paper_gives_it():
    kappa = Symbol("kappa", real=True)
    paper = Paper("p", "P", [Statement("s", "", "A", sym.risk, kappa)], parameters={kappa: "mine"})
    notation = boundkit.verify(paper=paper, workers=1).results["notation"]
    assert [x["meaning"] for x in notation if "kappa" in x["latex"]] == ["mine"]


def test_a_statement_stands_wherever_an_id_does():
    known = BUILT_IN.statements["sharp.estimation"]
    wrong = replace(known, id="wrong", right=known.right / 50, proof=None)
    study = {"statements": [known], "evidence": ["certificate", "exact"]}
    claims = [wrong, {"claim": wrong, "where": "n >= 5", "name": "narrowed"}]
    found = boundkit.verify(study, claims=claims, workers=1)
    assert found.verdicts == {"narrowed": "refuted", known.id: "proved", "wrong": "refuted"}
    assert boundkit.replay(found.results, paper=wrong, workers=1).identical


def test_an_edited_copy_inherits_no_evidence(monkeypatch):
    one = {"auc/square/0.0": boundkit.Problem("auc", "square")}  # each witness is slow to shrink
    monkeypatch.setattr("boundkit.checks.verify.assumptions._PROBLEMS", one)
    known = BUILT_IN.statements["assumption2"]
    edited = replace(known, right=known.right / 100)
    found = boundkit.verify({"examples": 3}, paper=edited, workers=1)
    assert found.verdicts == {known.id: "refuted"}
    with pytest.raises(boundkit.InputError, match="two statements"):
        boundkit.verify({"statements": [known, edited]})


def test_a_paper_in_the_place_of_a_study_is_not_run(cli, file, tmp_path):
    done = cli("verify", file)
    assert done.status == 2 and "--paper" in done.err
    assert not (tmp_path / "loaded").exists()
