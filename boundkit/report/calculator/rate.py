"""The wording and layout of `rate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from boundkit.calculator.bounds import NEGLIGIBLE, Bound, Inapplicable
from boundkit.calculator.recurrence import LONGEST
from boundkit.calculator.setting import Setting
from boundkit.report.calculator.setting import (
    USE_FIT,
    Context,
    DataNote,
    up,
    updates,
)
from boundkit.report.document import Document
from boundkit.report.table import Table
from boundkit.report.text import Strong, Text, number
from boundkit.report.words import capital
from boundkit.theory.paper import RiskBound
from boundkit.theory.statement import Edition

if TYPE_CHECKING:
    from boundkit.report.calculator.lower import Lower

CAPTION = "Upper bounds on the expected excess risk."
TERMS = {
    "stability": "stability (squared)",
    "optimization": "optimization error",
    "estimation": "estimation error",
    "excess_risk": "excess risk",
}


@dataclass(frozen=True)
class Column:
    """One bound in one setting. `doubt` says why it is unproved; `paper_T` is its source's T."""

    source: RiskBound
    found: Bound | Inapplicable
    own: bool = False  # a user's
    doubt: str | None = None
    paper_T: float | None = None

    @property
    def heading(self) -> str:
        marks = ["unproved"] * bool(self.doubt)
        marks += ["vacuous"] * (self.found.applies and self.found.vacuous)
        return self.source.title + f" ({', '.join(marks)})" * bool(marks)

    @property
    def notes(self) -> list[str]:
        title, found = capital(self.source.phrase), self.found
        if not found.applies:
            return [f"{title} gives no number: it {found.reason}."]
        notes = [f"{title} is unproved, so it is no guarantee: {self.doubt}."] * bool(self.doubt)
        if found.vacuous:
            until = f" until n = {found.useful_from}" if found.useful_from else ", whatever n is"
            measured = found.setting.to_beat < found.setting.trivial
            level = "cost of not training" if measured else "trivial bound"
            notes.append(f"{title} is vacuous (not below the {level}){until}.")
        elif found.vanishes:
            notes.append(
                f"{title} tends to 0, so T is where it reaches {NEGLIGIBLE:g} of the trivial bound."
            )
        elif not found.setting.T and found.T > LONGEST / 10:
            notes.append(f"{title} still falls as T nears its limit of {LONGEST:.0e}.")
        return notes


@dataclass(frozen=True)
class Comparison:
    """All the bounds of one setting."""

    setting: Setting
    columns: Sequence[Column] = field(repr=False)
    note: DataNote | None = field(repr=False)
    lower: "Lower | None" = field(default=None, kw_only=True)

    @property
    def bounds(self) -> Mapping[str, Bound | Inapplicable]:
        return {column.source.name: column.found for column in self.columns}

    @property
    def trivial(self) -> float:
        return self.setting.trivial

    @property
    def best(self) -> Bound | None:
        """The least of the proved bounds that apply. All of them hold, so this one counts."""
        found = [x.found for x in self.columns if x.found.applies and not x.doubt]
        return min(found, key=lambda x: x.excess_risk, default=None)

    @property
    def context(self) -> Context:
        return Context(self.setting, self.best, self.note)

    @property
    def advice(self) -> str:
        """When to stop, and what is then guaranteed."""
        trivial, best, context = up(self.trivial), self.best, self.context
        if self.note and self.note.false_claim:
            return "No guarantee is given, as the loss does not meet what is claimed of it."
        if why := context.no_advice:
            subject = "The guarantee" if best else "A guarantee"
            return f"{subject} cannot say when to stop: {why}. {USE_FIT}"
        if best is None:
            return f"No theorem applies. With no training, the excess risk is at most {trivial}."
        if best.vacuous:
            return (
                f"No bound shows that training helps: with none, the excess risk{context.against} "
                f"is at most {trivial}."
            )
        start = f"After {updates(best.T)}" if self.setting.T else f"Stop after {updates(best.T)}:"
        untrained = f"a measured {number(self.setting.untrained)}" if self.note else trivial
        return (
            f"{start} the expected excess risk{context.against} is at most {up(best.excess_risk)}, "
            f"{'and' if context.against else 'against'} {untrained} with no training."
        )

    @property
    def verdict(self) -> list[Text]:
        """The advice, and what it rests on."""
        confidence = [str(self.context.confidence)] * bool(self.setting.delta)
        lower = [str(self.lower)] * bool(self.lower)
        return [
            Strong(self.advice),
            *lower,
            *confidence,
            *self.context.conditions(after=self.advice),
        ]


def document(answer: Comparison) -> Document:
    shown = [(x, x.found) for x in answer.columns if x.found.applies]
    rows = [
        ["updates T" + " (optimal)" * (not answer.setting.T), *(str(x.T) for _, x in shown)],
        ["the paper's order of T", *(number(x.paper_T) for x, _ in shown)],
        ["cost in pair gradients", *(number(x.cost) for _, x in shown)],
        *([label, *(up(getattr(x, key)) for _, x in shown)] for key, label in TERMS.items()),
        ["trivial bound", *(up(answer.trivial) for _ in shown)],
    ]
    if len({x.eta for _, x in shown}) > 1 or not (answer.setting.eta or answer.best):
        rows.insert(1, ["step eta", *(number(x.eta, 6) for _, x in shown)])
    table, context = Table(["", *(x.heading for x, _ in shown)], rows, name="rate"), answer.context
    notes: list[Text] = [note for x in answer.columns for note in x.notes]
    verdict = [*answer.verdict, *_trust(answer)]
    return Document(
        [context.preamble(), table if shown else [], notes, verdict],
        flat([answer]),
        paper=context.for_paper(table, CAPTION, [*notes, *verdict]) if shown else (),
    )


def _trust(answer: Comparison) -> list[Text]:
    proved = [(x, x.found) for x in answer.columns if x.found.applies and not x.doubt]
    if len(proved) < 2:
        return []
    ours = [x.source.phrase for x, y in proved if y.form.edition is Edition.SHARP and not x.own]
    whose = "".join(f" {capital(x)} is boundkit's own analysis, and not a paper's." for x in ours)
    return [f"Every proved bound is valid, so trust the least.{whose}"]


def flat(answers: Sequence[Comparison]) -> Table:
    """A row for each setting and bound, with every digit."""
    rows = [_flat_row(answer, column) for answer in answers for column in answer.columns]
    return Table.of_values([name for name, _ in rows[0]], ([x for _, x in row] for row in rows))


def _flat_row(answer: Comparison, column: Column) -> list[tuple[str, object]]:
    """As pairs, since a user's parameter may have the name of another column."""
    found, setting, note = column.found, answer.setting, answer.note
    context = Context(setting, found if found.applies else None, note)
    doubt = [f"It is unproved: {column.doubt}."] * bool(column.doubt)
    row: dict[str, object] = {"trivial": answer.trivial, "bound": column.source.name}
    row |= {key: getattr(found, key, None) for key in ("applies", "T", *TERMS, "vacuous", "cost")}
    row |= {"paper_T": column.paper_T, "reason": None if found.applies else found.reason}
    row["conditions"] = " ".join([*doubt, *context.cautions()])
    if confidence := context.confidence:
        row |= {"delta": confidence.delta, "one_run": confidence.excess_risk}
    if note:
        row["no_training"] = setting.untrained
        row |= {"plug_in_T": note.plug_in_T, "plug_in_estimate": note.plug_in}
    if answer.lower:
        row |= {f"lower_{key}": x for key, x in answer.lower.to_dict().items()}
    return [("algorithm", setting.algorithm), *context.inputs.items(), *row.items()]
