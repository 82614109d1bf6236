"""Any statement or rate, evaluated at values that a user gives by name."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from flint import arb

from boundkit.algorithms import SGD, PointwiseSGD
from boundkit.calculator.arithmetic import BALL, ceiling, formula
from boundkit.calculator.bounds import typed
from boundkit.calculator.evaluate import inputs, scope, unmet
from boundkit.calculator.setting import INPUTS, magnitude, make_setting
from boundkit.terms import InputError, real, step_sizes, suggestion
from boundkit.theory import symbols as sym
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.rates import Rate
from boundkit.theory.statement import Statement

_SETTING = (*INPUTS, "T", "schedule")


@dataclass(frozen=True)
class Value:
    """`right` is None, and `reason` says why, if a condition fails. `left` needs its own values."""

    inputs: dict[str, Any]
    assumed: tuple[str, ...]
    right: float | None = None
    reason: str | None = None
    left: float | None = None
    updates: float | None = None  # a rate's T


def value_of(subject: Statement | Rate, given: dict[str, Any]) -> Value:
    statement = subject if isinstance(subject, Statement) else STATEMENTS[subject.statement]
    needed = inputs(statement)
    if isinstance(subject, Rate):
        needed = needed - {"T"} | ({"C"} if "low_noise" in subject.id else set())
    values, assumed = _complete(statement, needed, given)
    used = {x.name for x in (statement.left + statement.right).free_symbols}
    used |= needed | {x.symbol.name for x in statement.defaults}
    shown = {name: x for name, x in values.items() if name in used}
    assumed = tuple(name for name in assumed if name in shown)
    if reason := unmet(statement, values):
        return Value(shown, assumed, reason=reason)
    form, known = scope(statement, {name: typed(x) for name, x in values.items()}, BALL)
    left = updates = None
    right = form.right
    if isinstance(subject, Rate) and subject.derived:
        right = subject.derived.excess_risk
        updates = float(formula(subject.derived.updates, BALL)(known))
    elif all(x.name in given for x in form.left.free_symbols):
        left = float(formula(form.left, BALL)(known))
    number = ceiling(formula(right, BALL)(known))
    if not math.isfinite(number + (updates or 0)):
        return Value(shown, assumed, reason="has no finite value here")
    return Value(shown, assumed, number, None, left, updates)


def _complete(
    statement: Statement, needed: set[str], given: dict[str, Any]
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The values for `evaluate`, and the names of those that were assumed. Adds to `needed`."""
    for name in given.keys() - {*sym.MEANING, "schedule", "risks"}:
        raise InputError(f"there is no symbol {name!r}{suggestion(name, sym.MEANING)}")
    own = {name: x for name, x in given.items() if name in _SETTING}
    setting = make_setting(own.pop("n", 2), **own)
    values = setting.values | {"T": setting.T or 1}
    assumed = setting.assumed
    for name in given.keys() - {*_SETTING, "risks"}:
        symbol = getattr(sym, name)
        if symbol.is_nonnegative:
            values[name] = magnitude(name, given[name], zero=not symbol.is_positive)
        else:
            values[name] = real(name, given[name])
    plain = statement.constant_step.right
    if plain.has(sym.risk_sum, sym.discounted_risk_sum):
        needed.add("T")
        if "risks" in given:
            values |= _given_risks(values, given["risks"])
        elif not {SGD(), PointwiseSGD()}.isdisjoint(statement.algorithms):
            if "steps" in values:
                raise InputError(f"{statement.id} needs `risks` with steps that vary")
        elif "risk_sum" not in given or "steps" in values or not plain.has(sym.risk_sum):
            values = _ceiling_risks(values) | {k: x for k, x in values.items() if k != "risk_sum"}
            needed.add("risk_start")
    absent = {"n"} - given.keys() | ({"T"} if setting.T is None else set())
    if missing := sorted(needed - (values.keys() - absent)):
        raise InputError(f"{statement.id} needs {', '.join(f'`{name}`' for name in missing)}")
    return values, assumed


def _given_risks(values: dict[str, Any], risks: Any) -> dict[str, Any]:
    path = np.array([magnitude("risks", x) for x in np.atleast_1d(risks).tolist()])
    if len(path) != values["T"]:
        raise InputError(f"`risks` has {len(path)} values, but there are {values['T']} updates")
    steps = values["steps"] if "steps" in values else step_sizes(values["eta"], len(path))
    return {"risks": path, "steps": steps, "risk_sum": math.fsum(path)}


def _ceiling_risks(values: dict[str, Any]) -> dict[str, Any]:
    """RCD descends, so that every F_j is at most the risk at the start."""
    start, updates = values["risk_start"], values["T"]

    def discounted(rate: arb) -> Any:
        if 0 in rate:
            return arb(start) * updates
        return -start * (updates * (-rate).log1p()).expm1() / rate

    return {
        "risks": np.array([start]),
        "risk_sum": start * updates,
        "discounted_risk_sum": discounted,
    }
