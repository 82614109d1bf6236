"""The least n or the least T that guarantees a target excess risk."""

from dataclasses import dataclass, replace

from boundkit.calculator.bounds import Bound, Inapplicable, applicable, bound, least_n, scan_of
from boundkit.calculator.recurrence import LONGEST
from boundkit.calculator.search import least_whole
from boundkit.calculator.setting import LARGEST_N, Setting
from boundkit.theory.paper import RiskBound


@dataclass(frozen=True)
class Least:
    """`bound` is the one at `value` or, when the target is out of reach, the least there is."""

    value: int | None
    bound: Bound | Inapplicable


def solve_for_n(source: RiskBound, setting: Setting, target: float) -> Least:
    value = least_n(source, setting, target)
    return Least(value, bound(source, replace(setting, n=value or LARGEST_N)))


def solve_for_updates(source: RiskBound, setting: Setting, target: float) -> Least:
    forms = applicable(source, setting)
    if isinstance(forms, Inapplicable):
        return Least(None, forms)

    def meets(updates: int) -> bool:
        found = bound(source, replace(setting, T=updates))
        return found.applies and found.wanted <= target

    # The search in floats gives the place; the rounded-up bound that `rate` prints decides.
    near, value = scan_of(forms, setting).first_within(target * (setting.delta or 1)), None
    if near is not None:
        back = least_whole(lambda fewer: fewer == near or not meets(near - fewer), 1, near)
        value = least_whole(meets, near - (back or 1) + 1, LONGEST)
    return Least(value, bound(source, replace(setting, T=value, tolerance=1e-6)))
