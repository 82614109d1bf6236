"""The square loss as a quadratic in w, at O(d) a step; `engine.gram` builds the matrices."""

from typing import NamedTuple

from boundkit.engine.kernels.compiling import entry
from boundkit.engine.kernels.lanes import WIDTH, fma, load, spread, store
from boundkit.engine.kernels.vectors import dot
from boundkit.engine.plan import Flags, Ints
from boundkit.terms import Floats


class Quadratic(NamedTuple):
    """A model for `descend`, whose gradient is matrix @ w - vector."""

    matrix: Floats
    vector: Floats

    def restart(self) -> None:
        pass

    def partial(self, masses: Floats, w: Floats, k: int) -> float:
        return float(dot(self.matrix[k], w) - self.vector[k])

    def move(self, k: int, change: float) -> None:
        pass

    def gradient(self, masses: Floats, w: Floats, gradient: Floats) -> None:
        for k in range(len(w)):
            gradient[k] = dot(self.matrix[k], w) - self.vector[k]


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
    shared: Quadratic,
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
    w, removed, added, d = scratch[0], scratch[1], scratch[2], X.shape[1]
    for first in range(0, len(runs), WIDTH):
        count = min(WIDTH, len(runs) - first)
        for lane in range(WIDTH):
            run = first + min(lane, count - 1)
            for k in range(d):
                w[k, lane] = 0.0
                removed[k, lane], added[k, lane] = X[runs[run, 1], k], X[runs[run, 2], k]
        aw = bw = uw = vw = spread(0.0)
        t = 0
        for at in range(len(stops)):
            while t < stops[at] and not cancelled[0]:
                k = coordinates[t]
                a, b, row = load(removed[k], 0, WIDTH), load(added[k], 0, WIDTH), shared.matrix[k]
                even = a * fma(swap.aa, aw, fma(swap.ab, bw, swap.lean_a - uw)) - swap.u[k] * aw
                odd = b * fma(swap.ab, aw, fma(swap.bb, bw, vw - swap.lean_b)) + swap.v[k] * bw
                for j in range(0, d - 1, 2):
                    even = fma(row[j], load(w, j * WIDTH, (j + 1) * WIDTH), even)
                    odd = fma(row[j + 1], load(w, (j + 1) * WIDTH, (j + 2) * WIDTH), odd)
                if d % 2:
                    even = fma(row[d - 1], load(w[d - 1], 0, WIDTH), even)
                change = rates[t] * (shared.vector[k] - (even + odd))
                store(w[k], 0, WIDTH, load(w[k], 0, WIDTH) + change)
                aw, bw = fma(change, a, aw), fma(change, b, bw)
                uw, vw = fma(change, swap.u[k], uw), fma(change, swap.v[k], vw)
                t += 1
            for lane in range(count):
                for k in range(d):
                    last[runs[first + lane, 0], at, k] = w[k, lane]
