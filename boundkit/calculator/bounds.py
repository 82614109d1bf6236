"""The excess-risk bounds of a setting: their terms at a given T, or at the optimal one."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
from flint import arb

from boundkit.algorithms import GD, RCD, SGD
from boundkit.calculator.arithmetic import BALL, FLOAT, ceiling, formula
from boundkit.calculator.evaluate import scope, unmet
from boundkit.calculator.search import Scan, least_whole
from boundkit.calculator.setting import LARGEST_N, SMALLEST, Setting
from boundkit.terms import Floats
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.rates import RATES
from boundkit.theory.statement import Statement
from boundkit.theory.symbols import est_T, opt_T, v_T

TITLES = {"theorem3": "Theorem 3", "theorem4": "Theorem 4", "sharp": "sharp"}

# A bound that tends to 0 has no optimal T, so it is followed down to this share of the trivial one.
NEGLIGIBLE = 1e-16


@dataclass(frozen=True)
class Inapplicable:
    reason: str
    applies: Literal[False] = False


@dataclass(frozen=True)
class Bound:
    """Ceilings in expectation after T updates of size eta, each rounded upward.

    `cost` counts evaluations of one pair's gradient, of which a single coordinate is 1/d.
    `vanishes` says that the bound tends to 0 as T grows, so that no T is optimal.
    """

    name: str
    statement: str
    T: int
    eta: float
    stability: float
    optimization: float
    estimation: float
    excess_risk: float
    vacuous: bool
    cost: float
    vanishes: bool
    setting: Setting = field(repr=False)
    applies: Literal[True] = True

    @cached_property
    def useful_from(self) -> int | None:
        """For a vacuous bound, the least n at which it is below the trivial one, if any is."""
        if not self.vacuous:
            return None
        return least_n(self.name, self.setting, math.nextafter(self.setting.trivial, -1))


def bound(name: str, setting: Setting) -> Bound | Inapplicable:
    """The bound `name` of `TITLES`, at the setting's T or else at the optimal T."""
    statement = applicable(name, setting)
    if isinstance(statement, Inapplicable):
        return statement
    updates, vanishes, trivial = setting.T, False, setting.trivial
    if updates is None:
        scan = scan_of(statement, setting)
        vanishes = scan.infimum < 1e-90 * trivial
        level = NEGLIGIBLE * trivial if vanishes else (1 + setting.tolerance) * scan.infimum
        updates = scan.first_within(level) or 1
    step = setting.eta or float(
        f"{_best_steps(statement, setting, np.array([float(updates)]))[0]:.6g}"
    )
    values = setting.values | {"T": updates, "eta": step}
    form, known = scope(statement, {key: typed(x) for key, x in values.items()}, BALL)
    excess_risk = ceiling(formula(form.right, BALL)(known))
    if not math.isfinite(excess_risk):
        return Inapplicable("is too close to the edge of its conditions to be evaluated")
    pairs = setting.n * (setting.n - 1)
    cost = {RCD(): pairs / setting.d, GD(): pairs}.get(setting.algorithm, 1)
    return Bound(
        name=name,
        statement=statement.id,
        T=updates,
        eta=step,
        stability=ceiling(known[v_T.name]),
        optimization=ceiling(known[opt_T.name]),
        estimation=ceiling(known[est_T.name]),
        excess_risk=excess_risk,
        vacuous=excess_risk >= trivial,
        cost=float(updates * cost),
        vanishes=vanishes,
        setting=setting,
    )


def applicable(name: str, setting: Setting) -> Statement | Inapplicable:
    """The statement behind a bound, if the setting meets all that it needs."""
    if setting.algorithm != SGD():
        statement = STATEMENTS[f"{name}.excess_risk"]
        if setting.algorithm == GD():
            statement = statement.for_gradient_descent
    elif name == "sharp":
        statement = STATEMENTS["sgd.excess_risk"]
    else:
        return Inapplicable("does not cover SGD")
    if not statement.sound:
        return Inapplicable("is refuted")
    for assumption in statement.assumptions:
        if assumption in setting.missing:
            return Inapplicable(f"needs {assumption.description}")
    reason = unmet(statement, setting.values | {"eta": setting.eta or 0.5 / setting.L})
    return Inapplicable(reason) if reason else statement


def paper_order(name: str, setting: Setting) -> float | None:
    """The paper's own choice of T, which it gives only up to a constant, with that constant 1."""
    if setting.algorithm == SGD():
        rate = "sgd.rate"
    elif name == "theorem3" and setting.risk_best <= setting.L / setting.n:
        rate = "theorem3.rate.low_noise"
    else:
        rate = f"{name}.rate"
    if rate not in RATES:
        return None
    block = {"d": 1} if setting.algorithm == GD() else {}
    order = float(formula(RATES[rate].printed_updates, FLOAT)(setting.inputs | block))
    return order if order > 0 else None


def terms(statement: Statement, setting: Setting, updates: Floats) -> tuple[Floats, Floats]:
    """The optimization and the estimation error at each T, in floats, for searches and plots."""
    step = setting.eta or _best_steps(statement, setting, updates)
    return _terms(statement, setting.inputs | {"T": updates, "eta": step})


def scan_of(statement: Statement, setting: Setting) -> Scan:
    return Scan(lambda updates: np.add(*terms(statement, setting, updates)))


def least_n(name: str, setting: Setting, target: float) -> int | None:
    """The least n whose bound, at the setting's T or else its own optimal T, meets the target."""

    def meets(n: int) -> bool:
        found = bound(name, replace(setting, n=n))
        return found.applies and found.excess_risk <= target

    return least_whole(meets, 2, LARGEST_N)


def typed(value: Any) -> Any:
    """A float as a ball that also holds the decimal number that was typed for it."""
    return arb(value, math.ulp(value) / 2) if isinstance(value, float) and value else value


def _terms(statement: Statement, values: dict[str, Any]) -> tuple[Floats, Floats]:
    _, known = scope(statement, values, FLOAT)
    return known[opt_T.name], known[est_T.name]


def _best_steps(statement: Statement, setting: Setting, updates: Floats) -> Floats:
    """For each T, the step below 1/L with the least bound: grids in log eta, then a parabola."""
    rows, last = np.arange(len(updates)), 8
    high = np.full(len(updates), math.log(0.999 / setting.L))
    low = np.minimum(high - 1, math.log(SMALLEST))
    for _ in range(5):
        logs = np.linspace(low, high, last + 1, axis=1)
        found = np.add(
            *_terms(statement, setting.inputs | {"T": updates[:, None], "eta": np.exp(logs)})
        )
        best = np.clip(np.argmin(found, axis=1), 1, last - 1)
        low, high = logs[rows, best - 1], logs[rows, best + 1]
    before, at, after = (found[rows, best + i] for i in (-1, 0, 1))
    with np.errstate(all="ignore"):
        shift = np.nan_to_num((before - after) / np.maximum(before - 2 * at + after, 0) / 2)
    return np.asarray(np.exp(logs[rows, best] + np.clip(shift, -1, 1) * (high - low) / 2))
