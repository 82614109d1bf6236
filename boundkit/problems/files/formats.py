"""Each format's reader: a file, a data frame or a pair (X, y) becomes `Contents`."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import webencodings
from scipy import sparse

from boundkit.problems.cells import as_array, listed, quoted
from boundkit.problems.files.columns import Choice, Columns
from boundkit.problems.files.contents import Contents, read_whole, refuse_large
from boundkit.problems.files.delimited import read_delimited, read_text
from boundkit.problems.files.libsvm import is_libsvm, read_libsvm
from boundkit.problems.labels import vector
from boundkit.terms import InputError

_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_SPARSE_PARTS = {"data", "indices", "indptr", "shape"}
_ARFF = re.compile(r"(\s|%.*\n)*+@relation\s", re.IGNORECASE)


def file_bytes(path: Path) -> bytes:
    try:
        refuse_large(path.stat().st_size)
        with path.open("rb") as file:
            return read_whole(file)
    except OSError as error:
        raise InputError(f"it cannot be read ({error.strerror})") from error


def read_file(raw: bytes, suffix: str, choice: Choice, like_libsvm: bool) -> Contents:
    if suffix in _BINARY:
        with _parsing(suffix):
            return _BINARY[suffix](io.BytesIO(raw), choice)
    text = _text(raw, suffix)
    if _ARFF.match(text):
        with _parsing("ARFF"):
            return _arff(text, choice)
    if is_libsvm(text) or like_libsvm:
        choice.refuse_for("LIBSVM")
        return read_libsvm(text)
    return read_text(text, choice)


@contextmanager
def _parsing(kind: str) -> Iterator[None]:
    """The libraries tell of a damaged file by exceptions of every class."""
    try:
        yield
    except (InputError, ImportError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:200] or type(error).__name__
        raise InputError(f"it cannot be read: it is not a whole {kind} file ({cause})") from error


def _text(raw: bytes, suffix: str) -> str:
    """Decompressed and decoded, with every line end as a line feed."""
    if suffix in _OPENERS:
        with _parsing(suffix):
            raw = read_whole(_OPENERS[suffix](io.BytesIO(raw)))
    # Bytes that are not UTF-8 can only matter in names, which backslashreplace keeps distinct.
    text, _ = webencodings.decode(raw, "utf-8", "backslashreplace")
    if "\0" in text:
        raise InputError(
            "it is not text in UTF-8, or in UTF-16 with a byte-order mark; other files must be "
            f"named by their format: {listed([*_BINARY, *_OPENERS])}"
        )
    return io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)


def _refuse_large_archive(file: io.BytesIO) -> None:
    refuse_large(sum(member.file_size for member in zipfile.ZipFile(file).infolist()))
    file.seek(0)


def _workbook(file: io.BytesIO, choice: Choice) -> Contents:
    """The largest sheet, read as the same table in text would be."""
    import pandas as pd

    _refuse_large_archive(file)
    sheets = pd.read_excel(
        file, None, header=None, dtype=object, na_filter=False, engine="openpyxl"
    )
    name, *others = sorted(sheets, key=lambda name: -sheets[name].size)
    if not sheets[name].size:
        raise InputError("it is empty")
    others = [other for other in others if sheets[other].size]
    sheet = sheets[name].loc[:, (sheets[name] != "").any()]
    text = sheet.to_csv(header=False, index=False, lineterminator="\n")
    found = read_delimited(text, choice, ",", '"', kind=f"workbook with sheet {quoted(name)}")
    unread = f"of its sheets only the largest is read, not {listed(map(quoted, others))}"
    return replace(found, cautions=(unread,) if others else ())


def _parquet(file: io.BytesIO, choice: Choice) -> Contents:
    import pandas as pd

    return read_frame(pd.read_parquet(file), choice, ("Parquet",))


def _arff(text: str, choice: Choice) -> Contents:
    import pandas as pd
    from scipy.io.arff import loadarff

    plain = text.encode("ascii", "backslashreplace").decode()  # all that it takes
    frame = pd.DataFrame(loadarff(io.StringIO(plain))[0])
    return read_frame(
        frame.astype(dict.fromkeys(frame.select_dtypes(object), str)), choice, ("ARFF",)
    )


def _npz(file: io.BytesIO, choice: Choice) -> Contents:
    """Arrays X and y; or one matrix and one vector; or a CSR matrix's parts and one vector."""
    _refuse_large_archive(file)
    with np.load(file, allow_pickle=False) as archive:
        arrays = {name: np.asarray(archive[name]) for name in archive.files}
    if arrays.keys() >= _SPARSE_PARTS and arrays.pop("format", b"csr") in (b"csr", "csr"):
        parts = arrays.pop("data"), arrays.pop("indices"), arrays.pop("indptr")
        arrays["X"] = X = sparse.csr_array(parts, shape=tuple(arrays.pop("shape")))
        X.check_format()
    matrices = [n for n in arrays if n in ("X", "x")] or [n for n in arrays if arrays[n].ndim == 2]
    vectors = [n for n in arrays if n in ("y", "Y")] or [n for n in arrays if arrays[n].ndim == 1]
    if len(matrices) != 1 or len(vectors) != 1:
        found = listed(f"{quoted(name)} {array.shape}" for name, array in arrays.items())
        raise InputError(f"it needs arrays named X and y, but holds {found or 'none'}")
    note = f"npz with features in {quoted(matrices[0])}, label in {quoted(vectors[0])}"
    return read_pair(arrays[matrices[0]], arrays[vectors[0]], choice, note)


_BINARY = {".xlsx": _workbook, ".parquet": _parquet, ".npz": _npz}


def read_frame(table: Any, choice: Choice, notes: tuple[str, ...] = ()) -> Contents:
    """A data frame, or a 2-D array, with the label in one of its columns."""
    if sparse.issparse(table):
        raise InputError("a sparse matrix needs its labels: give the pair (X, y)")
    frame, names = _frame(table)
    columns = choice.among(names)
    X, labels = columns.features_of(frame), frame.iloc[:, columns.label]
    return Contents(X, labels, (*notes, *columns.notes), columns)


def read_pair(X: Any, y: Any, choice: Choice, note: str = "a pair (X, y)") -> Contents:
    choice.refuse_for(note)
    columns = None
    if sparse.issparse(X) and X.ndim == 2 and X.dtype.kind in "biuf":
        X = sparse.csr_array(X, dtype=np.float64, copy=True)
        X.sum_duplicates()
    else:
        X, names = _frame(X)
        columns = Columns([*names, ""], len(names), list(range(len(names))))
        if like := choice.like:
            columns = like.found_in([*names, like.names[like.label] if any(names) else ""])
            if columns.label != len(names):
                raise InputError("`like` has its label among its columns, so give a table too")
            X = columns.features_of(X)
    if (labels := vector(y)).shape != X.shape[:1]:
        raise InputError(f"there are {X.shape[0]} rows, but the labels have shape {labels.shape}")
    return Contents(X, labels, (note,), columns)


def _frame(table: Any) -> tuple[Any, list[str]]:
    import pandas as pd

    if hasattr(table, "to_pandas"):  # Arrow and Polars
        table = table.to_pandas()
    if isinstance(table, pd.DataFrame):
        return table, [str(name).strip() for name in table.columns]
    if (array := as_array(table)).ndim != 2:
        raise InputError(f"the features must be rows by columns, but have shape {array.shape}")
    return pd.DataFrame(array, copy=False), [""] * array.shape[1]
