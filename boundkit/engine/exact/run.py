"""The run of which expectations are taken."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from flint import arb, fmpq

from boundkit.algorithms import Algorithm, named
from boundkit.engine.exact.linear import LinearStep, linear_step
from boundkit.engine.exact.problem import Constant, extreme, rational
from boundkit.terms import InputError, real, whole

MAX_N = 10**12
MAX_STEPS = 10**18


@dataclass(frozen=True)
class ExactRun:
    """`steps` updates on a sample of `n` points.

    The step is `eta`, unless there is a `schedule`: one step for each update, the largest `eta`.
    """

    algorithm: Algorithm
    n: int
    steps: int
    eta: Any
    schedule: tuple[Constant, ...] = ()
    update: LinearStep = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "update", linear_step(self.algorithm, self.eta))

    @classmethod
    def of(cls, algorithm: str | Algorithm, n: float, steps: float, eta: Any) -> "ExactRun":
        """`eta` is one step, or a sequence with a number or a ball for each update."""
        listed = isinstance(eta, Iterable)
        sizes = list(eta) if listed else [eta]
        for size in sizes:
            real("eta", float(size), above=0)
        if whole("steps", steps, least=1) > MAX_STEPS:
            raise InputError(f"`steps` must be at most {MAX_STEPS:.0e}, got {steps}")
        if listed and len(sizes) != steps:
            raise InputError(f"`eta` has {len(sizes)} steps, but there are {steps} updates")
        exact = tuple(x if isinstance(x, arb) and listed else rational(x) for x in sizes)
        largest, points = extreme(max, exact), whole("n", n, least=2, most=MAX_N)
        constant = all(isinstance(x, fmpq) and x == largest for x in exact)
        return cls(named(algorithm), points, int(steps), largest, () if constant else exact)

    @cached_property
    def updates(self) -> list[LinearStep]:
        """One for each step of the schedule, or the only one."""
        return [linear_step(self.algorithm, eta) for eta in self.schedule] or [self.update]


def unsupported(algorithm: Algorithm) -> str | None:
    """Why there are no exact expectations for this algorithm, if there are none."""
    try:
        linear_step(algorithm, fmpq(1, 7))
    except InputError as error:
        return str(error)
    return None
