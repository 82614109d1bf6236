"""Every pair of AUC or ranking, as a few complete blocks of higher against lower labels.

Rows are sorted by falling label and cut between two labels, and each side is cut again. Two
labels give one block; n distinct labels give blocks of n log2(n) rows in all.
"""

from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.compiling import inline
from boundkit.engine.kernels.lanes import Lanes, load, store
from boundkit.engine.kernels.sorting import Order
from boundkit.engine.plan import Ints
from boundkit.terms import Floats


class Block(NamedTuple):
    """Each of the first `uppers` rows should outscore each of the others.

    A method's `pairs(block, valued)` gives each row the derivative, by its score, of the sum of
    mass * mass * phi(upper score - lower score); and returns that sum if `valued`.
    """

    scores: Floats
    masses: Floats
    slopes: Floats
    order: Order  # kept between steps, for the methods that sort
    uppers: int
    adding: bool  # to the slopes of earlier blocks; the first block has every row


def cut(labels: Floats) -> Ints:
    """For falling labels: each block's first row, first lower row, end, and offset of `order`."""
    edges = np.flatnonzero(np.concatenate([[True], labels[1:] != labels[:-1], [True]]))
    if len(edges) <= 3:
        return np.array([[0, edges[1], len(labels), 0]])
    low, high, levels = np.array([0]), np.array([len(edges) - 1]), []
    while len(low):
        middle = np.searchsorted(edges, (edges[low] + edges[high]) / 2).clip(low + 1, high - 1)
        levels.append(edges[np.stack([low, middle, high], axis=1)])
        low, high = np.concatenate([low, middle]), np.concatenate([middle, high])
        low, high = low[high - low > 1], high[high - low > 1]
    blocks = np.concatenate(levels)
    sizes = blocks[:, 2] - blocks[:, 0]
    return np.ascontiguousarray(np.column_stack([blocks, np.cumsum(sizes) - sizes]))


def first_orders(blocks: Ints) -> Order:
    if len(blocks) == 1:
        return np.arange(blocks[0, 2], dtype=np.uint64)
    sizes = blocks[:, 2] - blocks[:, 0]
    return (np.arange(sizes.sum()) - np.repeat(blocks[:, 3], sizes)).astype(np.uint64)


@inline
def put(slopes: Floats, at: int, stop: int, lanes: Lanes, adding: bool) -> None:
    store(slopes, at, stop, lanes + load(slopes, at, stop) if adding else lanes)
