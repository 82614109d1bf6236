"""Metric learning, a row of pairs at a time: row i against the rows before it."""

from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.compiling import address, entry, inner, run_at, summing, value_at
from boundkit.engine.kernels.descent import START, Step
from boundkit.engine.kernels.vectors import add, clear, dot, total
from boundkit.engine.plan import Flags, Ints
from boundkit.terms import Floats

_MOST_KEPT = 2**24  # distances that RCD keeps between steps; it computes the others afresh


class Metric(NamedTuple):
    """A model for `descend`. Matrices are features by rows."""

    loss: int  # compiled
    evaluate: int  # the address of `_evaluate`
    columns: Floats
    labels: Floats
    mapped: Floats  # W x
    pulls: Floats
    kept: Floats  # the distances of the first rows, one row after another
    distances: Floats
    terms: Floats

    def derive(self, weights: Floats, w: Floats, step: Step, slopes: Floats) -> None:
        moved, change, k, width = step
        if width > 1:
            value_at(self.evaluate, self, weights, w, slopes, False)
            return
        columns, mapped, kept, d = self.columns, self.mapped, self.kept, len(self.columns)
        if moved == START:
            clear(kept)
            for a in range(d):
                clear(mapped[a])
        else:
            add(change, columns[moved % d], mapped[moved // d])
            _move(kept, change, columns[moved // d], columns[moved % d])
        first, second, slopes[k], offset = columns[k // d], columns[k % d], 0.0, 0
        for i in range(1, len(weights)):
            distances, offset = kept[offset : offset + i], offset + i
            if weights[i] == 0:
                continue
            if len(distances) < i:
                distances = self.distances[:i]
                _distances(columns, mapped, distances)
            terms = self.terms[:i]
            _terms(self.loss, self.labels, weights, distances, np.True_, terms)
            slopes[k] += _products(terms, first, second)


def metric(loss: int, columns: Floats, labels: Floats, keeping: bool) -> Metric:
    rows = len(labels)
    kept = np.empty(min(rows * (rows - 1) // 2, _MOST_KEPT) * keeping)
    mapped, pulls = np.empty((2, *columns.shape))
    model = Metric(loss, 0, columns, labels, mapped, pulls, kept, *np.zeros((2, rows)))
    return model._replace(evaluate=address(_evaluate, model, kept, kept, kept, True))


@summing
def _products(terms: Floats, first: Floats, second: Floats) -> float:
    """Below, an array with an entry for each earlier row tells i by its length."""
    x, z, found = first[len(terms)], second[len(terms)], 0.0
    for j in range(len(terms)):
        found += terms[j] * ((x - first[j]) * (z - second[j]))
    return found


@inner
def _add_products(factor: float, first: Floats, second: Floats, distances: Floats) -> None:
    x, z = first[len(distances)], second[len(distances)]
    for j in range(len(distances)):
        distances[j] += factor * ((x - first[j]) * (z - second[j]))


@inner
def _move(kept: Floats, change: float, first: Floats, second: Floats) -> None:
    i, offset = 1, 0
    while offset + i <= len(kept):
        _add_products(change, first, second, kept[offset : offset + i])
        i, offset = i + 1, offset + i


@inner
def _distances(columns: Floats, mapped: Floats, distances: Floats) -> None:
    clear(distances)
    for a in range(len(columns)):
        _add_products(1.0, columns[a], mapped[a], distances)


@inner
def _terms(
    loss: int, labels: Floats, weights: Floats, distances: Floats, slope: np.bool_, terms: Floats
) -> None:
    """terms[j] = weight * weight * the pair's loss, or its derivative by the distance.

    `slope` is a NumPy boolean, as numba compiles again for each literal.
    """
    label, weight = labels[len(terms)], weights[len(terms)]
    for j in range(len(terms)):
        # An absent row gets the margin 0, as a user's loss may overflow elsewhere.
        terms[j] = (1.0 if labels[j] == label else -1.0) * (1 - distances[j]) * (weights[j] > 0)
    run_at(loss, terms, slope)
    for j in range(len(terms)):
        terms[j] *= weights[j] * (-weight if slope and labels[j] == label else weight)


@summing
def _pull(terms: Floats, column: Floats) -> float:
    x, found = column[len(terms)], 0.0
    for j in range(len(terms)):
        found += terms[j] * (x - column[j])
    return found


def _evaluate(model: Metric, weights: Floats, w: Floats, gradient: Floats, valued: bool) -> float:
    """The sum over unordered pairs if `valued`, and its gradient if there is room for it."""
    columns, mapped, d, value = model.columns, model.mapped, len(model.columns), 0.0
    for a in range(d):
        clear(model.pulls[a])
        clear(mapped[a])
        for b in range(d):
            if w[a * d + b] != 0:
                add(w[a * d + b], columns[b], mapped[a])
    for i in range(1, len(weights)):
        if weights[i] == 0:
            continue
        distances, terms = model.distances[:i], model.terms[:i]
        _distances(columns, mapped, distances)
        if valued:
            _terms(model.loss, model.labels, weights, distances, np.False_, terms)
            value += total(terms)
        if len(gradient) == 0:
            continue
        _terms(model.loss, model.labels, weights, distances, np.True_, terms)
        for a in range(d):
            column, pulls, x = columns[a], model.pulls[a], columns[a, i]
            pulls[i] += _pull(terms, column)
            for j in range(i):
                pulls[j] -= terms[j] * (x - column[j])
    for k in range(len(gradient)):
        gradient[k] = dot(model.pulls[k // d], columns[k % d])
    return value


@entry
def evaluate_all(
    model: Metric,
    models: Floats,
    weights: Floats,
    which: Ints,
    values: Floats,
    gradients: Floats,
    cancelled: Flags,
) -> None:
    for at in range(len(models)):
        if not cancelled[0]:
            sample = weights[which[at]]
            values[at] = value_at(model.evaluate, model, sample, models[at], gradients[at], True)
