"""The positive class of a data set, and whether its labels suit the task."""

import numpy as np

from boundkit.problems.cells import Names, listed, number_in, quoted, split_names
from boundkit.problems.labels import Classes, Label, shown
from boundkit.terms import Floats, InputError

Numbering = dict[Label, float]  # the number that stands for each label


def numbered(classes: Classes, positive: Names, *, every: bool) -> tuple[Floats, tuple[str, ...]]:
    """Each class's number, and the `positive` that no row has (with `every`, there are none)."""
    if not (names := split_names(positive, [str(c) for c in classes.names])):
        return classes.values, ()
    spellings = {name: {name, number_in(name, truth=True)} for name in names}
    absent = tuple(name for name in names if spellings[name].isdisjoint(classes.names))
    if absent and (every or len(absent) == len(names)):
        known = listed(map(shown, classes.names))
        raise InputError(f"`positive` {quoted(absent[0])} is no label: they are {known}")
    chosen = set().union(*spellings.values())
    return np.array([1.0 if c in chosen else -1.0 for c in classes.names]), absent


def numbered_like(classes: Classes, training: Numbering) -> Floats:
    """Only among more than two numeric grades can a new label be placed."""
    new = [name for name in classes.names if name not in training]
    if new and (len(training) <= 2 or any(isinstance(c, str) for c in (*new, *training))):
        known = listed(map(shown, training))
        raise InputError(f"the label {shown(new[0])} is not among those of `like`: {known}")
    kept = all(name == value for name, value in training.items())
    return np.array([training.get(c, c if kept else -1) for c in classes.names], np.float64)


def check_task(classes: Classes, values: Floats, task: str, column: str) -> None:
    every, count = listed(map(shown, classes.names)), len(set(values))
    if len(classes.codes) < 2:
        raise InputError("a pair needs two rows, but it has 1")
    if len(values) == 1:
        raise InputError(f"every label is {every}{column}: one class only, so no pair to order")
    if count == 1:
        raise InputError(f"`positive` takes in every label ({every}): one class only")
    if count > 2 and task == "auc":
        raise InputError(
            f"AUC needs two classes, but the labels are {every}{column}: "
            "name the positive ones with `positive`, or another column with `label`"
        )
    if count > 2 and task == "ranking" and not classes.ordered:
        raise InputError(
            f"ranking needs labels with an order, but these are text ({every}): "
            "write them as numbers, or name the better ones with `positive`"
        )


def describe(classes: Classes, values: Floats) -> str:
    if len(set(values)) != 2:
        count = f"{len(values)} distinct label{'s' * (len(values) > 1)}"
        return f"{count} ({listed(map(shown, classes.names))})"
    sides = []
    for side, mask in (
        ("positive class", values > values.min()),
        ("negative", values < values.max()),
    ):
        names = listed(shown(classes.names[c]) for c in np.flatnonzero(mask))
        rows = mask[classes.codes].sum()
        sides.append(f"{side} {names} ({rows} row{'s' * int(rows > 1)})")
    return ", ".join(sides)
