"""Data that is already in arrays: npz files, (X, y) pairs, 2-D arrays and data frames."""

import io
import zipfile
import zlib
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from boundkit.problems.cells import as_array, listed, number_in, quoted
from boundkit.problems.files.columns import choose_columns
from boundkit.problems.files.contents import Contents, Names, refuse_large, why_no_feature
from boundkit.problems.labels import vector
from boundkit.terms import Floats, InputError

_SPARSE_PARTS = {"data", "indices", "indptr", "shape"}


def read_npz(raw: bytes) -> Contents:
    """Arrays X and y; or one matrix and one vector; or a CSR matrix's parts and one vector."""
    if not zipfile.is_zipfile(io.BytesIO(raw)):
        raise InputError("it is not an npz file")
    try:
        with np.load(io.BytesIO(raw), allow_pickle=False) as archive:
            refuse_large(sum(member.file_size for member in archive.zip.infolist()))
            arrays = {name: np.asarray(archive[name]) for name in archive.files}
        if arrays.keys() >= _SPARSE_PARTS and arrays.pop("format", b"csr") in (b"csr", "csr"):
            parts = arrays.pop("data"), arrays.pop("indices"), arrays.pop("indptr")
            arrays["X"] = X = sparse.csr_array(parts, shape=tuple(arrays.pop("shape")))
            X.check_format()
    except InputError:
        raise
    except (ValueError, MemoryError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"its arrays cannot be read ({error})") from error
    matrices = [n for n in arrays if n in ("X", "x")] or [n for n in arrays if arrays[n].ndim == 2]
    vectors = [n for n in arrays if n in ("y", "Y")] or [n for n in arrays if arrays[n].ndim == 1]
    if len(matrices) != 1 or len(vectors) != 1:
        found = listed(f"{quoted(name)} {array.shape}" for name, array in arrays.items())
        raise InputError(f"it needs arrays named X and y, but holds {found or 'none'}")
    note = f"npz with features in {quoted(matrices[0])}, label in {quoted(vectors[0])}"
    return read_pair(arrays[matrices[0]], arrays[vectors[0]], note)


def read_pair(X: Any, y: Any, note: str = "a pair (X, y)") -> Contents:
    if sparse.issparse(X) and X.ndim == 2 and X.dtype.kind in "biuf":
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()
    else:
        names, columns = _columns(X)
        titles = [f"column {i}" + (f" ({quoted(n)})" if n else "") for i, n in enumerate(names, 1)]
        X = _features(columns, titles)
    labels = vector(y)
    if labels.shape != X.shape[:1]:
        raise InputError(f"there are {X.shape[0]} rows, but the labels have shape {labels.shape}")
    return Contents(X, labels, (note,))


def read_frame(frame: Any, label: str | int | None, drop: Names) -> Contents:
    """A data frame, or a 2-D array, with the label in one of its columns."""
    if sparse.issparse(frame):
        raise InputError("a sparse matrix needs its labels: give the pair (X, y)")
    names, values = _columns(frame)
    columns = choose_columns(names, label, drop)
    X = _features([values[c] for c in columns.features], [*map(columns.title, columns.features)])
    return Contents(X, values[columns.label], columns.notes)


def _columns(frame: Any) -> tuple[list[str], list[NDArray[Any]]]:
    if hasattr(frame, "columns"):
        names = [str(name).strip() for name in frame.columns]
        values = [vector(frame[name]) for name in frame.columns]
        if any(column.ndim != 1 for column in values):
            raise InputError("two of its columns have the same name")
        return names, values
    array = as_array(frame)
    if array.ndim != 2:
        raise InputError(f"the features must be rows by columns, but have shape {array.shape}")
    return [""] * array.shape[1], list(array.T)


def _features(columns: list[NDArray[Any]], titles: list[str]) -> Floats:
    if not columns:
        raise InputError("it has no features")
    return np.array([*map(_numbers, map(np.asarray, columns), titles)]).T.copy()


def _numbers(column: NDArray[Any], title: str) -> Floats:
    if column.dtype.kind in "biuf" and np.isfinite(column).all():
        return np.asarray(column, np.float64)
    numbers = []
    for row, value in enumerate(column, 1):
        cell = (
            "" if value is None else str(int(value) if isinstance(value, bool) else value).strip()
        )
        # Nothing here says whether a comma marks decimals or thousands.
        if "," in cell or (number := number_in(cell)) is None:
            raise InputError(f"row {row}, {title}: {why_no_feature(cell)}")
        numbers.append(number)
    return np.array(numbers, np.float64)
