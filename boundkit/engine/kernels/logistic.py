"""The logistic loss over a block in O(n), by Chebyshev series.

Write a margin as h (u + v), with u in [-1, 1] from the upper score and v from the negated lower
one. Then phi'(h (u + v)) = sum_ab C_ab T_a(u) T_b(v), so one side meets the other only through its
moments sum mass * T_b(v). C is symmetric and does not depend on the data. phi has its nearest
singularities at +-i pi, so N terms leave an error near exp(-N asinh(pi / h)).

Scores too far apart for one series are sorted into panels of width 4, with a series for each pair
of panels. Past a margin of 28, phi is a straight line to within 1e-12.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from boundkit.engine.kernels.blocks import Block, put
from boundkit.engine.kernels.compiling import inline, inner
from boundkit.engine.kernels.lanes import FOLDED, WIDTH, accumulate, drain, fma, load, spread, store
from boundkit.engine.kernels.sorting import Sorter, gather, scatter, sort, sorter
from boundkit.engine.kernels.vectors import aligned, dot, extremes, fill
from boundkit.problems.losses import LOGISTIC
from boundkit.terms import Floats

_DIGITS = 26.5  # -log of the error
_STEP, _MOST_TERMS = 4, 112
_HALF_WIDTHS = math.pi / np.sinh(_DIGITS / np.arange(_STEP, _MOST_TERMS + 1, _STEP))
_PANEL_TERMS, _NEAR = 24, 7
_SLOPE, _VALUE = 0, 1


@cache
def _tables() -> tuple[Floats, Floats]:
    """The flattened C of phi' and of phi: for each half-width, and for each offset of panels."""

    def table(margin: float, half_width: float, terms: int) -> Floats:
        angles = np.pi * (np.arange(terms) + 0.5) / terms
        transform = np.cos(np.outer(np.arange(terms), angles)) * (2 / terms)
        transform[0] /= 2
        margins = margin + half_width * np.add.outer(np.cos(angles), np.cos(angles))
        samples = np.stack([LOGISTIC.slopes(margins), LOGISTIC.values(margins)])
        return np.asarray(transform @ samples @ transform.T).reshape(2, -1)

    whole = np.zeros((len(_HALF_WIDTHS), 2, _MOST_TERMS**2))
    for level, half_width in enumerate(_HALF_WIDTHS):
        terms = _STEP * (level + 1)
        whole[level, :, : terms**2] = table(0, half_width, terms)
    return whole, np.stack([table(4 * k, 2, _PANEL_TERMS) for k in range(-_NEAR, _NEAR + 1)])


class Panels(NamedTuple):
    """Scratch space. Rows are in the order of `keys`, and the upper side's panels come first."""

    tables: Floats
    space: Sorter
    keys: Floats  # measured from the panel's start
    masses: Floats
    slopes: Floats
    numbers: Floats  # panel k holds the keys from 4 k to 4 k + 4
    ends: Floats
    moments: Floats


class Logistic(NamedTuple):
    tables: Floats
    sums: Floats  # zero between uses
    series: Floats  # each side's moments, and the coefficients of one side's slope
    panels: Panels

    def pairs(self, block: Block, valued: bool) -> float:
        low, high = extremes(block.scores)
        centre, level = (low + high) / 2, 0
        while _HALF_WIDTHS[level] < high - centre:
            level += 1
            if level == len(_HALF_WIDTHS):
                return _wide_pairs(self.panels, self.sums, self.series, block, valued)
        terms, scale = _STEP * (level + 1), 1 / _HALF_WIDTHS[level]
        edges, coefficients = (0, block.uppers, len(block.scores)), self.series[2, :terms]
        for side in range(2):
            rows, moments = slice(edges[side], edges[side + 1]), self.series[side, :terms]
            sign = 1.0 - 2 * side
            _moments(
                block.scores[rows], block.masses[rows], centre, sign * scale, self.sums, moments
            )
        for side in range(2):
            rows, sign = slice(edges[side], edges[side + 1]), 1.0 - 2 * side
            fill(coefficients, 0.0)
            _multiply(self.tables[level, _SLOPE], self.series[1 - side], sign, coefficients)
            scores, masses, slopes = block.scores[rows], block.masses[rows], block.slopes[rows]
            _evaluate(scores, masses, centre, sign * scale, coefficients, slopes, block.adding)
        if not valued:
            return 0.0
        fill(coefficients, 0.0)
        _multiply(self.tables[level, _VALUE], self.series[1], 1.0, coefficients)
        return dot(coefficients, self.series[0])


def logistic(rows: int) -> Logistic:
    whole, near = _tables()
    keys, masses, slopes, numbers, ends = np.empty((5, rows))
    moments = np.empty((rows, _PANEL_TERMS))
    panels = Panels(near, sorter(rows), keys, masses, slopes, numbers, ends, moments)
    sums = aligned(FOLDED * _MOST_TERMS)
    sums[:] = 0
    return Logistic(whole, sums, np.empty((3, _MOST_TERMS)), panels)


@inner
def _moments(
    scores: Floats, masses: Floats, centre: float, scale: float, sums: Floats, moments: Floats
) -> None:
    """moments[a] = sum mass * T_a(u), where u = scale * (score - centre).

    Even and odd degrees are two independent chains, T_{a+2} = 2 T_2 T_a - T_{a-2}.
    """
    size = len(scores)
    for at in range(0, size, WIDTH):
        u = (load(scores, at, size, centre) - centre) * scale
        twice = fma(4.0 * u, u, -2.0)
        even = load(masses, at, size)
        odd = even * u
        even_before, odd_before = 0.5 * twice * even, odd
        for a in range(0, len(moments), 4):  # two steps a turn, so no register is copied
            accumulate(sums, FOLDED * a, even)
            accumulate(sums, FOLDED * (a + 1), odd)
            even_before = fma(twice, even, -1.0 * even_before)
            odd_before = fma(twice, odd, -1.0 * odd_before)
            accumulate(sums, FOLDED * (a + 2), even_before)
            accumulate(sums, FOLDED * (a + 3), odd_before)
            even, odd = fma(twice, even_before, -1.0 * even), fma(twice, odd_before, -1.0 * odd)
    for a in range(len(moments)):
        moments[a] = drain(sums, FOLDED * a)


@inner
def _multiply(table: Floats, moments: Floats, factor: float, coefficients: Floats) -> None:
    terms = len(coefficients)
    for at in range(0, terms, WIDTH):
        even = odd = spread(0.0)
        for b in range(0, terms, 2):
            row, following = b * terms, (b + 1) * terms
            even = fma(load(table, row + at, row + terms), moments[b], even)
            odd = fma(load(table, following + at, following + terms), moments[b + 1], odd)
        store(coefficients, at, terms, fma(factor, even + odd, load(coefficients, at, terms)))


@inner
def _evaluate(
    scores: Floats,
    masses: Floats,
    centre: float,
    scale: float,
    coefficients: Floats,
    slopes: Floats,
    adding: bool,
) -> None:
    """slopes = mass * sum_a coefficients[a] T_a(u), by Clenshaw's recurrence on the two chains."""
    size = len(scores)
    for at in range(0, size, WIDTH):
        u = (load(scores, at, size, centre) - centre) * scale
        twice = fma(4.0 * u, u, -2.0)
        even = odd = even_after = odd_after = spread(0.0)
        for turn in range(len(coefficients) // 4):
            a = len(coefficients) - 4 * (turn + 1)
            even_after = fma(twice, even, coefficients[np.uint64(a + 2)] - even_after)
            odd_after = fma(twice, odd, coefficients[np.uint64(a + 3)] - odd_after)
            even = fma(twice, even_after, coefficients[np.uint64(a)] - even)
            odd = fma(twice, odd_after, coefficients[np.uint64(a + 1)] - odd)
        series = fma(u, odd - odd_after, even - 0.5 * twice * even_after)
        put(slopes, at, size, series * load(masses, at, size), adding)


@inline
def _rows(panels: Panels, panel: int) -> slice:
    return slice(int(panels.ends[panel - 1]) if panel else 0, int(panels.ends[panel]))


@inner
def _cut(panels: Panels, sums: Floats, block: Block, side: int, count: int) -> int:
    """Append the panels of one side to the `count` that there are; returns the new count."""
    start, stop = (block.uppers, len(block.scores)) if side else (0, block.uppers)
    keys, order, first = panels.keys[start:stop], block.order[start:stop], count
    for at in range(len(keys)):
        keys[at] = (1 - 2 * side) * block.scores[order[at]]
    sort(panels.space, keys, order)
    gather(block.masses, order, panels.masses[start:stop])
    at = 0
    while at < len(keys):
        number = np.floor(keys[at] / 4)
        while at < len(keys) and keys[at] - 4 * number <= 4:
            keys[at] -= 4 * number
            at += 1
        panels.numbers[count], panels.ends[count] = number, start + at
        count += 1
    for panel in range(first, count):
        rows = _rows(panels, panel)
        _moments(panels.keys[rows], panels.masses[rows], 2.0, 0.5, sums, panels.moments[panel])
    return count


@inner
def _wide_pairs(panels: Panels, sums: Floats, series: Floats, block: Block, valued: bool) -> float:
    uppers = _cut(panels, sums, block, 0, 0)
    edges = (0, uppers, _cut(panels, sums, block, 1, uppers))
    numbers, moments, value = panels.numbers, panels.moments, 0.0
    slope, height = series[_SLOPE, :_PANEL_TERMS], series[_VALUE, :_PANEL_TERMS]
    for side in range(2):
        # The other side's panels before `near` give margins below -28: phi(t) = -t there.
        near, end, sign = edges[1 - side], edges[2 - side], 1.0 - 2 * side
        far_mass = far_sum = 0.0
        for panel in range(edges[side + 1] - 1, edges[side] - 1, -1):
            while near < end and numbers[panel] + numbers[near] + 1 < -_NEAR:
                far_mass += moments[near, 0]
                far_sum += (4 * numbers[near] + 2) * moments[near, 0] + 2 * moments[near, 1]
                near += 1
            fill(slope, 0.0)
            fill(height, 0.0)
            slope[0] = -sign * far_mass
            height[0], height[1] = -far_sum - (4 * numbers[panel] + 2) * far_mass, -2 * far_mass
            for other in range(near, end):
                offset = numbers[panel] + numbers[other] + 1
                if offset > _NEAR:
                    break
                tables = panels.tables[int(offset) + _NEAR]
                _multiply(tables[_SLOPE], moments[other], sign, slope)
                if valued and side == 0:
                    _multiply(tables[_VALUE], moments[other], 1.0, height)
            if side == 0:
                value += dot(height, moments[panel])
            rows = _rows(panels, panel)
            keys, masses, slopes = panels.keys[rows], panels.masses[rows], panels.slopes[rows]
            _evaluate(keys, masses, 2.0, 0.5, slope, slopes, False)
    scatter(panels.slopes, block.order, block.slopes, block.adding)
    return value
