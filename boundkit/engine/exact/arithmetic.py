"""The few operations in which floats and balls differ. All else is written once, on arrays."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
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


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits`. flint keeps one precision for all threads, so they take turns."""
    with _LOCK, ctx.workprec(bits):
        yield


@dataclass(frozen=True)
class Numerics:
    """`advance(D, x, T)` is (I + D)^T x and `product(A, B)` is AB, along the first axis.

    With `balls`, whole and rational numbers stay exact until they meet a ball or one of those two.
    """

    balls: bool
    dtype: type
    number: Callable[[Any], Any]
    advance: Callable[[Numbers, Numbers, int], Numbers]
    product: Callable[[Numbers, Numbers], Numbers]

    def lift(self, values: Any) -> Numbers:
        return np.asarray(values, dtype=self.dtype)


def _float_advance(change: Numbers, states: Numbers, steps: int) -> Numbers:
    # Each power is kept + change, where kept has 0 or 1 on its diagonal. Carrying the 1 apart saves
    # a tiny step from rounding; dropping it once an entry has decayed saves a tiny remainder.
    change, kept, kept_columns = change.copy(), np.zeros(change.shape), np.ones(change.shape)
    diagonal, ones = np.einsum("bii->bi", change), np.einsum("bii->bi", kept)
    ones += 1
    columns, first_decay = states[:, :, None], -math.frexp(abs(diagonal).max() or 1)[1] - 2
    for bit in range(steps.bit_length()):
        if bit >= first_decay and np.count_nonzero(decayed := ones * (diagonal < -0.5)):
            diagonal += decayed
            ones -= decayed
            kept_columns[...] = ones[:, None]
        power = kept + change
        if steps >> bit & 1:
            columns = power @ columns
        if steps >> bit > 1:
            np.add(power @ change, change * kept_columns, out=change)
    return columns[:, :, 0]


def _ball_advance(change: Numbers, states: Numbers, steps: int) -> Numbers:
    # The working precision grows with log T, so a tiny step survives being added to 1.
    identity = arb_mat(np.eye(states.shape[1], dtype=int).tolist())
    results = []
    for matrix, state in zip(change.tolist(), states[:, :, None].tolist(), strict=True):
        power, column = arb_mat(matrix) + identity, arb_mat(state)
        for bit in range(steps.bit_length()):
            if bit:
                power = power * power
            if steps >> bit & 1:
                column = power * column
        results += column.entries()
    return np.fromiter(results, object).reshape(states.shape)


def _ball_product(lefts: Numbers, rights: Numbers) -> Numbers:
    pairs = zip(lefts.tolist(), rights.tolist(), strict=True)
    entries = chain.from_iterable((arb_mat(a) * arb_mat(b)).entries() for a, b in pairs)
    return np.fromiter(entries, object).reshape(*lefts.shape[:2], -1)


FLOATS = Numerics(False, float, float, _float_advance, np.matmul)
BALLS = Numerics(True, object, partial(mul, fmpq(1)), _ball_advance, _ball_product)

unions = np.frompyfunc(lambda x, y: arb(x).union(y), 2, 1)


def shortened(x: Any) -> Any:
    """A rational number as a ball, once it has grown long."""
    return arb(x) if isinstance(x, fmpq) and x.height_bits() > 4 * ctx.prec else x
