"""The two sides of a statement on sampled runs, with confidence limits on their difference."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from sympy.core.relational import Relational

from boundkit.calculator.evaluate import sides
from boundkit.checks.exact.needs import domain
from boundkit.checks.intervals import is_seen, jackknife_interval, leave_one_out
from boundkit.checks.results import Model, Number
from boundkit.engine.measure import STABILITIES, Measurement
from boundkit.engine.plan import Flags
from boundkit.terms import Floats, Quantity, Verdict
from boundkit.theory import symbols as sym
from boundkit.theory.statement import Recurrence, Statement

# The fast risks are right to about 1e-11, so a smaller difference than this is no violation.
_RESOLUTION = 1e-9


class SampledSides(Model):
    """Each list has an entry for each T. `mean`, `low` and `high` are of the left side."""

    T: list[int]
    mean: list[Number]
    low: list[Number]
    high: list[Number]
    right: list[Number]
    ratios: list[Number]
    verdicts: list[Verdict]
    undefined: int  # entries at which a side has no value, or may have none
    leans_false: bool

    @property
    def reach(self) -> tuple[bool, float]:
        """Any violation first; then the mean ratio, as one T can be tight for no reason."""
        return Verdict.REFUTED in self.verdicts, sum(x or 0.0 for x in self.ratios) / len(self.T)


def needs_path(statement: Statement) -> bool:
    form = statement.constant_step
    defined = (value for part in (*form.defaults, *form.where) for _, value in part.equations)
    return any(
        x.has(sym.discounted_risk_sum) for x in (form.left, form.right, *form.domain, *defined)
    )


def trials_of(measured: Measurement, quantity: Quantity) -> Floats:
    """The gap before any update has mean 0 and shares most of the later gaps' noise: remove it."""
    values = measured.values[quantity]
    if quantity is not Quantity.GAP:
        return values
    start = values[:, :1]
    if start.std() <= _RESOLUTION * values.std(axis=0).max():  # it is all rounding
        return values
    return np.asarray(values - start @ np.linalg.lstsq(start - start.mean(), values)[0])


def compare(
    statement: Statement,
    constants: Mapping[str, float],
    measured: Measurement,
    kept: Flags,
    error_rate: float,
) -> SampledSides:
    """Both sides at the `kept` checkpoints, and a verdict at each from right - left's limits."""
    stops = measured.checkpoints[kept]
    means = {str(q): leave_one_out(trials_of(measured, q)[:, kept]) for q in statement.measured}

    def discounted(rate: Floats) -> Floats:
        path, rates = np.asarray(measured.risk_path), np.broadcast_to(rate, stops.shape)
        weights = [(1 - r) ** np.arange(T - 1, -1, -1) for T, r in zip(stops, rates, strict=True)]
        return leave_one_out(np.column_stack([path[:, : len(x)] @ x for x in weights]))

    known: dict[str, Any] = {**constants, **means, "discounted_risk_sum": discounted}
    known["T"] = stops.astype(float)

    def estimates(form: Statement) -> list[Floats]:
        shape = (len(measured.diverged) + 1, len(stops))
        return [np.broadcast_to(side, shape) for side in sides(form, known)]

    def certainly(relation: Relational) -> Any:
        a, b = estimates(replace(statement, left=relation.lhs, right=relation.rhs, free=()))
        limits = jackknife_interval(a - b, error_rate)
        above, below = limits["low"] > 0, limits["high"] < 0
        return above & bool(relation.func(1, 0)) | below & bool(relation.func(0, 1))

    left, right = estimates(statement)
    with np.errstate(all="ignore"):
        defined = np.isfinite(right - left).all(axis=0)
        for relation in domain(statement):
            defined &= certainly(relation)
        left, right = np.where(defined, left, np.nan), np.where(defined, right, np.nan)
        room = jackknife_interval(right - left, error_rate)
        own = jackknife_interval(left, error_rate)
        blur = _RESOLUTION * (np.abs(left[0]) + np.abs(right[0]))
        if not _bounds_stability(statement):
            blur = blur + _RESOLUTION * constants["risk_start"]
        for quantity in statement.measured & STABILITIES:
            blur = np.where(is_seen(measured.values[quantity][:, kept]), blur, np.nan)
        # A ratio to a bound that is lost in the noise says nothing.
        resolved = right[0] > np.maximum(1000 * blur, room["high"] - room["low"])
        ratios = np.where(resolved, left[0] / right[0], np.nan)
    # A recurrence is evaluated a little too high, which must not refute a lower bound.
    recurs = any(isinstance(part, Recurrence) for part in statement.where)
    slack = blur + 0.002 * recurs * (np.abs(left[0]) + np.abs(right[0]))
    verdicts = np.select(
        [room["high"] < -slack, room["low"] >= -blur],
        [Verdict.REFUTED.value, Verdict.HOLDS.value],
        Verdict.INCONCLUSIVE.value,
    )
    return SampledSides(
        T=stops.tolist(),
        **{key: value.tolist() for key, value in own.items()},
        right=right[0].tolist(),
        ratios=np.where(verdicts == Verdict.INCONCLUSIVE, np.nan, ratios).tolist(),
        verdicts=verdicts.tolist(),
        undefined=int(np.sum(~defined)),
        leans_false=bool(np.any(room["mean"] + room["high"] < -2 * blur)),
    )


def _bounds_stability(statement: Statement) -> bool:
    """A stability is a sum of squares, so the rounding of the risks does not blur it."""
    names = {x.name for x in statement.left.free_symbols}
    return bool(names) and names <= STABILITIES
