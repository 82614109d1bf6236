"""A statement and the values of its symbols give its two sides."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from flint import arb

from boundkit.calculator.arithmetic import BALL, FLOAT, Arithmetic, Values, formula
from boundkit.calculator.drive import drive_of, path_of
from boundkit.calculator.recurrence import LONGEST
from boundkit.theory import symbols as sym
from boundkit.theory.printing import text
from boundkit.theory.rewrites import Unsupported
from boundkit.theory.statement import Definition, Recurrence, Statement, Steps

__all__ = ["BALL", "FLOAT", "Arithmetic", "inputs", "scope", "sides", "unmet"]


def sides(statement: Statement, values: Values, arithmetic: Arithmetic = FLOAT) -> tuple[Any, Any]:
    """The left and the right side. The conditions are not checked here: see `unmet`.

    `values` maps symbol names to numbers; in floats, T and the measured quantities may be arrays.
    "discounted_risk_sum" maps to a function. A step schedule is an array under "steps", with
    F_1 .. F_T under "risks". A recurrence gives an upper bound, at most 0.1% above its true value.
    """
    form, known = scope(statement, values, arithmetic)
    with np.errstate(all="ignore"):
        return formula(form.left, arithmetic)(known), formula(form.right, arithmetic)(known)


def unmet(
    statement: Statement,
    values: Values,
    arithmetic: Arithmetic = FLOAT,
    without: Sequence[str] = (),
) -> str | None:
    """The first condition that fails (in balls: that is not certain), as "needs ...".

    Conditions that depend on a name in `without` are passed over.
    """
    if statement.schedule is not None:
        return f"needs the steps eta[j] = {text(statement.schedule)}"
    steps = values.get("steps")
    if steps is not None:
        if statement.steps is Steps.CONSTANT and np.ptp(steps) > 0:
            return "needs a constant step"
        if statement.steps is Steps.NONINCREASING and np.any(np.diff(steps) > 0):
            return "needs nonincreasing steps"
    form = _form(statement, values)
    with np.errstate(all="ignore"):
        known = _defined(form, _before_conditions(form), values, arithmetic)
        for condition in form.conditions:
            if not _needs(form, condition).isdisjoint(without):
                continue
            if not np.all(formula(condition, arithmetic)(known)):
                chosen = {
                    x.symbol: x.expression for x in form.defaults if x.symbol.name not in values
                }
                shown = condition.xreplace(chosen)
                if shown is not sympy.true:  # in balls, x <= x is not certain
                    return f"needs {text(shown)}"
    return None


def scope(
    statement: Statement, values: Values, arithmetic: Arithmetic = FLOAT
) -> tuple[Statement, dict[str, Any]]:
    """The form of the statement that fits the values, and the values of all that it defines."""
    form = _form(statement, values)
    return form, _defined(form, len(form.where), values, arithmetic)


def _defined(form: Statement, count: int, values: Values, arithmetic: Arithmetic) -> dict[str, Any]:
    """The given values, and those of the first `count` definitions."""
    with np.errstate(all="ignore"):
        known = _given(form, values, arithmetic)
        for part in form.where[:count]:
            if isinstance(part, Recurrence):
                known[part.symbol.name] = _recur(form, part, known, arithmetic)
            else:
                known[part.symbol.name] = formula(part.expression, arithmetic)(known)
    return known


@lru_cache(maxsize=4096)
def _needs(form: Statement, condition: sympy.Basic) -> frozenset[str]:
    return frozenset(x.name for x in form.needed_for(condition))


@lru_cache(maxsize=1024)
def _before_conditions(form: Statement) -> int:
    """How many definitions the conditions need. The later ones may fail where they do."""
    used = sympy.Tuple(*form.conditions).free_symbols
    return max((i for i, part in enumerate(form.where, 1) if part.symbol in used), default=0)


def require_evaluable(statement: Statement) -> None:
    """Raises `Unsupported` if some part of it has a form that the calculator does not know."""
    form = statement.constant_step
    try:
        for part in (*form.defaults, *form.where):
            formula(part.expression if isinstance(part, Definition) else part.drive, FLOAT)
            if isinstance(part, Recurrence):
                drive_of(form, part)
        for expression in (form.left, form.right, *form.conditions):
            formula(expression, FLOAT)
    except Unsupported as error:
        raise Unsupported(f"statement {statement.id}: {error}") from error


@lru_cache(maxsize=1024)
def inputs(statement: Statement) -> frozenset[str]:
    """The names that the right side and the conditions need, under a constant step."""
    form = statement.constant_step.at_best
    return frozenset(x.name for x in form.needed_for(form.right, *form.conditions))


@lru_cache(maxsize=1024)
def discounts(statement: Statement) -> bool:
    """Whether its right side needs a discounted sum of the training risks."""
    form = statement.constant_step
    values = (value for part in form.where for _, value in part.equations)
    return any(x.has(sym.discounted_risk_sum) for x in (form.right, *values))


def _form(statement: Statement, values: Values) -> Statement:
    form = statement if "steps" in values else statement.constant_step
    return form if any(x.name in values for x in form.free) else form.at_best


def _given(form: Statement, values: Values, arithmetic: Arithmetic) -> dict[str, Any]:
    known = dict(values)
    if "steps" in known:
        known["eta"] = known["eta_max"] = float(np.max(known["steps"]))
    for name, value in known.items():
        if isinstance(value, int | float):
            known[name] = arithmetic.number(value)
    for default in form.defaults:
        if default.symbol.name not in known:
            known[default.symbol.name] = formula(default.expression, arithmetic)(known)
    return known


def _recur(form: Statement, part: Recurrence, known: Values, arithmetic: Arithmetic) -> Any:
    drive = drive_of(form, part)
    path = path_of(drive, tuple((name, float(known[name])) for name in drive.constants))
    updates = np.asarray(float(known["T"]) if arithmetic is BALL else known["T"], dtype=np.float64)
    bounded = path(np.minimum(updates, LONGEST)) if path else np.nan
    value = np.where(updates <= LONGEST, bounded, np.inf)
    return arb(float(value)) if arithmetic is BALL else value[()]
