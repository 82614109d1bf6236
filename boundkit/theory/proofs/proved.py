"""When a statement is proved: its certificate covers every form in which it is evaluated."""

from collections.abc import Iterable
from dataclasses import replace

from sympy import Expr, Product, Sum, factor

from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.proofs.algebra import Sign, may_stand_for, sign
from boundkit.theory.proofs.checker import accepted
from boundkit.theory.proofs.identities import is_zero
from boundkit.theory.proofs.listed import FACTS
from boundkit.theory.proofs.reading import Known, Reading, Rejected, require, written
from boundkit.theory.proofs.steps import Fact, Premise, Use
from boundkit.theory.rewrites import with_constant_step
from boundkit.theory.start import RADIUS_CAP, TRIVIAL, TRIVIAL_LIPSCHITZ
from boundkit.theory.statement import Definition, Statement, Steps


def why_unproved(statement: Statement, forms: Iterable[Statement] = ()) -> str | None:
    """None if it is proved, together with these other forms of it."""
    try:
        prove(statement, forms)
    except Rejected as error:
        return str(error)
    return None


def prove(statement: Statement, forms: Iterable[Statement] = ()) -> dict[Statement, list[Premise]]:
    """The steps of the statement, and of each that `rate` evaluates with it; or `Rejected`."""
    proofs = {statement: _prove_one(statement)}
    gentle = [TRIVIAL_LIPSCHITZ] * (Assumption.LIPSCHITZ in statement.assumptions)
    start = (TRIVIAL, *gentle, RADIUS_CAP) if statement.left == sym.excess_risk else ()
    for other in (x for x in (*forms, *start) if x is not statement):
        try:
            proofs[other] = _prove_one(other)
        except Rejected as error:
            raise Rejected(f"{name_beside(statement, other)}: {error}") from error
    return proofs


def name_beside(statement: Statement, other: Statement) -> str:
    if other.id == statement.id:
        return f"its form for {' and '.join(x.title for x in other.algorithms)}"
    return other.source[:1].lower() + other.source[1:]


def facts_among(steps: list[Premise]) -> list[Fact]:
    sources = (step.source if isinstance(step, Use) else step for step in steps)
    return list(dict.fromkeys(x for x in sources if isinstance(x, Fact)))


def _prove_one(statement: Statement) -> list[Premise]:
    checker = accepted(statement)
    for default in statement.defaults:
        try:
            _require_default(statement, default, facts_among(checker.used))
        except Rejected as error:
            raise Rejected(f"the default of {default.symbol}: {error}") from error
    # With a schedule, its sums are added up step by step.
    if statement.schedule is None and written(statement).has(Sum):
        _require_closed_sums(statement, checker.signs)
    return checker.used


def _require_default(statement: Statement, default: Definition, cited: list[Fact]) -> None:
    """It is a valid value. For a constant of the problem, each fact stays a listed one with it."""
    symbol, chosen = default.symbol, {default.symbol: default.expression}
    if sym.L in default.uses:  # whoever gives L says that the loss is that smooth
        statement = replace(statement, assumptions=(*statement.assumptions, Assumption.SMOOTH))
    reading = Reading(statement)
    known = tuple(x for x in reading.conditions if not x.margin.has(symbol))
    value = reading.value(default.expression, known)
    require(may_stand_for(value, symbol, known), "it may not have its declared sign")
    if symbol in (sym.eta, sym.T):
        return  # any value of these is a run like another
    for condition in reading.conditions:
        margin = condition.margin.xreplace({symbol: value})
        fails = sign(-margin) is Sign.POSITIVE or (condition.relation == "<" and is_zero(margin))
        require(not fails, "it does not meet the conditions")
    touched = [fact for fact in cited if any(x.has(symbol) for x in (fact.claim, *fact.provided))]
    require(touched or symbol not in sym.GIVEN, "no fact says that it is valid")
    for fact in touched:
        wanted = fact.claim.replace(chosen), tuple(x.replace(chosen) for x in fact.provided)
        listed = [x for x in FACTS if (x.claim, x.provided) == wanted and not reading.misfit(x)]
        require(listed, "no fact says that it is valid ({})", fact.name)


def _require_closed_sums(statement: Statement, signs: Known) -> None:
    """With a constant step, each sum equals the closed form that is evaluated in its place."""
    reading = Reading(replace(statement, steps=Steps.CONSTANT))
    known = tuple(map(reading.read_claim, signs))
    for total in written(statement).atoms(Sum):
        closed = with_constant_step(total).xreplace({sym.risk_sum: _discounted(0)})
        for call in closed.atoms(sym.discounted_risk_sum):  # which sympy takes to be nonnegative
            keep = reading.read(1 - call.args[0])
            require(sign(keep, known) or sign(factor(keep), known), "{} may be negative", keep)
        closed = closed.replace(sym.discounted_risk_sum, _discounted)
        powers = total.replace(
            lambda x: x.is_Pow and isinstance(x.base, Product) and x.exp.is_Integer,
            lambda x: Product(x.base.function**x.exp, *x.base.limits),
        )
        require(is_zero(reading.read(closed - powers)), "the closed form of {} is not shown", total)


def _discounted(rate: Expr) -> Expr:
    memory = Product(1 - rate, (sym.k, sym.j + 1, sym.T)) if rate != 0 else 1
    return Sum(memory * sym.path_risk[sym.j], (sym.j, 1, sym.T))
