"""Appendix E: the distance Delta_t between coupled runs, for each loss, algorithm and step.

Coupled runs share their random draws, on training sets that differ in one example.
"""

from typing import NamedTuple

import numpy as np

from boundkit.algorithms import RCD, SGD, Algorithm
from boundkit.engine.objective import Objective
from boundkit.engine.runs import CoupledRuns, Training, coupled_runs
from boundkit.experiments.results import DistanceCurve
from boundkit.experiments.study import ExperimentStudy, Subject
from boundkit.problems.problem import Problem
from boundkit.terms import Floats, Schedule


class Arm(NamedTuple):
    loss: str
    algorithm: Algorithm
    eta: float


class Neighbours:
    """A random training set, and its neighbour with one example replaced by a held-out one."""

    def __init__(self, subject: Subject, rng: np.random.Generator, loss: str):
        rows = np.concatenate(subject.split(rng, 1, subject.n - 1, 1))
        self.n, self.seed = subject.n, int(rng.integers(2**63))
        self.objective = Objective(Problem("auc", loss), subject.X[rows], subject.y[rows])

    def train(self, training: Training) -> CoupledRuns:
        return coupled_runs(self.objective, training, np.arange(self.n), 0, self.n, self.seed)

    def falls(self, models: Floats) -> Floats:
        """The fraction of the training risk at w = 0 that each model has removed."""
        weights = np.append(np.ones(self.n), 0)
        risks = self.objective.risk(np.vstack([0 * models[0], models]), weights, self.n)
        return np.asarray(1 - risks[1:] / risks[0])


def arms(study: ExperimentStudy) -> list[Arm]:
    runs = [(RCD(), eta) for eta in sorted({*study.etas, study.sgd_eta})]
    return [Arm(loss, *run) for loss in study.losses for run in (*runs, (SGD(), study.sgd_eta))]


def training(subject: Subject, study: ExperimentStudy, arm: Arm) -> Training:
    return Training.of(arm.algorithm, arm.eta, subject.steps, Schedule.SQRT, study.checkpoints)


def repeat(subject: Subject, study: ExperimentStudy, index: int) -> list[Floats]:
    """For each arm, Delta_t at the checkpoints and then the fall of the training risk.

    All arms share the split, the replaced example and the draws, so that comparisons are paired.
    """
    samples = {
        loss: Neighbours(subject, study.rng("protocol", index), loss) for loss in study.losses
    }
    rows = []
    for arm in arms(study):
        pair = samples[arm.loss].train(training(subject, study, arm))
        row = np.append(pair.distances, samples[arm.loss].falls(pair.run.last[None]))
        rows.append(row * np.nan if pair.diverged else row)
    return rows


def distances(study: ExperimentStudy, repeats: Floats) -> dict[Arm, Floats]:
    """Delta_t of each arm, by repeats and checkpoints."""
    return {arm: repeats[:, index, :-1] for index, arm in enumerate(arms(study))}


def curves(subject: Subject, study: ExperimentStudy, repeats: Floats) -> list[DistanceCurve]:
    return [
        DistanceCurve(
            data=subject.name,
            loss=arm.loss,
            algorithm=str(arm.algorithm),
            eta=arm.eta,
            passes=(training(subject, study, arm).stops / subject.n).tolist(),
            mean=deltas.mean(axis=0).tolist(),
            deviation=deltas.std(axis=0, ddof=1).tolist(),
            risk_fall=repeats[:, index, -1].mean(),
            diverged=int(np.isnan(deltas[:, 0]).sum()),
        )
        for index, (arm, deltas) in enumerate(distances(study, repeats).items())
    ]
