"""The hinge of AUC or ranking while every margin is below 1, as it stays under small steps.

The risk is linear there, so each coordinate moves by its constant slope times the steps it drew.
"""

import numpy as np

from boundkit.engine.plan import Ints, Paths, Plan
from boundkit.problems.rows import Matrix, squared_norms
from boundkit.terms import Floats


def leans_of(counts: Floats) -> Floats:
    """For each label, from the lowest: the examples below it less those above it."""
    return np.asarray(2 * np.cumsum(counts) - counts - counts.sum())


def pays(plan: Plan, rows: int) -> bool:
    """Whether trying costs little beside a run of O(n) steps."""
    return rows * len(plan.etas) > 2e6


def run(X: Matrix, grades: Ints, plan: Plan, divisor: float, paths: Paths) -> bool:
    """Fill in `paths`; or return False if a margin might reach 1."""
    # No coordinate ever shrinks, and a margin is at most |w| times this diameter.
    diameter = 2 * np.sqrt(squared_norms(X).max())
    stretches = np.searchsorted(plan.stops, np.arange(len(plan.etas)), "right")
    stops, d = len(plan.stops), X.shape[1]
    for at, trial in enumerate(plan.trial):
        weights = np.bincount(plan.sample(at), minlength=len(grades))
        leans = leans_of(np.bincount(grades, weights).astype(np.float64))
        direction = (weights * leans[grades]) @ X / divisor
        if plan.draws.shape[2]:
            places = stretches * d + plan.draws[trial, :, 0]
            drawn = np.bincount(places, plan.etas, stops * d).reshape(stops, d)
        else:
            drawn = np.bincount(stretches, plan.etas, stops)[:, None]
        with np.errstate(over="ignore", invalid="ignore"):
            paths.last[at] = np.cumsum(drawn, axis=0) * direction
            if not np.linalg.norm(paths.last[at, -1]) * diameter < 0.999:
                return False
    return True
