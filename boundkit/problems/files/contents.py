"""What every reader returns, and the limit that they share."""

import io
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from boundkit.problems.files.columns import Columns
from boundkit.problems.labels import Place, row_number
from boundkit.terms import InputError

MOST_BYTES = 2**30  # after decompression


@dataclass(frozen=True, eq=False)
class Contents:
    X: Any  # a data frame of the feature columns, as written; or a float64 csr_array
    labels: Any  # as written
    notes: tuple[str, ...]  # how the source was understood
    columns: Columns | None = None  # None for a csr_array
    place: Place = row_number
    decimal: str = "."
    first: int | None = None  # the index of a LIBSVM file's first feature
    qid: NDArray[Any] | None = None
    cautions: tuple[str, ...] = ()  # what was left unread


def as_text(utf8: bytes) -> io.TextIOWrapper:
    """Bytes that are not UTF-8 can only matter in names, which backslashreplace keeps distinct."""
    return io.TextIOWrapper(io.BytesIO(utf8), "utf-8-sig", "backslashreplace")


def refuse_large(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"it holds more than the limit of {MOST_BYTES / 2**30:g} GiB of data")
