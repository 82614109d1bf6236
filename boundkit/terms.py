"""What the bounds and the measurements both name: assumptions, quantities, steps and errors."""

import difflib
import math
import numbers
from collections.abc import Iterable
from enum import StrEnum
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class InputError(ValueError):
    """Bad input, in one line that names the cause.

    An argument is named in backticks (`risk_start`); the command line shows it as its flag.
    """


class WorkerCrash(InputError):
    """A study's workers keep dying, or its cluster is lost. It can be resumed."""


class Assumption(StrEnum):
    LIPSCHITZ = "lipschitz"
    SMOOTH = "smooth"
    COORDINATE_SMOOTH = "coordinate-smooth"
    CONVEX = "convex"
    STRONGLY_CONVEX = "strongly-convex"
    EACH_CONVEX = "each-convex"
    POINTWISE = "pointwise"
    LIPSCHITZ_PLUS_RIDGE = "lipschitz-plus-ridge"  # sigma is then the ridge itself

    @property
    def description(self) -> str:
        return _DESCRIPTIONS[self]


_DESCRIPTIONS = {
    Assumption.LIPSCHITZ: "Assumption 1 (G-Lipschitz loss)",
    Assumption.SMOOTH: "Assumption 2 (L-smooth loss)",
    Assumption.COORDINATE_SMOOTH: "Assumption 3 (coordinate-wise smooth empirical risk)",
    Assumption.CONVEX: "Assumption 4 (convex empirical risk)",
    Assumption.STRONGLY_CONVEX: "Assumption 5 (strongly convex empirical risk)",
    Assumption.EACH_CONVEX: "a loss that is convex for each pair",
    Assumption.POINTWISE: "a loss of one point",
    Assumption.LIPSCHITZ_PLUS_RIDGE: "a convex G-Lipschitz loss plus the ridge (sigma/2)|w|^2",
}


class Quantity(StrEnum):
    """What is measured after T updates, in expectation over the samples and the draws."""

    STABILITY = "stability"  # mean over i of |A(S) - A(S_i)|^2
    STABILITY_L1 = "stability_l1"  # mean over i of |A(S) - A(S_i)|
    UNIFORM_STABILITY = "uniform_stability"  # the largest E|A(S) - A(S')|, one point apart
    GAP = "gap"  # F(A(S)) - F_S(A(S))
    EXCESS_RISK = "excess_risk"  # F(A(S)) - F(w*)
    RISK = "risk"  # F_S(A(S))
    RISK_SUM = "risk_sum"  # F_S(w_1) + ... + F_S(w_T)
    RISK_BEFORE = "risk_before"  # F_S(w_T), one update earlier
    RISK_LEAST = "risk_least"  # the minimum of F_S


class Verdict(StrEnum):
    PROVED = "proved"
    HOLDS = "holds"
    INCONCLUSIVE = "inconclusive"
    NOT_APPLICABLE = "not applicable"
    REFUTED = "refuted"


class Schedule(StrEnum):
    CONSTANT = "constant"  # eta
    SQRT = "sqrt"  # eta / sqrt(T) at every step
    DECAY = "decay"  # eta / sqrt(t) at step t


def step_sizes(eta: ArrayLike, steps: int, schedule: str = Schedule.CONSTANT) -> Floats:
    """The steps eta_1 .. eta_T, from one number and a schedule, or from an array of them."""
    kind = choice("schedule", schedule, Schedule)
    if np.ndim(eta) == 0:
        size = real("eta", eta, above=0)
        if kind is Schedule.DECAY:
            return np.asarray(size / np.sqrt(np.arange(1.0, steps + 1)))
        return np.full(steps, size / math.sqrt(max(steps, 1)) if kind is Schedule.SQRT else size)
    sizes = np.asarray(eta)
    if kind is not Schedule.CONSTANT:
        raise InputError(f"`schedule` {kind} cannot go with an array of steps")
    if sizes.shape != (steps,):
        raise InputError(f"`eta` has {sizes.size} steps, but there are {steps} updates")
    if sizes.dtype.kind not in "iuf" or not np.all(np.isfinite(sizes) & (sizes >= 0)):
        raise InputError("every step in `eta` must be a finite number, at least 0")
    return sizes.astype(np.float64)


def geometric(last: int, count: int) -> NDArray[np.int64]:
    """Up to `count` numbers of updates from 1 to `last`, evenly spaced in their logarithm."""
    return np.unique(np.geomspace(1, last, count).round().astype(np.int64))


def real(
    name: str,
    value: object,
    *,
    above: float = -math.inf,
    least: float = -math.inf,
    most: float = math.inf,
) -> float:
    """`value` as a finite float within its range."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise InputError(f"`{name}` must be a number, got {value!r}")
    try:
        number = float(value)
    except OverflowError:
        number = math.inf
    for fits, wanted in (
        (math.isfinite(number), "finite"),
        (number > above, f"above {above:g}"),
        (number >= least, f"at least {least:g}"),
        (number <= most, f"at most {most:g}"),
    ):
        if not fits:
            raise InputError(f"`{name}` must be {wanted}, got {number:.15g}")
    return number


def whole(name: str, value: object, *, least: int = 0, most: float = math.inf) -> int:
    """`value` as an integer within its range; 1e6 counts as one."""
    number = real(name, value, least=least, most=most)
    if not number.is_integer():
        raise InputError(f"`{name}` must be a whole number, got {value}")
    return int(value) if isinstance(value, numbers.Integral) else int(number)


_Choice = TypeVar("_Choice", bound=str)


def choice(name: str, value: object, options: Iterable[_Choice]) -> _Choice:
    """The option that `value` names."""
    known = list(options)
    for option in known:
        if isinstance(value, str) and option == value:
            return option
    raise InputError(f"`{name}` must be one of {', '.join(known)}; got {value!r}")


def suggestion(word: str, known: Iterable[str]) -> str:
    """A tail for an error message, naming the known word nearest to a misspelt one."""
    close = difflib.get_close_matches(word, list(known), n=1)
    return f"; did you mean {close[0]}?" if close else ""
