"""A user's paper, statement or formula in show, rate and solve."""

import csv
import io
import json
import pickle
from dataclasses import replace

import pytest
import sympy
from matplotlib.figure import Figure

import boundkit
from boundkit import Assumption, Definition, InputError, Paper, Statement
from boundkit.algorithms import GD, SGD
from boundkit.api.papers import BUILT_IN
from boundkit.symbols import G, L, T, d, eta, excess_risk, n, risk, risk_start, sigma, v_T
from boundkit.theory.proofs import Use, conclude

FORMULA = "excess_risk <= 9*d/(eta*T) + 4*eta*T/(n*d)"
FILE = "from boundkit import Statement\nx = Statement('x', 'A title', 'A test', 0, 1, {})\n"
kappa = sympy.Symbol("kappa", positive=True)
MINE = Statement(
    "mine",
    "Too good to be true",
    "A test",
    excess_risk,
    kappa * (1 / T + T / n**2) / 100,
    defaults=(Definition(kappa, 1),),
)


def test_a_formula_gets_its_optimal_T(cli):
    done = cli("rate", "--n", 1e4, "--bound", FORMULA, "--tolerance", 0, "--format", "json")
    claim = json.loads(done.out)["bounds"]["claim"]
    assert (claim["T"], claim["excess_risk"]) == (3000, pytest.approx(0.12))
    assert claim["proved"] is False
    assert boundkit.solve("n", 0.1200001, bound=FORMULA, tolerance=0).value == 10**4


@pytest.mark.parametrize("bound", ["excess_risk <= 1/(1000*n)", MINE])
def test_an_unproved_bound_is_never_the_advice(bound):
    found = boundkit.rate(1000, bound=bound)
    assert list(found.bounds.values())[-1].excess_risk < found.best.excess_risk
    assert found.to_dict()["advice"] == boundkit.rate(1000).to_dict()["advice"]
    solved = boundkit.solve("n", 0.01, bound=bound)
    for answer in found, solved, boundkit.rate([10, 100], bound=bound):
        assert all("unproved" in answer.format(x) for x in ("text", "csv", "markdown", "latex"))
    assert "guarantees" not in str(solved)


def test_an_edited_copy_does_not_inherit_the_proof():
    theorem = BUILT_IN.statements["theorem3.excess_risk"]
    found = boundkit.rate(10**6, bound=replace(theorem, right=theorem.right / 100))
    assert found.to_dict()["bounds"]["theorem3.excess_risk"]["proved"] is False
    assert found.best.name == "sharp"


def test_a_bound_with_an_accepted_proof_is_a_guarantee():
    theorem = replace(BUILT_IN.statements["theorem3.excess_risk"], id="copy")
    assert boundkit.rate(10**6, paper=theorem).to_dict()["bounds"]["copy"]["proved"] is True
    assert "guarantees" in str(boundkit.solve("n", 0.1, paper=theorem))


def test_a_parameter_has_a_default_a_sign_and_a_sweep():
    values = [x.bounds["mine"].excess_risk for x in boundkit.rate(100, paper=MINE, kappa=[1, 3])]
    assert values[0] == boundkit.rate(100, paper=MINE).bounds["mine"].excess_risk
    assert values[1] == pytest.approx(3 * values[0])
    with pytest.raises(InputError, match="`kappa` must be above 0"):
        boundkit.rate(100, paper=MINE, kappa=-1)
    with pytest.raises(InputError, match="no input 'kappa'"):
        boundkit.rate(100, kappa=1)


@pytest.mark.parametrize(
    ("changes", "inputs", "reason"),
    [
        ({"assumptions": (Assumption.STRONGLY_CONVEX,)}, {"sigma": 0.1}, "Assumption 5"),
        ({"assumptions": (Assumption.LIPSCHITZ,)}, {"G": 1}, "Assumption 1"),
        ({"algorithms": (GD(),)}, {"algorithm": "gd"}, "does not cover RCD"),
        ({"right": G / T + T / n}, {"G": 1}, "needs a value for G"),
        ({"conditions": (sigma * n >= 5,)}, {"sigma": 0.1}, "needs n*sigma >= 5"),
        ({"conditions": (10 * n <= T,)}, None, None),
        ({"right": risk}, None, "measured in a run"),
        ({"assumptions": (Assumption.POINTWISE,)}, None, "a loss of one point"),
    ],
)
def test_a_bound_gives_a_number_only_where_it_applies(changes, inputs, reason):
    statement = replace(MINE, **changes)
    found = boundkit.rate(100, paper=statement).bounds["mine"]
    assert reason in found.reason if reason else found.T == 1000
    if inputs:
        assert boundkit.rate(100, paper=statement, **inputs).bounds["mine"].applies


def test_a_formula_has_no_value_outside_its_domain():
    found = boundkit.rate(100, bound="excess_risk <= sqrt(T - 50)^2 + 1").bounds["claim"]
    assert (found.T, found.excess_risk) == (50, 1)


@pytest.mark.parametrize("text", ["risk <= 1", "excess_risk >= 1/n", "excess_risk <= gap", "x.y"])
def test_a_bound_that_is_none_is_refused(cli, text):
    done = cli("rate", "--n", 9, "--bound", text)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert "--bound" in done.err


@pytest.mark.parametrize(
    ("changes", "named"),
    [
        ({"right": 1 / sympy.Symbol("n")}, "the name n is taken"),
        ({"conditions": (n > 0,)}, "not an inequality"),
        ({"assumptions": ("smooth",)}, "not an Assumption"),
        ({"where": (Definition(L, 0),)}, "L has a meaning already"),
        ({"where": (Definition(v_T, v_T + 1),)}, "used before it is defined"),
        ({"conditions": (eta == 1 / L,)}, "write Eq"),
        ({"defaults": (Definition(sympy.Symbol("kappa"), 1),)}, "declares kappa in two ways"),
        ({"defaults": (Definition(sympy.Symbol("m", integer=True), n / 2),)}, "may not be whole"),
        ({"id": "a b"}, "an id has only"),
    ],
)
def test_a_malformed_statement_is_refused(changes, named):
    with pytest.raises(InputError, match=named):
        boundkit.show(replace(MINE, **changes))


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("repairs", {"lemma4.printed": "lemma4"}),
        ("uses", {BUILT_IN.statements["lemma1b"]: BUILT_IN.statements["lemma4"]}),
        ("order", ["lemma4"]),
        ("parameters", {"kappa": "a weight"}),
        ("bounds", ["sharp"]),
        ("hard_problems", [{"n": 5}]),
        ("showcase", {"n": 5}),
        ("origin", "mine"),
        ("citation", 2027),
    ],
)
def test_a_malformed_field_of_a_paper_is_named(field, value):
    paper = boundkit.Paper("mine", "Mine", [BUILT_IN.statements["lemma4"]], **{field: value})
    with pytest.raises(InputError, match=field):
        boundkit.show(paper=paper)


def test_text_is_never_parsed_as_a_side():
    with pytest.raises(InputError, match="not a sympy expression"):
        replace(MINE, right="1/n")


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ("x = 1\n", "defines no Paper"),
        ("x = 1\ny = 1 / 0\n", "line 2: ZeroDivisionError"),
        ("def f(:\n", "SyntaxError"),
        ("raise SystemExit(1)\n", "SystemExit"),
        ("import my_helpers\n", "PYTHONPATH"),
        ("from boundkit.theory.proofs import Use\nUse('lemma1b')\n", "line 2: TypeError: Use"),
        (FILE.format("proof=lambda: 1 / 0"), "line 2: ZeroDivisionError"),
    ],
)
def test_a_paper_file_that_fails_gets_one_line(cli, tmp_path, code, named):
    (tmp_path / "paper.py").write_text(code)
    done = cli("show", "--paper", tmp_path / "paper.py")
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert named in done.err


def test_what_a_paper_prints_stays_out_of_the_answer(cli, tmp_path):
    (tmp_path / "paper.py").write_text(FILE.format("") + "print('loaded')")
    done = cli("show", "--paper", tmp_path / "paper.py", "--format", "json")
    assert (json.loads(done.out)["statements"][0]["id"], done.err) == ("x", "loaded\n")


@pytest.mark.parametrize("order", [1, -1])
def test_a_value_cannot_pass_for_positive_under_another_bounds_symbol(order):
    theorem = BUILT_IN.statements["theorem3.excess_risk"]
    proof = conclude({Use(theorem): 1}, kappa)
    proved = replace(theorem, id="proved", right=theorem.right + kappa, proof=proof)
    assert boundkit.rate(10**5, paper=proved, kappa=1).to_dict()["bounds"]["proved"]["proved"]
    other = replace(MINE, right=sympy.Symbol("kappa", real=True) ** 2, defaults=())
    with pytest.raises(InputError, match="declare kappa differently"):
        boundkit.rate(10**5, paper=[proved, other][::order], kappa=-0.03)


def test_a_default_counts_only_where_it_has_its_sign(short_search):
    default = Definition(kappa, sympy.log(n / 1000))
    mine = replace(MINE, defaults=[default])
    assert boundkit.rate(100, paper=mine).bounds["mine"].reason == "needs log(n/1000) > 0"
    assert boundkit.rate(100, paper=mine, kappa=1).bounds["mine"].applies
    assert boundkit.rate(10**4, paper=mine).bounds["mine"].applies
    # RCD descends, so this is true for every positive kappa.
    descent = replace(
        mine,
        left=risk,
        right=(1 + kappa) * risk_start,
        conditions=[eta <= 1 / L],
        assumptions=[Assumption.SMOOTH, Assumption.CONVEX],
    )
    assert boundkit.check(descent, budget=40).verdict != "refuted"
    study = {"statements": [descent], "evidence": ["exact"]}
    assert boundkit.verify(study, workers=1).verdicts["mine"] != "refuted"


def test_a_parameter_leaves_the_lower_bound_as_it_is():
    inputs = {"n": 20, "T": 5, "lower": True}
    found = boundkit.rate(**inputs, paper=MINE, kappa=2).lower.excess_risk
    assert found == boundkit.rate(**inputs).lower.excess_risk > 0


def test_the_chosen_step_is_shown_without_a_guarantee():
    batches = SGD(batch=8)
    mine = replace(MINE, right=1 / (eta * T) + eta * T / n, algorithms=[batches])
    found = boundkit.rate(100, T=100, paper=mine, algorithm=batches)
    assert found.bounds["mine"].eta == pytest.approx(0.1, rel=1e-3)
    assert "step eta" in str(found)


def test_a_users_id_hides_the_built_in_one():
    paper = Paper("mine", "Mine", [replace(MINE, id="lemma4")])
    assert boundkit.show("lemma4", paper=paper).to_dict()["title"] == MINE.title
    assert [x["id"] for x in boundkit.show(paper=paper).to_dict()["statements"]] == ["lemma4"]


@pytest.mark.parametrize("statement", BUILT_IN.statements.values(), ids=lambda x: x.id)
def test_a_statement_reaches_a_worker_unchanged(statement):
    copy = pickle.loads(pickle.dumps(statement))
    assert (copy.right, copy.where, copy.conditions) == (
        statement.right,
        statement.where,
        statement.conditions,
    )
    assert copy.fingerprint == statement.fingerprint
    assert replace(statement, right=2 * statement.right).fingerprint != statement.fingerprint


def test_expr_is_the_bound_in_the_inputs():
    shown = boundkit.show("theorem3.excess_risk")
    found = boundkit.rate(1000, T=77, risk_best=0.5)
    values = {getattr(boundkit.symbols, k): x for k, x in found.setting.inputs.items()}
    curve = shown.expr.subs(values)
    assert float(curve.subs(T, 77)) == pytest.approx(found.bounds["theorem3"].excess_risk)
    assert curve.diff(T).subs(T, 5) < 0 < curve.diff(T).subs(T, 5000)
    assert shown.expr.free_symbols >= {n, d, L, eta, T}
    assert boundkit.show(MINE).expr == MINE.right


def test_a_recurrence_says_that_it_has_no_expr():
    with pytest.raises(InputError, match="recurrence"):
        _ = boundkit.show("sharp.excess_risk").expr


def test_plot_needs_no_path_and_takes_axes():
    found = boundkit.rate(1000, sigma=0.1, bound=FORMULA)
    assert len([ax for ax in found.plot().axes if ax.get_title() or ax.lines]) == 4
    ax = Figure().subplots()
    assert found.plot(ax=ax) is ax.figure
    assert "claim (unproved)" in [x.get_text() for x in ax.get_legend().get_texts()]


def test_csv_has_each_bounds_own_conditions():
    found = boundkit.rate(1000, sigma=0.1).format("csv")
    rows = {x["bound"]: x["conditions"] for x in csv.DictReader(io.StringIO(found))}
    assert ["only to bound the radius" in x for x in rows.values()] == [True, False, False]
