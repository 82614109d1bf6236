"""From the keyword arguments of `rate` and `solve` to settings, by way of a data file or not."""

import math
import operator
from collections.abc import Iterable
from itertools import product
from typing import TYPE_CHECKING, Any, TypedDict

from boundkit.calculator.setting import Setting, make_setting
from boundkit.terms import Assumption, InputError, suggestion

if TYPE_CHECKING:
    from boundkit.api.data import DataConstants

Numbers = float | Iterable[float] | None
LARGEST_SWEEP = 100_000


class Inputs(TypedDict, total=False):
    """None stands for an input that is not given. A list of numbers makes a sweep."""

    d: Numbers
    L: Numbers
    sigma: Numbers
    eta: Numbers
    T: Numbers
    risk_start: Numbers
    risk_best: Numbers
    radius: Numbers
    tolerance: Numbers
    algorithm: str | None
    schedule: str | Iterable[float] | None
    data: Any
    task: str | None
    loss: Any
    ridge: float | None
    scale: str | None
    label: str | int | None
    drop: Any
    positive: Any


_ABOUT_DATA = ("task", "loss", "ridge", "scale", "label", "drop", "positive")
_ABOUT_RUN = ("algorithm", "schedule")


def settings(n: Numbers, inputs: Inputs) -> tuple[list[Setting], list[str], "DataConstants | None"]:
    """One setting for each combination of the inputs, the names swept, and the data's constants."""
    for name in inputs.keys() - Inputs.__annotations__.keys():
        raise InputError(f"there is no input {name!r}{suggestion(name, Inputs.__annotations__)}")
    given: dict[str, Any] = {k: x for k, x in {"n": n, **inputs}.items() if x is not None}
    about_data = {name: given.pop(name) for name in _ABOUT_DATA if name in given}
    fixed = {name: given.pop(name) for name in _ABOUT_RUN if name in given}
    constants = None
    if "data" in given:
        from boundkit.api.data import data_constants

        constants = data_constants(given.pop("data"), **about_data)
        # Without smoothness no bound applies, so L only has to pass the checks of a setting.
        L = max(constants.sigma, 1) if constants.L is None else constants.L
        derived = {name: getattr(constants, name) for name in ("n", "d", "sigma", "risk_start")}
        given = derived | {"L": L} | given
        fixed["missing"] = frozenset(Assumption) - constants.assumptions
    elif about_data:
        raise InputError(f"`{next(iter(about_data))}` goes with `data`")
    axes = {
        name: list(value)
        for name, value in given.items()
        if isinstance(value, Iterable)
        and not isinstance(value, str)
        and getattr(value, "ndim", True)
    }
    size = math.prod(map(len, axes.values()))
    if not 0 < size <= LARGEST_SWEEP:
        raise InputError(f"a sweep has from 1 to {LARGEST_SWEEP} settings, got {size}")
    found = [
        make_setting(**given | fixed | dict(zip(axes, values, strict=True)))
        for values in product(*axes.values())
    ]
    if constants:
        _check_against(constants, found)
    return found, list(axes), constants


def _check_against(constants: "DataConstants", found: list[Setting]) -> None:
    """A user may know other constants than those derived, but cannot contradict the data."""
    seen = {
        "d": (constants.d, operator.eq),
        "L": (constants.L or 0, operator.ge),
        "sigma": (constants.sigma, operator.le),
        "risk_start": (
            min(constants.problem.risk_start(constants.dataset.y), constants.risk_start),
            operator.ge,
        ),
    }
    for setting, (name, (value, fits)) in product(found, seen.items()):
        if not fits(getattr(setting, name), value):
            raise InputError(
                f"`{name}` {getattr(setting, name):.15g} contradicts the data, "
                f"for which it is {value:.15g}"
            )
