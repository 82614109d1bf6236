"""Examples as the engine takes them, and how far apart their rows lie."""

from typing import Any

import numpy as np
from scipy import sparse

from boundkit.problems.files.arrays import read_pair
from boundkit.problems.files.contents import MOST_FEATURES
from boundkit.problems.files.labels import encode_labels
from boundkit.terms import Floats, InputError

Matrix = Any  # rows by features, float64: a C-ordered array or a scipy.sparse.csr_array

LARGEST_FEATURE = 1e30  # with the engine's limit on weights, no risk can overflow
_MOST_PRODUCTS = 1e10  # about a second; past it a diameter is bounded, not found
_CELLS = 2**20
_SMALL = 2**20  # cells of a sparse matrix that is made dense whatever its filling


def examples(X: Any, y: Any, task: str, name: str = "X") -> tuple[Matrix, Floats]:
    """Checked features and labels. For AUC and pointwise tasks the labels become -1 and +1."""
    if not (_is_numeric(X, 2) and _is_numeric(y, 1) and len(X) == len(y) and _varies(y)):
        X, y = _converted(X, y, task, name)
    X = X if sparse.issparse(X) else np.ascontiguousarray(X, np.float64)
    if X.shape[1] < 1:
        raise InputError("`X` has no features")
    if X.shape[1] > MOST_FEATURES + 1:  # a file may count its features from 0
        raise InputError(f"`X` can have at most {MOST_FEATURES} features, but has {X.shape[1]}")
    entries = X.data if sparse.issparse(X) else X
    # The sum of squares is one quick pass, and clears all but absurd data.
    if not (np.vdot(entries, entries) <= LARGEST_FEATURE or abs(entries).max() <= LARGEST_FEATURE):
        cells = sparse.coo_array(X)
        at = np.argmin(abs(cells.data) <= LARGEST_FEATURE)
        raise InputError(
            f"`X` has {cells.data[at]:g} in row {cells.row[at] + 1}, column {cells.col[at] + 1}; "
            f"features must be finite and at most {LARGEST_FEATURE:g} in size"
        )
    labels = np.array(y, np.float64)
    if task in ("auc", "pointwise"):
        positive = labels == labels.max()
        if not np.all(positive | (labels == labels.min())):
            count = len(np.unique(labels))
            raise InputError(f"`y` has {count} distinct labels, but the {task} task needs two")
        labels = np.where(positive, 1.0, -1.0)
    return X, labels


def _is_numeric(values: Any, axes: int) -> bool:
    return type(values) is np.ndarray and values.ndim == axes and values.dtype.kind in "biuf"


def _varies(y: Floats) -> bool:
    return len(y) > 1 and bool(-np.inf < y.min() < y.max() < np.inf)


def _converted(X: Any, y: Any, task: str, name: str) -> tuple[Matrix, Floats]:
    """By the readers, which know frames, sparse matrices and text, and name what is wrong."""
    plain = _is_numeric(X, 2)
    try:
        contents = read_pair(X[:, :1] if plain else X, y)
        if len(contents.labels) < 2:
            raise InputError(f"a pair needs two rows, but there are {len(contents.labels)}")
        ordered = task if task == "ranking" else None
        labels = encode_labels(contents, None, ordered, every_positive=True)[0]
    except InputError as error:
        raise InputError(f"`{name}` and `y`: {error}") from error
    return X if plain else contents.X, labels


def dense(X: Matrix) -> Floats:
    return np.asarray(X.toarray() if sparse.issparse(X) else X)


def compact(X: Matrix) -> Matrix:
    """X in the layout that is quicker to compute with; a large or thin sparse X stays sparse."""
    cells = X.shape[0] * X.shape[1]
    return dense(X) if sparse.issparse(X) and cells <= max(4 * X.nnz, _SMALL) else X


def near_origin(X: Matrix) -> Matrix:
    """X without the offset of any column that lies far from 0 for its spread, as timestamps do.

    The differences of rows stay the same, and sums over pairs no longer drown in rounding.
    """
    some = X[:: max(1, X.shape[0] // 15)]
    high, low = dense(some.max(axis=0)), dense(some.min(axis=0))
    far = np.abs(high) > 100 * (high - low)
    if not far.any():
        return X
    offset = np.where(far, high, 0)[None]
    if sparse.issparse(X):
        return X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(offset)
    return X - offset


def squared_norms(X: Matrix) -> Floats:
    return np.asarray((X * X).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X))


def squared_diameter(X: Matrix, labels: Floats | None = None) -> float:
    """A ceiling on |x - x'|^2 over all pairs of rows, or over those whose labels differ.

    It is the largest value, up to rounding, unless finding that would take more than
    _MOST_PRODUCTS multiplications; the pairs left over are then covered by the triangle inequality.
    """
    X = compact(X)
    if not sparse.issparse(X):
        X = X - X.mean(axis=0)
    norms = squared_norms(X)
    order = np.argsort(-norms, kind="stable")
    X, norms, radii = X[order], norms[order], np.sqrt(norms[order])
    classes = np.arange(len(order)) if labels is None else labels[order]
    cost = 50 + (2 * X.nnz / len(order) if sparse.issparse(X) else X.shape[1])
    largest, spent, start = 0.0, 0.0, 0
    # Rows come by falling norm, so the later ones soon cannot beat the largest distance so far.
    while start < len(order) and 4 * norms[start] > largest:
        if spent > _MOST_PRODUCTS:
            largest = 4 * norms[start]
            break
        reach = int(np.count_nonzero(radii + radii[start] >= np.sqrt(largest)))
        rows, others = slice(start, start + max(16, _CELLS // reach)), slice(start, reach)
        distances = norms[rows, None] + norms[others] - 2 * dense(X[rows] @ X[others].T)
        largest = distances.max(initial=largest, where=classes[rows, None] != classes[others])
        spent += distances.size * cost
        start = rows.stop
    return float(largest + 4 * (X.shape[1] + 8) * np.finfo(float).eps * norms[0])
