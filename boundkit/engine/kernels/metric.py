"""Metric learning, a row of pairs at a time: row i against the rows before it."""

from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.compiling import entry, inline, inner
from boundkit.engine.kernels.curves import Curve, apply
from boundkit.engine.kernels.lanes import WIDTH, Lanes, fma, load, signs, spread, store, total
from boundkit.engine.kernels.vectors import add, dot, fill
from boundkit.engine.plan import Flags, Ints
from boundkit.terms import Floats

_MOST_KEPT = 2**24  # distances that RCD keeps between steps; it computes the others afresh


class Metric(NamedTuple):
    """A model for `descend`. Matrices are features by rows."""

    curve: Curve
    columns: Floats
    labels: Floats
    mapped: Floats  # W x
    pulls: Floats
    kept: Floats  # the distances of the first rows, one row after another
    distances: Floats
    terms: Floats

    def restart(self) -> None:
        fill(self.kept, 0.0)
        for a in range(len(self.mapped)):
            fill(self.mapped[a], 0.0)

    def partial(self, masses: Floats, w: Floats, k: int) -> float:
        first, second = self.columns[k // len(self.columns)], self.columns[k % len(self.columns)]
        sums, offset = spread(0.0), 0
        for i in range(1, len(masses)):
            distances, offset = self.kept[offset : offset + i], offset + i
            if masses[i] == 0:
                continue
            if len(distances) < i:
                distances = self.distances[:i]
                _distances(self, i, distances)
            _weigh(self, masses, i, distances, True)
            for at in range(0, i, WIDTH):
                sums = fma(load(self.terms, at, i), _products(first, second, i, at), sums)
        return float(total(sums))

    def move(self, k: int, change: float) -> None:
        first, second = self.columns[k // len(self.columns)], self.columns[k % len(self.columns)]
        add(change, second, self.mapped[k // len(self.columns)])
        i, offset = 1, 0
        while offset + i <= len(self.kept):
            distances = self.kept[offset : offset + i]
            for at in range(0, i, WIDTH):
                moved = fma(change, _products(first, second, i, at), load(distances, at, i))
                store(distances, at, i, moved)
            i, offset = i + 1, offset + i

    def gradient(self, masses: Floats, w: Floats, gradient: Floats) -> None:
        _evaluate(self, masses, w, gradient, False)


def metric(curve: Curve, columns: Floats, labels: Floats, keeping: bool) -> Metric:
    rows = len(labels)
    kept = np.empty(min(rows * (rows - 1) // 2, _MOST_KEPT) * keeping)
    mapped, pulls = np.empty((2, *columns.shape))
    return Metric(curve, columns, labels, mapped, pulls, kept, *np.zeros((2, rows + WIDTH)))


@inline
def _products(first: Floats, second: Floats, i: int, at: int) -> Lanes:
    return (first[i] - load(first, at, i)) * (second[i] - load(second, at, i))


@inner
def _distances(model: Metric, i: int, distances: Floats) -> None:
    for at in range(0, i, WIDTH):
        sums = spread(0.0)
        for a in range(len(model.columns)):
            sums += _products(model.columns[a], model.mapped[a], i, at)
        store(distances, at, i, sums)


@inline
def _weigh(model: Metric, masses: Floats, i: int, distances: Floats, slope: bool) -> None:
    """terms[j] = mass * mass * the pair's loss, or its derivative by the distance."""
    terms, labels, padded = model.terms, model.labels, -(-i // WIDTH) * WIDTH
    for at in range(0, i, WIDTH):
        # An absent row gets the margin 0, as a user's loss may overflow elsewhere.
        present = 0.5 - 0.5 * signs(load(masses, at, i), 0.0)
        tau = signs(load(labels, at, i), labels[i])
        store(terms, at, padded, present * tau * (1.0 - load(distances, at, i)))
    apply(model.curve, terms[:padded], slope)
    for at in range(0, i, WIDTH):
        factors = signs(load(labels, at, i), labels[i]) * -masses[i] if slope else spread(masses[i])
        store(terms, at, padded, load(terms, at, padded) * load(masses, at, i) * factors)


@inner
def _evaluate(model: Metric, masses: Floats, w: Floats, gradient: Floats, valued: bool) -> float:
    """The sum over unordered pairs if `valued`, and its gradient if there is room for it."""
    columns, pulls, d, value = model.columns, model.pulls, len(model.columns), spread(0.0)
    for a in range(d):
        fill(model.mapped[a], 0.0)
        fill(pulls[a], 0.0)
        for b in range(d):
            add(w[a * d + b], columns[b], model.mapped[a])
    for i in range(1, len(masses)):
        if masses[i] == 0:
            continue
        _distances(model, i, model.distances)
        if valued:
            _weigh(model, masses, i, model.distances, False)
            for at in range(0, i, WIDTH):
                value += load(model.terms, at, i)
        if len(gradient) == 0:
            continue
        _weigh(model, masses, i, model.distances, True)
        for a in range(d):
            sums = spread(0.0)
            for at in range(0, i, WIDTH):
                pull = load(model.terms, at, i) * (columns[a, i] - load(columns[a], at, i))
                store(pulls[a], at, i, load(pulls[a], at, i) - pull)
                sums += pull
            pulls[a, i] += total(sums)
    for k in range(len(gradient)):
        gradient[k] = dot(pulls[k // d], columns[k % d])
    return float(total(value))


@entry
def evaluate_all(
    model: Metric,
    models: Floats,
    masses: Floats,
    which: Ints,
    values: Floats,
    gradients: Floats,
    cancelled: Flags,
) -> None:
    for at in range(len(models)):
        if not cancelled[0]:
            values[at] = _evaluate(model, masses[which[at]], models[at], gradients[at], True)
