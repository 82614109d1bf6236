"""The layout of `rate` over several settings."""

from collections.abc import Sequence
from functools import partial

from boundkit.calculator.bounds import Bound
from boundkit.report.calculator.rate import CAPTION, Comparison, flat
from boundkit.report.calculator.setting import (
    Context,
    assumed,
)
from boundkit.report.document import Document
from boundkit.report.table import Table
from boundkit.report.text import Text, number
from boundkit.report.words import capital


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
    first, shown = rates[0], varying([x.context for x in rates], swept)
    rest = ["no training", "T (plug-in)", "plug-in estimate"] if first.note else ["trivial"]
    rest += ["lower bound", "ratio"] * bool(first.lower) + ["one run"] * bool(first.setting.delta)
    headers = [*shown, *(x for title in titles(rates) for x in (f"T ({title})", title)), *rest]
    short = [*shown, *(x for title in titles(rates) for x in ("T", title)), *rest]
    full, brief = ([_row(x, shown, digits) for x in rates] for digits in (6, 3))
    top, about = first.context.preamble(shown), _notes(rates, shown)
    rounded = Table(headers, brief, name=f"rate {' '.join(swept)}")
    return Document(
        [top, Table(headers, full), about],
        flat(rates),
        narrow=[top, Table(short, full), about],
        paper=first.context.for_paper(rounded, CAPTION, about, shown),
    )


def _row(answer: Comparison, shown: Sequence[str], digits: int) -> list[str]:
    context, upper = answer.context, partial(number, digits=digits, up=True)
    row = [number(context.value(name), 6) for name in shown]
    for x in answer.bounds.values():
        row += [str(x.T), "*" * x.vacuous + upper(x.excess_risk)] if x.applies else ["–", "–"]
    if note := answer.note:
        row += map(number, (answer.setting.untrained, note.plug_in_T, note.plug_in))
    else:
        row.append(upper(answer.trivial))
    if answer.lower:
        row += [answer.lower.shown, number(answer.lower.ratio, up=True)]
    return row + ([upper(context.confidence.excess_risk)] if context.confidence else [])


def _notes(rates: Sequence[Comparison], shown: Sequence[str]) -> list[Text]:
    """What the columns are, why a cell is empty, and what the numbers rest on."""
    contexts, columns = [x.context for x in rates], [y for x in rates for y in x.columns]
    notes = [x.notes[0] for x in columns if not x.found.applies]
    notes += [f"{capital(x.source.phrase)} is unproved: {x.doubt}." for x in columns if x.doubt]
    legend = "Each bound is on the expected excess risk after its T updates; * marks a vacuous one."
    if rates[0].note:
        legend += (
            " The cost of no training is measured on the file. The plug-in estimate is of the"
            " expected excess risk, and is no guarantee."
        )
        reasons = (x.note.plug_in_reason for x in rates if x.note)
        notes += [f"The plug-in estimate {x}." for x in reasons if x]
    if rates[0].lower:
        legend += " A real problem reaches the lower bound, at the T of the least upper bound."
        notes += [str(x.lower) for x in rates if x.lower and x.lower.reason]
    if rates[0].setting.delta:
        legend += " The last column bounds one run, with probability 1 - delta."
        notes += [str(x.confidence) for x in contexts if x.confidence and x.confidence.reason]
    bounds = [x.found for x in columns if x.found.applies]
    return [legend, *dict.fromkeys(notes), *all_conditions(contexts, shown, bounds)]


def titles(rates: Sequence[Comparison]) -> list[str]:
    return [x.source.title + " (unproved)" * bool(x.doubt) for x in rates[0].columns]
