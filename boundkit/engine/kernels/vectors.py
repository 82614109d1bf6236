"""Dot products and updates, for vectors and for the lines of a dense or sparse matrix."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from boundkit.engine.kernels.compiling import entry, inline
from boundkit.engine.kernels.lanes import (
    WIDTH,
    fma,
    greatest,
    larger,
    least,
    load,
    smaller,
    spread,
    store,
    total,
)
from boundkit.engine.plan import Ints
from boundkit.problems.rows import Matrix
from boundkit.terms import Floats

Unsigned = NDArray[np.uint32]  # as an index, it spares numba's test for a negative one


class Lines(NamedTuple):
    """A matrix's rows: line k is values[starts[k]:starts[k + 1]]. A dense one has no indices."""

    values: Floats
    indices: Unsigned
    starts: Ints


def aligned(size: int) -> Floats:
    """Uninitialised floats that start a cache line; lanes that straddle two cost twice as much."""
    space = np.empty(size + 7)
    start = -space.ctypes.data % 64 // 8
    return space[start : start + size]


def lines(X: Matrix) -> Lines:
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        values, indices, starts = X.data, X.indices.astype(np.uint32), X.indptr.astype(np.int64)
    else:
        values, indices, starts = X, np.empty(0, np.uint32), np.arange(0, X.size + 1, X.shape[1])
    return Lines(_read_only(values).ravel(), indices, starts)


def transposed(X: Matrix, order: Ints) -> Matrix:
    """X[order].T, with contiguous rows."""
    if sparse.issparse(X):
        return X[order].T.tocsr()
    columns = np.empty(X.shape[::-1])
    _transpose(_read_only(X), order, columns)
    return columns


def _read_only(values: Floats) -> Floats:
    """A caller's array may be read-only, and numba would compile again for that."""
    view = values.view()
    view.flags.writeable = False
    return view


@entry
def _transpose(X: Floats, order: Ints, columns: Floats) -> None:
    # A few rows at a time, so that each cache line is read once: three times NumPy's speed.
    for start in range(0, len(order), 16):
        for k in range(len(columns)):
            for row in range(start, min(start + 16, len(order))):
                columns[k, row] = X[order[row], k]


@inline
def fill(values: Any, value: Any) -> None:
    for at in range(len(values)):
        values[at] = value


@inline
def copy(source: Any, target: Any) -> None:
    for at in range(len(source)):
        target[at] = source[at]


@inline
def dot(a: Floats, b: Floats) -> float:
    sums, size = spread(0.0), len(a)
    for at in range(0, size, WIDTH):
        sums = fma(load(a, at, size), load(b, at, size), sums)
    return float(total(sums))


@inline
def add(factor: float, source: Floats, target: Floats) -> None:
    size = len(source)
    for at in range(0, size, WIDTH):
        store(target, at, size, fma(factor, load(source, at, size), load(target, at, size)))


@inline
def summed(values: Floats) -> float:
    sums, size = spread(0.0), len(values)
    for at in range(0, size, WIDTH):
        sums += load(values, at, size)
    return float(total(sums))


@inline
def extremes(values: Floats) -> tuple[float, float]:
    low = high = spread(values[0])
    for at in range(0, len(values), WIDTH):
        lanes = load(values, at, len(values), values[0])
        low, high = smaller(low, lanes), larger(high, lanes)
    return least(low), greatest(high)


@inline
def line_dot(matrix: Lines, k: int, vector: Floats) -> float:
    start, stop = matrix.starts[k], matrix.starts[k + 1]
    values = matrix.values[start:stop]
    if len(matrix.indices) == 0:
        return dot(values, vector)
    indices, product = matrix.indices[start:stop], 0.0
    for at in range(len(values)):
        product += values[at] * vector[indices[at]]
    return product


@inline
def line_add(matrix: Lines, k: int, factor: float, vector: Floats) -> None:
    start, stop = matrix.starts[k], matrix.starts[k + 1]
    values = matrix.values[start:stop]
    if len(matrix.indices) == 0:
        add(factor, values, vector)
        return
    indices = matrix.indices[start:stop]
    for at in range(len(values)):
        vector[indices[at]] += factor * values[at]
