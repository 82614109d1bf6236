"""Keep rows sorted by keys that change a little, or a lot, from one step to the next."""

from typing import Any

import numpy as np

from boundkit.engine.kernels.blocks import Space
from boundkit.engine.kernels.compiling import address, inner
from boundkit.engine.kernels.vectors import Unsigned, extremes
from boundkit.terms import Floats

_NEXT, _FAR = np.int64(1), np.int64(16)  # distances; numba would compile again for each literal
_TURNS = 8


def with_sorter(space: Space) -> Space:
    """`space`, ready for `run_at(space.sort, keys, order, space)`, which uses its first row."""
    indices = np.empty((3, space.floats.shape[1] + 1), np.uint32)
    return space._replace(indices=indices, sort=address(sort, np.empty(0), indices[0], Space()))


def sort(keys: Floats, order: Unsigned, space: Space) -> None:
    """Sort keys and order alike: O(n) if they are nearly sorted or spread out, else O(n log n)."""
    spare, indices = space.floats[0], space.indices
    for attempt in range(2):
        if attempt or 128 * _falls(keys, _FAR) > len(keys):  # too scrambled for a repair
            _distribute(keys, order, spare, indices)
        for _ in range(_TURNS):
            if 16 * (_falls(keys, _NEXT) - 2) < len(keys):
                break
            _exchange(keys, order)
        if _repair(keys, order):
            return
    _merge_sort(keys, order, spare, indices[0])


@inner
def _falls(keys: Floats, distance: np.int64) -> int:
    """How many keys are larger than the one at this distance after them."""
    later, found = keys[distance:], 0
    for at in range(len(later)):
        found += later[at] < keys[at]
    return found


@inner
def _exchange(keys: Floats, order: Unsigned) -> None:
    """A turn of odd-even sort. It vectorises; insertion mispredicts a branch at each fall."""
    for first in range(2):
        values, rows = keys[first:], order[first:]
        for pair in range(len(values) // 2):
            left, right = 2 * pair, 2 * pair + 1
            a, b, row, other = values[left], values[right], rows[left], rows[right]
            values[left], rows[left] = b if b < a else a, other if b < a else row
            values[right], rows[right] = a if b < a else b, row if b < a else other


@inner
def _repair(keys: Floats, order: Unsigned) -> bool:
    """Insertion sort, which gives up after some moves for each row."""
    budget = 8 * len(keys)
    one: Any = np.uint64(1)  # unsigned places spare numba's test for a negative index
    for at in range(one, np.uint64(len(keys))):
        if keys[at] < keys[at - one]:
            key, row, place = keys[at], order[at], at
            while place and key < keys[place - one]:
                keys[place], order[place] = keys[place - one], order[place - one]
                place, budget = place - one, budget - 1
            keys[place], order[place] = key, row
            if budget < 0:
                return False
    return True


@inner
def _distribute(keys: Floats, order: Unsigned, spare: Floats, indices: Unsigned) -> None:
    """Order the rows by buckets of equal width, keeping their order within each."""
    size, rows, buckets, counts = len(keys), indices[0], indices[1], indices[2]
    low, high = extremes(keys)
    scale = size / max(high - low, 1e-290)
    counts[size] = 0
    for at in range(size):
        buckets[at], counts[at] = np.int32((keys[at] - low) * scale), 0
    for at in range(size):
        spare[at], rows[at] = keys[at], order[at]
    for at in range(size):
        counts[buckets[at]] += 1
    before = 0
    for bucket in range(size + 1):
        counts[bucket], before = before, before + counts[bucket]
    for at in range(size):
        place = counts[buckets[at]]
        keys[place], order[place], counts[buckets[at]] = spare[at], rows[at], place + 1


@inner
def _merge_sort(keys: Floats, order: Unsigned, spare: Floats, rows: Unsigned) -> None:
    size, width = len(keys), 1
    while width < size:
        for at in range(size):
            spare[at], rows[at] = keys[at], order[at]
        for start in range(0, size, 2 * width):
            middle, stop = min(start + width, size), min(start + 2 * width, size)
            left, right = start, middle
            for at in range(start, stop):
                first = right == stop or (left < middle and spare[left] <= spare[right])
                taken = left if first else right
                keys[at], order[at] = spare[taken], rows[taken]
                left, right = left + first, right + 1 - first
        width *= 2
