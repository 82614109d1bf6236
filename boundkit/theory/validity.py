"""Whether a user's paper is well formed. A name means one symbol, as values are given by name."""

import re
from collections.abc import Mapping
from types import NoneType
from typing import Any, get_args

from sympy import Symbol
from sympy.core.relational import Relational

from boundkit.algorithms import GD, Algorithm
from boundkit.terms import Assumption, InputError, choice
from boundkit.theory import symbols as sym
from boundkit.theory.orders import Order, OrderTable
from boundkit.theory.paper import DirectCheck, HardProblem, Origin, Paper, Property, RiskBound
from boundkit.theory.plug_in import PlugIn
from boundkit.theory.statement import Definition, Edition, Recurrence, Statement, Steps

_ITEMS = {
    "where": (Definition | Recurrence, "a Definition or a Recurrence"),
    "defaults": (Definition, "a Definition"),
    "conditions": (
        Relational,
        "an inequality; list each by itself, write Eq(a, b) for a == b, and leave out what sympy "
        "has decided",
    ),
    "assumptions": (Assumption, "an Assumption"),
    "algorithms": (Algorithm, "an algorithm, such as RCD()"),
    "free": (Symbol, "a symbol"),
}
_SHAPES = {
    "order": ([Statement | Order], "a list of Statement objects"),
    "repairs": ({Statement: Statement}, "{false: repair}, both as Statement objects"),
    "uses": ({Statement: [Statement]}, "{statement: [others]}, all as Statement objects"),
    "parameters": ({Symbol: str}, "{symbol: its meaning, as text}"),
    "rates": ([Order], "a list of Order objects"),
    "tables": ([OrderTable], "a list of OrderTable objects"),
    "bounds": ((NoneType, [RiskBound]), "a list of RiskBound objects"),
    "hard_problems": ([HardProblem], "a list of HardProblem objects"),
    "direct_checks": ([DirectCheck], "a list of DirectCheck objects"),
    "properties": ((NoneType, [Property]), "a list of Property objects"),
    "regimes": ({str: Order}, "{name: Order}"),
    "showcase": ([Mapping], "a list of dicts, each with inputs of rate"),
    "plug_in": (PlugIn | None, "a PlugIn"),
}
_RESERVED = {"steps", "risks", "schedule", "discounted_risk_sum", "j", "k"}


def require_valid(paper: Paper) -> None:
    if not all(isinstance(x, str) for x in (paper.id, paper.title, paper.citation)):
        raise InputError("a paper's id, title and citation must be text")
    if not isinstance(paper.statements, list | tuple) or not paper.statements:
        raise InputError(f"the paper {paper.id} needs a list of statements")
    choice("origin", paper.origin, get_args(Origin))
    for name, (shape, wanted) in _SHAPES.items():
        if not _fits(getattr(paper, name), shape):
            raise InputError(f"the {name} of the paper {paper.id} must be {wanted}")
    for statement in (*paper.statements, *(x for y in paper.bounds or () for x in y.statements)):
        if not isinstance(statement, Statement):
            raise InputError(f"the paper {paper.id} has {statement!r:.60}, which is no Statement")
        try:
            _require_types(statement)
            _require_symbols(statement)
        except InputError as error:
            raise InputError(f"statement {statement.id!s:.60}: {error}") from error
    for problem in paper.hard_problems:
        if not (isinstance(problem.algorithm, Algorithm) and isinstance(problem.design, Mapping)):
            raise InputError(
                f"the hard problem {problem.name!r:.60} needs an algorithm, such as RCD(), "
                "and a dict of numbers"
            )
    for bound in paper.risk_bounds:
        if any(x.left != sym.excess_risk for x in bound.statements):
            raise InputError(f"the left side of the bound {bound.name} must be excess_risk")


def _fits(value: object, shape: Any) -> bool:
    """A shape is a type, [shape], {type: shape}, or a tuple of shapes to choose from."""
    match shape:
        case tuple():
            return any(_fits(value, x) for x in shape)
        case [item]:
            return isinstance(value, list | tuple) and all(_fits(x, item) for x in value)
        case dict():
            ((key, item),) = shape.items()
            return isinstance(value, Mapping) and all(
                isinstance(x, key) and _fits(y, item) for x, y in value.items()
            )
    return isinstance(value, shape)


def _require_types(statement: Statement) -> None:
    words = statement.id, statement.title, statement.source, statement.erratum, statement.note
    if not all(isinstance(x, str) for x in words):
        raise InputError("its id, title, source, erratum and note must be text")
    if not re.fullmatch(r"[\w.-]{1,80}", statement.id):
        raise InputError("an id has only letters, digits, dots, dashes and underscores")
    if not (isinstance(statement.steps, Steps) and isinstance(statement.edition, Edition)):
        raise InputError("its steps must be one of Steps, and its edition one of Edition")
    for name, (kind, wanted) in _ITEMS.items():
        for item in getattr(statement, name):
            if not isinstance(item, kind):
                raise InputError(f"{item!r:.60} in its {name} is not {wanted}")


def _require_symbols(statement: Statement) -> None:
    own: dict[str, Symbol] = {}
    for symbol in sorted(statement.constant_step.symbols, key=str):
        if sym.BY_NAME.get(symbol.name, symbol) != symbol or symbol.name in _RESERVED:
            raise InputError(
                f"the name {symbol} is taken; import it from boundkit.symbols, or choose another"
            )
        if own.setdefault(symbol.name, symbol) != symbol:
            raise InputError(f"it declares {symbol} in two ways; use one Symbol throughout")
    for default in statement.defaults:
        whole = default.symbol.is_integer and default.symbol not in sym.GIVEN
        if whole and not default.expression.is_integer:
            raise InputError(f"the default of {default.symbol} may not be whole; take its ceiling")
    parts = (*statement.defaults, *statement.where)
    for place, part in enumerate(parts):
        if late := {x.symbol for x in parts[place:]} & part.uses:
            raise InputError(f"{min(map(str, late))} is used before it is defined")
        if part.symbol in (x.symbol for x in parts[:place]):
            raise InputError(f"{part.symbol} is defined twice")
        # Gradient descent is the one case in which a statement may fix a constant of the run.
        if (
            part.symbol in sym.GIVEN
            and part in statement.where
            and not (
                statement.where[0] is part
                and statement.algorithms == (GD(),)
                and part == Definition(sym.d, 1)
            )
        ):
            raise InputError(f"{part.symbol} has a meaning already, so it cannot be defined")
