"""Stability, risks and their gap along the path, over independent samples from a population."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from boundkit.algorithms import Algorithm
from boundkit.engine.minimise import least_values
from boundkit.engine.objective import Objective
from boundkit.engine.plan import Flags, Ints, Plan, sample_weights
from boundkit.engine.population import Population
from boundkit.engine.runs import MOST_RECORDED, Training, diverged, finite
from boundkit.problems.problem import Constants
from boundkit.terms import Floats, InputError, Quantity, Schedule, choice, whole

_CHUNK = 2**21  # numbers in one array of a batch
_SHARED_ROWS = 256  # up to here the trials of a batch share the whole support
_MOST_CONDITION = 1e6
STABILITIES = {Quantity.STABILITY, Quantity.STABILITY_L1}


@dataclass(frozen=True, eq=False)
class Measurement:
    """Each trial is an independent draw of S, S' and the algorithm's choices."""

    checkpoints: Ints  # numbers of updates
    values: Mapping[Quantity, Floats] = field(repr=False)  # trials by checkpoints
    diverged: Flags = field(repr=False)  # one for each trial; its values are finite but void
    risk_path: Floats | None = field(repr=False)  # trials by T + 1: F_S(w_1) .. F_S(w_{T+1})

    def mean(self, quantity: str) -> Floats:
        """The mean over the trials, at each checkpoint."""
        return np.asarray(self._sound(quantity).mean(axis=0))

    def standard_error(self, quantity: str) -> Floats:
        values = self._sound(quantity)
        if len(values) < 2:
            raise InputError("a standard error needs at least two `trials`")
        return np.asarray(values.std(axis=0, ddof=1) / np.sqrt(len(values)))

    def _sound(self, quantity: str) -> Floats:
        if self.diverged.any():
            count = f"{self.diverged.sum()} of {len(self.diverged)}"
            raise InputError(f"{count} trials diverged, so there is no mean: use a smaller `eta`")
        return self.values[choice("quantity", quantity, self.values)]


def measure(
    population: Population,
    algorithm: str | Algorithm,
    n: int,
    steps: int,
    eta: ArrayLike,
    *,
    schedule: str = Schedule.CONSTANT,
    trials: int = 100,
    neighbours: int | None = None,
    checkpoints: ArrayLike | None = None,
    quantities: Iterable[str] | None = None,
    radius: float | None = None,
    risk_path: bool = False,
    seed: int = 0,
) -> Measurement:
    """Train on `trials` samples of n examples, and on `neighbours` (None: all n) of each.

    quantities: by default all that apply; RISK_LEAST needs L / sigma below a million.
        RISK_SUM and `risk_path` cost a risk at every step, so leave them out on large data.
    radius: the excess risk is against the best model with |w| <= radius.
    """
    training = Training.of(algorithm, eta, steps, schedule, checkpoints)
    training.check(population.objective)
    n, trials = whole("n", n, least=2, most=1e7), whole("trials", trials, least=1, most=1e7)
    neighbours = n if neighbours is None else min(n, whole("neighbours", neighbours))
    wanted = _wanted(population, quantities, neighbours)
    neighbours *= bool(wanted & STABILITIES)
    steps, dimension = len(training.etas), population.objective.dimension
    every_step = risk_path or Quantity.RISK_SUM in wanted
    recorded = steps + 1 if every_step else len(training.stops)
    if recorded * dimension > MOST_RECORDED:
        raise InputError("too many `steps` for a risk at each: leave risk_sum out of `quantities`")
    if trials * (steps + 1 if risk_path else len(training.stops)) > MOST_RECORDED:
        raise InputError(f"so many `trials` pass the limit of {MOST_RECORDED} recorded numbers")
    best = population.best(radius).risk if Quantity.EXCESS_RISK in wanted else 0.0

    support = len(population.y)
    each = max(n, steps, training.drawn // 2, recorded * max(dimension, support))
    batch = max(1, _CHUNK // each) if support <= _SHARED_ROWS else 1
    # A stream for each purpose, so that no result depends on what else was asked for.
    streams = np.random.default_rng(whole("seed", seed)).spawn(3)
    parts, flags, paths = [], [], []
    for done in range(0, trials, batch):
        size = min(batch, trials - done)
        members = population.draw_rows((size, n), streams[0])
        # The examples are exchangeable, so the first positions are as good as any.
        fresh = population.draw_rows((size, neighbours), streams[1])
        draws = training.algorithm.draws(streams[2], (size, steps), n, dimension)
        group = _Trials(population, training, members, fresh, draws, every_step)
        parts.append({quantity: group.values(quantity, best) for quantity in sorted(wanted)})
        flags.append(group.diverged)
        if risk_path:
            paths.append(group.iterate_risks)
    values = {
        q: finite(np.concatenate([part[q] for part in parts])) for q in Quantity if q in wanted
    }
    path = finite(np.concatenate(paths)) if risk_path else None
    return Measurement(training.stops, values, np.concatenate(flags), path)


def _wanted(
    population: Population, quantities: Iterable[str] | None, neighbours: int
) -> set[Quantity]:
    applies = set(Quantity) - (set() if neighbours else STABILITIES)
    applies.remove(Quantity.UNIFORM_STABILITY)  # no sampling finds the worst sample
    names = [quantities] if isinstance(quantities, str) else quantities
    names = None if names is None else list(names)
    if (names is None or Quantity.RISK_LEAST in names) and not _solvable(population.constants):
        applies.remove(Quantity.RISK_LEAST)
    if names is None:
        return applies
    return {choice("quantities", name, sorted(applies)) for name in names}


def _solvable(constants: Constants) -> bool:
    """Whether the minimum of each sample's risk can be found, with a certificate, in good time."""
    return constants.L is not None and constants.sigma > constants.L / _MOST_CONDITION


class _Trials:
    """A batch of trials, trained; each quantity is computed when it is asked for."""

    def __init__(
        self,
        population: Population,
        training: Training,
        members: Ints,
        fresh: Ints,
        draws: Ints,
        every_step: bool,
    ):
        self.population, self.training, self.draws = population, training, draws
        self.objective = population.objective
        # A full gradient pays for every row of the table; a stochastic one does not.
        most = max(_SHARED_ROWS, 4 * members.shape[1] * training.algorithm.stochastic)
        if len(population.y) > most:
            rows = np.union1d(members, fresh)
            self.objective = Objective(population.problem, population.X[rows], population.y[rows])
            members, fresh = np.searchsorted(rows, members), np.searchsorted(rows, fresh)
        self.members, (size, self.n) = members, members.shape
        trial, self.counts = np.arange(size), sample_weights(members, len(self.objective.y))

        stops = training.stops
        self.before = np.maximum(stops - 1, 0)
        self.stops = np.arange(stops[-1] + 1) if every_step else np.union1d(stops, self.before)
        plan = self._plan(trial, np.zeros_like(trial), members[:, 0].copy(), self.stops)
        self.last, output, halted = self.objective.paths(training.algorithm, plan)
        self.output = output[:, np.searchsorted(self.stops, stops)]
        self.risks = self._sample_risks(self.output)
        self.diverged = diverged(halted, self.risks.max(axis=1), population.problem)
        self.l1, self.l2 = self._stabilities(fresh)

    def _plan(self, trial: Ints, position: Ints, added: Ints, stops: Ints) -> Plan:
        return Plan(self.members, self.draws, trial, position, added, self.training.etas, stops)

    def _sample_risks(self, models: Floats) -> Floats:
        size, stops, dimension = models.shape
        which = np.repeat(np.arange(size), stops)
        risks = self.objective.risks(models.reshape(-1, dimension), self.counts, which, self.n)
        return risks.reshape(size, stops)

    def _stabilities(self, fresh: Ints) -> Floats:
        """The l1 and l2 stabilities, by trials and checkpoints."""
        totals = np.zeros((2, *self.risks.shape))
        # An example that is replaced by its own row changes nothing.
        trials, positions = np.nonzero(fresh != self.members[:, : fresh.shape[1]])
        size = max(1, _CHUNK // self.output[0].size)
        for start in range(0, len(trials), size):
            trial, position = (part[start : start + size].copy() for part in (trials, positions))
            plan = self._plan(trial, position, fresh[trial, position], self.training.stops)
            _, output, halted = self.objective.paths(self.training.algorithm, plan)
            differences = output - self.output[trial]
            squares = np.einsum("rck,rck->rc", differences, differences)
            np.add.at(totals[0], trial, np.sqrt(squares))
            np.add.at(totals[1], trial, squares)
            self.diverged[trial[halted]] = True
        return totals / max(fresh.shape[1], 1)

    @cached_property
    def iterate_risks(self) -> Floats:
        """F_S of the iterates at `self.stops`."""
        return self._sample_risks(self.last)

    @cached_property
    def population_risks(self) -> Floats:
        risks: Floats = self.population.risk(self.output.reshape(-1, self.objective.dimension))
        return risks.reshape(self.risks.shape)

    def values(self, quantity: Quantity, best: float) -> Floats:
        match quantity:
            case Quantity.STABILITY:
                return np.asarray(self.l2)
            case Quantity.STABILITY_L1:
                return np.asarray(self.l1)
            case Quantity.UNIFORM_STABILITY:
                raise InputError("uniform_stability is a worst case, which sampling cannot find")
            case Quantity.RISK:
                return self.risks
            case Quantity.GAP:
                return self.population_risks - self.risks
            case Quantity.EXCESS_RISK:
                return self.population_risks - best
            case Quantity.RISK_BEFORE:
                return self._sample_risks(self.last[:, np.searchsorted(self.stops, self.before)])
            case Quantity.RISK_SUM:
                sums = np.cumsum(self.iterate_risks, axis=1)
                return np.where(self.training.stops > 0, sums[:, self.before], 0.0)
            case Quantity.RISK_LEAST:
                constants, which = self.population.constants, np.arange(len(self.counts))
                least = least_values(
                    lambda models: self.objective.gradients(models, self.counts, which, self.n),
                    np.zeros_like(self.output[:, 0]),
                    constants.L or 0.0,
                    constants.sigma,
                )
                return np.broadcast_to(least[:, None], self.risks.shape)
