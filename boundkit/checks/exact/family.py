"""The problems that are checked and searched: two points, and one or two coordinates that move.

A design names the numbers of one such problem and its run. The point z is 1 with chance `p` and
otherwise 0, and the loss of a pair is a quadratic that depends on i = z + z':

    h_i, k_i   its curvatures over L, along the direction (1, t_i) and across it
    x_i, y_i   its centre, over `scale`; x, y is the start
    f_i        its least value, over L scale^2

Without `plane`, only the first coordinate moves. With `additive`, the mixed pair's loss is the mean
of the other two, which makes the loss pointwise. The step is eta = `step` / L.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from boundkit.algorithms import Algorithm, PointwiseSGD
from boundkit.engine.exact.moments import Run
from boundkit.engine.exact.problem import Quadratic, QuadraticProblem, rational

Design = Mapping[str, Any]

PLAIN: Design = {
    **{"plane": 0, "additive": 0, "n": 2, "d": 1, "T": 1, "step": 1, "L": 1, "scale": 1},
    **{"p": 0.5, "x": 0, "y": 0},
    **{f"{name}{i}": int(name in "hk") for name in "hktxyf" for i in range(3)},
}


def build(design: Design, algorithm: Algorithm) -> tuple[QuadraticProblem, Run]:
    """What a design leaves out is as in `PLAIN`. Pointwise SGD makes it additive."""
    given = {**PLAIN, **design}
    additive = given["additive"] or algorithm == PointwiseSGD()
    size = 2 if given["plane"] else 1
    L, scale, p = (rational(given[name]) for name in ("L", "scale", "p"))

    def place(suffix: object) -> list[Any]:
        return [scale * rational(given[f"{name}{suffix}"]) for name in "xy"[:size]]

    def loss(i: int) -> Quadratic:
        h, k, t, floor = (rational(given[f"{name}{i}"]) for name in "hktf")
        turn = (h - k) / (1 + t * t)
        rows = [[k + turn, turn * t], [turn * t, h - turn]] if given["plane"] else [[h]]
        return Quadratic.of([[L * x for x in row] for row in rows], place(i), floor * L * scale**2)

    first, last = loss(0), loss(2)
    if additive:
        origin = np.zeros(size, dtype=object)
        mixed = Quadratic.from_form((first.form(origin) + last.form(origin)) / 2)
    else:
        mixed = loss(1)
    losses, idle = (first, mixed, last), max(given["d"] - size, 0)
    problem = QuadraticProblem.of([1 - p, p], lambda a, b: losses[a + b], place(""), idle)
    return problem, Run.of(algorithm, given["n"], given["T"], rational(given["step"]) / L)


def unused(design: Design) -> set[str]:
    """The names that make no difference to this design."""
    return {
        name
        for name in PLAIN
        if len(name) <= 2
        and ((name[0] in "kty" and not design["plane"]) or (name[1:] == "1" and design["additive"]))
    }
