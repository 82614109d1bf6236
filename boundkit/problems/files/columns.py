"""Which column of a table is the label, and which are features."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from boundkit.problems.cells import Names, listed, quoted, split_names
from boundkit.terms import InputError, suggestion

LABEL_NAMES = ("label", "labels", "class", "target")


@dataclass(frozen=True)
class Columns:
    names: list[str]  # "" for a column with no name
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

    def features_of(self, frame: Any) -> Any:
        first, last = self.features[0], self.features[-1]
        together = self.features == list(range(first, last + 1))  # a slice copies nothing
        return frame.iloc[:, slice(first, last + 1) if together else self.features]

    def found_in(self, names: list[str]) -> "Columns":
        """The same columns in another table: by name if both have names, else by position."""
        if names == self.names or not (any(names) and any(self.names)):
            if len(names) != len(self.names):
                raise InputError(f"it has {len(names)} columns, but `like` has {len(self.names)}")
            return replace(self, names=names)
        wanted, places = [self.names[c] for c in (self.label, *self.features)], _places(names)
        if lacking := [name for name in wanted if len(places[name]) != 1]:
            raise InputError(f"`like` needs one column each named {listed(map(quoted, lacking))}")
        if len(set(wanted)) < len(wanted):
            raise InputError("`like` has two columns of one name, so the header must be the same")
        return Columns(names, places[wanted[0]][0], [places[name][0] for name in wanted[1:]])


@dataclass(frozen=True)
class Choice:
    """The columns that the user asked for: by `label` and `drop`, or as in the training data."""

    label: str | int | None = None
    drop: Names = None
    like: Columns | None = None

    @property
    def words(self) -> set[str]:
        """The names that a header should hold, in lower case."""
        names = self.like.names if self.like else split_names(self.drop) + split_names(self.label)
        return {name.casefold() for name in names if name and not _is_position(name)}

    def among(self, names: list[str]) -> Columns:
        if self.like:
            return self.like.found_in(names)
        dropped = set(find("drop", split_names(self.drop, names), names))
        # pandas and R write row names as a first column, the only one without a name.
        if len(names) > 2 and names[0] in ("", "Unnamed: 0") and all(names[1:]):
            dropped.add(0)
        kept = [column for column in range(len(names)) if column not in dropped]
        if self.label is not None:
            named = find("label", [str(self.label).strip()], names)
        elif len(named := named_labels(names, dropped)) > 1:
            options = listed(quoted(names[column]) for column in named)
            raise InputError(f"the label could be any of {options}: choose one with `label`")
        chosen = (named or kept or [0])[-1]
        features = [column for column in kept if column != chosen]
        if not features:
            raise InputError("no feature column is left beside the label")
        return Columns(names, chosen, features)

    def refuse_for(self, kind: str) -> None:
        if self.label is not None or split_names(self.drop):
            raise InputError(f"`label` and `drop` apply only to tables; this is {kind}")


def named_labels(names: Sequence[str], dropped: Collection[int] = ()) -> list[int]:
    """The columns called label, class or target; or else y, unless it is a coordinate beside x."""
    lower = [name.casefold() for name in names]
    kept = [(column, name) for column, name in enumerate(lower) if column not in dropped]
    named = [column for column, name in kept if name in LABEL_NAMES]
    return named if named or "x" in lower else [column for column, name in kept if name == "y"]


def find(argument: str, words: list[str], names: list[str]) -> list[int]:
    """Columns by name, or by position from 1 (from -1 at the right end)."""
    exact, loose = (_places(names), _places(map(str.casefold, names))) if words else ({}, {})
    columns = []
    for word in words:
        found = exact[word] or loose[word.casefold()]
        given = f"`{argument}` {quoted(word)}"
        if len(found) > 1:
            raise InputError(f"{given} names {len(found)} columns: give a position")
        if found:
            columns += found
        elif _is_position(word):
            if not 1 <= abs(position := int(word)) <= len(names):
                raise InputError(f"{given} is no position: columns run from 1 to {len(names)}")
            columns.append(position - 1 if position > 0 else len(names) + position)
        elif any(names):
            hint = suggestion(word, names) or f"; the columns are {listed(map(quoted, names))}"
            raise InputError(f"{given} is no column{hint}")
        else:
            raise InputError(f"{given} is no column: with no header, give a position")
    return columns


def _is_position(word: str) -> bool:
    return re.fullmatch(r"-?\d{1,9}", word) is not None


def _places(names: Iterable[str]) -> dict[str, list[int]]:
    places = defaultdict(list)
    for column, name in enumerate(names):
        places[name].append(column)
    return places
