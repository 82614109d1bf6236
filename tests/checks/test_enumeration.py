from dataclasses import replace
from itertools import permutations, product

import numpy as np
import pytest

from boundkit.algorithms import BUILT_IN as ALGORITHMS
from boundkit.algorithms import GD, RCD, SGD
from boundkit.api.papers import BUILT_IN
from boundkit.checks.certificates import proof_findings
from boundkit.checks.enumeration import findings, one_run, two_runs
from boundkit.checks.enumeration.outcomes import Outcomes
from boundkit.checks.enumeration.problems import CASES, Case, TwoPoints
from boundkit.terms import Assumption, InputError
from boundkit.theory import symbols as sym
from boundkit.theory.paper import DirectCheck
from boundkit.theory.proofs import anchor_facts, coupled_facts, facts, sgd_facts
from boundkit.theory.proofs.listed import FACTS
from boundkit.theory.statement import Steps

DIRECT = {x.statement.id: x for paper in BUILT_IN.papers for x in paper.direct_checks}
SIGNS = np.array([-1.0, 1.0])
MEAN = TwoPoints(np.ones((2, 2, 1)), SIGNS[:, None] + SIGNS, 0.5)
each_fact = pytest.mark.parametrize("fact", FACTS, ids=lambda fact: fact.name)


def divided(subject, by):
    return replace(subject, right=subject.right / by)


def direct_verdict(name, by):
    check = DIRECT[name]
    return findings.direct_finding(replace(check, statement=divided(check.statement, by))).verdict


def test_everything_holds_but_the_printed_lemma_4():
    found = [
        x
        for x in proof_findings(BUILT_IN.statements.values(), BUILT_IN)
        if x.method == "enumeration"
    ]
    assert [(x.statement, x.verdict) for x in found if x.verdict != "holds"] == [
        ("lemma4.printed", "refuted")
    ]
    assert len(found) == len(DIRECT) + sum(bool(x.proof) for x in BUILT_IN.statements.values())


@each_fact
def test_each_fact_holds_and_its_check_can_fail(fact):
    assert findings.holds(fact)
    spoiled = replace(fact.claim, left=fact.claim.left + 1)
    assert not findings.holds(replace(fact, claim=spoiled))


@each_fact
def test_each_fact_fails_without_any_one_of_its_hypotheses(fact):
    changes = [
        {name: tuple(x for x in getattr(fact, name) if x != dropped)}
        for name in ("assumptions", "provided")
        for dropped in getattr(fact, name)
    ]
    changes += [{"steps": Steps.ANY}] * (fact.steps is not Steps.ANY)
    others = [x for x in ALGORITHMS if fact.algorithms and x not in fact.algorithms]
    changes += [{"algorithms": (*fact.algorithms, other)} for other in others]
    assert [x for x in changes if findings.holds(replace(fact, **x))] == []


@pytest.mark.parametrize("fact", sgd_facts.FACTS, ids=lambda fact: fact.name)
def test_a_fact_about_sgd_fails_for_each_last_iterate_that_it_does_not_list(fact):
    others = set(facts.ALGORITHMS) - {*ALGORITHMS, *fact.algorithms}
    assert findings.holds(fact)
    assert not any(findings.holds(replace(fact, algorithms=(x,))) for x in others)


def test_a_convex_risk_is_not_enough_for_a_drawn_loss():
    weaker = replace(
        sgd_facts.drawn_co_coercive, assumptions=(Assumption.SMOOTH, Assumption.CONVEX)
    )
    assert not findings.holds(weaker)


@pytest.mark.parametrize(
    ("fact", "by"),
    [
        (facts.pair_self_bounding, 1.01),
        (facts.replaced_self_bounding, 1.01),
        (facts.shared_co_coercive, 1.01),
        (sgd_facts.drawn_co_coercive, 1.01),
        (facts.replaced_jensen, 4),
        (coupled_facts.LEFT_OUT.copies, 1.1),
        (coupled_facts.pair_self_bounding, 1.01),
        (coupled_facts.point_self_bounding, 1.01),
        (anchor_facts.BEST.variance, 1.01),
        (anchor_facts.PROXIMAL.variance, 1.1),
        (anchor_facts.PROXIMAL.self_bounding, 1.01),
        (anchor_facts.output_self_bounding, 1.01),
        (sgd_facts.coupled_ignores_point, 1.1),
    ],
)
def test_the_problems_come_close_to_the_inequalities(fact, by):
    assert not findings.holds(replace(fact, claim=divided(fact.claim, by)))


@pytest.mark.parametrize(
    "fact",
    [facts.shared_co_coercive, sgd_facts.drawn_co_coercive, coupled_facts.LEFT_OUT.co_coercive],
)
def test_co_coercivity_fails_with_half_of_l(fact):
    assert not findings.holds(replace(fact, claim=fact.claim.replace({sym.L: sym.L / 2})))


@pytest.mark.parametrize("fact", [facts.start_bound, facts.best_bound, facts.radius_bound])
def test_an_upper_bound_is_not_taken_for_the_true_value(fact):
    assert not findings.holds(replace(fact, claim=replace(fact.claim, relation="==")))


@pytest.mark.parametrize(
    ("fact", "void", "standing"),
    [
        (facts.diagonals, "sharp.excess_risk", "theorem3.excess_risk"),
        (facts.convex_from_best, "theorem3.excess_risk", "theorem3.stability"),  # the cap's
    ],
)
def test_a_false_fact_voids_the_certificates_that_rest_on_it(fact, void, standing, monkeypatch):
    monkeypatch.setattr(findings, "holds", lambda other: other is not fact)
    found = proof_findings([BUILT_IN.find(void), BUILT_IN.find(standing)], BUILT_IN)
    assert [x.verdict for x in found if x.method == "enumeration"] == ["inconclusive", "holds"]


def test_lemma_1_fails_with_a_smaller_constant():
    assert direct_verdict("lemma1a", 4) == direct_verdict("lemma1c", 100) == "refuted"


def test_the_interval_does_not_refute_a_larger_constant():
    assert direct_verdict("lemma4.printed", 0.5) == "inconclusive"


def test_a_direct_check_needs_each_value_and_the_conditions():
    values = {"n": 9, "delta": 0.5, "epsilon": 0.0, "loss_max": 1.0, "deviation": 1e9}
    check = DirectCheck(BUILT_IN.find("lemma1c"), lambda: values)
    assert findings.direct_finding(check).verdict == "inconclusive"
    del values["epsilon"]
    with pytest.raises(InputError, match="no value of epsilon"):
        findings.direct_finding(check)


@pytest.mark.parametrize("name", ["theorem3.stability", "lemma2.sum", "sgd.stability"])
def test_a_statement_about_the_path_can_be_checked_directly(name):
    statement = BUILT_IN.find(name)
    assert findings.direct_finding(DirectCheck(statement)).verdict == "holds"
    assert findings.direct_finding(DirectCheck(divided(statement, 1e6))).verdict == "refuted"


@pytest.mark.parametrize("n", [2, 3, 4, 200])
def test_outcomes_against_a_closed_form(n):
    """One full step on (w - z - z')^2 / 2 gives twice the mean of the points."""
    values = one_run.outputs(Outcomes(Case(MEAN, GD(), n, (1.0,))))
    assert values[sym.stability] == pytest.approx(8 / n**2)
    assert values[sym.excess_risk] == pytest.approx(2 / n)
    assert values[sym.gap] == pytest.approx(4 / n)


def test_outcomes_against_one_run_at_a_time():
    """Pairwise SGD on three points, with a loop over each sample, fresh point and pair of draws."""
    problem = next(x.problem for x in CASES if x.problem.dimension == 2 and x.problem.chance != 0.5)
    outcomes = Outcomes(Case(problem, SGD(output="last"), 3, (0.9, 0.6)))

    def output(sample, draws):
        w = np.full(2, 0.5)
        for size, (i, j) in zip(outcomes.steps, draws, strict=True):
            x, y = problem.X[sample[i], sample[j]], problem.Y[sample[i], sample[j]]
            w = w - size * (problem.phi.slope(w @ x - y) * x + problem.ridge * w)
        return w

    mean, worst = 0, 0
    for fresh, *sample in product((0, 1), repeat=4):
        moves = [
            np.linalg.norm(output(sample, draws) - output([fresh, *sample[1:]], draws))
            for draws in product(permutations(range(3), 2), repeat=2)
        ]
        chance = np.prod([problem.chance if z else 1 - problem.chance for z in (fresh, *sample)])
        mean, worst = mean + chance * np.mean(moves), max(worst, np.mean(moves))
    assert one_run.outputs(outcomes)[sym.stability_l1] == pytest.approx(mean)
    assert two_runs.lengths(outcomes)[sym.uniform_stability] == pytest.approx(worst)


@pytest.mark.parametrize(
    ("case", "reason"),
    [
        (Case(MEAN, SGD(batch=2), 3), "not defined"),
        (Case(MEAN, SGD(), 50), "too many"),
        (Case(MEAN, RCD(output="average"), 3), "not defined"),
    ],
)
def test_what_cannot_be_enumerated_is_refused(case, reason):
    with pytest.raises(InputError, match=reason):
        Outcomes(case)


@pytest.mark.parametrize("problem", dict.fromkeys(case.problem for case in CASES))
def test_each_problem_has_the_assumptions_that_it_claims(problem):
    """By differences of gradients. Every risk is a mixture of pairs taken in both orders."""
    w, move = np.random.default_rng(0).normal(size=(2, 4000, problem.dimension)) * [
        [[4]],
        [[0.01]],
    ]
    pairs, lengths = np.eye(4).reshape(4, 2, 2), (move**2).sum(-1)
    changes = np.array([problem.gradient(w + move, x) - problem.gradient(w, x) for x in pairs])
    curvatures = (changes * move).sum(-1) / lengths
    least = ((curvatures + curvatures[[0, 2, 1, 3]]) / 2).min()
    assert (least > -1e-9) == (Assumption.CONVEX in problem.assumptions)
    assert (curvatures.min() > -1e-9) == (Assumption.EACH_CONVEX in problem.assumptions)
    assert max(least, 0) >= problem.constants[sym.sigma] - 1e-9
    smooth = ((changes**2).sum(-1) / lengths).max() <= problem.constants[sym.L] ** 2 + 1e-9
    assert smooth == (Assumption.SMOOTH in problem.assumptions)
