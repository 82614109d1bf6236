"""The positive class of a data set, and whether its labels suit the task."""

import numpy as np
from numpy.typing import NDArray

from boundkit.problems.cells import listed, number_in, quoted
from boundkit.problems.files.contents import Contents, Names, split_names
from boundkit.problems.labels import Label, classes_of, shown
from boundkit.terms import Floats, InputError


def encode_labels(
    contents: Contents, positive: Names, task: str | None, *, every_positive: bool
) -> tuple[Floats, str, tuple[str, ...]]:
    """The labels as numbers, a few words on their classes, and the `positive` that no row has."""
    classes = classes_of(contents.labels, contents.place)
    every = listed(map(shown, classes.names))
    column = "".join(f" ({note})" for note in contents.notes if note.startswith("label in"))
    if len(classes.names) == 1:
        raise InputError(f"every label is {every}{column}: one class only, so no pair to order")
    values, absent = classes.values, []
    if names := split_names(positive, [str(c) for c in classes.names]):
        matches = _matches(names, classes.names)
        absent = [name for name, row in zip(names, matches, strict=True) if not row.any()]
        if absent and (every_positive or not matches.any()):
            raise InputError(f"`positive` {quoted(absent[0])} is no label: they are {every}")
        values = np.where(matches.any(axis=0), 1.0, -1.0)
        if values.min() > 0:
            raise InputError(f"`positive` takes in every label ({every}): one class only")
    elif len(values) > 2 and task == "auc":
        raise InputError(
            f"AUC needs two classes, but the labels are {every}{column}: "
            "name the positive ones with `positive`, or another column with `label`"
        )
    elif task == "ranking" and not classes.ordered:
        raise InputError(
            f"ranking needs labels with an order, but these are text ({every}): "
            "write them as numbers, or name the better ones with `positive`"
        )
    elif len(values) > 2:
        return classes.y, f"{len(values)} distinct labels ({every})", ()
    chosen = values == values.max()
    sides = [
        f"{side} {listed(shown(classes.names[c]) for c in np.flatnonzero(mask))} "
        f"({_rows(mask[classes.codes].sum())})"
        for side, mask in (("positive class", chosen), ("negative", ~chosen))
    ]
    return values[classes.codes], ", ".join(sides), tuple(absent)


def _matches(names: list[str], classes: list[Label]) -> NDArray[np.bool_]:
    """Names by classes: whether the name spells the class."""
    truth = {"true": 1.0, "false": 0.0}
    wanted = [(name, truth.get(name.casefold(), number_in(name))) for name in names]
    return np.array([[c in spellings for c in classes] for spellings in wanted])


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count} rows"
