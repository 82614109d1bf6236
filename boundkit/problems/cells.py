"""One cell of a table: a number, a missing value or text."""

import math
import re
import reprlib
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boundkit.terms import InputError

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


def quoted(text: object) -> str:
    """A user's text, short and on one line, for a message."""
    return reprlib.repr(str(text))


def listed(words: Iterable[str], most: int = 12) -> str:
    every = list(words)
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more


def as_array(values: Any) -> NDArray[Any]:
    """With a masked entry as a missing one."""
    if np.ma.is_masked(values):
        return np.where(values.mask, np.array(""), values.data.astype(object))
    try:
        return np.asarray(values)
    except ValueError as error:
        raise InputError("its rows are not all of one length") from error
