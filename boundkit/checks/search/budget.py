"""What a search may spend: so many evaluations, and the work of so many ordinary ones."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from boundkit.engine.exact.work import Meter

BUDGET = 4000

# The work of one evaluation, without a free constant and with one, which has more follow-ups.
_ORDINARY = {False: 3000, True: 2400}

# Parts of the whole work.
ONE_PROBLEM = 0.01
_FOLLOW_UP = 0.08
_OVERDRAFT = 1


class Budget(Meter):
    """Cheap evaluations pay for dear ones. A budget below the default has the default's work."""

    def __init__(self, evaluations: float = BUDGET, *, free: bool = False) -> None:
        super().__init__()
        self._whole = max(evaluations, BUDGET) * _ORDINARY[free]

    @property
    def used(self) -> float:
        """The part of the work that is spent. Follow-ups may take it past 1."""
        return self.spent / self._whole

    def evaluation(self) -> AbstractContextManager[None]:
        return self.counting(ONE_PROBLEM * self._whole)

    def confirmation(self) -> AbstractContextManager[None]:
        """For a free constant, balls may take half of what is left, or a follow-up's work."""
        return self.counting(max((1 - self.used) / 2, _FOLLOW_UP) * self._whole)

    def refutation(self) -> AbstractContextManager[None]:
        """Floats seldom see a violation that is none, so its balls may overdraw the budget."""
        return self.counting(max(1 + _OVERDRAFT - self.used, _FOLLOW_UP) * self._whole)

    def follow_up(self) -> Callable[[], bool]:
        """The test of whether one that starts now may go on."""
        end = self.used + _FOLLOW_UP
        return lambda: self.used < end
