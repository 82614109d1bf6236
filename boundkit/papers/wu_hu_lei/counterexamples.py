"""Two problems on which the printed (14) is false."""

from boundkit.algorithms import RCD
from boundkit.theory.paper import HardProblem

# tan(1/4) to 17 digits: the problem that is certified has this rational tilt.
_TURN = 0.25534192122103627

ROTATED = HardProblem(
    "the rotated counterexample to (14)",
    RCD(),
    {
        **{"n": 10_000, "d": 2, "T": 400_000, "step": 1e-4, "plane": 1, "additive": 1},
        **{"x": 1, "k0": 0.4, "k2": 0.4, "t0": -_TURN, "t2": _TURN},
    },
)

ON_A_LINE = HardProblem(
    "the one-dimensional counterexample to (14)",
    RCD(),
    {"n": 1000, "T": 10**18, "step": 8e-16, "p": 0.04, "x": 1, "h0": 0.08},
)
