"""Claims beyond smooth convex losses and a constant step."""

import json
import math
import tomllib
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from sympy import Product, Sum

import boundkit
from boundkit import symbols as s
from boundkit.algorithms import GD, RCD, PointwiseSGD
from boundkit.api.papers import BUILT_IN
from boundkit.calculator.evaluate import sides, unmet
from boundkit.checks.exact.family import build
from boundkit.checks.exact.trial import Trial
from boundkit.checks.search.answer import problem_class
from boundkit.checks.search.claim import parse_claim
from boundkit.checks.search.options import Options
from boundkit.checks.search.score import Scorer
from boundkit.checks.search.witness import judge
from boundkit.checks.verify.scope import scope_of
from boundkit.checks.verify.study import VerifyStudy
from boundkit.engine.exact.curve import Curve
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.separable import SeparableProblem
from boundkit.terms import Assumption, InputError
from boundkit.theory.statement import Steps

CLAIMS = tomllib.loads((Path(__file__).parents[3] / "verify/claims.toml").read_text())
# Two slopes of size 1 pull apart, so each step adds 2 eta_t / n to the distance of coupled runs.
APART = {"pieces": 1, "additive": 1, "x0": -100, "x2": 100, "n": 5, "T": 4, "step": 0.5}


def claim(text, assume=None, algorithm="gd", **options):
    return parse_claim(text, assume, (), algorithm, library=BUILT_IN, options=Options(**options))


def judged(statement, design=APART):
    return judge(statement, *build(design, statement.algorithms[0]))


def keywords(entry):
    return {key: value for key, value in entry.items() if key != "name"}


@pytest.mark.parametrize(
    "entry", [x for x in CLAIMS["false"] if "C*" not in x["claim"]], ids=lambda x: x["name"]
)
def test_a_false_claim_is_refuted_and_its_witness_replays(entry, tmp_path):
    found = boundkit.check(**keywords(entry))
    again = boundkit.check_witness(found.save_witness(tmp_path))
    assert found.verdict == again.verdict == "refuted"
    assert again.to_dict()["problem"] == found.to_dict()["problem"]


@pytest.mark.parametrize("entry", CLAIMS["true"][::6], ids=lambda x: x["name"])
def test_a_true_claim_raises_no_alarm(entry):
    answer = boundkit.check(**keywords(entry), budget=60).to_dict()
    assert (answer["witness"], answer["search"]["unconfirmed"]) == (None, 0)
    assert "couple the coordinates" in answer["unsearched"]


@pytest.mark.parametrize(
    ("steps", "design", "total"),
    [
        (None, {}, 2),
        ("eta/t", {}, 0.5 * 25 / 12),
        ("eta/sqrt(t)", {}, 0.5 * sum(t**-0.5 for t in (1, 2, 3, 4))),
        ("1/(L*(t + T))", {"L": 2}, 0.5 * sum(1 / (t + 4) for t in (1, 2, 3, 4)) * 2),
        ("any", {"decay": -1}, 0.5 * 10 / 4),
    ],
)
def test_the_run_and_the_sum_take_the_same_steps(steps, design, total):
    found = judged(claim("uniform_stability <= G*sum(eta_t)/n", steps=steps), APART | design)
    assert found.doubt is None
    assert float(found.sides.left) == pytest.approx(2 * total / 5)
    assert float(found.sides.right) == pytest.approx(total / 5)


def test_sums_with_products_agree_with_the_calculator():
    later = Product(1 - s.step[s.k] / 3, (s.k, s.j + 1, s.T))
    right = s.step[1] * Sum(s.step[s.j] ** 2 * later * s.path_risk[s.j], (s.j, 1, s.T)) + s.eta_max
    statement = boundkit.Statement("x", "", "", 0, right, algorithms=GD(), steps=Steps.ANY)
    # On one point, each step shrinks w by 1 - eta_t.
    design = {"pieces": 1, "x": 1, "T": 3, "step": 0.6, "decay": -1}
    problem, run = build(design, GD())
    steps = [float(x) for x in run.schedule]
    risks = [math.prod(1 - x for x in steps[:t]) ** 2 / 2 for t in range(3)]
    expected = sides(statement, {"T": 3, "steps": np.array(steps), "risks": np.array(risks)})[1]
    assert float(Trial(problem, run).compare(statement).right) == pytest.approx(expected)


def test_a_sum_with_no_closed_form_is_added_up():
    design = {"pieces": 1, "x": 1, "T": 2, "step": 0.5}
    found = judged(claim("sum(sqrt(2*risk_t)/t) <= 1"), design)
    assert float(found.sides.left) == pytest.approx(1 + 0.5 / 2)


@pytest.mark.parametrize(
    ("text", "options", "design", "cause"),
    [
        ("stability <= 0", {}, {"u0": 1}, "smooth"),
        ("stability <= 0", {}, {"h0": -1}, "convex"),
        ("stability <= -G", {}, {"o0": 1}, "Lipschitz"),
        ("stability <= 0", {}, {"decay": 1}, "constant step"),
        ("stability <= 0", {"steps": "nonincreasing"}, {"decay": -1}, "nonincreasing"),
        ("stability <= 0", {"steps": "eta/t"}, {"decay": 1}, "steps"),
        ("stability <= 0", {"steps": "eta*t"}, {}, "1/L"),
        ("stability <= 0", {"steps": "eta*(2 - t)"}, {}, "positive steps"),
        ("stability <= 0", {"steps": "1/(sigma*t)"}, {}, "positive steps"),
        ("stability <= 0", {"max_step": "2/L"}, {"step": 2.001}, "2/L"),
        ("1 <= uniform_stability", {}, {"n": 1000}, "known exactly"),
    ],
)
def test_a_problem_outside_the_class_refutes_nothing(text, options, design, cause):
    assert judged(claim(text, **options), APART | design).doubt.count(cause)


def test_a_lower_bound_on_uniform_stability_refutes_and_is_shown_as_one():
    found = boundkit.check("uniform_stability <= G*eta*T/n", algorithm="gd", where="n >= 1000")
    assert found.verdict == "refuted"
    assert "or more" in str(found)


@pytest.mark.parametrize(
    "assume", [None, "lipschitz", "nonconvex", "nonsmooth,lipschitz,nonconvex"]
)
@pytest.mark.parametrize("algorithm", [RCD(), PointwiseSGD(batch=2)], ids=str)
def test_random_designs_lie_in_the_class(assume, algorithm):
    statement = claim("stability <= 1", assume, algorithm)
    scorer, rng = Scorer(statement), Random(0)
    designs = (scorer.fitted(scorer.losses.random_pieces(rng), algorithm) for _ in range(40))
    met = [build(design, algorithm)[0].assumptions for design in designs]
    flat = {Assumption.SMOOTH}  # a constant loss has no L above 0
    assert all({*statement.assumptions} - flat <= x for x in met)
    assert all(Assumption.EACH_CONVEX in x for x in met) == ("nonconvex" not in (assume or ""))


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("risk <= L", {"assume": "nonsmooth"}, "uses L"),
        ("risk <= 1", {"assume": "nonsmooth", "max_step": "1/L"}, "uses L"),
        ("risk <= 1/sigma", {"assume": "nonconvex"}, "uses sigma"),
        ("risk <= G", {"assume": "strongly-convex"}, "empty"),
        ("uniform_stability <= 2*G/(sigma*n)", {}, "both Lipschitz and strongly"),
        ("risk <= G", {"where": "sigma >= L/10"}, "both Lipschitz and strongly"),
        ("risk <= G", {"steps": "1/(sigma*t)"}, "both Lipschitz and strongly"),
        ("risk - risk_least <= G*radius", {}, "risk_least"),
        ("risk <= 1", {"assume": "nonconvex,strongly-convex"}, "both nonconvex and strongly"),
        ("risk <= 1", {"assume": "smooth,nonsmooth"}, "both nonsmooth and smooth"),
        ("risk <= 1", {"assume": "concave"}, "must be one of"),
        ("risk <= 1", {"momentum": 0.5}, "RCD takes no `momentum`"),
        ("risk <= 1", {"output": "best"}, "must be one of"),
        ("risk <= eta", {"steps": "1/(L*t)"}, "uses eta"),
        ("risk <= 1", {"steps": "eta/k"}, "unknown name"),
        ("risk <= 1", {"max_step": "eta"}, "unknown name"),
        ("risk <= eta_t", {}, "sum over the steps"),
        ("risk <= sum(sum(eta_t))", {}, "a sum in the claim"),
        ("risk <= sum(1/risk_t)", {}, "no value"),
        ("risk <= sum(C*eta_t)", {}, "plain factor"),
    ],
)
def test_what_has_no_meaning_is_refused_in_one_line(text, options, cause):
    with pytest.raises(InputError, match=cause) as error:
        boundkit.check(text, **options)
    assert "\n" not in str(error.value)


@pytest.mark.parametrize("where", ["sigma = 0", "eta <= 1/(L + sigma)", "sigma <= L/10"])
def test_a_lipschitz_claim_may_speak_of_sigma_if_it_can_be_0(where):
    assert boundkit.check("risk <= -G", where=where).verdict == "refuted"


def test_a_statement_beyond_its_class_is_no_longer_its_authors():
    name = "theorem3.stability"
    assert claim(name, "lipschitz", None, steps="eta/t").id == name
    for wider in ({"assume": "nonconvex"}, {"max_step": "3/L"}, {"output": "average"}):
        changed = claim(name, algorithm=None, **wider)
        assert (changed.id, changed.proof) == ("claim", None)


def test_a_formula_for_the_steps_bars_other_steps():
    free = BUILT_IN.find("theorem3.stability")
    pinned = replace(free, schedule=s.eta / s.j)
    assert "eta/j" in unmet(pinned, {})
    assert pinned.fingerprint != free.fingerprint


def test_a_study_takes_the_same_keys():
    entries = [x | {"name": f"c{k}"} for k, x in enumerate(CLAIMS["true"])]
    scope = scope_of(VerifyStudy(claim=entries), BUILT_IN)
    assert scope.claims[0].algorithms == (PointwiseSGD(output="last"),)
    assert Assumption.SMOOTH not in scope.claims[-1].assumptions


def test_a_piecewise_witness_reads_piece_by_piece_and_is_checked_again(tmp_path):
    text = "uniform_stability <= G*eta*T/n"
    found = boundkit.check(text, algorithm="gd", pointwise=True, where="T = 1")
    lines = [" ".join(line.split()) for line in str(found).splitlines()]
    assert {"0 w <= -2 -w - 1.5", "-2 <= w <= 0 0.5 (w + 1)^2"} <= {*lines}
    assert r"-2 \leq w \leq 0" in found.format("latex")
    witness = found.witness
    witness["problem"]["eta"] = "1.5"
    (tmp_path / "long.json").write_text(json.dumps(witness))
    assert boundkit.check_witness(tmp_path / "long.json").verdict == "inconclusive"


def test_G_is_that_of_the_whole_loss_unless_the_statement_assumes_a_ridge():
    lipschitz = boundkit.Statement(
        "mine", "", "", s.risk_start - s.risk_best, s.G * s.radius, algorithms=(GD(),)
    )
    loss = Curve.of([0], [1, 1], slope=-0.125, jumps=[0.25])
    case = SeparableProblem.of([0.5, 0.5], lambda *_: [loss], [4]), ExactRun.of(GD(), 2, 1, 1)
    assert "G-Lipschitz" in judge(lipschitz, *case).doubt
    ridged = replace(lipschitz, assumptions=(Assumption.LIPSCHITZ_PLUS_RIDGE,))
    assert judge(ridged, *case).doubt is None


@pytest.mark.parametrize("assumption", Assumption)
def test_a_verdict_names_every_assumption(assumption):
    bare = boundkit.Statement("mine", "", "", s.gap, s.risk_start)
    assert problem_class(replace(bare, assumptions=(assumption,))) != problem_class(bare)
