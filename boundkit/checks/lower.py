"""A real problem that meets a setting's constants, and has as large an excess risk as we can find.

One coordinate moves, and one point is rare. A pair that holds it has curvature L about a far
centre. The other pairs have curvature L on a stretch about 0, and sigma elsewhere: a Huber loss
with two slopes, plus a ridge. The run starts on the side that is away from the far centre. Most
samples lack the rare point and lag behind, and the others are pulled far past w*.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from functools import cache
from itertools import product
from typing import Any, NamedTuple

from flint import fmpq

from boundkit.algorithms import Coordinate
from boundkit.calculator.arithmetic import round_up
from boundkit.calculator.setting import INPUTS, Setting
from boundkit.checks.exact.family import ExactProblem
from boundkit.engine.exact.arithmetic import precision
from boundkit.engine.exact.curve import Curve, mixture
from boundkit.engine.exact.expectations import Expectations
from boundkit.engine.exact.orbits import has_orbits
from boundkit.engine.exact.piecewise import PiecewiseExpectations
from boundkit.engine.exact.problem import rational
from boundkit.engine.exact.quadratic import Quadratic, QuadraticProblem
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.separable import SeparableProblem
from boundkit.terms import InputError, Quantity
from boundkit.theory.symbols import GIVEN

AT_MOST = ("L", "risk_start", "risk_best", "radius")
_EVALUATIONS = 120
_GAIN = 1e-5  # less is not worth a stranger problem


class Tuning(NamedTuple):
    """Logarithms, each of a multiple of a natural size."""

    rare: float  # the rare point's chance, over 1/n
    distance: float  # from the start to w*, over the most that it can usefully be
    behind: float  # the width of the stretch on the start's side; for a quadratic, its curvature
    ahead: float  # and on the far side


_FIRST = (
    Tuning(-2, 0, -0.4, 0.2),  # lag and pull together
    Tuning(-9, 0, 0, 0),  # mostly the lag of a slow descent
    Tuning(-9, -math.inf, -math.inf, -3),  # only the pull, from w*
    Tuning(0, 0, -math.inf, -math.inf),  # only the rare point shows the way, and is often missed
)


@dataclass(frozen=True)
class Reached:
    """On `problem`, the expected excess risk of `run` is certainly at least `excess_risk`."""

    excess_risk: float
    problem: ExactProblem
    run: ExactRun


def obstacle(setting: Setting) -> str | None:
    """Why these problems say nothing of the setting."""
    if setting.varies:
        return "it needs a constant step"
    if setting.missing:
        return "it is for smooth convex losses only"
    if others := sorted({x.name for x in GIVEN}.intersection(setting.inputs) - {*INPUTS}):
        return f"the problems that are tried are not made to meet {others[0]}"
    return None


def reached(setting: Setting, steps: int, eta: float) -> Reached:
    """Floats only choose the problem: its constants are exact, and its excess risk is a ball."""
    family = _Family(setting, ExactRun.of(setting.algorithm, setting.n, steps, eta))
    problem = family.problem(family.tuned(_EVALUATIONS)[0])
    if not meets(problem, setting):
        raise InputError("no problem was found that meets every constant")
    ball = _excess_risk(problem, family.run, balls=True)
    if not 100 * ball.rad() < ball:  # it is no larger than the tails that were cut
        ball = _excess_risk(problem, family.run, balls=True, extra_bits=256)
    with precision(128):  # w* is the minimiser, so the excess risk is not negative
        return Reached(max(0.0, -round_up(-ball)), problem, family.run)


def estimate(setting: Setting, steps: int, eta: float) -> float:
    """The same from a shorter search, in floats, for a plot."""
    family = _Family(setting, ExactRun.of(setting.algorithm, setting.n, steps, eta))
    return family.tuned(_EVALUATIONS // 3)[1]


def meets(problem: ExactProblem, setting: Setting) -> bool:
    own = problem.constants
    return (
        setting.assumptions <= problem.assumptions
        and own["d"] == setting.d
        and own["sigma"] >= rational(setting.sigma)
        and all(own[name] <= rational(getattr(setting, name)) for name in AT_MOST)
    )


def _excess_risk(problem: ExactProblem, run: ExactRun, **how: Any) -> Any:
    if isinstance(problem, QuadraticProblem):
        return Expectations(problem, run, **how)[Quantity.EXCESS_RISK]
    return PiecewiseExpectations(problem, run, **how)[Quantity.EXCESS_RISK]


class _Family:
    """Without closed forms for a long run on a Huber loss, the common loss is a quadratic."""

    def __init__(self, setting: Setting, run: ExactRun) -> None:
        self.setting, self.run = setting, run
        self._huber = has_orbits(run, setting.d)
        wait = setting.d if Coordinate() in run.algorithm.picks else 1
        self._time = 2 * float(run.eta) * run.steps / wait + 1 / setting.L

    def tuned(self, evaluations: int) -> tuple[Tuning, float]:
        @cache
        def score(shape: Tuning) -> float:
            found = float(_excess_risk(self.problem(shape), self.run))
            return found if math.isfinite(found) else 0.0

        shape = _climb(score, max(_FIRST, key=score), 4 if self._huber else 3, evaluations)
        return shape, score(shape)

    def problem(self, shape: Tuning) -> ExactProblem:
        """The far centre is about as far as the risks allow. Then all is scaled to fit them."""
        setting, pointwise = self.setting, self.run.algorithm.pointwise
        chance = rounded_down(min(math.exp(shape.rare) / setting.n, 0.5))
        held = chance if pointwise else chance * (2 - chance)  # the rare loss's weight in F
        useful = math.sqrt(2 * setting.risk_start / (setting.sigma + 1 / self._time))
        distance = rounded_down(min(setting.radius, useful) * math.exp(shape.distance))

        def farthest(risk: float) -> fmpq:
            return rounded_down(math.sqrt(2 * max(risk, 0) / (setting.L * float(held))))

        spent = self._losses(shape, distance, fmpq(0), fmpq(1))[0](-distance) * (1 - held)
        left = farthest(setting.risk_start - float(spent)) - distance
        far = max(min(farthest(setting.risk_best), left), fmpq(0))
        common, rare = self._losses(shape, distance, far, fmpq(1))
        risk = mixture(common, rare, held)
        best = risk.minimisers(fmpq(0))[0]
        start = -rounded_down(float(distance - best)) if distance else best
        used = (
            (setting.risk_best, risk(best)),
            (setting.risk_start, risk(start)),
            (setting.radius**2, (best - start) ** 2),
        )
        room = min((limit / float(size) for limit, size in used if size), default=1)
        scale = rounded_down(math.sqrt(room) * (1 - 1e-12))
        common, rare = self._losses(shape, distance, far, scale)
        losses = (common, mixture(common, rare, fmpq(1, 2)) if pointwise else rare, rare)
        chances, idle = [1 - chance, chance], setting.d - 1
        if self._huber:
            return SeparableProblem.of(chances, lambda a, b: [losses[a + b]], [scale * start], idle)
        quadratics = [*map(_quadratic, losses)]
        return QuadraticProblem.of(chances, lambda a, b: quadratics[a + b], [scale * start], idle)

    def _losses(self, shape: Tuning, distance: fmpq, far: fmpq, scale: fmpq) -> tuple[Curve, Curve]:
        """The common loss and the rare one. Scaling w scales every risk by its square."""
        L, sigma = rational(self.setting.L), rational(self.setting.sigma)
        width = math.exp(shape.behind) / (self.setting.L * self._time)
        rare = Curve.quadratic(L, scale * far)
        if not self._huber:
            return Curve.quadratic(min(sigma + rounded_down(self.setting.L * width), L)), rare
        behind = scale * rounded_down(float(distance) * width)
        ahead = scale * rounded_down(float(far) * math.exp(shape.ahead) / self.setting.n)
        return Curve.of([-behind, ahead], [sigma, L, sigma], -L * behind), rare


def _quadratic(curve: Curve) -> Quadratic:
    ((a, b, _),) = curve.pieces
    return Quadratic.of([[a]], [-b / a if a else 0], curve.least)


def rounded_down(number: float) -> fmpq:
    """To six digits, so that a witness can be read."""
    return rational(Context(prec=6, rounding=ROUND_FLOOR).create_decimal(repr(number)))


def _climb(score: Callable[[Tuning], float], shape: Tuning, free: int, evaluations: int) -> Tuning:
    """Each of the first `free` numbers in turn takes a step: longer after a gain, else turned."""
    strides = [1.0] * free
    for _, k in product(range(evaluations // free), range(free)):
        values = list(shape)
        values[k] = min(values[k] + strides[k], 0 if k == 1 else 30)
        trial = Tuning(*values)
        if score(trial) > (1 + _GAIN) * score(shape):
            shape, strides[k] = trial, 1.5 * strides[k]
        else:
            strides[k] *= -0.7
    return shape
