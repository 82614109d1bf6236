"""Problems whose loss depends on w through the scores X w: AUC, ranking and pointwise."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.blocks import EXAMPLE, Block, Space, each_block, first_orders
from boundkit.engine.kernels.compiling import address, addresses, entry, run_at, value_at
from boundkit.engine.kernels.descent import START, Step
from boundkit.engine.kernels.hinge import hinge_pairs, hinge_space, squared_hinge_pairs
from boundkit.engine.kernels.logistic import TooWide, logistic_pairs, logistic_space
from boundkit.engine.kernels.losses import Compiler
from boundkit.engine.kernels.panels import panel_pairs, panel_space
from boundkit.engine.kernels.square import square_pairs
from boundkit.engine.kernels.vectors import (
    Lines,
    Unsigned,
    add,
    aligned,
    clear,
    dot,
    line_add,
    line_dot,
)
from boundkit.engine.plan import Flags, Ints
from boundkit.problems.losses import HINGE, LOGISTIC, SQUARE, SQUARED_HINGE
from boundkit.problems.problem import Problem, Task
from boundkit.terms import Floats

_WORTH_PANELS = 1e9  # rows times steps: a run that takes about as long as they do to compile


class Pairing(NamedTuple):
    """A method, and the parts of its block that stay from call to call."""

    method: int  # its address
    space: Space
    order: Unsigned
    uppers: int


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
        if len(blocks) > 1:
            space = space._replace(blocks=blocks, spare=np.empty(rows))
            method, space = each_block, space._replace(method=address(method, *EXAMPLE))
        run(Pairing(address(method, *EXAMPLE), space, first_orders(blocks), int(blocks[0, 1])))

    if problem.task is Task.POINTWISE:
        blocks = np.array([[0, 0, rows, 0]])
        call(_each_point, Space(floats=aligned(1, rows), tables=labels, loss=loss()))
    elif problem.loss == SQUARE or labels[0] == labels[-1]:  # only it takes a side with no rows
        call(square_pairs, Space())
    elif problem.loss in (HINGE, SQUARED_HINGE):
        call(hinge_pairs if problem.loss == HINGE else squared_hinge_pairs, hinge_space(rows))
    elif problem.loss == LOGISTIC:
        if work < _WORTH_PANELS and panel_pairs not in addresses:
            with suppress(TooWide):
                call(logistic_pairs, logistic_space())
                return
        call(logistic_pairs, panel_space(rows))
    else:
        call(_each_pair, Space(floats=aligned(1, rows), loss=loss()))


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
    method, space, order, uppers = pairing
    for at in range(len(scores)):
        if not cancelled[0]:
            block = Block(scores[at], weights[which[at]], slopes[at], order, uppers)
            values[at] = value_at(method, block, space, True)


def scoring(pairing: Pairing, columns: Floats | Lines, rows: int) -> "Scoring | SparseScoring":
    """A model for `descend`, which keeps the scores up to date."""
    scratch = aligned(2, rows)[:, :rows]
    if isinstance(columns, Lines):
        return SparseScoring(pairing, columns, *scratch)
    return Scoring(pairing, columns, *scratch)


class Scoring(NamedTuple):
    pairing: Pairing
    columns: Floats
    scores: Floats
    slopes: Floats

    def derive(self, weights: Floats, w: Floats, step: Step, slopes: Floats) -> None:
        (method, space, order, uppers), columns, scores, by_score = self
        moved, change, k, width = step
        if moved == START or width > 1:
            clear(scores)
        for j in range(moved, moved if moved == START else moved + width):
            add(w[j] if width > 1 else change, columns[j], scores)
        value_at(method, Block(scores, weights, by_score, order, uppers), space, False)
        for j in range(k, k + width):
            slopes[j] = dot(columns[j], by_score)


class SparseScoring(NamedTuple):
    """The same, kept apart so that a first call on dense data does not compile it."""

    pairing: Pairing
    columns: Lines
    scores: Floats
    slopes: Floats

    def derive(self, weights: Floats, w: Floats, step: Step, slopes: Floats) -> None:
        (method, space, order, uppers), columns, scores, by_score = self
        moved, change, k, width = step
        if moved == START or width > 1:
            clear(scores)
        for j in range(moved, moved if moved == START else moved + width):
            line_add(columns, j, w[j] if width > 1 else change, scores)
        value_at(method, Block(scores, weights, by_score, order, uppers), space, False)
        for j in range(k, k + width):
            slopes[j] = line_dot(columns, j, by_score)
