"""The piecewise-quadratic losses of a design with `pieces` (see `family`).

Along each coordinate, loss i is level at its centre, with curvature h_i or k_i there, and then:

    l_i, r_i   how far that curvature lasts, to the left and to the right, over `scale` (1)
    o_i        the curvature beyond, over L (0). With 0 the loss is Huber's, and so is Lipschitz.
    u_i, v_i   a kink: the slopes with which it leaves the centre, to the left and the right (0)

The curvatures and the slopes may be negative, and the loss is then not convex. A side that falls
turns up with curvature L, and one that bends down goes on until it is level.
"""

from itertools import accumulate
from typing import NamedTuple

from flint import fmpq

from boundkit.engine.exact.curve import Curve


class Side(NamedTuple):
    """One side of a loss, outwards from its centre."""

    kink: fmpq
    inner: fmpq
    reach: fmpq
    outer: fmpq

    def pieces(self) -> tuple[list[fmpq], list[fmpq], fmpq]:
        """The distances of its knots, its curvatures, and its slope at the last knot."""
        lengths, curvatures = [self.reach], [self.inner]
        slope = self.kink + self.inner * self.reach
        if slope < 0 or self.outer < 0:
            turn = fmpq(1) if slope < 0 else self.outer
            lengths, curvatures, slope = [*lengths, -slope / turn], [*curvatures, turn], fmpq(0)
        return list(accumulate(lengths)), [*curvatures, max(self.outer, fmpq(0))], slope


def curve(left: Side, right: Side, centre: fmpq, floor: fmpq, L: fmpq, scale: fmpq) -> Curve:
    (before, falling, slope), (after, rising, _) = left.pieces(), right.pieces()
    offsets = [*(-x for x in reversed(before)), fmpq(0), *after]
    jumps = [*[0] * len(before), (left.kink + right.kink) * L * scale, *[0] * len(after)]
    return Curve.of(
        [scale * (centre + x) for x in offsets],
        [L * x for x in (*reversed(falling), *rising)],
        -slope * L * scale,
        jumps,
        floor * L * scale**2,
    )
