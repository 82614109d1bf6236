"""Any statement or rate, evaluated at values that a user gives by name."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from flint import arb

from boundkit.calculator.arithmetic import BALL, formula, round_up
from boundkit.calculator.bounds import typed
from boundkit.calculator.evaluate import discounts, inputs, scope, unmet
from boundkit.calculator.setting import INPUTS, LONGEST_SCHEDULE, magnitude, make_setting, value_for
from boundkit.terms import Assumption, InputError, Schedule, step_sizes, suggestion, whole
from boundkit.theory import symbols as sym
from boundkit.theory.orders import Order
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


def value_of(subject: Statement | Order, given: dict[str, Any]) -> Value:
    statement = subject if isinstance(subject, Statement) else subject.statement
    if statement is None:
        raise InputError(f"{subject.id} is only quoted, so it has no value")
    needed = set(inputs(statement))
    if isinstance(subject, Order):
        needed = needed - {"T"} | ({"C"} if subject.low_noise else set())
    elif any(x.name in given for x in statement.free):
        needed |= {x.name for x in statement.free}
    values, assumed = _complete(statement, needed, given)
    used = {x.name for x in statement.left.free_symbols | statement.right.free_symbols}
    used |= needed | {x.symbol.name for x in statement.defaults}
    shown = {name: x for name, x in values.items() if name in used}
    assumed = tuple(name for name in assumed if name in shown)
    if reason := unmet(statement, values):
        return Value(shown, assumed, reason=reason)
    form, known = scope(statement, {name: typed(x) for name, x in values.items()}, BALL)
    left = updates = None
    right = form.right
    if isinstance(subject, Order) and subject.derived:
        right = subject.derived.excess_risk
        updates = float(formula(subject.derived.updates, BALL)(known))
    elif all(x.name in given for x in form.left.free_symbols) and not form.left.has(
        sym.discounted_risk_sum
    ):
        left = float(formula(form.left, BALL)(known))
    number = round_up(formula(right, BALL)(known))
    if not math.isfinite(number + (updates or 0) + (left or 0)):
        return Value(shown, assumed, reason="has no finite value here")
    return Value(shown, assumed, number, None, left, updates)


def _complete(
    statement: Statement, needed: set[str], given: dict[str, Any]
) -> tuple[dict[str, Any], tuple[str, ...]]:
    """The values for `evaluate`, and the names of those that were assumed. Adds to `needed`."""
    symbols = {x.name: x for x in (*sym.LATEX, *statement.parameters)}
    for name in given.keys() - {*symbols, "schedule", "risks"}:
        raise InputError(f"there is no symbol {name!r}{suggestion(name, symbols)}")
    own = {name: x for name, x in given.items() if name in _SETTING}
    setting = make_setting(own.pop("n", 2), **own)
    values = setting.values | {"T": setting.T or 1}
    if setting.schedule is not Schedule.CONSTANT:
        if setting.T is None:
            raise InputError(f"`schedule` {setting.schedule} needs `T`")
        count = whole("T", setting.T, most=LONGEST_SCHEDULE)
        values["steps"] = step_sizes(values["eta"], count, setting.schedule)
    values |= {x: value_for(symbols[x], given[x]) for x in given if x not in (*_SETTING, "risks")}
    discounted = discounts(statement)
    if discounted or "risk_sum" in needed:
        needed.add("T")
        if "risks" in given:
            values |= _given_risks(values, given["risks"])
        elif discounted or "steps" in values or "risk_sum" not in given:
            if not _descends(statement, values):
                raise InputError(
                    f"{statement.id} needs `risks`"
                    + " or `risk_sum`" * ("steps" not in values and not discounted)
                )
            values |= _risks_at_start(values)
            needed.add("risk_start")
    absent = {"n"} - given.keys() | ({"T"} if setting.T is None else set())
    if missing := sorted(needed - (values.keys() - absent)):
        raise InputError(f"{statement.id} needs {', '.join(f'`{name}`' for name in missing)}")
    return values, setting.assumed


def _descends(statement: Statement, values: dict[str, Any]) -> bool:
    """Whether no F_j can pass the risk at the start, or the statement does not apply anyway."""
    if not all(algorithm.descends for algorithm in statement.algorithms):
        return False
    smooth = Assumption.SMOOTH in statement.assumptions and values["eta"] * values["L"] <= 2
    return smooth or unmet(statement, values | _risks_at_start(values)) is not None


def _given_risks(values: dict[str, Any], risks: Any) -> dict[str, Any]:
    path = np.array([magnitude("risks", x) for x in np.atleast_1d(risks).tolist()])
    if len(path) != values["T"]:
        raise InputError(f"`risks` has {len(path)} values, but there are {values['T']} updates")
    steps = values["steps"] if "steps" in values else step_sizes(values["eta"], len(path))

    def discounted(rate: arb) -> Any:
        return reduce(lambda total, risk: (1 - rate) * total + risk, path.tolist(), arb(0))

    return {
        "risks": path,
        "steps": steps,
        "risk_sum": math.fsum(path),
        "discounted_risk_sum": discounted,
    }


def _risks_at_start(values: dict[str, Any]) -> dict[str, Any]:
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
