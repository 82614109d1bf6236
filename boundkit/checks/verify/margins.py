"""Test what a `Loss` says of itself, as a function of one margin. Passing is no proof.

The margins up to 1e12 in size are cut into stretches, and each stretch into intervals: about 0.001
wide near 0, and a thousandth of the margin further out. In each stretch, the interval that least
fits the others is cut again, for as long as it stands out from rounding. So a kink or a narrow bend
is found by the trace that it leaves in the slope or the value; one that leaves none is missed.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from boundkit.problems.losses import Loss
from boundkit.terms import Floats

_EDGES = np.sinh(np.linspace(-1, 1, 4097) * np.arcsinh(1e12))
_CELLS, _ROUNDS = 16, 9
_NEAR = 20  # further out, a formula may overflow


@dataclass(frozen=True)
class FalseClaim:
    """`claim` is "value", "sign", "slope", "lipschitz", "convex" or "smoothness"."""

    claim: str
    margins: tuple[float, float]  # the witness
    reason: str

    def __str__(self) -> str:
        return self.reason


def false_claim(loss: Loss) -> FalseClaim | None:
    """The most basic claim of the loss that fails, if one is found to."""
    found: dict[int, FalseClaim] = {}
    with np.errstate(all="ignore"):
        long = _EDGES[::64]  # a slight excess shows only over a long way
        intervals = _Intervals(
            loss, np.append(_EDGES[:-1], long[:-1]), np.append(_EDGES[1:], long[1:])
        )
        for _ in range(_ROUNDS):
            for rank, (claim, excess, words) in enumerate(intervals.tests()):
                if rank not in found and np.any(excess > 0):
                    found[rank] = intervals.witness(claim, excess, words)
            starts, ends = intervals.oddest()
            if not len(starts):
                break
            intervals = _Intervals(loss, starts, ends)
    return found[min(found)] if found else None


class _Intervals:
    """A row for each stretch. What is not finite is NaN, and so passes every comparison."""

    def __init__(self, loss: Loss, starts: Floats, ends: Floats) -> None:
        self.loss, self.margins = loss, np.linspace(starts, ends, _CELLS + 1, axis=1)
        raw = np.array([f(self.margins.ravel()) for f in (loss.values, loss.slopes)])
        raw = raw.reshape(2, *self.margins.shape)
        self.undefined = np.isnan(raw).any(axis=0) & (np.abs(self.margins) <= _NEAR)
        self.values, self.slopes = np.where(np.isfinite(raw), raw, np.nan)
        self.width, self.turn = np.diff(self.margins), np.diff(self.slopes)
        self.secant = np.diff(self.values) / self.width
        # Rounding is relative to the terms of a formula, which may cancel in its result.
        near = np.array([-1.0, 0.0, 1.0])
        high, steep = (np.nan_to_num(np.abs(f(near))).max() for f in (loss.values, loss.slopes))
        reach, slope = _larger(np.abs(self.margins)), _larger(np.abs(self.slopes)) + steep
        self.value_blur = 1e-12 * (_larger(np.abs(self.values)) + high + slope * reach)
        self.slope_blur = 1e-9 * slope + 1e-14 * steep * reach
        self.secant_blur = self.slope_blur + self.value_blur / self.width

    def tests(self) -> Iterator[tuple[str, Floats, str]]:
        """Each claim, by how much each interval passes what rounding can explain, and the words."""
        loss, blur = self.loss, self.slope_blur
        between = "between the margins {a!r} and {b!r}"
        yield "value", _larger(self.undefined * 1.0), f"the loss or its slope is NaN {between}"
        yield (
            "sign",
            _larger(-self.values) - self.value_blur,
            f"the loss is {{least:.3g}} {between}",
        )
        outside = np.maximum(
            self.secant - _larger(self.slopes), -_larger(-self.slopes) - self.secant
        )
        outside = outside - self.secant_blur
        wrong = f"`value` has the slope {{secant:.6g}} {between}, where `slope` gives {{slope:.6g}}"
        # All along a short stretch, which no kink or narrow bend explains.
        steady = outside.min(axis=1, keepdims=True) - np.ptp(self.slopes, axis=1, keepdims=True)
        yield "slope", np.where(self.width < 0.01, steady, 0), wrong
        if loss.lipschitz is not None:
            words = f"the slope reaches {{steepest:.9g}} {between}, and `lipschitz` is "
            excess = _larger(np.abs(self.slopes)) - loss.lipschitz - blur
            yield "lipschitz", excess, f"{words}{loss.lipschitz:g}"
        if loss.convex:
            words = f"the loss is not convex: its slope falls by {{turn:.3g}} {between}"
            yield "convex", -self.turn - blur, words
        if loss.smoothness is not None:
            words = f"the curvature reaches {{curvature:.6g}} {between}, and `smoothness` is "
            excess = np.abs(self.turn) - loss.smoothness * self.width - blur
            yield "smoothness", excess, f"{words}{loss.smoothness:g}"
            yield "slope", outside - loss.smoothness * self.width / 2, wrong
        if loss.convex:
            yield "slope", outside, wrong
        if loss.lipschitz is not None:
            yield "slope", np.abs(self.secant) - loss.lipschitz - self.secant_blur, wrong

    def witness(self, claim: str, excess: Floats, words: str) -> FalseClaim:
        """A clear failure, at a small margin if there is one."""
        weight = np.where(excess > 0, np.log(excess) - np.abs(self.margins[:, 1:]), -np.inf)
        row, interval = np.unravel_index(np.argmax(weight), weight.shape)
        ends, turn = (row, slice(interval, interval + 2)), abs(self.turn[row, interval])
        a, b = self.margins[ends].tolist()
        reason = words.format(
            a=a,
            b=b,
            least=self.values[ends].min(),
            slope=self.slopes[ends].mean(),
            steepest=np.abs(self.slopes[ends]).max(),
            secant=self.secant[row, interval],
            turn=turn,
            curvature=turn / (b - a),
        )
        return FalseClaim(claim, (a, b), reason)

    def oddest(self) -> tuple[Floats, Floats]:
        """The ends of the interval that least fits each stretch, by more than rounding."""
        bend = self.secant - self.slopes[:, :-1] - self.turn / 2
        odd = np.maximum(_misfit(self.turn) - self.slope_blur, _misfit(bend) - self.secant_blur)
        rows = np.flatnonzero(odd.max(axis=1) > 0)
        intervals = odd[rows].argmax(axis=1)
        return self.margins[rows, intervals], self.margins[rows, intervals + 1]


def _larger(values: Floats) -> Floats:
    """Of the two ends of each interval."""
    return np.asarray(np.maximum(values[:, :-1], values[:, 1:]))


def _misfit(rows: Floats) -> Floats:
    """The distance of each number from the line that most of its row follows."""
    level = rows - np.median(np.diff(rows), axis=1, keepdims=True) * np.arange(_CELLS)
    return np.asarray(np.abs(level - np.median(level, axis=1, keepdims=True)))
