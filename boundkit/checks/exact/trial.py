"""One problem and one run, measured once, against any number of statements."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import sympy
from flint import arb, fmpq

from boundkit.calculator.arithmetic import BALL, Values, formula
from boundkit.calculator.evaluate import scope, sides, unmet
from boundkit.checks.exact import path
from boundkit.checks.exact.family import ExactProblem
from boundkit.checks.exact.needs import (
    CONSTANTS,
    QUANTITIES,
    TYPED,
    domain,
    for_conditions,
    grows_with,
    names,
)
from boundkit.checks.exact.rounding import Rounding
from boundkit.checks.exact.ties import TIES
from boundkit.engine.exact.arithmetic import precision
from boundkit.engine.exact.counts import TooLarge
from boundkit.engine.exact.expectations import Expectations
from boundkit.engine.exact.piecewise import PiecewiseExpectations
from boundkit.engine.exact.problem import Constant
from boundkit.engine.exact.quadratic import QuadraticProblem
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.work import spend
from boundkit.terms import Assumption, Quantity
from boundkit.theory import symbols as sym
from boundkit.theory.printing import text
from boundkit.theory.statement import Recurrence, Statement, Steps

_RECURRENCE = 1.002  # the calculator's value of one is at most this times the true value
_LONGEST_SCHEDULE = 10**4
_STEP_BITS = 256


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
    """With `rough`, the measurements are floats with a guessed error, which decide nothing.

    With a `schedule`, the steps are what that formula gives, and the run's step is its eta.
    """

    def __init__(
        self,
        problem: ExactProblem,
        run: ExactRun,
        *,
        rough: bool = False,
        extra_bits: int = 0,
        schedule: sympy.Expr | None = None,
    ) -> None:
        self.problem, self.run, self.schedule = problem, run, schedule
        self._rough, self._extra_bits = rough, extra_bits
        self._others: dict[sympy.Expr | None, Trial] = {}

    def under(self, statement: Statement) -> "Trial":
        """The same, with the steps that the statement prescribes."""
        if statement.schedule == self.schedule:
            return self
        how: dict[str, Any] = {"rough": self._rough, "extra_bits": self._extra_bits}
        other = Trial(self.problem, self.run, schedule=statement.schedule, **how)
        return self._others.setdefault(statement.schedule, other)

    @cached_property
    def constants(self) -> dict[str, Constant]:
        own = {"n": fmpq(self.run.n), "T": fmpq(self.run.steps), "eta": self.run.eta}
        return own | self.problem.constants

    @cached_property
    def steps(self) -> Sequence[Constant]:
        """None are listed for a constant step."""
        if self.schedule is None:
            return self.run.schedule
        if self.run.steps > _LONGEST_SCHEDULE:
            raise TooLarge(f"steps that follow a formula need T <= {_LONGEST_SCHEDULE}")
        spend(200 + 10 * self.run.steps)
        with precision(_STEP_BITS + self._extra_bits):
            return path.scheduled(self.schedule, self.constants)

    @cached_property
    def _exact(self) -> Expectations | PiecewiseExpectations:
        how: dict[str, Any] = {"balls": not self._rough, "extra_bits": self._extra_bits}
        if isinstance(self.problem, QuadraticProblem):
            spend(375 * len(self.problem.start))
            return Expectations(self.problem, self.run, **how)
        spend(420 + 4 * self.problem.pieces.size)
        run = self.run
        if self.schedule is not None:
            run = ExactRun.of(run.algorithm, run.n, run.steps, list(self.steps))
        return PiecewiseExpectations(self.problem, run, **how)

    @property
    def bits(self) -> int:
        return self._exact.bits

    @property
    def lower_bounds(self) -> Collection[str]:
        """The quantities of which only a lower bound is known."""
        return self._exact.lower_bounds

    def obstacle(self, statement: Statement) -> str | None:
        """Why the statement does not certainly apply here, as "needs ..."."""
        spend(300)
        trial = self.under(statement)
        if reason := trial.misfit(statement):
            return reason
        with precision(trial.bits):
            return unmet(*trial.conditions(statement), TIES)

    def misfit(self, statement: Statement) -> str | None:
        """An obstacle other than its conditions."""
        if self.run.algorithm not in statement.algorithms:
            return f"needs the algorithm {' or '.join(map(str, statement.algorithms))}"
        met, used = self.problem.assumptions, names(statement)
        # sigma = 0 says that the problem is convex.
        for assumption in (*statement.assumptions, *[Assumption.CONVEX] * ("sigma" in used)):
            if assumption not in met:
                return f"needs {assumption.description}"
        if absent := used & {*CONSTANTS} - {*self.constants}:
            return f"needs a loss that has a constant {min(absent)}"
        # With a ridge, the problem's G is that of the rest of the loss.
        ridged = Assumption.LIPSCHITZ_PLUS_RIDGE in statement.assumptions
        if "G" in used and not ridged and Assumption.LIPSCHITZ not in met:
            return f"needs {Assumption.LIPSCHITZ.description}"
        # With several minimisers, a claim could mean the distance to any of them.
        if "radius" in used and not self.problem.has_one_minimiser:
            return "needs a single best model"
        if reason := self._wrong_steps(statement):
            return reason
        if absent := used & {*QUANTITIES} - self._exact.quantities:
            if Quantity.RISK_LEAST in absent:
                return "needs a strongly convex problem, whose least empirical risk can be computed"
            return f"needs a piecewise problem, whose {min(absent)} can be computed"
        for name in used.intersection(self.lower_bounds):
            if not grows_with(statement, TYPED[name]):
                return f"needs a sample so small that {name} is known exactly"
        return None

    def _wrong_steps(self, statement: Statement) -> str | None:
        listed = bool(self.run.schedule)
        if isinstance(self.problem, QuadraticProblem) and (listed or self.schedule is not None):
            return "needs a piecewise problem, for steps that vary"
        if self.schedule is not None and (listed or not all(x > 0 for x in self.steps)):
            return f"needs the positive steps eta[j] = {text(self.schedule)}"
        recurs = any(isinstance(x, Recurrence) for x in statement.where)
        if listed and (statement.steps is Steps.CONSTANT or recurs):
            return "needs a constant step"
        ordered = (a is b or a >= b for a, b in pairwise(self.steps))
        if statement.steps is Steps.NONINCREASING and not all(ordered):
            return "needs nonincreasing steps"
        return None

    def conditions(self, statement: Statement) -> tuple[Statement, Values]:
        """The statement's conditions, and the values to test them on."""
        if not self.steps:
            return for_conditions(statement), self.constants
        form = for_conditions(path.stepwise(statement))
        along = path.values(statement, names(form), self.constants, self.steps, (), TIES)
        return form, self.constants | along

    def compare(self, statement: Statement) -> Sides:
        """Outside the statement's `domain`, neither side is defined."""
        trial = self.under(statement)
        with precision(trial.bits):
            form, values = trial._form(statement)
            if domain(form):
                _, known = scope(form, values, BALL)
                if not all(formula(condition, BALL)(known) for condition in domain(form)):
                    return Sides(arb.nan(), arb.nan())
            recurrences = sum(isinstance(x, Recurrence) for x in form.where)
            spend(7000 * recurrences)
            found = Sides(*sides(form, values, BALL))
            if found.violated and recurrences:
                enclosed = _enclosed(form, values)
                return found if enclosed.violated else enclosed
            return found

    def _form(self, statement: Statement) -> tuple[Statement, dict[str, Any]]:
        if not self.steps:
            return statement, self.values(names(statement))
        spend(370 + 30 * len(self.steps))
        form = path.stepwise(statement)
        values, steps = self.values(names(statement)), list(map(arb, self.steps))
        risky = any(x.has(sym.path_risk) for x in path.terms(statement).values())
        risks = self._path_risks if risky else ()
        return form, values | path.values(statement, names(form), values, steps, risks, BALL)

    @cached_property
    def _path_risks(self) -> list[arb]:
        assert isinstance(self._exact, PiecewiseExpectations)  # no other takes steps that vary
        return [self._ball(Quantity.RISK_BEFORE, x) for x in self._exact.path_risks]

    def values(self, wanted: Collection[str]) -> dict[str, Any]:
        """The constants, and the quantities among `wanted`, as balls."""
        known = {name: arb(value) for name, value in self.constants.items()}
        known |= {str(x): self._ball(x, self._exact[x]) for x in QUANTITIES if x in wanted}
        return known | {"discounted_risk_sum": self._discounted_risk_sum}

    def _discounted_risk_sum(self, rate: arb) -> arb:
        total = self._exact.discounted_risk_sum(float(rate) if self._rough else rate)
        return self._ball(Quantity.RISK_SUM, total)

    def _ball(self, quantity: Quantity, value: Any) -> arb:
        return self._rounding.guessed(quantity, float(value)) if self._rough else arb(value)

    @cached_property
    def _rounding(self) -> Rounding:
        return Rounding(self._exact)
