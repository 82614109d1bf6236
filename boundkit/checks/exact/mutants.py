"""Mechanical changes that make a statement stronger, and most often false."""

from dataclasses import replace
from typing import Any

from sympy import Basic, Piecewise, Rational, sqrt

from boundkit.checks.exact.trial import names
from boundkit.terms import Assumption
from boundkit.theory.printing import text
from boundkit.theory.statement import Definition, Statement
from boundkit.theory.symbols import L, T, d, eta, n, sigma

# Each has the symbol that the statement must depend on. The powers are halves, which are harder to
# refute than whole ones, and keep the units, so that rescaling the loss cannot refute them.
_FACTORS = {
    "/ 1.1": (None, Rational(10, 11)),
    "/ 32": (None, Rational(1, 32)),
    "/ sqrt(n)": (n, 1 / sqrt(n)),
    "/ sqrt(d)": (d, 1 / sqrt(d)),
    "/ sqrt(T)": (T, 1 / sqrt(T)),
    "* sqrt(eta*L)": (eta, sqrt(eta * L)),
    "* sqrt(sigma/L)": (sigma, sqrt(sigma / L)),
}


def mutants(statement: Statement) -> dict[str, Statement]:
    """Each change to the right side, and the statement that it gives."""
    form = statement.constant_step.at_best
    return {
        label: replace(form, id=f"{form.id} {label}", right=form.right * factor, sound=False)
        for label, (symbol, factor) in _FACTORS.items()
        if symbol is None or symbol.name in names(form)
    }


def as_text(statement: Statement) -> dict[str, Any] | None:
    """The arguments of `check` that say the same, unless it has a recurrence.

    Of the trivial bound's two cases they say the first, sigma > 0.
    """
    form = statement.constant_step.at_best
    parts = [part for part in (*form.defaults, *form.where) if isinstance(part, Definition)]
    if len(parts) < len(form.defaults + form.where):
        return None
    cases = any(isinstance(part.expression, Piecewise) for part in parts)

    def written(expression: Basic) -> str:
        for part in reversed(parts):
            value = part.expression
            value = value.args[0].expr if isinstance(value, Piecewise) else value
            expression = expression.xreplace({part.symbol: value})
        return text(expression)

    conditions = [(written(c.lhs), c.rel_op, written(c.rhs)) for c in form.conditions]
    strong = cases or Assumption.STRONGLY_CONVEX in form.assumptions
    return {
        "claim": f"{written(form.left)} <= {written(form.right)}",
        "assume": str(Assumption.STRONGLY_CONVEX if strong else Assumption.CONVEX),
        "where": [" ".join(words) for words in conditions if words[0] != words[2]],
        "algorithm": str(form.algorithms[0]),
    }
