"""Delimited text. The csv module finds the separator and splits cells; this finds the data."""

import csv
import re
from collections.abc import Callable, Iterator
from statistics import mode

import numpy as np

from boundkit.problems.cells import is_missing, may_be_thousands, number_in, quoted
from boundkit.problems.files.columns import LABEL_NAMES, Columns, choose_columns
from boundkit.problems.files.contents import Contents, Names, why_no_feature
from boundkit.terms import Floats, InputError

# In order of preference: a comma beside another separator is a decimal comma.
_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_EMPTY = re.compile(r"""[\s;|,"]*|```\w*""")
_TOP_ROWS = 100  # the later half of them must be data

Row = tuple[int, list[str]]  # a line's number and its cells


def read_table(lines: list[str], label: str | int | None, drop: Names) -> Contents:
    numbers = [number for number, line in enumerate(lines, 1) if not _EMPTY.fullmatch(line)]
    if not numbers:
        raise InputError("it is empty")
    separator = _separator([lines[number - 1] for number in numbers[len(numbers) // 2 :][:15]])
    rows = _rows(lines, numbers, separator)
    top = [row for _, row in zip(range(_TOP_ROWS), rows, strict=False)]
    above, names = _heading(top, label, separator)
    columns = choose_columns(names, label, drop)
    body = numbers[numbers.index(top[len(above)][0]) :]
    X, labels, places = _plain_body(lines, body, separator, columns) or _any_body(
        _rows(lines, body, separator), columns
    )
    _refuse_lost_rows(above, columns, set(labels))
    if separator == ";":
        _refuse_thousands_points(_rows(lines, body, separator), columns)
    notes = [f"table with {_SEPARATORS[separator]} and {'a' if any(names) else 'no'} header"]
    if (skipped := len(above) - any(names)) > 0:
        notes.append(f"{skipped} other line{'s' * (skipped > 1)} above line {body[0]} skipped")
    return Contents(X, np.array(labels, object), (*notes, *columns.notes), places)


def _separator(sample: list[str]) -> str:
    """Each line votes, so that one ragged line is later named and does not hide the dialect."""
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    # Without its quoted cells a line cannot send the sniffer into its quadratic search for quotes.
    bare = [re.sub(r""""[^"]*"|['"]""", "x", line.strip(" "))[:2000] for line in sample]
    split = [line for line in bare if _SEPARATORS.keys() & set(line)]
    if not split:
        raise InputError("it is neither LIBSVM nor a table of two or more columns")
    return mode(sniffer.sniff(line, "".join(_SEPARATORS)).delimiter for line in split)


def _rows(lines: list[str], numbers: list[int], separator: str) -> Iterator[Row]:
    texts = (lines[number - 1].strip(" ") + "\n" for number in numbers)
    reader = csv.reader(texts, delimiter=separator, skipinitialspace=True)
    taken = 0
    try:
        for cells in reader:
            spanned = [lines[number - 1] for number in numbers[taken : reader.line_num]]
            if any(
                line.count(separator) >= spanned[0].count(separator) > 1 for line in spanned[1:]
            ):
                raise csv.Error("a quote that is not closed takes in the rows after it")
            yield numbers[taken], [cell.strip() for cell in cells]
            taken = reader.line_num
    except csv.Error as error:
        raise InputError(f"line {numbers[taken]}: {error}") from error


def _heading(
    top: list[Row], label: str | int | None, separator: str
) -> tuple[list[Row], list[str]]:
    """The rows above the data (titles, header, units), and the columns' names."""
    sample = [cells for _, cells in top[len(top) // 2 :]]
    width = mode(len(cells) for cells in sample)
    numeric = [
        column
        for column in range(width)
        if any(column < len(cells) and number_in(cells[column]) is not None for cells in sample)
    ]

    def is_data(cells: list[str]) -> bool:
        filled = [cells[column] for column in numeric if column < len(cells) and cells[column]]
        return 2 * sum(number_in(cell) is not None or is_missing(cell) for cell in filled) > len(
            filled
        )

    start = next((i for i, (_, cells) in enumerate(top) if is_data(cells)), None)
    if start is None:
        raise InputError(f"split at {_SEPARATORS[separator]}, it has no rows of numbers")
    if start + 1 < len(top) and _is_numbered_header(top[start:], label):
        start += 1
    above = top[:start]
    number, header = max(above, key=lambda row: sum(map(bool, row[1])), default=(0, []))
    if header and header[0].startswith("#") and (header[0] != "#" or separator == " "):
        # numpy.savetxt writes the header as a comment.
        header = [*filter(None, [header[0].lstrip("# ")]), *header[1:]]
    # A separator at the end of every row makes no column.
    while not any(any(cells[width - 1 :]) for cells in (header, *sample)):
        width -= 1
    named = sum(map(bool, header))
    if named <= max(1, width // 2):
        return above, [""] * width
    if len(header) < width or any(header[width:]):
        raise InputError(
            f"line {number}: the header has {named} names, but rows have {width} cells"
        )
    return above, header[:width]


def _is_numbered_header(rows: list[Row], label: str | int | None) -> bool:
    """Whether a first row of mostly numbers is a header: 0,1,2,... or one naming the label."""
    cells = rows[0][1]
    counted = [cell for cell in cells if number_in(cell) is not None]
    # pandas numbers the columns of each frame from 0, so a joined label may be another 0.
    numbering = counted[:-1] if counted[-1:] == ["0"] else counted
    if len(numbering) > 1 and numbering == [str(i) for i in range(len(numbering))]:
        if len(numbering) > 3:
            return True
        if any(all("." in "".join(row[i : i + 1]) for _, row in rows[1:]) for i in (0, 1)):
            raise InputError(f"line {rows[0][0]} may be a header or data: name the columns")
    words = set(cells).difference(counted, *(later for _, later in rows[1:]))
    return any(word == label or word.casefold() in LABEL_NAMES for word in words)


def _refuse_lost_rows(above: list[Row], columns: Columns, labels: set[str]) -> None:
    """A row above the data that carries one of the data's labels may be a damaged row of it."""
    for number, cells in above:
        if len(cells) > columns.label and (cell := cells[columns.label]) in labels:
            _any_body(iter([(number, cells)]), columns)
            if number_in(cell) is None:
                raise InputError(
                    f"line {number} may be a header or data: {quoted(cell)} is a label"
                )


def _refuse_thousands_points(rows: Iterator[Row], columns: Columns) -> None:
    """Where semicolons separate, 1.234 is often a thousand and more; 0.5 elsewhere settles it."""
    doubtful = []
    for number, cells in rows:
        marked = [cells[c] for c in columns.features if "." in cells[c] or "," in cells[c]]
        if any("," in cell or not may_be_thousands(cell) for cell in marked):
            return
        doubtful += [f"{quoted(cell)} on line {number}" for cell in marked[:1]]
    if doubtful:
        raise InputError(
            f"the point of {doubtful[0]} may mark decimals or thousands; remove thousands "
            "separators, or separate the cells by commas or tabs"
        )


def _plain_body(
    lines: list[str], body: list[int], separator: str, columns: Columns
) -> tuple[Floats, list[str], list[int]] | None:
    """The fast path, for one row a line, decimal points and no faults; None for any other table."""
    labels: list[str] = []

    def keep(cell: str) -> float:
        labels.append(cell.strip())
        return 0.0

    others = set(range(len(columns.names))) - set(columns.features)
    converters: dict[int | str, Callable[[str], float]] = dict.fromkeys(others, len)
    converters[columns.label] = keep
    texts = (lines[number - 1] for number in body)
    try:
        table = np.loadtxt(
            texts, delimiter=separator, comments=None, quotechar='"', converters=converters, ndmin=2
        )
    except ValueError:
        return None
    whole = table.shape == (len(body), len(columns.names)) and np.isfinite(table).all()
    if not whole or '"' in "".join(labels):
        return None
    return table.take(columns.features, axis=1), labels, body


def _any_body(rows: Iterator[Row], columns: Columns) -> tuple[Floats, list[str], list[int]]:
    width = len(columns.names)
    X, labels, places = [], [], []
    first: dict[str, str] = {}  # where each decimal mark was first seen
    sure_of_commas = False
    for number, cells in rows:
        if len(cells) < width or any(cells[width:]):
            raise InputError(f"line {number} has {len(cells)} cells, but other rows have {width}")
        texts = [cells[column] for column in columns.features]
        joined = "\0".join(texts)
        try:
            X.append(np.array(joined.replace(",", ".").split("\0"), np.float64))
            if "_" in joined or not np.isfinite(X[-1]).all():  # float() takes 2024_01 and nan
                raise ValueError(joined)
        except ValueError:
            column = next(c for c in columns.features if number_in(cells[c]) is None)
            why = why_no_feature(cells[column])
            raise InputError(f"line {number}, {columns.title(column)}: {why}") from None
        for mark in ".,":
            if mark not in first and mark in joined:
                first[mark] = f"{quoted(next(t for t in texts if mark in t))} on line {number}"
        if not sure_of_commas and "," in joined:
            sure_of_commas = any("," in t and not may_be_thousands(t) for t in texts)
        labels.append(cells[columns.label])
        places.append(number)
    if len(first) == 2:
        raise InputError(
            f"{first['.']} has a point and {first[',']} a comma; "
            "write one decimal mark and no thousands separators"
        )
    if "," in first and not sure_of_commas:
        raise InputError(
            f"the comma of {first[',']} may mark decimals or thousands; "
            "write a decimal point and no thousands separators"
        )
    return np.array(X), labels, places
