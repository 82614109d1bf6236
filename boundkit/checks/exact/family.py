"""The problems that are checked and searched: two points, and one or two coordinates that move.

A design names the numbers of one such problem and its run. The point z is 1 with chance `p` and
otherwise 0, and the loss of a pair is a quadratic that depends on i = z + z':

    h_i, k_i   its curvatures over L, along the direction (1, t_i) and across it
    x_i, y_i   its centre, over `scale`; x, y is the start
    f_i        its least value, over L scale^2

Without `plane`, only the first coordinate moves. With `additive`, the mixed pair's loss is the mean
of the other two, which makes the loss pointwise. The step is eta = `step` / L.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from boundkit.algorithms import Algorithm
from boundkit.engine.exact.moments import ExactRun
from boundkit.engine.exact.problem import Quadratic, QuadraticProblem, rational
from boundkit.terms import InputError, choice, real
from boundkit.theory.paper import HardProblem

Design = Mapping[str, Any]

# Each names one number of the three losses, for i = 0, 1, 2.
PER_PAIR = tuple(tuple(f"{letter}{i}" for i in range(3)) for letter in "hktxyf")
ALONG, ACROSS, TILTS, CENTRES_X, CENTRES_Y, FLOORS = PER_PAIR
CURVATURES = (*ALONG, *ACROSS)
AXES = {"x": CENTRES_X, "y": CENTRES_Y}  # each coordinate of the start, and of the centres

PLAIN: Design = {
    **{"plane": 0, "additive": 0, "n": 2, "d": 1, "T": 1, "step": 1, "L": 1, "scale": 1},
    **{"p": 0.5, "x": 0, "y": 0},
    **{name: int(name in CURVATURES) for names in PER_PAIR for name in names},
}


def build(design: Design, algorithm: Algorithm) -> tuple[QuadraticProblem, ExactRun]:
    """What a design leaves out is as in `PLAIN`. It is additive if the algorithm needs that."""
    given = {**PLAIN, **design}
    additive = given["additive"] or algorithm.pointwise
    size = 2 if given["plane"] else 1
    L, scale, p = (rational(given[name]) for name in ("L", "scale", "p"))

    def place(*names: str) -> list[Any]:
        return [scale * rational(given[name]) for name in names[:size]]

    def loss(i: int) -> Quadratic:
        h, k, t, floor = (rational(given[names[i]]) for names in (ALONG, ACROSS, TILTS, FLOORS))
        turn = (h - k) / (1 + t * t)
        rows = [[k + turn, turn * t], [turn * t, h - turn]] if given["plane"] else [[h]]
        centre = place(CENTRES_X[i], CENTRES_Y[i])
        return Quadratic.of([[L * x for x in row] for row in rows], centre, floor * L * scale**2)

    first, last = loss(0), loss(2)
    if additive:
        origin = np.zeros(size, dtype=object)
        mixed = Quadratic.from_form((first.form(origin) + last.form(origin)) / 2)
    else:
        mixed = loss(1)
    losses, idle = (first, mixed, last), max(given["d"] - size, 0)
    problem = QuadraticProblem.of([1 - p, p], lambda a, b: losses[a + b], place(*AXES), idle)
    return problem, ExactRun.of(algorithm, given["n"], given["T"], rational(given["step"]) / L)


def checked_design(problem: HardProblem) -> dict[str, float]:
    """A paper's design, with the faults that `build` would not notice refused."""
    try:
        for name, value in problem.design.items():
            positive = choice("design", name, PLAIN) in ("d", "L", "step")
            real(name, value, above=0 if positive else -math.inf)
    except InputError as error:
        raise InputError(f"the hard problem {problem.name!r:.60}: {error}") from error
    return dict(problem.design)


def unused(design: Design) -> set[str]:
    """The names that make no difference to this design."""
    second = () if design["plane"] else (*ACROSS, *TILTS, *CENTRES_Y, "y")
    mixed = [names[1] for names in PER_PAIR if design["additive"]]
    return {*second, *mixed}
