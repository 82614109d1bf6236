"""LIBSVM (svmlight) text: `label [qid:Q] index:value ... [# comment]`."""

import re
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np
from scipy import sparse

from boundkit.problems.cells import quoted
from boundkit.problems.files.contents import Contents
from boundkit.problems.rows import MOST_FEATURES
from boundkit.terms import InputError

_START = re.compile(r"\s*[-+]?[\d.,]+([eE][-+]?\d+)?\s+(qid|\d+):")
_ENTRY = np.dtype([("index", np.int64), ("value", np.float64)])


def is_libsvm(lines: list[str]) -> bool:
    # Not the first line alone: it may be a comment, or a row with no features.
    return any(_START.match(line) for line in islice(lines, 10_000))


def read_libsvm(lines: list[str]) -> Contents:
    numbers: list[int] = []
    labels: list[str] = []
    ends = [0]
    queries = set()

    def entries() -> Iterator[list[str]]:
        for number, line in enumerate(lines, 1):
            if words := line.partition("#")[0].split():
                numbers.append(number)
                labels.append(words.pop(0))
                if ":" in labels[-1] or "," in labels[-1]:
                    raise InputError(f"line {number} starts with {quoted(labels[-1])}, not a label")
                if words and words[0].startswith("qid:"):
                    queries.add(words.pop(0))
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
    if not table.size:
        raise InputError("no row has a feature")

    def line_of(entry: np.intp) -> int:
        return numbers[np.searchsorted(ends, entry, side="right") - 1]

    index = table["index"]
    for entry in index.argmin(), index.argmax():
        if not 0 <= index[entry] <= MOST_FEATURES:
            raise InputError(
                f"line {line_of(entry)}: feature index {index[entry]} is outside the limits, "
                f"0 to {MOST_FEATURES}"
            )
    first = min(int(index.min()), 1)
    shape = len(labels), int(index.max()) + 1 - first
    columns = (index - first).astype(np.int32)
    X = sparse.csr_array((table["value"].copy(), columns, np.array(ends, np.int32)), shape=shape)
    X.sort_indices()
    if not X.has_canonical_format:
        repeats = np.setdiff1d(np.flatnonzero(np.diff(X.indices) == 0) + 1, ends)
        twice = X.indices[repeats[0]] + first
        raise InputError(f"line {line_of(repeats[0])}: feature index {twice} appears twice")
    notes = [f"LIBSVM with indices from {first}", "label first on each line"]
    if queries:
        notes.append(f"qid ignored: pairs are formed across queries ({len(queries)} in the file)")
    return Contents(X, np.array(labels, object), tuple(notes), numbers)


def _fault(line: str) -> str:
    for word in line.partition("#")[0].split()[1:]:
        try:
            if not word.startswith("qid:"):
                np.loadtxt([word], _ENTRY, delimiter=":", comments=None)
        except ValueError:
            return f"{quoted(word)} is not index:value, with an index of at most {MOST_FEATURES}"
    return "qid must come once, right after the label"
