from functools import partial
from itertools import islice

import pytest

import boundkit
from boundkit.algorithms import RCD, SGD, named
from boundkit.api.papers import BUILT_IN
from boundkit.checks.exact.family import build
from boundkit.checks.exact.trial import Trial
from boundkit.checks.search import budget, run
from boundkit.checks.search import claim as claims
from boundkit.checks.search.budget import Budget
from boundkit.checks.search.optimise import Optimiser
from boundkit.checks.search.options import Options
from boundkit.checks.search.score import FAR, UNREACHED, Scorer
from boundkit.engine.exact.counts import TooLarge
from boundkit.engine.exact.work import Meter

parse_claim = partial(claims.parse_claim, library=BUILT_IN, free_constant=True)

BRANCHING = {"pieces": 1, "n": 8, "x": 0.37, "x2": 2.1, "h2": 0.3, "step": 0.31}
RATE = "excess_risk <= C*G*radius/sqrt(n)"
ONE_PASS = {"algorithm": "pointwise-sgd", "where": "T = n, eta = radius/(G*sqrt(n))"}


def work(design, algorithm, *, rough=True, most=1e12):
    meter = Meter()
    with meter.counting(most):
        Trial(*build(design, named(algorithm)), rough=rough).values(["stability"])
    return meter.spent


@pytest.mark.parametrize(
    ("design", "dearer", "algorithm"),
    [
        (BRANCHING | {"T": 2}, {"T": 8}, "sgd"),
        (BRANCHING | {"T": 10, "decay": 1}, {"T": 300}, "gd"),
        (BRANCHING | {"T": 300, "n": 100}, {"step": 7.3}, "gd"),
        ({"x2": 1, "n": 100}, {"T": 10**18, "step": 1e-18, "plane": 1, "d": 2}, "sgd"),
    ],
    ids=["paths", "a schedule", "passes between pieces", "moments"],
)
def test_each_kind_of_work_is_counted_whatever_the_caches_hold(design, dearer, algorithm):
    little, much = work(design, algorithm), work(design | dearer, algorithm)
    assert much > 3 * little
    assert work(design | dearer, algorithm) == much
    with pytest.raises(TooLarge):
        work(design | dearer, algorithm, most=much - 1)
    assert work(design, algorithm, rough=False) > little


def test_a_larger_budget_admits_a_dearer_problem():
    claim = parse_claim("stability <= G*risk_sum", algorithm="gd", options=Options(steps="any"))
    design, (algorithm,) = (
        BRANCHING | {"T": 2000, "p": 0.4, "n": 100, "decay": 0.5},
        claim.algorithms,
    )
    assert Scorer(claim)(design, algorithm) == UNREACHED
    assert Scorer(claim, Budget(10**6))(design, algorithm) > FAR


def test_dear_evaluations_end_a_search_early_and_at_the_same_place(monkeypatch):
    monkeypatch.setattr(budget, "BUDGET", 500)
    spent = []
    monkeypatch.setattr(run, "Budget", lambda x, free: spent.append(Budget(x)) or spent[-1])
    first, again = (run.search(parse_claim(RATE, **ONE_PASS), budget=500) for _ in range(2))
    assert first.witness.sides.violated and first.evaluations < 500
    assert (first.evaluations, first.constant) == (again.evaluations, again.constant)
    assert 1 <= spent[0].used == spent[1].used < 1.5


def test_an_average_is_searched_past_its_start_however_large_the_batch():
    claim = parse_claim("stability_l1 <= 1e-3*G*eta*T/n", algorithm=SGD(batch=8))
    assert run.search(claim, budget=100).witness.trial.run.steps == 2


def test_balls_are_refused_more_work_than_is_left():
    claim = parse_claim("stability <= 0")
    found = Scorer(claim).candidate({"n": 10**5, "x2": 1}, claim.algorithms[0])
    fresh, spent = Budget(), Budget()
    assert run._confirmed(claim, [found], fresh)
    dearer = Scorer(claim).candidate({"n": 10**7, "x2": 1}, claim.algorithms[0])
    spent.spent = 2 * fresh.spent / fresh.used
    assert dearer.score > 0 and run._confirmed(claim, [dearer], spent) is None


@pytest.mark.parametrize("seed", [101, 103])
def test_a_family_that_is_quick_in_balls_goes_first(seed):
    claim = parse_claim("stability <= C*L*eta^2*(T/d + 1)*risk_sum/(n^3*d)")
    last = run.search(claim, seed).family.trials[-1]
    assert last.run.n * min(last.problem.chances) <= 10**4


@pytest.mark.parametrize("seed", [106, 112])
def test_runs_that_part_fast_are_seen_without_a_lucky_climb(seed):
    claim = parse_claim("stability <= 1e3*L*eta^2*T*risk_sum/n^2", assume="nonconvex")
    assert any(x.score > 0 for x in islice(Optimiser(Scorer(claim), seed).candidates(4000), 250))


def test_a_recurrence_counts_as_work():
    def work(id):
        scorer = Scorer(boundkit.show(id).statement)
        assert scorer(scorer.fitted({"n": 5, "T": 3, "x2": 1}, RCD()), RCD()) > FAR
        return scorer.budget.spent

    assert work("sharp.stability") > work("sharp.stability.closed") + 1000
