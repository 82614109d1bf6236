"""One problem and one run, measured once, against any number of statements."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import sympy
from flint import arb, fmpq, fmpq_mat
from sympy.core.relational import Relational

from boundkit.calculator.arithmetic import BALL, formula
from boundkit.calculator.evaluate import scope, sides, unmet
from boundkit.checks.exact.ties import TIES
from boundkit.engine.exact import moments
from boundkit.engine.exact.arithmetic import precision
from boundkit.engine.exact.expectations import Expectations
from boundkit.engine.exact.moments import ExactRun
from boundkit.engine.exact.problem import Constant, QuadraticProblem
from boundkit.terms import Assumption, Quantity
from boundkit.theory import symbols as sym
from boundkit.theory.statement import Definition, Recurrence, Statement

CONSTANTS = (
    "n",
    "d",
    "T",
    "eta",
    "L",
    "L_coordinate",
    "G",
    "sigma",
    "risk_start",
    "risk_best",
    "radius",
)
QUANTITIES: tuple[Quantity, ...] = tuple(Quantity)
TYPED = {str(x): getattr(sym, x) for x in (*QUANTITIES, *CONSTANTS) if x != "L_coordinate"}

_RECURRENCE = 1.002  # the calculator's value of one is at most this times the true value
_PARTS = (Quantity.RISK, Quantity.EXCESS_RISK)


def is_measured(expression: sympy.Basic) -> bool:
    used = {symbol.name for symbol in expression.free_symbols}
    return bool(used & {*Quantity} or expression.has(sym.discounted_risk_sum, sym.path_risk))


@lru_cache(maxsize=1024)
def names(statement: Statement) -> frozenset[str]:
    """All that must be known to compare the two sides."""
    form = statement.constant_step.at_best
    needed = form.needed_for(form.left, form.right, *form.conditions, *domain(statement))
    return frozenset(symbol.name for symbol in needed)


@lru_cache(maxsize=1024)
def domain(statement: Statement) -> tuple[Relational, ...]:
    """What the measured quantities must certainly meet, for both sides to have a value."""
    form = statement.constant_step.at_best
    defined = (x.expression for x in form.where if isinstance(x, Definition))
    powers = sympy.Tuple(form.left, form.right, *defined).atoms(sympy.Pow)
    roots = [x.base for x in powers if not (x.exp.is_integer or x.base.is_nonnegative)]
    signs = (sympy.Ge(x, 0, evaluate=False) for x in roots if is_measured(x))
    return (*form.domain, *signs)


@lru_cache(maxsize=1024)
def for_conditions(statement: Statement) -> Statement:
    """With only the definitions that its conditions use, as the others may need a measurement."""
    form = statement.constant_step
    needed = sympy.Tuple(*form.conditions).free_symbols
    kept: list[Definition | Recurrence] = []
    for part in reversed(form.where):
        if part.symbol in needed:
            needed, kept = needed | part.uses, [part, *kept]
    return replace(form, left=0, right=0, where=tuple(kept))


def unsupported(statement: Statement) -> str | None:
    """Why exact expectations for quadratic losses cannot test the statement, if they cannot."""
    if not statement.algorithms:
        return "it is about a function, and not about a run"
    if reason := next(filter(None, map(moments.unsupported, statement.algorithms)), None):
        return reason
    if Assumption.LIPSCHITZ in statement.assumptions:
        return "no quadratic loss is Lipschitz"
    if statement.schedule is not None:
        return "the exact engine takes only a constant step"
    unknown = names(statement) - {*CONSTANTS, *QUANTITIES}
    unknown |= names(statement) & {"G", Quantity.STABILITY_L1, Quantity.UNIFORM_STABILITY}
    if unset := sorted(unknown & {x.name for x in (*statement.parameters, *statement.free)}):
        return f'{unset[0]} has no default; give it one, or set it in `where`, as "{unset[0]} = 1"'
    if unknown:
        return f"the exact engine has no value for {', '.join(sorted(unknown))}"
    form = statement.constant_step
    for default in form.defaults:
        if sympy.check_assumptions(default.expression, default.symbol) is False:
            return f"the value of {default.symbol} does not have its declared sign and kind"
    if is_measured(sympy.Tuple(*form.conditions, *form.needed_for(*form.conditions))):
        return "one of its conditions is on a measured quantity"
    return None


@dataclass(frozen=True)
class Sides:
    left: arb
    right: arb

    @property
    def defined(self) -> bool:
        return self.left.is_finite() and self.right.is_finite()

    @property
    def violated(self) -> bool:
        """For certain: a tie, or balls that overlap, is no violation."""
        return self.defined and self.left > self.right

    @property
    def ratio(self) -> float | None:
        """left / right, where the right side is certainly positive."""
        return float(self.left / self.right) if self.defined and self.right > 0 else None


def _enclosed(statement: Statement, values: dict[str, Any]) -> Sides:
    """With each recurrence as a ball. A side may fall as it grows, so an upper bound won't do."""
    form, known = scope(statement, values, BALL)
    for part in form.where:
        name = part.symbol.name
        if isinstance(part, Recurrence):
            known[name] = known[name].union(known[name] / _RECURRENCE)
        else:
            known[name] = formula(part.expression, BALL)(known)
    return Sides(*(formula(side, BALL)(known) for side in (form.left, form.right)))


class Trial:
    """With `rough`, the measurements are floats with a guessed error, which decide nothing."""

    def __init__(
        self, problem: QuadraticProblem, run: ExactRun, *, rough: bool = False, extra_bits: int = 0
    ) -> None:
        self.problem, self.run, self._rough = problem, run, rough
        self._exact = Expectations(problem, run, balls=not rough, extra_bits=extra_bits)
        self.bits = self._exact.bits

    @cached_property
    def constants(self) -> dict[str, Constant]:
        own = {"n": fmpq(self.run.n), "T": fmpq(self.run.steps), "eta": self.run.eta}
        return own | self.problem.constants

    def obstacle(self, statement: Statement) -> str | None:
        """Why the statement does not certainly apply here, as "needs ..."."""
        if self.run.algorithm not in statement.algorithms:
            return f"needs the algorithm {' or '.join(map(str, statement.algorithms))}"
        for assumption in statement.assumptions:
            if assumption not in self.problem.assumptions:
                return f"needs {assumption.description}"
        if not self._exact.quantities >= names(statement) & {*QUANTITIES}:
            return "needs a strongly convex problem, whose least empirical risk can be computed"
        # With several minimisers, a claim could mean the distance to any of them.
        if "radius" in names(statement) and not self.problem.has_one_minimiser:
            return "needs a single best model"
        with precision(self.bits):
            return unmet(for_conditions(statement), self.constants, TIES)

    def compare(self, statement: Statement) -> Sides:
        """Outside the statement's `domain`, neither side is defined."""
        with precision(self.bits):
            values = self.values(names(statement))
            if domain(statement):
                _, known = scope(statement, values, BALL)
                if not all(formula(condition, BALL)(known) for condition in domain(statement)):
                    return Sides(arb.nan(), arb.nan())
            found = Sides(*sides(statement, values, BALL))
            if found.violated and any(isinstance(x, Recurrence) for x in statement.where):
                enclosed = _enclosed(statement, values)
                return found if enclosed.violated else enclosed
            return found

    def values(self, wanted: Collection[str]) -> dict[str, Any]:
        """The constants, and the quantities among `wanted`, as balls."""
        known = {name: arb(value) for name, value in self.constants.items()}
        known |= {str(x): self._measure(x) for x in QUANTITIES if x in wanted}
        return known | {"discounted_risk_sum": self._discounted_risk_sum}

    def _measure(self, quantity: Quantity) -> arb:
        value, best = self._exact[quantity], self.constants["risk_best"]
        if quantity in (Quantity.RISK, Quantity.GAP):
            return self._ball(value, sum(self._exact[x] for x in _PARTS) + float(best))
        risks = {Quantity.RISK_SUM: self.run.steps, Quantity.RISK_BEFORE: 1, Quantity.RISK_LEAST: 1}
        return self._ball(value, risks.get(quantity, 0) * best)

    def _discounted_risk_sum(self, rate: arb) -> arb:
        total = self._exact.discounted_risk_sum(float(rate) if self._rough else rate)
        return self._ball(total, self.run.steps * self.constants["risk_best"])

    def _ball(self, value: Any, terms: Any) -> arb:
        """A search would climb rounding errors if it took floats at their word.

        `terms` is the size of the terms that cancel in the value.
        """
        if not self._rough:
            return arb(value)
        size = abs(float(value))
        error = 1e-9 * size + 1e-13 * self._skew * (size + float(terms)) + 1e-280
        return float(value) + arb(0, 1) * error

    @cached_property
    def _skew(self) -> float:
        """Hadamard's ratio: large when F is nearly flat along no axis, where its terms cancel."""
        hessian = self.problem.population_form[:-1, :-1]
        diagonal, volume = hessian.diagonal().prod(), fmpq_mat(hessian.tolist()).det()
        return float(diagonal / volume) if volume else math.inf if diagonal else 1.0
