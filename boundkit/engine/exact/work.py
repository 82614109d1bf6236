"""A count of the work that is done, so that a search can limit it and still repeat exactly.

Each loop declares its work from its sizes, never from the clock or from what a shared cache holds.
The unit is about a microsecond of one core.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from boundkit.engine.exact.counts import TooLarge


class Meter:
    def __init__(self) -> None:
        self.spent = 0.0

    @contextmanager
    def counting(self, most: float = math.inf) -> Iterator[None]:
        """Work that would take this block past `most` is refused."""
        token = _running.set((self, self.spent + most))
        try:
            yield
        finally:
            _running.reset(token)


_running: ContextVar[tuple[Meter, float] | None] = ContextVar("meter", default=None)


def spend(work: float) -> None:
    """Declare work that is about to be done."""
    if running := _running.get():
        meter, end = running
        if meter.spent + work > end:
            raise TooLarge("it takes more work than the budget allows for one problem")
        meter.spent += work
