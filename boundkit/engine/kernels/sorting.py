"""Keep rows sorted by keys that change a little, or a lot, from one step to the next."""

from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.compiling import inner
from boundkit.engine.kernels.vectors import Unsigned, copy, extremes, fill
from boundkit.terms import Floats

_BUCKETS = 2  # for each row


class Sorter(NamedTuple):
    """Scratch space. After `sort`, `keys` starts with the keys in increasing order."""

    keys: Floats
    spare: Unsigned
    counts: Unsigned


def sorter(rows: int) -> Sorter:
    return Sorter(
        np.empty(rows), np.empty(rows, np.uint32), np.empty(_BUCKETS * rows + 2, np.uint32)
    )


@inner
def sort(space: Sorter, keys: Floats, order: Unsigned) -> None:
    """Make keys[order] increase: O(n) if it nearly does or the keys spread out, else O(n log n)."""
    for attempt in range(3):
        if attempt == 1:
            _distribute(keys, order, space.spare[: len(keys)], space.counts)
        elif attempt == 2:
            _merge_sort(keys, order, space.spare[: len(keys)])
        if _insertion_sort(keys, order, space.keys, 2 if attempt == 0 else 24):
            return


@inner
def _insertion_sort(keys: Floats, order: Unsigned, ordered: Floats, moves_a_row: int) -> bool:
    """False, as soon as it has moved rows more often than it may."""
    one, moves, top = np.uint64(1), 0, -np.inf
    for at in range(len(order)):
        row = order[at]
        key = keys[row]
        if not key < top:
            ordered[at] = top = key
            continue
        hole = np.uint64(at)
        while True:
            ordered[hole], order[hole] = ordered[hole - one], order[hole - one]
            hole -= one
            if hole == 0 or ordered[hole - one] <= key:
                break
        ordered[hole], order[hole] = key, row
        moves += at - int(np.int64(hole))
        if moves > moves_a_row * (at + 64):
            return False
    return True


@inner
def _distribute(keys: Floats, order: Unsigned, buckets: Unsigned, counts: Unsigned) -> None:
    """Order the rows by buckets of equal width."""
    low, high = extremes(keys)
    last = _BUCKETS * len(keys)
    scale = last / max(high - low, 1e-290)
    fill(counts[: last + 1], 0)
    for row in range(len(keys)):
        buckets[row] = np.int32((keys[row] - low) * scale)
    for row in range(len(keys)):
        counts[buckets[row]] += 1
    before = 0
    for bucket in range(last + 1):
        counts[bucket], before = before, before + counts[bucket]
    for row in range(len(keys)):
        bucket = buckets[row]
        at = counts[bucket]
        order[at], counts[bucket] = row, at + 1


@inner
def _merge_sort(keys: Floats, order: Unsigned, merged: Unsigned) -> None:
    size, width = len(order), 1
    while width < size:
        for start in range(0, size, 2 * width):
            middle, stop = min(start + width, size), min(start + 2 * width, size)
            left, right = start, middle
            for at in range(start, stop):
                if right == stop or (left < middle and keys[order[left]] <= keys[order[right]]):
                    merged[at], left = order[left], left + 1
                else:
                    merged[at], right = order[right], right + 1
        copy(merged, order)
        width *= 2
