"""Examples as the engine takes them, and how far apart their rows lie."""

from typing import Any

import numpy as np
from scipy import sparse

from boundkit.problems.files.arrays import read_pair
from boundkit.problems.files.labels import encode_labels
from boundkit.terms import Floats, InputError

Matrix = Any  # rows by features, float64: a C-ordered array or a scipy.sparse.csr_array

LARGEST_FEATURE = 1e30  # with the engine's limit on weights, no risk can overflow
_MOST_PRODUCTS = 3e10  # about two seconds; past it a diameter is bounded, not found
_CELLS = 2**20


def examples(X: Any, y: Any, task: str) -> tuple[Matrix, Floats]:
    """Checked features and labels. For AUC and pointwise tasks the labels become -1 and +1."""
    plain = type(X) is np.ndarray and X.ndim == 2 and X.dtype.kind in "biuf"
    try:
        # A numeric array needs no column-by-column conversion, which would cost a copy.
        contents = read_pair(X[:, :1] if plain else X, y)
        labels, _ = encode_labels(contents, None, None, every_positive=True) if len(y) else ([], "")
    except InputError as error:
        raise InputError(f"`X` and `y`: {error}") from error
    X = np.ascontiguousarray(X, np.float64) if plain else contents.X
    if X.shape[0] < 2 or X.shape[1] < 1:
        raise InputError(f"`X` needs at least two rows and one feature, but has shape {X.shape}")
    entries = X.data if sparse.issparse(X) else X
    if not max(entries.max(initial=0), -entries.min(initial=0)) <= LARGEST_FEATURE:
        cells = sparse.coo_array(X)
        at = np.argmin(abs(cells.data) <= LARGEST_FEATURE)
        raise InputError(
            f"`X` has {cells.data[at]:g} in row {cells.row[at] + 1}, column {cells.col[at] + 1}; "
            f"features must be finite and at most {LARGEST_FEATURE:g} in size"
        )
    labels = np.asarray(labels)
    if task == "ranking" and isinstance(contents.labels[0], str | bytes):
        encode_labels(contents, None, task, every_positive=True)  # refuses unordered text
    if task in ("auc", "pointwise"):
        positive = labels == labels.max()
        if not np.all(positive | (labels == labels.min())):
            count = len(np.unique(labels))
            raise InputError(f"`y` has {count} distinct labels, but the {task} task needs two")
        labels = np.where(positive, 1.0, -1.0)
    return X, labels


def dense(X: Matrix) -> Floats:
    return np.asarray(X.toarray() if sparse.issparse(X) else X)


def compact(X: Matrix) -> Matrix:
    """X in the layout that is quicker to compute with; a large or thin sparse X stays sparse."""
    cells = X.shape[0] * X.shape[1]
    return dense(X) if sparse.issparse(X) and cells <= max(4 * X.nnz, 2**14) else X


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
