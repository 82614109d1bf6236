"""How near a design comes to breaking a claim, in floats."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from operator import attrgetter
from typing import Any

from flint import arb, fmpq
from sympy import Expr, Symbol

from boundkit.algorithms import Algorithm
from boundkit.calculator.arithmetic import formula
from boundkit.calculator.evaluate import scope
from boundkit.checks.exact.family import Design, build, curvatures, plain
from boundkit.checks.exact.ties import TIES
from boundkit.checks.exact.trial import Sides, Trial
from boundkit.checks.search.budget import Budget
from boundkit.checks.search.claim import has_constant, solved_for_constant
from boundkit.checks.search.losses import Losses
from boundkit.checks.search.space import RANGES, WHOLE, tidy
from boundkit.engine.exact.counts import TooLarge
from boundkit.engine.exact.problem import rational
from boundkit.engine.exact.work import spend
from boundkit.terms import Assumption
from boundkit.theory import symbols as sym
from boundkit.theory.statement import Statement

# A score is log(left / right), so a violation is above 0. These lie beyond any such logarithm.
CERTAIN = 1e4  # the left side is above the right, and they have no ratio
FAR = -1e4  # the same, below
INAPPLICABLE = -1e5  # in the claim's class, but a side has no value
UNREACHED = INAPPLICABLE - 1e-6  # too large to evaluate; and lower, the further outside the class
ROUNDING = 1e-7  # a change in a score that may be no more than that
_MISFIT = 2e5  # how far a design is from the conditions, if it lacks an assumption

_LENGTHS = ("G", "radius")  # each is in proportion to the scale
_PINNABLE = ("n", "d", "T", "L", "eta", "sigma", *_LENGTHS)


@dataclass(frozen=True)
class Candidate:
    design: Design
    algorithm: Algorithm
    score: float


def best_of(*candidates: Candidate) -> Candidate:
    return max(candidates, key=attrgetter("score"))


class Scorer:
    """With a free constant, the ratio is the least C that the design allows.

    `most` is the highest score that is no violation.
    """

    def __init__(self, claim: Statement, budget: Budget | None = None) -> None:
        self._free, self.budget = has_constant(claim), budget or Budget()
        self.claim = solved_for_constant(claim) if self._free else claim
        self.most = math.inf if self._free else 0
        self.losses, self.longest = Losses.of(self.claim), _longest_step(self.claim)
        # Climbs, ladders and rounding all come back to designs that they have tried.
        self._remembered = lru_cache(maxsize=4096)(self._evaluate)
        self._pins = [
            pin
            for condition in claim.conditions
            if condition.rel_op == "=="
            for pin in _pin(*condition.args)
        ]

    def fitted(self, design: Design, algorithm: Algorithm) -> Design:
        """The design, made to meet the conditions that no random move would: the equalities."""
        if algorithm.pointwise or Assumption.POINTWISE in self.claim.assumptions:
            design = {**design, "additive": 1}
        if design.get("pieces"):
            design = self.losses.fitted({**plain(design), **design}, algorithm)
        found = tidy(design, max(self.longest, 2))
        with self.budget.counting():
            spend(80)
            for name, expression in self._pins * 2:  # twice, as one may depend on a later one
                _set(found, algorithm, name, expression)
        return found

    def __call__(self, design: Design, algorithm: Algorithm) -> float:
        return self._remembered(tuple(design.items()), algorithm)

    def candidate(self, design: Design, algorithm: Algorithm) -> Candidate:
        design = self.fitted(design, algorithm)
        return Candidate(design, algorithm, self(design, algorithm))

    def trial(self, design: Design, algorithm: Algorithm) -> Trial:
        return Trial(*build(design, algorithm), rough=True).under(self.claim)

    def _evaluate(self, items: tuple[tuple[str, Any], ...], algorithm: Algorithm) -> float:
        try:
            with self.budget.evaluation():
                trial = self.trial(dict(items), algorithm)
                if trial.obstacle(self.claim):
                    return UNREACHED - self._shortfall(trial)
                return self._score(trial.compare(self.claim))
        except TooLarge:
            return UNREACHED

    def _score(self, sides: Sides) -> float:
        if not sides.defined:
            return INAPPLICABLE
        left, right = sides.left.lower(), sides.right.upper()
        if self._free and not sides.right > 0:
            return FAR
        if not left * right > 0:
            return CERTAIN if left > right else FAR
        score = float((left / right).log()) * (1 if left > 0 else -1)
        return min(max(score, FAR), CERTAIN)

    def _shortfall(self, trial: Trial) -> float:
        if trial.misfit(self.claim):
            return _MISFIT
        form, known = scope(*trial.conditions(self.claim), TIES)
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
    spend(700 if needed else 100)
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
    exact = Fraction(int(target.p), int(target.q))  # unlike flint's, it mixes with floats
    if name == "sigma":
        weakest = min(used, key=design.__getitem__)
        design |= {x: exact for x in used if x == weakest or design[x] < exact}
    else:
        design[knob] = math.floor(exact) if name in WHOLE else exact
