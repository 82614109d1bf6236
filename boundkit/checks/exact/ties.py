"""Arithmetic that stays rational where it can, and otherwise gives a ball.

The worst problems sit on the edge of their conditions, and balls cannot tell that 1/10 <= 1/10.
"""

from collections.abc import Callable
from typing import Any

import sympy
from flint import arb, fmpq

from boundkit.calculator.arithmetic import BALL, Arithmetic
from boundkit.engine.exact.problem import Constant, extreme, rational, square_root

_MOST_BITS = 10_000


def _power(base: Constant, power: Constant) -> Any:
    if isinstance(base, fmpq) and isinstance(power, fmpq) and base != 0:
        if power.q == 2 and base > 0:
            return _power(square_root(base), 2 * power)
        if power.q == 1 and base.height_bits() * abs(power.p) <= _MOST_BITS:
            return base ** int(power.p)
    return BALL.power(arb(base), arb(power))


def _in_balls(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: function(*map(arb, values))


TIES = Arithmetic(
    number=rational,
    compound=lambda x, power: _power(1 + x, power),
    power=_power,
    functions={
        **{kind: _in_balls(function) for kind, function in BALL.functions.items()},
        sympy.Abs: abs,
        sympy.Min: lambda *values: extreme(min, values),
        sympy.Max: lambda *values: extreme(max, values),
    },
)
