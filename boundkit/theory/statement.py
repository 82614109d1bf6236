"""A theorem as data: the one object that is evaluated, typeset, proved and tested."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

from sympy import Add, Expr, Indexed, Integer, Product, Sum, Symbol, expand, sqrt
from sympy.core.relational import Relational

from boundkit.algorithms import GD, RCD, Algorithm
from boundkit.terms import Assumption, Quantity
from boundkit.theory import symbols as sym


class Edition(StrEnum):
    PRINTED = "printed"  # the paper's, with its constants written out
    REPAIRED = "repaired"  # the paper's, after an erratum
    SHARP = "sharp"  # this project's own
    CLAIM = "claim"  # a user's


class Steps(StrEnum):
    """The step sequences that a statement covers."""

    CONSTANT = "constant"
    NONINCREASING = "nonincreasing"
    ANY = "any"


@dataclass(frozen=True)
class Definition:
    symbol: Symbol
    expression: Expr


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


@dataclass(frozen=True, eq=False)
class Statement:
    """left <= right, given the assumptions and the conditions.

    `where` defines symbols in order. `defaults` gives the sharpest valid value of a symbol that
    the user may also choose. A statement with no `algorithms` is about a function at two points.
    `sound` is False for a statement that is known to be false, and `follows` is False when its
    source's derivation has a faulty step.
    """

    id: str
    title: str
    source: str
    left: Expr
    right: Expr
    edition: Edition = Edition.PRINTED
    where: tuple[Definition | Recurrence, ...] = ()
    defaults: tuple[Definition, ...] = ()
    conditions: tuple[Relational, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    algorithms: tuple[Algorithm, ...] = (RCD(),)
    steps: Steps = Steps.CONSTANT
    erratum: str = ""
    sound: bool = True
    follows: bool = True

    @cached_property
    def constant_step(self) -> "Statement":
        """The same statement with eta_j = eta, and its sums over the path in closed form."""
        return replace(
            self,
            left=_constant_step(self.left),
            right=_constant_step(self.right),
            where=tuple(map(_constant_definition, self.where)),
            defaults=tuple(
                Definition(x.symbol, _constant_step(x.expression)) for x in self.defaults
            ),
            conditions=tuple(
                c.func(*map(_constant_step, c.args), evaluate=False) for c in self.conditions
            ),
            steps=Steps.CONSTANT,
        )

    @cached_property
    def at_best_gamma(self) -> "Statement":
        """Minimise a/gamma + b + c gamma over gamma > 0, which gives b + 2 sqrt(a c)."""
        if not self.right.has(sym.gamma):
            return self
        a, b, c = (expand(self.right).coeff(sym.gamma, power) for power in (-1, 0, 1))
        return replace(self, right=b + 2 * sqrt(a * c))

    @cached_property
    def for_gradient_descent(self) -> "Statement":
        """Gradient descent is RCD with a single block of coordinates."""
        return replace(self, where=(Definition(sym.d, Integer(1)), *self.where), algorithms=(GD(),))

    @cached_property
    def measured(self) -> frozenset[Quantity]:
        """The quantities that the statement is about, under a constant step."""
        plain = self.constant_step
        names = {x.name for x in plain.left.free_symbols | plain.right.free_symbols}
        return frozenset(quantity for quantity in Quantity if quantity in names)

    def __repr__(self) -> str:
        return f"<statement {self.id}>"

    def _repr_latex_(self) -> str:
        from boundkit.theory.printing import display

        return f"$${display(self)}$$"


def _constant_definition(part: Definition | Recurrence) -> Definition | Recurrence:
    if isinstance(part, Recurrence):
        return part
    return Definition(part.symbol, _constant_step(part.expression))


def _constant_step(expression: Expr) -> Expr:
    steps = {x: sym.eta for x in expression.atoms(Indexed) if x.base == sym.step}
    if expression.has(sym.eta_max):
        steps[sym.eta_max] = sym.eta
    closed = {x: _closed_sum(x.function.xreplace(steps)) for x in expression.atoms(Sum)}
    return expression.xreplace(closed | steps)


def _closed_sum(summand: Expr) -> Expr:
    """The sum over j = 1 .. T of terms `weight * q^(T-j) * F_j`; q^(T-j) and F_j may be absent."""
    risk = sym.path_risk[sym.j]
    products = {product: Symbol(f"q{i}") for i, product in enumerate(summand.atoms(Product))}
    total = Integer(0)
    for term in Add.make_args(expand(summand.xreplace(products))):
        weight, path = term.as_independent(risk, *products.values(), as_Add=False)
        ratio = (path / risk).xreplace({q: p.function for p, q in products.items()})
        if path == 1:
            total += weight * sym.T
        elif ratio == 1:
            total += weight * sym.risk_sum
        else:
            # 1 - q^2 as (1 - q)(1 + q), so that a tiny rate is not lost to rounding.
            base, power = ratio.as_base_exp()
            rate = (1 - base) * Add(*(base**i for i in range(power)))
            total += weight * sym.discounted_risk_sum(rate)
    return total
