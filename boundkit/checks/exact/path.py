"""Steps that vary: the steps that a formula gives, and sums over them, one term at a time."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from flint import arb, fmpq
from sympy import Expr, Indexed, Product, Sum, Symbol

from boundkit.calculator.arithmetic import Arithmetic, Values, formula
from boundkit.checks.exact.ties import TIES
from boundkit.engine.exact.problem import Constant, extreme
from boundkit.theory import symbols as sym
from boundkit.theory.rewrites import require_plain_path
from boundkit.theory.statement import Statement, Steps

_STEP, _RISK = Symbol("eta_t"), Symbol("risk_t")
_OF_A_STEP = {sym.step[sym.j]: _STEP, sym.step[sym.k]: _STEP, sym.path_risk[sym.j]: _RISK}


def scheduled(schedule: Expr, constants: Values) -> list[Constant]:
    """eta_1 .. eta_T."""
    step, last = formula(schedule, TIES), int(constants["T"])
    return [step({**constants, sym.j.name: fmpq(t)}) for t in range(1, last + 1)]


@lru_cache(maxsize=1024)
def stepwise(statement: Statement) -> Statement:
    """The form to evaluate where the steps vary: `values` gives its new symbols."""
    return replace(statement.at_best.stepwise, schedule=None, steps=Steps.CONSTANT)


@lru_cache(maxsize=1024)
def terms(statement: Statement) -> dict[str, Expr]:
    """Its `path_terms` by name, with its definitions written out."""
    form = statement.at_best
    return {name.name: form.unfolded(term) for term, name in form.path_terms.items()}


def values(
    statement: Statement,
    wanted: Collection[str],
    known: Values,
    steps: Sequence[Constant],
    risks: Sequence[arb],
    arithmetic: Arithmetic,
) -> dict[str, Any]:
    """Of those of its `terms` that are wanted. `risks` may be empty, if they hold none."""
    ends = {sym.step[1]: steps[0], sym.step[sym.T]: steps[-1], sym.eta_max: extreme(max, steps)}
    known = {**known, **{str(x): value for x, value in ends.items()}}
    return {
        name: _sum(x, known, steps, risks, arithmetic) if isinstance(x, Sum) else ends[x]
        for name, x in terms(statement).items()
        if name in wanted
    }


def _sum(
    whole: Sum,
    values: Values,
    steps: Sequence[Constant],
    risks: Sequence[arb],
    arithmetic: Arithmetic,
) -> Any:
    """From the last step back, as each product runs over the later steps."""
    summand, factors = _parts(whole)
    total, known = arithmetic.number(0), {**values, **dict.fromkeys(factors, arithmetic.number(1))}
    for t in reversed(range(len(steps))):
        known |= {sym.j.name: arithmetic.number(t + 1), _STEP.name: steps[t]}
        known[_RISK.name] = risks[t] if risks else None
        total += formula(summand, arithmetic)(known)
        known |= {name: known[name] * formula(x, arithmetic)(known) for name, x in factors.items()}
    return total


@lru_cache(maxsize=1024)
def _parts(whole: Sum) -> tuple[Expr, dict[str, Expr]]:
    """The summand with a symbol for each product, and each product's factor."""
    kept = {x: x for x in whole.atoms(Indexed, Product)}  # but a term may hold j itself
    require_plain_path(Sum(whole.function.xreplace(kept | {sym.j: sym.T}), *whole.limits))
    products = {x: Symbol(str(x)) for x in whole.atoms(Product)}
    ends = {x: Symbol(str(x)) for x in (sym.step[1], sym.step[sym.T])}
    plain = _OF_A_STEP | ends | {sym.k: sym.j}
    factors = {name.name: x.function.xreplace(plain) for x, name in products.items()}
    return whole.function.xreplace(products | plain), factors
