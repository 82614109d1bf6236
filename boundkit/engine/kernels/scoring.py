"""Problems whose loss depends on w through the scores X w: AUC, ranking and pointwise."""

from typing import Any, NamedTuple

import numpy as np

from boundkit.engine.kernels.blocks import Block, first_orders
from boundkit.engine.kernels.compiling import address, call_at, entry, inline
from boundkit.engine.kernels.curves import Curve, apply
from boundkit.engine.kernels.hinge import hinge
from boundkit.engine.kernels.logistic import logistic
from boundkit.engine.kernels.sorting import Order
from boundkit.engine.kernels.square import Square
from boundkit.engine.kernels.vectors import Lines, add, dot, fill, line_add, line_dot
from boundkit.engine.plan import Flags, Ints
from boundkit.problems.losses import HINGE, LOGISTIC, SQUARE, SQUARED_HINGE
from boundkit.problems.problem import Problem, Task
from boundkit.terms import Floats

_addresses: dict[type, int] = {}


class EachPair(NamedTuple):
    """Any loss, in O(n^2) time and O(n) memory."""

    curve: Curve
    margins: Floats

    def pairs(self, block: Block, valued: bool) -> float:
        uppers, value = block.uppers, 0.0
        scores, masses = block.scores[uppers:], block.masses[uppers:]
        terms = self.margins[: len(scores)]
        if not block.adding:
            fill(block.slopes, 0.0)
        for row in range(uppers):
            mass = block.masses[row]
            for turn in range((mass > 0) * (1 + valued)):
                for at in range(len(terms)):
                    # An absent row gets the margin 0, as a user's loss may overflow elsewhere.
                    terms[at] = block.scores[row] - scores[at] if masses[at] > 0 else 0.0
                apply(self.curve, terms, turn == 0)
                if turn:
                    value += mass * dot(terms, masses)
                    continue
                block.slopes[row] += mass * dot(terms, masses)
                for at in range(len(terms)):
                    terms[at] *= masses[at]
                add(-mass, terms, block.slopes[uppers:])
        return value


class EachPoint(NamedTuple):
    """The pointwise task: the sum of mass * phi(y * score), the upper rows having y = 1."""

    curve: Curve
    signs: Floats
    margins: Floats

    def pairs(self, block: Block, valued: bool) -> float:
        terms = self.margins
        for turn in range(1 + valued):
            for at in range(len(terms)):
                terms[at] = self.signs[at] * block.scores[at] if block.masses[at] > 0 else 0.0
            apply(self.curve, terms, turn == 0)
            for at in range(len(terms) if turn == 0 else 0):
                block.slopes[at] = self.signs[at] * block.masses[at] * terms[at]
        return dot(terms, block.masses) if valued else 0.0


class Sweep(NamedTuple):
    """A method, and the blocks that it goes through."""

    method: Any
    pairs: int  # the address of its compiled `pairs`
    blocks: Ints
    orders: Order


def sweep_of(problem: Problem, curve: Curve, labels: Floats, blocks: Ints) -> Sweep:
    """Fresh scratch space for rows with these falling labels."""
    rows, loss = len(labels), problem.loss
    chosen: Any
    if problem.task is Task.POINTWISE:
        chosen, blocks = EachPoint(curve, labels, np.empty(rows)), np.array([[0, 0, rows, 0]])
    elif labels[0] == labels[-1]:  # no pair counts, and the other methods need two sides
        chosen = Square()
    elif loss == LOGISTIC:
        chosen = logistic(rows)
    elif loss in (HINGE, SQUARED_HINGE):
        chosen = hinge(loss == SQUARED_HINGE, rows)
    else:
        chosen = Square() if loss == SQUARE else EachPair(curve, np.empty(rows))
    orders, kind = first_orders(blocks), type(chosen)
    if kind not in _addresses:
        example = Block(np.empty(0), np.empty(0), np.empty(0), orders, 0, False)
        _addresses[kind] = address(kind.pairs, chosen, example, False)
    return Sweep(chosen, _addresses[kind], blocks, orders)


@inline
def _sweep(sweep: Sweep, scores: Floats, masses: Floats, slopes: Floats, valued: bool) -> float:
    value = 0.0
    for at in range(len(sweep.blocks)):
        start, stop, offset = sweep.blocks[at, 0], sweep.blocks[at, 2], sweep.blocks[at, 3]
        rows, order = slice(start, stop), sweep.orders[offset : offset + stop - start]
        uppers = sweep.blocks[at, 1] - start
        block = Block(scores[rows], masses[rows], slopes[rows], order, uppers, at > 0)
        value += call_at(sweep.pairs, sweep.method, block, valued)
    return value


@entry
def sweep_all(
    sweep: Sweep,
    scores: Floats,
    masses: Floats,
    which: Ints,
    values: Floats,
    slopes: Floats,
    cancelled: Flags,
) -> None:
    for at in range(len(scores)):
        if not cancelled[0]:
            values[at] = _sweep(sweep, scores[at], masses[which[at]], slopes[at], True)


class Scoring(NamedTuple):
    """A model for `descend`, which keeps the scores up to date."""

    sweep: Sweep
    columns: Lines
    scores: Floats
    slopes: Floats

    def restart(self) -> None:
        fill(self.scores, 0.0)

    def partial(self, masses: Floats, w: Floats, k: int) -> float:
        _sweep(self.sweep, self.scores, masses, self.slopes, False)
        return line_dot(self.columns, k, self.slopes)

    def move(self, k: int, change: float) -> None:
        line_add(self.columns, k, change, self.scores)

    def gradient(self, masses: Floats, w: Floats, gradient: Floats) -> None:
        fill(self.scores, 0.0)
        for k in range(len(w)):
            line_add(self.columns, k, w[k], self.scores)
        _sweep(self.sweep, self.scores, masses, self.slopes, False)
        for k in range(len(w)):
            gradient[k] = line_dot(self.columns, k, self.slopes)
