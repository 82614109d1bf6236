"""A theorem as data: the one object that is evaluated, typeset, proved and tested."""

import hashlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, fields, replace
from enum import StrEnum
from functools import cached_property, partial
from importlib import import_module
from typing import Any

import sympy
from sympy import Expr, Symbol
from sympy.core.relational import Relational

from boundkit.algorithms import GD, RCD, Algorithm
from boundkit.terms import Assumption, Quantity
from boundkit.theory import symbols as sym
from boundkit.theory.definitions import Definition as Definition
from boundkit.theory.definitions import Recurrence as Recurrence
from boundkit.theory.definitions import as_formula, symbols_in
from boundkit.theory.notation import latex, text
from boundkit.theory.pickling import received
from boundkit.theory.rewrites import Unsupported, least_over, path_terms, with_constant_step


class Edition(StrEnum):
    PRINTED = "printed"  # the paper's, with its constants written out
    WEAKENED = "weakened"  # a consequence of the paper's; the statement's note says which
    REPAIRED = "repaired"  # the paper's, after an erratum
    SHARP = "sharp"  # this project's own
    RESTATED = "restated"  # the kind of result is a source's, and the constant is derived here
    CLAIM = "claim"  # typed by a user


class Steps(StrEnum):
    """The step sequences that a statement covers."""

    CONSTANT = "constant"
    NONINCREASING = "nonincreasing"
    ANY = "any"


@dataclass(frozen=True)
class Terms:
    """What an excess-risk bound is made of, for the rows and the curves of `rate`."""

    optimization: Expr = sym.opt_T
    estimation: Expr = sym.est_T
    stability: Expr = sym.v_T


@dataclass(frozen=True)
class Deferred:
    """An object of a module that is imported only when it is needed: proofs are slow to build."""

    module: str
    name: str

    def __call__(self) -> Any:
        return getattr(import_module(self.module), self.name)


@dataclass(frozen=True, eq=False)
class Statement:
    """left <= right, given the assumptions and the conditions.

    where: defines symbols, in order.
    defaults: the value of each symbol that the user may choose and does not.
    algorithms: a statement with none is about a function at two points.
    sound, follows: False if it is known to be false, or its source's derivation has a faulty step.
    free: positive symbols for whose every value it holds; see `at_best`.
    proof, flaw: a certificate's last step, and the faulty step; or functions that give them.
    domain: what the measured quantities must meet for both sides to have a value.
    schedule: step j, where the steps follow a formula such as eta/j. Its `steps` then vary.
    note: how it differs from what its source prints.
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
    free: tuple[Symbol, ...] = ()
    terms: Terms | None = None
    proof: Any = None
    flaw: Any = None
    note: str = ""
    domain: tuple[Relational, ...] = ()
    schedule: Expr | None = None

    def __post_init__(self) -> None:
        for side in "left", "right":
            object.__setattr__(self, side, as_formula(getattr(self, side)))
        for name in "where", "defaults", "conditions", "assumptions", "algorithms", "free":
            given = getattr(self, name)
            items = tuple(given) if isinstance(given, list | tuple) else (given,)
            object.__setattr__(self, name, items)
        if self.schedule is not None and self.steps is Steps.CONSTANT:
            object.__setattr__(self, "steps", Steps.ANY)
        if self.terms and self.terms.optimization + self.terms.estimation != self.right:
            object.__setattr__(self, "terms", None)  # as in a copy whose right side was edited

    @cached_property
    def certificate(self) -> Any:
        return self.proof() if callable(self.proof) else self.proof

    @cached_property
    def faulty_step(self) -> Any:
        return self.flaw() if callable(self.flaw) else self.flaw

    @cached_property
    def constant_step(self) -> "Statement":
        """The same statement with eta_j = eta, and its sums over the path in closed form.

        One with a `schedule` has no such form, and gives its `stepwise` one.
        """
        if self.schedule is not None:
            return self.stepwise
        return replace(self._mapped(with_constant_step), steps=Steps.CONSTANT)

    @cached_property
    def path_terms(self) -> dict[Expr, Symbol]:
        sides = (x for part in (*self.where, *self.defaults) for _, x in part.equations)
        return path_terms(self.left, self.right, *self.conditions, *self.domain, *sides)

    @cached_property
    def stepwise(self) -> "Statement":
        """With a symbol for each of its `path_terms`, to be worked out one step at a time."""
        return self._mapped(lambda x: x.xreplace(self.path_terms))

    def _mapped(self, change: Callable[[Expr], Expr]) -> "Statement":
        def each(relations: tuple[Relational, ...]) -> tuple[Relational, ...]:
            return tuple(x.func(*map(change, x.args), evaluate=False) for x in relations)

        # It says nothing of a problem on which a default leaves its parameter's range.
        signs = [x for y in self.defaults for x in y.signs if x not in self.conditions]
        return replace(
            self,
            left=change(self.left),
            right=change(self.right),
            where=tuple(x.mapped(change) for x in self.where),
            defaults=tuple(x.mapped(change) for x in self.defaults),
            conditions=each((*self.conditions, *signs)),
            domain=each(self.domain),
        )

    @cached_property
    def at_best(self) -> "Statement":
        """Minimised over each free symbol x that occurs only as a/x + b + c x on the right.

        Any other stays, and needs a value.
        """
        parts = (*self.where, *self.defaults)
        tied = symbols_in(self.left, *self.conditions).union(*(x.uses | {x.symbol} for x in parts))
        right = self.right
        for symbol in self.free:
            if symbol not in tied and (best := least_over(right, symbol)) is not None:
                right = best
        return self if right is self.right else replace(self, right=right)

    @cached_property
    def for_gradient_descent(self) -> "Statement":
        """Gradient descent is RCD with a single block of coordinates. Its proof is checked anew."""
        return replace(self, where=(Definition(sym.d, 1), *self.where), algorithms=(GD(),))

    @cached_property
    def symbols(self) -> frozenset[Symbol]:
        """All that it uses or defines."""
        parts = (x.uses | {x.symbol} for x in (*self.where, *self.defaults))
        return frozenset(symbols_in(self.left, self.right, *self.conditions).union(*parts))

    @cached_property
    def parameters(self) -> tuple[Symbol, ...]:
        """Its own symbols: not the toolkit's, and not defined by it."""
        own = self.symbols - {*sym.LATEX, *(x.symbol for x in self.where)}
        return tuple(sorted(own, key=str))

    @cached_property
    def measured(self) -> frozenset[Quantity]:
        """The quantities that the statement is about, under a constant step."""
        names = {x.name for x in self.constant_step.symbols}
        return frozenset(quantity for quantity in Quantity if quantity in names)

    def needed_for(self, *expressions: sympy.Basic) -> set[Symbol]:
        """The symbols that these need values of, once definitions and defaults are written out."""
        needed = symbols_in(*expressions)
        for part in reversed((*self.defaults, *self.where)):
            if part.symbol in needed:
                needed = needed - {part.symbol} | part.uses
        return needed

    def unfolded(self, expression: Expr, keep: Collection[Symbol] = ()) -> Expr:
        """With the definitions and the defaults written out, but for those in `keep`."""
        for part in reversed((*self.defaults, *self.where)):
            if expression.has(part.symbol) and part.symbol not in keep:
                if isinstance(part, Recurrence):
                    raise Unsupported(
                        f"{self.id} has no closed form: its {part.symbol} is a recurrence in T"
                    )
                expression = expression.xreplace({part.symbol: part.expression})
        return expression

    @cached_property
    def fingerprint(self) -> str:
        """A hash of what it says. Its id, its words and its proof are no part of that."""
        parts = [[tuple(map(text, x)) for x in y.equations] for y in (*self.where, *self.defaults)]
        signs = [(x.name, x.is_positive, x.is_nonnegative, x.is_integer) for x in self.parameters]
        sides = list(map(text, (self.left, self.right, *self.conditions, *self.domain, *self.free)))
        setting = sorted(map(str, (*self.assumptions, *self.algorithms, self.steps)))
        setting += [] if self.schedule is None else [text(self.schedule)]
        content = repr((sides, parts, len(self.where), signs, setting))
        return hashlib.sha256(content.encode()).hexdigest()[:16]

    def __repr__(self) -> str:
        return f"<statement {self.id}>"

    def _repr_latex_(self) -> str:
        lines = [rf"{latex(self.left)} \leq {latex(self.right)}"]
        lines += [f"{latex(a)} = {latex(b)}" for part in self.where for a, b in part.equations]
        if self.conditions:
            lines.append(r"\text{if } " + r",\ ".join(map(latex, self.conditions)))
        return "$$\\begin{aligned}\n& " + " \\\\\n& ".join(lines) + "\n\\end{aligned}$$"

    def __reduce__(self) -> tuple[Any, ...]:
        return received, (self._sent,)

    @cached_property
    def _sent(self) -> bytes:
        import cloudpickle

        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return bytes(cloudpickle.dumps(partial(type(self), **values)))
