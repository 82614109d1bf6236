"""The hinge and its square over a block, from running sums in one sorted order.

An upper row has the key score - 1, and a lower row its score. A pair costs something just when its
upper key comes before its lower key, and 1 - margin is then the distance between the two.
Distances are summed from the gaps between neighbouring keys, so an outlier cancels nothing.
"""

from typing import NamedTuple

from boundkit.engine.kernels.blocks import Block
from boundkit.engine.kernels.compiling import inline, inner
from boundkit.engine.kernels.lanes import WIDTH, Lanes, fma, larger, load, spread, store, total
from boundkit.engine.kernels.shuffles import among_first, falling, rising
from boundkit.engine.kernels.sorting import Sorter, gather, scatter, sort, sorter
from boundkit.engine.kernels.square import power_pairs
from boundkit.engine.kernels.vectors import aligned, extremes, summed
from boundkit.terms import Floats

_ROUNDING = 2.0**-52


class Hinge(NamedTuple):
    """The arrays are scratch space, in sorted order."""

    squared: bool
    space: Sorter
    keys: Floats  # from the second entry on; the first stands before them, at no distance
    masses: Floats
    slopes: Floats

    def pairs(self, block: Block, valued: bool) -> float:
        order, uppers, size = block.order, block.uppers, len(block.scores)
        # The order's ends cheaply rule out most steps in which some pair costs nothing.
        if block.scores[order[size - 1]] - block.scores[order[0]] < 1:
            low, high = extremes(block.scores[uppers:])[0], extremes(block.scores[:uppers])[1]
            if high - 1 + 2 * _ROUNDING * (1 + abs(high)) < low:
                return power_pairs(block, self.squared, valued)
        # A margin within rounding of 1 is at the kink, where the hinge's slope is 0.
        keys, nudge = self.keys[1 : size + 1], 0.0 if self.squared else _ROUNDING
        gather(block.scores, order, keys)
        for at in range(0, size, WIDTH):
            scores, upper = load(keys, at, size), among_first(load(order, at, size), uppers)
            sizes = larger(1.0 + scores, 1.0 - scores)
            store(keys, at, size, fma(nudge * upper, sizes, scores - upper))
        sort(self.space, keys, order)
        gather(block.masses, order, self.masses)
        value = _distances(self, block, valued) if self.squared or valued else 0.0
        if not self.squared:
            _counts(self, block)
        scatter(self.slopes, order, block.slopes, block.adding)
        return value


def hinge(squared: bool, rows: int) -> Hinge:
    return Hinge(squared, sorter(rows), aligned(rows + 8)[7:], aligned(rows), aligned(rows))


@inline
def _sides(hinge: Hinge, block: Block, at: int) -> tuple[Lanes, Lanes]:
    """The masses of the upper rows and of the lower ones, each zero for the others."""
    masses = load(hinge.masses, at, len(block.order))
    upper = masses * among_first(load(block.order, at, len(block.order)), block.uppers)
    return upper, masses - upper


@inline
def _counts(hinge: Hinge, block: Block) -> None:
    size, lower_mass = len(block.order), summed(block.masses[block.uppers :])
    uppers = lowers = spread(0.0)
    for at in range(0, size, WIDTH):
        upper, lower = _sides(hinge, block, at)
        uppers, lowers = rising(upper, uppers), rising(lower, lowers)
        store(hinge.slopes, at, size, fma(lower, uppers, upper * (lowers - lower_mass)))


@inner
def _distances(hinge: Hinge, block: Block, valued: bool) -> float:
    """The squared hinge's slopes, and either loss's value."""
    keys, size = hinge.keys, len(block.order)
    keys[0], last = keys[1], keys[size]
    value = masses = pulls = squares = spread(0.0)
    for at in range(0, size, WIDTH):
        upper, lower = _sides(hinge, block, at)
        gaps = load(keys, at + 1, size + 1, last) - load(keys, at, size + 1, last)
        masses = rising(upper, masses)
        terms = (masses - upper) * gaps
        pulls = rising(terms, pulls)
        store(hinge.slopes, at, size, 2.0 * lower * pulls)
        if valued:
            squares = rising(gaps * (2.0 * pulls - terms), squares)
            value = fma(lower, squares if hinge.squared else pulls, value)
    masses = pulls = spread(0.0)
    for at in range((size - 1) // WIDTH * WIDTH, -1, -WIDTH):
        upper, lower = _sides(hinge, block, at)
        gaps = load(keys, at + 2, size + 1, last) - load(keys, at + 1, size + 1, last)
        masses = falling(lower, masses)
        pulls = falling((masses - lower) * gaps, pulls)
        store(hinge.slopes, at, size, fma(-2.0 * upper, pulls, load(hinge.slopes, at, size)))
    return float(total(value))
