"""Sums over the pairs of a group of rows, with what each row adds to the gradient.

Row i adds S_i, the sum of the gradients of its pairs. If the loss depends on scores,
S_i = sum_j C_ij (x_i - x_j), where C_ij = -C_ji is the pair's derivative by the score of row i.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy import sparse

from boundkit.engine.plan import Ints
from boundkit.problems.losses import HINGE, LOGISTIC, SQUARE, SQUARED_HINGE, Loss
from boundkit.problems.rows import Matrix, dense
from boundkit.terms import Floats

FEW_GRADES = 32
_CHUNK = 2**16  # pairs
_MOST_HELD = 2**23  # numbers in a product C X
_POWERS = {HINGE: 1, SQUARED_HINGE: 2}  # of max(1 - t, 0)

Product = Callable[[Floats], Floats]  # V -> C V


class Sums(NamedTuple):
    """Each unordered pair counts once."""

    value: float
    gradient: Floats
    squares: float  # the sum of |S_i|^2


def scoring(loss: Loss, X: Matrix, norms: Floats, grades: Floats, w: Floats, nodes: int) -> Sums:
    """`norms` are the rows' squared norms, and `grades` number their labels from 0."""
    scores, few = X @ w, grades.max() < FEW_GRADES
    if few and loss in (LOGISTIC, SQUARE) and (panels := _panels(scores, grades, nodes)):
        return _interpolated(loss, X, norms, *panels)
    method, ones = _sorted if few and loss in _POWERS else _each_pair, np.ones(len(scores))
    value, product = method(loss, scores, grades, ones)
    slopes = product(ones[:, None])[:, 0]
    squares = float(slopes**2 @ norms)
    for V in map(dense, _columns(X, len(scores))):
        pulls = product(V)
        squares += float(np.vdot(pulls - 2 * slopes[:, None] * V, pulls))
    return Sums(value, slopes @ X, squares)


def _interpolated(
    loss: Loss, X: Matrix, norms: Floats, spread: Matrix, scores: Floats, grades: Floats
) -> Sums:
    """C is spread' K spread, where K is the C of the nodes."""
    fractions = spread.data.reshape(len(norms), -1)
    nodes = fractions.shape[1]
    overlaps = (spread @ fractions).reshape(-1, nodes, nodes)  # the blocks of spread spread'
    weights = overlaps.sum(axis=2).ravel()  # as a row's fractions sum to 1
    value, product = _each_pair(loss, scores, grades, weights)
    slopes = product(weights[:, None])[:, 0] @ spread
    parts = (fractions * slopes[:, None]).ravel(), spread.indices, spread.indptr
    sloped, squares = sparse.csc_array(parts, spread.shape), float(slopes**2 @ norms)
    if sparse.issparse(X):  # or scipy would convert X
        spread, sloped = spread.tocsr(), sloped.tocsr()
    for V in _columns(X, len(scores)):
        pulls = product(dense(spread @ V))
        both = overlaps @ pulls.reshape(len(overlaps), nodes, -1)
        squares += float(np.vdot(both, pulls) - 2 * np.vdot(dense(sloped @ V), pulls))
    return Sums(value, slopes @ X, squares)


def stacks(groups: list[Ints]) -> Iterator[Ints]:
    """The rows of groups, for `metric`: those of one size together, a chunk of pairs at a time."""
    for size, alike in groupby(sorted(groups, key=len), len):
        stack = np.array(list(alike))
        yield from (stack[part] for part in _slices(len(stack), _CHUNK // 2 // size**2))


def metric(loss: Loss, X: Floats, labels: Floats, w: Floats) -> Sums:
    """Over a stack of groups: X is groups by rows by features, and centred in each group.

    Here S_i = sum_j C_ij (x_i - x_j)(x_i - x_j)', where C_ij = C_ji is the pair's derivative by its
    distance. With the Laplacian L = diag(C 1) - C and the pull p_i = (L X)_i, that is
    x_i p_i' + p_i x_i' - sum_j L_ij x_j x_j', whose norm needs only inner products of rows.
    """
    _, size, d = X.shape
    W, own, (above, places) = w.reshape(d, d), np.arange(size), _triangle(size)
    crossed = X @ (W + W.T) @ X.mT
    lengths = crossed[:, own, own] / 2
    distances, alike = (
        square.reshape(len(X), -1).take(above, axis=1)
        for square in (
            lengths[..., None] + lengths[:, None] - crossed,
            labels[..., None] == labels[:, None],
        )
    )
    tau = 2.0 * alike - 1
    margins = tau * (1 - distances)
    laplacian = (tau * loss.slopes(margins)).take(places, axis=1)
    laplacian[:, own, own] = 0
    laplacian[:, own, own] = -laplacian.sum(axis=2)
    pulls, inner = laplacian @ X, X @ X.mT
    outer = np.sum(inner[:, own, own] * np.vecdot(pulls, pulls) + np.vecdot(X, pulls) ** 2)
    mixed = np.vdot(laplacian * inner, pulls @ X.mT)
    squares = 2 * outer - 4 * mixed + np.vdot(laplacian @ inner**2, laplacian)
    gradient = X.reshape(-1, d).T @ pulls.reshape(-1, d)
    return Sums(float(loss.values(margins).sum()), gradient.ravel(), float(squares))


@lru_cache(16)
def _triangle(size: int) -> tuple[Ints, Ints]:
    """The flat indices above a square's diagonal; and each entry's, or its mirror's, among them."""
    (i, j), places = np.triu_indices(size, 1), np.zeros((size, size), np.int64)
    places[i, j] = places[j, i] = np.arange(len(i))
    return i * size + j, places


def _slices(count: int, size: int) -> Iterator[slice]:
    return (slice(start, start + max(size, 1)) for start in range(0, count, max(size, 1)))


def _columns(X: Matrix, height: int) -> Iterator[Matrix]:
    """X in pieces so narrow that a dense matrix of this height is small."""
    if height * X.shape[1] <= _MOST_HELD:
        return iter([X])
    return (X[:, part] for part in _slices(X.shape[1], _MOST_HELD // height))


def _panels(scores: Floats, grades: Floats, nodes: int) -> tuple[Matrix, Floats, Floats] | None:
    """Stand-ins for the rows, if there are fewer of them: `spread` (nodes by rows), scores, grades.

    Each row is spread over the Chebyshev nodes of its panel, a stretch of scores of length 2, by
    the weights of polynomial interpolation. The logistic loss is analytic within pi of the real
    line, so each node divides the error by about 6.
    """
    panels = np.rint(scores / 2)
    if not abs(panels).max() < 2**40:
        return None
    keys = (panels * FEW_GRADES + grades).astype(np.int64)
    occupied = np.unique(keys)
    if len(occupied) * nodes >= len(scores):
        return None
    places, inverse = _interpolation(nodes)
    powers, offsets = np.ones((nodes, len(scores))), scores - 2 * panels
    for power in range(1, nodes):
        np.multiply(powers[power - 1], offsets, out=powers[power])
    indices = (np.searchsorted(occupied, keys) * nodes)[:, None] + np.arange(nodes)
    parts = (powers.T @ inverse).ravel(), indices.ravel(), np.arange(len(scores) + 1) * nodes
    centres, labels = np.divmod(occupied, FEW_GRADES)
    return (
        sparse.csc_array(parts, shape=(len(occupied) * nodes, len(scores))),
        (2 * centres[:, None] + places).ravel(),
        np.repeat(labels, nodes).astype(np.float64),
    )


@cache
def _interpolation(nodes: int) -> tuple[Floats, Floats]:
    places = np.cos(np.pi * (np.arange(nodes) + 0.5) / nodes)
    return places, np.linalg.inv(np.vander(places, increasing=True))


def _each_pair(
    loss: Loss, scores: Floats, grades: Floats, weights: Floats
) -> tuple[float, Product]:
    def blocks(function: Product) -> Iterator[tuple[slice, Floats]]:
        """The function of each margin whose first row is the higher, and 0 for other pairs."""
        for rows in _slices(len(scores), _CHUNK // len(scores)):
            higher = grades[rows, None] > grades
            block = np.zeros(higher.shape)
            block[higher] = function((scores[rows, None] - scores)[higher])
            yield rows, block

    kept = list(blocks(loss.slopes)) if len(scores) ** 2 <= _MOST_HELD else None

    def product(V: Floats) -> Floats:
        found = np.zeros(V.shape)
        for rows, block in kept or blocks(loss.slopes):
            found[rows] += block @ V
            found -= block.T @ V[rows]
        return found

    value = sum(weights[rows] @ block @ weights for rows, block in blocks(loss.values))
    return float(value), product


def _sorted(loss: Loss, scores: Floats, grades: Floats, weights: Floats) -> tuple[float, Product]:
    """The hinges, by running sums over the rows within reach."""
    power, order = _POWERS[loss], np.argsort(scores)

    def sums(V: Floats, power: int, sign: int) -> Floats:
        """The sum of (1 - t)^power V_j over lower rows with t < 1; for sign -1, over higher."""
        found, falling = np.zeros(V.shape), order[::-sign]
        for grade in np.unique(grades):
            rows, others = sign * grades > sign * grade, falling[grades[falling] == grade]
            own, theirs = (sign * scores[rows, None], sign * scores[others, None])
            # Both sides compare the same two floats, so they agree on a pair at the kink.
            edges, limits = (own - 1, theirs) if sign > 0 else (own, theirs + 1)
            reach = np.searchsorted(-limits[:, 0], -edges[:, 0])
            for k in range(power + 1):
                running = np.cumulative_sum(theirs**k * V[others], axis=0, include_initial=True)
                found[rows] += math.comb(power, k) * (1 - own) ** (power - k) * running[reach]
        return found

    def product(V: Floats) -> Floats:
        return power * (sums(V, power - 1, -1) - sums(V, power - 1, 1))

    return float(weights @ sums(weights[:, None], power, 1)[:, 0]), product
