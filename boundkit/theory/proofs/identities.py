"""Whether an expression is 0 for all values of its symbols, wherever it has a value.

It is written as a fraction of polynomials with rational coefficients. Their variables are its
roots, and whatever else is no sum, product or whole power. So a yes is certain, and a no is not.
"""

import math
from collections.abc import Iterable
from functools import cache, reduce

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx
from sympy import Add, Dummy, Expr, Function, Integer, Mul, Product, Rational, S, Sum, expand

from boundkit.theory.symbols import T, j, k

Fraction = tuple[fmpq_mpoly, fmpq_mpoly]

_BEFORE_LAST = Dummy("T - 1", nonnegative=True, integer=True)
_LARGEST_PRIME = 2**15  # that is looked for under a root
_LARGEST_POWER = 10**8  # of a sum: its terms, times its exponent for the length of each


def is_zero(expression: Expr) -> bool:
    return cancels(((S.One, expression),))


def are_equal(first: Expr, second: Expr) -> bool:
    return first == second or cancels(((S.One, first), (S.NegativeOne, second)))


@cache
def cancels(products: tuple[tuple[Expr, Expr], ...]) -> bool:
    """Whether these products add up to 0. sympy would be slow even to form the sum."""
    ring = _Ring(x for pair in products for x in pair)
    try:
        return ring.vanishes(_sum(_product(map(ring.fraction, x)) for x in products)[0])
    except (ZeroDivisionError, OverflowError):
        return False


class _Ring:
    """The polynomials in the atoms and the roots of some expressions.

    A part is `plain` if it comes from `_plain`, and is not to be rewritten again.
    """

    def __init__(self, expressions: Iterable[Expr]) -> None:
        self._atoms: dict[Expr, None] = {}
        self._degrees: dict[Expr, int] = {}  # of the one root of each radicand, inner ones first
        for x in expressions:
            self._collect(x, False)
        self._context = fmpq_mpoly_ctx.get(("x", len(self._degrees) + len(self._atoms)))
        variables = iter(self._context.gens())
        self._roots = {x: next(variables) for x in self._degrees}
        self._variables = {x: next(variables) for x in self._atoms}
        self._one = self._context.constant(1)

    def _collect(self, x: Expr, plain: bool) -> None:
        if _is_rational_step(x):
            for part in x.args:
                self._collect(part, plain)
        elif not plain:
            self._collect(_plain(x), True)
        elif powers := _powers(x):
            for base, power in powers:
                self._collect(base, True)
                if power.q > 1:
                    self._degrees[base] = math.lcm(power.q, self._degrees.get(base, 1))
        else:
            self._atoms[x] = None

    def fraction(self, x: Expr, plain: bool = False) -> Fraction:
        if x.is_Rational:
            return self._context.constant(fmpq(x.p, x.q)), self._one
        if x.is_Add or x.is_Mul:
            return (_sum if x.is_Add else _product)(self.fraction(y, plain) for y in x.args)
        if _is_rational_step(x):
            return _raised(self.fraction(x.base, plain), x.exp.p)
        if not plain:
            return self.fraction(_plain(x), True)
        if powers := _powers(x):
            return _product(self._power(*pair) for pair in powers)
        return self._variables[x], self._one

    def _power(self, base: Expr, power: Rational) -> Fraction:
        whole, part = divmod(power.p, power.q)
        above, below = _raised(self.fraction(base, True), whole)
        if part:
            above *= self._roots[base] ** (part * self._degrees[base] // power.q)
        return above, below

    def vanishes(self, polynomial: fmpq_mpoly) -> bool:
        """Given that each root, to its degree, is its radicand."""
        for base, degree in reversed(self._degrees.items()):
            above, below = self.fraction(base, True)
            whole = self._roots[base] ** degree
            while high := polynomial // whole:
                polynomial = high * above + (polynomial - high * whole) * below
        return polynomial.is_zero()


def _sum(fractions: Iterable[Fraction]) -> Fraction:
    def add(x: Fraction, y: Fraction) -> Fraction:
        common = x[1].gcd(y[1])
        first, second = y[1] / common, x[1] / common
        return x[0] * first + y[0] * second, x[1] * first

    return reduce(add, fractions)


def _product(fractions: Iterable[Fraction]) -> Fraction:
    return reduce(lambda x, y: (x[0] * y[0], x[1] * y[1]), fractions)


def _raised(fraction: Fraction, power: int) -> Fraction:
    above, below = fraction if power >= 0 else fraction[::-1]
    if below.is_zero():
        raise ZeroDivisionError
    size, terms = abs(power), max(len(above), len(below))
    if terms > 1 and size * math.comb(size + terms - 1, size) > _LARGEST_POWER:
        raise OverflowError  # flint would end the process as it ran out of memory
    return above**size, below**size


def _is_rational_step(x: Expr) -> bool:
    return bool(x.is_Rational or x.is_Add or x.is_Mul or (x.is_Pow and x.exp.is_Integer))


@cache
def _plain(x: Expr) -> Expr:
    """A function, a sum or a root in a usual form, so that two spellings of it are one atom."""
    return expand(sympy.together(_unroll(x.xreplace({T: _BEFORE_LAST + 1}))))


@cache
def _powers(x: Expr) -> list[tuple[Expr, Rational]]:
    """x as a product of rational powers of simpler things; empty if it is an atom."""
    if isinstance(x, sympy.Abs) and x.args[0].is_real:
        return [(x.args[0] ** 2, S.Half)]
    base, power = x.as_base_exp()
    if power.is_Rational and base.is_Integer and base > 1:
        return [(Integer(p), m * power) for p, m in sympy.factorint(base, _LARGEST_PRIME).items()]
    if power.is_Rational:
        return [] if power == 1 else [(base, power)]
    times, rest = power.as_coeff_Mul(rational=True)
    splits = times != 1 and base.is_positive and (times.is_Integer or rest.is_real)
    return [(base**rest, times)] if splits else []


@cache
def _unroll(expression: Expr) -> Expr:
    """Split the last terms off sums, products and powers, so that t + 1 is written by way of t."""
    if isinstance(expression, Sum) and expression.limits[0][:2] == (j, 1):
        return _unroll_sum(expression)
    if isinstance(expression, Product) and len(expression.limits) == 1:
        _, first, last = expression.limits[0]
        return Integer(1) if last - first == -1 or expression.function == 1 else expression
    if expression.is_Pow and not expression.exp.is_Number:
        extra, rest = expression.exp.as_coeff_Add()
        if extra.is_Integer and extra >= 0 and rest.is_nonnegative:
            base = expand(_unroll(expression.base))
            return Function("power")(base, rest) * base**extra
    if isinstance(expression, Add | Mul | sympy.Pow | sympy.exp):
        return expression.func(*map(_unroll, expression.args))
    return expression


def _unroll_sum(total: Sum) -> Expr:
    summand, last = total.function, total.limits[0][2]
    if len(total.limits) > 1 or not last.is_nonnegative:
        return total
    if last == 0:
        return Integer(0)
    if last.is_positive:
        return _unroll(Sum(summand, (j, 1, last - 1))) + _unroll(summand.xreplace({j: last}))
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
