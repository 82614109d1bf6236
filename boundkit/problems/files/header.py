"""Where a table's data starts, and which row above it is the header."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from statistics import mode
from typing import Any

import numpy as np

from boundkit.problems.cells import is_missing, number_in, quoted
from boundkit.problems.files.columns import LABEL_NAMES, Choice, Columns, named_labels
from boundkit.terms import InputError

Row = tuple[int, list[str]]  # a line's number and its cells


@dataclass(frozen=True)
class HeaderRows:
    above: list[Row]  # titles, the header and units
    line: int  # the header's, or 0
    names: list[str]
    numeric: list[int]  # the columns that hold numbers


def find_heading(top: list[Row], choice: Choice) -> HeaderRows:
    """`top` are the first rows, of which the last few must be data."""
    sample = [cells for _, cells in top[len(top) // 2 :][-10:]]
    width = mode(map(len, sample))
    numeric = [c for c in range(width) if any(_number(cells, c) for cells in sample)]
    if numeric:
        start = next((i for i, (_, cells) in enumerate(top) if _is_data(cells, numeric)), len(top))
    else:
        start = _start_of_words(top, width, choice)
    if start == len(top):
        raise InputError("it has no rows of numbers")
    start += start + 1 < len(top) and _is_numbered_header(top[:start], top[start:], choice)
    if any(cells[0].lower() == "@data" for _, cells in top[:start]):
        raise InputError("it looks like ARFF, but no line at its start begins with @relation")
    line, header = _header([(n, _uncommented(cells)) for n, cells in top[:start]], width, choice)
    # A separator at the end of every row makes no column.
    while not any(any(cells[width - 1 :]) for cells in (header, *sample)):
        width -= 1
    if (named := sum(map(bool, header))) <= max(1, width // 2):
        return HeaderRows(top[:start], 0, [""] * width, numeric)
    if len(header) < width or any(header[width:]):
        raise InputError(f"line {line}: the header has {named} names, but rows have {width} cells")
    return HeaderRows(top[:start], line, header[:width], numeric)


def _number(cells: list[str], column: int) -> bool:
    return column < len(cells) and number_in(cells[column]) is not None


def _start_of_words(top: list[Row], width: int, choice: Choice) -> int:
    """With no numbers to go by, the first full row is a header if none of its words comes again."""
    start = next((i for i, (_, x) in enumerate(top) if 2 * sum(map(bool, x)) > width), 0)
    cells = top[start][1]
    if choice.like:
        return start + bool(choice.words.intersection(map(str.casefold, cells)))
    pairs = (zip(cells, later, strict=False) for _, later in top[start + 1 :])
    return start + (not any(a and a == b for a, b in chain.from_iterable(pairs)))


def _is_data(cells: list[str], numeric: list[int]) -> bool:
    """Whether the row has mostly numbers where they belong."""
    filled = [cells[column] for column in numeric if column < len(cells) and cells[column]]
    return 2 * sum(number_in(cell) is not None or is_missing(cell) for cell in filled) > len(filled)


def _is_numbered_header(above: list[Row], rows: list[Row], choice: Choice) -> bool:
    """Whether a first row that passes for data is a header: 0,1,2,... or one naming the label."""
    line, cells = rows[0]
    counted = [cell for cell in cells if number_in(cell) is not None]
    # pandas numbers the columns of each frame from 0, so a joined label may be another 0.
    numbering = counted[:-1] if counted[-1:] == ["0"] else counted
    if len(numbering) > 1 and numbering == [str(i) for i in range(len(numbering))]:
        if len(numbering) > 3:
            return True
        if any(all("." in "".join(row[i : i + 1]) for _, row in rows[1:]) for i in (0, 1)):
            raise InputError(f"line {line} may be a header or data: name the columns")
    named = {cell.casefold() for _, row in above for cell in row}
    wanted = (set(choice.words) - named).union(LABEL_NAMES)
    words = {cell for cell in set(cells).difference(counted) if cell.casefold() in wanted}
    return any(all(word not in later for _, later in rows[1:]) for word in words)


def _uncommented(cells: list[str]) -> list[str]:
    """numpy.savetxt writes the header as a comment."""
    return [cells[0].lstrip("# ") or cells[0], *cells[1:]] if cells[0][:1] == "#" else cells


def _header(above: list[Row], width: int, choice: Choice) -> Row:
    """The row that names the columns asked for, or else the label; or else the fullest."""
    # Between spaces, the mark of a comment is a cell of its own.
    above = [(n, cells[cells[0] == "#" and len(cells) > width :]) for n, cells in above]
    fitting = [
        (line, cells)
        for line, cells in above
        if len(cells) >= width and not any(cells[width:]) and 2 * sum(map(bool, cells)) > width
    ]
    words = choice.words

    def claim(row: Row) -> tuple[int, bool, int]:
        asked = len(words.intersection(map(str.casefold, row[1])))
        return asked, bool(named_labels(row[1])), sum(map(bool, row[1]))

    if not fitting:
        return max(above, key=lambda row: claim(row)[-1], default=(0, []))
    line, header = best = max(fitting, key=claim)
    for other in fitting if choice.label is None else ():
        if claim(other)[:2] == claim(best)[:2] and named_labels(other[1]) != named_labels(header):
            raise InputError(f"lines {line} and {other[0]} may each be the header: give `label`")
    return best


def refuse_lost_rows(heading: HeaderRows, columns: Columns, labels: Any) -> None:
    """A row above the data that seems to have a label may be a damaged row of it."""
    column = columns.label
    for line, cells in heading.above:
        cell = "".join(cells[column : column + 1])
        full = line > heading.line > 0 or len(cells) == len(columns.names)
        if number_in(cell) is None:
            like_data = column not in heading.numeric and (labels == cell).any()
        else:
            like_data = line >= heading.line and full and column in heading.numeric
        words = [cells[c] for c in heading.numeric if c < len(cells) and not _number(cells, c)]
        if like_data and (words or number_in(cell) is None):
            but = f", but {quoted(words[0])} is not a number" if words else ""
            raise InputError(
                f"line {line} may be a header or data: {quoted(cell)} may be a label{but}"
            )


def refuse_lone_label(labels: list[Any], rows: list[Row], numeric: list[int]) -> None:
    """A first row whose word no other row has, and whose numbers stand out, may be a header."""
    counts = Counter(labels)
    once = [label for label, count in counts.items() if count == 1]
    if labels[0] in once and len(once) <= 2 < len(counts) and _stands_out(rows, numeric):
        raise InputError(
            f"line {rows[0][0]} may be a header or data: no other row is labelled "
            f"{quoted(labels[0])}; name that column with `label`, or add a header"
        )


def _stands_out(rows: list[Row], numeric: list[int]) -> bool:
    """As wavelengths, years or codes would: whole or in order, unlike most rows; or far off."""
    table = np.array([[number_in("".join(x[c : c + 1])) for c in numeric] for _, x in rows], float)
    whole = (table == np.round(table)).all(axis=1)
    ordered = (abs(np.sign(np.diff(table)).sum(axis=1)) == len(numeric) - 1) & (len(numeric) > 2)
    low, high = np.fmin.reduce(table[1:]), np.fmax.reduce(table[1:])
    far = (table[0] < 2 * low - high) | (table[0] > 2 * high - low)
    return 2 * far.sum() > len(numeric) or any(
        x[0] and x[1:].mean() < 0.5 for x in (whole, ordered)
    )
