"""One cell of a table: a number, a missing value or text."""

import math
import re

from boundkit.problems.files.contents import quoted

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat"}


def number_in(cell: str) -> float | None:
    """The finite number that the cell holds, with a decimal point or a decimal comma."""
    number = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
    return number if math.isfinite(number) else None


def may_be_thousands(cell: str) -> bool:
    return _THOUSANDS.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def why_no_feature(cell: str) -> str:
    """The end of a message that starts with the cell's place."""
    if is_missing(cell):
        cause = f"the value is missing ({quoted(cell)})" if cell else "the cell is empty"
        return f"{cause}; fill it in, remove the row, or leave the column out with `drop`"
    return f"{quoted(cell)} is not a number; correct it, or name the column in `drop` or `label`"
