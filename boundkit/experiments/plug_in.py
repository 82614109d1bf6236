"""The plug-in bound of `rate --data` beside the true excess risk; the rows are the population."""

import numpy as np

from boundkit.algorithms import RCD
from boundkit.calculator import plug_in
from boundkit.calculator.bounds import Inapplicable, bound
from boundkit.checks.intervals import mean_interval, ratio_interval
from boundkit.engine.gain import measure_room
from boundkit.engine.noise import NoiseMeter
from boundkit.engine.objective import Objective
from boundkit.engine.plan import Ints
from boundkit.engine.population import Population
from boundkit.engine.runs import Training, run
from boundkit.experiments import stopping
from boundkit.experiments.results import Estimate, PlugInCase, PopulationInputs
from boundkit.experiments.study import ExperimentStudy, Subject
from boundkit.problems.problem import Problem
from boundkit.terms import Floats
from boundkit.theory.library import Library


def updates(subject: Subject, study: ExperimentStudy, library: Library) -> int:
    """The T of `rate`'s plug-in bound, unless that is too long to run."""
    longest, setting = (
        stopping.longest(subject, study),
        stopping.setting_of(subject, study, study.ridge),
    )
    return min(plug_in.updates(library.plug_in, setting) or longest, longest)


def repeat(subject: Subject, study: ExperimentStudy, index: int, T: int, eta: float) -> Floats:
    """On one sample: the noise and the fall that `rate` measures, F after T updates, a control."""
    problem, rng = Problem("auc", study.smooth_loss, study.ridge), study.rng("plug-in", index)
    population = Population(problem, subject.X, subject.y)
    rows = population.draw_rows((subject.n,), rng)
    X, y = subject.X[rows], subject.y[rows]
    if not np.ptp(y):  # with no pair of two classes nothing moves, and there is no noise to see
        return np.array([0, 0, population.risk(np.zeros(subject.d)), control(population, rows)])
    w = run(Objective(problem, X, y), Training.of(RCD(), eta, T), rng).w
    room = measure_room(problem, X, y, None)
    measured = (room.noise, room.most) if room else (None, None)
    return np.array([*measured, population.risk(w), control(population, rows)], np.float64)


def control(population: Population, rows: Ints) -> float:
    """A control variate of mean 1, which follows the excess risk closely from sample to sample.

    It is the squared one-point part of grad F_S(w*) - grad F(w*), in Hoeffding's decomposition,
    over its exact mean. The gradient is quadratic in the sample weights, so three give that part.
    """
    size, best, equal = len(population.y), population.best().w, population.probabilities
    drawn = np.bincount(rows, minlength=size) / len(rows)
    weights, models = np.array([(equal + drawn) / 2, drawn, equal]), np.tile(best, (3, 1))
    part = (
        np.array([4, -1, -3])
        @ population.objective.gradients(models, weights, np.arange(3), None)[1]
    )
    rho_squared = NoiseMeter(population.problem, population.X, population.y)(best).rho_squared
    mean = ((size - 1) * (size - 2) / size) ** 2 * rho_squared / len(rows)
    return float(part @ part / mean) if mean else 1.0


def summarise(
    subject: Subject,
    study: ExperimentStudy,
    library: Library,
    repeats: Floats,
    T: int,
    truth: PopulationInputs,
) -> PlugInCase:
    """If one sample has no plug-in bound, the mean has no value."""
    setting = stopping.setting_of(subject, study, study.ridge, T)

    def plugged(noise: float, fall: float) -> float:
        if np.isnan(noise):
            return np.nan
        found = plug_in.estimate(library.plug_in, setting, T, noise=noise, fall=fall)
        return np.nan if isinstance(found, Inapplicable) else found

    estimates = np.array([plugged(noise, fall) for noise, fall in repeats[:, :2].tolist()])
    excess, controls = repeats[:, 2] - truth.risk_best, repeats[:, 3]
    excess -= (controls - 1) * excess.mean() / controls.mean()
    bounds = (bound(x, setting) for x in library.bounds.values())
    return PlugInCase(
        data=subject.name,
        T=T,
        no_training=truth.risk_start - truth.risk_best,
        guarantee=min((x.excess_risk for x in bounds if x.applies), default=None),
        excess_risk=Estimate(**mean_interval(excess, study.error_rate)),
        plug_in=Estimate(**mean_interval(estimates, study.error_rate)),
        least=estimates.min(),
        largest=estimates.max(),
        ratio=Estimate(**ratio_interval(estimates, excess, study.error_rate)),
    )
