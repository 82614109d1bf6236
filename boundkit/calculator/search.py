"""Searches over whole numbers, for curves that are cheap on arrays and smooth in log T."""

from collections.abc import Callable, Sequence
from functools import reduce
from itertools import compress

import numpy as np

from boundkit.calculator.recurrence import LONGEST
from boundkit.terms import Floats, geometric

# A first grid, and the points of each closer look: for a cheap curve, and for a dear one.
_FINE = geometric(LONGEST, 400).astype(float), np.linspace(0, 1, 257)
_COARSE = geometric(LONGEST, 40).astype(float), np.linspace(0, 1, 7)


class Scan:
    """The least of some curves over T = 1 .. LONGEST, on a grid refined around each low minimum."""

    def __init__(self, curves: Sequence[Callable[[Floats], Floats]], *, dear: bool = False) -> None:
        points, self._zoom = _COARSE if dear else _FINE
        rows = np.array([curve(points) for curve in curves])
        values = rows.min(axis=0)
        self._curves, self._grid, self._near = curves, points, ~(rows > values + abs(values) / 4)
        for _ in range(5 if dear else 3):
            least = values.min()
            padded = np.concatenate([[np.inf], values, [np.inf]])
            # A dip that is lost in rounding, as on a plateau, needs no closer look.
            dips = (
                (values <= padded[:-2])
                & (values <= padded[2:])
                & (values <= least + abs(least) / 2)
            )
            dips &= np.maximum(padded[:-2], padded[2:]) > values + 1e-9 * abs(values)
            lowest = np.flatnonzero(dips)[np.argsort(values[dips])[:3]]
            spans = [(points[max(i - 1, 0)], points[min(i + 1, len(points) - 1)]) for i in lowest]
            extra = [self._between(low, high) for low, high in spans if high - low > 2]
            if not extra:
                break
            more = np.concatenate(extra)
            points, first = np.unique(np.append(points, more), return_index=True)
            values = np.append(values, self._curve(more))[first]
        self._points, self._values = points, values
        self.infimum = float(values.min())

    def first_within(self, level: float) -> int | None:
        """The least T at which the curve is at most `level`."""
        if self.infimum > level:
            return None
        points, values = self._points, self._values
        while True:
            i = int(np.argmax(values <= level))
            if i == 0 or points[i] - points[i - 1] <= np.spacing(points[i]) + 1:
                return int(points[i])
            points = self._between(points[i - 1], points[i])
            values = self._curve(points)
            values[-1] = level

    def rivals(self, points: Floats) -> list[bool]:
        """For each curve, whether it is near the least at a neighbouring point of the grid."""
        right = np.searchsorted(self._grid[1:-1], points) + 1
        return list((self._near[:, right] | self._near[:, right - 1]).any(axis=1))

    def _curve(self, points: Floats) -> Floats:
        near = compress(self._curves, self.rivals(points))
        return reduce(np.minimum, (curve(points) for curve in near))

    def _between(self, low: float, high: float) -> Floats:
        if high - low < len(self._zoom):
            return np.unique(low + np.arange(high - low + 1))
        return np.round(low + (high - low) * self._zoom)


def least_whole(meets: Callable[[int], bool], first: int, last: int) -> int | None:
    """The least number in first .. last that meets a test which larger numbers also meet.

    Whatever the test does, the answer meets it and the number before does not.
    """
    low, high, stride = first - 1, first, 1
    while not meets(high):
        if high >= last:
            return None
        low, high, stride = high, min(last, high + stride), 16 * stride
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if meets(middle) else (middle, high)
    return high
