import numpy as np
import pytest

import boundkit
from boundkit.api.papers import BUILT_IN
from boundkit.calculator.evaluate import sides
from boundkit.checks.intervals import jackknife_interval, leave_one_out
from boundkit.checks.results import Finding, jsonable
from boundkit.checks.verify.comparison import trials_of
from boundkit.checks.verify.run import decide
from boundkit.checks.verify.sampled import check_problem, summarise
from boundkit.checks.verify.scope import scope_of
from boundkit.checks.verify.study import VerifyStudy
from boundkit.engine.exact.expectations import Expectations
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.square_loss import square_loss_problem
from boundkit.engine.measure import Measurement, measure
from boundkit.terms import Quantity

X, Y, CHANCES = np.array([[0.5, 0.25], [-0.5, 0.5], [0.25, -0.5]]), [1, -1, -1], [0.25, 0.5, 0.25]
WANTED = [Quantity.STABILITY, Quantity.GAP, Quantity.RISK, Quantity.EXCESS_RISK]


@pytest.mark.parametrize("algorithm", ["rcd", "sgd"])
def test_the_limits_cover_the_exact_expectations(algorithm):
    n, steps, eta, studies, trials = 12, 10, 0.25, 400, 200
    exact = Expectations(
        square_loss_problem(X, Y, CHANCES, "auc", 0.125), ExactRun.of(algorithm, n, steps, eta)
    )
    truth = {str(q): float(exact[q]) for q in WANTED}
    population = boundkit.Population(boundkit.Problem("auc", "square", 0.125), X, Y, CHANCES)
    found = measure(
        population,
        algorithm,
        n,
        steps,
        eta,
        trials=studies * trials,
        neighbours=4,
        checkpoints=[0, steps],
        quantities=WANTED,
    )

    def targets(values):
        left, right = sides(BUILT_IN.statements["sharp.estimation"], values | {"L": 3.0})
        return [*values.values(), right - left]

    misses = np.zeros((2, len(WANTED) + 1))
    for part in np.split(np.arange(studies * trials), studies):
        one = Measurement(
            found.checkpoints, {q: x[part] for q, x in found.values.items()}, None, None
        )
        means = {str(q): leave_one_out(trials_of(one, q)[:, 1]) for q in WANTED}
        limits = jackknife_interval(np.column_stack(targets(means)), 0.1)
        misses += [limits["low"] > targets(truth), limits["high"] < targets(truth)]
    # Each limit may miss 5% of the time: 20 of 400, give or take 4.4. It must not be idly wide.
    assert misses.max() <= 20 + 3 * 4.4
    assert misses.sum(axis=0).min() >= 15


def outcome(claim, algorithm="rcd", **grid):
    claims, grids = [{"claim": claim, "algorithm": algorithm}], [grid | {"algorithm": algorithm}]
    scope = scope_of(VerifyStudy(statements=[], claim=claims, sampled=grids), BUILT_IN)
    problem = scope.problems[0]
    found = check_problem(problem, scope.claims, 1, 1e-4)
    return jsonable(next(summarise("claim1", [(problem, found)])))


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("stability <= 128*L*eta^2*risk_sum*(T/d + 1)/(n^2*d)", "holds"),
        ("stability <= L*eta^2*risk_sum/(100*n^3*d)", "refuted"),
        ("excess_risk <= risk_start/T^3", "refuted"),
        ("excess_risk >= 0", "holds"),
        ("excess_risk <= L/(n*sigma)", "not applicable"),
        ("discounted_risk_sum(0.25) <= 2*risk_sum", "holds"),
        ("discounted_risk_sum(1/(T + 1)) <= risk_sum/9", "refuted"),
        ("2*risk_sum <= discounted_risk_sum(0.25)", "refuted"),
        ("sqrt(-excess_risk)^2 >= 0", "inconclusive"),
        ("sqrt(-excess_risk)^2 <= 1", "inconclusive"),
        ("log(-excess_risk) <= 0", "inconclusive"),
        ("sqrt(excess_risk)^2 <= 0", "refuted"),
    ],
)
def test_sampled_verdicts(claim, verdict):
    assert outcome(claim)["verdict"] == verdict


def test_a_problem_is_named_with_no_constant_that_its_loss_lacks():
    grid = VerifyStudy(sampled={"loss": ["logistic", "hinge"], "eta": 0.5}).sampled[0]
    steps = {x.loss: str(x).rpartition(", ")[2] for x in grid.points(BUILT_IN.algorithms)}
    assert steps == {"logistic": "eta = 0.5/L", "hinge": "step factor 0.5"}


def test_not_applicable_names_the_assumption():
    found = outcome("stability <= 1", loss="hinge")
    assert found["verdict"] == "not applicable"
    assert "Assumption 2" in found["summary"]


@pytest.mark.parametrize("seed", range(8))
def test_removing_noise_keeps_a_gap_whose_start_is_only_rounding(seed):
    population = boundkit.family("convex", "pointwise", d=3, seed=seed)
    found = measure(population, "pointwise-sgd", 30, 200, 2.0, checkpoints=[0, 200], seed=seed)
    plain = found.mean("gap")[1]
    assert trials_of(found, Quantity.GAP)[:, 1].mean() == pytest.approx(plain)


@pytest.mark.parametrize("claim", ["stability >= 1e-6", "stability <= 0"])
def test_an_event_that_few_trials_meet_decides_nothing(claim):
    assert outcome(claim, "sgd", n=1000, T=2)["verdict"] == "inconclusive"


def test_a_failed_fact_voids_a_proof_and_the_calculator_proves_nothing():
    def found(method, verdict, **more):
        return Finding(statement="x", method=method, verdict=verdict, summary="", **more)

    proof = found("certificate", "proved")
    assert decide([proof, found("sampled", "inconclusive")]) == "proved"
    assert decide([proof, found("enumeration", "inconclusive")]) == "inconclusive"
    assert decide([proof, found("exact", "refuted")]) == "refuted"
    assert decide([found("property", "holds", of_calculator=True)]) == "inconclusive"
