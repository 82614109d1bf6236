"""From the keyword arguments of `rate` and `solve` to settings, by way of a data file or not."""

import math
import operator
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import product
from typing import TYPE_CHECKING, Any, TypedDict

from boundkit.algorithms import Algorithm
from boundkit.api.bounds import Bounds
from boundkit.calculator.setting import Setting, make_setting
from boundkit.terms import Assumption, InputError, real, suggestion

if TYPE_CHECKING:
    from boundkit.api.data import DataConstants
    from boundkit.engine.gain import Room

Numbers = float | Iterable[float] | None
Case = tuple[Setting, "DataConstants | None"]
LARGEST_SWEEP = 100_000


class Inputs(TypedDict, total=False):
    """None stands for an input that is not given. A list of numbers makes a sweep."""

    d: Numbers
    L: Numbers
    G: Numbers
    nonsmooth: bool | None
    sigma: Numbers
    eta: Numbers
    T: Numbers
    risk_start: Numbers
    risk_best: Numbers
    radius: Numbers
    tolerance: Numbers
    delta: Numbers
    algorithm: str | Algorithm | None
    schedule: str | Iterable[float] | None
    data: Any
    task: str | None
    loss: Any
    ridge: Numbers
    scale: str | None
    label: str | int | None
    drop: Any
    positive: Any
    one_hot: Any
    fill: str | float | None


_ABOUT_DATA = ("task", "loss", "scale", "label", "drop", "positive", "one_hot", "fill")
_ABOUT_RUN = ("algorithm", "schedule", "nonsmooth")


def settings(n: Numbers, inputs: Inputs, bounds: Bounds) -> tuple[list[Case], list[str]]:
    """One setting, with its data's constants, for each combination; and the names swept."""
    symbols = bounds.parameters
    for name in symbols.keys() & Inputs.__annotations__.keys():
        raise InputError(f"a paper's parameter cannot be called {name}, which is an input of rate")
    known = [*Inputs.__annotations__, *symbols]
    for name in inputs.keys() - known:
        raise InputError(f"there is no input {name!r}{suggestion(name, known)}")
    given: dict[str, Any] = {k: x for k, x in {"n": n, **inputs}.items() if x is not None}
    for name in (*_ABOUT_DATA, "ridge") if "data" not in given else ():
        if name in given:
            raise InputError(f"`{name}` goes with `data`")
    if "data" in given and given.get("nonsmooth"):
        raise InputError("`nonsmooth` does not go with `data`, whose `loss` says if it is smooth")
    about_data = {name: given.pop(name) for name in ("data", *_ABOUT_DATA) if name in given}
    axes = {k: list(x) for k, x in given.items() if k not in _ABOUT_RUN and is_list(x)}
    size = math.prod(map(len, axes.values()))
    if not 0 < size <= LARGEST_SWEEP:
        raise InputError(f"a sweep has from 1 to {LARGEST_SWEEP} settings, got {size}")
    combinations = [given | dict(zip(axes, x, strict=True)) for x in product(*axes.values())]
    for values in combinations:
        values["algorithm"] = bounds.algorithm
        values["parameters"] = {symbols[x]: values.pop(x) for x in sorted(symbols) if x in values}
    if not about_data:
        return [(make_setting(**values), None) for values in combinations], list(axes)
    from boundkit.api.data import data_constants

    read = data_constants(**about_data, ridge=combinations[0].get("ridge", 0))
    with_ridge = cache(read.with_ridge)
    cases: list[Case] = []
    for values in combinations:
        data = with_ridge(real("ridge", values.pop("ridge", 0), least=0))
        derived = {name: getattr(data, name) for name in ("n", "d", "sigma", "risk_start")}
        derived |= {"G": data.G} if data.L is None else {"L": data.L}
        missing = frozenset(Assumption) - data.assumptions
        if values.get("sigma", data.sigma) != data.sigma:  # a lower bound is not the ridge itself
            missing |= {Assumption.LIPSCHITZ_PLUS_RIDGE}
        setting = make_setting(**derived | values, missing=missing)
        about_best = "risk_best" in values or (setting.sigma and setting.radius_given)
        room = None if data.false_claim else data.room(setting.radius)
        _check_against(data, setting, room if about_best else None)
        cases.append((replace(setting, untrained=room.found if room else None), data))
    return cases, list(axes)


def is_list(value: object) -> bool:
    return (
        isinstance(value, Iterable) and not isinstance(value, str) and getattr(value, "ndim", 1) > 0
    )


def _check_against(data: "DataConstants", setting: Setting, room: "Room | None") -> None:
    """A user may know other constants than those derived, but cannot contradict the data."""
    seen = {
        "d": (data.d, operator.eq),
        "L": (data.L or 0, operator.ge),
        "sigma": (data.sigma, operator.le),
        "risk_start": (data.risk_seen, operator.ge),
    }
    if setting.G:
        seen["G"] = (data.G or 0, operator.ge)
    if room:
        seen["risk_best"] = (min(room.start - room.most, setting.risk_start), operator.ge)
        if room.most_reached and setting.smooth and setting.sigma and setting.radius_given:
            # Smoothness: the risk falls by at most L radius^2 / 2 on the way to its minimum.
            seen["radius"] = (math.sqrt(2 * room.most / setting.L) * 0.999, operator.ge)
    for name, (value, fits) in seen.items():
        if not fits(getattr(setting, name), value):
            limit = {operator.ge: "at least ", operator.le: "at most "}.get(fits, "")
            raise InputError(
                f"`{name}` {getattr(setting, name):.15g} contradicts the data, "
                f"for which it is {limit}{value:.15g}"
            )
