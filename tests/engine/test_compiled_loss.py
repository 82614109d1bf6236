"""A user's loss computes what its functions compute, whatever they read and whenever it changes."""

import sys
import types
from functools import partial

import numba
import numpy as np
import pytest
from numba.extending import register_jitable

from boundkit import Loss, Problem, empirical_risk

CAP = 0.0
TABLE = np.zeros(2)
SETTINGS = types.ModuleType("settings")
SETTINGS.inner = types.ModuleType("inner")
HOLDER = types.SimpleNamespace(cap=0.0)
BY_NAME = {}


def set_cap(cap):
    sys.modules[__name__].CAP = TABLE[1] = SETTINGS.inner.cap = HOLDER.cap = BY_NAME["cap"] = cap
    by_closure.__closure__[0].cell_contents = cap
    by_default.__defaults__ = (cap,)


def by_global(t):
    return min(t * t, CAP)


def by_inner_function(t):
    def cap():
        return CAP

    return min(t * t, cap())


def by_default(t, cap=0.0):
    return min(t * t, cap)


def by_alias(t):
    module = SETTINGS.inner
    return min(t * t, module.cap)


by_closure = (lambda cap: lambda t: min(t * t, cap))(0.0)
helper = register_jitable(lambda t: min(t * t, CAP))

COMPILED = {
    "global": by_global,
    "inner function": by_inner_function,
    "closure": by_closure,
    "default": by_default,
    "array": lambda t: np.minimum(t * t, TABLE[1]),
    "module": lambda t: min(t * t, SETTINGS.inner.cap),
}
NOT_COMPILED = {
    "alias of a module": by_alias,
    "attribute": lambda t: min(t * t, HOLDER.cap),
    "dict": lambda t: min(t * t, BY_NAME["cap"]),
    "helper": lambda t: helper(t),
    "partial": partial(by_global),
}


def flat(t):
    return 0.0


def risk_at_40(loss):
    """The loss of the margin 40, far from where a compiled function is probed."""
    return 2 * empirical_risk(Problem("auc", loss), [[1.0], [0.0]], [1, 0], [40.0])


@pytest.mark.parametrize("name", [*COMPILED, *NOT_COMPILED])
def test_a_change_is_noticed(name, caplog):
    set_cap(100.0)
    loss = Loss(name, (COMPILED | NOT_COMPILED)[name], flat)
    for cap in (100.0, 700.0, 100.0):
        set_cap(cap)
        assert risk_at_40(loss) == cap
    assert caplog.text.count("cannot compile") == (name in NOT_COMPILED)


def test_a_value_that_moves_from_one_variable_to_another():
    cap, shift = 5.0, None
    loss = Loss("either", lambda t: (t * t if cap is None else cap) + (shift is not None), flat)
    assert risk_at_40(loss) == 5
    cap, shift = None, 5.0
    assert risk_at_40(loss) == 1601


def refusing(t):
    if t == 40:
        raise ArithmeticError("not at 40")
    return 0.0


@pytest.mark.parametrize(
    ("value", "error"),
    [(refusing, ArithmeticError), (lambda t: TABLE[2 * int(t == 40)], IndexError)],
)
def test_an_error_in_a_compiled_function_is_raised(value, error, caplog):
    with pytest.raises(error):
        risk_at_40(Loss("failing", value, flat))
    assert not caplog.text.count("cannot compile")


def test_a_polynomial_object_may_be_changed_in_place():
    value = np.poly1d([1.0, 0, 0])
    loss = Loss("polynomial", value, flat)
    assert risk_at_40(loss) == 1600
    value[2] = 2
    assert risk_at_40(loss) == 3200


def test_a_function_that_the_user_compiled_keeps_what_it_froze():
    set_cap(200.0)
    value = numba.njit("float64(float64)")(by_global)
    loss = Loss("capped", value, flat)
    set_cap(300.0)
    assert risk_at_40(loss) == value(40.0) == 200
    value.recompile()
    assert risk_at_40(loss) == value(40.0) == 300
