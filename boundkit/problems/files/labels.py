"""Labels as written, turned into numbers that suit the task."""

import unicodedata
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from boundkit.problems.files.cells import is_missing, may_be_thousands, number_in
from boundkit.problems.files.contents import Contents, Names, listed, quoted, split_names
from boundkit.terms import Floats, InputError

Classes = Sequence[float] | Sequence[str]
_FEW_CLASSES = 20  # among more, 'a' and 'A' are likely the letters of an alphabet


def encode_labels(
    contents: Contents, positive: Names, task: str | None, *, every_positive: bool
) -> tuple[Floats, str]:
    """The labels as numbers, and a few words on their classes.

    Numbers stay as they are, and text classes are numbered in sorted order; but two text classes,
    or any classes with `positive`, become -1 and +1.
    """
    classes, codes = _classes(contents)
    text = isinstance(classes[0], str)
    shown = [quoted(c) if isinstance(c, str) else f"{c:.15g}" for c in classes]
    column = "".join(f" ({note})" for note in contents.notes if note.startswith("label in"))
    if len(classes) == 1:
        raise InputError(f"every label is {shown[0]}{column}: one class only, so no pair to order")
    values = np.arange(float(len(classes))) if text else np.array(classes)
    if names := split_names(positive, [str(c) for c in classes]):
        chosen = _chosen(names, classes, shown, every_positive)
    elif len(classes) == 2:
        top = max(classes, key=_standing) if text else classes[1]
        chosen = np.array([c == top for c in classes])
    elif task == "auc":
        raise InputError(
            f"AUC needs two classes, but the labels are {listed(shown)}{column}: "
            "name the positive ones with `positive`, or another column with `label`"
        )
    elif task == "ranking" and text:
        raise InputError(
            f"ranking needs labels with an order, but these are text ({listed(shown)}): "
            "write them as numbers, or name the better ones with `positive`"
        )
    else:
        return values[codes], f"{len(classes)} distinct labels ({listed(shown)})"
    if names or text:
        values = np.where(chosen, 1.0, -1.0)
    sides = [
        f"{side} {listed(shown[c] for c in np.flatnonzero(mask))} ({_rows(mask[codes].sum())})"
        for side, mask in (("positive class", chosen), ("negative", ~chosen))
    ]
    return values[codes], ", ".join(sides)


def _standing(label: object) -> tuple[bool, str]:
    """The alphabet puts yes above no and true above false, but - above + and low above high."""
    word = str(label).casefold()
    return word in ("+", "high"), word


def absent_labels(contents: Contents, positive: Names) -> tuple[str, ...]:
    """Those of `positive` that no row has."""
    classes, _ = _classes(contents)
    names = split_names(positive, [str(c) for c in classes])
    return tuple(name for name in names if not _matches([name], classes).any())


def _classes(contents: Contents) -> tuple[Classes, NDArray[np.intp]]:
    """The distinct labels in order, all numbers or all text, and each row's place among them."""
    labels = contents.labels
    if labels.dtype.kind in "biuf" and np.isfinite(labels).all():
        numbers, codes = np.unique(labels.astype(np.float64), return_inverse=True)
        return numbers.tolist(), codes
    if labels.dtype.kind == "S":
        labels = np.char.decode(labels, errors="backslashreplace")
    cells = ["" if label is None else str(label).strip() for label in labels]
    values = {cell: number_in(cell) for cell in dict.fromkeys(cells)}
    some_numbers = any(value is not None for value in values.values())
    for cell, value in values.items():
        if is_missing(cell):
            raise InputError(f"{contents.place(cells.index(cell))}: the label is missing")
        if some_numbers and value is None:
            raise InputError(
                f"{contents.place(cells.index(cell))}: the label {quoted(cell)} is not a number, "
                "but other labels are"
            )
    if not some_numbers and len(values) <= _FEW_CLASSES:
        _refuse_two_spellings(list(values), lambda cell: contents.place(cells.index(cell)))
    commas = [cell for cell in values if some_numbers and "," in cell]
    if commas and all(map(may_be_thousands, commas)):
        place = contents.place(cells.index(commas[0]))
        raise InputError(
            f"{place}: the comma of {quoted(commas[0])} may mark decimals or thousands"
        )
    keys = [values[cell] for cell in cells] if some_numbers else cells
    classes, codes = np.unique(
        np.array(keys, float if some_numbers else object), return_inverse=True
    )
    return classes.tolist(), codes


def _refuse_two_spellings(classes: list[str], place: Callable[[str], str]) -> None:
    first: dict[str, str] = {}
    for cell in classes:
        earlier = first.setdefault(unicodedata.normalize("NFKC", cell).casefold().rstrip("."), cell)
        if earlier != cell:
            raise InputError(
                f"the labels {quoted(earlier)} ({place(earlier)}) and {quoted(cell)} "
                f"({place(cell)}) may be one class: spell them alike, or clearly apart"
            )


def _chosen(names: list[str], classes: Classes, shown: list[str], every: bool) -> NDArray[np.bool_]:
    matches = _matches(names, classes)
    absent = [name for name, row in zip(names, matches, strict=True) if not row.any()]
    if absent and (every or not matches.any()):
        raise InputError(f"`positive` {quoted(absent[0])} is no label: they are {listed(shown)}")
    chosen: NDArray[np.bool_] = np.logical_or.reduce(matches)
    if chosen.all():
        raise InputError(f"`positive` takes in every label ({listed(shown)}): one class only")
    return chosen


def _matches(names: list[str], classes: Classes) -> NDArray[np.bool_]:
    """Names by classes: whether the name spells the class."""
    truth = {"true": 1.0, "false": 0.0}
    wanted = [(name, truth.get(name.casefold(), number_in(name))) for name in names]
    return np.array([[c in spellings for c in classes] for spellings in wanted])


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count} rows"
