"""The least n or the least T that guarantees a target excess risk."""

from dataclasses import dataclass, replace

from boundkit.calculator.bounds import Bound, Inapplicable, applicable, bound, least_n, scan_of
from boundkit.calculator.recurrence import LONGEST
from boundkit.calculator.search import least_whole
from boundkit.calculator.setting import LARGEST_N, Setting


@dataclass(frozen=True)
class Answer:
    """`bound` is the one at `value` or, when the target is out of reach, the least there is."""

    value: int | None
    bound: Bound | Inapplicable


def solve_for_n(name: str, setting: Setting, target: float) -> Answer:
    value = least_n(name, setting, target)
    return Answer(value, bound(name, replace(setting, n=value or LARGEST_N)))


def solve_for_updates(name: str, setting: Setting, target: float) -> Answer:
    statement = applicable(name, setting)
    if isinstance(statement, Inapplicable):
        return Answer(None, statement)

    def meets(updates: int) -> bool:
        found = bound(name, replace(setting, T=updates))
        return found.applies and found.excess_risk <= target

    # The search in floats gives the place; the rounded-up bound that `rate` prints decides.
    near = scan_of(statement, setting).first_within(target)
    value = None if near is None else least_whole(meets, near, LONGEST)
    return Answer(value, bound(name, replace(setting, T=value, tolerance=1e-6)))
