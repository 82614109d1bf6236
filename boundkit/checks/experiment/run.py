"""The whole experiment as cells, and its records."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from boundkit.algorithms import RCD
from boundkit.checks.experiment import fair, population, protocol, remarks, stopping
from boundkit.checks.experiment.study import Study, Subject
from boundkit.checks.jobs import Job, Runner, run_jobs
from boundkit.terms import Floats

_REPEAT: dict[str, Callable[..., Any]] = {
    "protocol": protocol.repeat,
    "fair": fair.repeat,
    "population": population.repeat,
    "stopping": stopping.repeat,
}
_CELL_WORK = 1e9  # rows visited: a few seconds
_MOST_REPEATS = 25  # in a cell
_MOST_CELLS = 24  # of a part: each carries the data to its worker


def run_experiment(subjects: Sequence[Subject], study: Study, runner: Runner) -> dict[str, Any]:
    """The "checks", and the other keys of an experiment's results."""
    started = time.monotonic()
    advice = {s.name: stopping.advice(s, study) if study.extra_repeats else [] for s in subjects}
    groups = {
        (subject.name, part): cells
        for subject in subjects
        for part, cells in _cells(subject, study, advice[subject.name]).items()
    }
    values = run_jobs([cell for cells in groups.values() for cell in cells], runner)

    def gathered(subject: Subject, part: str, key: str = "values") -> list[Any]:
        return [item for cell in groups[subject.name, part] for item in values[cell.name][key]]

    def repeats(subject: Subject, part: str) -> Floats:
        return np.array(gathered(subject, part), np.float64)

    found: dict[str, Any] = {
        key: [] for key in ("sizes", "curves", "fair", "population", "stopping")
    }
    deltas, seconds = {}, {}
    for s in subjects:
        measured = repeats(s, "protocol")
        deltas[s.name] = protocol.distances(study, measured)
        found["sizes"].append(_sizes(s, study))
        found["curves"] += protocol.curves(s, study, measured)
        if study.extra_repeats:
            exact = gathered(s, "exact")
            found["fair"] += fair.summarise(s, study, repeats(s, "fair"))
            found["population"] += population.summarise(
                exact, study, repeats(s, "population"), len(subjects)
            )
            found["stopping"] += stopping.summarise(
                s, study, repeats(s, "stopping"), advice[s.name]
            )
        parts = [part for name, part in groups if name == s.name]
        seconds[s.name] = {part: sum(gathered(s, part, "seconds")) for part in parts}
    checks, found["comparisons"] = remarks.judge(deltas, study.error_rate)
    found["timings"] = {"wall_seconds": time.monotonic() - started, "cpu_seconds": seconds}
    return found | {"checks": checks + population.checks(found["population"], study)}


def _sizes(subject: Subject, study: Study) -> dict[str, Any]:
    """With these a benchmark can work out what the protocol would cost another method."""
    arms = sum(algorithm == RCD() for _, algorithm, _ in protocol.arms(study))
    return {
        "data": subject.name,
        "n": subject.n,
        "d": subject.d,
        "positive_share": np.mean(subject.y > 0),
        "L": subject.L,
        "T": subject.steps,
        "rcd_runs_per_loss": 2 * study.repeats * arms // len(study.losses),
    }


def _cells(subject: Subject, study: Study, cases: list[dict[str, Any]]) -> dict[str, list[Job]]:
    """Each repeat has a seed of its own, so how they are grouped changes no number."""
    run = subject.steps * (subject.n + 200) + 2e6
    losses, extra = len(study.losses), study.extra_repeats
    parts = {
        "protocol": (study.repeats, run * len(protocol.arms(study)), {}),
        "fair": (extra, run * 5 * losses, {}),
        "population": (extra, run * 5, {}),
        "stopping": (extra, run * 2 * study.horizon / study.passes, {"cases": cases}),
    }
    shared = {"subject": subject, "study": study}
    cells = {"exact": [Job(f"{subject.name}/exact", _exact, shared, run * 5)] if extra else []}
    for part, (count, work, more) in parts.items():
        size = max(min(int(_CELL_WORK / work), _MOST_REPEATS), count // _MOST_CELLS + 1)
        batches = [list(range(count)[first : first + size]) for first in range(0, count, size)]
        cells[part] = [
            Job(
                f"{subject.name}/{part}/{batch[0]}",
                _repeats,
                {"part": part, "indices": batch} | shared | more,
                work * len(batch),
            )
            for batch in batches
        ]
    return cells


def _repeats(part: str, indices: list[int], **arguments: Any) -> dict[str, Any]:
    return _timed(lambda: [_REPEAT[part](index=index, **arguments) for index in indices])


def _exact(subject: Subject, study: Study) -> dict[str, Any]:
    return _timed(lambda: population.exact(subject, study))


def _timed(work: Callable[[], list[Any]]) -> dict[str, Any]:
    started = time.process_time()
    return {"values": work(), "seconds": [time.process_time() - started]}
