"""LIBSVM (svmlight) text: `label [qid:Q] index:value ... [# comment]`."""

import io
import re
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from boundkit.problems.cells import quoted
from boundkit.problems.files.contents import Contents, lines_of
from boundkit.problems.rows import MOST_FEATURES, Matrix
from boundkit.terms import InputError

_LINE = re.compile(r"\s*[-+]?[\d.,]++([eE][-+]?\d+)?(\s+(qid|\d+):[^\s:#]++)++\s*(#|$)")
_CHUNK = 2**20  # characters that are parsed at once, in the processor's cache
_ONE_TO_A_LINE = bytes.maketrans(b" \t\v\f", b"\n" * 4)


def is_libsvm(text: str) -> bool:
    # Not the first line alone: it may be a comment, or a row with no features.
    return any(map(_LINE.match, islice(lines_of(text), 10_000)))


def read_libsvm(text: str) -> Contents:
    numbers, labels, queries, ends, chunks = [], [], [], [0], [_entries([])]
    number = 0
    for chunk in re.finditer(rf"(?s).{{1,{_CHUNK}}}[^\n]*\n?", text):  # of whole lines
        rows = []
        for line in chunk[0].removesuffix("\n").split("\n"):
            number += 1
            label, rest = _first_word(line.partition("#")[0].replace("\N{NO-BREAK SPACE}", " "))
            if ":" in label or "," in label:
                raise InputError(f"line {number} starts with {quoted(label)}, not a label")
            query, rest = _first_word(rest) if rest.startswith("qid:") else ("", rest)
            rows.append(rest)
            if label:
                numbers.append(number)
                labels.append(label)
                queries.append(query.removeprefix("qid:"))
                ends.append(ends[-1] + rest.count(":"))
        try:
            chunks.append(_entries(rows))
        except ValueError as error:
            row = _first_faulty(rows)
            raise InputError(f"line {number - len(rows) + row + 1}: {_fault(rows[row])}") from error
    index, values = map(np.concatenate, zip(*chunks, strict=True))

    def line_of(entry: np.intp) -> int:
        return numbers[np.searchsorted(ends, entry, side="right") - 1]

    for entry in (index.argmin(), index.argmax()) if index.size else ():
        if not 0 <= index[entry] <= MOST_FEATURES:
            raise InputError(
                f"line {line_of(entry)}: feature index {index[entry]} is outside the limits, "
                f"0 to {MOST_FEATURES}"
            )
    first = int(index.min(initial=1))
    shape = len(labels), int(index.max(initial=0)) + 1 - first
    columns = (index - first).astype(np.int32)
    X = sparse.csr_array((values, columns, np.array(ends, np.int32)), shape=shape)
    X.sort_indices()
    if not X.has_canonical_format:
        repeats = np.setdiff1d(np.flatnonzero(np.diff(X.indices) == 0) + 1, ends)
        twice = X.indices[repeats[0]] + first
        raise InputError(f"line {line_of(repeats[0])}: feature index {twice} appears twice")
    return Contents(
        X,
        np.array(labels, object),
        (f"LIBSVM with indices from {first}", "label first on each line"),
        place=lambda row: f"line {numbers[row]}",
        first=first,
        qid=np.array(queries, object) if any(queries) else None,
    )


def aligned(contents: Contents, first: int, width: int) -> tuple[Matrix, list[str]]:
    """A test file's features in the columns of a training file, and a caution on any others."""
    if contents.first == 0 < first:
        raise InputError("it counts its features from 0, but `like` counts from 1")
    X, shift = contents.X, int(first == 0 and contents.first == 1)
    shape = X.shape[0], max(width, X.shape[1] + shift)
    X = sparse.csr_array((X.data, X.indices + shift, X.indptr), shape=shape)
    caution = f"features past index {first + width - 1}, the training data's last, are left out"
    return X[:, :width], [caution] * (shape[1] > width)


def _first_word(text: str) -> list[str]:
    """It and the rest; either may be empty."""
    return [*text.split(None, 1), "", ""][:2]


def _entries(parts: list[str]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Every index:value, as a table of two columns; or a ValueError. Arrow rounds correctly."""
    from pyarrow import csv

    text = "\n".join(["index:value", *parts, ""]).encode().translate(_ONE_TO_A_LINE)
    table = csv.read_csv(
        io.BytesIO(text),
        csv.ReadOptions(use_threads=False, block_size=len(text)),
        csv.ParseOptions(delimiter=":", quote_char=False),
        csv.ConvertOptions(column_types={"index": "int64", "value": "float64"}, null_values=[]),
    )
    # Arrow's `to_numpy` would import pandas.
    index, values = (np.from_dlpack(column.combine_chunks()) for column in table.columns)
    return index, values


def _first_faulty(parts: list[str]) -> int:
    """By bisection, among parts that `_entries` refuses."""
    low, high = 0, len(parts)
    while (middle := (low + high) // 2) > low:
        try:
            _entries(parts[low:middle])
            low = middle
        except ValueError:
            high = middle
    return low


def _fault(row: str) -> str:
    words = re.split(r"[ \t\v\f]+", row)
    word = words[_first_faulty(words)]
    if word.startswith("qid:"):
        return "qid must come once, right after the label"
    return f"{quoted(word)} is not index:value, with an index of at most {MOST_FEATURES}"
