"""Compiled losses, built in or a user's own.

A compiled loss is the address of a function `apply(margins, slope)`, which replaces each margin by
phi', or else by phi.
"""

import logging
import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import is_jitted, register_jitable

from boundkit.engine.kernels.compiling import FORCED_INLINE, address, address_of
from boundkit.engine.kernels.snapshot import Untracked, snapshot
from boundkit.problems.losses import HINGE, LOGISTIC, SQUARE, SQUARED_HINGE, Loss
from boundkit.terms import Floats

Compiler = Callable[[], int]  # compiles a loss only if a kernel turns out to need it

_PROBES = np.array([-7.3, -2.1, -0.6, 0.0, 0.1, 0.45, 0.9, 1.3, 3.7])
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
_ATANH_SERIES = tuple(2 / k for k in range(29, 0, -2))

_log = logging.getLogger(__name__)
_own: dict[object, tuple[int, Any] | None] = {}  # by snapshot: an address, and its machine code
_inlined = register_jitable(**FORCED_INLINE)


@_inlined
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    value = 0.0
    for coefficient in coefficients:
        value = value * x + coefficient
    return value


@_inlined
def _decay(t: float) -> float:
    """exp(-|t|) to 1e-14, in plain arithmetic: a call to exp would keep a loop from vectorising."""
    power = _polynomial(_EXP_SERIES, min(abs(t), 40.0) / -64)
    for _ in range(6):
        power *= power
    return power


def _logistic(margins: Floats, slope: bool) -> None:
    for at in range(len(margins) if slope else 0):
        decay = _decay(margins[at])
        margins[at] = -(decay if margins[at] > 0 else 1.0) / (1 + decay)
    for at in range(0 if slope else len(margins)):
        decay = _decay(margins[at])
        z = decay / (2 + decay)  # log(1 + e) = 2 atanh(e / (2 + e))
        margins[at] = max(-margins[at], 0.0) + z * _polynomial(_ATANH_SERIES, z * z)


def _hinge(margins: Floats, slope: bool) -> None:
    for at in range(len(margins)):
        gap = max(1 - margins[at], 0.0)
        margins[at] = (-1.0 if gap > 0 else 0.0) if slope else gap


def _squared_hinge(margins: Floats, slope: bool) -> None:
    for at in range(len(margins)):
        gap = max(1 - margins[at], 0.0)
        margins[at] = gap * (-2.0 if slope else gap)


def _square(margins: Floats, slope: bool) -> None:
    for at in range(len(margins)):
        gap = 1 - margins[at]
        margins[at] = gap * (-2.0 if slope else gap)


_BUILT_IN = (
    (LOGISTIC, _logistic),
    (HINGE, _hinge),
    (SQUARED_HINGE, _squared_hinge),
    (SQUARE, _square),
)


def compiler(loss: Loss) -> Compiler | None:
    """For the loss as its functions compute it at this moment; None if only NumPy can run them."""
    if numba.config.DISABLE_JIT:  # type: ignore[attr-defined]
        return None
    for known, apply in _BUILT_IN:
        if loss == known:
            return lambda: address(apply, _PROBES, True)
    try:
        key = snapshot(loss.value), snapshot(loss.slope)
    except Untracked:
        found = None
    else:
        if key not in _own:
            _own[key] = _compile(loss)
        found = _own[key]
    if found is None:
        _warn(loss.name)
        return None
    return lambda: found[0]


def _compile(loss: Loss) -> tuple[int, Any] | None:
    def apply(margins: Floats, slope: bool) -> None:
        for at in range(len(margins) if slope else 0):
            margins[at] = derivative(margins[at])
        for at in range(0 if slope else len(margins)):
            margins[at] = value(margins[at])

    jit = numba.njit(error_model="numpy", boundscheck=True)
    try:
        value, derivative = (f if is_jitted(f) else jit(f) for f in (loss.value, loss.slope))
        jitted: Any = numba.njit(apply)
        place = address_of(jitted, _PROBES, True)
    except (NumbaError, UnsupportedBytecodeError, TypeError):
        return None
    found = np.array([_PROBES, _PROBES])
    jitted(found[0], False)
    jitted(found[1], True)
    expected = loss.values(_PROBES), loss.slopes(_PROBES)
    return (place, jitted) if np.allclose(found, expected, rtol=1e-12, atol=1e-14) else None


@cache
def _warn(name: str) -> None:
    _log.warning("boundkit: numba cannot compile the loss %r; using slower NumPy", name)
