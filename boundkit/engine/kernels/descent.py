"""The loop of RCD and GD, over every run of a plan.

A model stands for a sum over pairs, which is `divisor` times F_S less the ridge. It is a named
tuple with a method `derive(weights, w, moved, change, k, slopes)`, which sets slopes[k] to that
sum's partial derivative. Since the last call w[moved] has gained `change`. Either index may be ALL.
"""

from typing import Any

import numpy as np
from numba.extending import overload

from boundkit.engine.kernels.compiling import FORCED_INLINE, entry, inlined, interruptible
from boundkit.engine.kernels.vectors import aligned, clear
from boundkit.engine.plan import LARGEST_WEIGHT, Flags, Paths, Plan
from boundkit.terms import Floats

ALL = -1


def descend(
    model: Any, rows: int, plan: Plan, divisor: float, ridge: float, paths: Paths, work: float
) -> None:
    """Fill in `paths`, for a plan on a table of so many rows."""
    weights, scratch = aligned(1, rows)[0, :rows], np.empty((2, paths.last.shape[2]))
    interruptible(_loop, work, model, plan, divisor, ridge, weights, scratch, paths)


def _derive(model: Any, *arguments: Any) -> None:
    model.derive(*arguments)


@overload(_derive, jit_options=FORCED_INLINE, strict=False)
def _method(model: Any, *arguments: Any) -> Any:
    """numba does not see a named tuple's methods, so this picks one while it compiles."""
    return model.instance_class.derive


@inlined
def span(k: int, w: Floats) -> range:
    """The coordinates that k stands for."""
    return range(0 if k == ALL else k, len(w) if k == ALL else k + 1)


@entry
def _loop(
    model: Any,
    plan: Plan,
    divisor: float,
    ridge: float,
    weights: Floats,
    scratch: Floats,
    paths: Paths,
    cancelled: Flags,
) -> None:
    w, slopes, counted = scratch[0], scratch[1], -1
    for run in range(len(plan.trial)):
        trial = plan.trial[run]
        if trial != counted:
            clear(weights)
            for at in range(plan.members.shape[1]):
                weights[plan.members[trial, at]] += 1
            counted = trial
        removed, added = plan.members[trial, plan.position[run]], plan.added[run]
        weights[removed] -= 1
        weights[added] += 1
        clear(w)
        t, halted, moved, change = 0, False, ALL, 0.0
        for at in range(len(plan.stops)):
            while t < plan.stops[at] and not halted:
                if cancelled[0]:
                    return
                eta, k = plan.etas[t], plan.draws[trial, t, 0] if plan.draws.shape[2] else ALL
                _derive(model, weights, w, moved, change, k, slopes)
                for j in span(k, w):
                    change = -(eta * slopes[j] / divisor + eta * ridge * w[j])
                    slopes[j] = w[j] + change
                    halted |= not abs(slopes[j]) <= LARGEST_WEIGHT
                if not halted:
                    for j in span(k, w):
                        w[j] = slopes[j]
                t, moved = t + 1, k
            for j in range(len(w)):
                paths.last[run, at, j] = w[j]
        paths.halted[run] = halted
        weights[removed] += 1
        weights[added] -= 1
