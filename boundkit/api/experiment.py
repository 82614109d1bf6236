"""The paper's experiment on a user's data."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from boundkit.api.papers import BUILT_IN
from boundkit.api.report import PathLike, report_html, study_runner, write_report
from boundkit.checks.jobs import Runner
from boundkit.checks.results import DataRecord, jsonable, parse
from boundkit.experiments.remarks import REMARKS
from boundkit.experiments.results import ExperimentResults
from boundkit.experiments.run import run_experiment
from boundkit.experiments.study import ExperimentStudy, Subject
from boundkit.problems.cells import Names, quoted
from boundkit.problems.files.dataset import Dataset, load_data
from boundkit.report.experiment import overview
from boundkit.terms import InputError, Verdict
from boundkit.theory.library import Library

_BUNDLED = "breast_cancer"
_CREDIT = "the Wisconsin diagnostic data of Wolberg, Street and Mangasarian, from scikit-learn"


@dataclass(frozen=True)
class Experiment:
    _model: ExperimentResults = field(repr=False)
    report: Path | None  # report.html, if it was written

    @cached_property
    def results(self) -> dict[str, Any]:
        """The content of results.json."""
        return dict(jsonable(self._model))

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """On the paper's remarks (ids that start with "experiment."), and on the bounds."""
        return {check.statement: check.verdict for check in self._model.checks}

    @property
    def passed(self) -> bool:
        """Whether no bound was refuted. A remark that fails on this data is a finding, no fault."""
        refuted = [name for name, verdict in self.verdicts.items() if verdict is Verdict.REFUTED]
        return all(name in REMARKS for name in refuted)

    def __str__(self) -> str:
        return overview(self._model)

    def _repr_html_(self) -> str:
        return report_html(self._model)


def experiment(
    data: Any = None,
    out: PathLike | None = None,
    *,
    label: str | int | None = None,
    drop: Names = None,
    positive: Names = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    on_read: Callable[[str], object] = lambda line: None,
    **settings: Any,
) -> Experiment:
    """Run Appendix E of the paper, and the comparisons that it leaves out.

    data: what `read_data` takes, or a list of such; by default scikit-learn's breast cancer data.
        Of the `positive` labels, each of several data sets takes those that it has.
    out: the folder for results.json and the reports; with None nothing is written.
    on_read: called with the line that says what was read, before the work starts.
    settings: the command's flags (losses, etas, repeats, passes, ...); None is the default.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    study = parse(ExperimentStudy, given | {"label": label, "drop": drop, "positive": positive})
    if isinstance(data, list) and not data:
        raise InputError("`data` is an empty list; leave it out to use the bundled data")
    with study_runner(
        out, workers=workers, scheduler=scheduler, progress=progress, label="experiment"
    ) as runner:
        sources = data if isinstance(data, list) else [] if data is None else [data]
        datasets = _load(sources, study)
        for dataset in datasets:
            on_read(dataset.summary)
        results = _run(datasets, study, runner, bundled=not sources)
        return Experiment(results, None if out is None else write_report(results, out))


def replay(
    results: ExperimentResults, *, data: Sequence[Path], runner: Runner, library: Library
) -> ExperimentResults:
    """An experiment is on the built-in bounds, whatever else the `library` has."""
    study = parse(ExperimentStudy, jsonable(results.study), "the stored study")
    # The files may have been renamed since.
    datasets = [
        _renamed(dataset, entry.name)
        for dataset, entry in zip(_load(data, study), results.data, strict=False)
    ]
    return _run(datasets, study, runner, bundled=not data)


def _load(sources: Sequence[Any], study: ExperimentStudy) -> list[Dataset]:
    reading = study.model_dump(include={"label", "drop", "positive", "one_hot", "fill"})
    if not sources:
        from sklearn.datasets import load_breast_cancer

        bundled = _renamed(load_data(load_breast_cancer(return_X_y=True), **reading), _BUNDLED)
        summary = bundled.summary.replace("a pair (X, y)", _CREDIT)
        return [replace(bundled, summary=summary).scaled(study.scale)]
    datasets: list[Dataset] = []
    for source in sources:
        dataset = load_data(source, task="auc", every_positive=len(sources) == 1, **reading)
        while dataset.name in [earlier.name for earlier in datasets]:
            dataset = _renamed(dataset, f"{dataset.name} ({len(datasets) + 1})")
        datasets.append(dataset.scaled(study.scale))
    for name in datasets[0].absent:
        if all(name in dataset.absent for dataset in datasets):
            raise InputError(f"`positive` {quoted(name)} is a label in none of the data sets")
    return datasets


def _renamed(dataset: Dataset, name: str) -> Dataset:
    return replace(dataset, name=name, summary=name + dataset.summary.removeprefix(dataset.name))


def _run(
    datasets: list[Dataset], study: ExperimentStudy, runner: Runner, *, bundled: bool
) -> ExperimentResults:
    subjects = [Subject.of(dataset, study) for dataset in datasets]
    data = [
        DataRecord(name=d.name, sha256=d.sha256, bundled=bundled, summary=d.summary, rows=len(d.y))
        for d in datasets
    ]
    return run_experiment(subjects, data, study, BUILT_IN, runner)
