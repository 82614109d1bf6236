"""One cell of a table: a number, a missing value or text."""

import math
import re
import reprlib
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boundkit.terms import InputError

_NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|[.,]\d+)([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
MISSING = {"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>", "nat"}


# One name or position, or several: in a list, or in one text with commas between them.
Names = str | float | Sequence[str | float] | None


def number_in(cell: str, *, truth: bool = False) -> float | None:
    """The finite number in the cell, with a decimal point or comma; with `truth`, true is 1."""
    if truth and cell.casefold() in ("false", "true"):
        return float(cell.casefold() == "true")
    cell = cell.replace("\N{MINUS SIGN}", "-")
    number = float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else math.nan
    return number if math.isfinite(number) else None


def may_be_thousands(cell: str) -> bool:
    return _THOUSANDS.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.casefold() in MISSING


def two_spellings(words: Iterable[str]) -> tuple[str, str] | None:
    """Two of these distinct words that differ only in case, width or a closing period."""
    seen: dict[str, str] = {}
    for word in words:
        earlier = seen.setdefault(unicodedata.normalize("NFKC", word).casefold().rstrip("."), word)
        if earlier != word:
            return earlier, word
    return None


def quoted(text: object) -> str:
    """A user's text, short and on one line, for a message."""
    return reprlib.repr(str(text))


def listed(words: Iterable[str], most: int = 12, between: str = ", ") -> str:
    every = list(words)
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return between.join(every[:most]) + more


def split_names(names: Names, known: Sequence[str] = ()) -> list[str]:
    """The separate names; a known one keeps its commas."""
    if names is None:
        return []
    given = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    texts, whole = [str(name).strip() for name in given], set(known)
    return [p.strip() for text in texts for p in ([text] if text in whole else text.split(","))]


def plain_names(names: object) -> object:
    """Labels and columns in JSON's types. The readers match any other by its text."""
    if isinstance(names, np.ndarray | np.generic):
        names = names.tolist()
    if names is None or type(names) in (bool, int, float):
        return names
    if isinstance(names, str) or not isinstance(names, Iterable):
        return str(names)
    return [plain_names(x) for x in names]


def as_array(values: Any) -> NDArray[Any]:
    """With a masked entry as a missing one."""
    if np.ma.is_masked(values):
        return np.where(values.mask, np.array(""), values.data.astype(object))
    try:
        return np.asarray(values)
    except ValueError as error:
        raise InputError("its rows are not all of one length") from error
