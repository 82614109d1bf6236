"""The wording of `rate --lower`."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from boundkit.report.calculator.setting import updates
from boundkit.report.text import number
from boundkit.report.words import lower_bound

if TYPE_CHECKING:
    from boundkit.checks.lower import Reached


@dataclass(frozen=True)
class Lower:
    """A real problem has at least this excess risk after T updates; or `reason` says why none.

    `ratio` is the best upper bound over it, rounded up, and None if it is 0.
    """

    excess_risk: float | None = None
    T: int | None = None
    ratio: float | None = None
    reason: str | None = None
    reached: "Reached | None" = field(default=None, repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("excess_risk", "T", "ratio", "reason")}

    @property
    def shown(self) -> str:
        return lower_bound(self.excess_risk, 6)

    def __str__(self) -> str:
        if self.T is None:
            return f"There is no lower bound: {self.reason}."
        if self.ratio is None:
            return f"No problem was found whose excess risk is above 0 after {updates(self.T)}."
        return (
            f"A real problem with these constants reaches {self.shown} "
            f"after {updates(self.T)}, so no analysis can improve on the bound at that T by more "
            f"than a factor of {number(self.ratio, up=True)}."
        )
