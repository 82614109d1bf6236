"""One run from w_1 = 0; and coupled runs, which make the same draws on neighbouring samples."""

import sys
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundkit.algorithms import Algorithm, named
from boundkit.engine.objective import Objective
from boundkit.engine.plan import MOST_STEPS, Flags, Ints, Plan
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import examples
from boundkit.terms import Floats, InputError, Schedule, step_sizes, whole

MOST_RECORDED = 2**27  # numbers along one path: a gibibyte
_BLOWN_UP = 1e6


@dataclass(frozen=True, eq=False)
class Run:
    """A metric's matrix is flattened, row by row. Every number is finite."""

    w: Floats  # the output: w_{T+1}, or if the algorithm averages, the mean of w_1 .. w_T
    last: Floats = field(repr=False)  # w_{T+1}
    risk: float  # F_S(w)
    diverged: bool
    checkpoints: Ints = field(repr=False)  # numbers of updates; the last is T
    path: Floats = field(repr=False)  # the output at each checkpoint
    last_path: Floats = field(repr=False)  # the iterate at each checkpoint


@dataclass(frozen=True, eq=False)
class CoupledRuns:
    run: Run
    neighbour: Run

    @property
    def distances(self) -> Floats:
        """The paper's Delta_t = |w_t - w_t'| between the iterates, at each checkpoint."""
        return np.asarray(np.linalg.norm(self.run.last_path - self.neighbour.last_path, axis=1))

    @property
    def diverged(self) -> bool:
        return self.run.diverged or self.neighbour.diverged


@dataclass(frozen=True, eq=False)
class Training:
    """An algorithm with its checked steps and checkpoints."""

    algorithm: Algorithm
    etas: Floats
    stops: Ints

    @classmethod
    def of(
        cls,
        algorithm: str | Algorithm,
        eta: ArrayLike,
        steps: int,
        schedule: str = Schedule.CONSTANT,
        checkpoints: ArrayLike | None = None,
    ) -> "Training":
        """`checkpoints` are numbers of updates, or how many to space evenly. T is always one."""
        steps = whole("steps", steps, most=MOST_STEPS)
        if checkpoints is None:
            stops = np.array([steps])
        elif np.ndim(checkpoints) == 0:
            count = max(1, min(whole("checkpoints", checkpoints, least=1), steps))
            stops = np.arange(1, count + 1) * steps // count
        else:
            stops = np.union1d(indices("checkpoints", checkpoints, steps + 1), [steps])
        kind = named(algorithm)
        return cls(kind, step_sizes(eta, steps, schedule), stops.astype(np.int64))

    @property
    def drawn(self) -> int:
        """How many numbers one run draws."""
        return len(self.etas) * sum(pick.width for pick in self.algorithm.picks)

    def check(self, objective: Objective) -> None:
        if reason := unsupported(self.algorithm, objective.problem):
            raise InputError(reason)
        if self.drawn > MOST_RECORDED:
            raise InputError(
                f"the draws of {self.algorithm.title} in so many `steps` "
                f"pass the limit of {MOST_RECORDED} numbers"
            )
        if len(self.stops) * objective.dimension > MOST_RECORDED:
            raise InputError(
                f"{len(self.stops)} `checkpoints` of {objective.dimension} coordinates "
                f"pass the limit of {MOST_RECORDED} numbers"
            )


def unsupported(algorithm: Algorithm, problem: Problem) -> str | None:
    """Why the algorithm cannot run on this problem, if it cannot."""
    if algorithm.pointwise and problem.task is not Task.POINTWISE:
        return f"{algorithm.title} needs the pointwise `task`, not {problem.task}"
    return None


def indices(name: str, values: ArrayLike, count: int) -> Ints:
    """`values` as whole numbers from 0 to count - 1."""
    array = np.asarray(values)
    if array.ndim != 1 or array.dtype.kind not in "iuf":
        raise InputError(f"`{name}` must be a list of whole numbers")
    fits = (array >= 0) & (array < count) & (array == np.floor(array))
    if not fits.all():
        raise InputError(
            f"`{name}` must be whole numbers from 0 to {count - 1}, got {array[~fits][0]}"
        )
    return array.astype(np.int64)


def diverged(halted: Flags, risks: Floats, problem: Problem) -> Flags:
    """A run has diverged if it overflowed, or ended a million times worse than it began."""
    if risks.max() <= 1:
        return halted
    limit = max(1, _BLOWN_UP * problem.unit_constants(1).risk_start)
    return np.asarray(halted | ~(risks <= limit))


def finite(risks: Floats) -> Floats:
    """A user's loss can overflow in a run that has diverged; the largest float stands for it."""
    return np.asarray(np.fmax(np.fmin(risks, sys.float_info.max), -sys.float_info.max))


def run(
    objective: Objective, training: Training, seed: Any = 0, coordinates: ArrayLike | None = None
) -> Run:
    """Train on every row. `seed` is whatever `numpy.random.default_rng` takes."""
    return _runs(objective, training, np.arange(len(objective.y)), 0, [0], seed, coordinates)[0]


def coupled_runs(
    objective: Objective,
    training: Training,
    members: ArrayLike,
    position: int,
    replacement: int,
    seed: Any = 0,
) -> CoupledRuns:
    """Train on the rows `members`, and again with members[position] replaced by another row.

    Both runs make the same draws. The cost of a step grows with all the objective's rows, but one
    objective can serve every split of a data set.
    """
    rows = indices("members", members, len(objective.y))
    if len(rows) < 2:
        raise InputError("`members` must name at least two rows")
    position = whole("position", position, most=len(rows) - 1)
    added = [rows[position], whole("replacement", replacement, most=len(objective.y) - 1)]
    return CoupledRuns(*_runs(objective, training, rows, position, added, seed, None))


def _runs(
    objective: Objective,
    training: Training,
    members: Ints,
    position: int,
    added: list[int],
    seed: Any,
    coordinates: ArrayLike | None,
) -> list[Run]:
    training.check(objective)
    n, runs, steps = len(members), len(added), len(training.etas)
    if coordinates is None:
        rng = np.random.default_rng(seed)
        draws = training.algorithm.draws(rng, (1, steps), n, objective.dimension)
    else:
        draws = indices("coordinates", coordinates, objective.dimension).reshape(1, steps, 1)
    trial, positions = np.zeros(runs, np.int64), np.full(runs, position)
    plan = Plan(
        members[None], draws, trial, positions, np.array(added), training.etas, training.stops
    )
    last, output, halted = objective.paths(training.algorithm, plan)
    weights = np.tile(np.bincount(members, minlength=len(objective.y)), (runs, 1)).astype(float)
    weights[:, members[position]] -= 1
    weights[np.arange(runs), added] += 1
    risks = objective.risks(output[:, -1], weights, np.arange(runs), n)
    flags = diverged(halted, risks, objective.problem)
    return [
        Run(path[-1], iterates[-1], float(risk), bool(flag), training.stops, path, iterates)
        for path, iterates, risk, flag in zip(output, last, finite(risks), flags, strict=True)
    ]


def empirical_risk(problem: Problem, X: Any, y: Any, w: ArrayLike) -> Any:
    """F_S(w): a float for one model, and an array for a matrix with one model to a row."""
    objective = Objective(problem, *examples(X, y, problem.task))
    n = len(objective.y)
    return objective.risk(w, np.ones(n), n)
