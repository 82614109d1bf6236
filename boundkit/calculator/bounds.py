"""The excess-risk bounds of a setting: their terms at a given T, or at the optimal one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import compress
from typing import Any, Literal

import numpy as np
from flint import arb
from sympy import Expr

from boundkit.calculator.arithmetic import BALL, FLOAT, formula, round_up
from boundkit.calculator.decay import with_decay
from boundkit.calculator.evaluate import discounts, inputs, scope, unmet
from boundkit.calculator.search import Scan, least_whole
from boundkit.calculator.setting import LARGEST, LARGEST_N, SMALLEST, Setting
from boundkit.terms import Assumption, Floats, Quantity, Schedule
from boundkit.theory.paper import RiskBound
from boundkit.theory.statement import Recurrence, Statement, Steps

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

    @property
    def wanted(self) -> float:
        """`excess_risk`; or with a delta, the bound on one run, by Markov's inequality."""
        if self.setting.delta is None:
            return self.excess_risk
        if self.setting.no_confidence:
            return math.inf
        return round_up(arb(self.excess_risk) / typed(self.setting.delta))

    @cached_property
    def useful_from(self) -> int | None:
        """For a vacuous bound, the least n at which it is so no longer, if any is."""
        if not self.vacuous:
            return None
        return least_n(
            self.source, replace(self.setting, delta=None), math.nextafter(self.setting.to_beat, -1)
        )


def bound(source: RiskBound, setting: Setting) -> Bound | Inapplicable:
    """The least of its statements, at the setting's T or else at the optimal T."""
    forms = applicable(source, setting)
    if isinstance(forms, Inapplicable):
        return forms
    updates, vanishes = setting.T, False
    if updates is None:
        scan, trivial = scan_of(forms, setting), setting.trivial
        vanishes = 0 <= scan.infimum < 1e-90 * trivial
        level = (1 + math.copysign(setting.tolerance, scan.infimum)) * scan.infimum
        updates = scan.first_within(NEGLIGIBLE * trivial if vanishes else level) or 1
        forms = list(compress(forms, scan.rivals(np.array([float(updates)]))))
    at = np.array([float(updates)])
    form = forms[0] if len(forms) == 1 else min(forms, key=lambda x: _values(x, setting, at)[0])
    return _certified(source, form, setting, updates, vanishes)


def _certified(
    source: RiskBound, statement: Statement, setting: Setting, updates: int, vanishes: bool
) -> Bound | Inapplicable:
    step = setting.first_step(updates) or float(
        f"{_best_steps(statement, setting, np.array([float(updates)]))[0]:.6g}"
    )
    values = setting.values | {"T": updates, "eta": step}
    stepped = _stepped(statement, setting)
    if reason := unmet(stepped, values):
        return Inapplicable(reason)
    form, known = scope(stepped, {key: typed(x) for key, x in values.items()}, BALL)

    def upper(expression: Expr) -> float:
        return round_up(formula(expression, BALL)(known))

    excess_risk, terms = upper(form.right), form.terms
    if not math.isfinite(excess_risk):
        return Inapplicable("has no finite value here, or is too near the edge of its conditions")
    return Bound(
        T=updates,
        eta=step,
        stability=upper(terms.stability) if terms else None,
        optimization=upper(terms.optimization) if terms else None,
        estimation=upper(terms.estimation) if terms else None,
        excess_risk=excess_risk,
        vacuous=excess_risk >= setting.to_beat,
        cost=float(updates * setting.algorithm.cost(setting.n, setting.d)),
        vanishes=vanishes,
        source=source,
        form=statement,
        setting=setting,
    )


def applicable(source: RiskBound, setting: Setting) -> list[Statement] | Inapplicable:
    """Its statements whose needs the setting meets whatever T is; or why none fits.

    Those for steps that vary are left out if one that is made for a constant step fits.
    The reason is that of the first whose assumptions are met, or else of the first.
    """
    covering = source.covering(setting.algorithm)
    reasons = {x: _obstacle(x, setting) for x in covering if x.steps is Steps.CONSTANT}
    if all(reasons.values()):
        reasons = {x: _obstacle(x, setting) for x in covering}
    if fitting := [statement for statement, reason in reasons.items() if reason is None]:
        return fitting
    near = [x for x in source.statements if setting.assumptions >= {*x.assumptions}]
    found = [*(reasons[x] for x in near if x in reasons), *reasons.values()]
    why = next(filter(None, found), f"does not cover {setting.algorithm.title}")
    if reasons and near and reasons.keys().isdisjoint(near):
        why += f", unless the algorithm is {near[0].algorithms[0].title}"
    return Inapplicable(why)


def _obstacle(statement: Statement, setting: Setting) -> str | None:
    if not statement.sound:
        return "is refuted"
    needs = [x for x in statement.assumptions if x not in setting.assumptions]
    if failed := [x for x in needs if x in setting.missing]:
        return f"needs {failed[0].description}"
    unknown = inputs(statement) - ({"T", *setting.inputs} - (set() if setting.smooth else {"L"}))
    if unknown.intersection(Quantity) or discounts(statement):
        return "needs quantities that are measured in a run; show takes them"
    if unknown:
        return f"needs a value for {', '.join(sorted(unknown))}"
    if setting.varies and statement.steps is Steps.CONSTANT:
        return "needs a constant step"
    unchosen = ["T"] * (not setting.T) + ["eta"] * (
        not setting.eta or setting.schedule is Schedule.SQRT
    )
    values = setting.values | {"T": setting.T or 1, "eta": setting.eta or 1.0}
    reason = unmet(_stepped(statement, setting), values, without=unchosen)
    return reason or (f"needs {needs[0].description}" if needs else None)


def _stepped(statement: Statement, setting: Setting) -> Statement:
    return with_decay(statement) if setting.schedule is Schedule.DECAY else statement


def curves(forms: Sequence[Statement], setting: Setting, updates: Floats) -> Floats:
    """In floats, the rows: the least bound at each T, and its optimization and estimation terms."""
    found = np.array([_curves(x, setting, updates) for x in forms])
    return np.asarray(np.take_along_axis(found, found[:, :1].argmin(axis=0)[None], axis=0)[0])


def scan_of(forms: Sequence[Statement], setting: Setting) -> Scan:
    dear = (setting.schedule is Schedule.SQRT or not setting.eta) and any(map(_recurs, forms))
    return Scan([partial(_values, x, setting) for x in forms], dear=dear)


def _values(statement: Statement, setting: Setting, updates: Floats) -> Floats:
    return np.asarray(_curves(statement, setting, updates, terms=False)[0])


def _recurs(statement: Statement) -> bool:
    return any(isinstance(part, Recurrence) for part in statement.where)


def least_n(source: RiskBound, setting: Setting, target: float) -> int | None:
    """The least n whose bound, at the setting's T or else its own optimal T, meets the target."""

    def meets(n: int) -> bool:
        found = bound(source, replace(setting, n=n))
        return found.applies and found.wanted <= target

    return least_whole(meets, 2, LARGEST_N)


def typed(value: Any) -> Any:
    """A float as a ball that also holds the decimal number that was typed for it."""
    return arb(value, math.ulp(value) / 2) if isinstance(value, float) and value else value


def _curves(statement: Statement, setting: Setting, updates: Floats, terms: bool = True) -> Floats:
    step = setting.first_step(updates)
    step = _best_steps(statement, setting, updates) if step is None else step
    return _rows(_stepped(statement, setting), setting.values, updates, step, terms)


def _rows(
    statement: Statement, values: dict[str, Any], updates: Any, step: Any, terms: bool
) -> Floats:
    """Infinite where a condition fails or the bound has no value; NaN for terms that it lacks."""
    if np.ndim(step) and _recurs(statement):  # each step has a recurrence of its own
        updates, step = np.broadcast_arrays(updates, step)
        each = [
            _rows(statement, values, x, y, terms)
            for x, y in zip(updates.flat, step.flat, strict=True)
        ]
        return np.transpose(each).reshape(-1, *updates.shape)
    form, known = scope(statement, values | {"T": updates, "eta": step}, FLOAT)
    parts = (form.terms.optimization, form.terms.estimation) if terms and form.terms else ()
    rows = np.full((3 if terms else 1, *np.broadcast(updates, step).shape), np.nan)
    with np.errstate(all="ignore"):
        for i, part in enumerate((form.right, *parts)):
            rows[i] = formula(part, FLOAT)(known)
        valid = np.isfinite(rows[0])
        for condition in form.conditions:
            valid = valid & formula(condition, FLOAT)(known)
    return np.where(valid, rows, np.inf)


def _best_steps(statement: Statement, setting: Setting, updates: Floats) -> Floats:
    """For each T, the step with the least bound: grids in log eta, then a parabola.

    It is below 1/L if the statement assumes smoothness.
    """
    rows, last = np.arange(len(updates)), 8
    largest = 0.999 / setting.L if Assumption.SMOOTH in statement.assumptions else LARGEST
    high = np.full(len(updates), math.log(largest))
    low = np.minimum(high - 1, math.log(SMALLEST))
    for _ in range(5):
        logs = np.linspace(low, high, last + 1, axis=1)
        found = _rows(statement, setting.inputs, updates[:, None], np.exp(logs), terms=False)[0]
        best = np.clip(np.argmin(found, axis=1), 1, last - 1)
        low, high = logs[rows, best - 1], logs[rows, best + 1]
    before, at, after = (found[rows, best + i] for i in (-1, 0, 1))
    with np.errstate(all="ignore"):
        shift = np.nan_to_num((before - after) / np.maximum(before - 2 * at + after, 0) / 2)
    return np.asarray(np.exp(logs[rows, best] + np.clip(shift, -1, 1) * (high - low) / 2))
