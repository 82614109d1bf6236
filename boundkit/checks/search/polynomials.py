"""The algebra behind `inequality`: an expression as a polynomial, and that as a sum of products."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sympy import Add, Dummy, Expr, Integer, Mul, Sum, Symbol, expand, floor, sqrt

from boundkit.theory import symbols as sym

_MOST_TERMS = 1000


class TooLong(Exception):
    """Multiplied out, it would have too many terms."""


class Atoms:
    """Stands a symbol in for each part that is no sum, product or whole power."""

    def __init__(self) -> None:
        self._symbols: dict[Expr, Dummy] = {}

    def symbol(self, atom: Expr) -> Dummy:
        return self._symbols.setdefault(atom, Dummy(real=True))

    def hide(self, x: Expr) -> Expr:
        if x.is_number or x.is_Symbol:
            return x
        if x.is_Add or x.is_Mul or (x.is_Pow and x.exp.is_Integer):
            return x.func(*map(self.hide, x.args))
        if x.is_Pow and (2 * x.exp).is_Integer:
            return self.hide(x.base) ** floor(x.exp) * self.symbol(sqrt(x.base))
        return self.symbol(x)

    def restore(self, x: Expr) -> Expr:
        return x.xreplace({symbol: atom for atom, symbol in self._symbols.items()})

    def within(self, x: Expr) -> list[Expr]:
        """Its atoms and its own symbols, in an order that does not depend on hashes."""
        return sorted(map(self.restore, self.hide(x).free_symbols), key=str)


@dataclass(frozen=True)
class AffineMargin:
    """`margin` = `offset` + `slope` `symbol` is nonnegative. An upper bound's slope is < 0."""

    symbol: Symbol
    offset: Expr
    slope: Expr
    margin: Dummy


def expansions(
    polynomial: Expr, bounds: Iterable[AffineMargin]
) -> Iterator[tuple[dict[Expr, Expr], Expr]]:
    """Forms of it in the margins of more and more bounds: the coefficients, and their divisor.

    A lower bound shifts its symbol. An upper bound gives the Bernstein form.
    """
    polynomial, divisor = multiplied_out(polynomial), Integer(1)
    yield _coefficients(polynomial), divisor
    for bound in bounds:
        x, powers = bound.symbol, _by_power(polynomial, bound.symbol)
        if not (degree := max(powers)):
            continue
        if bound.slope.could_extract_minus_sign():
            unit = bound.offset
            up, down = x * unit, bound.margin - bound.slope * x
        else:
            unit = bound.slope
            up, down = bound.margin - bound.offset, unit
        terms = (weight * up**i * down ** (degree - i) for i, weight in powers.items())
        polynomial, divisor = multiplied_out(Add(*terms)), divisor * unit**degree
        yield _coefficients(polynomial), divisor


def gathered(x: Expr) -> Expr:
    """With what does not vary taken out of each sum over the steps."""
    plain = {Integer(1): sym.T, sym.path_risk[sym.j]: sym.risk_sum}

    def split(total: Sum) -> Expr:
        terms = Add.make_args(multiplied_out(total.function))
        parts = (term.as_independent(sym.j, as_Add=False) for term in terms)
        return Add(*(weight * plain.get(path, Sum(path, *total.limits)) for weight, path in parts))

    return x.xreplace({total: split(total) for total in x.atoms(Sum)})


def multiplied_out(x: Expr) -> Expr:
    if length(x) > _MOST_TERMS:
        raise TooLong
    return expand(x)


def length(x: Expr) -> int:
    return sum(_terms(x))


def _terms(x: Expr) -> tuple[int, int]:
    """At most how many its numerator and its denominator have, over a common denominator."""
    if x.is_Pow and x.exp.is_Rational:
        power = math.ceil(abs(x.exp))
        top, bottom = (math.comb(power + count - 1, power) for count in _terms(x.base))
        return (top, bottom) if x.exp > 0 else (bottom, top)
    parts = list(map(_terms, x.args))
    bottom = math.prod(below for _, below in parts)
    if x.is_Add:
        return sum(above * bottom // below for above, below in parts), bottom
    return math.prod(above for above, _ in parts), bottom


def _by_power(polynomial: Expr, x: Symbol) -> dict[int, Expr]:
    found = defaultdict(list)
    for term in Add.make_args(polynomial):
        weight, power = term.as_coeff_exponent(x)
        found[int(power)].append(weight)
    return {power: Add(*weights) for power, weights in found.items()}


def _coefficients(polynomial: Expr) -> dict[Expr, Expr]:
    """Of each product of symbols. They may be irrational, as 2e - 1 is."""
    found: dict[Expr, Expr] = defaultdict(lambda: Integer(0))
    for term in Add.make_args(polynomial):
        number = Mul(*(x for x in Mul.make_args(term) if x.is_number))
        found[Mul(*(x for x in Mul.make_args(term) if not x.is_number))] += number
    return found
