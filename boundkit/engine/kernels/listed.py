"""A table of few rows, with its pairs listed: each has the margin offset + direction . w.

On so few rows, a pass over one flat array is quicker than a sort or a series. It goes over only
the pairs that the sample has.
"""

from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.compiling import entry, inner, run_at
from boundkit.engine.kernels.descent import START, Step
from boundkit.engine.kernels.vectors import add, aligned, dot, total
from boundkit.engine.plan import Flags, Ints
from boundkit.problems.losses import HINGE
from boundkit.problems.problem import Problem, Task
from boundkit.terms import Floats

_LANES = 16  # the pairs are padded to a multiple of this, so that no loop has a scalar remainder
_OFFSETS, _WEIGHTS, _MARGINS, _TERMS = range(-4, 0)  # the rows after the directions
_ROUNDING = 2.0**-51


class Listed(NamedTuple):
    """A model for `descend`. Matrices have a column for each pair."""

    loss: int  # compiled
    nudge: float  # added to a margin before its slope is taken
    ends: Ints  # the two rows of each pair
    table: Floats  # the directions, and then the offsets
    kept: Floats  # the same of the sample's pairs; then their weights, margins and terms
    size: Ints  # one number: how many are kept, with the padding

    def derive(self, weights: Floats, w: Floats, step: Step, slopes: Floats) -> None:
        moved, change, k, width = step
        kept = self.kept
        if moved == START:
            self.size[0] = _keep(self.ends, self.table, weights, kept)
        terms = kept[_TERMS][: self.size[0]]
        if moved == START or width > 1:
            _margins(kept, len(terms), w)
        else:
            add(change, kept[moved][: len(terms)], kept[_MARGINS])
        _terms(self.loss, kept, self.nudge, np.True_, terms)
        for j in range(k, k + width):
            slopes[j] = dot(terms, kept[j])


def list_pairs(task: Task, X: Floats, labels: Floats) -> tuple[Ints, Floats]:
    """The `ends` and `table` of AUC, ranking or a metric, for rows with these falling labels."""
    ends = np.array(np.triu_indices(len(labels), 1))
    unlike, differences = labels[ends[0]] > labels[ends[1]], (X[ends[0]] - X[ends[1]]).T
    if task is Task.METRIC:
        squares = (differences[:, None] * differences).reshape(X.shape[1] ** 2, -1)
        table = np.vstack([-squares, np.ones(len(unlike))]) * np.where(unlike, -1, 1)
    else:
        ends, table = ends[:, unlike], np.vstack([differences, np.zeros(len(unlike))])[:, unlike]
    return np.ascontiguousarray(ends), np.ascontiguousarray(table)


def listed(problem: Problem, loss: int, ends: Ints, table: Floats) -> Listed:
    # As in `hinge`, a difference of scores within rounding of 1 is at the kink.
    nudge = _ROUNDING * (problem.loss == HINGE and problem.task is not Task.METRIC)
    kept = aligned(len(table) + 3, table.shape[1] + _LANES)
    return Listed(loss, nudge, ends, table, kept, np.zeros(1, np.int64))


@inner
def _keep(ends: Ints, table: Floats, weights: Floats, kept: Floats) -> int:
    """Copy the pairs that have weight, and return how many there are with the padding."""
    count = 0
    for pair in range(ends.shape[1]):
        weight = weights[ends[0, pair]] * weights[ends[1, pair]]
        if weight > 0:
            for j in range(len(table)):
                kept[j, count] = table[j, pair]
            kept[_WEIGHTS, count] = weight
            count += 1
    while count % _LANES:
        for j in range(len(kept)):
            kept[j, count] = 0.0
        count += 1
    return count


@inner
def _margins(kept: Floats, size: int, w: Floats) -> None:
    offsets, margins = kept[_OFFSETS], kept[_MARGINS]
    for at in range(size):
        margins[at] = offsets[at]
    for j in range(len(w)):
        add(w[j], kept[j][:size], margins)


@inner
def _terms(loss: int, kept: Floats, nudge: float, slope: np.bool_, terms: Floats) -> None:
    """Each pair's weight times its loss, or times the loss's slope."""
    weights, margins = kept[_WEIGHTS], kept[_MARGINS]
    for at in range(len(terms)):
        terms[at] = margins[at] + nudge
    run_at(loss, terms, slope)
    for at in range(len(terms)):
        terms[at] *= weights[at]


@entry
def evaluate_listed(
    model: Listed,
    models: Floats,
    weights: Floats,
    which: Ints,
    values: Floats,
    gradients: Floats,
    cancelled: Flags,
) -> None:
    loss, nudge, ends, table, kept, size = model
    for at in range(len(models)):
        if cancelled[0]:
            return
        if at == 0 or which[at] != which[at - 1]:
            size[0] = _keep(ends, table, weights[which[at]], kept)
        terms = kept[_TERMS][: size[0]]
        _margins(kept, len(terms), models[at])
        _terms(loss, kept, 0.0, np.False_, terms)
        values[at] = total(terms)
        if gradients.shape[1]:
            _terms(loss, kept, nudge, np.True_, terms)
            for j in range(gradients.shape[1]):
                gradients[at, j] = dot(terms, kept[j])
