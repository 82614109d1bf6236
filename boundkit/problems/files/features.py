"""A table's feature columns as numbers: text is one-hot encoded, and missing cells are filled."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from boundkit.problems.cells import (
    Names,
    is_missing,
    listed,
    may_be_thousands,
    number_in,
    quoted,
    split_names,
    two_spellings,
)
from boundkit.problems.files.columns import Columns, find
from boundkit.problems.files.contents import Contents, refuse_large
from boundkit.terms import Floats, InputError, real

EVERY_TEXT = "*"  # for `one_hot`: every column that holds text alone
_AVERAGES: dict[str, Any] = {"mean": np.mean, "median": np.median}
_MOST_NAMED = 100  # columns, for each fault in a message

Value = float | str | None  # None: missing
Cells = tuple[list[Value], NDArray[np.intp]]  # a column's distinct values; each row's among them


@dataclass(frozen=True, eq=False)
class Encoding:
    """What the training data settles. Columns are counted among the features."""

    categories: dict[int, list[float | str]] = field(default_factory=dict)
    fills: Floats | None = None


def one_hot_words(one_hot: Names, known: Sequence[str] = ()) -> list[str]:
    return [EVERY_TEXT] * one_hot if isinstance(one_hot, bool) else split_names(one_hot, known)


def encode_features(
    contents: Contents, columns: Columns, one_hot: Names, fill: Any, like: Encoding | None
) -> tuple[Floats, Encoding, list[str], list[str]]:
    """The features, their encoding, notes on it, and cautions."""
    frame = contents.X

    def titles(chosen: Iterable[int]) -> str:
        return listed(columns.title(columns.features[j]) for j in chosen)

    words = one_hot_words(one_hot, columns.names)
    named = set(find("one_hot", [word for word in words if word != EVERY_TEXT], columns.names))
    if strays := named.difference(columns.features):
        raise InputError(f"`one_hot` names {columns.title(min(strays))}, which is not a feature")
    encoded = {j for j, c in enumerate(columns.features) if c in named}.union(
        like.categories if like else ()
    )
    written = encoded.union(j for j, dtype in enumerate(frame.dtypes) if dtype.kind not in "biuf")
    cells = {j: _cells(frame.iloc[:, j], contents.decimal) for j in sorted(written)}
    text = [j for j, (values, _) in cells.items() if {*map(type, values)} - {type(None)} == {str}]
    encoded.update(text if EVERY_TEXT in words else ())
    X = _numbers(frame, cells, encoded)
    fills = like.fills if like else _fills(X, fill)
    notes, cautions = [], ["its last row may be a total of the others"] * _ends_in_total(X)
    if not np.isfinite(X).all():
        missing = np.isnan(X)
        if fills is not None:
            np.copyto(X, fills, where=missing)
            notes.append(f"missing cells filled: {missing.sum()}")
        if not np.isfinite(X).all():
            _refuse_faults(X, contents, columns, text)
    categories = like.categories if like else {j: _sorted(cells[j][0]) for j in sorted(encoded)}
    if categories:
        X = _one_hot(X, cells, categories)
        notes.append(f"{titles(categories)} one-hot encoded")
    if own := [j for j, known in categories.items() if not like and 2 * len(known) > len(X) > 20]:
        cautions.append(f"most rows are a category of their own in {titles(own)}")
    for j, known in () if like else categories.items():
        if alike := two_spellings(word for word in known if isinstance(word, str)):
            both = " and ".join(map(quoted, alike))
            cautions.append(f"{both} are taken as two categories in {titles([j])}")
    if new := [j for j, known in categories.items() if {*cells[j][0]} - {None, *known}]:
        cautions.append(f"categories that the training data lacks are all zeros, in {titles(new)}")
    return X, Encoding(categories, fills), notes, cautions


def _cells(column: Any, decimal: str) -> Cells:
    def value(cell: Any) -> Value:
        other_mark = "." if decimal == "," and isinstance(cell, str) else ","
        cell = " ".join(unicodedata.normalize("NFC", str(cell)).split())
        number = None if other_mark in cell else number_in(cell, truth=True)
        return number if number is not None else None if is_missing(cell) else cell

    try:
        codes, distinct = column.factorize()  # a missing cell has the code -1
    except TypeError as error:
        raise InputError(f"column {quoted(column.name)} holds neither numbers nor text") from error
    return [*map(value, distinct.tolist()), None], codes


def _numbers(frame: Any, cells: dict[int, Cells], encoded: set[int]) -> Floats:
    """With NaN for a missing cell, infinity for text, and 0 for a category."""
    if not cells:
        return np.asarray(frame.to_numpy(np.float64, copy=True))
    X = np.empty(frame.shape, order="F")
    plain = [j for j in range(X.shape[1]) if j not in cells]
    X[:, plain] = frame.take(plain, axis=1).to_numpy(np.float64)
    for j, (values, codes) in cells.items():
        numbers = np.array([np.inf if isinstance(v, str) else v for v in values], np.float64)
        X[:, j] = (np.where(np.isnan(numbers), np.nan, 0) if j in encoded else numbers)[codes]
    return X


def _ends_in_total(X: Floats) -> bool:
    some = np.nan_to_num(X[:, :10], posinf=0)
    with np.errstate(over="ignore", invalid="ignore"):
        sums = some[:-1].sum(axis=0)
        return len(X) > 4 and bool(sums.any()) and np.allclose(some[-1], sums, rtol=1e-3, atol=0)


def _fills(X: Floats, fill: Any) -> Floats | None:
    if fill is None:
        return None
    if isinstance(fill, str) and fill in _AVERAGES:
        known = (column[np.isfinite(column)] for column in X.T)
        return np.array(
            [_AVERAGES[fill](cells) if cells.size else 0 for cells in known], np.float64
        )
    if isinstance(fill, str) and (fill := None if "," in fill else number_in(fill)) is None:
        raise InputError(f"`fill` must be {', '.join(_AVERAGES)} or a number")
    return np.full(X.shape[1], real("fill", fill))


def _refuse_faults(X: Floats, contents: Contents, columns: Columns, text: list[int]) -> None:
    """Every column at fault in one message; one with numbers by the first of its faulty cells."""
    titles = [columns.title(column) for column in columns.features]
    unread, missing, faults = np.isinf(X), np.isnan(X), []

    def firsts(mask: NDArray[np.bool_]) -> list[tuple[str, str]]:
        places = ((int(mask[:, j].argmax()), j) for j in np.flatnonzero(mask.any(axis=0)))
        return [(f"{contents.place(i)}, {titles[j]}", contents.X.iat[i, j]) for i, j in places]

    if named := listed((titles[j] for j in text if unread[:, j].any()), _MOST_NAMED):
        faults.append(f"text in {named}: encode it with `one_hot`, or leave it out with `drop`")
    unread[:, text] = False
    number = "a number" + " with a decimal comma" * (contents.decimal == ",")
    slips = (
        f"{place}: {quoted(cell)} is not {number}"
        + " (write no thousands separators)" * may_be_thousands(str(cell))
        for place, cell in firsts(unread)
    )
    if named := listed(slips, _MOST_NAMED, "; "):
        faults.append(f"{named}; correct it, or name the column in `drop`, `one_hot` or `label`")
    if named := listed((place for place, _ in firsts(missing)), _MOST_NAMED, "; "):
        faults.append(f"{named}: cells are missing; give `fill` as mean, median or a number")
    raise InputError(". Also ".join(faults))


def _sorted(values: list[Value]) -> list[float | str]:
    return sorted({v for v in values if v is not None}, key=lambda v: (isinstance(v, str), v))


def _one_hot(X: Floats, cells: dict[int, Cells], categories: dict[int, list[Any]]) -> Floats:
    """A column of 0 and 1 for each category, where the text column stood."""
    refuse_large(X.itemsize * len(X) * sum(map(len, categories.values())))
    blocks = np.hsplit(X, X.shape[1])
    for j, known in categories.items():
        values, codes = cells[j]
        index = {category: i for i, category in enumerate(known)}
        chosen = np.array([index.get(value, -1) for value in values])[codes]
        blocks[j] = chosen[:, None] == np.arange(len(known))
    return np.hstack(blocks, dtype=np.float64)
