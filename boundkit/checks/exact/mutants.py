"""Mechanical changes that make a statement stronger, and most often false."""

from dataclasses import replace
from functools import lru_cache

import sympy
from sympy import Expr, Piecewise, Rational, S, sqrt
from sympy.core.relational import Relational

from boundkit.calculator.grammar import LONGEST
from boundkit.checks.exact.needs import TYPED, names
from boundkit.checks.results import Model, Number, Omissible
from boundkit.terms import Assumption, Verdict
from boundkit.theory.printing import text
from boundkit.theory.statement import Definition, Statement
from boundkit.theory.symbols import L, T, d, discounted_risk_sum, eta, n, sigma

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
_TYPED_FUNCTIONS = (sympy.exp, sympy.log, sympy.Abs, discounted_risk_sum)


class Restatement(Model):
    """Arguments of `check`."""

    claim: str
    assume: str
    where: list[str]
    algorithm: str
    pointwise: Omissible[bool] = None


class Mutant(Model):
    statement: str
    mutation: str
    verdict: Verdict
    share: Number
    claim: str | None
    check: Restatement | None


def mutants(statement: Statement) -> dict[str, Expr]:
    """Each change to its right side, and the factor that makes it."""
    used = names(statement)
    return {
        label: x for label, (symbol, x) in _FACTORS.items() if not symbol or symbol.name in used
    }


def mutated(statement: Statement, factor: Expr) -> Statement:
    form = (statement.constant_step if statement.schedule is None else statement).at_best
    return replace(form, right=form.right * factor, proof=None)


def restated(statement: Statement, factor: Expr = S.One) -> Restatement | None:
    """A special case of it as a typed claim: its first algorithm, with a constant eta <= 1/L.

    The right side is times the factor. None if it cannot be typed.
    """
    if not (form := _typed(statement)):
        return None
    algorithm, assumed = form.algorithms[0], form.assumptions
    words = ["strongly-convex" if Assumption.STRONGLY_CONVEX in assumed else "convex"]
    if Assumption.LIPSCHITZ in assumed:
        smooth = Assumption.SMOOTH in assumed or factor.has(L)
        words += ["lipschitz"] if smooth else ["lipschitz", "nonsmooth"]
    arguments = Restatement(
        claim=f"{text(form.left)} <= {text(form.right * form.unfolded(factor))}",
        assume=",".join(words),
        where=[text(c) for c in form.conditions if not _trivial(c)],
        algorithm=str(algorithm),
    )
    if Assumption.POINTWISE not in assumed or algorithm.pointwise:
        return arguments
    # With `pointwise`, a typed claim's SGD would draw points, and this one draws pairs.
    return None if algorithm.stochastic else arguments.model_copy(update={"pointwise": True})


@lru_cache(maxsize=16)
def _typed(statement: Statement) -> Statement | None:
    """With its definitions written out. One with a case for sigma > 0 takes that case."""
    if statement.schedule is not None or Assumption.LIPSCHITZ_PLUS_RIDGE in statement.assumptions:
        return None
    form, definitions = statement.constant_step.at_best, []
    assumptions = form.assumptions
    for part in (*form.defaults, *form.where):
        if not isinstance(part, Definition):
            return None
        value = part.expression
        if isinstance(value, Piecewise) and value.args[0].cond == (sigma > 0):
            value, assumptions = value.args[0].expr, (*assumptions, Assumption.STRONGLY_CONVEX)
        definitions.append(Definition(part.symbol, value))
    if _length(form.right, {x.symbol: x.expression for x in definitions}) > LONGEST:
        return None
    form = replace(form, defaults=(), where=tuple(definitions), assumptions=assumptions)
    left, right = form.unfolded(form.left), form.unfolded(form.right)
    conditions = [c.func(*map(form.unfolded, c.args), evaluate=False) for c in form.conditions]
    whole = sympy.Tuple(left, right, *conditions)
    functions = {x.func for x in whole.atoms(sympy.Function)}
    if not (whole.free_symbols <= {*TYPED.values()} and functions <= {*_TYPED_FUNCTIONS}):
        return None
    return replace(form, left=left, right=right, conditions=tuple(conditions))


def _length(x: sympy.Basic, defined: dict[sympy.Basic, sympy.Expr]) -> int:
    """About how many characters it has once it is written out, which may be slow."""
    return sum(_length(y, defined) for y in ((defined[x],) if x in defined else x.args)) or 4


def _trivial(condition: Relational) -> bool:
    return condition.rel_op in ("<=", ">=", "==") and condition.lhs == condition.rhs
