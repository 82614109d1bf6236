"""A statement and the values of its symbols give its two sides."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
import sympy
from flint import arb

from boundkit.calculator.arithmetic import BALL, FLOAT, Arithmetic, Values, formula
from boundkit.calculator.recurrence import LONGEST, Path
from boundkit.terms import Floats
from boundkit.theory import symbols as sym
from boundkit.theory.printing import text
from boundkit.theory.statement import Definition, Recurrence, Statement, Steps

__all__ = ["BALL", "FLOAT", "Arithmetic", "inputs", "scope", "sides", "unmet"]

# 1 + x can cancel to 0, and a square root would magnify what was lost beyond any margin.
_UPWARD = replace(FLOAT, compound=lambda x, power: FLOAT.compound(x + 1e-15 * abs(x), power))


def sides(statement: Statement, values: Values, arithmetic: Arithmetic = FLOAT) -> tuple[Any, Any]:
    """The left and the right side. The conditions are not checked here: see `unmet`.

    `values` maps symbol names to numbers; in floats, T and the measured quantities may be arrays.
    "discounted_risk_sum" maps to a function. A step schedule is an array under "steps", with
    F_1 .. F_T under "risks". A recurrence gives a ceiling, at most 0.1% above its true value.
    """
    form, known = scope(statement, values, arithmetic)
    with np.errstate(all="ignore"):
        return formula(form.left, arithmetic)(known), formula(form.right, arithmetic)(known)


def unmet(statement: Statement, values: Values, arithmetic: Arithmetic = FLOAT) -> str | None:
    """The first condition that fails (in balls: that is not certain), as "needs ..."."""
    steps = values.get("steps")
    if steps is not None:
        if statement.steps is Steps.CONSTANT and np.ptp(steps) > 0:
            return "needs a constant step"
        if statement.steps is Steps.NONINCREASING and np.any(np.diff(steps) > 0):
            return "needs nonincreasing steps"
    form = _form(statement, values)
    with np.errstate(all="ignore"):
        known = _given(form, values, arithmetic)
        for condition in form.conditions:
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
    with np.errstate(all="ignore"):
        known = _given(form, values, arithmetic)
        for part in form.where:
            if isinstance(part, Recurrence):
                known[part.symbol.name] = _recur(form, part, known, arithmetic)
            else:
                known[part.symbol.name] = formula(part.expression, arithmetic)(known)
    return form, known


def inputs(statement: Statement) -> set[str]:
    """The names that the right side and the conditions need, under a constant step."""
    form = statement.constant_step.at_best_gamma
    needed = form.right.free_symbols.union(*(x.free_symbols for x in form.conditions))
    for part in reversed((*form.defaults, *form.where)):
        if part.symbol in needed:
            needed = needed - {part.symbol} | _symbols(part)
    return {symbol.name for symbol in needed}


def _symbols(part: Definition | Recurrence) -> set[sympy.Symbol]:
    if isinstance(part, Definition):
        return set(part.expression.free_symbols)
    return {sym.T, *sympy.Tuple(part.decay, part.cross, part.noise, part.drive).free_symbols}


def _form(statement: Statement, values: Values) -> Statement:
    form = statement if "steps" in values else statement.constant_step
    return form if "gamma" in values else form.at_best_gamma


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
    branches, names = _drives(form, part)
    path = _path(part, branches, tuple((name, float(known[name])) for name in names))
    updates = np.asarray(float(known["T"]) if arithmetic is BALL else known["T"], dtype=np.float64)
    value = np.where(updates <= LONGEST, path(np.minimum(updates, LONGEST)), np.inf)
    return arb(float(value)) if arithmetic is BALL else value[()]


@lru_cache(maxsize=256)
def _path(
    part: Recurrence, branches: tuple[sympy.Expr, ...], constants: tuple[tuple[str, float], ...]
) -> Path:
    known = {name: np.float64(value) for name, value in constants}

    def drives(updates: Floats) -> Floats:
        rows = np.empty((len(branches), len(updates)))
        for row, branch in zip(rows, branches, strict=True):
            row[:] = formula(branch, _UPWARD)(known | {"T": updates})
        return rows

    decay, cross, noise = (formula(x, FLOAT)(known) for x in (part.decay, part.cross, part.noise))
    return Path(decay, cross, noise, drives)


@lru_cache(maxsize=256)
def _drives(form: Statement, part: Recurrence) -> tuple[tuple[sympy.Expr, ...], tuple[str, ...]]:
    """The terms whose least is the drive, and the constants that the recurrence depends on."""
    varying: dict[sympy.Symbol, sympy.Expr] = {}
    for earlier in form.where:
        if isinstance(earlier, Definition) and earlier.expression.has(sym.T, *varying):
            varying[earlier.symbol] = earlier.expression

    def branches(expression: sympy.Expr) -> Iterator[sympy.Expr]:
        if expression in varying:
            yield from branches(varying[expression])
        elif isinstance(expression, sympy.Min):
            for argument in expression.args:
                yield from branches(argument)
        elif expression.has(*varying):
            for arguments in product(*map(branches, expression.args)):
                yield expression.func(*arguments)
        else:
            yield expression

    terms = tuple(branches(part.drive))
    constants = sympy.Tuple(part.decay, part.cross, part.noise, *terms).free_symbols - {sym.T}
    return terms, tuple(sorted(symbol.name for symbol in constants))
