"""When to stop: the T that each bound recommends, the noise rule, and a holdout's choice.

Only the last needs a holdout, so the others train on the whole training set. Every rule is then
scored on the same test rows. As RCD may be far from done at the horizon, the minimiser of the risk
with a ridge that the holdout tunes shows what a linear model can reach.
"""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

import numpy as np

from boundkit.algorithms import RCD
from boundkit.calculator.bounds import bound
from boundkit.calculator.setting import Setting, make_setting
from boundkit.checks.intervals import mean_interval
from boundkit.engine.auc import auc_score
from boundkit.engine.noise import NoiseMeter, NoisyGradient
from boundkit.engine.objective import Objective
from boundkit.engine.plan import MOST_STEPS, Ints
from boundkit.engine.population import Population
from boundkit.engine.runs import Training, run
from boundkit.engine.stopping import descend, reason_to_stop
from boundkit.experiments.results import (
    Estimate,
    Estimates,
    Holdout,
    NoiseRule,
    ScoredRule,
    StoppingCase,
    StoppingRule,
    TunedRidge,
)
from boundkit.experiments.study import ExperimentStudy, Subject
from boundkit.problems.problem import Problem
from boundkit.problems.scaling import UNIT_SCALES
from boundkit.terms import Floats, geometric
from boundkit.theory.library import Library

_CHECKPOINTS = 40
_RIDGES = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6)  # times L
_MOST_HORIZONS = 4  # a recommended T further out than this is reported, but not run
_MOST_DESCENTS = 1000  # steps of gradient descent


class Recommendations(NamedTuple):
    ridge: float
    eta: float
    rules: list[StoppingRule]


class Scores(NamedTuple):
    """One case on one split. Each is a test AUC, unless it says otherwise."""

    validation: Floats  # the AUC on the holdout, along the run that leaves it out
    test: Floats  # along the same run
    tuned: Floats  # of the minimiser with the tuned ridge
    noise: Floats  # the T at which the noise rule stops RCD, and the AUC there
    descent: Floats  # the same for gradient descent
    advised: Floats  # at each bound's T


def setting_of(
    subject: Subject, study: ExperimentStudy, ridge: float, T: int | None = None
) -> Setting:
    """What `boundkit rate --data` knows of a training set."""
    built = Problem("auc", study.smooth_loss, ridge).unit_constants(subject.d)
    L = built.L if built.L and study.scale in UNIT_SCALES else subject.L + ridge
    return make_setting(
        subject.n,
        d=subject.d,
        L=L,
        sigma=ridge,
        eta=study.step / L,
        T=T,
        risk_start=built.risk_start,
        radius=None if ridge else study.radius,
    )


def advice(subject: Subject, study: ExperimentStudy, library: Library) -> list[Recommendations]:
    """Without and with the ridge: the optimal T of each bound."""
    cases = []
    for ridge in 0, study.ridge:
        setting = setting_of(subject, study, ridge)
        rules = [
            StoppingRule(
                rule=x.name, title=x.title, T=b.T, guarantee=b.excess_risk, vacuous=b.vacuous
            )
            for x in library.bounds.values()
            if (b := bound(x, setting)).applies
        ]
        cases.append(Recommendations(ridge, study.step / setting.L, rules))
    return cases


def repeat(
    subject: Subject, study: ExperimentStudy, index: int, cases: list[Recommendations]
) -> list[Scores]:
    rng, held = study.rng("stopping", index), round(study.holdout * subject.n)
    fit, validation, test = subject.split(rng, subject.n - held, held, len(subject.y) - subject.n)
    seed = int(rng.integers(2**63))

    def aucs(models: Floats, rows: Ints) -> Floats:
        scores = (subject.X[rows] @ models.T).T
        return np.array([auc_score(subject.y[rows], row) for row in scores])

    problems = [Problem("auc", study.smooth_loss, factor * subject.L) for factor in _RIDGES]
    minimisers = np.array(
        [Population(p, subject.X[fit], subject.y[fit]).best().w for p in problems]
    )
    tuned = aucs(minimisers, test)[aucs(minimisers, validation).argmax()]
    found, grid = [], _grid(subject, study)
    training = np.concatenate([fit, validation])
    for case in cases:
        problem = Problem("auc", study.smooth_loss, case.ridge)
        part, whole = (
            Objective(problem, subject.X[rows], subject.y[rows]) for rows in (fit, training)
        )
        models = _path(part, case.eta, grid, seed)
        advised = [rule.T for rule in case.rules if longest(subject, study) >= rule.T]
        stops = np.union1d(grid, advised).astype(np.int64)
        path = _path(whole, case.eta, stops, seed)
        by_stop = dict(zip(stops, aucs(path, test), strict=True))
        meter = NoiseMeter(problem, subject.X[training], subject.y[training])
        looks, _ = _until_noise(meter, ((w, meter(w)) for w in path[np.isin(stops, grid)]))
        descent = descend(meter, np.zeros(subject.d), case.eta)
        steps, last = _until_noise(meter, islice(descent, 1, _MOST_DESCENTS + 1))
        scores = Scores(
            validation=aucs(models, validation),
            test=aucs(models, test),
            tuned=tuned,
            noise=np.array([grid[looks - 1], by_stop[grid[looks - 1]]]),
            descent=np.append(steps, aucs(last[None], test)),
            advised=np.array([by_stop.get(rule.T, np.nan) for rule in case.rules]),
        )
        found.append(scores)
    return found


def _until_noise(
    meter: NoiseMeter, iterates: Iterable[tuple[Floats, NoisyGradient]]
) -> tuple[int, Floats]:
    """The first iterate at which the rule stops, or else the last; and its place, from 1."""
    found = 1, np.zeros(meter.dimension)
    start = meter(found[1]).risk
    for place, (w, gradient) in enumerate(iterates, 1):
        found = place, w
        if reason_to_stop(gradient, meter.n, start):
            break
    return found


def _path(objective: Objective, eta: float, stops: Ints, seed: int) -> Floats:
    return run(objective, Training.of(RCD(), eta, stops[-1], checkpoints=stops), seed).path


def summarise(
    subject: Subject,
    study: ExperimentStudy,
    repeats: list[list[Scores]],
    cases: list[Recommendations],
) -> list[StoppingCase]:
    def estimate(values: Floats) -> Estimate:
        return Estimate(**mean_interval(values, study.error_rate))

    def choice(T: Floats, auc: Floats, horizon: int) -> Holdout:
        low, median, high = np.quantile(T, [0.25, 0.5, 0.75], method="lower")
        late = int(np.sum(horizon == T))
        return Holdout(T=median, T_low=low, T_high=high, auc=estimate(auc), at_horizon=late)

    def noise_rule(stops: Floats, horizon: int, chosen: Floats) -> NoiseRule:
        T, auc = stops.T
        return NoiseRule(**dict(choice(T, auc, horizon)), minus_holdout=estimate(auc - chosen))

    records, grid = [], _grid(subject, study)
    for case, splits in zip(cases, zip(*repeats, strict=True), strict=True):
        scores = Scores(*(np.array(x, np.float64) for x in zip(*splits, strict=True)))
        choices = scores.validation.argmax(axis=1)  # the earliest of equals
        chosen = scores.test[np.arange(len(choices)), choices]
        records.append(
            StoppingCase(
                ridge=case.ridge,
                eta=case.eta,
                rules=tuple(
                    ScoredRule(
                        **dict(rule), auc=estimate(auc), minus_holdout=estimate(auc - chosen)
                    )
                    for rule, auc in zip(case.rules, scores.advised.T, strict=True)
                ),
                data=subject.name,
                loss=study.smooth_loss,
                T=grid.tolist(),
                auc=Estimates(**mean_interval(scores.test, study.error_rate)),
                holdout=choice(grid[choices].astype(float), chosen, grid[-1]),
                noise_rule=noise_rule(scores.noise, grid[-1], chosen),
                noise_descent=noise_rule(scores.descent, _MOST_DESCENTS, chosen),
                tuned_ridge=TunedRidge(
                    auc=estimate(scores.tuned), minus_holdout=estimate(scores.tuned - chosen)
                ),
            )
        )
    return records


def longest(subject: Subject, study: ExperimentStudy) -> int:
    return min(_MOST_HORIZONS * int(_grid(subject, study)[-1]), MOST_STEPS)


def _grid(subject: Subject, study: ExperimentStudy) -> Ints:
    return geometric(round(study.horizon * subject.n), _CHECKPOINTS)
