"""What stands around any number of the calculator: its inputs, and what it rests on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from boundkit.calculator.bounds import Bound
from boundkit.calculator.evaluate import inputs
from boundkit.calculator.setting import Setting
from boundkit.report.document import Block
from boundkit.report.table import Table
from boundkit.report.text import Math, Text, Verbatim, joined, number, plain
from boundkit.report.typography import OWN_SYMBOLS, SYMBOLS, bounds_on, powers_of_ten
from boundkit.report.words import all_of, capital, counted
from boundkit.terms import Assumption, Schedule

USE_FIT = "To train a good model, use boundkit fit."
_LOSS, _RISK = "each loss", "the empirical risk of any two or more points"
_ASSUMED = {  # of what, in words, and by its number
    Assumption.LIPSCHITZ: (_LOSS, "G-Lipschitz", "1"),
    Assumption.SMOOTH: (_LOSS, "L-smooth", "2"),
    Assumption.COORDINATE_SMOOTH: (_RISK, "coordinate-wise smooth", "3"),
    Assumption.CONVEX: (_RISK, "convex", "4"),
    Assumption.STRONGLY_CONVEX: (_RISK, "strongly convex", "5"),
    Assumption.EACH_CONVEX: (_LOSS, "convex", ""),
    Assumption.POINTWISE: (_LOSS, "of one point", ""),
    Assumption.LIPSCHITZ_PLUS_RIDGE: (_LOSS, "a convex G-Lipschitz one plus (sigma/2)|w|^2", ""),
}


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
        radius, default = number(self.setting.radius, 6), "radius" in self.setting.assumed
        words = f" against the models within {'an assumed ' * default}radius {radius}"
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

    @property
    def read(self) -> list[Text]:
        """The line on a user's file."""
        return [Verbatim(self.data.read)] if self.data else []

    def preamble(self, skip: Sequence[str] = ()) -> list[Text]:
        return [*self.read, *self.origins(skip)]

    def for_paper(
        self, table: Table, caption: str, notes: Sequence[Text], skip: Sequence[str] = ()
    ) -> list[Block]:
        """One float, with the setting in its caption and the conditions under it."""
        table, inputs = table.without_empty_columns(), self.sentence(skip)
        key = bounds_on([x for x in OWN_SYMBOLS if x in table.headers or f"{x} = " in inputs])
        table = replace(
            table,
            headers=[Math(SYMBOLS[x], x[0]) if x in OWN_SYMBOLS else x for x in table.headers],
            rows=[[_starred(plain(cell)) for cell in row] for row in table.rows],
            caption=f"{caption} {inputs}",
            notes=joined([key, *map(plain, notes), *self.read], " "),
            shrinks=True,
        )
        return [table]

    def paragraph(self, skip: Sequence[str] = ()) -> list[Text]:
        """The setting, for a paper that shows no table."""
        inputs = self.sentence(skip)
        key = bounds_on([x for x in OWN_SYMBOLS if f"{x} = " in inputs])
        return [*self.read, (inputs, " ", key)]

    def sentence(self, skip: Sequence[str]) -> str:
        return " ".join(plain(x).removeprefix("- ").rstrip(":") + "." for x in self.origins(skip))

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
        if defaults := listed(setting.assumed):
            lines.append(f"Assumed, because not given: {defaults}")
        return lines

    def conditions(self, swept: Sequence[str] = (), after: str = "") -> list[str]:
        """What the number is about, and what it rests on, but for what was said in `after`.

        The `swept` inputs go by their names. A sweep states its assumptions once, by itself.
        """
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
        elif chosen and chosen.form.assumptions and not swept:
            lines.append(f"It assumes that {assumed([chosen])}.")
        radius = "the radius" if "radius" in swept else f"distance {number(setting.radius, 6)}"
        case = "sigma" in swept or "ridge" in swept
        if not setting.sigma and self.against not in after:
            start = "Where sigma = 0, the" if case else "The"
            lines.append(f"{start} excess is over the best model within {radius} of the start.")
        elif setting.sigma and setting.radius_given:
            lines.append(f"It holds only if the minimiser is within {radius} of the start.")
        if chosen and setting.sigma and "sigma" not in inputs(chosen.form):
            lines.append(f"{capital(chosen.source.phrase)} uses sigma only to bound the radius.")
        return lines

    def cautions(self, swept: Sequence[str] = (), after: str = "") -> list[str]:
        """The conditions, and a warning for an answer that shows a T with no advice beside it."""
        warning = f"A bound's T is no advice on when to stop where {self.no_advice}. {USE_FIT}"
        return [*self.conditions(swept, after), *[warning] * bool(self.chosen and self.no_advice)]


def assumed(bounds: Sequence[Bound]) -> str:
    """What is enough for all of them. A positive sigma is itself a claim of strong convexity."""
    named = {x for bound in bounds for x in bound.form.assumptions}
    named |= {Assumption.STRONGLY_CONVEX for bound in bounds if bound.setting.sigma}
    if named & {Assumption.STRONGLY_CONVEX, Assumption.EACH_CONVEX}:
        named.discard(Assumption.CONVEX)
    if Assumption.SMOOTH in named:
        named.discard(Assumption.COORDINATE_SMOOTH)
    said = [_ASSUMED[x] for x in Assumption if x in named]
    clauses = [
        f"{subject} is {all_of([words for x, words, _ in said if x == subject])}"
        for subject in dict.fromkeys(subject for subject, _, _ in said)
    ]
    numbers = [x for _, _, x in said if x]
    cited = f" (Assumption{'s' * (len(numbers) > 1)} {all_of(numbers)})" if numbers else ""
    return ", and ".join(clauses) + cited


def _starred(cell: str) -> Text:
    """The mark of a vacuous bound is raised."""
    return Math("{}^{*}" + powers_of_ten(cell[1:]), cell) if cell.startswith("*") else cell


def up(value: float | None) -> str:
    return number(value, 6, up=True)


def updates(count: int) -> str:
    return counted(count, "update")
