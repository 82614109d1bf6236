"""Delimited text. CleverCSV finds the dialect, and pandas reads the cells."""

import csv
import io
import re
import warnings
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from typing import Any

from boundkit.problems.cells import MISSING, is_missing, may_be_thousands, number_in, quoted
from boundkit.problems.files.columns import Choice, Columns
from boundkit.problems.files.contents import Contents, lines_of
from boundkit.problems.files.header import Row, find_heading, refuse_lone_label, refuse_lost_rows
from boundkit.terms import InputError

_SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_TOP_ROWS = 60  # the last ten of them must be data
_EMPTY = re.compile(r"""[\s;|,"]*""")
_PADDING = re.compile(r"(?<=[\t;|, ]) +| +(?=[\t;|,])")


def read_text(text: str, choice: Choice) -> Contents:
    import clevercsv

    if text[-20:].rstrip().endswith("\n```"):  # a table that was copied from Markdown
        text = text[: text.rindex("```")]
    top = list(islice((x for x in lines_of(text) if not _EMPTY.fullmatch(x)), _TOP_ROWS))
    if not top:
        raise InputError("it is empty")
    lines = (line[:1000] for line in top[len(top) // 2 :][-10:])
    sample = "".join(_PADDING.sub("", line).strip(" \n") + "\n" for line in lines)
    sample = re.sub(r"[~\\]", "x", sample)  # CleverCSV would take these for a quote and an escape
    sniff = partial(clevercsv.Sniffer().sniff, delimiters=list(_SEPARATORS))
    dialect = sniff(sample) if "'" in sample else None
    single = dialect and dialect.quotechar == "'" and _is_single_quoted(text, dialect.delimiter)
    dialect = dialect if single else sniff(sample.replace("'", "x"))
    if not dialect or dialect.delimiter not in _SEPARATORS:
        raise InputError("it is neither LIBSVM nor a table of two or more columns")
    return read_delimited(text, choice, dialect.delimiter, "'" if single else '"')


def _is_single_quoted(text: str, separator: str | None) -> bool:
    """Apostrophes are letters, as in '90s, unless they alone enclose cells, and spoil no row."""
    if not separator:
        return False
    edge = re.escape(separator) + r"\n"
    opening = rf"(?<![^{edge}]) *"
    rest = re.sub(rf"{opening}'(?:[^'\n]|'')*' *(?![^{edge}])", "", text)
    if re.search(opening + r"['\"]", rest):
        return False
    single, double = (
        {len(cells) for _, cells in islice(_rows(text, separator, quote), _TOP_ROWS)}
        for quote in "'\""
    )
    return len(single) <= len(double)


def read_delimited(
    text: str, choice: Choice, separator: str, quote: str, kind: str = ""
) -> Contents:
    rows = partial(_rows, text, separator, quote)
    top = list(islice(rows(), _TOP_ROWS))
    heading = find_heading(top, choice)
    columns = choice.among(heading.names)
    width, first = len(columns.names), top[len(heading.above)][0]
    body = partial(rows, first)
    decimal = _decimal_mark(body(), columns, separator, quote, text)
    count = max(width, *(len(cells) for _, cells in top[len(heading.above) :]))
    label = "".join(top[-1][1][columns.label : columns.label + 1])
    _refuse_joined(label, top[-1][0], separator)
    words = {columns.label: str} if label.lower() in ("true", "false") else None  # not 1 and 0
    data = text.split("\n", first - 1)[-1].encode()
    parse = partial(_parsed, data, separator, quotechar=quote, decimal=decimal, dtype=words)
    try:
        frame = parse(names=range(count))
    except InputError:
        _refuse_ragged(body(), width)
        frame = parse(names=range(width), usecols=range(width))  # only separators follow
    if _may_be_ragged(frame, width):
        _refuse_ragged(body(), width)
        frame = frame.dropna(how="all")
    labels = frame[columns.label]
    refuse_lost_rows(heading, columns, labels)
    if not (heading.line or choice.like or columns.label in heading.numeric):
        refuse_lone_label(labels.tolist(), top[len(heading.above) :], heading.numeric)
    notes = [kind or f"table with {_SEPARATORS[separator]}"]
    notes[0] += f" and {'a' if heading.line else 'no'} header"
    if skipped := len(heading.above) - bool(heading.line):
        notes.append(f"{skipped} other line{'s' * (skipped > 1)} above line {first} skipped")
    lines = cache(lambda: [line for line, _ in body()])
    return Contents(
        columns.features_of(frame),
        labels,
        (*notes, *columns.notes),
        columns,
        lambda row: f"line {lines()[row]}",
        decimal,
    )


def _parsed(data: bytes, separator: str, **options: Any) -> Any:
    import pandas as pd

    try:
        # A column that mixes numbers and text is named later.
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            return pd.read_csv(
                io.BytesIO(data),
                header=None,
                sep=r"\s+" if separator == " " else separator,
                skipinitialspace=b" " in data,  # it costs a third more
                na_values=[*MISSING, *map(str.upper, MISSING), "NaN"],
                keep_default_na=False,
                **options,
            )
    except ValueError as error:
        raise InputError(f"its cells cannot be read ({str(error).strip()})") from error


def _may_be_ragged(frame: Any, width: int) -> bool:
    """pandas pads a short row, and lets a stray quote take in the rows after it."""
    if frame[width - 1].hasnans or frame.iloc[:, width:].notna().any(axis=None):
        return True
    words = (frame[c].astype(str) for c, dtype in frame.dtypes.items() if dtype.kind == "O")
    return any(column.str.contains("\n", regex=False).any() for column in words)


def _rows(text: str, separator: str, quote: str, first: int = 1) -> Iterator[Row]:
    """The rows that are not empty, one by one: slow, but with their lines."""
    lines = (line.strip(" \n") + "\n" for line in islice(lines_of(text), first - 1, None))
    spaced = (line.replace("\t", " ") for line in lines) if separator == " " else lines
    reader: Any = csv.reader(spaced, delimiter=separator, quotechar=quote, skipinitialspace=True)
    line = first
    try:
        for cells in reader:
            if reader.line_num + first - 1 > line:
                start, *rest = (x.count(separator) for x in separator.join(cells).split("\n"))
                if max(rest, default=0) >= start > 1:
                    raise csv.Error("a quote that is not closed takes in the rows after it")
            if any(cells) and (len(cells) > 1 or cells[0].strip(" \t")):  # as pandas has it
                yield line, [cell.strip() for cell in cells]
            line = first + reader.line_num
    except csv.Error as error:
        raise InputError(f"line {line}: {error}") from error


def _refuse_ragged(rows: Iterator[Row], width: int) -> None:
    for line, cells in rows:
        if len(cells) < width or any(cells[width:]):
            raise InputError(f"line {line} has {len(cells)} cells, but other rows have {width}")
        if all(map(is_missing, cells)):
            raise InputError(f"line {line}: every cell is missing")


def _refuse_joined(label: str, line: int, separator: str) -> None:
    words = label.split()
    if separator == "\t" and len(words) > 1 and None not in map(number_in, words):
        raise InputError(
            f"line {line}: the label {quoted(label)} is several numbers; "
            "separate every cell by a tab"
        )


def _decimal_mark(
    rows: Iterator[Row], columns: Columns, separator: str, quote: str, text: str
) -> str:
    """1,234 (with semicolons, also 1.234) may be a thousand and more; 0,5 elsewhere settles it."""
    # Without one of these signs there is no doubt, and no need to go through every row.
    quoted_comma = rf"{quote}[-+]?\d*,\d[-+\deE ]*{quote}"
    signs = {",": [quoted_comma], ";": [r",\d", r"\.\d"]}.get(separator, [r",\d"])
    doubtful = ""
    for count, (line, cells) in enumerate(rows):
        if count == 3 and not any(re.search(sign, text) for sign in signs):
            break
        for cell in (cells[column] for column in columns.features if column < len(cells)):
            mark = "," if "," in cell else "." if "." in cell else ""
            if mark and number_in(cell) is not None:
                if not may_be_thousands(cell) or (mark == "." and separator != ";"):
                    return mark
                doubtful = doubtful or f"{quoted(cell)} on line {line}"
    if doubtful:
        raise InputError(
            f"{doubtful} may mark decimals or thousands; write no thousands separators, and "
            "decimal points with commas or tabs between the cells"
        )
    return "."
