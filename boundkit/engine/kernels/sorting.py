"""Keep rows sorted by keys that change a little, or a lot, from one step to the next.

A step of RCD moves most rows a few places. Insertion would repair that with a mispredicted branch
for each; a sorting network over groups of 8, which then merges their overlaps, has none.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundkit.engine.kernels.compiling import inline, inner
from boundkit.engine.kernels.lanes import WIDTH, load, store
from boundkit.engine.kernels.shuffles import GROUP, any_below, merge_groups, sort_groups
from boundkit.engine.kernels.vectors import Unsigned, copy, extremes, fill
from boundkit.terms import Floats

Order = NDArray[np.uint64]  # as wide as a key, so that the two move through the same lanes
_FAR = 16


class Sorter(NamedTuple):
    """Scratch space."""

    keys: Floats
    order: Order
    buckets: Unsigned
    counts: Unsigned


def sorter(rows: int) -> Sorter:
    buckets, counts = np.empty((2, rows + 1), np.uint32)
    return Sorter(np.empty(rows), np.empty(rows, np.uint64), buckets, counts)


@inline
def gather(values: Floats, order: Order, ordered: Floats) -> None:
    for at in range(len(order)):
        ordered[at] = values[order[at]]


@inner
def scatter(ordered: Floats, order: Order, values: Floats, adding: bool) -> None:
    if adding:
        for at in range(len(order)):
            values[order[at]] += ordered[at]
    else:
        for at in range(len(order)):
            values[order[at]] = ordered[at]


@inner
def sort(space: Sorter, keys: Floats, order: Order) -> None:
    """Sort keys and order alike: O(n) if they are nearly sorted or spread out, else O(n log n)."""
    if _scrambled(keys) or not _repair(keys, order, 16):
        _distribute(space, keys, order)
        if not _repair(keys, order, 64):
            _merge_sort(space, keys, order)


@inline
def _scrambled(keys: Floats) -> bool:
    """Whether, by a sample, many rows are too far out of place for a repair to be quick."""
    found = 0
    for at in range(0, len(keys) - _FAR - WIDTH, 4 * WIDTH):
        found += any_below(load(keys, at + _FAR, len(keys)), load(keys, at, len(keys)))
    return found * 16 * WIDTH > len(keys)


@inner
def _repair(keys: Floats, order: Order, turns: int) -> bool:
    """Whether the keys are now sorted. Each turn can move a row by half a group."""
    size, budget = len(keys), turns * (len(keys) // WIDTH + 4) // 2
    for turn in range(turns):
        before = budget
        for at in range(turn % 2 * (GROUP // 2), size, WIDTH):
            lanes = load(keys, at, size, np.inf)
            if any_below(load(keys, at + 1, size, np.inf), lanes):
                rows = load(order, at, size)
                lanes, rows = merge_groups(lanes, rows) if turn else sort_groups(lanes, rows)
                store(keys, at, size, lanes)
                store(order, at, size, rows)
                budget -= 1
        if budget == before or budget < 0:
            break
    return budget == before


@inner
def _distribute(space: Sorter, keys: Floats, order: Order) -> None:
    """Order the rows by buckets of equal width, keeping their order within each."""
    size, buckets, counts = len(keys), space.buckets, space.counts
    low, high = extremes(keys)
    scale = size / max(high - low, 1e-290)
    fill(counts[: size + 1], 0)
    for at in range(size):
        buckets[at] = np.int32((keys[at] - low) * scale)
    for at in range(size):
        counts[buckets[at]] += 1
    before = 0
    for bucket in range(size + 1):
        counts[bucket], before = before, before + counts[bucket]
    for at in range(size):
        place = counts[buckets[at]]
        space.keys[place], space.order[place], counts[buckets[at]] = keys[at], order[at], place + 1
    copy(space.keys[:size], keys)
    copy(space.order[:size], order)


@inner
def _merge_sort(space: Sorter, keys: Floats, order: Order) -> None:
    size, width = len(keys), GROUP // 2  # `_repair` has sorted that much
    while width < size:
        for start in range(0, size, 2 * width):
            middle, stop = min(start + width, size), min(start + 2 * width, size)
            left, right = start, middle
            for at in range(start, stop):
                first = right == stop or (left < middle and keys[left] <= keys[right])
                taken = left if first else right
                space.keys[at], space.order[at] = keys[taken], order[taken]
                left, right = left + first, right + 1 - first
        copy(space.keys[:size], keys)
        copy(space.order[:size], order)
        width *= 2
