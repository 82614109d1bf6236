"""Examples as the engine takes them, and how far apart their rows lie."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from boundkit.problems.cells import as_array, is_missing, listed, number_in, quoted
from boundkit.problems.labels import classes_of, shown, vector
from boundkit.terms import Floats, InputError

Matrix = Any  # rows by features, float64: a C-ordered array or a scipy.sparse.csr_array

MOST_FEATURES = 10_000_000
LARGEST_FEATURE = 1e30  # with the engine's limit on weights, no risk can overflow
_MOST_PRODUCTS = 1e10  # about a second; past it a diameter is bounded, not found
_CHUNK = 2**20  # distances that are found at once
_SMALL = 2**20  # entries of a sparse matrix that is made dense whatever its filling


def examples(X: Any, y: Any, task: str) -> tuple[Matrix, Floats]:
    """Checked features and labels. For AUC and pointwise tasks the labels become -1 and +1."""
    X = features(X)
    return X, targets(y, task, X.shape[0])


def features(X: Any) -> Matrix:
    """An array, a data frame or a sparse matrix, checked."""
    try:
        X = X if sparse.issparse(X) else as_array(X)
    except InputError as error:
        raise InputError(f"`X`: {error}") from error
    if X.ndim != 2:
        raise InputError(f"`X` must be rows by columns, but has shape {X.shape}")
    if X.shape[1] < 1:
        raise InputError("`X` has no features")
    if X.shape[1] > MOST_FEATURES + 1:  # a file may count its features from 0
        raise InputError(f"`X` can have at most {MOST_FEATURES} features, but has {X.shape[1]}")
    if X.dtype.kind not in "biuf":
        X = _numbers(dense(X))
    if sparse.issparse(X):
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()
    else:
        X = np.ascontiguousarray(X, np.float64)
    values = X.data if sparse.issparse(X) else X
    # The sum of squares is one quick pass, and clears all but absurd data.
    if not (np.vdot(values, values) <= LARGEST_FEATURE or abs(values).max() <= LARGEST_FEATURE):
        entries = sparse.coo_array(X)
        at = np.argmin(abs(entries.data) <= LARGEST_FEATURE)
        raise InputError(
            f"`X` has {entries.data[at]:g} in row {entries.row[at] + 1}, column "
            f"{entries.col[at] + 1}; "
            f"features must be finite and at most {LARGEST_FEATURE:g} in size"
        )
    return X


def _numbers(objects: NDArray[Any]) -> Floats:
    X = np.empty(objects.shape)
    for (row, column), value in np.ndenumerate(objects):
        cell = str(int(value) if isinstance(value, bool | np.bool_) else value).strip()
        # Nothing here says whether a comma marks decimals or thousands.
        if "," in cell or (number := number_in(cell)) is None:
            raise InputError(
                f"`X` has {quoted(cell)} in row {row + 1}, column {column + 1}, "
                "which is not a number"
            )
        X[row, column] = number
    return X


def targets(y: Any, task: str, rows: int) -> Floats:
    """One number for each row, in the labels' order."""
    try:
        given = vector(y)
        if given.shape != (rows,):
            raise InputError(f"there are {rows} rows, but the labels have shape {given.shape}")
        if rows < 2:
            raise InputError(f"a pair needs two rows, but there are {rows}")
        labels = np.array(given, np.float64) if _plain(given) else _numbered(given, task)
    except InputError as error:
        raise InputError(f"`y`: {error}") from error
    if task not in ("auc", "pointwise"):
        return labels
    positive = labels == labels.max()
    if not np.all(positive | (labels == labels.min())):
        count = len(np.unique(labels))
        raise InputError(f"`y` has {count} distinct labels, but the {task} task needs two")
    return np.where(positive, 1.0, -1.0)


def queries(qid: Any, rows: int) -> NDArray[np.int64] | None:
    """Each row's query, numbered from 0."""
    if qid is None:
        return None
    names = np.asarray(vector(qid))
    if names.shape != (rows,):
        raise InputError(f"there are {rows} rows, but `qid` has shape {names.shape}")
    distinct, numbers = np.unique(names.astype(str), return_inverse=True)
    for at, name in enumerate(distinct.tolist()):
        if name == "None" or is_missing(name):
            raise InputError(f"`qid` is missing in row {np.argmax(numbers == at) + 1}")
    return numbers.astype(np.int64)


def members(groups: NDArray[np.int64]) -> list[NDArray[np.intp]]:
    """The rows of each group."""
    order = np.argsort(groups, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)


def _plain(y: Any) -> bool:
    """Finite numbers, not all equal: they need no sorting into classes."""
    numeric = isinstance(y, np.ndarray) and y.dtype.kind in "biuf"
    return numeric and bool(-np.inf < y.min() < y.max() < np.inf)


def _numbered(y: Any, task: str) -> Floats:
    classes = classes_of(y)
    every = listed(map(shown, classes.names))
    if len(classes.names) == 1:
        raise InputError(f"every label is {every}: one class only, so no pair to order")
    if task == "ranking" and not classes.ordered:
        raise InputError(
            f"ranking needs labels with an order, but these are text ({every}): "
            "give numbers, or an ordered category"
        )
    return classes.y


def dense(X: Matrix) -> Floats:
    return np.asarray(X.toarray() if sparse.issparse(X) else X)


def compact(X: Matrix) -> Matrix:
    """X in the layout that is quicker to compute with; a large or thin sparse X stays sparse."""
    size = X.shape[0] * X.shape[1]
    return dense(X) if sparse.issparse(X) and size <= max(4 * X.nnz, _SMALL) else X


def near_origin(X: Matrix) -> Matrix:
    """X without the offset of any column that lies far from 0 for its spread, as timestamps do.

    The differences of rows stay the same, and sums over pairs no longer drown in rounding.
    """
    some = X[:: max(1, X.shape[0] // 15)]
    high, low = dense(some.max(axis=0)), dense(some.min(axis=0))
    far = np.abs(high) > 100 * (high - low)
    return shifted(X, np.where(far, high, 0)) if far.any() else X


def shifted(X: Matrix, offset: Floats) -> Matrix:
    """Each row less the offset. Of a sparse X, only the columns that move are filled."""
    if sparse.issparse(X):
        return X - sparse.csr_array(np.ones((X.shape[0], 1))) @ sparse.csr_array(offset[None])
    return X - offset


def squared_norms(X: Matrix) -> Floats:
    return np.asarray((X * X).sum(axis=1) if sparse.issparse(X) else np.einsum("ij,ij->i", X, X))


def squared_diameter(X: Matrix, labels: Floats | None = None) -> float:
    """An upper bound on |x - x'|^2 over all pairs of rows, or over those whose labels differ.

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
        rows, others = slice(start, start + max(16, _CHUNK // reach)), slice(start, reach)
        distances = dense((-2 * X[rows]) @ X[others].T)
        distances += norms[others]
        if np.max(distances.max(axis=1) + norms[rows]) > largest:  # seldom; the mask is slow
            paired = classes[rows, None] != classes[others]
            largest = (distances + norms[rows, None]).max(initial=largest, where=paired)
        spent += distances.size * cost
        start = rows.stop
    return float(largest + 4 * (X.shape[1] + 8) * np.finfo(float).eps * norms[0])
