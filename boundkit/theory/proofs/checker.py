"""Accept a certificate only if each step follows and the last is the statement itself."""

from collections.abc import Iterator
from dataclasses import dataclass

from sympy import Expr, Indexed, Integer, Min, Piecewise, Symbol, sqrt, true
from sympy.core.relational import Relational

from boundkit.algorithms import GD
from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.proofs import steps
from boundkit.theory.proofs.algebra import (
    Claim,
    Sign,
    defined,
    dot,
    is_defined,
    is_zero,
    norm2,
    sign,
    t,
)
from boundkit.theory.proofs.facts import FACTS
from boundkit.theory.proofs.steps import Combine, Fact, Premise
from boundkit.theory.statement import Definition, Recurrence, Statement, Steps

_ONE_BLOCK = Definition(sym.d, Integer(1))


class Rejected(Exception):
    """A step does not follow; the message says which, and why."""


@dataclass(frozen=True)
class Shown:
    """A claim, and the hypotheses that it still rests on."""

    claim: Claim
    open: frozenset[Claim] = frozenset()


def check(statement: Statement, last: Combine) -> list[Premise]:
    """The steps that prove the statement, premises first. Raises `Rejected` otherwise."""
    checker = Checker(statement)
    _require(last.claim is None, last, "the last step must be the statement")
    _require(not checker.show(last).open, last, "a hypothesis is still open")
    return list(checker.shown)


class Checker:
    def __init__(self, statement: Statement) -> None:
        self.shown: dict[Premise, Shown] = {}
        self._statement = statement
        self._one_block = statement.algorithms == (GD(),) and (statement.where[:1] == (_ONE_BLOCK,))
        self._where = statement.where[1:] if self._one_block else statement.where
        self._order = [part.symbol for part in self._where]
        if len(set(self._order)) < len(self._order):
            raise Rejected("the statement defines a symbol twice")

    def show(self, step: Premise) -> Shown:
        if step not in self.shown:
            given = [] if isinstance(step, Fact) else [self.show(x) for x in step.given]
            known = tuple(x.claim for x in given)
            claim, hypotheses = self._derive(step, known)
            self.shown[step] = Shown(claim, hypotheses.union(*(x.open for x in given)))
        return self.shown[step]

    def _derive(self, step: Premise, known: tuple[Claim, ...]) -> tuple[Claim, frozenset[Claim]]:
        hypotheses: frozenset[Claim] = frozenset()
        match step:
            case Fact():
                claim = self._fact(step, known)
            case steps.Cite():
                claim = self._fact(step.fact, known)
            case steps.Condition():
                claim = self._claim(step.claim)
                stated = [self._relation(x) for x in self._statement.conditions]
                _require(any(x.gives(claim) for x in stated), step, "the statement lacks it")
            case steps.Unfold():
                claim = self._unfold(step)
            case steps.AtMost():
                claim = Claim(defined(step.symbol), "<=", self._special(step.branch))
                (_, terms), *other_cases = self._cases(step, known)
                found = any(is_zero(term - claim.right) for term in terms)
                _require(found and not other_cases, step, "it is not a term of a minimum")
            case steps.AtLeast():
                claim, hypotheses = self._at_least(step, known)
            case steps.Suppose():
                claim = self._claim(step.claim)
                hypotheses = frozenset([claim])
            case steps.Square():
                claim = self._claim(Claim(0, "<=", norm2(step.vector)))
            case steps.Schwarz():
                product = sqrt(norm2(step.u)) * sqrt(norm2(step.v))
                claim = self._claim(Claim(dot(step.u, step.v), "<=", product))
            case steps.Root():
                before = self.show(step.premise)
                x, y = before.claim.left, before.claim.right
                _require(sign(x, known), step, "the smaller side may be negative")
                claim, hypotheses = Claim(sqrt(x), "<=", sqrt(y)), before.open
            case steps.At():
                before, time = self.show(step.premise), Integer(0) + step.time
                _require(time.is_integer and time.is_nonnegative, step, "not a time")
                _require(time.free_symbols <= {t, sym.T}, step, "not a time")
                _require(not before.open, step, "a hypothesis is still open")
                return before.claim.at(time), hypotheses
            case Combine():
                claim, hypotheses = self._combine(step, known)
            case steps.Induction():
                claim = self._claim(step.claim)
                base, further = self.show(step.base), self.show(step.step)
                _require(base.claim.gives(claim.at(0)) and not base.open, step, "wrong base")
                _require(further.claim.gives(claim.at(t + 1)), step, "wrong step")
                _require(further.open <= {claim}, step, "the step supposes something else")
            case _:
                raise Rejected(f"{step!r} is not a step")
        _require_defined(step, known, claim.left, claim.right)
        return claim, hypotheses

    def _combine(self, step: Combine, known: tuple[Claim, ...]) -> tuple[Claim, frozenset[Claim]]:
        if step.claim is None:
            left, right = (self._read(x) for x in (self._statement.left, self._statement.right))
            claim = Claim(left, "<=", right)
        else:
            claim = self._claim(step.claim)
        total = self._special(step.slack)
        _require_defined(step, known, total)
        signs, hypotheses = [sign(total, known)], frozenset[Claim]()
        for premise, weight in step.by.items():
            used, multiplier = self.show(premise), self._special(weight)
            _require_defined(step, known, multiplier)
            if used.claim.relation != "==":
                ceiling = Sign.POSITIVE if used.claim.relation == "<" else Sign.NONNEGATIVE
                signs.append(min(sign(multiplier, known), ceiling))
            total += multiplier * used.claim.margin
            hypotheses |= used.open
        _require(claim.relation != "==", step, "only inequalities are combined")
        _require(min(signs) > Sign.UNKNOWN, step, "a multiplier or the slack may be negative")
        _require(claim.relation == "<=" or Sign.POSITIVE in signs, step, "it is not strict")
        _require(is_zero(claim.margin - total), step, "the identity does not hold")
        return claim, hypotheses

    def _fact(self, fact: Fact, known: tuple[Claim, ...]) -> Claim:
        statement = self._statement
        assumed, about = set(statement.assumptions), set(statement.algorithms)
        if assumed & {Assumption.STRONGLY_CONVEX, Assumption.EACH_CONVEX}:
            assumed.add(Assumption.CONVEX)
        fits = about <= set(fact.algorithms) and bool(about) == bool(fact.algorithms)
        if GD() in about and fact.claim.margin.has(sym.d):
            fits = fits and self._one_block
        _require(fact in FACTS, fact, "it is not a listed fact")
        _require(set(fact.assumptions) <= assumed, fact, "the statement lacks an assumption")
        _require(fits, fact, "it is about another algorithm")
        any_steps = statement.steps is Steps.ANY
        _require(not (fact.nonincreasing_steps and any_steps), fact, "the steps may increase")
        for proviso in map(self._claim, fact.provided):
            _require(any(x.gives(proviso) for x in known), fact, "a proviso is not shown")
        return self._claim(fact.claim)

    def _unfold(self, step: steps.Unfold) -> Claim:
        part, time = self._definition(step, step.symbol), step.time
        if isinstance(part, Definition):
            _require(time in (t, sym.T), step, "not a time")
            value = self._read(part.expression, time, part.symbol)
        elif time == 0:
            value = Integer(0)
        else:
            _require(time == t + 1, step, "a recurrence unfolds at 0 and at t + 1")
            successor = part.successor.xreplace({sym.rho_T: sqrt(part.drive)})
            value = self._read(successor, t, part.symbol).xreplace(
                {part.symbol: defined(part.symbol)}
            )
        return Claim(defined(step.symbol, time), "==", value)

    def _at_least(
        self, step: steps.AtLeast, known: tuple[Claim, ...]
    ) -> tuple[Claim, frozenset[Claim]]:
        claim = Claim(self._special(step.floor), "<" if step.strict else "<=", defined(step.symbol))
        cases, hypotheses = [self.show(case) for case in step.cases], frozenset[Claim]()
        for condition, terms in self._cases(step, known):
            for term in terms:
                wanted = Claim(claim.left, claim.relation, term)
                found = [case for case in cases if case.claim.gives(wanted)]
                _require(found, step, f"no case covers {term}")
                hypotheses |= found[0].open - {condition}
        return claim, hypotheses

    def _cases(
        self, step: steps.AtMost | steps.AtLeast, known: tuple[Claim, ...]
    ) -> Iterator[tuple[Claim | None, list[Expr]]]:
        """Each case of a definition: its condition, if any, and the terms whose least it is."""
        part = self._definition(step, step.symbol)
        if isinstance(part, Recurrence):
            raise Rejected(f"{step.symbol} is a recurrence")
        whole = part.expression
        cases = whole.args if isinstance(whole, Piecewise) else [(whole, true)]
        _require(cases[-1][1] is true, step, "the cases are not exhaustive")
        for value, condition in cases:
            written = value.args if isinstance(value, Min) else [value]
            terms = [self._read(term, t, part.symbol) for term in written]
            _require_defined(step, known, *terms)
            yield None if condition is true else self._relation(condition, part.symbol), terms

    def _definition(self, step: Premise, symbol: Symbol) -> Definition | Recurrence:
        _require(symbol in self._order, step, f"the statement does not define {symbol}")
        return self._where[self._order.index(symbol)]

    def _read(self, expression: Expr, time: Expr = sym.T, inside: Symbol | None = None) -> Expr:
        """An expression of the statement; `inside` a definition, only earlier ones are seen."""
        earlier = self._order if inside is None else self._order[: self._order.index(inside)]
        if inside is not None and not defined(inside).has(t):
            time = sym.T
        names = {symbol: defined(symbol, time) for symbol in earlier}
        return self._special(expression.xreplace(names | {sym.T: time}))

    def _relation(self, relation: Relational, inside: Symbol | None = None) -> Claim:
        if relation.rel_op not in ("<", "<=", ">", ">="):
            raise Rejected(f"the condition {relation} is not an inequality")
        sides = [x if inside is None else self._read(x, t, inside) for x in relation.args]
        small, large = sides if "<" in relation.rel_op else reversed(sides)
        return self._claim(Claim(small, "<=" if "=" in relation.rel_op else "<", large))

    def _claim(self, claim: Claim) -> Claim:
        return Claim(self._special(claim.left), claim.relation, self._special(claim.right))

    def _special(self, value: Expr) -> Expr:
        """A constant step is a special schedule, and gradient descent is RCD with one block."""
        expression = Integer(0) + value
        values = {sym.d: Integer(1)} if self._one_block else {}
        if self._statement.steps is Steps.CONSTANT:
            values |= {x: sym.eta for x in expression.atoms(Indexed) if x.base == sym.step}
            values[sym.eta_max] = sym.eta
        return expression.xreplace(values)


def _require_defined(step: Premise, known: tuple[Claim, ...], *expressions: Expr) -> None:
    for expression in expressions:
        _require(is_defined(expression, known), step, "a denominator or root may be undefined")


def _require(test: object, step: Premise, reason: str) -> None:
    if not test:
        raise Rejected(f"{steps.describe(step)}: {reason}")
