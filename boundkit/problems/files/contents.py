"""What every reader returns, and the limit that they share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, Any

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


def lines_of(text: str) -> Iterator[str]:
    """One by one, and with their ends, so that the top of a large file costs little."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def read_whole(stream: IO[bytes]) -> bytes:
    """The size of a pipe, or of a compressed file's contents, is not known beforehand."""
    refuse_large(len(raw := stream.read(MOST_BYTES + 1)))
    if not raw:
        raise InputError("it is empty")
    return raw


def refuse_large(size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(f"it holds more than the limit of {MOST_BYTES / 2**30:g} GiB of data")
