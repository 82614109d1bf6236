"""How near a design comes to breaking a claim, in floats."""

import math
from dataclasses import replace
from typing import Any

from flint import arb, fmpq
from sympy import Expr, Symbol

from boundkit.algorithms import Algorithm
from boundkit.calculator.arithmetic import formula
from boundkit.calculator.evaluate import scope
from boundkit.checks.exact.family import Design, build, curvatures, plain
from boundkit.checks.exact.ties import TIES
from boundkit.checks.exact.trial import Sides, Trial
from boundkit.checks.search.losses import Losses
from boundkit.checks.search.space import RANGES, WHOLE, tidy
from boundkit.engine.exact.counts import TooLarge
from boundkit.engine.exact.problem import rational
from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.statement import Statement

# A score is log(left / right), so a violation is above 0. These lie beyond any such logarithm.
CERTAIN = 1e4  # the left side is above the right, and they have no ratio
FAR = -1e4  # the same, below
INAPPLICABLE = -1e5  # and lower, the further the conditions are missed
UNREACHED = INAPPLICABLE - 1e-6  # in the class, but too large to evaluate
_MISFIT = 2e5  # how far a design is from the conditions, if it lacks an assumption

_LENGTHS = ("G", "radius")  # each is in proportion to the scale
_PINNABLE = ("n", "d", "T", "L", "eta", "sigma", *_LENGTHS)


class Scorer:
    """With `ratio_only`, a design counts only where the right side is positive."""

    def __init__(self, statement: Statement, *, ratio_only: bool = False) -> None:
        self._statement, self._ratio_only = statement, ratio_only
        self.losses, self.longest = Losses.of(statement), _longest_step(statement)
        self._pins = [
            pin
            for condition in statement.conditions
            if condition.rel_op == "=="
            for pin in _pin(*condition.args)
        ]

    def fitted(self, design: Design, algorithm: Algorithm) -> Design:
        """The design, made to meet the conditions that no random move would: the equalities."""
        if algorithm.pointwise or Assumption.POINTWISE in self._statement.assumptions:
            design = {**design, "additive": 1}
        if design.get("pieces"):
            design = self.losses.fitted({**plain(design), **design}, algorithm)
        found = tidy(design, max(self.longest, 2))
        for name, expression in self._pins * 2:  # twice, as one may depend on a later one
            _set(found, algorithm, name, expression)
        return found

    def __call__(self, design: Design, algorithm: Algorithm) -> float:
        try:
            trial = Trial(*build(design, algorithm), rough=True).under(self._statement)
            if trial.obstacle(self._statement):
                return INAPPLICABLE - self._shortfall(trial)
            return self._score(trial.compare(self._statement))
        except TooLarge:
            return UNREACHED

    def _score(self, sides: Sides) -> float:
        if not sides.defined:
            return INAPPLICABLE
        left, right = sides.left.lower(), sides.right.upper()
        if self._ratio_only and not sides.right > 0:
            return FAR
        if not left * right > 0:
            return CERTAIN if left > right else FAR
        score = float((left / right).log()) * (1 if left > 0 else -1)
        return min(max(score, FAR), CERTAIN)

    def _shortfall(self, trial: Trial) -> float:
        if trial.misfit(self._statement):
            return _MISFIT
        form, known = scope(*trial.conditions(self._statement), TIES)
        total = 0.0
        for condition in form.conditions:
            if not formula(condition, TIES)(known):
                left, right = (arb(formula(side, TIES)(known)) for side in condition.args)
                apart = float(abs((left / right).log()))
                apart = apart if math.isfinite(apart) else 100 + float(abs(left - right).log1p())
                total += apart if math.isfinite(apart) else 1000
        return total


def _longest_step(statement: Statement) -> float:
    """The largest eta L that the conditions allow, if one of them plainly says."""
    limits, form = [RANGES["step"][1]], replace(statement.constant_step, where=())
    for condition in form.conditions:
        if condition.rel_op not in ("==", "!=") and statement.schedule is None:
            ratio = form.unfolded(condition.gts / condition.lts) * sym.eta * sym.L
            limit = ratio.xreplace({sym.sigma: 0, sym.L_coordinate: sym.L})
            limits += [float(limit)] if limit.is_Rational and limit > 0 else []
    return min(limits)


def _pin(left: Expr, right: Expr) -> list[tuple[str, Expr]]:
    """An equality as a formula for one number of a design, if it is linear in one."""
    symbols = {symbol.name: symbol for symbol in (left - right).free_symbols}
    if symbols.keys() <= set(_PINNABLE):
        preferred = [side.name for side in (left, right) if isinstance(side, Symbol)]
        for name in (*preferred, "eta", "sigma", "T", "n", "d", "L", *_LENGTHS):
            if name in symbols:
                slope = (left - right).diff(symbols[name])
                if slope != 0 and not slope.has(symbols[name]):
                    return [(name, (right - left).xreplace({symbols[name]: 0}) / slope)]
    return []


def _set(design: dict[str, Any], algorithm: Algorithm, name: str, expression: Expr) -> None:
    used = curvatures(design)

    needed = {name, *map(str, expression.free_symbols)} & {*_LENGTHS}
    own = build(design, algorithm)[0].constants if needed else {}
    if not all(own.get(x, 0) > 0 for x in needed):
        return

    def value() -> Any:
        known = own | {x: rational(design[x]) for x in (*WHOLE, "L")}
        known["eta"] = rational(design["step"]) / known["L"]
        known["sigma"] = min(rational(design[x]) for x in used) * known["L"]
        target = formula(expression, TIES)(known)
        if name in _LENGTHS:
            return target * rational(design["scale"]) / own[name]
        return {"eta": target * known["L"], "sigma": target / known["L"]}.get(name, target)

    if not isinstance(value(), fmpq):  # eta = 1/sqrt(T) is rational only if T is a square
        for root in {"n", "T"} & {symbol.name for symbol in expression.free_symbols}:
            design[root] = max(math.isqrt(design[root]), RANGES[root][0]) ** 2
    target, knob = value(), "scale" if name in _LENGTHS else {"eta": "step"}.get(name, name)
    low, high = RANGES.get(knob, (0, 1))
    if not (isinstance(target, fmpq) and rational(low) <= target <= rational(high)):
        return
    if name == "sigma":
        used.sort(key=lambda x: float(design[x]))
        design |= {x: target for x in used if x == used[0] or rational(design[x]) < target}
    else:
        design[knob] = int(target.floor()) if name in WHOLE else target
