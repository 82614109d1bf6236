"""The SGD loop, over every run of a plan. A step costs only the entries of its two rows.

The iterate is scale * v, so the ridge shrinks one number. The sum of the iterates so far is
scales * v + rest, so the mean costs no pass over the coordinates either.
"""

from typing import NamedTuple

from boundkit.engine.kernels.compiling import entry, inner, run_at
from boundkit.engine.kernels.vectors import Lines, add, clear, dot, line_add, line_dot
from boundkit.engine.plan import LARGEST_WEIGHT, Flags, Paths, Plan
from boundkit.problems.problem import Task
from boundkit.terms import Floats

TASKS = (Task.AUC, Task.RANKING, Task.METRIC, Task.POINTWISE)
_AUC, _RANKING, _METRIC, _POINTWISE = range(4)


class Examples(NamedTuple):
    task: int  # its place in TASKS
    loss: int  # compiled
    rows: Lines
    labels: Floats
    ridge: float
    reach: float  # an upper bound on the entries of a margin's gradient
    difference: Floats  # scratch: x - x'
    slopes: Floats  # scratch: two numbers


@inner
def _slopes(data: Examples, i: int, j: int, scale: float, v: Floats) -> tuple[float, float]:
    """The gradient of f is a x_i + b x_j; for a metric, a times the outer square of x_i - x_j."""
    y, other, slopes = data.labels[i], data.labels[j], data.slopes
    if data.task == _METRIC:
        difference, d, distance = data.difference, len(data.difference), 0.0
        clear(difference)
        line_add(data.rows, i, 1.0, difference)
        line_add(data.rows, j, -1.0, difference)
        for a in range(d):
            distance += difference[a] * dot(difference, v[a * d :])
        tau = 1.0 if y == other else -1.0
        slopes[0] = tau * (1 - scale * distance)
        run_at(data.loss, slopes[:1], True)
        return -tau * slopes[0], 0.0
    score, other_score = scale * line_dot(data.rows, i, v), scale * line_dot(data.rows, j, v)
    if data.task == _POINTWISE:
        slopes[0], slopes[1] = y * score, other * other_score
        run_at(data.loss, slopes, True)
        return y * slopes[0] / 2, other * slopes[1] / 2
    sign = 1.0 if y > other else -1.0
    slopes[0] = sign * (score - other_score)
    run_at(data.loss, slopes[:1], True)
    return sign * slopes[0], -sign * slopes[0]


@inner
def _push(data: Examples, i: int, j: int, a: float, b: float, v: Floats) -> None:
    if data.task == _METRIC:
        d = len(data.difference)
        for k in range(d):
            add(a * data.difference[k], data.difference, v[k * d :])
    else:
        line_add(data.rows, i, a, v)
        line_add(data.rows, j, b, v)


@entry
def sgd_loop(data: Examples, plan: Plan, scratch: Floats, paths: Paths, cancelled: Flags) -> None:
    v, rest = scratch[0], scratch[1]
    for run in range(len(plan.trial)):
        members, draws = plan.members[plan.trial[run]], plan.draws[plan.trial[run]]
        position, added = plan.position[run], plan.added[run]
        clear(v)
        clear(rest)
        t, halted, scale, scales, size = 0, False, 1.0, 0.0, 0.0
        for at in range(len(plan.stops)):
            stop = plan.stops[at]
            while t < stop and not halted:
                if cancelled[0]:
                    return
                i = added if draws[t, 0] == position else members[draws[t, 0]]
                j = added if draws[t, 1] == position else members[draws[t, 1]]
                y, other, eta, a, b = data.labels[i], data.labels[j], plan.etas[t], 0.0, 0.0
                if data.task >= _METRIC or y > other or (data.task == _RANKING and y < other):
                    a, b = _slopes(data, i, j, scale, v)
                shrink = 1 - eta * data.ridge
                size = abs(shrink) * size + eta * (abs(a) + abs(b)) * data.reach
                halted = not size <= LARGEST_WEIGHT
                if halted:
                    break
                t, scales, scale = t + 1, scales + scale, scale * shrink
                if not 1e-2 < abs(scale) < 1e2:
                    for k in range(len(v)):
                        rest[k] += scales * v[k]
                        v[k] *= scale
                    scale, scales = 1.0, 0.0
                if a != 0 or b != 0:
                    a, b = eta * a / scale, eta * b / scale
                    _push(data, i, j, -a, -b, v)
                    _push(data, i, j, scales * a, scales * b, rest)
            last, mean = paths.last[run, at], paths.output[run, at]
            weight = scales + (stop - t) * scale
            for k in range(len(v)):
                last[k], mean[k] = scale * v[k], (weight * v[k] + rest[k]) / max(stop, 1)
        paths.halted[run] = halted
