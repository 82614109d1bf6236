"""What a statement needs of a problem, and of the exact engines."""

from dataclasses import replace
from functools import lru_cache

import sympy
from sympy.core.relational import Relational

from boundkit.checks.exact import path
from boundkit.engine.exact import run
from boundkit.terms import Assumption, Quantity
from boundkit.theory import symbols as sym
from boundkit.theory.statement import Definition, Recurrence, Statement

CONSTANTS = (
    "n",
    "d",
    "T",
    "eta",
    "L",
    "L_coordinate",
    "G",
    "sigma",
    "risk_start",
    "risk_best",
    "radius",
)
QUANTITIES: tuple[Quantity, ...] = tuple(Quantity)
TYPED = {str(x): getattr(sym, x) for x in (*QUANTITIES, *CONSTANTS) if x != "L_coordinate"}
_CHECKED = {
    Assumption.LIPSCHITZ,
    Assumption.LIPSCHITZ_PLUS_RIDGE,
    Assumption.SMOOTH,
    Assumption.COORDINATE_SMOOTH,
    Assumption.CONVEX,
    Assumption.EACH_CONVEX,
    Assumption.STRONGLY_CONVEX,
    Assumption.POINTWISE,
}


def is_measured(expression: sympy.Basic) -> bool:
    used = {symbol.name for symbol in expression.free_symbols}
    return bool(used & {*Quantity} or expression.has(sym.discounted_risk_sum, sym.path_risk))


@lru_cache(maxsize=1024)
def names(statement: Statement) -> frozenset[str]:
    """All that must be known to compare the two sides."""
    form = statement.constant_step.at_best
    needed = form.needed_for(form.left, form.right, *form.conditions, *domain(statement))
    if statement.schedule is not None:
        along = (statement.schedule, *path.terms(statement).values(), sym.T)
        needed = (needed | form.needed_for(*along)) - {*statement.at_best.path_terms.values()}
        needed -= {sym.j, sym.eta_max, sym.step.label}
    return frozenset(symbol.name for symbol in needed)


@lru_cache(maxsize=1024)
def grows_with(statement: Statement, symbol: sympy.Symbol) -> bool:
    """Whether a lower bound on it will do to refute: it is a plain factor of the left side."""
    form = statement.constant_step.at_best
    rest = form.left / symbol
    others = form.needed_for(rest, form.right, *domain(statement), *path.terms(statement).values())
    return bool(rest.is_nonnegative) and symbol not in others


def takes_quadratics(statement: Statement) -> bool:
    """Whether second moments say enough, on a loss that is not Lipschitz, at a constant step."""
    beyond = {"G", Quantity.STABILITY_L1, Quantity.UNIFORM_STABILITY} & names(statement)
    return (
        not (beyond or Assumption.LIPSCHITZ in statement.assumptions) and statement.schedule is None
    )


@lru_cache(maxsize=1024)
def domain(statement: Statement) -> tuple[Relational, ...]:
    """What the measured quantities must certainly meet, for both sides to have a value."""
    form = statement.constant_step.at_best
    defined = (x.expression for x in form.where if isinstance(x, Definition))
    powers = sympy.Tuple(form.left, form.right, *defined).atoms(sympy.Pow)
    roots = [x.base for x in powers if not (x.exp.is_integer or x.base.is_nonnegative)]
    signs = (sympy.Ge(x, 0, evaluate=False) for x in roots if is_measured(x))
    return (*form.domain, *signs)


@lru_cache(maxsize=1024)
def for_conditions(statement: Statement) -> Statement:
    """With only the definitions that its conditions use, as the others may need a measurement."""
    form = statement.constant_step
    needed = sympy.Tuple(*form.conditions).free_symbols
    kept: list[Definition | Recurrence] = []
    for part in reversed(form.where):
        if part.symbol in needed:
            needed, kept = needed | part.uses, [part, *kept]
    return replace(form, left=0, right=0, where=tuple(kept))


def unsupported(statement: Statement) -> str | None:
    """Why exact expectations cannot test the statement, if they cannot."""
    if not statement.algorithms:
        return "it is about a function, and not about a run"
    if reason := next(filter(None, map(run.unsupported, statement.algorithms)), None):
        return reason
    if beyond := [x for x in statement.assumptions if x not in _CHECKED]:
        return f"the exact engines do not check {beyond[0].description}"
    if statement.schedule is not None and any(isinstance(x, Recurrence) for x in statement.where):
        return "its recurrence is for a constant step"
    unknown = names(statement) - {*CONSTANTS, *QUANTITIES}
    if unset := sorted(unknown & {x.name for x in (*statement.parameters, *statement.free)}):
        return f'{unset[0]} has no default; give it one, or set it in `where`, as "{unset[0]} = 1"'
    if unknown:
        return f"the exact engine has no value for {', '.join(sorted(unknown))}"
    form = statement.constant_step
    for default in form.defaults:
        if sympy.check_assumptions(default.expression, default.symbol) is False:
            return f"the value of {default.symbol} does not have its declared sign and kind"
    if is_measured(
        sympy.Tuple(*statement.conditions, *form.conditions, *form.needed_for(*form.conditions))
    ):
        return "one of its conditions is on a measured quantity"
    return None
