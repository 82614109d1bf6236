"""Closed forms for a constant step, and the best value of a free parameter.

Each rewrite checks the pattern that it rests on, and never changes the value of an expression.
"""

from sympy import (
    Add,
    Basic,
    Dummy,
    Expr,
    Indexed,
    Integer,
    Max,
    Min,
    Product,
    Sum,
    Symbol,
    Tuple,
    expand,
    sqrt,
)

from boundkit.terms import InputError
from boundkit.theory import symbols as sym
from boundkit.theory.notation import text
from boundkit.theory.symbols import T, j, k, path_risk, step


class Unsupported(InputError):
    """A formula that may well be right, and that boundkit cannot evaluate."""

    def __init__(self, part: Basic | str, reason: str = "") -> None:
        super().__init__(f"cannot evaluate {text(part):.100}: {reason}" if reason else part)


def require_plain_path(expression: Basic, index: Symbol | None = None) -> None:
    """Sums run over j = 1 .. T, and products within them over k = j+1 .. T."""
    if isinstance(expression, Sum):
        if expression.limits != ((j, 1, T),) or index:
            raise Unsupported(expression, "a sum must run over j = 1..T, and hold no other")
        require_plain_path(expression.function, j)
    elif isinstance(expression, Product):
        if expression.limits != ((k, j + 1, T),) or index != j:
            raise Unsupported(expression, "a product must run over k = j+1..T, within a sum")
        require_plain_path(expression.function, k)
    elif isinstance(expression, Indexed):
        along = (step[index], path_risk[j])[: 1 + (index == j)] if index else ()
        if expression not in (step[1], step[T], *along):
            raise Unsupported(expression, "only eta[1], eta[T] and a sum's own terms are known")
    elif expression in (j, k):
        raise Unsupported(expression, "it can only be the index of a step or of a risk")
    else:
        for part in expression.args:
            require_plain_path(part, index)


def path_terms(*expressions: Basic) -> dict[Expr, Symbol]:
    """A symbol, named by its text, for each sum and for the first, last and largest step."""
    whole = Tuple(*expressions)
    terms = whole.atoms(Sum) | whole.atoms(Indexed) & {step[1], step[T]}
    largest = {sym.eta_max: Symbol("max(eta[j])", positive=True)} if whole.has(sym.eta_max) else {}
    return {x: Symbol(text(x), real=True) for x in terms} | largest


def with_constant_step(expression: Expr) -> Expr:
    """With eta_j = eta, and each sum over the path in closed form."""
    require_plain_path(expression)
    steps = {x: sym.eta for x in expression.atoms(Indexed) if x.base == step}
    steps[sym.eta_max] = sym.eta
    closed = {x: _closed_sum(x, x.function.xreplace(steps)) for x in expression.atoms(Sum)}
    return replaced(expression, closed | steps)


def replaced(expression: Basic, values: dict[Basic, Expr]) -> Basic:
    """`xreplace`, but sympy does not try to order the terms of a minimum, which is slow."""
    extremes = {
        x: x.func(*(replaced(term, values) for term in x.args), evaluate=False)
        for x in expression.atoms(Min, Max)
        if x.has(*values)
    }
    return expression.xreplace(extremes | values)


def _closed_sum(whole: Sum, summand: Expr) -> Expr:
    """The sum over j = 1 .. T of terms `weight`, `weight F_j` and `weight q^(T-j) F_j`."""
    products = {product: Dummy() for product in summand.atoms(Product)}
    factors = {name: product.function for product, name in products.items()}
    total = Integer(0)
    for term in Add.make_args(expand(summand.xreplace(products))):
        weight, path = term.as_independent(path_risk[j], *factors, as_Add=False)
        base, power = (path / path_risk[j]).as_base_exp()
        if path == 1 or term == 0:
            total += weight * T
        elif path == path_risk[j]:
            total += weight * sym.risk_sum
        elif base in factors and power.is_Integer and power > 0:
            # 1 - q^2 as (1 - q)(1 + q), so that a tiny rate is not lost to rounding.
            q = factors[base]
            total += weight * sym.discounted_risk_sum((1 - q) * Add(*(q**i for i in range(power))))
        else:
            raise Unsupported(whole, "each term must be F[j] times a power of one product, or less")
    return total


def least_over(expression: Expr, free: Symbol) -> Expr | None:
    """b + 2 sqrt(a c), if it is a/free + b + c free with a, c >= 0 and free > 0; else None."""
    terms = {1 / free: Integer(0), Integer(1): Integer(0), free: Integer(0)}
    for term in Add.make_args(expand(expression)):
        weight, power = term.as_independent(free, as_Add=False)
        if power not in terms:
            return None
        terms[power] += weight
    a, b, c = terms.values()
    certain = free.is_positive and a.is_nonnegative and c.is_nonnegative
    return b + 2 * sqrt(a * c) if certain else None
