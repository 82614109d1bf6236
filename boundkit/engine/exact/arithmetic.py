"""The few operations in which floats and balls differ. All else is written once, on arrays."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain
from operator import mul
from threading import RLock
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx, fmpq
from numpy.typing import NDArray

Numbers = NDArray[Any]  # of floats, or of balls and rational numbers

DOUBLE = 53  # flint's default precision. Work that must repeat to the last digit asks for it.
_LOCK = RLock()
_TERMS = 14  # of a series, each of which costs about as much as a squaring


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits`. flint keeps one precision for all threads, so they take turns."""
    with _LOCK, ctx.workprec(bits):
        yield


@dataclass(frozen=True)
class Numerics:
    """`advance(D, x, T)` is (I + D)^T x and `product(A, B)` is AB, for stacks of matrices.

    With `balls`, whole and rational numbers stay exact until they meet a ball or one of those two.
    """

    balls: bool
    dtype: type
    number: Callable[[Any], Any]
    advance: Callable[[Numbers, Numbers, int], Numbers]
    product: Callable[[Numbers, Numbers], Numbers]

    def lift(self, values: Any) -> Numbers:
        return np.asarray(values, dtype=self.dtype)

    def zeros(self, *shape: int) -> Numbers:
        return np.zeros(shape, self.dtype)


@cache
def identity(size: int, dtype: Any) -> Numbers:
    return np.eye(size, dtype=dtype)


def _float_advance(change: Numbers, state: Numbers, steps: int) -> Numbers:
    """Many tiny steps are first joined in a few, so the squarings do not grow with their number."""
    fastest = abs(change.diagonal(axis1=1, axis2=2)).max() if steps >> _TERMS else 1
    squarings = max(math.frexp(16 * fastest * steps)[1], 0)
    if steps >> (squarings + _TERMS):
        joined = _binomial_series(change, steps / 2**squarings)
        if joined is not None:
            return _by_squaring(joined, state, 2**squarings)
    return _by_squaring(change.copy(), state, steps)


def _binomial_series(change: Numbers, power: float) -> Numbers | None:
    """(I + change)^power - I, unless the last term still counts in some entry."""
    total = term = power * change
    for j in range(1, _TERMS):
        term = term @ change
        term *= (power - j) / (j + 1)
        total += term
    return total if (abs(term) <= 1e-13 * abs(total)).all() else None


def _by_squaring(change: Numbers, state: Numbers, steps: int) -> Numbers:
    # Each power is diag(kept) + change, where kept is 0 or 1. Carrying the 1 apart saves a tiny
    # step from rounding; dropping it once an entry has decayed saves a tiny remainder.
    columns, size = state[:, None], len(state)
    diagonal = np.einsum("bii->bi", change)[:, None]
    kept: Any = 1.0
    kept_diagonal = identity(size, float)
    for bit in range(steps.bit_length()):
        power = kept_diagonal + change
        if steps >> bit & 1:
            columns = power @ columns
        if steps >> bit > 1:
            if np.count_nonzero(low := diagonal < -0.5):
                decayed = kept * low
                diagonal += decayed
                kept = kept - decayed
                kept_diagonal = kept * kept_diagonal
            np.add(power @ change, change * kept, out=change)
    return columns[:, :, 0]


def _ball_advance(change: Numbers, state: Numbers, steps: int) -> Numbers:
    # The working precision grows with log T, so a tiny step survives being added to 1.
    one, first = _matrix(identity(len(state), int)), _matrix(state[:, None])
    results = []
    for matrix in change:
        power, column = _matrix(matrix) + one, first
        for bit in range(steps.bit_length()):
            if bit:
                power = power * power
            if steps >> bit & 1:
                column = power * column
        results += column.entries()
    return np.fromiter(results, object).reshape(len(change), -1)


def _ball_product(lefts: Numbers, rights: Numbers) -> Numbers:
    pairs = zip(lefts, rights, strict=True)
    entries = chain.from_iterable((_matrix(a) * _matrix(b)).entries() for a, b in pairs)
    return np.fromiter(entries, object).reshape(*lefts.shape[:2], -1)


def _matrix(entries: Numbers) -> arb_mat:
    rows, columns = entries.shape
    return arb_mat(rows, columns, entries.ravel().tolist())


FLOATS = Numerics(False, float, float, _float_advance, np.matmul)
BALLS = Numerics(True, object, partial(mul, fmpq(1)), _ball_advance, _ball_product)

unions = np.frompyfunc(lambda x, y: arb(x).union(y), 2, 1)


def shortened(x: Any) -> Any:
    """A rational number as a ball, once it has grown long."""
    return arb(x) if isinstance(x, fmpq) and x.height_bits() > 4 * ctx.prec else x
