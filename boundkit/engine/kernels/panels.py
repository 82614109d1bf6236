"""The logistic loss where scores are too far apart for one series.

Each side is sorted into panels of width 4, with a series for each pair of panels. Past a margin of
28, phi is a straight line to within 1e-12.
"""

from functools import cache, partial
from typing import Any

import numpy as np

from boundkit.engine.kernels.blocks import EXAMPLE, Block, Space
from boundkit.engine.kernels.compiling import address, inner, run_at
from boundkit.engine.kernels.logistic import WORK, logistic_space, multiply, table
from boundkit.engine.kernels.sorting import with_sorter
from boundkit.engine.kernels.vectors import aligned, clear, dot
from boundkit.terms import Floats

_TERMS, _NEAR = 24, 7
# Scratch rows. Panel k holds the keys from 4 k to 4 k + 4, and k is its number. The upper side's
# panels come first. The last rows hold the panels' moments.
_WORK, _SLOPE, _HEIGHT, _KEYS, _WEIGHTS, _NUMBERS, _ENDS, _MOMENTS = range(8)


def panel_space(rows: int) -> Space:
    """A space for `logistic_pairs` that takes any scores."""
    floats = aligned(_MOMENTS + _TERMS, max(rows + _TERMS, WORK))
    panels = address(panel_pairs, *EXAMPLE)
    return with_sorter(logistic_space()._replace(floats=floats, tables=_tables(), panels=panels))


@cache
def _tables() -> Floats:
    near = [table(4 * offset, 2, _TERMS) for offset in range(-_NEAR, _NEAR + 1)]
    return np.concatenate([logistic_space().tables, *near])


def panel_pairs(block: Block, space: Space, valued: bool) -> float:
    count: Any = np.int64(0)  # numba would compile again for a literal
    uppers = 0
    for side in range(2):
        uppers, count = count, _cut(block, space, side, count)
    edges, floats, value = (0, uppers, count), space.floats, 0.0
    work, keys, weights, numbers = floats[_WORK], floats[_KEYS], floats[_WEIGHTS], floats[_NUMBERS]
    slope, height = floats[_SLOPE][:_TERMS], floats[_HEIGHT][:_TERMS]
    for side in range(2):
        # The other side's panels before `near` give margins below -28: phi(t) = -t there.
        near, end, sign = edges[1 - side], edges[2 - side], 1.0 - 2 * side
        far_weight = far_sum = 0.0
        for panel in range(edges[side + 1] - 1, edges[side] - 1, -1):
            while near < end and numbers[panel] + numbers[near] + 1 < -_NEAR:
                moments = _moments(floats, near)
                far_weight += moments[0]
                far_sum += (4 * numbers[near] + 2) * moments[0] + 2 * moments[1]
                near += 1
            clear(slope)
            clear(height)
            slope[0] = -sign * far_weight
            height[0], height[1] = -far_sum - (4 * numbers[panel] + 2) * far_weight, -2 * far_weight
            for other in range(near, end):
                offset = numbers[panel] + numbers[other] + 1
                if offset > _NEAR:
                    break
                start = len(space.tables) - 2 * _TERMS**2 * (_NEAR + 1 - int(offset))
                moments = _moments(floats, other)
                multiply(space.tables, start, moments, sign, slope)
                if valued and side == 0:
                    multiply(space.tables, start + _TERMS**2, moments, 1.0, height)
            if side == 0:
                value += dot(height, _moments(floats, panel))
            start, stop = (
                int(floats[_ENDS, panel - 1] if panel else 0),
                int(floats[_ENDS, panel]),
            )
            run_at(space.evaluate, keys, weights, start, stop, 2.0, 0.5, work, slope, keys)
    for at in range(len(block.order)):  # the slopes have taken the keys' places
        block.slopes[block.order[at]] = keys[at]
    return value


@inner
def _cut(block: Block, space: Space, side: int, count: int) -> int:
    """Append the panels of one side to the `count` that there are; returns the new count."""
    start, stop = (block.uppers, len(block.scores)) if side else (0, block.uppers)
    floats, order = space.floats, block.order[start:stop]
    keys, weights = floats[_KEYS][start:stop], floats[_WEIGHTS][start:stop]
    for at in range(len(keys)):
        keys[at] = (1 - 2 * side) * block.scores[order[at]]
    run_at(space.sort, keys, order, space)
    at = 0
    while at < len(keys):
        first, number = at, np.floor(keys[at] / 4)
        while at < len(keys) and keys[at] - 4 * number <= 4:
            keys[at], weights[at] = keys[at] - 4 * number, block.weights[order[at]]
            at += 1
        floats[_NUMBERS, count], floats[_ENDS, count] = number, start + at
        moments = _moments(floats, count)
        run_at(space.moments, keys, weights, first, at, 2.0, 0.5, floats[_WORK], moments)
        count += 1
    return count


@partial(inner, inline="always")  # with no reference counts, a function cannot return a view
def _moments(floats: Floats, panel: int) -> Floats:
    start = panel - panel % _TERMS
    moments: Floats = floats[_MOMENTS + panel % _TERMS][start : start + _TERMS]
    return moments
