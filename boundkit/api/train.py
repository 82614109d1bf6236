"""Train with RCD, GD or SGD, and measure how stable and how accurate the result is."""

import logging
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from boundkit.algorithms import GD, RCD, SGD, Algorithm, PointwiseSGD
from boundkit.engine import measure as measuring
from boundkit.engine.auc import auc_score
from boundkit.engine.measure import Measurement
from boundkit.engine.objective import Objective
from boundkit.engine.population import Population, family
from boundkit.engine.runs import Run, Training, empirical_risk, run
from boundkit.problems.losses import Loss
from boundkit.problems.problem import Problem, Task
from boundkit.problems.rows import examples
from boundkit.terms import InputError, whole

__all__ = [
    "Loss",
    "Population",
    "Problem",
    "auc_score",
    "empirical_risk",
    "family",
    "gd",
    "measure",
    "rcd",
    "sgd",
]

_RISEN = 1 + 1e-6  # beyond rounding

_log = logging.getLogger(__name__)


def rcd(
    X: Any,
    y: Any,
    *,
    task: str = "auc",
    loss: str | Loss = "logistic",
    ridge: float = 0.0,
    eta: ArrayLike | None = None,
    steps: int | None = None,
    schedule: str = "constant",
    checkpoints: ArrayLike | None = None,
    seed: int = 0,
    coordinates: ArrayLike | None = None,
) -> Run:
    """Randomized coordinate descent (Definition 1) on F_S, from w = 0.

    X, y: an array, sparse matrix or data frame of rows by features, and a label for each row.
    task: "auc", "ranking", "metric" or "pointwise". Of two labels the larger is positive.
    loss: "logistic", "hinge", "squared_hinge", "square" or a `Loss`.
    ridge: adds (ridge / 2) |w|^2 to the loss of every pair.
    eta: a step size (by default 1 / (2 L)), or an array with one for each update.
    schedule: "constant", "sqrt" (eta / sqrt(T)) or "decay" (eta / sqrt(t)).
    checkpoints: the numbers of updates at which `path` records w, or how many to space evenly.
    coordinates: the index to update at each step, in place of `steps` and `seed`.
    """
    if coordinates is not None:
        given = np.size(coordinates)
        if steps is not None and steps != given:
            raise InputError(f"`steps` is {steps}, but `coordinates` has {given} entries")
        steps = given
    problem = Problem(task, loss, ridge)
    return _train(problem, X, y, RCD(), eta, steps, schedule, checkpoints, seed, coordinates)


def gd(
    X: Any,
    y: Any,
    *,
    task: str = "auc",
    loss: str | Loss = "logistic",
    ridge: float = 0.0,
    eta: ArrayLike | None = None,
    steps: int | None = None,
    schedule: str = "constant",
    checkpoints: ArrayLike | None = None,
) -> Run:
    """Full gradient descent on F_S, from w = 0. The arguments are those of `rcd`."""
    problem = Problem(task, loss, ridge)
    return _train(problem, X, y, GD(), eta, steps, schedule, checkpoints, 0)


def sgd(
    X: Any,
    y: Any,
    *,
    task: str = "auc",
    loss: str | Loss = "logistic",
    ridge: float = 0.0,
    eta: ArrayLike | None = None,
    steps: int | None = None,
    schedule: str = "constant",
    checkpoints: ArrayLike | None = None,
    seed: int = 0,
) -> Run:
    """SGD from w = 0, on one random ordered pair a step (one point, for the pointwise task).

    The arguments are those of `rcd`. The result's `w` is the mean of w_1 .. w_T; `last` is w_{T+1}.
    """
    problem = Problem(task, loss, ridge)
    algorithm = PointwiseSGD() if problem.task is Task.POINTWISE else SGD()
    return _train(problem, X, y, algorithm, eta, steps, schedule, checkpoints, seed)


def measure(
    X: Any,
    y: Any = None,
    *,
    task: str | None = None,
    loss: str | Loss | None = None,
    ridge: float | None = None,
    algorithm: str | Algorithm = "rcd",
    n: int | None = None,
    eta: ArrayLike | None = None,
    steps: int | None = None,
    schedule: str = "constant",
    checkpoints: ArrayLike | None = None,
    trials: int = 20,
    neighbours: int | None = 8,
    quantities: Iterable[str] = ("stability", "stability_l1", "risk", "gap", "excess_risk"),
    radius: float | None = None,
    risk_path: bool = False,
    seed: int = 0,
) -> Measurement:
    """Stability, risks, gap and excess risk along the path, over independent samples.

    X, y: a `Population` alone; or data, which then serves as the population of a problem with this
        `task`, `loss` and `ridge`.
    algorithm: "rcd", "gd", "sgd" or "pointwise-sgd", with any parameters, as in "sgd(batch=8)";
        or an `Algorithm`. Only those four, at their defaults, are compiled.
    n: examples in each sample, drawn with replacement; for data, by default as many as it has.
    neighbours: how many of the n neighbours S_i to train in each trial; None for all.
    quantities: may also name "risk_sum", "risk_before" and "risk_least".
    radius: the excess risk is against the best model with |w| <= radius.
    risk_path: also record F_S at every step. The other arguments are those of `rcd`.
    """
    settings = {"task": task, "loss": loss, "ridge": ridge}
    given: dict[str, Any] = {name: value for name, value in settings.items() if value is not None}
    if not isinstance(X, Population):
        population = Population(Problem(**given), X, y)
        n = len(population.y) if n is None else n
    elif given or y is not None:
        raise InputError(f"a population has its own `{next(iter(given), 'y')}`")
    elif n is None:
        raise InputError("`n` is needed: the number of examples in each sample")
    else:
        population = X
    measured = measuring.measure(
        population,
        algorithm,
        n,
        _steps(steps, eta),
        _default_step(population.constants.L) if eta is None else eta,
        schedule=schedule,
        trials=trials,
        neighbours=neighbours,
        checkpoints=checkpoints,
        quantities=quantities,
        radius=radius,
        risk_path=risk_path,
        seed=seed,
    )
    if measured.diverged.any():
        _log.warning("%d trials diverged: use a smaller eta", measured.diverged.sum())
    return measured


def _train(
    problem: Problem,
    X: Any,
    y: Any,
    algorithm: Algorithm,
    eta: ArrayLike | None,
    steps: int | None,
    schedule: str,
    checkpoints: ArrayLike | None,
    seed: int,
    coordinates: ArrayLike | None = None,
) -> Run:
    steps = _steps(steps, eta)
    X, y = examples(X, y, problem.task)
    eta = _default_step(problem.constants(X, y).L) if eta is None else eta
    training = Training.of(algorithm, eta, steps, schedule, checkpoints)
    result = run(Objective(problem, X, y), training, whole("seed", seed), coordinates)
    if result.diverged:
        _log.warning("the run diverged: use a smaller eta, or scale the features")
    elif result.risk > _RISEN * (start := problem.risk_start(y)):
        _log.warning(
            "the risk rose from %.3g by %.2g: use a smaller eta, or scale the features",
            start,
            result.risk - start,
        )
    return result


def _steps(steps: int | None, eta: ArrayLike | None) -> int:
    if steps is not None:
        return steps
    if eta is None or np.ndim(eta) == 0:
        raise InputError("`steps` is needed: the number of updates")
    return int(np.size(eta))


def _default_step(L: float | None) -> float:
    if not L:
        raise InputError("`eta` is needed: this problem has no smoothness L to take 1 / (2 L) from")
    return 1 / (2 * L)
