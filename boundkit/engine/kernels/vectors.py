"""Dot products and updates, for vectors and for the lines of a dense or sparse matrix."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from boundkit.engine.kernels.compiling import inner, summing
from boundkit.engine.plan import Ints
from boundkit.problems.rows import Matrix
from boundkit.terms import Floats

Unsigned = NDArray[np.uint32]  # as an index, it spares numba's test for a negative one
_CHUNK = 256  # rows


class Lines(NamedTuple):
    """A matrix's rows: line k is values[starts[k]:starts[k + 1]]. A dense one has no indices."""

    values: Floats
    indices: Unsigned
    starts: Ints


def aligned(count: int, size: int) -> Floats:
    """Empty rows of at least `size` that each start a cache line, where vectors are quickest."""
    width = size + -size % 8
    space = np.empty(count * width + 7)
    start = -space.ctypes.data % 64 // 8
    return space[start : start + count * width].reshape(count, width)


def lines(X: Matrix) -> Lines:
    if sparse.issparse(X):
        X = sparse.csr_array(X)
        values, indices, starts = X.data, X.indices.astype(np.uint32), X.indptr.astype(np.int64)
    else:
        values, indices, starts = X, np.empty(0, np.uint32), np.arange(0, X.size + 1, X.shape[1])
    values = values.ravel().view()
    values.flags.writeable = False  # as a caller's may be, and numba would compile again for that
    return Lines(values, indices, starts)


def transposed(X: Matrix, order: Ints) -> Matrix:
    """X[order].T, with contiguous rows."""
    if sparse.issparse(X):
        return X[order].T.tocsr()
    columns = np.empty(X.shape[::-1])
    for start in range(0, len(order), _CHUNK):  # a chunk stays in the processor's cache
        columns[:, start : start + _CHUNK] = X.take(order[start : start + _CHUNK], axis=0).T
    return columns


@inner
def clear(values: Floats) -> None:
    for at in range(len(values)):
        values[at] = 0.0


@summing
def total(values: Floats) -> float:
    found = 0.0
    for at in range(len(values)):
        found += values[at]
    return found


@summing
def dot(a: Floats, b: Floats) -> float:
    found = 0.0
    for at in range(len(a)):
        found += a[at] * b[at]
    return found


@inner
def add(factor: float, source: Floats, target: Floats) -> None:
    for at in range(len(source)):
        target[at] += factor * source[at]


@partial(inner, fastmath=True)
def extremes(values: Floats) -> tuple[float, float]:
    """The least and the greatest of finite values."""
    low = high = values[0]
    for at in range(len(values)):
        value = values[at]
        low = value if value < low else low
        high = value if value > high else high
    return low, high


@summing
def line_dot(matrix: Lines, k: int, vector: Floats) -> float:
    start, found = np.uint64(matrix.starts[k]), 0.0
    size = np.uint64(matrix.starts[k + 1]) - start
    if len(matrix.indices):
        for at in range(size):
            found += matrix.values[start + at] * vector[matrix.indices[start + at]]
    else:
        for at in range(size):
            found += matrix.values[start + at] * vector[at]
    return found


@inner
def line_add(matrix: Lines, k: int, factor: float, vector: Floats) -> None:
    start = np.uint64(matrix.starts[k])
    size = np.uint64(matrix.starts[k + 1]) - start
    if len(matrix.indices):
        for at in range(size):
            vector[matrix.indices[start + at]] += factor * matrix.values[start + at]
    else:
        for at in range(size):
            vector[at] += factor * matrix.values[start + at]
