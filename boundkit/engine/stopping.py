"""Gradient descent that stops when the gradient is no larger than its own noise.

The training risk falls at the rate |grad F_S|^2, and the generalization gap rises at roughly
n rho^2, the noise. Stopping where they meet is a heuristic: the gap can rise faster, and no bound
covers a number of steps that depends on the data.
"""

from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple

from boundkit.engine.noise import NoisyGradient
from boundkit.engine.plan import Flags, Ints
from boundkit.terms import Floats

SEPARATED = 1e-3  # of the risk at w = 0
_RETREATS = 40


class Stop(StrEnum):
    NOISE = "noise"  # the gradient is no larger than its noise
    SEPARATED = "separated"  # the risk is nearly 0, where the noise falls with the gradient
    STALLED = "stalled"  # no step lowers the risk
    LIMIT = "limit"  # the steps ran out


class Progress(NamedTuple):
    """An entry for each iterate. A stage on whitened columns first measures the last one again."""

    steps: Ints
    risk: Floats
    gradient: Floats  # |grad F_S|^2
    noise: Floats  # n rho^2
    whitened: Flags  # whether these two are measured on whitened columns


def reason_to_stop(found: NoisyGradient, n: int, risk_start: float) -> Stop | None:
    """The rule, at one iterate of any algorithm on n rows. `risk_start` is F_S(0)."""
    if found.gradient @ found.gradient <= n * found.rho_squared:
        return Stop.NOISE
    return Stop.SEPARATED if found.risk <= SEPARATED * risk_start else None


def descend(
    meter: Callable[[Floats], NoisyGradient],
    w: Floats,
    eta: float,
    project: Callable[[Floats], Floats] | None = None,
) -> Iterator[tuple[Floats, NoisyGradient]]:
    """The iterates on a smooth convex risk, from w itself, until no step lowers it.

    The first step tried is `eta`. Each later one is the inverse of the curvature along the last
    move (Barzilai and Borwein), but at most four times the last; it is cut until the risk falls.
    With `project`, the gradient that is given is the part that a projected step can follow.
    """

    def moved(eta: float) -> Floats:
        return project(w - eta * here.gradient) if project else w - eta * here.gradient

    here = meter(w)
    while True:
        yield w, here._replace(gradient=(w - moved(eta)) / eta) if project else here
        for _ in range(_RETREATS):
            there = meter(ahead := moved(eta))
            move = ahead - w
            # By convexity the slope alone can show a fall that is too small to see in the risk.
            if there.gradient @ move < 0 or there.risk < here.risk + here.gradient @ move / 10:
                break
            eta /= 3
        else:
            return
        curvature = float((there.gradient - here.gradient) @ move / (move @ move))
        w, here, eta = ahead, there, 1 / max(curvature, 1 / (4 * eta))
