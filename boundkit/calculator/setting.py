"""What the user knows of the problem and the run, checked and completed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb
from sympy import Rational, Symbol

from boundkit.algorithms import RCD, Algorithm, named
from boundkit.calculator.arithmetic import BALL, formula, round_up
from boundkit.calculator.recurrence import LONGEST
from boundkit.terms import Assumption, Floats, InputError, Schedule, choice, real, step_sizes, whole
from boundkit.theory.start import RADIUS_CAP, TRIVIAL, TRIVIAL_LIPSCHITZ

INPUTS = ("n", "d", "L", "sigma", "eta", "risk_start", "risk_best", "radius")
LARGEST_N = 10**18
LONGEST_SCHEDULE = 10**7
# Within these, no step of any bound leaves the range of floats.
SMALLEST, LARGEST = 1e-30, 1e30

_TRIVIAL = {x: x.unfolded(x.right) for x in (TRIVIAL, TRIVIAL_LIPSCHITZ)}
_ASSUMED = {"d": 10, "L": 1.0, "G": 1.0, "risk_start": 1.0, "radius": 1.0}


@dataclass(frozen=True)
class Setting:
    """The risks, L and the radius are upper bounds; sigma is a lower bound.

    `T` is None when it is to be chosen, and so is `eta` for SGD. The steps follow from `eta` and
    the `schedule`, or they are `steps`, and `eta` is the largest. `missing` lists assumptions that
    are known to fail. With `delta`, a bound is wanted that holds with probability 1 - delta.
    `parameters` are the values of any further symbols, such as those of a user's paper.
    `untrained` is the cost of not training, where it was measured on data.
    `G` is the Lipschitz constant of the loss less its ridge (sigma/2)|w|^2. Where smoothness is
    `missing`, L stands for nothing.
    """

    n: int
    d: int
    L: float
    sigma: float
    eta: float | None
    risk_start: float
    risk_best: float
    radius: float
    T: int | None = None
    tolerance: float = 0.01
    algorithm: Algorithm = RCD()
    assumed: tuple[str, ...] = ()
    radius_given: bool = False
    missing: frozenset[Assumption] = frozenset()
    schedule: Schedule = Schedule.CONSTANT
    delta: float | None = None
    G: float | None = None
    parameters: tuple[tuple[str, float], ...] = ()
    untrained: float | None = None
    steps: Floats | None = field(default=None, repr=False, compare=False)

    @property
    def inputs(self) -> dict[str, Any]:
        names = (*INPUTS, "G") if self.G else INPUTS
        return {name: getattr(self, name) for name in names} | dict(self.parameters)

    @property
    def smooth(self) -> bool:
        return Assumption.SMOOTH not in self.missing

    @property
    def values(self) -> dict[str, Any]:
        """The inputs as `calculator.evaluate` takes them."""
        return self.inputs if self.steps is None else self.inputs | {"steps": self.steps}

    @property
    def varies(self) -> bool:
        """Whether the steps of one run differ."""
        return self.steps is not None or self.schedule is Schedule.DECAY

    def first_step(self, updates: Any) -> Any:
        """The largest step of a run of that many updates; None if it is to be chosen."""
        return self.eta / updates**0.5 if self.eta and self.schedule is Schedule.SQRT else self.eta

    @property
    def no_confidence(self) -> str | None:
        """Markov's inequality needs an excess risk that is never negative."""
        if Assumption.STRONGLY_CONVEX in self.assumptions:
            return None
        return (
            "needs sigma > 0: without it a run can beat every model within the radius, so the "
            "mean of its excess says nothing of the tail"
        )

    @cached_property
    def assumptions(self) -> frozenset[Assumption]:
        """What these inputs say of the problem."""
        said = {
            Assumption.SMOOTH: True,
            Assumption.COORDINATE_SMOOTH: True,
            Assumption.CONVEX: True,
            Assumption.EACH_CONVEX: True,
            Assumption.STRONGLY_CONVEX: self.sigma > 0,
            Assumption.LIPSCHITZ: self.G and not self.sigma,
            Assumption.LIPSCHITZ_PLUS_RIDGE: self.G,
            Assumption.POINTWISE: self.algorithm.pointwise,
        }
        return frozenset(x for x, holds in said.items() if holds) - self.missing

    @cached_property
    def trivial(self) -> float:
        """The upper bound on the excess risk that holds with no training."""
        exact = {name: arb(x) for name, x in self.inputs.items() if x is not None}
        met = (y for x, y in _TRIVIAL.items() if self.assumptions >= {*x.assumptions})
        return min((round_up(formula(x, BALL)(exact)) for x in met), default=self.risk_start)

    @property
    def to_beat(self) -> float:
        """A bound is vacuous unless it is below this."""
        return self.trivial if self.untrained is None else min(self.trivial, self.untrained)


def make_setting(
    n: float | None = None,
    *,
    d: float | None = None,
    L: float | None = None,
    G: float | None = None,
    nonsmooth: bool = False,
    sigma: float | None = None,
    eta: float | None = None,
    risk_start: float | None = None,
    risk_best: float | None = None,
    radius: float | None = None,
    T: float | None = None,
    tolerance: float | None = None,
    delta: float | None = None,
    algorithm: str | Algorithm = "rcd",
    schedule: str | Floats = Schedule.CONSTANT,
    missing: frozenset[Assumption] = frozenset(),
    parameters: Mapping[Symbol, object] | None = None,
) -> Setting:
    """`schedule` names how eta changes along the run, or is the array of the steps themselves."""
    if n is None:
        raise InputError("`n`, the sample size, is required")
    size = whole("n", n, least=2, most=LARGEST_N)
    method = named(algorithm)
    strong = 0.0 if sigma is None else magnitude("sigma", sigma)
    if not isinstance(nonsmooth, bool):
        raise InputError(f"`nonsmooth` must be True or False, got {nonsmooth!r:.60}")
    missing |= {Assumption.SMOOTH, Assumption.COORDINATE_SMOOTH} if nonsmooth else set()
    rough = Assumption.SMOOTH in missing
    if rough and L is not None:
        raise InputError("a loss that is not smooth has no `L`; give `G`")
    given = {"d": d, "L": max(strong, 1) if rough else L} | ({"G": G} if nonsmooth else {})
    given |= {"risk_start": risk_start} | ({} if strong else {"radius": radius})
    assumed = tuple(name for name, value in given.items() if value is None)
    known = _ASSUMED | {name: value for name, value in given.items() if value is not None}
    smooth = magnitude("L", known["L"], zero=False)
    steep = known["G"] if nonsmooth else G
    start = magnitude("risk_start", known["risk_start"])
    best = start if risk_best is None else magnitude("risk_best", risk_best)
    for small, low, large, high in (
        ("sigma", strong, "L", smooth),
        ("risk_best", best, "risk_start", start),
    ):
        if low > high:
            note = " (assumed)" if large in assumed else ""
            raise InputError(f"`{small}` {low:.15g} cannot exceed `{large}` {high:.15g}{note}")
    reach = magnitude("radius", known["radius"] if radius is None else radius)
    if strong:
        cap = round_up(
            formula(RADIUS_CAP.right, BALL)({"risk_start": arb(start), "sigma": arb(strong)})
        )
        reach = cap if radius is None else min(reach, cap)
    updates = None if T is None else whole("T", T, least=1, most=LONGEST)
    step = None if eta is None else magnitude("eta", eta, zero=False)
    kind, steps = Schedule.CONSTANT, None
    if isinstance(schedule, str):
        kind = choice("schedule", schedule, Schedule)
        if step is None and rough and kind is not Schedule.CONSTANT:
            raise InputError(f"`schedule` {kind} needs `eta`, as a loss with no L has no default")
        if step is None and not rough and (method.descends or kind is not Schedule.CONSTANT):
            step = 1 / (2 * smooth)
    elif step is not None:
        raise InputError("give `eta` or an array of steps as `schedule`, not both")
    else:
        given_steps = _given_steps(schedule, updates)
        step, updates = magnitude("schedule", given_steps.max(), zero=False), len(given_steps)
        steps = given_steps if np.ptp(given_steps) else None
    if step and updates and kind is Schedule.SQRT:
        step, kind = step / updates**0.5, Schedule.CONSTANT
    return Setting(
        n=size,
        d=whole("d", known["d"], least=1, most=LARGEST_N),
        L=smooth,
        sigma=strong,
        eta=step,
        risk_start=start,
        risk_best=best,
        radius=reach,
        T=updates,
        tolerance=0.01 if tolerance is None else real("tolerance", tolerance, least=0, most=100),
        algorithm=method,
        assumed=assumed,
        radius_given=reach == radius,
        missing=missing,
        parameters=tuple((x.name, value_for(x, y)) for x, y in (parameters or {}).items()),
        schedule=kind,
        delta=None
        if delta is None
        else real("delta", magnitude("delta", delta, zero=False), most=1),
        G=None if steep is None else magnitude("G", steep, zero=False),
        steps=steps,
    )


def magnitude(name: str, value: object, *, zero: bool = True) -> float:
    """A nonnegative number within the calculator's range."""
    number = real(name, value, least=0) if zero else real(name, value, above=0)
    return real(name, number, least=SMALLEST, most=LARGEST) if number else 0.0


def value_for(symbol: Symbol, value: object) -> float:
    """The value, if it has the sign and the kind that the symbol was declared with."""
    name = symbol.name
    if symbol.is_nonnegative:
        number = magnitude(name, value, zero=not symbol.is_positive)
    else:
        number = real(name, value, least=-LARGEST, most=LARGEST)
    exact = Rational(number)
    for fact, declared in sorted(symbol.assumptions0.items(), key=lambda x: (not x[1], len(x[0]))):
        if getattr(exact, f"is_{fact}") is not declared:
            raise InputError(f"`{name}` must {'not ' * (not declared)}be {fact}, got {value}")
    return number


def _given_steps(steps: Floats, updates: int | None) -> Floats:
    if updates not in (None, np.size(steps)):
        raise InputError(f"`schedule` has {np.size(steps)} steps, but `T` is {updates}")
    try:
        count = whole("T", np.size(steps), least=1, most=LONGEST_SCHEDULE)
        return step_sizes(np.atleast_1d(steps), count)
    except InputError as error:
        raise InputError(str(error).replace("`eta`", "`schedule`")) from error
