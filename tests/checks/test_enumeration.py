from dataclasses import replace

import numpy as np
import pytest

from boundkit.algorithms import GD, SGD
from boundkit.checks import enumeration
from boundkit.checks.outcomes import Outcomes, TwoPoints
from boundkit.theory import symbols as sym
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.proofs import facts


def divided(subject, by):
    return replace(subject, right=subject.right / by)


def test_everything_holds_but_the_printed_lemma_4():
    records = enumeration.enumeration_checks()
    failing = [(x["statement"], x["verdict"]) for x in records if x["verdict"] != "holds"]
    assert failing == [("lemma4.printed", "refuted")]


@pytest.mark.parametrize("fact", facts.FACTS, ids=lambda fact: fact.name)
def test_each_fact_holds_and_its_check_can_fail(fact):
    assert enumeration.holds(fact)
    spoiled = replace(fact.claim, left=fact.claim.left + 1)
    assert not enumeration.holds(replace(fact, claim=spoiled))


@pytest.mark.parametrize(
    ("fact", "by"),
    [
        (facts.efron_stein, 1.01),
        (facts.pair_self_bounding, 1.01),
        (facts.replaced_self_bounding, 1.01),
        (facts.replaced_jensen, 4),
        (facts.drawn[SGD()][2], 4),
    ],
)
def test_the_problems_come_close_to_the_inequalities(fact, by):
    assert not enumeration.holds(replace(fact, claim=divided(fact.claim, by)))


def test_a_false_fact_voids_the_certificates_that_cite_it(monkeypatch):
    monkeypatch.setattr(enumeration, "holds", lambda fact: fact is not facts.efron_stein)
    void = {x["statement"] for x in enumeration.enumeration_checks() if x["verdict"] != "holds"}
    assert "sharp.excess_risk" in void
    assert "theorem3.excess_risk" not in void


def test_lemma_1_fails_with_a_smaller_constant():
    assert enumeration.lipschitz_gap(divided(STATEMENTS["lemma1a"], 4))["verdict"] == "refuted"
    weaker = divided(STATEMENTS["lemma1c"], 100)
    assert enumeration.deviation_of_descent(weaker)["verdict"] == "refuted"


def test_the_interval_does_not_refute_a_larger_constant():
    larger = divided(STATEMENTS["lemma4.printed"], 0.5)
    assert enumeration.self_bounding_on_interval(larger)["verdict"] == "inconclusive"


@pytest.mark.parametrize("n", [2, 3, 4])
def test_outcomes_against_a_closed_form(n):
    """One full step on (w - z - z')^2 / 2 gives twice the mean of the points."""
    signs = np.array([-1.0, 1.0])
    problem = TwoPoints(np.ones((2, 2, 1)), signs[:, None] + signs, 0.5)
    values = Outcomes(problem, GD(), n, np.ones(1)).values()
    assert values[sym.stability] == pytest.approx(8 / n**2)
    assert values[sym.excess_risk] == pytest.approx(2 / n)
    assert values[sym.gap] == pytest.approx(4 / n)
