"""A batch of runs on samples from one table of rows, as the oracle and the kernels take it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundkit.algorithms import GD, RCD, SGD, Algorithm, PointwiseSGD
from boundkit.terms import Floats

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

LARGEST_WEIGHT = 1e60  # a run that would pass it has diverged, and stays where it is
MOST_STEPS = 50_000_000
AVERAGED = (SGD(), PointwiseSGD())


class Plan(NamedTuple):
    """Run r trains on sample trial[r], with the example at position[r] replaced by row added[r].

    A run on the sample itself replaces an example by that same example. The runs of one trial
    share its draws.
    """

    members: Ints  # trials by n: the row of each example
    draws: Ints  # trials by steps by 1 (a coordinate), 2 (positions of a pair) or 0 (GD)
    trial: Ints
    position: Ints
    added: Ints
    etas: Floats
    stops: Ints  # the increasing numbers of updates after which w is recorded

    def sample(self, run: int) -> Ints:
        """The row of each example of this run."""
        members: Ints = self.members[self.trial[run]].copy()
        members[self.position[run]] = self.added[run]
        return members


class Paths(NamedTuple):
    """Runs by stops by coordinates."""

    last: Floats  # w_{t+1}, after t updates
    output: Floats  # the same for RCD and GD; for SGD the mean of w_1 .. w_t
    halted: Flags  # one for each run


def draw(
    algorithm: Algorithm, rng: np.random.Generator, trials: int, steps: int, n: int, dimension: int
) -> Ints:
    if algorithm == GD():
        return np.empty((trials, steps, 0), np.int64)
    if algorithm == RCD():
        return rng.integers(dimension, size=(trials, steps, 1))
    if algorithm == PointwiseSGD():  # f(w; z, z) is the loss of one point
        return rng.integers(n, size=(trials, steps, 1)).repeat(2, axis=2)
    first, second = np.divmod(rng.integers(n * (n - 1), size=(trials, steps)), n - 1)
    return np.stack([first, second + (second >= first)], axis=2)
