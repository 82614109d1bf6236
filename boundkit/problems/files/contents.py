"""What every reader returns, and the limits that they share."""

import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from boundkit.terms import InputError

MOST_BYTES = 2**30  # after decompression
MOST_FEATURES = 10_000_000

# One name or position, or several: in a list, or in one text with commas between them.
Names = str | float | Sequence[str | float] | None


@dataclass(frozen=True)
class Contents:
    X: Any  # float64, a dense array or a scipy.sparse.csr_array
    labels: NDArray[Any]  # as written: numbers or text
    notes: tuple[str, ...]  # how the source was understood
    lines: Sequence[int] | None = None  # the line of each row, in a text file

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"


def refuse_large(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"it holds more than the limit of {MOST_BYTES / 2**30:g} GiB of data")


def quoted(text: object) -> str:
    """A user's text, short and on one line, for a message."""
    return reprlib.repr(str(text))


def listed(words: Iterable[str], most: int = 12) -> str:
    every = list(words)
    more = f" and {len(every) - most} more" if len(every) > most else ""
    return ", ".join(every[:most]) + more


def split_names(names: Names, known: Sequence[str] = ()) -> list[str]:
    """The separate names; a known one keeps its commas."""
    if names is None:
        return []
    given = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    texts = [str(name).strip() for name in given]
    return [p.strip() for text in texts for p in ([text] if text in known else text.split(","))]
