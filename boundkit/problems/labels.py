"""Labels as given: their classes, in order, and the numbers that stand for them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boundkit.problems.cells import (
    as_array,
    is_missing,
    may_be_thousands,
    number_in,
    quoted,
    two_spellings,
)
from boundkit.terms import Floats, InputError

Label = float | str
Place = Callable[[int], str]  # where a row is, for a message
_FEW_CLASSES = 20  # among more, 'a' and 'A' are likely the letters of an alphabet


@dataclass(frozen=True, eq=False)
class Classes:
    """Numbers stand for themselves. Other classes are numbered in order; two become -1 and +1."""

    names: list[Label]
    values: Floats  # the number that stands for each class
    codes: NDArray[np.intp]  # each row's class
    ordered: bool  # whether a larger value means a better label; text is merely sorted

    @property
    def y(self) -> Floats:
        return self.values[self.codes]


def shown(label: Label) -> str:
    return quoted(label) if isinstance(label, str) else f"{label:.15g}"


def row_number(row: int) -> str:
    return f"row {row + 1}"


def vector(given: Any) -> Any:
    """An ordered pandas Categorical, if `given` declares an order; else an array."""
    if hasattr(given, "to_pandas"):  # Arrow and Polars
        given = given.to_pandas()
    if hasattr(given, "iloc") and given.shape[1:] == (1,):
        given = given.iloc[:, 0]
    if getattr(getattr(given, "dtype", None), "ordered", False):
        return getattr(given, "array", given)
    array = as_array(given)
    return array[:, 0] if array.shape[1:] == (1,) else array


def classes_of(labels: Any, place: Place = row_number) -> Classes:
    """`labels` is a `vector`."""
    if not isinstance(labels, np.ndarray):
        return _declared(labels, place)
    if labels.dtype.kind in "biuf" and np.isfinite(labels).all():
        numbers, codes = np.unique(labels.astype(np.float64), return_inverse=True)
        return Classes(numbers.tolist(), numbers, codes, ordered=True)
    if labels.dtype.kind == "S":
        labels = np.char.decode(labels, errors="backslashreplace")
    cells = ["" if label is None else str(label) for label in labels.tolist()]
    index = {cell: i for i, cell in enumerate(dict.fromkeys(cells))}
    codes = np.fromiter(map(index.__getitem__, cells), np.intp)
    return _written([cell.strip() for cell in index], codes, place)


def _declared(labels: Any, place: Place) -> Classes:
    ranks, codes = np.unique(labels.codes, return_inverse=True)
    if ranks[0] < 0:
        raise InputError(f"{place(int(codes.argmin()))}: the label is missing")
    present = np.asarray(labels.categories)[ranks]
    numeric = present.dtype.kind in "biuf"
    names: list[Label] = [float(name) if numeric else str(name) for name in present]
    if numeric and np.all(present[:-1] < present[1:]):
        return classes_of(present[codes], place)
    values = np.array([-1.0, 1.0]) if len(names) == 2 else ranks.astype(np.float64)
    return Classes(names, values, codes, ordered=True)


def _written(cells: list[str], rows: NDArray[np.intp], place: Place) -> Classes:
    """Labels in text, which must be all numbers or all words: row i has cells[rows[i]]."""

    def first(cell: str) -> str:
        return place(int(np.argmax(rows == cells.index(cell))))

    numbers = {cell: number_in(cell) for cell in dict.fromkeys(cells)}
    words = [cell for cell, number in numbers.items() if number is None]
    if missing := [word for word in words if is_missing(word)]:
        raise InputError(f"{first(missing[0])}: the label is missing")
    if not words:
        commas = [cell for cell in numbers if "," in cell]
        if commas and all(map(may_be_thousands, commas)):
            raise InputError(
                f"{first(commas[0])}: the comma of {quoted(commas[0])} may mark decimals or "
                "thousands"
            )
        return classes_of(np.array([numbers[cell] for cell in cells], np.float64)[rows])
    if len(words) < len(numbers):
        raise InputError(
            f"{first(words[0])}: the label {quoted(words[0])} is not a number, but other labels are"
        )
    if len(words) <= _FEW_CLASSES and (alike := two_spellings(words)):
        both = " and ".join(f"{quoted(word)} ({first(word)})" for word in alike)
        raise InputError(f"the labels {both} may be one class: spell them alike, or clearly apart")
    two = len(words) == 2
    code = {word: i for i, word in enumerate(sorted(words, key=_standing if two else str))}
    values = np.array([-1.0, 1.0]) if two else np.arange(float(len(words)))
    return Classes([*code], values, np.array([code[cell] for cell in cells])[rows], ordered=two)


def _standing(word: str) -> tuple[bool, str]:
    """The alphabet puts yes above no and true above false, but - above + and low above high."""
    return word.casefold() in ("+", "high"), word.casefold()
