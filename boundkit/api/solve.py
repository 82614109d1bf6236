"""`solve`: the least n, or the least T, that guarantees a target."""

from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Any, Unpack

from boundkit.api.display import Displayed
from boundkit.api.rate import describe_bound, describe_data, describe_setting
from boundkit.api.settings import Inputs, Numbers, is_list, settings
from boundkit.calculator.bounds import TITLES, Bound, Inapplicable
from boundkit.calculator.inverse import solve_for_n, solve_for_updates
from boundkit.calculator.setting import LARGEST_N, Setting
from boundkit.report.document import Document
from boundkit.report.rate import up
from boundkit.report.solve import solve_screen
from boundkit.terms import InputError, choice, real

if TYPE_CHECKING:
    from boundkit.api.data import DataConstants


@dataclass(frozen=True)
class Solution(Displayed):
    """`value` is None when the target is out of reach; `bound` is then the least there is."""

    unknown: str
    target: float
    value: int | None
    bound: Bound | Inapplicable
    bound_name: str
    setting: Setting
    data: "DataConstants | None" = field(default=None, repr=False)

    @property
    def reason(self) -> str | None:
        """Why the target is out of reach, and what can be reached."""
        if self.value is not None:
            return None
        if not self.bound.applies:
            return self.bound.reason
        least, updates = up(self.bound.excess_risk), self.bound.T
        if self.unknown == "T":
            return f"falls only to {least}, at T = {updates}; a lower target takes a larger n"
        if self.bound.vanishes:
            return f"tends to 0, but the recommended T stops at {least}; solve for T instead"
        if self.setting.T:
            return (
                f"is {least} at T = {updates} however large n is; a lower target takes a larger T"
            )
        return f"is {least} even at the limit of n = {LARGEST_N:.0e}"

    def to_dict(self) -> dict[str, Any]:
        reached = self.bound if self.bound.applies else None
        answer = {
            "for": self.unknown,
            "value": self.value,
            "target": self.target,
            "reason": self.reason,
            "reachable": reached.excess_risk if reached and self.value is None else None,
            "bound_name": self.bound_name,
            "bound": describe_bound(self.bound),
        }
        answer |= describe_setting(reached.setting if reached else self.setting, reached, self.data)
        return answer | ({"data": describe_data(self.data, self.setting)} if self.data else {})

    def _document(self) -> Document:
        return solve_screen([self.to_dict()], ())


@dataclass(frozen=True)
class Solutions(Displayed):
    """A `Solution` for each combination of the inputs that are named in `swept`."""

    solutions: tuple[Solution, ...]
    swept: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        return {"swept": self.swept, "solutions": [x.to_dict() for x in self.solutions]}

    def _document(self) -> Document:
        return solve_screen(self.to_dict()["solutions"], self.swept)


def solve(
    for_: str, target: Numbers, *, bound: str = "sharp", n: Numbers = None, **inputs: Unpack[Inputs]
) -> Any:
    """The least n or T (`for_`) at which `rate` guarantees an expected excess risk of `target`.

    `bound` is "sharp", "theorem3" or "theorem4". The other inputs are those of `rate`. Returns a
    `Solution`, or `Solutions` when an input is a list.
    """
    unknown, name = choice("for_", for_, ("n", "T")), choice("bound", bound, TITLES)
    listed: Any = target if is_list(target) else [target]
    targets = [real("target", x, above=0) for x in listed]
    if not targets:
        raise InputError("`target` must not be an empty list")
    if (n if unknown == "n" else inputs.get("T")) is not None:
        raise InputError(f"`{unknown}` cannot be given, as it is what is solved for")
    schedule = inputs.get("schedule")
    if unknown == "T" and not (schedule is None or str(schedule) == "constant"):
        raise InputError("solving for T needs a constant step, as a `schedule` is made for one T")
    cases, swept = settings(2 if unknown == "n" else n, inputs)
    swept += ["target"] * is_list(target)
    solutions = []
    for (setting, data), level in product(cases, targets):
        answer = (solve_for_n if unknown == "n" else solve_for_updates)(name, setting, level)
        solutions.append(Solution(unknown, level, answer.value, answer.bound, name, setting, data))
    return Solutions(tuple(solutions), tuple(swept)) if swept else solutions[0]
