"""`rate`: what each theorem guarantees in a setting, and when to stop."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from boundkit.api.display import Displayed
from boundkit.api.settings import Inputs, Numbers, settings
from boundkit.calculator.bounds import (
    TITLES,
    Bound,
    Inapplicable,
    applicable,
    bound,
    paper_order,
    terms,
)
from boundkit.calculator.recurrence import LONGEST
from boundkit.calculator.setting import Setting
from boundkit.report import rate as layout
from boundkit.report.document import Document
from boundkit.terms import Assumption, InputError, geometric

if TYPE_CHECKING:
    from boundkit.api.data import DataConstants
    from boundkit.engine.gain import Gain


@dataclass(frozen=True)
class Rate(Displayed):
    """The bounds "theorem3", "theorem4" and "sharp" of one setting."""

    setting: Setting
    bounds: Mapping[str, Bound | Inapplicable]
    data: "DataConstants | None" = field(default=None, repr=False)

    @property
    def trivial(self) -> float:
        return self.setting.trivial

    @property
    def best(self) -> Bound | None:
        """The least of the bounds that apply. All of them hold, so this is the one that counts."""
        found = [x for x in self.bounds.values() if x.applies]
        return min(found, key=lambda x: x.excess_risk, default=None)

    @cached_property
    def gain(self) -> "Gain | None":
        """How much the recommended run lowers the risk on the data."""
        if self.data is None or self.best is None or self.setting.steps is not None:
            return None
        radius, algorithm = self.setting.radius, self.setting.algorithm
        return self.data.gain(self.best.T, self.best.eta, radius, algorithm=algorithm)

    def to_dict(self) -> dict[str, Any]:
        answer = self._numbers()
        for name, found in self.bounds.items():
            if found.applies and found.vacuous:
                answer["bounds"][name]["useful_from"] = found.useful_from
        if self.data:
            answer["data"] = describe_data(self.data, self.setting)
            answer["data"]["gain"] = self.gain and asdict(self.gain)
        return answer | {"advice": layout.advice(answer)}

    def plot(self, path: str | PathLike[str]) -> None:
        """Draw each bound against T, split into its terms, to a .png, .svg or .pdf file."""
        from boundkit.report.figures import plot

        if self.setting.steps is not None:
            raise InputError("`plot` needs a constant step, as a schedule is made for one T")
        curves = {}
        for name, found in self.bounds.items():
            statement = applicable(name, self.setting)
            if found.applies and not isinstance(statement, Inapplicable):
                longest = min(100 * max(x.T for x in self.bounds.values() if x.applies), LONGEST)
                updates = geometric(longest, 200).astype(float)
                curves[name] = (updates, *terms(statement, self.setting, updates))
        if not curves:
            raise InputError("there is nothing to `plot`, as no bound applies")
        plot(layout.figure(self._numbers(), curves), Path(path))

    def _numbers(self) -> dict[str, Any]:
        return describe_setting(self.setting, self.best, self.data) | {
            "bounds": {name: describe_bound(found) for name, found in self.bounds.items()},
            "best": self.best and self.best.name,
        }

    def _document(self) -> Document:
        return layout.screen(self.to_dict())


@dataclass(frozen=True)
class Sweep(Displayed):
    """A `Rate` for each combination of the inputs that are named in `swept`."""

    rates: tuple[Rate, ...]
    swept: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rates)

    def __iter__(self) -> Iterator[Rate]:
        return iter(self.rates)

    def __getitem__(self, index: int) -> Rate:
        return self.rates[index]

    def to_dict(self) -> dict[str, Any]:
        first = self.rates[0]
        data = {"data": describe_data(first.data, first.setting)} if first.data else {}
        return {"swept": self.swept, "rates": [x._numbers() for x in self.rates], **data}

    def plot(self, path: str | PathLike[str]) -> None:
        """Draw the bounds against the one input that is swept."""
        from boundkit.report.figures import plot

        if len(self.swept) > 1:
            raise InputError(f"`plot` draws a sweep of one input, got {', '.join(self.swept)}")
        plot(layout.sweep_figure(self.to_dict()), Path(path))

    def _document(self) -> Document:
        return layout.sweep_screen(self.to_dict())


def rate(n: Numbers = None, **inputs: Unpack[Inputs]) -> Any:
    """The bounds on the expected excess risk, each at its optimal T or at the given `T`.

    Returns a `Rate`, or a `Sweep` of them when an input is a list.

    n, d: sample size and dimension (10 is assumed).
    L, sigma: a ceiling on the smoothness (1 is assumed) and a floor on the strong convexity (0).
    eta: the step, by default 1/(2L); for SGD it is chosen with T.
    risk_start, risk_best: ceilings on F(w_1) (1 is assumed) and on F(w*) (risk_start).
    radius: a ceiling on |w_1 - w*|. With sigma = 0, w* is the best model within it (1 is assumed).
    tolerance: the optimal T is the least whose bound is within this share of the infimum (0.01).
    algorithm: "rcd", "gd" or "sgd".
    schedule: "constant", "sqrt" (eta/sqrt(T)), "decay" (eta/sqrt(t)), or an array of steps.
    data: a file or a data frame, from which n, d, L, sigma and risk_start are derived for the
        `task`, `loss`, `ridge` and `scale`. `label`, `drop` and `positive` are as in `read_data`.
    """
    cases, swept = settings(n, inputs)
    rates = tuple(Rate(x, {name: bound(name, x) for name in TITLES}, data) for x, data in cases)
    return Sweep(rates, tuple(swept)) if swept else rates[0]


def describe_setting(
    setting: Setting, chosen: Bound | None, data: "DataConstants | None"
) -> dict[str, Any]:
    shown = replace(setting, eta=chosen.eta) if chosen else setting
    unknown = {"L": None, "eta": None} if Assumption.SMOOTH in setting.missing else {}
    return {
        "inputs": shown.inputs | unknown,
        "assumed": list(setting.assumed),
        "algorithm": str(setting.algorithm),
        "T": setting.T,
        "ridge": data and data.problem.ridge,
        "tolerance": setting.tolerance,
        "varying_steps": setting.steps is not None,
        "radius_given": setting.radius_given,
        "trivial": setting.trivial,
    }


def describe_bound(found: Bound | Inapplicable) -> dict[str, Any]:
    if not found.applies:
        return asdict(found)
    numbers = {k: x for k, x in vars(found).items() if k not in ("name", "setting", "useful_from")}
    return numbers | {"paper_T": paper_order(found.name, found.setting)}


def describe_data(data: "DataConstants", setting: Setting) -> dict[str, Any]:
    kept = [x for x in data.origins if getattr(data, x) in (None, getattr(setting, x))]
    return {
        "read": data.summary,
        "rows": data.n,
        "task": str(data.problem.task),
        "loss": data.problem.loss.name,
        "ridge": data.problem.ridge,
        "origins": {name: data.origins[name] for name in kept},
        "by_construction": sorted(data.by_construction.intersection(kept)),
    }
