"""The few operations in which floats and balls differ. All else is written once, on arrays."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from threading import RLock
from typing import Any

import numpy as np
from flint import arb, arb_mat, ctx
from numpy.typing import NDArray

Numbers = NDArray[Any]  # of floats, or of balls

DOUBLE = 53  # flint's default precision. Work that must repeat to the last digit asks for it.
_LOCK = RLock()


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """Work at `bits`. flint keeps one precision for all threads, so they take turns."""
    with _LOCK, ctx.workprec(bits):
        yield


@dataclass(frozen=True)
class Numerics:
    """`advance(D, x, T)` is (I + D)^T x and `solve(A, b)` is A^-1 b, along the first axis."""

    number: Callable[[Any], Any]
    lift: Callable[[Any], Numbers]
    advance: Callable[[Numbers, Numbers, int], Numbers]
    solve: Callable[[Numbers, Numbers], Numbers]


def _float_advance(change: Numbers, states: Numbers, steps: int) -> Numbers:
    # Each power is diag(kept) + change, where kept is 0 or 1. Carrying the 1 apart saves a tiny
    # step from rounding; dropping it once an entry has decayed saves a tiny remainder.
    change, kept = change.copy(), np.ones(states.shape)
    columns, diagonal = states[:, :, None], np.einsum("bii->bi", change)
    both = np.full(change.shape, 2.0)
    while steps:
        if np.count_nonzero(decayed := kept * (diagonal < -0.5)):
            diagonal += decayed
            kept -= decayed
            both = kept[:, :, None] + kept[:, None, :]
        if steps & 1:
            columns = kept[:, :, None] * columns + change @ columns
        steps >>= 1
        if steps:
            np.add(change @ change, both * change, out=change)
    return columns[:, :, 0]


def _ball_advance(change: Numbers, states: Numbers, steps: int) -> Numbers:
    # The working precision grows with log T, so a tiny step survives being added to 1.
    identity = np.eye(states.shape[1], dtype=object)
    results = []
    for matrix, state in zip(change, states, strict=True):
        power, column = arb_mat((matrix + identity).tolist()), _column(state)
        for bit in range(steps.bit_length()):
            if bit:
                power = power * power
            if steps >> bit & 1:
                column = power * column
        results.append(column.entries())
    return np.array(results, dtype=object)


def _ball_solve(matrices: Numbers, vectors: Numbers) -> Numbers:
    solutions = [
        arb_mat(matrix.tolist()).solve(_column(vector), nonstop=True).entries()
        for matrix, vector in zip(matrices, vectors, strict=True)
    ]
    return np.array(solutions, dtype=object)


def _column(vector: Numbers) -> arb_mat:
    return arb_mat(vector[:, None].tolist())


FLOATS = Numerics(
    number=float,
    lift=lambda values: np.asarray(values, dtype=np.float64),
    advance=_float_advance,
    solve=lambda matrices, vectors: np.linalg.solve(matrices, vectors[:, :, None])[:, :, 0],
)

BALLS = Numerics(
    number=arb,
    lift=lambda values: np.frompyfunc(arb, 1, 1)(np.asarray(values, dtype=object)),
    advance=_ball_advance,
    solve=_ball_solve,
)
