"""The loop of RCD and GD, over every run of a plan.

A step moves the `width` coordinates from k on: one for RCD, and all for GD. A model stands for a
sum over pairs, which is `divisor` times F_S less the ridge. It is a named tuple with a method
`derive(weights, w, step, slopes)`, which sets those coordinates' slopes to that sum's partial
derivatives.
"""

from typing import Any

import numpy as np

from boundkit.engine.kernels.compiling import address, entry, interruptible, run_at
from boundkit.engine.kernels.vectors import clear
from boundkit.engine.plan import LARGEST_WEIGHT, Flags, Ints, Paths, Plan, sample_weights
from boundkit.terms import Floats

START = -1  # as `moved`: a run starts, from w = 0 and with new sample weights
# (moved, change, k, width). `moved` is the last step's k; under RCD, w[moved] has gained `change`.
Step = tuple[int, float, int, int]


def descend(
    model: Any, rows: int, plan: Plan, divisor: float, ridge: float, paths: Paths, work: float
) -> None:
    """Fill in `paths`, for a plan on a table of so many rows."""
    dimension, (trials, steps, drawn) = paths.last.shape[2], plan.draws.shape
    w, slopes = np.empty((2, dimension))
    derive = address(type(model).derive, model, w, w, (START, 0.0, 0, 1), slopes)
    coordinates = plan.draws.reshape(trials, steps) if drawn else np.zeros((trials, steps), int)
    runs = np.column_stack([plan.trial, plan.removed, plan.added])
    walk = coordinates, 1 if drawn else dimension, plan.etas, plan.stops, divisor, ridge
    arguments = derive, model, sample_weights(plan.members, rows), runs, *walk, w, slopes
    interruptible(_loop, work, *arguments, paths.last, paths.halted)


@entry
def _loop(
    derive: int,
    model: Any,
    samples: Floats,
    runs: Ints,
    coordinates: Ints,
    width: int,
    etas: Floats,
    stops: Ints,
    divisor: float,
    ridge: float,
    w: Floats,
    slopes: Floats,
    last: Floats,
    halted: Flags,
    cancelled: Flags,
) -> None:
    """`samples` are sample weights. A row of `runs` is a trial, a row removed and a row added."""
    for run in range(len(runs)):
        trial, removed, added = runs[run, 0], runs[run, 1], runs[run, 2]
        weights = samples[trial]
        weights[removed] -= 1
        weights[added] += 1
        clear(w)
        # NumPy's scalars spare numba some passes, in which it would widen the types of literals.
        t, moved, change, finite = np.int64(0), np.int64(START), 0.0, np.True_
        for at in range(len(stops)):
            while t < stops[at] and finite:
                if cancelled[0]:
                    return
                eta, k = etas[t], coordinates[trial, t]
                run_at(derive, model, weights, w, (moved, change, k, width), slopes)
                moving = range(np.uint64(k), np.uint64(k + width))
                for j in moving:
                    change = -(eta * slopes[j] / divisor + eta * ridge * w[j])
                    slopes[j] = w[j] + change
                    finite &= abs(slopes[j]) <= LARGEST_WEIGHT
                if finite:
                    for j in moving:
                        w[j] = slopes[j]
                t, moved = t + 1, k
            for i in range(len(w)):
                last[run, at, i] = w[i]
        halted[run] = not finite
        weights[removed] += 1
        weights[added] -= 1
