"""The leading term of a formula of sums, products and powers, and the best balance of two terms.

sympy's series and `solve` give the same, but take seconds for a bound.
"""

from collections import defaultdict
from collections.abc import Mapping

from sympy import Add, Expr, Mul, PrecisionExhausted, S, Symbol, expand, factor, ordered

from boundkit.theory.rewrites import Unsupported

Values = Mapping[Expr, Expr]


def leading(expression: Expr, large: Symbol, values: Values) -> Expr:
    """c large^p, whose ratio to the expression tends to 1. A value may use other `values`.

    Every other symbol is a constant. It says nothing of special constants, at which terms cancel.
    """

    def term(x: Expr) -> tuple[Expr, Expr]:
        if x in values:
            return term(values[x])
        if x == large:
            return S.One, S.One
        if x.is_Atom:
            return x, S.NegativeInfinity if x == 0 else S.Zero
        if x.is_Pow and x.exp.is_Rational:
            size, power = term(x.base)
            if size == 0 and x.exp < 0:
                raise Unsupported(x, "it divides by 0")
            return size**x.exp, power * x.exp
        if not (x.is_Add or x.is_Mul):
            raise Unsupported(x, "only sums, products and powers have a leading term")
        sizes, powers = zip(*map(term, x.args), strict=True)
        if x.is_Mul:
            return Mul(*sizes), Add(*powers)
        top = max(powers)
        size = Add(*(y for y, power in zip(sizes, powers, strict=True) if power == top))
        if top.is_finite and powers.count(top) > 1 and not _is_nonzero(size):
            raise Unsupported(x, "its largest terms cancel")
        return size, top

    size, power = term(expression)
    return size if size == 0 else size * large**power


def _is_nonzero(size: Expr) -> bool:
    """Shown by its sign, or by its value at one point: no rewriting finds every disguised 0."""
    if size.is_positive:
        return True
    point = {x: S(place + 11) / 7 for place, x in enumerate(ordered(size.free_symbols))}
    try:
        return bool(abs(size.xreplace(point).evalf(strict=True)).is_positive)
    except PrecisionExhausted:
        return False


def minimum(expression: Expr, x: Symbol) -> tuple[Expr, Expr]:
    """The best positive x and the value there, of a x^p + b x^q + c with p < 0 < q and a, b > 0."""
    weights: dict[Expr, Expr] = defaultdict(int)
    for term in Add.make_args(expand(expression)):
        weight, power = term.as_coeff_exponent(x)
        weights[power] += weight
    varying = sorted((power, weight) for power, weight in weights.items() if power != 0)
    plain = all(y.is_positive for _, y in varying) and not any(y.has(x) for y in weights.values())
    if not (plain and len(varying) == 2 and varying[0][0] < 0 < varying[1][0]):
        raise Unsupported(expression, f"it is not one falling and one rising power of {x}")
    (p, a), (q, b) = varying
    best = factor(-p * a / (q * b)) ** (1 / (q - p))
    return best, (1 - p / q) * factor(a) * best**p + weights[S.Zero]
