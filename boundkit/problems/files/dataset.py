"""One entry for every kind of data, and the line that says what was read."""

import hashlib
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from boundkit.problems.files.arrays import read_frame, read_npz, read_pair
from boundkit.problems.files.contents import Contents, Names, refuse_large, split_names
from boundkit.problems.files.labels import encode_labels
from boundkit.problems.files.libsvm import is_libsvm, read_libsvm
from boundkit.problems.files.table import read_table
from boundkit.problems.files.text import OPENERS, text_lines
from boundkit.problems.rows import MOST_FEATURES
from boundkit.terms import Floats, InputError, choice

SCALES = ("none", "unit")


@dataclass(frozen=True, eq=False)
class Dataset:
    X: Any = field(repr=False)  # rows by features: a float64 array, or a csr_array
    y: Floats = field(repr=False)
    name: str  # a file's name, without its folder
    sha256: str  # of the file as it is stored, or of the arrays
    summary: str  # one line that says what was read
    absent: tuple[str, ...] = ()  # labels that were named as positive, but that no row has

    def scaled(self, scale: str) -> "Dataset":
        """With "unit", every row that is not zero is divided by its Euclidean norm."""
        if choice("scale", scale, SCALES) == "none":
            return self
        X = self.X
        # Dividing by the largest entry first keeps the squares from overflowing or vanishing.
        largest = abs(X).max(axis=1)
        X = _divided(X, largest.toarray().ravel() if sparse.issparse(X) else largest)
        X = _divided(X, np.sqrt((X * X).sum(axis=1)))
        return replace(self, X=X, summary=f"{self.summary}; rows scaled to unit norm")


def read_data(
    data: Any, *, label: str | int | None = None, drop: Names = None, positive: Names = None
) -> tuple[Any, Floats]:
    """Features X (rows by features) and labels y, unscaled. Of two labels the larger is positive.

    data: a LIBSVM, CSV, TSV or npz file (text may be .gz, .bz2 or .xz), a data frame, a 2-D array
        or a pair (X, y). X is a scipy csr_array for LIBSVM and sparse input, else a numpy array.
    label: a table's label column, by name or by position from 1 (-1 is the last). By default it
        is the one called label, class or target, or else the last.
    drop: columns to leave out, named in the same way.
    positive: the label or labels that become +1; the others become -1.
    """
    dataset = load_data(data, label=label, drop=drop, positive=positive)
    return dataset.X, dataset.y


def load_data(
    data: Any,
    *,
    label: str | int | None = None,
    drop: Names = None,
    positive: Names = None,
    task: str | None = None,
    every_positive: bool = True,
) -> Dataset:
    """As `read_data`, with the data's name, checksum and summary, and labels that suit `task`.

    Without `every_positive`, one of the `positive` labels is enough: several files share the list.
    """
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    name = path.name if path else "data"
    try:
        if path:
            raw = _file_bytes(path)
            contents = _read_file(raw, path, label, drop)
        elif isinstance(data, tuple) and len(data) == 2:
            contents = _without_columns(read_pair(*data), label, drop)
        else:
            contents = read_frame(data, label, drop)
        _check_features(contents)
        y, classes, absent = encode_labels(contents, positive, task, every_positive=every_positive)
    except InputError as error:
        raise InputError(f"`data` {path}: {error}" if path else f"`data`: {error}") from error
    X = contents.X
    if not path:
        parts = (X.data, X.indices, X.indptr) if sparse.issparse(X) else (X,)
        raw = b"".join(part.tobytes() for part in (*parts, y))
    size = f"{name}: {X.shape[0]} rows, {X.shape[1]} feature{'s' * (X.shape[1] > 1)}"
    summary = "; ".join((size, ", ".join(contents.notes), classes))
    return Dataset(X, y, name, hashlib.sha256(raw).hexdigest(), summary, absent)


def _file_bytes(path: Path) -> bytes:
    raw = bytearray()
    try:
        refuse_large(path.stat().st_size)
        with path.open("rb") as file:
            while piece := file.read(2**24):  # a pipe has no size to check beforehand
                raw += piece
                refuse_large(len(raw))
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror})") from error
    if not raw:
        raise InputError("it is empty")
    return bytes(raw)


def _read_file(raw: bytes, path: Path, label: str | int | None, drop: Names) -> Contents:
    suffix = path.suffix.lower()
    if suffix == ".npz":
        return _without_columns(read_npz(raw), label, drop)
    lines = text_lines(raw, suffix)
    kind = Path(path.stem).suffix.lower() if suffix in OPENERS else suffix
    if kind != ".tsv" and is_libsvm(lines):
        return _without_columns(read_libsvm(lines), label, drop)
    return read_table(lines, label, drop)


def _without_columns(contents: Contents, label: str | int | None, drop: Names) -> Contents:
    if label is not None or split_names(drop):
        raise InputError(f"`label` and `drop` apply only to tables; this is {contents.notes[0]}")
    return contents


def _check_features(contents: Contents) -> None:
    X = contents.X
    if X.shape[0] < 2:
        raise InputError(f"a pair needs two rows, but it has {X.shape[0]}")
    if not 1 <= X.shape[1] <= MOST_FEATURES + 1:
        raise InputError(f"it has {X.shape[1]} features; the limits are 1 and {MOST_FEATURES}")
    if not np.isfinite(X.data if sparse.issparse(X) else X).all():
        entries = sparse.coo_array(X)
        at = np.argmin(np.isfinite(entries.data))
        place = f"{contents.place(entries.row[at])}, feature {entries.col[at] + 1}"
        raise InputError(f"{place}: {entries.data[at]} is not a finite number")


def _divided(X: Any, sizes: Floats) -> Any:
    sizes = np.where(sizes > 0, sizes, 1.0)
    if sparse.issparse(X):
        values = X.data / np.repeat(sizes, np.diff(X.indptr))
        return sparse.csr_array((values, X.indices, X.indptr), shape=X.shape)
    return X / sizes[:, None]
