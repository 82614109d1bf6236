"""The whole experiment as jobs, and its results."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from boundkit.algorithms import RCD
from boundkit.checks.jobs import Job, Runner, run_jobs
from boundkit.checks.results import DataRecord, versions
from boundkit.experiments import fair, plug_in, population, protocol, remarks, stopping
from boundkit.experiments.results import ExperimentResults, PopulationBounds, Sizes, Timings
from boundkit.experiments.study import ExperimentStudy, Subject
from boundkit.terms import Floats
from boundkit.theory.library import Library

_JOB_WORK = 1e9  # rows visited: a few seconds
_MOST_REPEATS = 25  # in a job
_MOST_JOBS = 24  # of a part: each carries the data to its worker

_Timed = tuple[list[Any], float]  # a job's values, and its CPU seconds


def run_experiment(
    subjects: Sequence[Subject],
    data: list[DataRecord],
    study: ExperimentStudy,
    library: Library,
    runner: Runner,
) -> ExperimentResults:
    started = time.monotonic()
    advice = {
        s: stopping.advice(s, study, library) if study.extra_repeats else [] for s in subjects
    }
    parts = {s: _jobs(s, study, library, advice[s]) for s in subjects}
    done = run_jobs([job for s in subjects for jobs in parts[s].values() for job in jobs], runner)

    def gathered(subject: Subject, part: str) -> list[Any]:
        return [value for job in parts[subject][part] for value in done[job.name][0]]

    def repeats(subject: Subject, part: str) -> Floats:
        return np.array(gathered(subject, part), np.float64)

    deltas, curves, fair_runs, cases, stops, estimates = {}, [], [], [], [], []
    for s in subjects:
        measured = repeats(s, "protocol")
        deltas[s.name] = protocol.distances(study, measured)
        curves += protocol.curves(s, study, measured)
        if study.extra_repeats:
            exact = gathered(s, "exact")
            fair_runs += fair.summarise(s, study, repeats(s, "fair"))
            cases += population.summarise(exact, study, repeats(s, "population"), len(subjects))
            stops += stopping.summarise(s, study, gathered(s, "stopping"), advice[s])
            T, truth = plug_in.updates(s, study, library), cases[-1].inputs
            estimates.append(plug_in.summarise(s, study, library, repeats(s, "plug-in"), T, truth))
    checks, comparisons = remarks.judge(deltas, study.error_rate)
    seconds = {
        s.name: {part: sum(done[job.name][1] for job in jobs) for part, jobs in parts[s].items()}
        for s in subjects
    }
    return ExperimentResults(
        title="The stability of RCD for AUC maximisation, measured",
        study=study,
        versions=versions(),
        data=data,
        statements=[],
        checks=checks + population.findings(cases, study, library),
        sizes=[_sizes(s, study) for s in subjects],
        curves=curves,
        fair=fair_runs,
        population=cases,
        stopping=stops,
        plug_in=estimates,
        comparisons=comparisons,
        timings=Timings(wall_seconds=time.monotonic() - started, cpu_seconds=seconds),
    )


def _sizes(subject: Subject, study: ExperimentStudy) -> Sizes:
    arms = sum(arm.algorithm == RCD() for arm in protocol.arms(study))
    return Sizes(
        data=subject.name,
        n=subject.n,
        d=subject.d,
        positive_share=float(np.mean(subject.y > 0)),
        L=subject.L,
        T=subject.steps,
        rcd_runs_per_loss=2 * study.repeats * arms // len(study.losses),
    )


def _jobs(
    subject: Subject,
    study: ExperimentStudy,
    library: Library,
    cases: list[stopping.Recommendations],
) -> dict[str, list[Job[_Timed]]]:
    """Each repeat has a seed of its own, so how they are grouped changes no number."""
    run = subject.steps * (subject.n + 200) + 2e6
    extra = study.extra_repeats
    parts: dict[str, tuple[Callable[..., object], int, float, dict[str, object]]] = {
        "protocol": (protocol.repeat, study.repeats, run * len(protocol.arms(study)), {}),
        "fair": (fair.repeat, extra, run * 5 * len(study.losses), {}),
        "population": (population.repeat, extra, run * 5, {}),
        "stopping": (
            stopping.repeat,
            extra,
            run * 4 * study.horizon / study.passes,
            {"cases": cases},
        ),
    }
    if extra:
        T = plug_in.updates(subject, study, library)
        work = run * T / subject.steps
        parts["plug-in"] = (plug_in.repeat, extra, work, {"T": T, "eta": cases[-1].eta})
    shared = {"subject": subject, "study": study}
    exact = Job(f"{subject.name}/exact", _exact, shared | {"library": library}, run * 5)
    jobs: dict[str, list[Job[_Timed]]] = {"exact": [exact] if extra else []}
    for part, (repeat, count, work, more) in parts.items():
        size = max(min(int(_JOB_WORK / work), _MOST_REPEATS), count // _MOST_JOBS + 1)
        batches = [range(count)[first : first + size] for first in range(0, count, size)]
        jobs[part] = [
            Job(
                f"{subject.name}/{part}/{batch[0]}",
                _repeats,
                {"repeat": repeat, "indices": list(batch)} | shared | more,
                work * len(batch),
            )
            for batch in batches
        ]
    return jobs


def _repeats(repeat: Callable[..., object], indices: list[int], **arguments: object) -> _Timed:
    started = time.process_time()
    return [repeat(index=i, **arguments) for i in indices], time.process_time() - started


def _exact(
    subject: Subject, study: ExperimentStudy, library: Library
) -> tuple[list[PopulationBounds], float]:
    started = time.process_time()
    return population.exact(subject, study, library), time.process_time() - started
