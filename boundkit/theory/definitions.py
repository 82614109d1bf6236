"""The parts of a statement that give a symbol its value, and ways to write their formulas."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import sympy
from sympy import Expr, Integer, Symbol, sqrt
from sympy.core.mul import _unevaluated_Mul
from sympy.core.relational import Relational

from boundkit.terms import InputError
from boundkit.theory import symbols as sym

_SIGNS = {
    "is_positive": sympy.Gt,
    "is_negative": sympy.Lt,
    "is_nonnegative": sympy.Ge,
    "is_nonpositive": sympy.Le,
}

# sympy's own Min tries to order its arguments, which is slow and here never succeeds.
least = partial(sympy.Min, evaluate=False)


def times_root(factor: Expr, radicand: Expr) -> Expr:
    """factor sqrt(radicand). Every command would wait while sympy failed to simplify the root."""
    return _unevaluated_Mul(factor, sqrt(radicand, evaluate=False))


def as_formula(value: object) -> Expr:
    """A Python number as the decimal that was typed. Text is never parsed here."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return sympy.Rational(str(value))
    if not isinstance(value, Expr):
        raise InputError(f"{value!r:.60} is not a sympy expression or a number")
    return value


def symbols_in(*expressions: sympy.Basic) -> set[Symbol]:
    """Without the steps and risks along the path, which sympy counts among the free symbols."""
    found = sympy.Tuple(*expressions).free_symbols - {sym.path_risk.label}
    return {x for x in found if isinstance(x, Symbol)}


@dataclass(frozen=True)
class Definition:
    symbol: Symbol
    expression: Expr

    def __post_init__(self) -> None:
        object.__setattr__(self, "expression", as_formula(self.expression))

    @property
    def uses(self) -> set[Symbol]:
        return symbols_in(self.expression)

    @property
    def equations(self) -> list[tuple[Expr, Expr]]:
        return [(self.symbol, self.expression)]

    @property
    def signs(self) -> tuple[Relational, ...]:
        """The sign that its symbol declares, as a condition, unless its value plainly has it."""
        for sign, relation in _SIGNS.items():
            if getattr(self.symbol, sign):
                plain = getattr(self.expression, sign)
                return () if plain else (relation(self.symbol, 0, evaluate=False),)
        return ()

    def mapped(self, change: Callable[[Expr], Expr]) -> "Definition":
        return Definition(self.symbol, change(self.expression))


@dataclass(frozen=True)
class Recurrence:
    """v_0 = 0 and v_{T+1} = (1 - decay) v_T + cross rho_T sqrt(v_T) + noise rho_T^2.

    The three coefficients are constant, with decay <= 1. `drive` is rho_T^2: the least of some
    terms that are each log-convex in T, which lets the calculator take many steps at once.
    """

    symbol: Symbol
    decay: Expr
    cross: Expr
    noise: Expr
    drive: Expr

    @property
    def successor(self) -> Expr:
        v, rho = self.symbol, sym.rho_T
        return (1 - self.decay) * v + self.cross * rho * sqrt(v) + self.noise * rho**2

    @property
    def uses(self) -> set[Symbol]:
        return symbols_in(sym.T, self.decay, self.cross, self.noise, self.drive)

    @property
    def equations(self) -> list[tuple[Expr, Expr]]:
        letter = self.symbol.name.removesuffix("_T")
        following, first = Symbol(f"{letter}_{{T+1}}"), Symbol(f"{letter}_0")
        return [(sym.rho_T**2, self.drive), (following, self.successor), (first, Integer(0))]

    def mapped(self, change: Callable[[Expr], Expr]) -> "Recurrence":
        parts = (self.decay, self.cross, self.noise, self.drive)
        return Recurrence(self.symbol, *(change(as_formula(x)) for x in parts))
