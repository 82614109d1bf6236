"""A file's bytes as lines of text."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable
from typing import Any

from boundkit.problems.files.contents import refuse_large
from boundkit.terms import InputError

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def text_lines(raw: bytes, suffix: str) -> list[str]:
    """The lines, without their ends, of a plain file or of one compressed as its suffix says."""
    stream = OPENERS[suffix](io.BytesIO(raw)) if suffix in OPENERS else io.BytesIO(raw)
    # Bytes that are not UTF-8 can only matter in names, which backslashreplace keeps distinct.
    reader = io.TextIOWrapper(stream, encoding="utf-8-sig", errors="backslashreplace")
    pieces, size = [], 0
    try:
        while piece := reader.read(2**24):
            if "\0" in piece:
                raise InputError(
                    "it is not UTF-8 text: save a spreadsheet or a UTF-16 file as CSV in UTF-8, "
                    "and end the name of a compressed file in .gz, .bz2 or .xz"
                )
            refuse_large(size := size + len(piece))
            pieces.append(piece)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise InputError(f"it is not a whole {suffix} file ({error})") from error
    return "".join(pieces).split("\n")
