"""Every pair of AUC or ranking, as a few complete blocks of higher against lower labels.

Rows are sorted by falling label and cut between two labels, and each side is cut again. Two
labels give one block; n distinct labels give blocks of n log2(n) rows in all.
"""

from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.compiling import value_at
from boundkit.engine.kernels.vectors import Unsigned
from boundkit.engine.plan import Ints
from boundkit.terms import Floats


class Block(NamedTuple):
    """Each of the first `uppers` rows should outscore each of the others.

    A method `pairs(block, space, valued)` gives each row the derivative, by its score, of the sum
    of weight * weight * phi(upper score - lower score); and returns that sum if `valued`.
    """

    scores: Floats
    weights: Floats  # sample weights
    slopes: Floats
    order: Unsigned  # kept between steps, for the methods that sort
    uppers: int


class Space(NamedTuple):
    """What a method works with. It has the same type for all, so that one loop can call any."""

    floats: Floats = np.empty((0, 0))  # scratch rows
    indices: Unsigned = np.empty((0, 0), np.uint32)  # the same
    tables: Floats = np.empty(0)
    blocks: Ints = np.empty((0, 0), np.int64)  # as `cut` gives them, if there are several
    spare: Floats = np.empty(0)  # scratch, for their slopes
    method: int = 0  # the addresses of whichever of these are called
    loss: int = 0
    sort: int = 0
    moments: int = 0
    evaluate: int = 0
    panels: int = 0


EXAMPLE = Block(np.empty(0), np.empty(0), np.empty(0), np.empty(0, np.uint32), 0), Space(), True


def each_block(whole: Block, space: Space, valued: bool) -> float:
    """The method for three labels or more: `space.method` on each of `space.blocks`."""
    value, blocks = 0.0, space.blocks
    for at in range(len(blocks)):
        start, stop, offset = blocks[at, 0], blocks[at, 2], blocks[at, 3]
        scores, weights = whole.scores[start:stop], whole.weights[start:stop]
        found = space.spare[: stop - start] if at else whole.slopes  # the first has every row
        order = whole.order[offset : offset + stop - start]
        block = Block(scores, weights, found, order, blocks[at, 1] - start)
        value += value_at(space.method, block, space, valued)
        for row in range(len(found) if at else 0):
            whole.slopes[np.uint64(start + row)] += found[row]
    return value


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


def first_orders(blocks: Ints) -> Unsigned:
    if len(blocks) == 1:
        return np.arange(blocks[0, 2], dtype=np.uint32)
    sizes = blocks[:, 2] - blocks[:, 0]
    return (np.arange(sizes.sum()) - np.repeat(blocks[:, 3], sizes)).astype(np.uint32)
