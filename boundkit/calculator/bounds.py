"""The excess-risk bounds of a setting: their terms at a given T, or at the optimal one."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from flint import arb
from sympy import Expr

from boundkit.calculator.arithmetic import BALL, FLOAT, formula, round_up
from boundkit.calculator.evaluate import inputs, scope, unmet
from boundkit.calculator.search import Scan, least_whole
from boundkit.calculator.setting import LARGEST_N, SMALLEST, Setting
from boundkit.terms import Floats, Quantity
from boundkit.theory import symbols as sym
from boundkit.theory.paper import RiskBound
from boundkit.theory.statement import Statement

# A bound that tends to 0 has no optimal T, so it is followed down to this part of the trivial one.
NEGLIGIBLE = 1e-16


@dataclass(frozen=True)
class Inapplicable:
    reason: str
    applies: Literal[False] = False


@dataclass(frozen=True)
class Bound:
    """Upper bounds in expectation after T updates of size eta, each rounded upward.

    The three terms are None for a statement that does not name them. `cost` counts evaluations of
    one pair's gradient, of which a single coordinate is 1/d. `vanishes` says that the bound tends
    to 0 as T grows, so that no T is optimal.
    """

    T: int
    eta: float
    stability: float | None
    optimization: float | None
    estimation: float | None
    excess_risk: float
    vacuous: bool
    cost: float
    vanishes: bool
    source: RiskBound = field(repr=False)
    form: Statement = field(repr=False)
    setting: Setting = field(repr=False)
    applies: Literal[True] = True

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def statement(self) -> str:
        return self.form.id

    @cached_property
    def useful_from(self) -> int | None:
        """For a vacuous bound, the least n at which it is below the trivial one, if any is."""
        if not self.vacuous:
            return None
        return least_n(self.source, self.setting, math.nextafter(self.setting.trivial, -1))


def bound(source: RiskBound, setting: Setting) -> Bound | Inapplicable:
    """The bound at the setting's T, or else at the optimal T."""
    statement = applicable(source, setting)
    if isinstance(statement, Inapplicable):
        return statement
    updates, vanishes, trivial = setting.T, False, setting.trivial
    if updates is None:
        scan = scan_of(statement, setting)
        vanishes = 0 <= scan.infimum < 1e-90 * trivial
        level = (1 + math.copysign(setting.tolerance, scan.infimum)) * scan.infimum
        updates = scan.first_within(NEGLIGIBLE * trivial if vanishes else level) or 1
    step = setting.eta or float(
        f"{_best_steps(statement, setting, np.array([float(updates)]))[0]:.6g}"
    )
    values = setting.values | {"T": updates, "eta": step}
    if reason := unmet(statement, values):
        return Inapplicable(reason)
    form, known = scope(statement, {key: typed(x) for key, x in values.items()}, BALL)

    def upper(expression: Expr) -> float:
        return round_up(formula(expression, BALL)(known))

    excess_risk, terms = upper(form.right), statement.terms
    if not math.isfinite(excess_risk):
        return Inapplicable(
            "has no finite value here, or is too close to the edge of its conditions"
        )
    return Bound(
        T=updates,
        eta=step,
        stability=upper(terms.stability) if terms else None,
        optimization=upper(terms.optimization) if terms else None,
        estimation=upper(terms.estimation) if terms else None,
        excess_risk=excess_risk,
        vacuous=excess_risk >= trivial,
        cost=float(updates * setting.algorithm.cost(setting.n, setting.d)),
        vanishes=vanishes,
        source=source,
        form=statement,
        setting=setting,
    )


def applicable(source: RiskBound, setting: Setting) -> Statement | Inapplicable:
    """The statement behind a bound, if the setting meets all that it needs whatever T is."""
    statement = source.covering(setting.algorithm)
    if statement is None:
        return Inapplicable(f"does not cover {setting.algorithm.title}")
    if not statement.sound:
        return Inapplicable("is refuted")
    needs = [x for x in statement.assumptions if x not in setting.assumptions]
    if failed := [x for x in needs if x in setting.missing]:
        return Inapplicable(f"needs {failed[0].description}")
    unknown = inputs(statement) - {"T", *setting.inputs}
    path = statement.constant_step.right.has(sym.discounted_risk_sum)
    if path or unknown.intersection(Quantity):
        return Inapplicable("needs quantities that are measured in a run; show takes them")
    if unknown:
        return Inapplicable(f"needs a value for {', '.join(sorted(unknown))}")
    chosen = {"T": setting.T, "eta": setting.eta}
    open_ = [name for name, value in chosen.items() if value is None]
    values = setting.values | {name: value or 1.0 for name, value in chosen.items()}
    reason = unmet(statement, values, without=open_)
    if reason or needs:
        return Inapplicable(reason or f"needs {needs[0].description}")
    return statement


def curves(statement: Statement, setting: Setting, updates: Floats, *parts: Expr) -> list[Floats]:
    """The bound at each T, and then these parts of it, in floats, for searches and plots."""
    step = setting.eta or _best_steps(statement, setting, updates)
    return _curves(statement, setting.inputs | {"T": updates, "eta": step}, *parts)


def scan_of(statement: Statement, setting: Setting) -> Scan:
    return Scan(lambda updates: curves(statement, setting, updates)[0])


def least_n(source: RiskBound, setting: Setting, target: float) -> int | None:
    """The least n whose bound, at the setting's T or else its own optimal T, meets the target."""

    def meets(n: int) -> bool:
        found = bound(source, replace(setting, n=n))
        return found.applies and found.excess_risk <= target

    return least_whole(meets, 2, LARGEST_N)


def typed(value: Any) -> Any:
    """A float as a ball that also holds the decimal number that was typed for it."""
    return arb(value, math.ulp(value) / 2) if isinstance(value, float) and value else value


def _curves(statement: Statement, values: dict[str, Any], *parts: Expr) -> list[Floats]:
    """Each is infinite where a condition fails, or where the bound has no value."""
    form, known = scope(statement, values, FLOAT)
    with np.errstate(all="ignore"):
        found = [formula(x, FLOAT)(known) for x in (form.right, *parts)]
        valid = np.isfinite(found[0] + values["T"] + values["eta"])
        for condition in form.conditions:
            valid = valid & formula(condition, FLOAT)(known)
    return [np.where(valid, x, np.inf) for x in found]


def _best_steps(statement: Statement, setting: Setting, updates: Floats) -> Floats:
    """For each T, the step below 1/L with the least bound: grids in log eta, then a parabola."""
    rows, last = np.arange(len(updates)), 8
    high = np.full(len(updates), math.log(0.999 / setting.L))
    low = np.minimum(high - 1, math.log(SMALLEST))
    for _ in range(5):
        logs = np.linspace(low, high, last + 1, axis=1)
        (found,) = _curves(statement, setting.inputs | {"T": updates[:, None], "eta": np.exp(logs)})
        best = np.clip(np.argmin(found, axis=1), 1, last - 1)
        low, high = logs[rows, best - 1], logs[rows, best + 1]
    before, at, after = (found[rows, best + i] for i in (-1, 0, 1))
    with np.errstate(all="ignore"):
        shift = np.nan_to_num((before - after) / np.maximum(before - 2 * at + after, 0) / 2)
    return np.asarray(np.exp(logs[rows, best] + np.clip(shift, -1, 1) * (high - low) / 2))
