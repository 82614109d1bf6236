"""The hinge and its square over a block, from running sums in one sorted order.

An upper row has the key score - 1, and a lower row its score. A pair costs something just when its
upper key comes before its lower key, and 1 - margin is then the distance between the two.
Distances are summed from the gaps between neighbouring keys, so an outlier cancels nothing.
"""

import numpy as np

from boundkit.engine.kernels.blocks import Block, Space
from boundkit.engine.kernels.compiling import inner, run_at
from boundkit.engine.kernels.sorting import with_sorter
from boundkit.engine.kernels.square import power_pairs
from boundkit.engine.kernels.vectors import aligned, extremes, total
from boundkit.terms import Floats

_ROUNDING = 2.0**-52


def hinge_space(rows: int) -> Space:
    return with_sorter(Space(aligned(2, rows)))


def hinge_pairs(block: Block, space: Space, valued: bool) -> float:
    if _all_cost(block):
        return power_pairs(block, 1.0, valued)
    keys = space.floats[1][: len(block.order)]
    # A margin within rounding of 1 is at the kink, where the hinge's slope is 0.
    _sort(block, space, keys, _ROUNDING)
    above, below = 0.0, total(block.weights[block.uppers :])
    for at in range(len(keys)):
        row = block.order[at]
        upper, lower = _sides(block, row)
        above, below = above + upper, below - lower
        block.slopes[row] = lower * above - upper * below
    above = pull = value = 0.0
    for at in range(1, len(keys) if valued else 0):
        above += _sides(block, block.order[at - 1])[0]
        pull += above * (keys[at] - keys[at - 1])
        value += _sides(block, block.order[at])[1] * pull
    return value


def squared_hinge_pairs(block: Block, space: Space, valued: bool) -> float:
    if _all_cost(block):
        return power_pairs(block, 2.0, valued)
    keys = space.floats[1][: len(block.order)]
    _sort(block, space, keys, 0.0)
    above = pull = square = value = 0.0
    before = keys[0]
    for at in range(len(keys)):
        row, gap, before = block.order[at], keys[at] - before, keys[at]
        upper, lower = _sides(block, row)
        if valued:
            square += gap * (2 * pull + above * gap)
            value += lower * square
        above, pull = above + upper, pull + above * gap
        block.slopes[row] = 2 * lower * pull
    below = pull = 0.0
    for turn in range(len(keys)):
        back = np.uint64(len(keys) - 1 - turn)
        row, gap, before = block.order[back], before - keys[back], keys[back]
        upper, lower = _sides(block, row)
        below, pull = below + lower, pull + below * gap
        block.slopes[row] -= 2 * upper * pull
    return value


@inner
def _all_cost(block: Block) -> bool:
    """Whether every margin is below 1. The order's ends cheaply rule out most other steps."""
    scores, order = block.scores, block.order
    if scores[order[len(order) - 1]] - scores[order[0]] >= 1:
        return False
    low, high = extremes(scores[block.uppers :])[0], extremes(scores[: block.uppers])[1]
    return high - 1 + 2 * _ROUNDING * (1 + abs(high)) < low


@inner
def _sort(block: Block, space: Space, keys: Floats, nudge: float) -> None:
    shifted = block.slopes
    for row in range(len(keys)):
        score = block.scores[row]
        shifted[row] = score - 1 + nudge * (1 + abs(score)) if row < block.uppers else score
    for at in range(len(keys)):
        keys[at] = shifted[block.order[at]]
    run_at(space.sort, keys, block.order, space)


@inner
def _sides(block: Block, row: int) -> tuple[float, float]:
    """The row's weight as an upper row and as a lower one; one is zero. A branch would be slow."""
    upper = block.weights[row] * (row < block.uppers)
    return upper, block.weights[row] - upper
