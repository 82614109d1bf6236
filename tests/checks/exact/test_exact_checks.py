from dataclasses import replace
from functools import cache, partial

import pytest
from flint import fmpq
from sympy import Piecewise, ceiling

import boundkit
from boundkit import HardProblem, InputError, Paper
from boundkit.algorithms import RCD, SGD
from boundkit.api.papers import BUILT_IN, library
from boundkit.checks import workers
from boundkit.checks.exact import checks
from boundkit.checks.exact.family import build
from boundkit.checks.exact.mutants import restated
from boundkit.checks.exact.needs import takes_quadratics, unsupported
from boundkit.checks.exact.record import ProblemRecord, exact_text, from_record, to_record
from boundkit.checks.exact.trial import Trial
from boundkit.checks.search import claim as claims
from boundkit.checks.search.options import Options
from boundkit.checks.search.witness import judge
from boundkit.symbols import n, risk
from boundkit.theory.library import Library

parse_claim = partial(claims.parse_claim, library=BUILT_IN)


def exact_checks(statement, papers=BUILT_IN):
    return checks.exact_checks(papers.find(statement), papers)


@cache
def mutation_rows(statement):
    return checks.mutation_rows(BUILT_IN.find(statement), BUILT_IN)


SOUND = [name for name, x in BUILT_IN.statements.items() if x.sound and not unsupported(x)]
# The largest ratios that a search over two-point problems finds, less a little.
NEARLY = {
    "lemma1a": 0.45,
    "lemma1b": 0.49,
    "lemma2.contraction": 0.99,
    "theorem3.stability": 0.12,
    "theorem4.stability": 0.12,
    "sharp.estimation": 0.99,
    "sharp.optimization": 0.99,
    "sharp.stability": 0.999,
    "sharp.stability.plateau": 0.99,
    "sharp.stability.closed": 0.49,
    "sharp.pointwise.stability": 0.56,
    "sharp.schedule.stability": 0.999,
    "sharp.excess_risk.convex": 0.18,
    "gd.stability": 0.999,
    "gd.pointwise.stability": 0.999,
    "sgd.stability": 0.48,
    "sgd.last.stability": 0.99,
    "sgd.stability.strong": 0.49,
    "sgd.excess_risk.strong": 0.94,
    "sgd.pointwise.stability": 0.4,
    "sgd.pointwise.excess_risk.strong": 0.96,
    "sgd.pointwise.last.stability": 0.99,
    "sgd.pointwise.stability.strong": 0.99,
    "hardt.uniform_stability": 0.999,
    "lei_ying.stability_l1": 0.49,
    "nikolakakis.stability": 0.49,
    "wang_wu_lei.stability": 0.99,
    "lipschitz.stability": 0.7,
    "lipschitz.excess_risk": 0.55,
    "lipschitz.ridge.stability": 0.75,
    "lipschitz.pointwise.excess_risk": 0.85,
}


def test_what_is_about_a_function_or_a_probability_is_left_to_other_checks():
    assert set(NEARLY) <= set(SOUND)
    for name in ("lemma1c", "lemma4"):
        assert exact_checks(name) == mutation_rows(name) == []


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_statement_holds_and_is_approached(name):
    (record,) = exact_checks(name)
    assert record.verdict == "holds"
    assert NEARLY.get(name, 0.05) < record.share <= 1


def test_both_counterexamples_to_the_printed_stability_bound_are_certified():
    records = exact_checks("theorem4.stability.printed")
    assert [record.verdict for record in records] == ["refuted"] * 2
    claim = parse_claim("theorem4.stability.printed")
    rotated, line = (
        judge(claim, *from_record(ProblemRecord(**record.witness))).sides for record in records
    )
    sides = [float(x) for x in (rotated.left, rotated.right, line.left, line.right)]
    assert sides[:2] == pytest.approx([3.87e-17, 8.15e-18], rel=1e-3, abs=0)
    assert sides[2:] == pytest.approx([2.047747943e-74, 1.416052907e-74], rel=1e-9, abs=0)


@pytest.mark.parametrize("name", SOUND)
def test_every_mutant_but_a_slight_one_of_a_loose_bound_is_refuted(name):
    rows = {row.mutation: row for row in mutation_rows(name)}
    survivors = {label for label, row in rows.items() if row.verdict != "refuted"}
    share = exact_checks(name)[0].share
    assert survivors == (set() if share > 1 / 1.1 else {"/ 1.1"})
    assert rows["/ 32"].share == pytest.approx(32 * share)


@pytest.mark.parametrize("name", SOUND)
def test_a_mutant_and_its_text_have_the_same_sides(name):
    row = mutation_rows(name)[1]
    if row.check is None:
        assert not row.claim
        return
    text, *options = row.check.model_dump().values()
    claim = parse_claim(text, *options)
    design = {"n": 7, "d": 3, "T": 5, "step": 0.3, "L": 2, "x": 1, "x2": 3, "h0": 0.5, "p": 0.2}
    trial = Trial(*build(design | {"pieces": not takes_quadratics(claim)}, claim.algorithms[0]))
    assert trial.compare(claim).ratio == pytest.approx(
        32 * trial.compare(BUILT_IN.statements[name]).ratio
    )


def test_a_false_theorem_fails_its_exact_check():
    true = BUILT_IN.statements["sharp.optimization"]
    records = exact_checks(replace(true, right=true.right * 99 / 100))
    assert {record.verdict for record in records} == {"refuted"}


def test_a_claim_that_no_problem_meets_is_not_applicable():
    (record,) = exact_checks(parse_claim("gap <= 0", where="n = 12345"))
    assert record.verdict == "not applicable"


def test_a_record_keeps_every_number_exactly():
    design = {"plane": 1, "additive": 1, "d": 9, "t0": 0.25, "k0": 0.3, "y2": -1e-12, "L": 3}
    made = build(design, SGD())
    assert from_record(to_record(*made)) == made
    values = [fmpq(1, 3), fmpq(-1, 8), fmpq(10**9), fmpq(1, 10**20), fmpq(0), fmpq(10**400)]
    assert list(map(exact_text, values)) == ["1/3", "-0.125", "1e9", "1e-20", "0", str(10**400)]


@pytest.mark.parametrize("text", ["sqrt(-gap)^2 >= 0", "n*gap/sqrt(-gap)^2 >= 0", "log(-gap) <= 9"])
def test_a_side_with_no_value_is_no_refutation(text):
    (record,) = exact_checks(parse_claim(text))
    assert record.verdict == "inconclusive"


@pytest.mark.parametrize(("factor", "verdict"), [(1, "holds"), (0.9, "refuted")])
def test_a_discounted_sum_can_stand_on_the_left(factor, verdict):
    (record,) = exact_checks(parse_claim(f"discounted_risk_sum(0.25) <= {factor}*risk_sum"))
    assert record.verdict == verdict


def test_the_counterexamples_come_from_the_papers():
    printed = BUILT_IN.statements["theorem4.stability.printed"]
    assert exact_checks(printed, Library(()))[0].verdict == "holds"
    claim = parse_claim("stability <= 0", where="n = 12345")

    def with_problem(**design):
        hard = [HardProblem("my own problem", RCD(), design)]
        return exact_checks(claim, library(Paper("mine", "Mine", [claim], hard_problems=hard)))

    (record,) = with_problem(n=12345, p=1e-4, x2=1)
    assert (record.verdict, record.witness["n"]) == ("refuted", 12345)


def verified_with(*designs):
    claim = parse_claim("risk <= risk_start", where="n >= 5")
    hard = [HardProblem(f"case {i}", RCD(), x) for i, x in enumerate(designs)]
    paper = Paper("mine", "Mine", [claim], hard_problems=hard)
    return boundkit.verify({"evidence": ["exact"]}, paper=paper, workers=1)


@pytest.mark.parametrize("design", [{"N": 5}, {"L": 0}, {"x": "one"}, {"h0": -1}, {"p": 2}])
def test_a_faulty_hard_problem_is_named_before_any_job_runs(design, monkeypatch):
    monkeypatch.setattr(workers, "run", None)
    with pytest.raises(InputError, match="the hard problem 'case 1'"):
        verified_with({}, design)


def test_a_user_learns_what_each_hard_problem_gave(short_search):
    # One step of 1/(2L) halves the distance, and so quarters the risk.
    results = verified_with({"n": 5, "x": 1, "step": 0.5}, {"n": 4}).results
    (summary,) = [x["summary"] for x in results["checks"] if x["method"] == "exact"]
    assert 'On your problem "case 0" the ratio is 0.25.' in summary
    assert '"case 1" gives no ratio' in summary


def test_a_statement_is_restated_only_if_a_claim_can_say_it():
    pointwise = parse_claim("gap <= risk/n", options=Options(pointwise=True), algorithm="gd")
    assert restated(pointwise).pointwise
    for right in (Piecewise((risk, n > 5), (2 * risk, True)), ceiling(risk)):
        assert restated(replace(pointwise, right=right)) is None


@pytest.mark.parametrize("name", ["bassily.uniform_stability", "lipschitz.excess_risk"])
def test_check_takes_each_mutant_of_a_nonsmooth_bound(name):
    for row in mutation_rows(name):
        assert parse_claim(row.check.claim, row.check.assume, algorithm=row.check.algorithm)
