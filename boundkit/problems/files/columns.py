"""Which column of a table is the label, and which are features."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from boundkit.problems.cells import listed, quoted
from boundkit.problems.files.contents import Names, split_names
from boundkit.terms import InputError, suggestion

LABEL_NAMES = ("label", "labels", "class", "target")


@dataclass(frozen=True)
class Columns:
    names: Sequence[str]  # "" for a column with no name
    label: int
    features: list[int]

    def title(self, column: int) -> str:
        name = self.names[column]
        return f"column {column + 1}" + (f" ({quoted(name)})" if name else "")

    @property
    def notes(self) -> tuple[str, ...]:
        dropped = sorted(set(range(len(self.names))) - {self.label, *self.features})
        without = (f"without {listed(map(self.title, dropped), 4)}",) if dropped else ()
        return (*without, f"label in {self.title(self.label)}")


def choose_columns(names: Sequence[str], label: str | int | None, drop: Names) -> Columns:
    """By default the label is the column called label, class, target or y, or else the last."""
    dropped = {_find("drop", name, names) for name in split_names(drop, names)}
    # pandas and R write row names as a first column, the only one without a name.
    if len(names) > 2 and names[0] in ("", "Unnamed: 0") and all(names[1:]):
        dropped.add(0)
    kept = [column for column in range(len(names)) if column not in dropped]
    if label is None:
        named = [column for column in kept if names[column].casefold() in LABEL_NAMES]
        if not named and "x" not in map(str.casefold, names):  # beside x, y is a coordinate
            named = [column for column in kept if names[column].casefold() == "y"]
        if len(named) > 1:
            options = listed(quoted(names[column]) for column in named)
            raise InputError(f"the label could be any of {options}: choose one with `label`")
        chosen = (named or kept or [0])[-1]
    else:
        chosen = _find("label", str(label).strip(), names)
    features = [column for column in kept if column != chosen]
    if not features:
        raise InputError("no feature column is left beside the label")
    return Columns(names, chosen, features)


def _find(argument: str, word: str, names: Sequence[str]) -> int:
    """A column by its name, or by its position from 1 (from -1 at the right end)."""
    found = [column for column, name in enumerate(names) if name == word] or [
        column for column, name in enumerate(names) if name.casefold() == word.casefold()
    ]
    if len(found) > 1:
        raise InputError(f"`{argument}` {quoted(word)} names {len(found)} columns: give a position")
    if found:
        return found[0]
    if re.fullmatch(r"-?\d{1,9}", word):
        if 1 <= abs(position := int(word)) <= len(names):
            return position - 1 if position > 0 else len(names) + position
        raise InputError(f"`{argument}` {word} is no position: columns run from 1 to {len(names)}")
    if not any(names):
        raise InputError(
            f"`{argument}` {quoted(word)} is no column: with no header, give a position"
        )
    hint = suggestion(word, names) or f"; the columns are {listed(map(quoted, names))}"
    raise InputError(f"`{argument}` {quoted(word)} is no column{hint}")
