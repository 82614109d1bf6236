"""LIBSVM (svmlight) text: `label [qid:Q] index:value ... [# comment]`."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from scipy import sparse

from boundkit.problems.cells import quoted
from boundkit.problems.files.contents import Contents, as_text
from boundkit.problems.rows import MOST_FEATURES, Matrix
from boundkit.terms import InputError

_LINE = re.compile(r"\s*[-+]?[\d.,]++([eE][-+]?\d+)?(\s+(qid|\d+):[^\s:#]++)++\s*(#|$)")
_ENTRY = np.dtype([("index", np.int64), ("value", np.float64)])


def is_libsvm(text: bytes) -> bool:
    # Not the first line alone: it may be a comment, or a row with no features.
    return any(map(_LINE.match, islice(as_text(text), 10_000)))


def read_libsvm(text: bytes) -> Contents:
    lines = as_text(text).read().split("\n")
    numbers: list[int] = []
    labels: list[str] = []
    ends = [0]
    queries: list[str] = []

    def entries() -> Iterator[list[str]]:
        for number, line in enumerate(lines, 1):
            if words := line.partition("#")[0].split():
                numbers.append(number)
                labels.append(words.pop(0))
                if ":" in labels[-1] or "," in labels[-1]:
                    raise InputError(f"line {number} starts with {quoted(labels[-1])}, not a label")
                queries.append(words.pop(0)[4:] if words and words[0].startswith("qid:") else "")
                ends.append(ends[-1] + len(words))
                yield words

    # loadtxt takes its input as it goes, so at a fault the last line taken is the faulty one.
    # The leading entry spares a file with no features loadtxt's warning.
    words = chain(["0:0"], chain.from_iterable(entries()))
    try:
        table = np.loadtxt(words, _ENTRY, delimiter=":", comments=None, ndmin=1)[1:]
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"line {numbers[-1]}: {_fault(lines[numbers[-1] - 1])}") from error

    def line_of(entry: np.intp) -> int:
        return numbers[np.searchsorted(ends, entry, side="right") - 1]

    index = table["index"]
    for entry in (index.argmin(), index.argmax()) if index.size else ():
        if not 0 <= index[entry] <= MOST_FEATURES:
            raise InputError(
                f"line {line_of(entry)}: feature index {index[entry]} is outside the limits, "
                f"0 to {MOST_FEATURES}"
            )
    first = int(index.min(initial=1))
    shape = len(labels), int(index.max(initial=0)) + 1 - first
    columns = (index - first).astype(np.int32)
    X = sparse.csr_array((table["value"].copy(), columns, np.array(ends, np.int32)), shape=shape)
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


def _fault(line: str) -> str:
    for word in line.partition("#")[0].split()[1:]:
        try:
            if not word.startswith("qid:"):
                np.loadtxt([word], _ENTRY, delimiter=":", comments=None)
        except ValueError:
            return f"{quoted(word)} is not index:value, with an index of at most {MOST_FEATURES}"
    return "qid must come once, right after the label"
