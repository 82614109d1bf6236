"""A statement under the steps eta/sqrt(j), whose sums cost the same for every T."""

from dataclasses import replace
from functools import lru_cache

from sympy import Add, Expr, Sum, expand, harmonic, sqrt

from boundkit.theory.rewrites import Unsupported, replaced
from boundkit.theory.statement import Statement, Steps
from boundkit.theory.symbols import T, eta, eta_max, j, step


@lru_cache(maxsize=256)
def with_decay(statement: Statement) -> Statement:
    """Its eta is the first step. Raises `Unsupported` unless each sum is of powers of the steps."""
    return replace(
        statement,
        right=_decayed(statement.right),
        where=tuple(x.mapped(_decayed) for x in statement.where),
        defaults=tuple(x.mapped(_decayed) for x in statement.defaults),
        conditions=tuple(
            c.func(*map(_decayed, c.args), evaluate=False) for c in statement.conditions
        ),
        steps=Steps.CONSTANT,
    )


def _decayed(expression: Expr) -> Expr:
    ends = {step[1]: eta, eta_max: eta, step[T]: eta / sqrt(T)}
    return replaced(replaced(expression, {x: _sum(x) for x in expression.atoms(Sum)}), ends)


def _sum(whole: Sum) -> Expr:
    terms = []
    for term in Add.make_args(expand(whole.function)):
        weight, varying = term.as_independent(j, as_Add=False)
        base, power = varying.as_base_exp()
        if varying == 1:
            terms.append(weight * T)
        elif base == step[j] and power.is_Rational and power > 0:
            terms.append(weight * eta**power * harmonic(T, power / 2))
        else:
            raise Unsupported(whole, "its terms must be powers of the step")
    return Add(*terms)
