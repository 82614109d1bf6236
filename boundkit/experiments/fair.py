"""RCD, GD and SGD at equal compute, and at equal training risk.

Compute is the number of feature entries read: n for an update of RCD, n d for one of GD, and 2 d
for one of SGD. RCD and GD step by step / L, and SGD, whose step must shrink, by that over sqrt(T).
"""

import numpy as np

from boundkit.algorithms import GD, RCD, SGD
from boundkit.checks.intervals import mean_interval, ratio_interval
from boundkit.engine.runs import Training
from boundkit.experiments.protocol import Neighbours
from boundkit.experiments.results import EqualCompute, EqualRisk, Estimate, FairRun
from boundkit.experiments.study import ExperimentStudy, Subject
from boundkit.terms import Floats, Schedule, geometric

_CHECKPOINTS = 40
_MOST_SGD_STEPS = 5_000_000


def trainings(subject: Subject, study: ExperimentStudy) -> list[Training]:
    """Each has the compute of the protocol's RCD run, rounded to whole updates of GD."""
    costs = {algorithm: algorithm.reads(subject.n, subject.d) for algorithm in (RCD(), GD(), SGD())}
    budget = min(subject.steps * costs[RCD()], _MOST_SGD_STEPS * costs[SGD()])
    budget = max(1, round(budget / costs[GD()])) * costs[GD()]
    return [
        Training.of(
            algorithm,
            study.step / subject.L,
            budget // cost,
            Schedule.SQRT if algorithm == SGD() else Schedule.CONSTANT,
            geometric(budget // cost, _CHECKPOINTS),
        )
        for algorithm, cost in costs.items()
    ]


def repeat(subject: Subject, study: ExperimentStudy, index: int) -> list[list[Floats]]:
    """By loss and algorithm: the fall of the training risk, and Delta_t, at the checkpoints."""
    found = []
    for loss in study.losses:
        sample = Neighbours(subject, study.rng("fair", index), loss)
        paths = []
        for training in trainings(subject, study):
            pair = sample.train(training)
            path = np.array([sample.falls(pair.run.last_path), pair.distances])
            padded = np.pad(path, ((0, 0), (0, _CHECKPOINTS - path.shape[1])), "edge")
            paths.append(padded * np.nan if pair.diverged else padded)
        found.append(paths)
    return found


def at_level(falls: Floats, deltas: Floats, level: float) -> float:
    """Delta where the fall first reaches `level`, interpolated between checkpoints."""
    if not level > 0:
        return np.nan
    falls, deltas = np.append(0, falls), np.append(0, deltas)
    after = int(np.argmax(falls >= level))
    return float(np.interp(level, falls[after - 1 : after + 1], deltas[after - 1 : after + 1]))


def summarise(subject: Subject, study: ExperimentStudy, repeats: Floats) -> list[FairRun]:
    records = []
    for index, loss in enumerate(study.losses):
        falls, deltas = np.moveaxis(repeats[:, index], (2, 1), (0, 1))  # algorithm, repeat, stop
        # In each repeat, the furthest that all three get.
        levels, ends = falls.max(axis=2).min(axis=0), deltas[:, :, -1]
        matched = np.array(
            [[*map(at_level, *both, levels)] for both in zip(falls, deltas, strict=True)]
        )
        for k, training in enumerate(trainings(subject, study)):
            stops = training.stops
            at_end = EqualCompute(
                risk_fall=Estimate(**mean_interval(falls[k, :, -1], study.error_rate)),
                over_rcd=Estimate(**ratio_interval(ends[k], ends[0], study.error_rate)),
            )
            at_risk = EqualRisk(
                risk_fall=levels.mean(),
                delta=matched[k].mean(),
                over_rcd=Estimate(**ratio_interval(matched[k], matched[0], study.error_rate)),
            )
            records.append(
                FairRun(
                    data=subject.name,
                    loss=loss,
                    algorithm=str(training.algorithm),
                    T=stops[-1],
                    eta=training.etas[0],
                    entries=(stops * training.algorithm.reads(subject.n, subject.d)).tolist(),
                    risk_fall=falls[k].mean(axis=0)[: len(stops)],
                    delta=deltas[k].mean(axis=0)[: len(stops)],
                    equal_compute=at_end,
                    equal_risk=at_risk,
                )
            )
    return records
