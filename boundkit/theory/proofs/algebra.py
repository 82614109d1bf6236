"""Exact identities and signs, for all values of the symbols.

Each test answers yes only when it is certain. What it does not understand is an opaque unknown.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cache
from typing import Literal

from sympy import (
    Add,
    Expr,
    Float,
    Function,
    I,
    Integer,
    Mul,
    Pow,
    Product,
    Sum,
    Symbol,
    Tuple,
    expand,
    nan,
    oo,
    together,
    zoo,
)
from sympy.core.function import AppliedUndef

from boundkit.theory.symbols import T, j, k

# The number of updates so far. A claim that mentions t is made for every t.
t = Symbol("t", nonnegative=True, integer=True)
_BEFORE_LAST = Symbol("T - 1", nonnegative=True, integer=True)


@dataclass(frozen=True)
class Claim:
    left: Expr
    relation: Literal["<=", "<", "=="]
    right: Expr

    def __post_init__(self) -> None:
        for name, side in zip(("left", "right"), Tuple(self.left, self.right), strict=True):
            object.__setattr__(self, name, side)  # Python's integers become sympy's

    @property
    def margin(self) -> Expr:
        return self.right - self.left

    def replace(self, values: Mapping[Expr, Expr]) -> "Claim":
        return Claim(self.left.xreplace(values), self.relation, self.right.xreplace(values))

    def at(self, time: Expr) -> "Claim":
        return self.replace({t: Integer(0) + time})

    def gives(self, other: "Claim") -> bool:
        """It is the same claim, or its strict form."""
        stronger = self.relation == "<" and other.relation == "<="
        return (stronger or self.relation == other.relation) and is_zero(self.margin - other.margin)


def vector(name: str) -> Symbol:
    """A random vector, whose inner product with another is the expectation of the usual one."""
    return Symbol(name, commutative=False)


def dot(u: Expr, v: Expr, time: Expr = t) -> Expr:
    """<u, v> for linear combinations of vectors, in the vectors' own inner products."""
    total = Integer(0)
    for first, a in _components(u):
        for second, b in _components(v):
            name = "<{}, {}>".format(*sorted((first.name, second.name)))
            facts = {"nonnegative": True} if first == second else {"real": True}
            total += a * b * Function(name, **facts)(time)
    return total


def norm2(u: Expr, time: Expr = t) -> Expr:
    return dot(u, u, time)


def _components(u: Expr) -> list[tuple[Symbol, Expr]]:
    if u.is_Symbol and not u.is_commutative:
        return [(u, Integer(1))]
    if u.is_Add:
        return [component for term in u.args for component in _components(term)]
    scalars, vectors = u.args_cnc()
    if not u.is_Mul or len(vectors) != 1:
        raise TypeError(f"{u} is not a linear combination of vectors")
    return [(name, Mul(*scalars) * weight) for name, weight in _components(vectors[0])]


def defined(symbol: Symbol, time: Expr = t) -> Expr:
    """What a statement's `where` defines. It has no sign until a step proves one."""
    if symbol.name.endswith("_T"):
        return Function(symbol.name, real=True)(time)
    return Symbol(f"[{symbol.name}]", real=True)


@cache
def is_zero(expression: Expr) -> bool:
    """An identity wherever the expression `is_defined`."""
    plain = unroll(expression.xreplace({T: _BEFORE_LAST + 1}))
    return bool(expand(together(plain).as_numer_denom()[0]) == 0)


@cache
def unroll(expression: Expr) -> Expr:
    """Split the last terms off sums, products and powers, so that t + 1 is written by way of t."""
    if isinstance(expression, Sum) and expression.limits[0][:2] == (j, 1):
        return _unroll_sum(expression)
    if isinstance(expression, Product) and len(expression.limits) == 1:
        _, first, last = expression.limits[0]
        return Integer(1) if last - first == -1 or expression.function == 1 else expression
    if expression.is_Pow and not expression.exp.is_Number:
        extra, rest = expression.exp.as_coeff_Add()
        if extra.is_Integer and extra >= 0 and rest.is_nonnegative:
            base = expand(unroll(expression.base))
            return Function("power")(base, rest) * base**extra
    if expression.is_Add or expression.is_Mul or expression.is_Pow:
        return expression.func(*map(unroll, expression.args))
    return expression


def _unroll_sum(total: Sum) -> Expr:
    summand, last = total.function, total.limits[0][2]
    if len(total.limits) > 1 or not last.is_nonnegative:
        return total
    if last == 0:
        return Integer(0)
    if last.is_positive:
        return unroll(Sum(summand, (j, 1, last - 1))) + unroll(summand.xreplace({j: last}))
    tails = {product: _tail(product, last) for product in summand.atoms(Product)}
    result = Integer(0)
    for term in Add.make_args(expand(summand.xreplace(tails))):
        weight, path = term.as_independent(j, as_Add=False)
        result += weight * (last if path == 1 else Function("sum")(path, last))
    return result


def _tail(product: Product, last: Expr) -> Expr:
    """The product over k = j+1 .. last + m, for j <= last, with its last m factors split off."""
    extra = product.limits[0][2] - last
    if product.limits != ((k, j + 1, last + extra),) or not extra.is_Integer or extra < 0:
        return product
    factor = expand(product.function)
    head = Integer(1) if factor == 1 else Function("product")(factor, j + 1, last)
    return head * Mul(*(factor.xreplace({k: last + i}) for i in range(1, extra + 1)))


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
        if offered > best and is_zero(_primitive(expression) - _primitive(claim.margin)):
            best = offered
    return best


def _primitive(expression: Expr) -> Expr:
    """Without its positive rational content, which sympy multiplies into a bracket."""
    return expression.primitive()[1]


def _sign_by_form(expression: Expr, known: tuple[Claim, ...]) -> Sign:
    if isinstance(expression, Sum):
        is_plain = expression.limits[0][1] == 1 and expression.limits[0][2].is_nonnegative
        return min(sign(expression.function), Sign(bool(is_plain and len(expression.limits) == 1)))
    if expression.is_Pow:
        even = Sign.NONNEGATIVE if expression.exp.is_even else Sign.UNKNOWN
        return max(sign(expression.base, known), even)
    if expression.is_Mul:
        return min(sign(factor, known) for factor in expression.args)
    if expression.is_Add and len(expression.free_symbols) > 1:
        signs = [sign(term, known) for term in expression.args]
        return max(signs) if min(signs) else Sign.UNKNOWN
    # An atom, a number, or a sum in one symbol such as d - 1.
    return Sign.POSITIVE if expression.is_positive else Sign(bool(expression.is_nonnegative))


@cache
def is_defined(expression: Expr, known: tuple[Claim, ...] = ()) -> bool:
    """It is an exact real number: denominators are positive, and radicands nonnegative."""
    # Only the certificates' own unknowns may be applied: log and the like can leave the reals.
    if not all(isinstance(x, AppliedUndef) for x in expression.atoms(Function)):
        return False
    for power in expression.atoms(Pow):
        if not power.exp.is_nonnegative:
            needed = Sign.POSITIVE
        else:
            needed = Sign.UNKNOWN if power.exp.is_integer else Sign.NONNEGATIVE
        if needed and sign(power.base, known) < needed:
            return False
    return not expression.has(Float, I, nan, oo, -oo, zoo) and not expression.free_symbols & {j, k}
