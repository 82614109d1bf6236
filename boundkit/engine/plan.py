"""A batch of runs on samples from one table of rows, as the oracle and the kernels take it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundkit.terms import Floats

Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

LARGEST_WEIGHT = 1e60  # a run that would pass it has diverged, and stays where it is
MOST_STEPS = 50_000_000


class Plan(NamedTuple):
    """Run r trains on sample trial[r], with the example at position[r] replaced by row added[r].

    A run on the sample itself replaces an example by that same example. The runs of one trial
    share its draws.
    """

    members: Ints  # trials by n: the row of each example
    draws: Ints  # trials by steps by the numbers that a step draws
    trial: Ints
    position: Ints
    added: Ints
    etas: Floats
    stops: Ints  # the increasing numbers of updates after which w is recorded

    @property
    def removed(self) -> Ints:
        """The row that each run loses."""
        return self.members[self.trial, self.position]

    def only(self, run: int) -> "Plan":
        """The plan of this run alone."""
        trial, one = self.trial[run : run + 1], slice(run, run + 1)
        runs = np.zeros(1, np.int64), self.position[one], self.added[one]
        return Plan(self.members[trial], self.draws[trial], *runs, self.etas, self.stops)

    def sample(self, run: int) -> Ints:
        """The row of each example of this run."""
        members: Ints = self.members[self.trial[run]].copy()
        members[self.position[run]] = self.added[run]
        return members


class Paths(NamedTuple):
    """Runs by stops by coordinates."""

    last: Floats  # w_{t+1}, after t updates
    output: Floats  # the same, or the mean of w_1 .. w_t for an algorithm that averages
    halted: Flags  # one for each run


def sample_weights(members: Ints, rows: int) -> Floats:
    """Trials by rows: how often each row of the table occurs in each sample."""
    trials = len(members)
    places = members + rows * np.arange(trials)[:, None]
    return np.bincount(places.ravel(), None, trials * rows).reshape(trials, rows).astype(np.float64)
