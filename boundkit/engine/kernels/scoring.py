"""Problems whose loss depends on w through the scores X w: AUC, ranking and pointwise."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.blocks import EXAMPLE, NO_SPACE, Block, Space, first_orders
from boundkit.engine.kernels.compiling import address, addresses, entry, inner, run_at, value_at
from boundkit.engine.kernels.descent import ALL, span
from boundkit.engine.kernels.hinge import hinge_pairs, hinge_space, squared_hinge_pairs
from boundkit.engine.kernels.logistic import TooWide, logistic_pairs, logistic_space
from boundkit.engine.kernels.losses import Compiler
from boundkit.engine.kernels.panels import panel_pairs, panel_space
from boundkit.engine.kernels.square import square_pairs
from boundkit.engine.kernels.vectors import Lines, Unsigned, aligned, clear, dot, line_add, line_dot
from boundkit.engine.plan import Flags, Ints
from boundkit.problems.losses import HINGE, LOGISTIC, SQUARE, SQUARED_HINGE
from boundkit.problems.problem import Problem, Task
from boundkit.terms import Floats

_WORTH_PANELS = 1e9  # rows times steps: a run that takes about as long as they do to compile


class Pairing(NamedTuple):
    """A method, and the blocks that it goes through."""

    method: int  # its address
    space: Space
    blocks: Ints
    orders: Unsigned
    slopes: Floats  # scratch, for the blocks after the first


def with_pairing(
    run: Callable[[Pairing], None],
    work: float,
    problem: Problem,
    loss: Compiler,
    labels: Floats,
    blocks: Ints,
) -> None:
    """Call `run` with a fresh pairing for rows with these falling labels.

    Few runs need the logistic loss's panels, so the first short one that does is run again.
    """
    rows = len(labels)

    def call(method: Callable[[Block, Space, bool], float], space: Space) -> None:
        run(Pairing(address(method, *EXAMPLE), space, blocks, first_orders(blocks), np.empty(rows)))

    if problem.task is Task.POINTWISE:
        blocks = np.array([[0, 0, rows, 0]])
        call(_each_point, NO_SPACE._replace(floats=aligned(1, rows), tables=labels, loss=loss()))
    elif problem.loss == SQUARE or labels[0] == labels[-1]:  # only it takes a side with no rows
        call(square_pairs, NO_SPACE)
    elif problem.loss in (HINGE, SQUARED_HINGE):
        call(hinge_pairs if problem.loss == HINGE else squared_hinge_pairs, hinge_space(rows))
    elif problem.loss == LOGISTIC:
        if work < _WORTH_PANELS and panel_pairs not in addresses:
            with suppress(TooWide):
                call(logistic_pairs, logistic_space())
                return
        call(logistic_pairs, panel_space(rows))
    else:
        call(_each_pair, NO_SPACE._replace(floats=aligned(1, rows), loss=loss()))


def _each_pair(block: Block, space: Space, valued: bool) -> float:
    """Any loss, in O(n^2) time and O(n) memory."""
    uppers, value = block.uppers, 0.0
    scores, weights, slopes = block.scores[uppers:], block.weights[uppers:], block.slopes[uppers:]
    terms = space.floats[0][: len(scores)]
    clear(block.slopes)
    for row in range(uppers):
        score, weight = block.scores[row], block.weights[row]
        for turn in range((weight > 0) * (1 + valued)):
            for at in range(len(terms)):
                # An absent row gets the margin 0, as a user's loss may overflow elsewhere.
                terms[at] = (score - scores[at]) * (weights[at] > 0)
            run_at(space.loss, terms, turn == 0)
            found = weight * dot(terms, weights)
            if turn:
                value += found
                continue
            block.slopes[row] = found
            for at in range(len(terms)):
                slopes[at] -= weight * weights[at] * terms[at]
    return value


def _each_point(block: Block, space: Space, valued: bool) -> float:
    """The pointwise task: the sum of weight * phi(y * score)."""
    terms, labels = space.floats[0][: len(block.scores)], space.tables
    for turn in range(1 + valued):
        for at in range(len(terms)):
            terms[at] = labels[at] * block.scores[at] * (block.weights[at] > 0)
        run_at(space.loss, terms, turn == 0)
        for at in range(len(terms) if turn == 0 else 0):
            block.slopes[at] = labels[at] * block.weights[at] * terms[at]
    return dot(terms, block.weights) if valued else 0.0


@inner
def _pair(
    pairing: Pairing, scores: Floats, weights: Floats, slopes: Floats, valued: np.bool_
) -> float:
    """`valued` is a NumPy boolean, as numba compiles again for each literal."""
    value, blocks = 0.0, pairing.blocks
    for at in range(len(blocks)):
        start, stop, offset = blocks[at, 0], blocks[at, 2], blocks[at, 3]
        order = pairing.orders[offset : offset + stop - start]
        found = pairing.slopes[: stop - start] if at else slopes  # the first block has every row
        block = Block(scores[start:stop], weights[start:stop], found, order, blocks[at, 1] - start)
        value += value_at(pairing.method, block, pairing.space, valued)
        for row in range(len(found) if at else 0):
            slopes[np.uint64(start + row)] += found[row]
    return value


@entry
def pair_all(
    pairing: Pairing,
    scores: Floats,
    weights: Floats,
    which: Ints,
    values: Floats,
    slopes: Floats,
    cancelled: Flags,
) -> None:
    for at in range(len(scores)):
        if not cancelled[0]:
            values[at] = _pair(pairing, scores[at], weights[which[at]], slopes[at], np.True_)


class Scoring(NamedTuple):
    """A model for `descend`, which keeps the scores up to date."""

    pairing: Pairing
    columns: Lines
    scores: Floats
    slopes: Floats

    def derive(
        self, weights: Floats, w: Floats, moved: int, change: float, k: int, slopes: Floats
    ) -> None:
        if moved == ALL:
            clear(self.scores)
        for j in span(moved, w):
            factor = w[j] if moved == ALL else change
            if factor != 0:
                line_add(self.columns, j, factor, self.scores)
        _pair(self.pairing, self.scores, weights, self.slopes, np.False_)
        for j in span(k, w):
            slopes[j] = line_dot(self.columns, j, self.slopes)
