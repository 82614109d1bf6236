"""One entry for every kind of data, and the line that says what was read."""

import hashlib
import logging
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from boundkit.problems.cells import Names
from boundkit.problems.files.columns import Choice, Columns
from boundkit.problems.files.contents import Contents
from boundkit.problems.files.features import EVERY_TEXT, Encoding, encode_features, one_hot_words
from boundkit.problems.files.formats import file_bytes, read_file, read_frame, read_pair
from boundkit.problems.files.labels import Numbering, check_task, describe, numbered, numbered_like
from boundkit.problems.files.libsvm import aligned
from boundkit.problems.labels import classes_of, vector
from boundkit.problems.rows import MOST_FEATURES, Matrix
from boundkit.problems.scaling import Scaling
from boundkit.terms import Floats, InputError

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Layout:
    """What was settled in reading the training data, and is repeated for test data."""

    columns: Columns | None  # None for sparse data
    first: int | None  # the index of a LIBSVM file's first feature
    width: int
    encoding: Encoding
    numbering: Numbering
    scaling: Scaling


@dataclass(frozen=True, eq=False)
class Dataset:
    X: Matrix = field(repr=False)
    y: Floats = field(repr=False)
    name: str  # a file's name, without its folder
    sha256: str  # of the file as it is stored, or of the arrays
    summary: str  # one line that says what was read
    layout: Layout = field(repr=False)
    qid: NDArray[Any] | None = field(repr=False)  # each row's query, as written
    absent: tuple[str, ...]  # labels that were named as positive, but that no row has
    cautions: tuple[str, ...]  # the parts of the summary that a user must not miss

    def scaled(self, scale: str) -> "Dataset":
        """By one of `scaling.SCALES`."""
        return self if scale == "none" else self._by(Scaling.of(scale, self.X))

    def _by(self, scaling: Scaling) -> "Dataset":
        layout, summary = replace(self.layout, scaling=scaling), [self.summary, *scaling.notes]
        return replace(self, X=scaling(self.X), layout=layout, summary="; ".join(summary))


class Data(tuple[Any, Floats]):
    """The pair (X, y), which remembers how it was read."""

    summary: str
    qid: NDArray[Any] | None
    layout: Layout


def read_data(
    data: Any,
    *,
    label: str | int | None = None,
    drop: Names = None,
    positive: Names = None,
    one_hot: Names = None,
    fill: str | float | None = None,
    scale: str = "none",
    like: Any = None,
) -> Data:
    """The pair (X, y), with a `summary` and the rows' `qid`. Of two labels the larger is positive.

    data: a LIBSVM, CSV, TSV, ARFF, xlsx, Parquet or npz file, a data frame, a 2-D array or a pair
        (X, y). X is a scipy csr_array for LIBSVM and sparse input, else a numpy array.
    label: a table's label column, by name or by position from 1 (-1 is the last). By default it
        is the one called label, class or target, or else the last.
    drop: columns to leave out, named in the same way.
    positive: the label or labels that become +1; the others become -1.
    one_hot: columns to one-hot encode; True for those that hold text alone.
    fill: "mean", "median" or a number, for missing cells.
    scale: "unit" gives each row unit norm; "standard" standardises the columns first.
    like: the training data, whose columns, classes, encoding, fill and scaling are repeated: what
        `read_data` returned for it, or the data itself, to which the other options then apply.
    """
    options: dict[str, Any] = {"label": label, "drop": drop, "positive": positive}
    options |= {"one_hot": one_hot, "fill": fill}
    if isinstance(like, Data):
        given = [name for name, value in options.items() if value is not None]
        if given := given + ["scale"] * (scale != "none"):
            raise InputError(f"`{given[0]}` cannot be given: `like` was read with its own")
    elif like is not None:
        like = load_data(like, **options, checksum=False, argument="like").scaled(scale)
    if like is None:
        dataset = load_data(data, **options, checksum=False).scaled(scale)
    else:
        dataset = load_data(data, like=like.layout, checksum=False)
    for caution in dataset.cautions:
        _log.warning("%s: %s", dataset.name, caution)
    pair = Data((dataset.X, dataset.y))
    pair.summary, pair.qid, pair.layout = dataset.summary, dataset.qid, dataset.layout
    return pair


def load_data(
    data: Any,
    *,
    label: str | int | None = None,
    drop: Names = None,
    positive: Names = None,
    one_hot: Names = None,
    fill: str | float | None = None,
    like: Layout | None = None,
    task: str | None = None,
    every_positive: bool = True,
    within_queries: bool = False,
    checksum: bool = True,
    argument: str = "data",
) -> Dataset:
    """As `read_data`, with the data's name and checksum, and labels on which `task` can train.

    Without `every_positive`, one of the `positive` labels is enough: several files share the list.
    """
    path = Path(data) if isinstance(data, str | os.PathLike) else None
    choice = Choice(label, drop, like.columns if like else None)
    try:
        if path:
            raw = file_bytes(path)
            contents = read_file(
                raw, path.suffix.lower(), choice, bool(like and like.first is not None)
            )
        elif isinstance(data, tuple) and len(data) == 2:
            contents = replace(read_pair(data[0], data[1], choice), qid=getattr(data, "qid", None))
        else:
            contents = read_frame(data, choice)
        X, encoding, notes, cautions = _features(contents, one_hot, fill, like)
        classes = classes_of(vector(contents.labels), contents.place)
        values, absent = numbered(classes, positive, every=every_positive)
        values = numbered_like(classes, like.numbering) if like else values
        if task:
            column = "".join(f" ({x})" for x in contents.notes if x.startswith("label in"))
            check_task(classes, values, task, column)
    except InputError as error:
        raise InputError(f"`{argument}`{f' {path}' if path else ''}: {error}") from error
    y, name = values[classes.codes], path.name if path else "data"
    if checksum and not path:
        parts = (X.data, X.indices, X.indptr) if sparse.issparse(X) else (X,)
        raw = b"".join(part.tobytes() for part in (*parts, y))
    cautions += contents.cautions
    if contents.qid is not None and (queries := len(set(contents.qid))) > 1:
        if within_queries:
            notes.append(f"{queries} queries by qid")
        else:
            cautions.append(f"training pairs rows across queries ({queries} by qid)")
    size = f"{name}: {len(y)} row{'s' * (len(y) > 1)}, {X.shape[1]} feature{'s' * (X.shape[1] > 1)}"
    how = ", ".join((*contents.notes, *notes, *cautions))
    numbering = dict(zip(classes.names, values.tolist(), strict=True))
    own = Layout(contents.columns, contents.first, X.shape[1], encoding, numbering, Scaling())
    dataset = Dataset(
        X=X,
        y=y,
        name=name,
        sha256=hashlib.sha256(raw).hexdigest() if checksum else "",
        summary=f"{size}; {how}; {describe(classes, values)}",
        layout=like or own,
        qid=contents.qid,
        absent=absent,
        cautions=tuple(cautions),
    )
    return dataset._by(like.scaling) if like else dataset


def _features(
    contents: Contents, one_hot: Names, fill: str | float | None, like: Layout | None
) -> tuple[Matrix, Encoding, list[str], list[str]]:
    X = contents.X
    cautions: list[str] = []
    if like and _kind(contents) != _kind(like):
        raise InputError(f"it is {_kind(contents)}, but `like` is {_kind(like)}")
    if not X.shape[0]:
        raise InputError("it has no rows")
    if like and like.first is not None:
        X, cautions = aligned(contents, like.first, like.width)
    if not 1 <= X.shape[1] <= MOST_FEATURES + 1:
        raise InputError(f"it has {X.shape[1]} features; the limits are 1 and {MOST_FEATURES}")
    if contents.columns:
        return encode_features(
            contents, contents.columns, one_hot, fill, like.encoding if like else None
        )
    if like and X.shape[1] != like.width:
        raise InputError(f"it has {X.shape[1]} features, but `like` has {like.width}")
    if set(one_hot_words(one_hot)) - {EVERY_TEXT}:
        raise InputError(f"`one_hot` applies only to tables; this is {_kind(contents)}")
    if not np.isfinite(X.data).all():
        entries = X.tocoo()
        at = np.argmin(np.isfinite(entries.data))
        place = f"{contents.place(entries.row[at])}, feature {entries.col[at] + 1}"
        raise InputError(f"{place}: {entries.data[at]} is not a finite number")
    return X, Encoding(), [], cautions


def _kind(read: Contents | Layout) -> str:
    return "a table" if read.columns else "a sparse matrix" if read.first is None else "LIBSVM"
