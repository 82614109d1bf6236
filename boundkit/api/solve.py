"""`solve`: the least n, or the least T, that guarantees a target."""

from dataclasses import dataclass
from itertools import product
from typing import Any, Unpack

from boundkit.api.bounds import Bounds
from boundkit.api.display import Displayed
from boundkit.api.papers import Papers
from boundkit.api.rate import describe_bound, describe_data, describe_setting, noted
from boundkit.api.settings import Inputs, Numbers, is_list, settings
from boundkit.calculator.inverse import solve_for_n, solve_for_updates
from boundkit.report.calculator.solve import Solved, solve_document
from boundkit.report.document import Document
from boundkit.terms import InputError, choice, real
from boundkit.theory.statement import Statement


@dataclass(frozen=True)
class Solution(Solved, Displayed):
    """`value` is None when the target is out of reach; `bound` is then the least there is."""

    def to_dict(self) -> dict[str, Any]:
        answer: dict[str, Any] = {
            "for": self.unknown,
            "value": self.value,
            "target": self.target,
            "reason": self.reason,
            "reachable": self.reachable,
            "bound_name": self.bound_name,
            "bound": describe_bound(self.column),
        }
        answer |= describe_setting(self.context)
        if self.note:
            answer["data"] |= describe_data(self.note)
        return answer

    def _document(self) -> Document:
        return solve_document([self], ())


@dataclass(frozen=True)
class Solutions(Displayed):
    """A `Solution` for each combination of the inputs that are named in `swept`."""

    solutions: tuple[Solution, ...]
    swept: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"swept": self.swept, "solutions": [x.to_dict() for x in self.solutions]}

    def _document(self) -> Document:
        return solve_document(self.solutions, self.swept)


def solve(
    for_: str,
    target: Numbers,
    *,
    bound: str | Statement | None = None,
    paper: Papers = None,
    n: Numbers = None,
    **inputs: Unpack[Inputs],
) -> Any:
    """The least n or T (`for_`) at which `rate` gives an expected excess risk of `target`.

    `bound` is the name of a bound of `rate`, a statement or its id, or "excess_risk <= FORMULA".
    By default it is the sharp one or, with a `paper`, that paper's first. The other inputs are
    those of `rate`; with `delta`, the target is for one run, with probability 1 - delta.

    Returns a `Solution`, or `Solutions` when an input is a list.
    """
    unknown = choice("for_", for_, ("n", "T"))
    bounds = Bounds(paper, [] if bound is None else [bound], inputs.get("algorithm"))
    source = bounds.asked[0] if bounds.asked else bounds.default()
    listed: Any = target if is_list(target) else [target]
    targets = [real("target", x, above=0) for x in listed]
    if not targets:
        raise InputError("`target` must not be an empty list")
    if (n if unknown == "n" else inputs.get("T")) is not None:
        raise InputError(f"`{unknown}` cannot be given, as it is what is solved for")
    schedule = inputs.get("schedule")
    if unknown == "T" and not isinstance(schedule, str | None):
        raise InputError("solving for T needs a named `schedule`, as a list of steps fixes T")
    cases, swept = settings(2 if unknown == "n" else n, inputs, bounds)
    swept += ["target"] * is_list(target)
    solutions = []
    for (setting, data), level in product(cases, targets):
        least = (solve_for_n if unknown == "n" else solve_for_updates)(source, setting, level)
        note = data.note(setting) if data else None
        column = bounds.column(source, least.bound, note)
        value = least.value if column.found.applies else None
        note = noted(data, setting, column.found if column.found.applies else None, bounds)
        solutions.append(Solution(unknown, level, value, setting, column, note))
    return Solutions(tuple(solutions), tuple(swept)) if swept else solutions[0]
