"""Losses phi of a margin t, with the constants that the theorems ask of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from boundkit.terms import Floats, InputError, choice, real

_PROBES = np.sinh(np.linspace(-6, 6, 2401))  # margins up to 200, closest together near 0


@dataclass(frozen=True)
class Loss:
    """A nonnegative loss of the margin. Its constants are the caller's claim, and are not proved.

    value, slope: phi and phi', for one float or, better, elementwise for an array.
    smoothness: an upper bound on |phi''|, or None if the slope jumps or there is none.
    lipschitz: an upper bound on |phi'|, or None.
    """

    name: str
    value: Callable[[Any], Any] = field(repr=False)
    slope: Callable[[Any], Any] = field(repr=False)
    smoothness: float | None = None
    lipschitz: float | None = None
    convex: bool = False

    def __post_init__(self) -> None:
        for name in ("smoothness", "lipschitz"):
            if getattr(self, name) is not None:
                real(name, getattr(self, name), least=0)
        for name in ("value", "slope"):
            if not callable(getattr(self, name)):
                raise InputError(f"a loss's `{name}` must be a function of the margin")
        real("value", self.values(np.zeros(1))[0], least=0)
        with np.errstate(all="ignore"):
            values = np.nan_to_num(self.values(_PROBES))
        if values.min() < -1e-12:
            raise InputError(
                f"the theorems need a loss that is never negative, but `value` is "
                f"{values.min():.3g} at the margin {_PROBES[values.argmin()]:.3g}"
            )

    def values(self, margins: Floats) -> Floats:
        return _elementwise(self.value, margins)

    def slopes(self, margins: Floats) -> Floats:
        return _elementwise(self.slope, margins)


def _elementwise(function: Callable[[Any], Any], margins: Floats) -> Floats:
    try:
        return np.broadcast_to(np.asarray(function(margins), np.float64), margins.shape)
    except (TypeError, ValueError):  # what `math.exp(t)` and `if t < 1` say of an array
        found = map(_overflowing(function), margins.ravel().tolist())
        return np.fromiter(found, np.float64, margins.size).reshape(margins.shape)


def _overflowing(function: Callable[[float], float]) -> Callable[[float], float]:
    def call(margin: float) -> float:
        try:
            return function(margin)
        except OverflowError:
            return math.inf

    return call


def _logistic(t: Floats) -> Floats:
    return np.logaddexp(0, -t)


def _logistic_slope(t: Floats) -> Floats:
    with np.errstate(over="ignore"):
        odds: Floats = np.exp(t)
    return -1 / (1 + odds)


def _hinge(t: Floats) -> Floats:
    return np.maximum(1 - t, 0)


def _hinge_slope(t: Floats) -> Floats:
    return np.where(t < 1, -1.0, 0.0)


def _squared_hinge(t: Floats) -> Floats:
    return _hinge(t) ** 2


def _squared_hinge_slope(t: Floats) -> Floats:
    return -2 * _hinge(t)


def _square(t: Floats) -> Floats:
    return (1 - t) ** 2


def _square_slope(t: Floats) -> Floats:
    return 2 * (t - 1)


LOGISTIC = Loss("logistic", _logistic, _logistic_slope, smoothness=0.25, lipschitz=1, convex=True)
HINGE = Loss("hinge", _hinge, _hinge_slope, lipschitz=1, convex=True)
SQUARED_HINGE = Loss("squared_hinge", _squared_hinge, _squared_hinge_slope, 2, convex=True)
SQUARE = Loss("square", _square, _square_slope, smoothness=2, convex=True)
LOSSES = {loss.name: loss for loss in (LOGISTIC, HINGE, SQUARED_HINGE, SQUARE)}


def find_loss(loss: str | Loss) -> Loss:
    return loss if isinstance(loss, Loss) else LOSSES[choice("loss", loss, LOSSES)]
