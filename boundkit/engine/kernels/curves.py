"""A loss and its slope inside kernels, one margin at a time: built in, or a user's own."""

import logging
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba.core.errors import NumbaError, UnsupportedBytecodeError
from numba.extending import intrinsic, is_jitted

from boundkit.engine.kernels.compiling import inline, inner
from boundkit.engine.kernels.snapshot import Untracked, snapshot
from boundkit.problems.losses import HINGE, LOGISTIC, SQUARE, SQUARED_HINGE, Loss
from boundkit.terms import Floats

_BUILT_IN = (LOGISTIC, HINGE, SQUARED_HINGE, SQUARE)
_LOGISTIC, _HINGE, _SQUARED_HINGE, _SQUARE, _OWN = range(5)
_PROBES = np.array([-7.3, -2.1, -0.6, 0.0, 0.1, 0.45, 0.9, 1.3, 3.7])
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
_ATANH_SERIES = tuple(2 / k for k in range(29, 0, -2))

_log = logging.getLogger(__name__)
_compiled: dict[object, Any] = {}  # by snapshot; also keeps the machine code alive


class Curve(NamedTuple):
    kind: int
    value: int = 0  # the addresses of a user's compiled functions
    slope: int = 0


def curve_of(loss: Loss) -> Curve | None:
    """None for a user's loss that numba cannot compile, and for any if numba is switched off."""
    if numba.config.DISABLE_JIT:
        return None
    if loss in _BUILT_IN:
        return Curve(_BUILT_IN.index(loss))
    value, slope = _address(loss.value, loss.values), _address(loss.slope, loss.slopes)
    return Curve(_OWN, value, slope) if value and slope else None


def _address(function: Callable[..., Any], elementwise: Callable[[Floats], Floats]) -> int:
    try:
        key = snapshot(function)
    except Untracked:
        _compiled[id(function)] = _compiled.get(id(function)) or _refuse(function)
        return 0
    if key not in _compiled:
        _compiled[key] = _compile(function, elementwise)
    return int(getattr(_compiled[key], "address", 0))


def _compile(function: Callable[..., Any], elementwise: Callable[[Floats], Floats]) -> Any:
    try:
        jitted = function if is_jitted(function) else numba.njit(error_model="numpy")(function)
        compiled = numba.cfunc("float64(float64)")(lambda margin: jitted(margin))
    except (NumbaError, UnsupportedBytecodeError, TypeError):
        return _refuse(function)
    found = [compiled.ctypes(margin) for margin in _PROBES]
    agrees = np.allclose(found, elementwise(_PROBES), rtol=1e-12, atol=1e-14)
    return compiled if agrees else _refuse(function)


def _refuse(function: Callable[..., Any]) -> bool:
    name = getattr(function, "__name__", "the loss")
    _log.warning("boundkit: numba cannot compile %s; using slower NumPy", name)
    return True


def _typed_call(context: Any, address: Any, margin: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [ir.DoubleType()])
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), [values[1]])

    return numba.float64(numba.int64, numba.float64), generate


_call: Any = intrinsic(_typed_call)


@inline
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    value = 0.0
    for coefficient in coefficients:
        value = value * x + coefficient
    return value


@inline
def _decay(t: float) -> float:
    """exp(-|t|) to 1e-14, in plain arithmetic: a call to exp would keep a loop from vectorising."""
    power = _polynomial(_EXP_SERIES, min(abs(t), 40.0) / -64)
    for _ in range(6):
        power *= power
    return power


@inline
def _logistic(t: float) -> float:
    z = _decay(t) / (2 + _decay(t))  # log(1 + e) = 2 atanh(e / (2 + e))
    return max(-t, 0.0) + z * _polynomial(_ATANH_SERIES, z * z)


@inline
def _logistic_slope(t: float) -> float:
    decay = _decay(t)
    return -(decay if t > 0 else 1.0) / (1 + decay)


@inner
def apply(curve: Curve, margins: Floats, slope: bool) -> None:
    """Replace each margin by phi', or else by phi."""
    if curve.kind == _OWN:
        address = curve.slope if slope else curve.value
        for at in range(len(margins)):
            margins[at] = _call(address, margins[at])
    elif curve.kind == _LOGISTIC and slope:
        for at in range(len(margins)):
            margins[at] = _logistic_slope(margins[at])
    elif curve.kind == _LOGISTIC:
        for at in range(len(margins)):
            margins[at] = _logistic(margins[at])
    elif curve.kind == _HINGE:
        for at in range(len(margins)):
            gap = max(1 - margins[at], 0.0)
            margins[at] = (-1.0 if gap > 0 else 0.0) if slope else gap
    else:
        floor = -np.inf if curve.kind == _SQUARE else 0.0
        for at in range(len(margins)):
            gap = max(1 - margins[at], floor)
            margins[at] = gap * (-2.0 if slope else gap)
