"""Metric learning, a row of pairs at a time: row i against the rows before it."""

from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.compiling import entry, inner, run_at, summing
from boundkit.engine.kernels.descent import ALL
from boundkit.engine.kernels.vectors import add, clear, dot, total
from boundkit.engine.plan import Flags, Ints
from boundkit.terms import Floats

_MOST_KEPT = 2**24  # distances that RCD keeps between steps; it computes the others afresh


class Metric(NamedTuple):
    """A model for `descend`. Matrices are features by rows."""

    loss: int  # compiled
    columns: Floats
    labels: Floats
    mapped: Floats  # W x
    pulls: Floats
    kept: Floats  # the distances of the first rows, one row after another
    distances: Floats
    terms: Floats

    def derive(
        self, weights: Floats, w: Floats, moved: int, change: float, k: int, slopes: Floats
    ) -> None:
        if moved == ALL:  # only RCD keeps distances, and it comes here only with w = 0
            clear(self.kept)
            _map(self, w)
        else:
            _move(self, moved, change)
        if k == ALL:
            _evaluate(self, weights, slopes, False)
            return
        first, second = self.columns[k // len(self.columns)], self.columns[k % len(self.columns)]
        slopes[k], offset = 0.0, 0
        for i in range(1, len(weights)):
            distances, offset = self.kept[offset : offset + i], offset + i
            if weights[i] == 0:
                continue
            if len(distances) < i:
                distances = self.distances[:i]
                _distances(self, distances)
            _terms(self, weights, distances, True)
            slopes[k] += _products(self.terms[:i], first, second)


def metric(loss: int, columns: Floats, labels: Floats, keeping: bool) -> Metric:
    rows = len(labels)
    kept = np.empty(min(rows * (rows - 1) // 2, _MOST_KEPT) * keeping)
    mapped, pulls = np.empty((2, *columns.shape))
    return Metric(loss, columns, labels, mapped, pulls, kept, *np.zeros((2, rows)))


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
def _move(model: Metric, k: int, change: float) -> None:
    first, second = model.columns[k // len(model.columns)], model.columns[k % len(model.columns)]
    add(change, second, model.mapped[k // len(model.columns)])
    i, offset = 1, 0
    while offset + i <= len(model.kept):
        _add_products(change, first, second, model.kept[offset : offset + i])
        i, offset = i + 1, offset + i


@inner
def _map(model: Metric, w: Floats) -> None:
    d = len(model.columns)
    for a in range(d):
        clear(model.mapped[a])
        for b in range(d):
            if w[a * d + b] != 0:
                add(w[a * d + b], model.columns[b], model.mapped[a])


@inner
def _distances(model: Metric, distances: Floats) -> None:
    clear(distances)
    for a in range(len(model.columns)):
        _add_products(1.0, model.columns[a], model.mapped[a], distances)


@inner
def _terms(model: Metric, weights: Floats, distances: Floats, slope: bool) -> None:
    """terms[j] = weight * weight * the pair's loss, or its derivative by the distance."""
    i, terms, labels = len(distances), model.terms, model.labels
    label, weight = labels[i], weights[i]
    for j in range(i):
        # An absent row gets the margin 0, as a user's loss may overflow elsewhere.
        terms[j] = (1.0 if labels[j] == label else -1.0) * (1 - distances[j]) * (weights[j] > 0)
    run_at(model.loss, terms[:i], slope)
    for j in range(i):
        terms[j] *= weights[j] * (-weight if slope and labels[j] == label else weight)


@summing
def _pull(terms: Floats, column: Floats) -> float:
    x, found = column[len(terms)], 0.0
    for j in range(len(terms)):
        found += terms[j] * (x - column[j])
    return found


@inner
def _evaluate(model: Metric, weights: Floats, gradient: Floats, valued: bool) -> float:
    """The sum over unordered pairs if `valued`, and its gradient if there is room for it."""
    columns, d, value = model.columns, len(model.columns), 0.0
    for a in range(d):
        clear(model.pulls[a])
    for i in range(1, len(weights)):
        if weights[i] == 0:
            continue
        distances, terms = model.distances[:i], model.terms[:i]
        _distances(model, distances)
        if valued:
            _terms(model, weights, distances, False)
            value += total(terms)
        if len(gradient) == 0:
            continue
        _terms(model, weights, distances, True)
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
            _map(model, models[at])
            values[at] = _evaluate(model, weights[which[at]], gradients[at], True)
