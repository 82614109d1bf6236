"""The working precision of balls, which flint keeps in one global for all threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

DOUBLE = 53  # flint's default. Work that must repeat to the last digit asks for it.

_LOCK = RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits`, and then restore the caller's precision. Threads take turns."""
    with _LOCK, ctx.workprec(bits):
        yield
