"""The loops of RCD and GD, over every run of a plan.

A model gives the derivatives of its sum over pairs, which is `divisor` times F_S less the ridge.
"""

from typing import Any

from boundkit.engine.kernels.compiling import entry, method
from boundkit.engine.kernels.vectors import copy, fill
from boundkit.engine.plan import LARGEST_WEIGHT, Flags, Paths, Plan
from boundkit.terms import Floats

_restart, _partial = method("restart"), method("partial")
_move, _gradient = method("move"), method("gradient")


@entry
def descend(
    model: Any,
    plan: Plan,
    divisor: float,
    ridge: float,
    masses: Floats,
    scratch: Floats,
    paths: Paths,
    cancelled: Flags,
) -> None:
    w, moved, counted = scratch[0], scratch[1], -1
    for run in range(len(plan.trial)):
        trial = plan.trial[run]
        members, draws = plan.members[trial], plan.draws[trial]
        if trial != counted:
            fill(masses, 0.0)
            for at in range(len(members)):
                masses[members[at]] += 1
            counted = trial
        masses[members[plan.position[run]]] -= 1
        masses[plan.added[run]] += 1
        fill(w, 0.0)
        _restart(model)
        t, halted = 0, False
        for at in range(len(plan.stops)):
            while t < plan.stops[at] and not halted:
                if cancelled[0]:
                    return
                eta = plan.etas[t]
                if draws.shape[1]:
                    k = draws[t, 0]
                    change = -(eta * _partial(model, masses, w, k) / divisor + eta * ridge * w[k])
                    halted = not abs(w[k] + change) <= LARGEST_WEIGHT
                    if not halted:
                        w[k] += change
                        _move(model, k, change)
                else:
                    _gradient(model, masses, w, moved)
                    for k in range(len(w)):
                        moved[k] = w[k] - (eta * moved[k] / divisor + eta * ridge * w[k])
                        halted |= not abs(moved[k]) <= LARGEST_WEIGHT
                    if not halted:
                        copy(moved, w)
                t += 1
            copy(w, paths.last[run, at])
        paths.halted[run] = halted
        masses[members[plan.position[run]]] += 1
        masses[plan.added[run]] -= 1
