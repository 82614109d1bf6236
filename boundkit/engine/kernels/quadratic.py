"""The square loss as a quadratic in w, at O(d) a step; `engine.gram` builds the matrices."""

from typing import NamedTuple

from boundkit.engine.kernels.compiling import entry, inner
from boundkit.engine.kernels.descent import Step
from boundkit.engine.kernels.vectors import add, dot
from boundkit.engine.plan import Flags, Ints
from boundkit.terms import Floats

LANES = 64  # neighbours that run side by side


class Gram(NamedTuple):
    """A model for `descend`, whose gradient is matrix @ w - vector."""

    matrix: Floats
    vector: Floats

    def derive(self, weights: Floats, w: Floats, step: Step, slopes: Floats) -> None:
        _, _, k, width = step
        for j in range(k, k + width):
            slopes[j] = dot(self.matrix[j], w) - self.vector[j]


class Swap(NamedTuple):
    """What replacing a row a by a row b adds to a shared gradient, for any a and b of two labels.

    With u and v the sums of the rows of those labels, it is
        a (aa a.w + ab b.w - u.w + lean_a) + b (ab a.w + bb b.w + v.w - lean_b) - u a.w + v b.w.
    """

    u: Floats
    v: Floats
    aa: float
    ab: float
    bb: float
    lean_a: float
    lean_b: float


@entry
def descend_neighbours(
    shared: Gram,
    swap: Swap,
    X: Floats,
    runs: Ints,
    coordinates: Ints,
    rates: Floats,
    stops: Ints,
    scratch: Floats,
    last: Floats,
    cancelled: Flags,
) -> None:
    """RCD with a neighbour in each lane. A row of `runs` is a place in `last`, a, and b."""
    d = X.shape[1]
    w, removed, added, sums = scratch[:d], scratch[d : 2 * d], scratch[2 * d :], scratch[3 * d :]
    aw, bw, uw, vw, slopes = sums[0], sums[1], sums[2], sums[3], sums[4]
    for first in range(0, len(runs), LANES):
        count, t = min(LANES, len(runs) - first), 0
        lanes = count + -count % 8  # whole vectors
        for lane in range(lanes):
            run = first + min(lane, count - 1)
            aw[lane] = bw[lane] = uw[lane] = vw[lane] = 0.0
            for k in range(d):
                w[k, lane] = 0.0
                removed[k, lane], added[k, lane] = X[runs[run, 1], k], X[runs[run, 2], k]
        for at in range(len(stops)):
            while t < stops[at] and not cancelled[0]:
                k, rate = coordinates[t], rates[t]
                a, b, u, v, moved = removed[k], added[k], swap.u[k], swap.v[k], w[k]
                _combine(shared.matrix[k], w, -shared.vector[k], slopes[:lanes])
                for i in range(lanes):
                    along_a = swap.aa * aw[i] + swap.ab * bw[i] - uw[i] + swap.lean_a
                    along_b = swap.ab * aw[i] + swap.bb * bw[i] + vw[i] - swap.lean_b
                    slopes[i] += a[i] * along_a + b[i] * along_b - u * aw[i] + v * bw[i]
                for i in range(lanes):
                    change = -rate * slopes[i]
                    moved[i] += change
                    aw[i], bw[i] = aw[i] + change * a[i], bw[i] + change * b[i]
                    uw[i], vw[i] = uw[i] + change * u, vw[i] + change * v
                t += 1
            for lane in range(count):
                for k in range(d):
                    last[runs[first + lane, 0], at, k] = w[k, lane]


@inner
def _combine(factors: Floats, rows: Floats, start: float, sums: Floats) -> None:
    """sums = start + factors @ rows, four rows to a pass."""
    for i in range(len(sums)):
        sums[i] = start
    for turn in range(len(factors) // 4):
        j = 4 * turn
        f0, f1, f2, f3 = factors[j], factors[j + 1], factors[j + 2], factors[j + 3]
        for i in range(len(sums)):
            sums[i] += (
                f0 * rows[j, i] + f1 * rows[j + 1, i] + f2 * rows[j + 2, i] + f3 * rows[j + 3, i]
            )
    for j in range(len(factors) // 4 * 4, len(factors)):
        add(factors[j], rows[j, : len(sums)], sums)
