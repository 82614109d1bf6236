"""The problems that are checked and searched: few points, and one or two coordinates that move.

A design names the numbers of one such problem and its run. The default of each is in brackets.

    n, d, T    the sample size (2), the dimension (1) and the number of updates (1)
    L, scale   the units of curvature and of length (1)
    step       eta L (1)
    p          the chance that the point z is 1, and not 0 (0.5)
    x, y       the start, over `scale` (0)
    plane      with 1, the second coordinate moves too (0)
    additive   with 1, loss 1 is the mean of the other two, which makes the loss pointwise (0)

The loss of a pair is a quadratic that depends on i = z + z', which is 0, 1 or 2:

    h_i, k_i   its curvatures over L, along the direction (1, t_i) and across it (1)
    t_i        its tilt (0)
    x_i, y_i   its centre, over `scale` (0)
    f_i        its least value, over L scale^2 (0)

These are written h0, h1, h2 and so on. With `pieces` = 1, each loss is instead a sum of piecewise
quadratics, one for each coordinate, with no tilt. `pieces.py` explains their further numbers. Such
a design may also have:

    q          if additive, the chance of a third point, whose loss is loss 1 (0)
    decay      the steps are in proportion to 1 / t^decay, and eta is the largest (0)
"""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from boundkit.algorithms import Algorithm
from boundkit.checks.exact.pieces import Side, curve
from boundkit.engine.exact.curve import Curve
from boundkit.engine.exact.problem import rational
from boundkit.engine.exact.quadratic import Quadratic, QuadraticProblem
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.separable import SeparableProblem
from boundkit.terms import InputError, choice, real
from boundkit.theory.paper import HardProblem

Design = Mapping[str, Any]
ExactProblem = QuadraticProblem | SeparableProblem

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

# The same for a design with pieces, whose plain loss is Huber's.
PER_PIECEWISE_PAIR = tuple(tuple(f"{letter}{i}" for i in range(3)) for letter in "lrouv")
_LEFT, _RIGHT, OUTER, _LEFT_KINKS, _RIGHT_KINKS = PER_PIECEWISE_PAIR
REACHES, KINKS = (*_LEFT, *_RIGHT), (*_LEFT_KINKS, *_RIGHT_KINKS)
_PLAIN_PIECES: Design = {
    **PLAIN,
    **{"pieces": 1, "q": 0, "decay": 0},
    **{name: int(name in REACHES) for names in PER_PIECEWISE_PAIR for name in names},
}


def plain(design: Design) -> Design:
    """Every name that a design of its kind has, with the value that it has if left out."""
    return _PLAIN_PIECES if design.get("pieces") else PLAIN


def build(design: Design, algorithm: Algorithm) -> tuple[ExactProblem, ExactRun]:
    """It is additive if the algorithm needs that.

    A search changes a few numbers at a time, so each part is kept for as long as its own stay.
    """
    given = {**plain(design), **design}
    given["additive"] = given["additive"] or algorithm.pointwise
    of_the_run = [given.pop(name, 0) for name in ("n", "T", "step", "decay")]
    return _problem(**given), _run(algorithm, given["L"], *of_the_run)


@lru_cache(maxsize=64, typed=True)
def _run(algorithm: Algorithm, L: Any, n: int, T: int, step: Any, decay: float) -> ExactRun:
    eta: Any = rational(step) / rational(L)
    if decay and T > 1:
        shape = np.arange(1.0, T + 1) ** -decay
        eta = [eta * rational(f"{x:.3g}") for x in shape / shape.max()]
    return ExactRun.of(algorithm, n, T, eta)


@lru_cache(maxsize=64, typed=True)
def _problem(**given: Any) -> ExactProblem:
    size, pieces = 2 if given["plane"] else 1, given.get("pieces")
    p, q, scale = rational(given["p"]), rational(given.get("q", 0)), rational(given["scale"])
    start, idle = [scale * rational(given[x]) for x in AXES][:size], max(given["d"] - size, 0)

    def loss(i: int) -> Any:
        groups = (*PER_PAIR, *PER_PIECEWISE_PAIR) if pieces else PER_PAIR
        numbers = (given["L"], given["scale"], *(given[names[i]] for names in groups))
        return _curves(size, *numbers) if pieces else _quadratic(size, *numbers)

    if pieces and given["additive"]:
        chances = [1 - p - q, p, q] if q else [1 - p, p]
        return SeparableProblem.pointwise(chances, lambda a: loss((0, 2, 1)[a]), start, idle)
    first, last = loss(0), loss(2)
    mixed = Quadratic.from_form((first.form + last.form) / 2) if given["additive"] else loss(1)
    losses: tuple[Any, ...] = (first, mixed, last)
    kind = SeparableProblem if pieces else QuadraticProblem
    return kind.of([1 - p, p], lambda a, b: losses[a + b], start, idle)


@lru_cache(maxsize=64, typed=True)
def _quadratic(size: int, *numbers: Any) -> Quadratic:
    L, scale, h, k, t, x, y, floor = map(rational, numbers)
    turn = (h - k) / (1 + t * t)
    rows = [[k + turn, turn * t], [turn * t, h - turn]] if size == 2 else [[h]]
    hessian = [[L * entry for entry in row] for row in rows]
    return Quadratic.of(hessian, [scale * x, scale * y][:size], floor * L * scale**2)


@lru_cache(maxsize=64, typed=True)
def _curves(size: int, *numbers: Any) -> tuple[Curve, ...]:
    L, scale, h, k, _, x, y, floor, left, right, outer, u, v = map(rational, numbers)
    curves = []
    for inner, centre in [(h, x), (k, y)][:size]:
        sides = Side(u, inner, left, outer), Side(v, inner, right, outer)
        curves.append(curve(*sides, centre, floor / size, L, scale))
    return tuple(curves)


def require_buildable(problem: HardProblem) -> None:
    """A paper's problem must build, and have none of the faults that `build` would not notice."""
    try:
        for name, value in problem.design.items():
            positive = choice("design", name, plain(problem.design)) in ("d", "L", "step")
            real(name, value, above=0 if positive else -math.inf)
        build(problem.design, problem.algorithm)
    except InputError as error:
        raise InputError(f"the hard problem {problem.name!r:.60}: {error}") from error


def unused(design: Design) -> set[str]:
    """The names that make no difference to this design."""
    second = () if design["plane"] else (*ACROSS, *TILTS, *CENTRES_Y, "y")
    spare = design["additive"] and not design.get("q")
    mixed = [names[1] for names in (*PER_PAIR, *PER_PIECEWISE_PAIR) if spare]
    return {*second, *mixed, *(TILTS if design.get("pieces") else ())}


def curvatures(design: Design) -> list[str]:
    """The names of those that this design uses."""
    idle = unused(design)
    return [name for name in (*CURVATURES, *OUTER) if name in design and name not in idle]
