"""`rate`: what each theorem guarantees in a setting, and when to stop."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property, partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from boundkit.api.bounds import Bounds, Wanted
from boundkit.api.display import Displayed
from boundkit.api.papers import Papers
from boundkit.api.settings import Inputs, Numbers, settings
from boundkit.calculator import bounds as calculator
from boundkit.calculator.bounds import Bound
from boundkit.calculator.setting import Setting
from boundkit.report.calculator import advice
from boundkit.report.calculator import rate as layout
from boundkit.report.calculator.rate import Column, Comparison
from boundkit.report.calculator.setting import Context, DataNote
from boundkit.report.calculator.sweep import sweep_document
from boundkit.report.document import Document
from boundkit.terms import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from boundkit.api.data import DataConstants
    from boundkit.engine.gain import Gain

_MOST_LOWER = 200  # each takes up to a second
_NUMBERS = ("T", "eta", *layout.TERMS, "vacuous", "cost", "vanishes", "applies")


@dataclass(frozen=True)
class Rate(Comparison, Displayed):
    """`bounds` has each bound of one setting by its name, and `best` the least that is proved."""

    data: "DataConstants | None" = field(default=None, repr=False)

    @cached_property
    def gain(self) -> "Gain | None":
        """How much the recommended run lowers the risk on the data."""
        if self.data is None or self.best is None:
            return None
        from boundkit.api.advice import measured_run

        return measured_run(self.data, self.best)

    def to_dict(self) -> dict[str, Any]:
        answer = self._numbers()
        for name, found in self.bounds.items():
            if found.applies and found.vacuous:
                answer["bounds"][name]["useful_from"] = found.useful_from
        if self.note:
            answer["data"] |= describe_data(self.note) | {"gain": self.gain and asdict(self.gain)}
        return answer | {"advice": self.advice}

    def plot(
        self, path: str | PathLike[str] | None = None, *, ax: "Axes | None" = None
    ) -> "Figure":
        """Each bound against T, split into its terms; or on your `ax`, all together.

        With a `path`, the figure is also saved as .png, .svg or .pdf.
        """
        from boundkit.report.calculator.plots import figure
        from boundkit.report.figures import plot

        if not (self.lower and self.lower.reached and self.best):
            return plot(figure(self), path, ax)
        from boundkit.api.lower import estimate_at

        return plot(figure(self, partial(estimate_at, self.best)), path, ax)

    def save_witness(self, path: str | PathLike[str]) -> Path:
        """Write the problem that reaches `lower`, for `check_witness` to confirm."""
        from boundkit.api.lower import save_witness

        return save_witness(self.lower, self.setting, path)

    def _numbers(self) -> dict[str, Any]:
        return describe_setting(self.context) | {
            "bounds": {x.source.name: describe_bound(x) for x in self.columns},
            "best": self.best and self.best.name,
            **({"lower": self.lower.to_dict()} if self.lower else {}),
        }

    def _document(self) -> Document:
        if self.data is None or self.note is None:
            return layout.document(self)
        room = None if self.note.false_claim else self.data.room(self.setting.radius)
        return advice.document(self, self.note, room, self.gain)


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
        note = self.rates[0].note
        data = {"data": describe_data(note)} if note else {}
        return {"swept": self.swept, "rates": [x._numbers() for x in self.rates], **data}

    def plot(
        self, path: str | PathLike[str] | None = None, *, ax: "Axes | None" = None
    ) -> "Figure":
        """The bounds and their T against the one input that is swept; on your `ax`, the bounds."""
        from boundkit.report.calculator.plots import sweep_figure
        from boundkit.report.figures import plot

        return plot(sweep_figure(self.rates, self.swept), path, ax)

    def _document(self) -> Document:
        return sweep_document(self.rates, self.swept)


def rate(
    n: Numbers = None,
    *,
    bound: Wanted = None,
    paper: Papers = None,
    lower: bool = False,
    **inputs: Unpack[Inputs],
) -> Any:
    """The bounds on the expected excess risk, each at its optimal T or at the given `T`.

    Returns a `Rate`, or a `Sweep` of them when an input is a list.

    n, d: sample size and dimension (10 is assumed).
    L, sigma: the smoothness at most (1 is assumed), and the strong convexity at least (0).
    G, nonsmooth: the loss is a G-Lipschitz one plus (sigma/2)|w|^2; and it has no L.
    eta: the step, by default 1/(2L); for SGD it is chosen with T.
    risk_start, risk_best: F(w_1) at most (1 is assumed), and F(w*) at most (risk_start).
    radius: |w_1 - w*| at most. With sigma = 0, w* is the best model within it (1 is assumed).
    tolerance: the optimal T is the least whose bound is within this part of the infimum (0.01).
    delta: also bound the excess risk of one run, with probability 1 - delta; needs sigma > 0.
    algorithm: "rcd", "gd", "sgd", or one of a paper's own.
    schedule: "constant", "sqrt" (eta/sqrt(T)), "decay" (eta/sqrt(t)), or an array of steps.
    data: a file or a data frame, from which n, d, L, sigma and risk_start are derived for the
        `task`, `loss`, `ridge` and `scale`. `label`, `drop`, `positive`, `one_hot` and `fill`
        are as in `read_data`.
    bound: one more to show, or a list: "excess_risk <= FORMULA", an id or a `Statement`.
    paper: a `Paper`, or its file. Its parameters are further keyword arguments.
    lower: also find a real problem with these constants and a large excess risk, as `.lower`.
    """
    bounds = Bounds(paper, bound, inputs.get("algorithm"))
    cases, swept = settings(n, inputs, bounds)
    if lower and len(cases) > _MOST_LOWER:
        raise InputError(f"`lower` takes up to {_MOST_LOWER} settings, got {len(cases)}")
    rates = []
    for setting, data in cases:
        note = data.note(setting) if data else None
        columns = [
            bounds.column(x, calculator.bound(x, setting), note) for x in bounds.all.values()
        ]
        found = Rate(setting, columns, note, data)
        rates.append(replace(found, note=noted(data, setting, found.best, bounds)))
    if lower:
        from boundkit.api.lower import lower_bound

        rates = [replace(x, lower=lower_bound(x)) for x in rates]
    return Sweep(tuple(rates), tuple(swept)) if swept else rates[0]


def noted(
    data: "DataConstants | None", setting: Setting, chosen: Bound | None, bounds: Bounds
) -> DataNote | None:
    """The engine is loaded only where there is data."""
    if data is None:
        return None
    from boundkit.api.advice import completed

    note = data.note(setting)
    return completed(note, data, chosen, bounds.library) if chosen else note


def describe_setting(context: Context) -> dict[str, Any]:
    setting = context.setting
    return {
        "inputs": context.inputs,
        "assumed": list(setting.assumed),
        "algorithm": str(setting.algorithm),
        "T": setting.T,
        "ridge": context.value("ridge"),
        "tolerance": setting.tolerance,
        "varying_steps": setting.varies,
        "radius_given": setting.radius_given,
        "trivial": setting.trivial,
        "conditions": context.cautions(),
        **({"confidence": asdict(context.confidence)} if context.confidence else {}),
        **({"data": _describe_run(context, context.data)} if context.data else {}),
    }


def _describe_run(context: Context, note: DataNote) -> dict[str, Any]:
    return {
        "no_training": context.setting.untrained,
        "plug_in": note.plug_in,
        "plug_in_T": note.plug_in_T,
        "plug_in_note": advice.plug_in(note),
        "no_advice": context.no_advice,
        "call": note.call,
    }


def describe_bound(column: Column) -> dict[str, Any]:
    found = column.found
    proof = {"proved": not column.doubt, "doubt": column.doubt} if column.own else {}
    if not found.applies:
        return asdict(found) | proof
    numbers = {key: getattr(found, key) for key in ("statement", *_NUMBERS)}
    return numbers | {"paper_T": column.paper_T} | proof


def describe_data(note: DataNote) -> dict[str, Any]:
    keys = ["read", "rows", "task", "loss", "ridge", "scale", "origins", "by_construction"]
    return {key: getattr(note, key) for key in keys + ["false_claim"] * note.own_loss}
