"""The logistic loss over a block in O(n), by Chebyshev series.

Write a margin as h (u + v), with u in [-1, 1] from the upper score and v from the negated lower
one. Then phi'(h (u + v)) = sum_ab C_ab T_a(u) T_b(v), so one side meets the other only through its
moments sum weight * T_b(v). C is symmetric and does not depend on the data. phi has its nearest
singularities at +-i pi, so N terms leave an error near exp(-N asinh(pi / h)).
"""

import math
from functools import cache

import numpy as np

from boundkit.engine.kernels.blocks import Block, Space
from boundkit.engine.kernels.compiling import REORDERED, address, inner, run_at, value_at
from boundkit.engine.kernels.vectors import aligned, clear, dot, extremes
from boundkit.problems.losses import LOGISTIC
from boundkit.terms import Floats

_DIGITS = 26.5  # -log of the error
_TERMS = np.arange(4, 113, 4)
_HALF_WIDTHS = math.pi / np.sinh(_DIGITS / _TERMS)
_STARTS = np.cumsum(2 * _TERMS**2) - 2 * _TERMS**2  # of each half-width's tables
_CHUNK = 672  # rows whose recurrences stay in the processor's first cache
WORK = 3 * _CHUNK
_WORK, _SERIES, _MOMENTS = range(3)  # scratch rows; each side has one for its moments


class TooWide(Exception):
    """The scores are too far apart for one series, and the space has no panels."""


def logistic_space() -> Space:
    floats = aligned(_MOMENTS + 2, WORK)
    side = floats[0], floats[0], 0, 0, 0.0, 0.0, floats[0], floats[0]
    return Space(
        floats,
        tables=_tables(),
        moments=address(_sum_moments, *side, fastmath=REORDERED),
        evaluate=address(_evaluate, *side, floats[0]),
    )


def table(margin: float, half_width: float, terms: int) -> Floats:
    """C of phi' and then of phi around this margin, flattened."""
    angles = np.pi * (np.arange(terms) + 0.5) / terms
    transform = np.cos(np.outer(np.arange(terms), angles)) * (2 / terms)
    transform[0] /= 2
    margins = margin + half_width * np.add.outer(np.cos(angles), np.cos(angles))
    samples = np.stack([LOGISTIC.slopes(margins), LOGISTIC.values(margins)])
    return np.ravel(transform @ samples @ transform.T)


@cache
def _tables() -> Floats:
    return np.concatenate(
        [table(0, *level) for level in zip(_HALF_WIDTHS, _TERMS.tolist(), strict=True)]
    )


def logistic_pairs(block: Block, space: Space, valued: bool) -> float:
    scores, weights, slopes, _, uppers = block
    low, high = extremes(scores)
    centre, level = (low + high) / 2, 0
    while _HALF_WIDTHS[level] < high - centre:
        level += 1
        if level == len(_HALF_WIDTHS):
            if not space.panels:
                raise TooWide
            return value_at(space.panels, block, space, valued)
    terms, floats = _TERMS[level], space.floats
    work, series = floats[_WORK], floats[_SERIES][:terms]
    # Turns 0 and 1 sum each side's moments, and 2 and 3 give each side its slopes.
    for turn in range(4 + valued):
        side, sign = turn % 2, 1.0 - turn % 2 * 2
        start, stop = (uppers, len(scores)) if side else (0, uppers)
        scale = sign / _HALF_WIDTHS[level]
        if turn < 2:
            moments = floats[_MOMENTS + side][:terms]
            run_at(space.moments, scores, weights, start, stop, centre, scale, work, moments)
            continue
        clear(series)
        first = _STARTS[level] + (turn == 4) * terms * terms
        multiply(space.tables, first, floats[_MOMENTS + 1 - side], sign, series)
        if turn < 4:
            run_at(
                space.evaluate, scores, weights, start, stop, centre, scale, work, series, slopes
            )
    return dot(series, floats[_MOMENTS]) if valued else 0.0


def _sum_moments(
    scores: Floats,
    weights: Floats,
    start: int,
    stop: int,
    centre: float,
    scale: float,
    work: Floats,
    moments: Floats,
) -> None:
    """moments[a] = sum weight * T_a(u) from row `start` to `stop`; u = scale * (score - centre).

    A pass over a chunk takes four steps of T_{a+1} = 2 u T_a - T_{a-1}. `work` holds 2 u and the
    two latest terms, at fixed distances, by which LLVM sees that they do not overlap.
    """
    clear(moments)
    while start < stop:
        size = _CHUNK if stop - start > _CHUNK else stop - start
        for at in range(size):
            row = np.uint64(start + at)
            u, weight = (scores[row] - centre) * scale, weights[row]
            work[at], work[at + _CHUNK], work[at + 2 * _CHUNK] = 2 * u, weight, weight * u
        for turn in range(len(moments) // 4):
            m0 = m1 = m2 = m3 = 0.0
            for at in range(size):
                twice, t0, t1 = work[at], work[at + _CHUNK], work[at + 2 * _CHUNK]
                t2 = twice * t1 - t0
                t3 = twice * t2 - t1
                t4 = twice * t3 - t2
                work[at + _CHUNK], work[at + 2 * _CHUNK] = t4, twice * t4 - t3
                m0, m1, m2, m3 = m0 + t0, m1 + t1, m2 + t2, m3 + t3
            moments[4 * turn] += m0
            moments[4 * turn + 1] += m1
            moments[4 * turn + 2] += m2
            moments[4 * turn + 3] += m3
        start += size


@inner
def multiply(tables: Floats, start: int, moments: Floats, factor: float, series: Floats) -> None:
    """Add factor * C @ moments to the series, for the C at `start`."""
    terms = len(series)
    for b in range(terms):
        row, moment = np.uint64(start + b * terms), factor * moments[b]
        for a in range(np.uint64(terms)):
            series[a] += moment * tables[row + a]


def _evaluate(
    scores: Floats,
    weights: Floats,
    start: int,
    stop: int,
    centre: float,
    scale: float,
    work: Floats,
    series: Floats,
    slopes: Floats,
) -> None:
    """slopes = weight * sum_a series[a] T_a(u), by Clenshaw's recurrence, laid out as above."""
    while start < stop:
        size = _CHUNK if stop - start > _CHUNK else stop - start
        for at in range(size):
            work[at] = (scores[np.uint64(start + at)] - centre) * (2 * scale)
            work[at + _CHUNK] = work[at + 2 * _CHUNK] = 0.0
        for a in range(len(series) - 4, -1, -4):
            c0, c1, c2, c3 = series[a], series[a + 1], series[a + 2], series[a + 3]
            for at in range(size):
                twice, b4, b5 = work[at], work[at + _CHUNK], work[at + 2 * _CHUNK]
                b3 = twice * b4 + (c3 - b5)
                b2 = twice * b3 + (c2 - b4)
                b1 = twice * b2 + (c1 - b3)
                work[at + _CHUNK], work[at + 2 * _CHUNK] = twice * b1 + (c0 - b2), b1
        for at in range(size):
            row = np.uint64(start + at)
            slopes[row] = weights[row] * (work[at + _CHUNK] - work[at] / 2 * work[at + 2 * _CHUNK])
        start += size
