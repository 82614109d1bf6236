"""The hinge and its square over a block, from running sums in one sorted order.

An upper row has the key score - 1, and a lower row its score. A pair costs something just when its
upper key comes before its lower key, and 1 - margin is then the distance between the two.
"""

from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.blocks import Block
from boundkit.engine.kernels.compiling import inner
from boundkit.engine.kernels.lanes import WIDTH, fma, larger, load, spread, store
from boundkit.engine.kernels.sorting import Sorter, sort, sorter
from boundkit.engine.kernels.square import power_pairs
from boundkit.engine.kernels.vectors import Unsigned, extremes, fill, summed
from boundkit.terms import Floats

_ROUNDING = 2.0**-52


class Hinge(NamedTuple):
    squared: bool
    space: Sorter
    keys: Floats
    upper: Floats  # the masses, but zero on the other side: the sums then need no branch
    lower: Floats

    def pairs(self, block: Block, valued: bool) -> float:
        uppers, size = block.uppers, len(block.scores)
        low, high = extremes(block.scores[uppers:])[0], extremes(block.scores[:uppers])[1]
        # A margin within rounding of 1 is at the kink, where the slope is 0.
        nudge = 0.0 if self.squared else _ROUNDING
        if high - 1 + 2 * _ROUNDING * (1 + abs(high)) < low:
            return power_pairs(block, self.squared, valued)
        keys, upper, lower = self.keys[:size], self.upper[:size], self.lower[:size]
        for at in range(0, uppers, WIDTH):
            scores = load(block.scores, at, uppers)
            sizes = larger(1.0 + scores, 1.0 - scores)
            store(keys, at, uppers, fma(nudge, sizes, scores - 1.0))
            store(upper, at, uppers, load(block.masses, at, uppers))
            store(lower, at, uppers, spread(0.0))
        for at in range(uppers, size, WIDTH):
            store(keys, at, size, load(block.scores, at, size))
            store(upper, at, size, spread(0.0))
            store(lower, at, size, load(block.masses, at, size))
        sort(self.space, keys, block.order)
        ordered = self.space.keys[:size]
        if not block.adding:
            fill(block.slopes, 0.0)
        if self.squared:
            _distances(block.order, ordered, upper, lower, block.slopes)
        else:
            _counts(block.order, upper, lower, summed(lower[uppers:]), block.slopes)
        return _value(block.order, ordered, upper, lower, self.squared) if valued else 0.0


def hinge(squared: bool, rows: int) -> Hinge:
    return Hinge(squared, sorter(rows), *np.empty((3, rows)))


@inner
def _counts(order: Unsigned, upper: Floats, lower: Floats, after: float, slopes: Floats) -> None:
    before = 0.0
    for at in range(len(order)):
        row = order[at]
        before += upper[row]
        after -= lower[row]
        slopes[row] += lower[row] * before - upper[row] * after


@inner
def _distances(order: Unsigned, keys: Floats, upper: Floats, lower: Floats, slopes: Floats) -> None:
    """Sums of gaps between neighbouring keys, so that an outlier cancels nothing."""
    mass, pull, previous = 0.0, 0.0, keys[0]
    for at in range(len(order)):
        row = order[at]
        pull += mass * (keys[at] - previous)
        mass, previous = mass + 2 * upper[row], keys[at]
        slopes[row] += lower[row] * pull
    mass = pull = 0.0
    for step in range(len(order)):
        back = np.uint64(len(order) - 1 - step)
        row = order[back]
        pull += mass * (previous - keys[back])
        mass, previous = mass + 2 * lower[row], keys[back]
        slopes[row] -= upper[row] * pull


@inner
def _value(order: Unsigned, keys: Floats, upper: Floats, lower: Floats, squared: bool) -> float:
    value = mass = distances = squares = 0.0
    for at in range(len(order)):
        row, gap = order[at], keys[at] - keys[max(at - 1, 0)]
        squares += gap * (2 * distances + mass * gap)
        distances += mass * gap
        mass += upper[row]
        value += lower[row] * (squares if squared else distances)
    return value
