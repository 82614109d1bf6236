"""The wording and layout of `rate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from boundkit.calculator.bounds import NEGLIGIBLE, Bound, Inapplicable
from boundkit.calculator.recurrence import LONGEST
from boundkit.calculator.setting import Setting
from boundkit.report.calculator.setting import (
    USE_FIT,
    Context,
    DataNote,
    assumed,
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

_CAPTION = "Upper bounds on the expected excess risk."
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
        paper=context.for_paper(table, _CAPTION, [*notes, *verdict]) if shown else (),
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
    keys = ["applies", "T", *TERMS, "vacuous", "cost"]

    def row(answer: Comparison, column: Column) -> list[object]:
        found = column.found
        context = Context(answer.setting, found if found.applies else None, answer.note)
        doubt = [f"It is unproved: {column.doubt}."] * bool(column.doubt)
        return [
            *(
                answer.setting.algorithm,
                *context.inputs.values(),
                answer.trivial,
                column.source.name,
            ),
            *(getattr(found, key, None) for key in keys),
            *(column.paper_T, None if found.applies else found.reason),
            " ".join([*doubt, *context.cautions()]),
            *(
                (context.confidence.delta, context.confidence.excess_risk)
                if context.confidence
                else ()
            ),
            *_on_data(answer),
            *(answer.lower.to_dict().values() if answer.lower else ()),
        ]

    return Table.of_values(
        [
            "algorithm",
            *answers[0].setting.inputs,
            "trivial",
            "bound",
            *keys,
            "paper_T",
            "reason",
            "conditions",
            *["delta", "one_run"] * bool(answers[0].setting.delta),
            *["no_training", "plug_in_T", "plug_in_estimate"] * bool(answers[0].note),
            *(f"lower_{key}" for key in (answers[0].lower.to_dict() if answers[0].lower else ())),
        ],
        [row(answer, column) for answer in answers for column in answer.columns],
    )


def _on_data(answer: Comparison) -> list[float | None]:
    note = answer.note
    return [answer.setting.untrained, note.plug_in_T, note.plug_in] if note else []


def varying(contexts: Sequence[Context], swept: Sequence[str]) -> list[str]:
    """The inputs that are swept, and those that follow from them."""
    inputs = [x.inputs for x in contexts]
    return list(dict.fromkeys([*swept, *(k for k in inputs[0] if len({x[k] for x in inputs}) > 1)]))


def all_conditions(
    contexts: Sequence[Context], moving: Sequence[str], others: Sequence[Bound] = ()
) -> list[str]:
    """Of a sweep: the assumptions cover each context's bound, and the `others`."""
    bounds = [] if contexts[0].data else [*(x.chosen for x in contexts if x.chosen), *others]
    cases = {
        case: [x for x in bounds if x.form.assumptions and bool(x.setting.sigma) == strong]
        for case, strong in (("sigma = 0", False), ("sigma > 0", True))
    }
    lines = [
        f"{f'Where {case}, the' if all(cases.values()) else 'The'} bounds assume that {assumed(x)}."
        for case, x in cases.items()
        if x
    ]
    return list(dict.fromkeys([*lines, *(line for x in contexts for line in x.cautions(moving))]))


def sweep_document(rates: Sequence[Comparison], swept: Sequence[str]) -> Document:
    contexts = [x.context for x in rates]
    shown = varying(contexts, swept)

    full, brief = ([_sweep_row(x, shown, digits) for x in rates] for digits in (6, 3))
    headers = [*shown, *(label for title in titles(rates) for label in (f"T ({title})", title))]
    short = [*shown, *(label for title in titles(rates) for label in ("T", title))]
    headers += ["no training", "T (plug-in)", "plug-in estimate"] if rates[0].note else ["trivial"]
    headers += ["lower bound", "ratio"] * bool(rates[0].lower)
    headers += ["one run"] * bool(rates[0].setting.delta)
    columns = [column for x in rates for column in x.columns]
    notes = dict.fromkeys(x.notes[0] for x in columns if not x.found.applies)
    notes |= {
        f"{capital(x.source.phrase)} is unproved: {x.doubt}.": None for x in columns if x.doubt
    }
    legend = "Each bound is on the expected excess risk after its T updates; * marks a vacuous one."
    if rates[0].note:
        legend += (
            " The cost of no training is measured on the file. The plug-in estimate is of the"
            " expected excess risk, and is no guarantee."
        )
        reasons = (x.note.plug_in_reason for x in rates if x.note)
        notes |= {f"The plug-in estimate {x}.": None for x in reasons if x}
    if rates[0].lower:
        legend += " A real problem reaches the lower bound, at the T of the least upper bound."
        notes |= {str(x.lower): None for x in rates if x.lower and x.lower.reason}
    if rates[0].setting.delta:
        legend += " The last column bounds one run, with probability 1 - delta."
        notes |= {str(x.confidence): None for x in contexts if x.confidence and x.confidence.reason}
    bounds = [x.found for x in columns if x.found.applies]
    about: list[Text] = [legend, *notes, *all_conditions(contexts, shown, bounds)]
    top = contexts[0].preamble(shown)
    rounded = Table(headers, brief, name=f"rate {' '.join(swept)}")
    return Document(
        [top, Table(headers, full), about],
        flat(rates),
        narrow=[top, Table([*short, *headers[len(short) :]], full), about],
        paper=contexts[0].for_paper(rounded, _CAPTION, about, shown),
    )


def _sweep_row(answer: Comparison, shown: Sequence[str], digits: int) -> list[str]:
    context, upper = answer.context, partial(number, digits=digits, up=True)
    row = [number(context.value(name), 6) for name in shown]
    for x in answer.bounds.values():
        row += [str(x.T), "*" * x.vacuous + upper(x.excess_risk)] if x.applies else ["–", "–"]
    row += map(number, _on_data(answer)) if answer.note else [upper(answer.trivial)]
    if answer.lower:
        row += [answer.lower.shown, number(answer.lower.ratio, up=True)]
    return row + ([upper(context.confidence.excess_risk)] if context.confidence else [])


def titles(rates: Sequence[Comparison]) -> list[str]:
    return [x.source.title + " (unproved)" * bool(x.doubt) for x in rates[0].columns]
