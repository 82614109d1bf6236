"""An upper bound on a `Recurrence`, within 0.1% of plain iteration, for any T up to `LONGEST`.

The step is increasing in v and in rho, and sqrt(v) <= (v/u + u)/2 for any u > 0. With u = kappa
rho and rho^2 below a geometric sequence, a block of steps is affine with constant coefficients,
and has a closed form. Any blocks and any kappa give a valid bound. To make it close, kappa is
set from the last bound (which is Newton's method) and blocks are split until little changes
within each. The blocks do not depend on T, so neither does the cost, and one T always gives one
value.
"""

from collections.abc import Callable
from itertools import accumulate

import numpy as np

from boundkit.terms import Floats

LONGEST = 10**18

_TINY = 1e-200  # rho^2 is raised to this, so that v cannot underflow to 0
_ROUNDING = 1 + 1e-9  # all terms are positive, and there are at most some 1e5 roundings
_KAPPA_CHANGE = 0.05  # the tangent then errs by about a 24th of its square
_CHORD_ERROR = 2e-4
_PASSES = 40
_COARSE = np.unique(np.floor(np.append(0, np.geomspace(1, 2 * LONGEST, 130))))


class Path:
    """`drives(t)` gives rows of log-convex sequences, whose least is rho_t^2."""

    def __init__(
        self, decay: float, cross: float, noise: float, drives: Callable[[Floats], Floats]
    ) -> None:
        self._decay, self._cross, self._noise, self._drives = decay, cross, noise, drives
        knots = _COARSE
        # sqrt(v)/rho under a constant drive: it grows until the contraction balances it.
        steps = knots + 1
        ratio = np.sqrt(noise * steps) + cross * steps / 2
        if decay > 0:
            ratio = np.minimum(ratio, (cross + np.sqrt(cross**2 + 4 * decay * noise)) / (2 * decay))
        log_ratio = np.log(ratio)
        for _ in range(_PASSES):
            guess = log_ratio
            log_ratio, pieces = self._solve(knots, guess)
            weight = self._weight(np.minimum(log_ratio, guess))
            settled = np.max(np.abs(log_ratio - guess) * weight) < 0.004
            finer = _split(knots, pieces)
            if settled and len(finer) == len(knots):
                break
            log_ratio = np.interp(np.log1p(finer), np.log1p(knots), log_ratio)
            knots = finer

    def __call__(self, updates: Floats) -> Floats:
        block = np.searchsorted(self._knots, updates, side="left") - 1
        factor, gain = self._advance(block, updates - self._knots[block])
        return np.asarray((factor * self._values[block] + gain) * _ROUNDING)

    def _solve(self, knots: Floats, log_ratio: Floats) -> tuple[Floats, Floats]:
        """Fix the bound on these blocks; return its log(sqrt(v)/rho), and each block's pieces."""
        starts, lengths = knots[:-1], np.diff(knots)
        lasts = np.where(lengths > 1, knots[1:], starts)
        rows = np.log(
            np.maximum(self._drives(np.concatenate([knots, (starts + lasts) / 2])), _TINY)
        )
        at_knots, at_middles = rows[:, : len(knots)], rows[:, len(knots) :]
        # A log-convex row lies below its chord. Take the lowest chord; a unit block needs none.
        firsts = at_knots[:, :-1]
        ends = np.where(lengths > 1, at_knots[:, 1:], firsts)
        row, blocks = np.argmin(firsts + ends, axis=0), np.arange(len(starts))
        first, end = firsts[row, blocks], ends[row, blocks]
        log_drive = at_knots.min(axis=0)
        self._knots, self._log_drive, self._slope = knots, first, (end - first) / lengths
        # Each step starts from its own v, so the middle of m steps is (m - 1)/2 steps in.
        change = np.diff(log_ratio)
        self._kappa = np.exp(log_ratio[:-1] + change * (lengths - 1) / (2 * lengths))
        factor, gain = self._advance(blocks, lengths)
        pairs = zip(factor.tolist(), gain.tolist(), strict=True)
        self._values = np.array([*accumulate(pairs, lambda v, p: p[0] * v + p[1], initial=0.0)])
        found = np.clip((np.log(self._values) - log_drive) / 2, -300, 300)
        found[0] = found[1]
        chord = np.maximum.reduce(
            [
                (first + end) / 2 - at_middles.min(axis=0),
                first - log_drive[:-1],
                end - ends.min(axis=0),
            ]
        )
        weight = self._weight(np.minimum(found[:-1], found[1:]), lengths)
        need = np.maximum(
            np.abs(np.diff(found)) / _KAPPA_CHANGE, np.sqrt(np.abs(chord) / _CHORD_ERROR)
        )
        need = need * weight
        return found, np.minimum(
            np.where(need > 1, np.ceil(1.2 * need), 1), np.minimum(lengths, 32)
        )

    def _weight(self, log_ratio: Floats, lengths: Floats | None = None) -> Floats:
        """Near 0 where v is so far above rho^2 that the drive, and so an error in it, is lost."""
        span = self._knots + 1 if lengths is None else self._knots[1:]
        kappa = np.exp(log_ratio)
        return np.sqrt(np.minimum(1, 30 * span * (self._cross + self._noise / kappa) / kappa))

    def _advance(self, block: np.ndarray, steps: Floats) -> tuple[Floats, Floats]:
        """After `steps` steps into `block`, v is at most factor * (v at its start) + gain."""
        kappa, slope = self._kappa[block], self._slope[block]
        # The first step starts from v = 0, where the square root needs no tangent.
        cross = np.where(block == 0, 0, self._cross)
        growth = np.log1p(np.maximum(cross / (2 * kappa) - self._decay, -1 + 1e-12))
        apart = -np.maximum(np.abs(growth - slope), 1e-100)
        series = np.expm1(apart * steps) / np.expm1(apart)
        largest = self._log_drive[block] + np.maximum(growth, slope) * (steps - 1)
        return np.exp(growth * steps), (cross * kappa / 2 + self._noise) * series * np.exp(largest)


def _split(knots: Floats, pieces: Floats) -> Floats:
    places = np.append(0, np.cumsum(pieces))
    return np.unique(np.floor(np.interp(np.arange(places[-1] + 1), places, knots)))
