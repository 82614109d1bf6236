"""Each false argument here would be accepted if one of the checker's tests were missing."""

from dataclasses import replace

import pytest
from sympy import Integer, Piecewise, log, pi

from boundkit.theory import symbols as sym
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.proofs import facts
from boundkit.theory.proofs.algebra import Claim, defined, norm2, t
from boundkit.theory.proofs.checker import Checker, Rejected, check
from boundkit.theory.proofs.facts import F
from boundkit.theory.proofs.steps import (
    At,
    AtLeast,
    AtMost,
    Cite,
    Combine,
    Condition,
    Induction,
    Root,
    Square,
    Suppose,
    Unfold,
    conclude,
    evident,
    induction,
)
from boundkit.theory.statement import Definition
from boundkit.theory.symbols import L, T, eta, n, risk_start, sigma

S3 = STATEMENTS["sharp.stability"]
TRUE = evident("true", Claim(0, "<=", 1))
FALSE = Claim(1, "<=", 0)
SMALL_T = Claim(t, "<=", 0)
SUPPOSED_FALSE = Combine("from a false hypothesis", SMALL_T.at(t + 1), {Suppose(FALSE): t + 1})


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        (Combine("x", FALSE), "identity"),
        (Combine("x", FALSE, slack=-1), "negative"),
        (Combine("x", FALSE, {TRUE: -1}), "negative"),
        (Combine("x", Claim(n, "<=", 5), {TRUE: 5 - n}), "negative"),
        (Combine("x", Claim(0, "==", 1), {TRUE: 1}), "only inequalities"),
        (evident("x", Claim(0, "<", sigma)), "strict"),
        (Combine("x", Claim(2, "<", n), {facts.two_points: 1}), "strict"),
        (Combine("x", Claim(facts.pull, "<=", 0), {facts.stationary: 1 / sigma}), "undefined"),
        (Square(facts.a / sigma), "undefined"),
        (Root(evident("x", Claim(-1, "<=", 1))), "negative"),
        (Condition(Claim(eta, "<", 1 / L)), "lacks"),
        (Condition(Claim(eta, "<=", 1 / (2 * L))), "lacks"),
        (replace(facts.efron_stein, claim=FALSE), "not a listed fact"),
        (facts.lipschitz, "lacks an assumption"),
        (facts.sgd_update, "another algorithm"),
        (facts.gradient_step, "another algorithm"),
        (facts.interpolation, "proviso"),
        (Cite(facts.interpolation, given=(AtMost(sym.s, facts.shared_sigma),)), "proviso"),
        (At(facts.convex, -1), "not a time"),
        (At(facts.convex, t - 1), "not a time"),
        (At(facts.convex, T / 2), "not a time"),
        (At(facts.convex, sym.j), "not a time"),
        (Unfold(sym.opt_T, -1), "not a time"),
        (At(Suppose(SMALL_T), t + 1), "still open"),
        (Unfold(sym.B), "does not define"),
        (Unfold(sym.mu), "undefined"),
        (Unfold(sym.v_T, t + 1), "undefined"),
        (Unfold(sym.v_T, t), "unfolds at"),
        (evident("x", Claim(0, "<=", defined(sym.c))), "negative"),
        (AtMost(sym.s, Integer(0)), "not a term"),
        (AtMost(sym.H, L * sym.radius**2 / 2), "not a term"),
        (AtLeast("x", 0, sym.risk_T, (evident("x", Claim(0, "<=", risk_start)),)), "no case"),
        (Induction("x", SMALL_T, evident("x", SMALL_T.at(0)), SUPPOSED_FALSE), "something else"),
        (Induction("x", SMALL_T, evident("x", SMALL_T.at(0)), Suppose(SMALL_T)), "wrong step"),
        (Induction("x", FALSE, TRUE, Suppose(FALSE)), "wrong base"),
        (Induction("x", FALSE, Suppose(FALSE), Suppose(FALSE)), "wrong base"),
        (
            induction("x", Claim(F, "<=", risk_start), base={facts.start_ceiling: 1}, step={}),
            "ident",
        ),
        (induction("x", Claim(norm2(facts.x), "<=", 0), base={}, step={}), "identity"),
    ],
)
def test_a_faulty_step_is_rejected(step, reason):
    with pytest.raises(Rejected, match=reason):
        Checker(S3).show(step)


def test_a_certificate_cannot_suppose_its_statement():
    goal = Suppose(Claim(sym.stability, "<=", defined(sym.v_T, T)))
    with pytest.raises(Rejected, match="still open"):
        check(S3, conclude({goal: 1}))


def test_a_hypothesis_that_only_shows_a_sign_stays_open():
    statement = replace(S3, left=n, right=Integer(5))
    with pytest.raises(Rejected, match="still open"):
        check(statement, conclude({}, 5 - n, given=(Suppose(Claim(n, "<=", 5)),)))


def test_a_case_closes_only_its_own_condition():
    """0 < H is false, though the terms of H are positive under these hypotheses."""
    signs = tuple(Suppose(Claim(0, "<", x)) for x in (sigma, risk_start, sym.radius))
    terms = [term for value, _ in S3.where[0].expression.args for term in value.args]
    cases = tuple(evident("x", Claim(0, "<", term), *signs) for term in terms)
    assert len(Checker(S3).show(AtLeast("x", 0, sym.H, cases, strict=True)).open) == 3


def test_a_certificate_must_end_in_its_statement():
    with pytest.raises(Rejected, match="last step"):
        check(S3, TRUE)


def test_a_definition_is_unique_and_covers_every_case():
    with pytest.raises(Rejected, match="twice"):
        Checker(replace(S3, where=S3.where * 2))
    partial = Definition(sym.H, Piecewise((risk_start, sigma > 0)))
    step = AtLeast("x", 0, sym.H, (evident("x", Claim(0, "<=", risk_start)),))
    with pytest.raises(Rejected, match="exhaustive"):
        Checker(replace(S3, where=(partial,))).show(step)


def test_a_square_of_something_imaginary_is_no_slack():
    absurd = replace(STATEMENTS["sharp.estimation"], left=Integer(1), right=Integer(0))
    minus_one = (log(-sym.L) - log(sym.L)) ** 2 / pi**2
    with pytest.raises(Rejected):
        check(absurd, conclude({}, slack=minus_one))
