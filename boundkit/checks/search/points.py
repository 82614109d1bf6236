"""A statement's symbols at random values, which rule out an inequality before any algebra.

Nothing is proved from them: they only say what is worth trying.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from sympy import Expr, Indexed, Integer, Sum, Symbol
from sympy.core.function import AppliedUndef

from boundkit.calculator.arithmetic import FLOAT, formula
from boundkit.checks.search.polynomials import gathered
from boundkit.terms import Floats
from boundkit.theory import symbols as sym
from boundkit.theory.proofs.algebra import Claim, t

_COUNT = 4000
_ROUNDING = 1e-9


class RandomValues:
    """Those that meet the conditions. What has no entry in `values` is drawn at random."""

    def __init__(self, values: Mapping[Expr, Expr], conditions: list[Claim]) -> None:
        self._values, self._rng = values, np.random.default_rng(0)
        self._known: dict[Expr, Floats] = {}
        self.kept = np.ones(_COUNT, dtype=bool)
        for condition in conditions:
            self.kept &= ~self._below(condition.margin, condition.relation == "<")

    def allow(self, margin: Expr, strict: bool = False) -> bool:
        """Whether it is nonnegative, or positive, at each point where it has a value."""
        return not (self._below(margin, strict) & self.kept).any()

    @np.errstate(all="ignore")
    def least_factor(self, margin: Expr, factor: Symbol) -> float:
        """The least value of the factor at which the margin, which is linear in it, is allowed."""
        rest = margin.xreplace({factor: Integer(0)})
        short = self._below(rest, False) & self.kept
        needed = -self._value(rest) / np.maximum(self._value(margin.diff(factor)), 0)
        return float(np.nanmax(needed[short], initial=0))

    @np.errstate(all="ignore")
    def _below(self, margin: Expr, strict: bool) -> Any:
        value = self._value(margin)
        return value <= 0 if strict else value < -_ROUNDING * self._size(margin)

    def _size(self, x: Expr) -> Any:
        """What it would be if nothing cancelled."""
        if x.is_Add or x.is_Mul:
            return (sum if x.is_Add else math.prod)(map(self._size, x.args))
        return abs(self._value(x))

    def _value(self, x: Expr) -> Floats:
        if x not in self._known:
            if (other := self._values.get(x, gathered(x.xreplace({t: sym.T})))) != x:
                self._known[x] = self._value(other)
            elif (leaves := _leaves(x)) == [x]:
                self._known[x] = self._drawn(x)
            else:
                names = {leaf: Symbol(f"x{index}") for index, leaf in enumerate(leaves)}
                given = {names[leaf].name: self._value(leaf) for leaf in leaves}
                self._known[x] = formula(x.xreplace(names), FLOAT)(given) * np.ones(_COUNT)
        return self._known[x]

    def _drawn(self, x: Expr) -> Floats:
        """Inequalities are tightest at the ends of their ranges, so those are likely."""

        def mixed(plain: list[float], low: float, high: float) -> Floats:
            spread = 10 ** self._rng.uniform(low, high, _COUNT)
            return np.where(self._rng.random(_COUNT) < 0.4, self._rng.choice(plain, _COUNT), spread)

        if x.is_integer:
            return np.floor(mixed([1, 1, 2, 3], 0, 12))
        if x in (sym.eta, sym.eta_max):
            return mixed([2, 1, 1, 0.5], -12, 0.3) / self._value(sym.L)
        if x == sym.sigma:
            return mixed([0, 1], -9, 0) * self._value(sym.L)
        return mixed([1] if x.is_positive else [0, 1], -6, 6)


def _leaves(x: Any) -> list[Expr]:
    if isinstance(x, Symbol | Sum | Indexed | AppliedUndef):
        return [x]
    return list(dict.fromkeys(leaf for part in x.args for leaf in _leaves(part)))
