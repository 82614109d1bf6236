"""The wording and layout of `solve`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from boundkit.calculator.bounds import Bound, Inapplicable
from boundkit.calculator.setting import LARGEST_N, Setting
from boundkit.report.calculator.rate import Column
from boundkit.report.calculator.setting import Context, DataNote, up, updates
from boundkit.report.calculator.sweep import all_conditions, varying
from boundkit.report.document import Document
from boundkit.report.table import Table
from boundkit.report.text import Strong, Text, number
from boundkit.report.words import capital


@dataclass(frozen=True)
class Solved:
    """`value` is None when the target is out of reach; `bound` is then the least there is."""

    unknown: str
    target: float
    value: int | None
    setting: Setting
    column: Column = field(repr=False)
    note: DataNote | None = field(repr=False)

    @property
    def bound(self) -> Bound | Inapplicable:
        return self.column.found

    @property
    def bound_name(self) -> str:
        return self.column.source.name

    @property
    def context(self) -> Context:
        reached = self.bound if self.bound.applies else None
        return Context(reached.setting if reached else self.setting, reached, self.note)

    @property
    def doubts(self) -> list[str]:
        phrase, doubt = capital(self.column.source.phrase), self.column.doubt
        return [f"{phrase} is unproved, so it is no guarantee: {doubt}."] if doubt else []

    @property
    def reachable(self) -> float | None:
        """The least that the bound gets to, if the target is out of reach."""
        if self.value is None and self.bound.applies and self.bound.wanted < math.inf:
            return self.bound.wanted
        return None

    @property
    def reason(self) -> str | None:
        """Why the target is out of reach, and what can be reached."""
        if self.value is not None:
            return None
        if not self.bound.applies:
            return self.bound.reason
        if self.setting.delta and self.setting.no_confidence:
            return f"holds in expectation, and one for a single run {self.setting.no_confidence}"
        least, count = up(self.bound.wanted), self.bound.T
        if self.unknown == "T":
            return f"falls only to {least}, at T = {count}; a lower target takes a larger n"
        if self.bound.vanishes:
            return f"tends to 0, but the recommended T stops at {least}; solve for T instead"
        if self.setting.T:
            return f"is {least} at T = {count} however large n is; a lower target takes a larger T"
        return f"is {least} even at the limit of n = {LARGEST_N:.0e}"


def solve_document(answers: Sequence[Solved], swept: Sequence[str]) -> Document:
    first, contexts = answers[0], [x.context for x in answers]
    rows = [
        [x.target if name == "target" else x.context.value(name) for name in swept]
        + [x.value, *(getattr(x.bound, key, None) for key in ("T", "wanted")), x.reason]
        for x in answers
    ]
    headers = [*swept, f"least {first.unknown}", "updates", "excess_risk", "reason"]
    cells = [["" if cell in (None, math.inf) else str(cell) for cell in row] for row in rows]
    rests = [" ".join([*x.doubts, *x.context.cautions()]) for x in answers]
    flat = Table([*headers, "conditions"], [[*a, b] for a, b in zip(cells, rests, strict=True)])
    moving = [first.unknown, *varying(contexts, swept)]
    top = contexts[0].preamble(moving)
    if swept:
        about: list[Text] = [*first.doubts, *all_conditions(contexts, moving)]
        rounded = Table(
            [*swept, f"least {first.unknown}", "updates", "excess risk", "reason"],
            [_rounded(x, swept) for x in answers],
            name=f"solve {first.unknown} {' '.join(swept)}",
        )
        goal = "its target" if "target" in swept else f"{first.target:.15g}"
        caption = (
            f"The least {first.unknown} for which {first.column.source.phrase} reaches {goal}."
        )
        paper = contexts[0].for_paper(rounded, caption, about, moving)
        return Document([top, Table(headers, cells), about], flat, paper=paper)
    about = [*first.doubts, *first.context.cautions(after=_result(first))]
    lines: list[Text] = [Strong(_result(first))]
    if first.note and first.setting.untrained is not None:
        cost = number(first.setting.untrained)
        lines.append(f"The measured cost of not training is {cost}.")
    elif first.setting.trivial <= first.target and not (first.note and first.note.false_claim):
        lines.append(f"With no training it is already at most {up(first.setting.trivial)}.")
    said = [*lines, *about]
    return Document([top, said], flat, paper=[contexts[0].paragraph(moving), said])


def _rounded(answer: Solved, swept: Sequence[str]) -> list[str]:
    given = [answer.target if x == "target" else answer.context.value(x) for x in swept]
    found = answer.bound
    reached = found.applies and found.wanted < math.inf
    return [
        *(number(x, 6) for x in given),
        str(answer.value or "–"),
        *([str(found.T), up(found.wanted)] if found.applies and reached else ["–", "–"]),
        answer.reason or "",
    ]


def _result(answer: Solved) -> str:
    name, target, found = answer.column.source.phrase, f"{answer.target:.15g}", answer.bound
    if answer.value is None or not found.applies:
        return f"An excess risk of {target} is out of reach: {name} {answer.reason}."
    # A T past the recommended one can gain up to the tolerance, and so allow a smaller n.
    when = ", at its recommended T," * (answer.unknown == "n" and not answer.setting.T)
    start = f"{answer.unknown} = {answer.value} is the least for which {name}{when}"
    after, value, delta = updates(found.T), up(found.wanted), answer.setting.delta
    if answer.column.doubt:
        over = " over delta" if delta else ""
        return f"{start} reaches {target}: after {after} its value{over} is {value}."
    what = f"with probability 1 - {delta:.15g} the" if delta else "the expected"
    risk = f"{what} excess risk{answer.context.against}"
    return f"{start} guarantees {target}: after {after} {risk} is at most {value}."
