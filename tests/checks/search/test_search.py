import math
from functools import partial

import pytest
from flint import fmpq

from boundkit.algorithms import GD
from boundkit.api.papers import BUILT_IN
from boundkit.checks.exact.family import build
from boundkit.checks.search import claim as claims
from boundkit.checks.search.optimise import Optimiser
from boundkit.checks.search.run import search
from boundkit.checks.search.score import Scorer
from boundkit.checks.search.witness import judge
from boundkit.checks.verify.search import search_checks

parse_claim = partial(claims.parse_claim, library=BUILT_IN)

PROBLEM = {"n": 4, "x": 1, "x2": 2, "step": 0.5}


def doubt(text, design=PROBLEM, constant=None, **options):
    claim = parse_claim(text, **options, free_constant=True)
    return judge(claim, *build(design, claim.algorithms[0]), constant).doubt


def test_a_witness_must_meet_every_assumption_and_condition():
    flat = PROBLEM | {"h0": 0}
    assert doubt("stability <= 0") is doubt("stability <= 0", flat) is None
    assert "strongly convex" in doubt("stability <= 0", flat, assume="strongly-convex")
    assert "eta <= 1/L" in doubt("stability <= 0", PROBLEM | {"step": 1.001})
    assert "n > 4" in doubt("stability <= 0", where="n > 4")
    assert "single best" in doubt("stability <= -radius", flat | {"d": 2})


def test_the_edge_of_a_condition_counts_although_balls_cannot_see_it():
    edge = PROBLEM | {"L": 3, "step": 1}
    assert doubt("stability <= 0", edge, where="sqrt(n)*eta = 2/3") is None
    assert "does not apply" in doubt("stability <= 0", edge, where="eta < 1/L")


@pytest.mark.parametrize(
    "text",
    [
        "stability <= -1/sigma",
        "stability <= -sigma/sigma",
        "stability <= min(-1, 1/sigma)",
        "stability <= log(sigma)",
        "stability <= -abs(discounted_risk_sum(3))",
        "stability <= -sqrt(1 - n)^4",
        "stability <= sqrt(risk - risk_start)^2",
        "stability <= exp(log(risk - risk_start))",
    ],
)
def test_a_claim_is_not_refuted_where_it_has_no_value(text):
    assert doubt(text, PROBLEM | {"h0": 0}) is not None


@pytest.mark.parametrize("text", ["risk_sum <= risk_start", "risk_sum < risk_start"])
def test_a_tie_is_no_refutation(text):
    assert doubt(text) == "the sides cannot be told apart"


def test_a_violation_far_below_rounding_is_confirmed():
    assert doubt("risk_sum <= risk_start*(1 - 1e-40)") is None


def test_a_constant_is_ruled_out_only_where_a_smaller_one_fails_too():
    assert doubt("stability <= C*(n - 3)", constant=fmpq(1, 10**6)) is None
    assert "weaken" in doubt("stability <= C*(n - 5)", constant=fmpq(1))


@pytest.mark.parametrize(
    "text",
    [
        "stability <= 128*L*eta^2*(T/d + 1)*risk_sum/(n^3*d)",
        "stability <= 128*L*eta^2*risk_sum/(n^2*d)",
        "stability <= 1e6*L*eta^2*risk_sum/n^2/d^1.5*(T + d)^0.25",
        "gap <= 1000*risk_start/L",
        "risk <= risk_best + 10*radius^2/(eta*T)",
    ],
)
def test_a_wrong_power_is_found_with_no_known_problem_to_start_from(text):
    outcome = search(parse_claim(text), budget=1500, known_starts=False)
    assert outcome.witness.sides.violated


@pytest.mark.parametrize(
    "text", ["sharp.estimation", "risk <= risk_start", "excess_risk >= 0", "lemma2.contraction"]
)
def test_a_true_and_tight_claim_raises_no_alarm_even_in_floats(text):
    outcome = search(parse_claim(text), budget=400)
    assert (outcome.witness, outcome.unconfirmed, outcome.evaluations) == (None, 0, 400)
    assert text.endswith("0") or 0.99 < outcome.ratio <= 1


def test_floats_alone_never_refute(monkeypatch):
    honest = Scorer.__call__
    monkeypatch.setattr(Scorer, "__call__", lambda *x: honest(*x) + 1)
    monkeypatch.setattr(Optimiser, "widening", 0)
    outcome = search(parse_claim("risk <= risk_start"), budget=30)
    assert outcome.witness is None
    assert outcome.unconfirmed >= 5


@pytest.mark.parametrize(
    ("where", "holds"),
    [
        ("n >= 100000, d > 50", lambda c: c["n"] >= 10**5 and c["d"] > 50),
        ("n = 777, T = 3*n", lambda c: (c["n"], c["T"]) == (777, 2331)),
        ("eta = 1/(3*L), L = 7", lambda c: c["eta"] == fmpq(1, 21)),
        ("eta = 1/sqrt(T), T > 50", lambda c: c["eta"] ** 2 * c["T"] == 1 and c["T"] > 50),
        ("sigma = 0.03, L = 2", lambda c: (c["sigma"], c["L"]) == (fmpq(3, 100), 2)),
        ("risk_best = 0", lambda c: c["risk_best"] == 0),
    ],
)
def test_the_search_finds_its_way_into_the_side_conditions(where, holds):
    outcome = search(parse_claim("stability <= 1e-6*eta*risk_sum/n^2/d^2", where=where), budget=800)
    assert holds(outcome.witness.trial.constants)


def test_the_witness_is_small_and_round():
    claim = parse_claim("gap <= risk_start/n", where="n < 100")
    witness = search(claim, seed=3, known_starts=False).witness.trial
    assert (witness.run.n, witness.run.steps, witness.run.eta) == (2, 1, 1)
    assert witness.problem.dimension == 1


def test_the_lower_bound_on_a_constant_is_just_below_the_best_one():
    # S1 is tight, so the best constant is 1.
    text = "gap <= C*(sqrt(2*L*risk*stability) + L*stability)"
    outcome = search(parse_claim(text, free_constant=True), budget=200)
    assert fmpq(99, 100) < outcome.constant < 1
    assert outcome.witness.sides.violated
    assert not outcome.edges


def test_a_constant_that_does_not_exist_runs_to_the_edge():
    outcome = search(parse_claim("risk <= C*risk_start/L", free_constant=True), budget=200)
    assert outcome.constant > 10**10
    assert "L" in outcome.edges


def test_a_seed_and_a_budget_fix_the_search():
    claim = parse_claim("gap <= 100*risk_start", algorithm=GD())
    first, again, other = (search(claim, seed, 80, known_starts=False) for seed in (1, 1, 2))
    assert (first.spans, first.ratio) == (again.spans, again.ratio)
    assert first.spans != other.spans


@pytest.mark.parametrize(
    ("text", "where", "verdict"),
    [
        ("stability <= 1e-3/sigma", (), "refuted"),
        ("risk <= risk_start", (), "inconclusive"),
        ("gap <= 0", "n + T < 3", "not applicable"),
    ],
)
def test_the_search_as_evidence_never_says_that_a_claim_holds(text, where, verdict):
    claim = parse_claim(text, where=where, name="Conjecture 1.2")
    (finding,) = search_checks(claim, budget=100)
    assert (finding.statement, claim.source, finding.verdict) == (*["Conjecture 1.2"] * 2, verdict)
    assert (finding.witness is not None) == (verdict == "refuted")


@pytest.mark.parametrize("factor", ["abs(1 - 2/(n*d))", "sqrt((1 - 3/(n*T))^2)"])
def test_a_sign_that_sympy_misjudges_refutes_nothing(factor):
    assert doubt(f"0 <= {factor}*risk") == "the claim holds"


def test_a_limit_on_the_step_is_read_through_a_default():
    assert Scorer(BUILT_IN.find("theorem4.stability")).longest == 1


@pytest.mark.parametrize(
    ("text", "options", "obstacle"),
    [
        ("gap <= 1/sigma", {"where": "sigma = 0"}, "sigma"),
        ("gap <= G", {"where": "T >= 1000", "algorithm": "sgd"}, "T >= 1000"),
    ],
)
def test_a_class_that_is_out_of_reach_is_given_up_early(text, options, obstacle):
    outcome = search(parse_claim(text, **options))
    assert obstacle in outcome.obstacle and outcome.evaluations <= 500


def test_a_narrow_class_is_reached_by_climbing():
    where = "n*log(n) <= T <= 1.01*n*log(n), n > 100"
    trial = search(parse_claim("risk <= 0", where=where)).witness.trial
    assert trial.run.n * min(trial.problem.chances) <= 1000  # or balls would take long


@pytest.mark.parametrize("where", ["eta = radius/(3*G)", "sigma = L/3"])
def test_what_an_equality_fixes_can_be_followed(where):
    outcome = search(parse_claim("risk <= C*risk_start", where=where, free_constant=True), budget=8)
    assert 0 < outcome.constant <= 1


@pytest.mark.parametrize("seed", range(3))
def test_a_peak_among_low_scores_is_found_beside_a_high_plateau(seed):
    class Landscape(Scorer):
        def __call__(self, design, algorithm):
            settled = design["step"] * design["T"] / design["d"] * design["h0"]
            if settled < 3:
                return -1
            aims = ((settled, 200), (design["n"], 1e6), (design["p"], 0.01))
            return 0.1 - sum(abs(math.log(x / aim)) for x, aim in aims)

    optimiser = Optimiser(Landscape(parse_claim("gap <= 1/sigma")), seed)
    assert any(x.score > 0 for x in optimiser.candidates(4000))
