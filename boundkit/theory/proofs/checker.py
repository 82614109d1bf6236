"""Accept a certificate only if each step follows and the last is the statement itself.

What a step shows holds for every t at which its open hypotheses do, and both its sides are then
real numbers. T is fixed.
"""

from dataclasses import dataclass, replace
from typing import Self

from sympy import Add, Expr, Id, Integer, S, Symbol, count_ops, exp, expand, factor, sqrt

from boundkit.theory import symbols as sym
from boundkit.theory.proofs import steps
from boundkit.theory.proofs.algebra import (
    Claim,
    Sign,
    components,
    defined,
    dot,
    is_count,
    may_stand_for,
    norm2,
    sign,
    t,
    undefined,
)
from boundkit.theory.proofs.identities import are_equal, cancels
from boundkit.theory.proofs.lemmas import Applied
from boundkit.theory.proofs.listed import FACTS
from boundkit.theory.proofs.reading import Known, Reading, Rejected, as_claim, require
from boundkit.theory.proofs.steps import Combine, Fact, Kind, Premise, Step, Use
from boundkit.theory.statement import Definition, Statement

Open = frozenset[Claim]
_CLOSED: Open = frozenset()
_ACCEPTED: dict[Statement, "Checker"] = {}


class _Located(Rejected):
    """Its message already names the step."""


@dataclass(frozen=True)
class Established:
    """A claim, and the hypotheses that it still rests on."""

    claim: Claim
    open: Open = _CLOSED


def check(statement: Statement, last: Combine | None = None) -> list[Premise]:
    """The steps that prove the statement, premises first. Raises `Rejected` otherwise.

    `last` is the last step, by default of its own `proof`. A statement's steps precede its use.
    """
    return accepted(statement).used if last is None else Checker(statement).prove(last).used


def accepted(statement: Statement, users: tuple[Statement, ...] = ()) -> "Checker":
    """The checker, once it has gone through the statement's proof. It does that only once."""
    if statement not in _ACCEPTED:
        require(statement not in users, "its proof is circular")
        _ACCEPTED[statement] = Checker(statement, users).prove(statement.certificate)
    return _ACCEPTED[statement]


def _rest(products: list[tuple[Expr, Expr]]) -> Expr:
    return -Add(*(x * y for x, y in products))


def _with_sign(rest: Expr, needed: Sign, known: Known) -> Expr:
    """As it is, expanded or factored: the first form that shows the sign, if one does."""
    forms = (rewrite(rest) for rewrite in (Id, expand, factor))
    return next(
        (x for x in forms if undefined(x, known) is None and sign(x, known) >= needed), rest
    )


class Checker:
    def __init__(self, statement: Statement, users: tuple[Statement, ...] = ()) -> None:
        self.shown: dict[Premise, Established] = {}
        self._statement, self._users, self._reading = statement, users, Reading(statement)
        self._used: list[Premise] = []
        self._given: dict[Claim, None] = {}  # the closed claims among any step's `given`

    def prove(self, last: Combine) -> Self:
        require(self._statement.sound, "the statement is marked as false")
        require(last is not None, "it has no proof")
        ends = isinstance(last, Combine) and last.claim is None
        require(ends, "the last step must be the statement: end with `conclude`")
        require(not self.show(last).open, "the statement: a hypothesis is still open")
        self._reading.require_values(self.signs)
        return self

    @property
    def used(self) -> list[Premise]:
        """Those so far, with those of the statements that they use; premises first."""
        return list(dict.fromkeys(self._used))

    @property
    def signs(self) -> Known:
        """What the conditions say, and what the steps so far were given."""
        return (*self._reading.conditions, *self._given, *(x.at(sym.T) for x in self._given))

    def show(self, step: Premise) -> Established:
        require(isinstance(step, Fact | Step), "{} is not a step", step)
        if step not in self.shown:
            try:
                given = [] if isinstance(step, Fact) else [self.show(x) for x in step.given]
                self._given |= {x.claim: None for x in given if not x.open}
                supposed = _CLOSED.union(*(x.open for x in given))
                own = self._derive(step, tuple(x.claim for x in given), supposed)
            except _Located:
                raise
            except Rejected as error:
                raise _Located(f"{steps.describe(step)}: {error}") from error
            self.shown[step] = Established(own.claim, own.open | supposed)
            self._used.append(step)
        return self.shown[step]

    def _derive(self, step: Premise, known: Known, supposed: Open) -> Established:
        reading = self._reading
        match step:
            case Fact():
                return Established(self._fact(step, Use(step), known))
            case Use(source=Fact() as fact):
                return Established(self._fact(fact, step, known))
            case Use(source=Statement() as source):
                require(not supposed, "a hypothesis is still open")
                return Established(self._cited(source, step, known))
            case steps.Condition():
                claim = reading.claim(step.claim, known)
                require(any(x.gives(claim) for x in reading.conditions), "the statement lacks it")
                return Established(claim)
            case steps.Unfold():
                return Established(self._unfold(step, known))
            case steps.AtMost():
                claim = reading.claim(Claim(defined(step.symbol), "<=", step.branch), known)
                for _, terms in reading.cases(step.symbol, known):
                    found = any(are_equal(term, claim.right) for term in terms)
                    require(found, "it is not a term of a minimum")
                return Established(claim)
            case steps.AtLeast():
                return self._at_least(step, known)
            case steps.Suppose():
                claim = reading.claim(step.claim, known)
                return Established(claim, frozenset([claim]))
            case steps.Square() if getattr(step.value, "is_commutative", True):
                return Established(Claim(0, "<=", reading.value(step.value, known) ** 2))
            case steps.Square():
                self._require_vectors(known, step.value)
                return Established(Claim(0, "<=", reading.read(norm2(step.value))))
            case steps.Schwarz():
                self._require_vectors(known, step.u, step.v)
                product = sqrt(norm2(step.u)) * sqrt(norm2(step.v))
                return Established(reading.read_claim(Claim(dot(step.u, step.v), "<=", product)))
            case steps.Root():
                before = self.show(step.premise)
                x, y = before.claim.left, before.claim.right
                require(sign(x, known), "the smaller side may be negative")
                return Established(Claim(sqrt(x), "<=", sqrt(y)), before.open)
            case steps.Unsquare():
                before = self.show(step.premise)
                claim = reading.claim(Claim(step.x, "<=", step.y), known)
                squares = Claim(claim.left**2, "<=", claim.right**2)
                require(before.claim.gives(squares), "the premise is not about their squares")
                require(sign(claim.right, known), "the larger side may be negative")
                return Established(claim, before.open)
            case steps.Tangent():
                x, y = (reading.value(point, known) for point in (step.x, step.y))
                return Established(Claim(exp(x) * (1 + y - x), "<=", exp(y)))
            case steps.At():
                before = self.show(step.premise)
                require(not before.open, "a hypothesis is still open")
                return Established(before.claim.at(self._time(step.time)))
            case Combine():
                return self._combine(step, known)
            case steps.Induction():
                claim = reading.claim(step.claim, known)
                base, further = self.show(step.base), self.show(step.step)
                require(not supposed, "a hypothesis is still open")
                require(base.claim.gives(claim.at(0)) and not base.open, "wrong base")
                require(further.claim.gives(claim.at(t + 1)), "wrong step")
                require(further.open <= {claim}, "the step supposes something else")
                return Established(claim)
        raise Rejected("it is not a step")

    def _combine(self, step: Combine, known: Known) -> Established:
        reading, statement = self._reading, self._statement
        claim = reading.claim(step.claim or Claim(statement.left, "<=", statement.right), known)
        require(claim.relation != "==", "only inequalities are combined")
        products, signs, hypotheses = [(S.NegativeOne, claim.margin)], [], _CLOSED
        for premise, weight in step.by.items():
            used, multiplier = self.show(premise), reading.value(weight, known)
            if used.claim.relation != "==":
                most = Sign.POSITIVE if used.claim.relation == "<" else Sign.NONNEGATIVE
                signs.append(min(sign(multiplier, known), most))
                require(signs[-1], "the multiplier {} may be negative", multiplier)
            products.append((multiplier, used.claim.margin))
            hypotheses |= used.open
        strict = claim.relation == "<" and Sign.POSITIVE not in signs
        slack = step.slack
        if slack == steps.REST:
            slack = _with_sign(
                _rest(products), Sign.POSITIVE if strict else Sign.NONNEGATIVE, known
            )
        slack = reading.value(slack, known)
        signs.append(sign(slack, known))
        require(signs[-1], "the slack {} may be negative", slack)
        require(not strict or signs[-1] is Sign.POSITIVE, "it is not strict")
        if not cancels((*products, (S.One, slack))):
            left_over = _rest(products) - slack
            short = f": {expand(left_over)!s:.200} is left" if count_ops(left_over) < 30 else ""
            raise Rejected(f"the identity does not hold{short}")
        return Established(claim, hypotheses)

    def _fact(self, fact: Fact, step: Use, known: Known) -> Claim:
        require(fact in FACTS, "it is not a listed fact")
        if fact.kind is Kind.LEMMA:
            if not isinstance(fact.claim, Applied):
                raise Rejected("it does not apply a proved lemma")
            self._used += accepted(fact.claim.lemma).used
        return self._instance(step, fact.claim, fact.provided, set(), known)

    def _cited(self, source: Statement, step: Use, known: Known) -> Claim:
        try:
            other = accepted(source, (*self._users, self._statement))
        except Rejected as error:
            raise Rejected(f"it is not proved ({error})") from error
        self._used += other.used
        own = set(source.symbols - sym.GIVEN - {part.symbol for part in source.where})
        fixed = own & {*step.choose, *self._reading.where}
        for part in source.where:
            require(
                part in self._statement.where, "the statement must define {} alike", part.symbol
            )
            require(not part.uses & fixed, "the definition of {} uses a chosen value", part.symbol)
        # The signs that its proof shows hold here too, unless they are about other values.
        others = (*step.choose, *self._reading.where)
        self._given |= {
            self._reading.read_claim(x): None for x in other.signs if not x.has(*others)
        }
        claim = Claim(source.left, "<=", source.right)
        return self._instance(step, claim, tuple(map(as_claim, source.conditions)), own, known)

    def _instance(
        self, step: Use, claim: Claim, provided: Known, parameters: set[Symbol], known: Known
    ) -> Claim:
        """The claim of a fact or of a proved statement, at the chosen values of its parameters."""
        reading, known = self._reading, known + self._reading.conditions
        if reason := reading.misfit(step.source):
            raise Rejected(reason)
        require(step.choose.keys() <= parameters, "only its own parameters can be chosen")
        values = {x: reading.value(step.choose.get(x, x), known) for x in parameters}
        for symbol, value in values.items():
            require(
                may_stand_for(value, symbol, known), "{} may not have its declared sign", symbol
            )
        values |= {x: defined(x, sym.T) for x in reading.where.keys() - parameters}
        for proviso in provided:
            wanted = reading.claim(proviso.replace(values), known)
            needed = {"<": Sign.POSITIVE, "<=": Sign.NONNEGATIVE}.get(wanted.relation)
            shown = any(x.gives(wanted) for x in known)
            shown = shown or (needed is not None and sign(wanted.margin, known) >= needed)
            require(shown, "its proviso {} is not shown", proviso)
        return reading.read_claim(claim.replace(values))  # it has a value wherever it holds

    def _unfold(self, step: steps.Unfold, known: Known) -> Claim:
        reading, time = self._reading, self._time(step.time)
        part = reading.definition(step.symbol)
        if isinstance(part, Definition):
            value = reading.value(part.expression, known, time)
        elif time == 0:
            value = Integer(0)
        else:
            require(time == t + 1, "a recurrence unfolds at 0 and at t + 1")
            plain = replace(
                part.mapped(lambda x: reading.value(x, known, t)), symbol=defined(part.symbol)
            )
            signs = sign(plain.symbol, known) and sign(plain.drive, known)
            require(signs, "a root of the recurrence may be undefined")
            value = plain.successor.xreplace({sym.rho_T: sqrt(plain.drive)})
        return Claim(reading.read(defined(step.symbol, time)), "==", value)

    def _at_least(self, step: steps.AtLeast, known: Known) -> Established:
        time = self._time(step.time)
        written = Claim(step.lower, "<" if step.strict else "<=", defined(step.symbol, time))
        claim, cases = self._reading.claim(written, known), list(map(self.show, step.cases))
        hypotheses = _CLOSED
        for condition, terms in self._reading.cases(step.symbol, known, time):
            for term in terms:
                found = [x for x in cases if x.claim.gives(replace(claim, right=term))]
                require(found, "no case covers {}", term)
                hypotheses |= found[0].open - set(condition)
        return Established(claim, hypotheses)

    def _time(self, written: Expr) -> Expr:
        time = self._reading.value(written, ())
        require(is_count(time) and time.free_symbols <= {t, sym.T}, "not a time")
        return time

    def _require_vectors(self, known: Known, *vectors: Expr) -> None:
        """Before any is squared, which would hide an imaginary coefficient."""
        try:
            coefficients = [weight for u in vectors for _, weight in components(u)]
        except TypeError as error:
            raise Rejected(str(error)) from error
        for weight in coefficients:
            self._reading.value(weight, known)
