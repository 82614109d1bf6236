"""Claims, inner products, signs and definedness, for all values of the symbols.

Each test answers yes only when it is certain. What it does not understand is an opaque unknown.
"""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Literal

import sympy
from sympy import Add, Expr, Function, Integer, Mul, Product, Sum, Symbol
from sympy.core.assumptions import check_assumptions
from sympy.core.function import AppliedUndef

from boundkit.theory.proofs.identities import are_equal
from boundkit.theory.symbols import j, k, path_risk, step

# The number of updates so far. A claim that mentions t is made for every t.
t = Symbol("t", nonnegative=True, integer=True)
# What gives a real number of any real numbers.
_TOTAL = (Add, Mul, sympy.Min, sympy.Max, sympy.Abs, sympy.exp, sympy.ceiling, sympy.floor)


@dataclass(frozen=True)
class Claim:
    left: Expr
    relation: Literal["<=", "<", "=="]
    right: Expr

    def __post_init__(self) -> None:
        if self.relation not in ("<=", "<", "=="):
            raise ValueError(f"a claim's relation is <=, < or ==, not {self.relation!r}")
        for side in "left", "right":
            object.__setattr__(self, side, sympy.sympify(getattr(self, side), strict=True))

    @property
    def margin(self) -> Expr:
        return _difference(self.right, self.left)

    def __str__(self) -> str:
        return f"{self.left} {self.relation} {self.right}"

    def has(self, *symbols: Symbol) -> bool:
        return bool(self.left.has(*symbols) or self.right.has(*symbols))

    def replace(self, values: Mapping[Expr, Expr]) -> "Claim":
        return Claim(self.left.xreplace(values), self.relation, self.right.xreplace(values))

    def at(self, time: Expr) -> "Claim":
        return Claim(at(self.left, time), self.relation, at(self.right, time))

    def gives(self, other: "Claim") -> bool:
        """It is the same claim, or its strict form."""
        stronger = self.relation == "<" and other.relation == "<="
        return (stronger or self.relation == other.relation) and are_equal(
            self.margin, other.margin
        )


@cache
def _difference(right: Expr, left: Expr) -> Expr:
    return right - left


@cache
def at(expression: Expr, time: Expr) -> Expr:
    return expression.xreplace({t: Integer(0) + time})


@cache
def dot(u: Expr, v: Expr, time: Expr = t) -> Expr:
    """<u, v> for linear combinations of vectors, in the vectors' own inner products."""
    total = Integer(0)
    for first, a in components(u):
        for second, b in components(v):
            name = "<{}, {}>".format(*sorted((first, second)))
            facts = {"nonnegative": True} if first == second else {"real": True}
            total += a * b * Function(name, **facts)(time)
    return total


def vectors_in(call: AppliedUndef) -> list[str]:
    """The names of the two vectors, if `dot` made it."""
    found = re.fullmatch("<([^,]*), ([^,]*)>", call.name)
    return list(found.groups()) if found else []


def norm2(u: Expr, time: Expr = t) -> Expr:
    return dot(u, u, time)


def components(u: Expr) -> list[tuple[str, Expr]]:
    """Each vector's name and coefficient. With a comma, two inner products could share a name."""
    if u.is_Symbol and not u.is_commutative and "," not in u.name:
        return [(u.name, Integer(1))]
    if u.is_Add:
        return [component for term in u.args for component in components(term)]
    scalars, vectors = u.args_cnc()
    if not u.is_Mul or len(vectors) != 1:
        raise TypeError(f"{u} is not a linear combination of vectors")
    return [(name, Mul(*scalars) * weight) for name, weight in components(vectors[0])]


@cache
def defined(symbol: Symbol, time: Expr = t) -> Expr:
    """What a statement defines, with `time` for T. It has no sign until a step shows one."""
    return Function(f"[{symbol.name}]", real=True)(time)


def defined_in(call: AppliedUndef) -> str:
    """The name of the symbol, if `defined` made it."""
    return call.name[1:-1] if call.name.startswith("[") else ""


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2


@cache
def sign(expression: Expr, known: tuple[Claim, ...] = ()) -> Sign:
    """The sign, from its form, the symbols' declared signs and the margins of `known`."""
    best = _sign_by_form(expression, known)
    for claim in known:
        offered = Sign.POSITIVE if claim.relation == "<" else Sign.NONNEGATIVE
        may_help = offered > best and expression.free_symbols == claim.margin.free_symbols
        if may_help and are_equal(_primitive(expression), _primitive(claim.margin)):
            best = offered
    return best


@cache
def _primitive(expression: Expr) -> Expr:
    """Without its positive rational content, which sympy multiplies into a bracket."""
    return expression.primitive()[1]


def _sign_by_form(expression: Expr, known: tuple[Claim, ...]) -> Sign:
    if isinstance(expression, Sum):
        is_plain = expression.limits[0][1] == 1 and expression.limits[0][2].is_nonnegative
        return min(sign(expression.function), Sign(bool(is_plain and len(expression.limits) == 1)))
    if isinstance(expression, sympy.exp):
        return Sign.POSITIVE
    if expression.is_Pow:
        even = Sign.NONNEGATIVE if expression.exp.is_even else Sign.UNKNOWN
        return max(sign(expression.base, known), even)
    if isinstance(expression, Mul | sympy.Min):
        return min(sign(factor, known) for factor in expression.args)
    if expression.is_Add:
        signs = [sign(term, known) for term in expression.args]
        if min(signs) or len(expression.free_symbols) > 1 or not expression.is_polynomial():
            return max(signs) if min(signs) else Sign.UNKNOWN
    # An atom, a function, or a polynomial in one symbol such as d - 1.
    return Sign.POSITIVE if expression.is_positive else Sign(bool(expression.is_nonnegative))


def may_stand_for(value: Expr, symbol: Symbol, known: tuple[Claim, ...] = ()) -> bool:
    """The real `value` has all that is declared of the symbol, such as its sign."""
    for needed, declared in zip(Sign, ("real", "nonnegative", "positive"), strict=True):
        if symbol.assumptions0 == Symbol("", **{declared: True}).assumptions0:
            return sign(value, known) >= needed
    return check_assumptions(value, symbol) is True


def undefined(
    expression: Expr, known: tuple[Claim, ...] = (), read: Callable[[Expr], Expr] = lambda x: x
) -> Expr | None:
    """A part that is not shown to be an exact real number, if there is one.

    Each part is looked at as it is written. `read` may simplify, so it only gives their signs.
    """

    def search(x: Expr, indices: tuple[Symbol, ...] = (), last: Expr = 0) -> Expr | None:
        parts = x.args
        if isinstance(x, Sum | Product):
            index, first, end = x.limits[0]
            plain = (indices, index, first) == (((), j, 1) if x.func is Sum else ((j,), k, j + 1))
            if not plain or len(x.limits) > 1 or search(end) is not None:
                return x
            if not is_count(read(end - last)):
                return x
            return search(x.function, (*indices, index), end)
        if isinstance(x, sympy.Indexed):
            parts = x.indices
        for part in parts:
            if (found := search(part, indices, last)) is not None:
                return found
        return None if x in indices or _has_value(x, known, read) else x

    return search(expression)


def is_count(expression: Expr) -> bool:
    return bool(expression.is_integer and expression.is_nonnegative)


def _has_value(x: Expr, known: tuple[Claim, ...], read: Callable[[Expr], Expr]) -> bool:
    """Given that its arguments have."""
    if isinstance(x, sympy.Indexed):
        return x.base in (step, path_risk) and x.rank == 1 and is_count(read(x.indices[0]) - 1)
    if isinstance(x, sympy.Pow):
        power = read(x.exp)
        needed = Sign.NONNEGATIVE if power.is_nonnegative else Sign.POSITIVE
        return is_count(power) or sign(read(x.base), known) >= needed
    if isinstance(x, sympy.log):
        return len(x.args) == 1 and sign(read(x.args[0]), known) is Sign.POSITIVE
    if isinstance(x, Symbol | AppliedUndef):
        return bool(x.is_real) and x not in (j, k)
    return isinstance(x, (sympy.Rational, sympy.NumberSymbol, *_TOTAL))
