"""What stands around any number of the calculator: its inputs, and what it rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from boundkit.calculator.bounds import Bound
from boundkit.calculator.evaluate import inputs
from boundkit.calculator.setting import Setting
from boundkit.report.text import Text, number
from boundkit.terms import Assumption, Schedule

USE_FIT = "To train a good model, use boundkit fit."


@dataclass(frozen=True)
class DataNote:
    """Where a setting's constants come from. `false_claim` is one of a user's loss that fails.

    plug_in: an estimate of the expected excess risk, after `plug_in_T` updates.
    call: the Python that trains the model which the guarantee is about.
    """

    read: str
    rows: int
    task: str
    loss: str
    ridge: float
    scale: str
    origins: Mapping[str, str]
    by_construction: Sequence[str]
    own_loss: bool
    false_claim: str | None
    plug_in: float | None = None
    plug_in_T: int | None = None
    plug_in_reason: str | None = "needs a bound that applies"
    call: str | None = None


@dataclass(frozen=True)
class Confidence:
    """With probability 1 - delta, one run of T updates has at most this excess risk."""

    delta: float
    T: int | None = None
    excess_risk: float | None = None
    reason: str | None = None  # why there is none

    def __str__(self) -> str:
        chance = f"probability 1 - {self.delta:.15g}"
        if self.reason:
            return f"A guarantee with {chance} {self.reason}."
        return f"With {chance}, the excess risk of one run is at most {up(self.excess_risk)}."


@dataclass(frozen=True)
class Context:
    """A setting, and the bound whose number is reported, if there is one."""

    setting: Setting
    chosen: Bound | None
    data: DataNote | None

    @property
    def inputs(self) -> dict[str, Any]:
        known = self.setting.inputs | ({} if self.setting.smooth else {"L": None})
        return known | ({"eta": self.chosen.eta} if self.chosen else {})

    @property
    def confidence(self) -> Confidence | None:
        delta, chosen = self.setting.delta, self.chosen
        if delta is None:
            return None
        if chosen and not self.setting.no_confidence:
            return Confidence(delta, chosen.T, chosen.wanted)
        return Confidence(delta, reason=self.setting.no_confidence or "needs a bound that applies")

    @property
    def against(self) -> str:
        """To follow an excess risk, where that is not over the minimiser."""
        radius, assumed = number(self.setting.radius, 6), "radius" in self.setting.assumed
        words = f" against the models within {'an assumed ' * assumed}radius {radius}"
        return "" if self.setting.sigma else words

    @property
    def no_advice(self) -> str | None:
        """On data, why the bound's T does not say when to stop."""
        if self.data is None:
            return None
        if self.chosen is None:
            return "no theorem applies"
        if "radius" in self.setting.assumed:
            return "it rests on a radius that was only assumed"
        if self.setting.untrained is None:
            return "the cost of not training could not be measured"
        return "it is vacuous, as not training costs no more" if self.chosen.vacuous else None

    def value(self, name: str) -> Any:
        """Of an input that can be swept."""
        others = {
            "T": self.setting.T,
            "tolerance": self.setting.tolerance,
            "delta": self.setting.delta,
        }
        return (self.inputs | others | {"ridge": self.data and self.data.ridge})[name]

    def preamble(self, skip: Sequence[str] = ()) -> list[Text]:
        """What was read, and the inputs."""
        return [*([self.data.read] if self.data else []), *self.origins(skip)]

    def origins(self, skip: Sequence[str] = ()) -> list[Text]:
        """The inputs, and where each came from."""
        setting, data = self.setting, self.data
        origins = data.origins if data else {}
        shown = {k: x for k, x in self.inputs.items() if k not in skip and x is not None}

        def listed(names: Sequence[str]) -> str:
            return ", ".join(
                f"{name} = {number(shown[name], 6)}" for name in names if name in shown
            )

        lines: list[Text] = []
        if data:
            ridge = f", ridge {data.ridge:g}" * ("ridge" not in skip)
            lines += [f"Task {data.task}, {data.loss} loss{ridge}:"]
            lines += [f"- {listed([k]) or k} ({x})" for k, x in origins.items() if k not in skip]
        rest = listed([name for name in shown if name not in (*origins, *setting.assumed)])
        varying = "; the steps vary, and eta is the largest" * setting.varies
        if setting.schedule is Schedule.SQRT:
            varying = f"; each step is {number(setting.eta, 6)}/sqrt(T)"
        averaged = " (averaged iterate)" * setting.algorithm.averages
        lines.append(f"{capital(setting.algorithm.title)}{averaged} with {rest}{varying}")
        if assumed := listed(setting.assumed):
            lines.append(f"Assumed, because not given: {assumed}")
        return lines

    def conditions(self, swept: Sequence[str] = ()) -> list[str]:
        """What the number is about, and what it rests on. The `swept` inputs go by their names."""
        setting, data, chosen, lines = self.setting, self.data, self.chosen, []
        if data:
            penalised = "penalised " * (data.ridge > 0)
            score = {"auc": "AUC", "ranking": "a ranking metric"}.get(data.task, "accuracy")
            lines.append(f"This is about the {penalised}{data.loss} surrogate loss, not {score}.")
            if data.false_claim:
                return [*lines, f"A claim of the {data.loss} loss is false: {data.false_claim}"]
            if data.own_loss:
                lines.append("It rests on what you claim of the loss, which passed a test only.")
            lines += [
                f"It holds only if this {x} is right for every pair of future rows too."
                for x in ("L", "G")
                if self.inputs.get(x) and x in data.origins and x not in data.by_construction
            ]
            if data.scale == "standard":
                lines.append("The guarantee takes the columns' scaling as fixed in advance.")
        elif chosen and chosen.form.assumptions:
            lines.append(f"It rests on {_kind(chosen.form.assumptions, setting)}.")
        radius = "the radius" if "radius" in swept else f"distance {number(setting.radius, 6)}"
        case = "sigma" in swept or "ridge" in swept
        if not setting.sigma:
            start = "Where sigma = 0, the" if case else "The"
            lines.append(f"{start} excess is over the best model within {radius} of the start.")
        elif setting.radius_given:
            lines.append(f"It holds only if the minimiser is within {radius} of the start.")
        if chosen and setting.sigma and "sigma" not in inputs(chosen.form):
            lines.append(f"{capital(chosen.source.phrase)} uses sigma only to bound the radius.")
        return lines

    def cautions(self, swept: Sequence[str] = ()) -> list[str]:
        """The conditions, and a warning for an answer that shows a T with no advice beside it."""
        warning = f"A bound's T is no advice on when to stop where {self.no_advice}. {USE_FIT}"
        return [*self.conditions(swept), *[warning] * bool(self.chosen and self.no_advice)]


def _kind(assumptions: Sequence[Assumption], setting: Setting) -> str:
    """sigma is a lower bound on the strong convexity, whichever convexity a statement names."""
    strong = setting.sigma > 0 or Assumption.STRONGLY_CONVEX in assumptions
    implied = {Assumption.CONVEX} if strong else set()
    implied |= {Assumption.COORDINATE_SMOOTH} if Assumption.SMOOTH in assumptions else set()
    named = dict.fromkeys((*assumptions, *[Assumption.STRONGLY_CONVEX] * strong))
    return " and ".join(x.description for x in named if x not in implied)


def capital(words: str) -> str:
    return words[:1].upper() + words[1:]


def up(value: float | None) -> str:
    return number(value, 6, up=True)


def updates(count: int) -> str:
    return f"{count} update{'s' * (count > 1)}"
