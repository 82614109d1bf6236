"""What every reader returns, and the limits that they share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from boundkit.problems.cells import is_missing, quoted
from boundkit.terms import InputError

MOST_BYTES = 2**30  # after decompression

# One name or position, or several: in a list, or in one text with commas between them.
Names = str | float | Sequence[str | float] | None


@dataclass(frozen=True)
class Contents:
    X: Any  # float64, a dense array or a scipy.sparse.csr_array
    labels: Any  # as written: numbers, text or an ordered category
    notes: tuple[str, ...]  # how the source was understood
    lines: Sequence[int] | None = None  # the line of each row, in a text file

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"


def refuse_large(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"it holds more than the limit of {MOST_BYTES / 2**30:g} GiB of data")


def why_no_feature(cell: str) -> str:
    """The end of a message that starts with the cell's place."""
    if is_missing(cell):
        cause = f"the value is missing ({quoted(cell)})" if cell else "the cell is empty"
        return f"{cause}; fill it in, remove the row, or leave the column out with `drop`"
    return f"{quoted(cell)} is not a number; correct it, or name the column in `drop` or `label`"


def split_names(names: Names, known: Sequence[str] = ()) -> list[str]:
    """The separate names; a known one keeps its commas."""
    if names is None:
        return []
    given = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    texts = [str(name).strip() for name in given]
    return [p.strip() for text in texts for p in ([text] if text in known else text.split(","))]
