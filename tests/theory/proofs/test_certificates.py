from dataclasses import replace

import pytest
from sympy import Integer, Min, Piecewise, sqrt

from boundkit.algorithms import GD, RCD, SGD
from boundkit.api.papers import BUILT_IN
from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import Claim, Flaw, anchor_facts, dot, facts, norm2, sgd_facts
from boundkit.theory.proofs.checker import Checker, Rejected, check
from boundkit.theory.proofs.listed import FACTS
from boundkit.theory.proofs.proved import facts_among, why_unproved
from boundkit.theory.proofs.steps import REST, Combine
from boundkit.theory.start import RADIUS_CAP, TRIVIAL, TRIVIAL_LIPSCHITZ
from boundkit.theory.statement import Definition, Recurrence, Steps

STATEMENTS = BUILT_IN.statements | {x.id: x for x in (TRIVIAL, TRIVIAL_LIPSCHITZ, RADIUS_CAP)}
CERTIFICATES = {name: x.certificate for name, x in STATEMENTS.items() if x.proof}
FLAWS = {name: x.faulty_step for name, x in STATEMENTS.items() if x.flaw}

each_certificate = pytest.mark.parametrize("name", CERTIFICATES)


def accepted(statement, name=None):
    try:
        check(statement, CERTIFICATES[name or statement.id])
    except Rejected:
        return False
    return True


@each_certificate
def test_it_proves_its_statement(name):
    shown = check(STATEMENTS[name], CERTIFICATES[name])
    assert shown[-1] is CERTIFICATES[name]
    assert why_unproved(STATEMENTS[name], BUILT_IN.forms(STATEMENTS[name])) is None


def test_only_the_cited_and_the_faulty_statements_have_none():
    without = {name for name in STATEMENTS.keys() - CERTIFICATES if "assumption" not in name}
    false = {name for name, statement in STATEMENTS.items() if not statement.sound}
    assert without == false | {"lemma1c", "remark1.probability"}


def test_every_fact_is_used():
    assert {x for name in CERTIFICATES for x in facts_among(check(STATEMENTS[name]))} == set(FACTS)


@pytest.mark.parametrize("name", [f"{x}.excess_risk" for x in ("theorem3", "theorem4", "sharp")])
def test_it_proves_the_forms_that_the_calculator_derives(name):
    statement = STATEMENTS[name]
    for form in (statement, statement.for_gradient_descent):
        assert accepted(form)
        assert accepted(form.constant_step.at_best)


@each_certificate
def test_it_fails_for_its_statement_over_32(name):
    assert not accepted(replace(STATEMENTS[name], right=STATEMENTS[name].right / 32))


@each_certificate
def test_it_fails_for_another_power_or_left_side(name):
    statement = STATEMENTS[name]
    assert not accepted(replace(statement, left=statement.left + sym.risk_least))
    for symbol in (sym.n, sym.T, sym.L):
        assert not accepted(replace(statement, right=statement.right / symbol))


def halved(expression):
    """The expression with one of its terms halved, for each term of each minimum and case."""
    if not isinstance(expression, Min | Piecewise):
        yield expression / 2
        return
    for i, part in enumerate(expression.args):
        is_case = isinstance(expression, Piecewise)
        for changed in halved(part[0] if is_case else part):
            parts = list(expression.args)
            parts[i] = (changed, part[1]) if is_case else changed
            yield expression.func(*parts, evaluate=False)


# S5 and S6 reach these definitions through the very steps of S4, whose own case changes them.
SHARED = {
    f"{prefix}.excess_risk.{kind}": STATEMENTS[f"{prefix}.excess_risk"].where
    for prefix in ("sharp", "sharp.schedule", "gd")
    for kind in ("strong", "convex")
}


@pytest.mark.parametrize("name", [x for x in CERTIFICATES if STATEMENTS[x].where])
def test_it_fails_when_any_definition_changes(name):
    statement = STATEMENTS[name]
    for i, part in enumerate(statement.where):
        if part in SHARED.get(name, ()):
            continue
        if isinstance(part, Recurrence):
            fields = ("decay", "cross", "noise", "drive")
            changes = [replace(part, **{x: getattr(part, x) / 2}) for x in fields]
        else:
            changes = [Definition(part.symbol, x) for x in halved(part.expression)]
        for changed in changes:
            where = (*statement.where[:i], changed, *statement.where[i + 1 :])
            # SGD's strongly convex bound holds for every positive gamma, by the same steps.
            spare = part.symbol == sym.gamma
            assert accepted(replace(statement, where=where)) is spare, changed


@each_certificate
def test_it_needs_each_condition_and_assumption(name):
    statement = STATEMENTS[name]
    for dropped in statement.conditions:
        rest = tuple(x for x in statement.conditions if x != dropped)
        # The paper assumes sigma > 0 in (14), which also holds at sigma = 0.
        spare = name == "theorem4.stability" and dropped.lhs == sym.sigma
        assert accepted(replace(statement, conditions=rest)) is spare
    for dropped in statement.assumptions:
        rest = tuple(x for x in statement.assumptions if x != dropped)
        spare = dropped is Assumption.COORDINATE_SMOOTH and Assumption.SMOOTH in rest
        spare |= dropped is Assumption.POINTWISE and name.startswith("sgd.")
        # S5 names what Assumption 5 says of a sample of two points.
        spare |= dropped is Assumption.EACH_CONVEX and statement.source.startswith("S5")
        assert accepted(replace(statement, assumptions=rest)) is spare


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("sharp.excess_risk", {"algorithms": (SGD(),)}),
        ("sharp.excess_risk", {"algorithms": (GD(),)}),
        ("gd.excess_risk", {"algorithms": (RCD(),)}),
        ("gd.excess_risk", {"algorithms": (GD(), RCD())}),
        ("sgd.pointwise.stability", {"algorithms": (SGD(),)}),
        ("sharp.optimization", {"steps": Steps.NONINCREASING}),
        ("sgd.optimization", {"steps": Steps.ANY}),
        ("sharp.schedule.stability", {"steps": Steps.ANY}),
        ("lemma2.sum", {"steps": Steps.ANY}),
        ("theorem3.excess_risk", {"steps": Steps.ANY}),
        ("lemma1b", {"where": (Definition(sym.L, Integer(1)),)}),
    ],
)
def test_it_fails_for_other_algorithms_steps_or_meanings(name, change):
    assert not accepted(replace(STATEMENTS[name], **change))


def test_coordinate_smoothness_does_not_cover_gradient_descent():
    assert not accepted(STATEMENTS["lemma2.optimization"].for_gradient_descent)


def test_the_proximal_point_needs_its_weight_to_be_shown_positive():
    with pytest.raises(Rejected, match="proviso"):
        Checker(STATEMENTS["sharp.excess_risk.convex"]).show(anchor_facts.noise_centred)


def test_the_repairs_certificate_does_not_prove_printed_14():
    assert not accepted(STATEMENTS["theorem4.stability.printed"], "theorem4.stability")


def test_tampering_with_any_term_of_any_step_is_rejected():
    """A term that is 0 for one statement (eta_t <= eta_max, at a constant step) is left alone."""
    seen = set()
    for name, last in CERTIFICATES.items():
        checker = Checker(STATEMENTS[name])
        checker.show(last)
        for step in [x for x in checker.shown if isinstance(x, Combine) and x not in seen]:
            seen.add(step)
            rest = step.slack == REST  # which is whatever is left, and must show its sign
            tampered = [replace(step, slack=step.slack + 1)] * (not rest) + [
                replace(step, by={**step.by, premise: 0})
                for premise, weight in step.by.items()
                if weight * checker.shown[premise].claim.margin != 0
            ]
            for wrong in tampered:
                with pytest.raises(Rejected, match="negative" if rest else r"identity|strict"):
                    checker.show(wrong)
    assert len(seen) > 100


@pytest.mark.parametrize("name", FLAWS)
def test_each_faulty_step_has_a_counter_instance(name):
    assert FLAWS[name].is_confirmed()
    assert not STATEMENTS[name].follows


@pytest.mark.parametrize("name", FLAWS)
def test_a_counter_instance_must_meet_the_premises_and_break_the_conclusion(name):
    flaw = FLAWS[name]
    assert not replace(flaw, conclusion=flaw.premises[0]).is_confirmed()
    assert not replace(flaw, premises=(*flaw.premises, flaw.conclusion)).is_confirmed()


def test_a_counter_instance_must_respect_the_symbols_signs():
    flaw = Flaw("squaring", (), Claim(0, "<=", sym.gap * sym.L), {sym.gap: -1, sym.L: 1})
    assert flaw.is_confirmed()
    assert not replace(flaw, values={sym.gap: 1, sym.L: -1}).is_confirmed()


def test_the_lemmas_among_the_facts_are_the_proved_ones():
    values = {sym.change: sqrt(norm2(sgd_facts.a))}
    values |= {sym.alignment: dot(sgd_facts.delta, sgd_facts.a)}
    values |= {sym.gradient: sqrt(sgd_facts.noise), sym.value: facts.F}
    for name, fact in (
        ("lemma3.convex", sgd_facts.drawn_co_coercive),
        ("lemma4", sgd_facts.noise_self_bounding),
    ):
        lemma = Claim(STATEMENTS[name].left, "<=", STATEMENTS[name].right)
        assert lemma.replace(values).gives(fact.claim)
