"""Each false argument here would be accepted if one of the checker's tests were missing."""

from dataclasses import replace

import pytest
from sympy import Function, Ge, I, Integer, Le, Piecewise, Symbol, log, pi, sqrt

from boundkit.algorithms import GD, SGD
from boundkit.api.papers import BUILT_IN
from boundkit.papers.sharp.notation import kappa
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import anchor_facts, facts, lemmas, sgd_facts
from boundkit.theory.proofs.algebra import Claim, defined, norm2, t
from boundkit.theory.proofs.checker import Checker, Rejected, check
from boundkit.theory.proofs.facts import F
from boundkit.theory.proofs.steps import (
    REST,
    At,
    AtLeast,
    AtMost,
    Combine,
    Condition,
    Induction,
    Root,
    Schwarz,
    Square,
    Suppose,
    Tangent,
    Unfold,
    Unsquare,
    Use,
    conclude,
    evident,
    induction,
)
from boundkit.theory.statement import Definition, Recurrence, Statement
from boundkit.theory.symbols import L, T, d, eta, n, risk_start, sigma, stability

STATEMENTS = BUILT_IN.statements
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
        (Unsquare(TRUE, 0, -1), "negative"),
        (Unsquare(TRUE, 2, 1), "not about their squares"),
        (Tangent(0, sqrt(1 - n)), "undefined"),
        (Condition(Claim(eta, "<", 1 / L)), "lacks"),
        (Condition(Claim(eta, "<=", 1 / (2 * L))), "lacks"),
        (replace(facts.diagonals, claim=FALSE), "not a listed fact"),
        (facts.lipschitz, "lacks an assumption"),
        (sgd_facts.sgd_update, "another algorithm"),
        (lemmas.gradient_step, "another algorithm"),
        (anchor_facts.BEST.variance, "proviso"),
        (anchor_facts.noise_centred, "proviso"),
        (Use(anchor_facts.noise_centred, {sym.mu: L}), "own parameters"),
        (Use(facts.convex, {sigma: L}), "own parameters"),
        (Square(I * facts.a), "undefined"),
        (Square(sqrt(1 - n) * facts.a), "undefined"),
        (Square(sqrt(1 - n)), "undefined"),
        (Square(facts.a + 1), "linear combination"),
        (Schwarz(sqrt(1 - n) * facts.a, sqrt(1 - n) * facts.a), "undefined"),
        (Combine("x", FALSE, {TRUE: 0.5}), "Rational"),
        (Combine("x", FALSE, {S3: 1}), "not a step"),
        (Combine("x", FALSE, slack=REST), "negative"),
        (Induction("x", TRUE.claim, TRUE, TRUE, given=(Suppose(FALSE),)), "still open"),
        (At(Combine("x", SMALL_T, slack=-t, given=(Suppose(SMALL_T),)), T), "still open"),
        (At(facts.convex, -1), "not a time"),
        (At(facts.convex, t - 1), "not a time"),
        (At(facts.convex, T / 2), "not a time"),
        (At(facts.convex, sym.j), "undefined"),
        (Unfold(sym.opt_T, -1), "not a time"),
        (At(Suppose(SMALL_T), t + 1), "still open"),
        (Unfold(sym.B), "does not define"),
        (Unfold(kappa), "undefined"),
        (Unfold(sym.v_T, t + 1), "undefined"),
        (Unfold(sym.v_T, t), "unfolds at"),
        (evident("x", Claim(0, "<=", defined(kappa))), "negative"),
        (AtMost(sym.risk_T, Integer(0)), "not a term"),
        (AtMost(sym.H, L * sym.radius**2 / 2), "not a term"),
        (AtLeast("x", 0, sym.risk_T, (evident("x", Claim(0, "<=", risk_start)),)), "no case"),
        (AtLeast("x", 0, sym.risk_T, (), time=t - 1), "not a time"),
        (Induction("x", SMALL_T, evident("x", SMALL_T.at(0)), SUPPOSED_FALSE), "something else"),
        (Induction("x", SMALL_T, evident("x", SMALL_T.at(0)), Suppose(SMALL_T)), "wrong step"),
        (Induction("x", FALSE, TRUE, Suppose(FALSE)), "wrong base"),
        (Induction("x", FALSE, Suppose(FALSE), Suppose(FALSE)), "wrong base"),
        (
            induction("x", Claim(F, "<=", risk_start), base={facts.start_bound: 1}, step={}),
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


def test_a_root_keeps_the_hypotheses_of_its_square():
    assert Checker(S3).show(Unsquare(Suppose(FALSE), 1, 0)).open == {FALSE}


def test_the_tangent_lies_below_the_exponential():
    margin = Checker(S3).show(Tangent(L, -sigma)).claim.margin
    values = [margin.subs({L: x, sigma: y}) for x in (0, 0.1, 3) for y in (0, 0.1, 3)]
    assert values[0] == 0 and min(values[1:]) > 0


def test_a_lemma_among_the_facts_must_apply_a_proved_one(monkeypatch):
    fact = facts.risk_self_bounding
    false = replace(fact.claim.lemma, right=fact.claim.lemma.right / 2)
    for claim in Claim(fact.claim.left, "<=", fact.claim.right), replace(fact.claim, lemma=false):
        cited = replace(fact, claim=claim)
        monkeypatch.setattr("boundkit.theory.proofs.checker.FACTS", (cited, *lemmas.FACTS))
        with pytest.raises(Rejected, match=r"proved lemma|identity"):
            Checker(S3).show(cited)


def test_a_certificate_must_end_in_its_statement():
    with pytest.raises(Rejected, match="last step"):
        check(S3, TRUE)


def test_a_definition_is_unique_and_covers_every_case():
    with pytest.raises(Rejected, match="twice"):
        Checker(replace(S3, where=S3.where[:1] * 2))
    partial = Definition(sym.H, Piecewise((risk_start, sigma > 0)))
    step = AtLeast("x", 0, sym.H, (evident("x", Claim(0, "<=", risk_start)),))
    with pytest.raises(Rejected, match="exhaustive"):
        Checker(replace(S3, where=(partial,))).show(step)


def test_a_square_of_something_imaginary_is_no_slack():
    absurd = replace(STATEMENTS["sharp.estimation"], left=Integer(1), right=Integer(0))
    minus_one = (log(-sym.L) - log(sym.L)) ** 2 / pi**2
    with pytest.raises(Rejected):
        check(absurd, conclude({}, slack=minus_one))


def stated(left, right, **fields):
    return Statement("mine", "Mine", "mine", left, right, **fields)


def test_a_root_cannot_cancel_in_a_square():
    last = conclude(
        {At(Square(sqrt(1 - n) * facts.delta), T): 1 / (n - 1), facts.output_stability: 1},
        given=(ABOVE_ONE,),
    )
    with pytest.raises(Rejected, match=r"square: sqrt.* undefined"):
        check(stated(stability, 0), last)


ABOVEWHOLE = Symbol("whole", positive=True, integer=True)
ABOVE_ONE = Combine("x", Claim(1, "<", n), {facts.two_points: 1}, 1)
X, Y = Symbol("X", real=True), Symbol("Y", real=True)


@pytest.mark.parametrize("symbol", [sym.B, sym.v_T, X])
def test_a_recurrence_varies_with_time_whatever_its_name(symbol):
    """Were v(t + 1) the same as v(t), then v(t + 1) = v(t) + 1 would give 0 = 1."""
    statement = stated(stability, 0, where=(Recurrence(symbol, *map(Integer, (0, 0, 1, 1))),))
    grows = Unfold(symbol, t + 1, given=(Suppose(Claim(0, "<=", defined(symbol))),))
    with pytest.raises(Rejected, match="identity"):
        check(statement, conclude({grows: -stability}))


def test_a_definition_varies_with_time_if_it_uses_one_that_does():
    statement = stated(1, 0, where=(Definition(X, T), Definition(Y, X)))
    one_later = {Unfold(x, t + time): 1 - 2 * time for x in (X, Y) for time in (0, 1)}
    with pytest.raises(Rejected, match="identity"):
        check(statement, conclude(one_later))
    check(stated(Y, T, where=statement.where), conclude({Unfold(X, T): 1, Unfold(Y, T): 1}))


def test_a_constant_is_the_same_at_every_time_whatever_its_name():
    statement = stated(sym.opt_T, L, where=(Definition(sym.opt_T, L),))
    check(statement, conclude({Unfold(sym.opt_T, t + 3): 1}))


_MINUS = Symbol("sigma", negative=True)
_ONE = Integer(1)
WHOLE = Symbol("whole", positive=True, integer=True)


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        (stated(_MINUS, 0), "name sigma is taken"),
        (stated(0, Symbol("z", imaginary=True) ** 2), "declared real"),
        (stated(0, Symbol("z") ** 2), "declared real"),
        (stated(0, facts.best), "meaning in certificates"),
        (stated(0, 1, conditions=Le(t, 0, evaluate=False)), "meaning in certificates"),
        (stated(0, sym.discounted_risk_sum(3)), "function"),
        (stated(0, Function("mine", positive=True)(n)), "function"),
        (stated(0, 1, where=Definition(stability, 0)), "meaning already"),
        (stated(0, X**2, where=(Definition(X, Y), Definition(Y, 1))), "before it is defined"),
        (stated(0, X**2, where=Definition(X, sqrt(1 - n))), "definition of X.*undefined"),
        (stated(0, X**2, where=Definition(X, 1 / sigma)), "definition of X.*undefined"),
        (stated(0, 1, conditions=Ge(1 / sigma, L, evaluate=False)), "undefined"),
        (stated(0, 1 + (d - 1) / sigma).for_gradient_descent, "undefined"),
        # sympy has already turned sqrt(c^2) into c, which it takes to be positive.
        (stated(0, sqrt(sym.c**2) ** 2, where=Definition(sym.c, -1)), "declared sign"),
        (stated(0, sym.c, where=Definition(sym.c, -1)), "negative"),
        (stated(0, X**2, where=Recurrence(X, 2 * _ONE, _ONE, _ONE, _ONE)), "negative"),
        (stated(0, X**2, where=Recurrence(X, _ONE, 0 * L, _ONE, -L)), "negative"),
        (stated(0, X**2, where=Recurrence(X, 1 / T, _ONE, _ONE, _ONE)), "varies"),
        (stated(0, X**2, where=Recurrence(X, _ONE, _ONE, _ONE, sym.risk)), "measurement"),
        (stated(0, L + 1 / L, free=L), "only a parameter"),
        (stated(0, WHOLE + 1 / WHOLE, free=WHOLE), "any positive number"),
        (stated(0, 1, sound=False), "marked as false"),
    ],
)
def test_a_statement_that_may_not_mean_what_it_seems_to_is_rejected(statement, reason):
    with pytest.raises(Rejected, match=reason):
        check(statement, conclude({}, REST))


def test_a_condition_can_give_a_definition_its_value():
    where = Definition(X, 1 / sigma), Definition(sym.H, Piecewise((1 / (1 - L), L < 1), (0, True)))
    check(stated(0, X**2, where=where, conditions=sigma > 0), conclude({}, REST))


def test_the_sign_of_a_fraction_of_whole_numbers_is_not_guessed():
    """sympy by itself takes 2/(n d) - 1 to be positive, and so to be the root of its square."""
    excess = 2 / (n * d) - 1
    for last in conclude({Root(Square(excess)): 1}), conclude({}, abs(excess)):
        with pytest.raises(Rejected):
            check(stated(0, excess), last)


@pytest.mark.parametrize("algorithm", [GD(momentum=0.9), SGD(batch=2), GD(output="average")])
def test_no_fact_is_about_an_algorithm_with_other_parameters(algorithm):
    with pytest.raises(Rejected, match="another algorithm"):
        check(stated(2, n, algorithms=algorithm), conclude({facts.two_points: 1}))


def test_a_slip_in_writing_a_step_is_named_at_once():
    with pytest.raises(TypeError, match="tuple of steps"):
        conclude({}, given=TRUE)
    with pytest.raises(TypeError, match="dict"):
        conclude([TRUE])
    with pytest.raises(ValueError, match="relation"):
        Claim(0, ">", 1)
