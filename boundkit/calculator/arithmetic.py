"""Evaluate a sympy expression in floats or in balls, by walking its tree."""

import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any

import numpy as np
import sympy
from flint import arb

from boundkit.theory import symbols as sym
from boundkit.theory.rewrites import Unsupported, require_plain_path

Values = Mapping[str, Any]
Formula = Callable[[Values], Any]

_ONE_BY_ONE = 1000


@dataclass(frozen=True, eq=False)
class Arithmetic:
    """`number` lifts an int or a float; `compound(x, T)` is (1 + x)^T, accurate for a tiny x."""

    number: Callable[[Any], Any]
    compound: Callable[[Any, Any], Any]
    power: Callable[[Any, Any], Any]
    functions: Mapping[type, Callable[..., Any]]


def _float_compound(x: Any, power: Any) -> Any:
    if isinstance(x, np.ndarray):
        return np.where(np.abs(x) < 0.5, np.exp(power * np.log1p(x)), np.power(1 + x, power))
    return np.exp(power * np.log1p(x)) if abs(x) < 0.5 else np.power(1 + x, power)


def _ball_power(base: arb, power: arb) -> arb:
    # flint gives no value to a power of a ball around 0. Roots are only taken of true nonnegatives.
    if 0 in base and power > 0:
        top = base.abs_upper() ** power
        return top.union(-top if power.is_integer() else arb(0))
    return base**power


def _ball_compound(x: arb, power: arb) -> arb:
    return (power * x.log1p()).exp() if abs(x) < 0.5 else _ball_power(1 + x, power)


def _float_harmonic(last: Any, power: Any = 1.0) -> Any:
    """The sum of j^-power up to `last`: the first terms one by one, and then by Euler-Maclaurin."""

    def tail(x: Any) -> Any:
        integral = np.log(x) if power == 1 else x ** (1 - power) / (1 - power)
        return integral + x**-power / 2 - power * x ** (-power - 1) / 12

    first = np.cumsum(np.arange(1.0, _ONE_BY_ONE + 1) ** -power)
    head = np.minimum(last, _ONE_BY_ONE)
    return first[head.astype(int) - 1] + (tail(last) - tail(head))


def _ball_harmonic(last: arb, power: arb | None = None) -> arb:
    if power is None:
        return (last + 1).digamma() + arb.const_euler()
    return power.zeta() - power.zeta(last + 1)


FLOAT = Arithmetic(
    number=np.float64,
    compound=_float_compound,
    power=np.power,
    functions={
        sympy.exp: np.exp,
        sympy.log: np.log,
        sympy.Abs: np.abs,
        sympy.ceiling: np.ceil,
        sympy.harmonic: _float_harmonic,
        sympy.Min: np.minimum,
        sympy.Max: np.maximum,
    },
)

BALL = Arithmetic(
    number=arb,
    compound=_ball_compound,
    power=_ball_power,
    functions={
        sympy.exp: arb.exp,
        sympy.log: arb.log,
        sympy.Abs: abs,
        sympy.ceiling: arb.ceil,
        sympy.harmonic: _ball_harmonic,
        sympy.Min: arb.min,
        sympy.Max: arb.max,
    },
)

_RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
}


@lru_cache(maxsize=4096)
def formula(expression: sympy.Basic, arithmetic: Arithmetic) -> Formula:
    """A function of the symbols' values, by name. Floats may be arrays, which broadcast.

    A relation between balls is true only when it is certain.
    """
    number = arithmetic.number
    if expression.is_Symbol:
        return operator.itemgetter(expression.name)
    if expression.is_Rational or expression.is_Float:
        top, bottom = (int(x) for x in sympy.Rational(expression).as_numer_denom())
        if number is np.float64:  # a ball's width depends on the precision at the time
            rounded = number(top) / number(bottom)
            return lambda _: rounded
        return lambda _: number(top) / number(bottom)
    if expression is sympy.E:
        return lambda _: arithmetic.functions[sympy.exp](number(1))
    if isinstance(expression, sympy.Piecewise):
        return _by_cases(expression, arithmetic)
    if isinstance(expression, sympy.Sum | sympy.Product | sympy.Indexed):
        return _along_path(expression, arithmetic)
    if expression.is_Pow and expression.base.is_Add and not expression.exp.is_Number:
        one, rest = expression.base.as_coeff_Add()
        if one == 1:
            return _apply(arithmetic.compound, (rest, expression.exp), arithmetic)
    if expression.func == sym.discounted_risk_sum:
        rate = formula(expression.args[0], arithmetic)
        return lambda values: values["discounted_risk_sum"](rate(values))
    if expression.is_Relational:
        return _apply(_RELATIONS[expression.rel_op], expression.args, arithmetic)
    operations = {sympy.Add: operator.add, sympy.Mul: operator.mul, sympy.Pow: arithmetic.power}
    if expression.func not in (known := {**operations, **arithmetic.functions}):
        raise Unsupported(expression, "only powers, exp, log, Abs, ceiling, Min and Max are known")
    return _apply(known[expression.func], expression.args, arithmetic)


def _by_cases(cases: sympy.Piecewise, arithmetic: Arithmetic) -> Formula:
    """Where the test is not certain either way, the value may be that of either case."""
    (first, test), *rest = cases.args
    if not test.is_Relational or not rest:
        raise Unsupported(cases, "each case needs one comparison, and the last must be True")
    otherwise = rest[0].expr if rest[0].cond is sympy.true else sympy.Piecewise(*rest)
    parts = test, test.negated, first, otherwise
    holds, fails, yes, no = (formula(x, arithmetic) for x in parts)

    def value(values: Values) -> Any:
        met = holds(values)
        if isinstance(met, np.ndarray):
            return np.where(met, yes(values), np.where(fails(values), no(values), np.nan))
        if met or fails(values):
            return yes(values) if met else no(values)
        return np.nan if isinstance(met, np.bool) else arb(yes(values)).union(arb(no(values)))

    return value


def _apply(
    operation: Callable[..., Any], arguments: tuple[sympy.Basic, ...], arithmetic: Arithmetic
) -> Formula:
    parts = [formula(argument, arithmetic) for argument in arguments]
    if len(parts) == 1:
        return lambda values: operation(parts[0](values))
    return reduce(lambda a, b: lambda values: operation(a(values), b(values)), parts)


def _along_path(expression: sympy.Basic, arithmetic: Arithmetic) -> Formula:
    """Sums over j = 1 .. T and products over k = j+1 .. T, of the arrays `steps` and `risks`.

    The terms are floats in either arithmetic. Each factor 1 - x goes through log1p, so the error in
    a sum of up to 1e7 of them is within the width given to its ball.
    """
    if isinstance(expression, sympy.Indexed):
        name = "steps" if expression.base == sym.step else "risks"
        index = expression.indices[0]
        if index in (sym.j, sym.k):
            return operator.itemgetter(name)
        return lambda values: arithmetic.number(values[name][0 if index == 1 else -1])
    if isinstance(expression, sympy.Product):
        excess = formula(expression.function - 1, FLOAT)

        def tails(values: Values) -> Any:
            logs = np.log1p(excess(values))[:0:-1]
            return np.exp(np.append(np.cumsum(logs)[::-1], 0.0))

        return tails
    require_plain_path(expression)
    term = formula(expression.function, FLOAT)

    def total(values: Values) -> Any:
        floats = {name: np.float64(float(x)) for name, x in values.items() if isinstance(x, arb)}
        terms = term({**values, **floats}) * np.ones(len(values["steps"]))
        result = np.sum(terms, axis=-1)
        return arb(result, 1e-6 * np.sum(np.abs(terms))) if arithmetic is BALL else result

    return total


def round_up(ball: arb) -> float:
    """The least float that is certainly not below the ball; infinite if there is none."""
    if not ball.is_finite():
        return math.inf
    upper = ball.upper()
    nearest = float(upper)
    return nearest if nearest >= upper else math.nextafter(nearest, math.inf)
