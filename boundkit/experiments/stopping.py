"""When to stop: the T that each bound recommends, against the T that a holdout chooses.

A bound needs no holdout, so its run trains on the whole training set. Every rule is then scored
on the same test rows. As RCD may be far from done at the horizon, the minimiser of the risk with a
ridge that the holdout tunes shows what a linear model can reach.
"""

from typing import NamedTuple

import numpy as np

from boundkit.algorithms import RCD
from boundkit.calculator.bounds import bound
from boundkit.calculator.setting import make_setting
from boundkit.checks.intervals import mean_interval
from boundkit.engine.auc import auc_score
from boundkit.engine.objective import Objective
from boundkit.engine.plan import MOST_STEPS, Ints
from boundkit.engine.population import Population
from boundkit.engine.runs import Training, run
from boundkit.experiments.results import (
    Estimate,
    Estimates,
    Holdout,
    Rule,
    ScoredRule,
    StoppingCase,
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


class Recommendations(NamedTuple):
    ridge: float
    eta: float
    rules: list[Rule]


def advice(subject: Subject, study: ExperimentStudy, library: Library) -> list[Recommendations]:
    """Without and with the ridge: what `boundkit rate --data` says of a training set."""
    cases = []
    for ridge in 0, study.ridge:
        built = Problem("auc", study.smooth_loss, ridge).unit_constants(subject.d)
        L = built.L if built.L and study.scale in UNIT_SCALES else subject.L + ridge
        setting = make_setting(
            subject.n,
            d=subject.d,
            L=L,
            sigma=ridge,
            eta=study.step / L,
            risk_start=built.risk_start,
            radius=None if ridge else study.radius,
        )
        rules = [
            Rule(rule=x.name, title=x.title, T=b.T, guarantee=b.excess_risk, vacuous=b.vacuous)
            for x in library.bounds.values()
            if (b := bound(x, setting)).applies
        ]
        cases.append(Recommendations(ridge, study.step / L, rules))
    return cases


def repeat(
    subject: Subject, study: ExperimentStudy, index: int, cases: list[Recommendations]
) -> list[Floats]:
    """For each case: validation and test AUC along the holdout's run, then test AUC with
    the tuned ridge and at each rule's T.
    """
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
    tuned = aucs(minimisers[[aucs(minimisers, validation).argmax()]], test)
    found, grid = [], _grid(subject, study)
    longest = min(_MOST_HORIZONS * grid[-1], MOST_STEPS)
    for case in cases:
        problem = Problem("auc", study.smooth_loss, case.ridge)
        part, whole = (
            Objective(problem, subject.X[rows], subject.y[rows])
            for rows in (fit, np.concatenate([fit, validation]))
        )
        models = _path(part, case.eta, grid, seed)
        stops = np.unique([1, *(rule.T for rule in case.rules if longest >= rule.T)])
        by_stop = dict(zip(stops, aucs(_path(whole, case.eta, stops, seed), test), strict=True))
        rules = np.full(max(len(other.rules) for other in cases), np.nan)
        rules[: len(case.rules)] = [by_stop.get(rule.T, np.nan) for rule in case.rules]
        found.append(np.concatenate([aucs(models, validation), aucs(models, test), tuned, rules]))
    return found


def _path(objective: Objective, eta: float, stops: Ints, seed: int) -> Floats:
    return run(objective, Training.of(RCD(), eta, stops[-1], checkpoints=stops), seed).path


def summarise(
    subject: Subject, study: ExperimentStudy, repeats: Floats, cases: list[Recommendations]
) -> list[StoppingCase]:
    def estimate(values: Floats) -> Estimate:
        return Estimate(**mean_interval(values, study.error_rate))

    records, grid = [], _grid(subject, study)
    for index, case in enumerate(cases):
        cuts = np.cumsum([len(grid), len(grid), 1])
        validation, test, tuned, advised = np.split(repeats[:, index], cuts, axis=1)
        choices = validation.argmax(axis=1)  # the earliest of equals
        chosen = test[np.arange(len(test)), choices]
        low, median, high = np.quantile(grid[choices], [0.25, 0.5, 0.75], method="lower")
        at_horizon = int(np.sum(choices == len(grid) - 1))
        records.append(
            StoppingCase(
                ridge=case.ridge,
                eta=case.eta,
                rules=tuple(
                    ScoredRule(
                        **dict(rule), auc=estimate(auc), minus_holdout=estimate(auc - chosen)
                    )
                    for rule, auc in zip(case.rules, advised.T, strict=False)
                ),
                data=subject.name,
                loss=study.smooth_loss,
                T=grid.tolist(),
                auc=Estimates(**mean_interval(test, study.error_rate)),
                holdout=Holdout(
                    T=median, T_low=low, T_high=high, auc=estimate(chosen), at_horizon=at_horizon
                ),
                tuned_ridge=TunedRidge(
                    auc=estimate(tuned[:, 0]), minus_holdout=estimate(tuned[:, 0] - chosen)
                ),
            )
        )
    return records


def _grid(subject: Subject, study: ExperimentStudy) -> Ints:
    return geometric(round(study.horizon * subject.n), _CHECKPOINTS)
