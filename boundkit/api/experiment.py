"""The paper's experiment on a user's data."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from boundkit.api.report import PathLike, report_html, study_runner, write_report
from boundkit.checks.experiment.run import run_experiment
from boundkit.checks.experiment.study import Study, Subject
from boundkit.checks.jobs import Runner
from boundkit.checks.results import Results, envelope
from boundkit.problems.cells import quoted
from boundkit.problems.files.contents import Names
from boundkit.problems.files.dataset import Dataset, load_data
from boundkit.report.experiment import overview
from boundkit.terms import InputError, Verdict

_BUNDLED = "breast_cancer"
_CREDIT = "the Wisconsin diagnostic data of Wolberg, Street and Mangasarian, from scikit-learn"
_READING = ("label", "drop", "positive")


@dataclass(frozen=True)
class Experiment:
    results: Results = field(repr=False)  # the content of results.json
    report: Path | None  # report.html, if it was written

    @property
    def verdicts(self) -> dict[str, Verdict]:
        """On the paper's remarks (ids that start with "experiment."), and on the bounds."""
        return {check["statement"]: Verdict(check["verdict"]) for check in self.results["checks"]}

    @property
    def passed(self) -> bool:
        """Whether no bound was refuted. A remark that fails on this data is a finding, no fault."""
        refuted = [name for name, verdict in self.verdicts.items() if verdict is Verdict.REFUTED]
        return all(name.startswith("experiment.") for name in refuted)

    def __str__(self) -> str:
        return overview(self.results)

    def _repr_html_(self) -> str:
        return report_html(self.results)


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
    settings: the command's flags (losses, etas, repeats, passes, scale, seed, ...); see `Study`.
    """
    study = Study.of(settings)
    reading = {"label": label, "drop": drop, "positive": positive}
    with study_runner(
        out, workers=workers, scheduler=scheduler, progress=progress, label="experiment"
    ) as runner:
        sources = data if isinstance(data, list) else [] if data is None else [data]
        datasets = _load(sources, study, reading)
        for dataset in datasets:
            on_read(dataset.summary)
        results = _run(datasets, study, reading, runner, bundled=not sources)
        return Experiment(results, None if out is None else write_report(results, out))


def replay(results: Results, *, data: Sequence[Path], runner: Runner) -> Results:
    settings = dict(results["study"])
    reading = {name: settings.pop(name, None) for name in _READING}
    study = Study.of(settings)
    # The files may have been renamed since.
    datasets = [
        _renamed(dataset, str(entry["name"]))
        for dataset, entry in zip(_load(data, study, reading), results["data"], strict=False)
    ]
    return _run(datasets, study, reading, runner, bundled=not data)


def _load(sources: Sequence[Any], study: Study, reading: dict[str, Any]) -> list[Dataset]:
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
    datasets: list[Dataset], study: Study, reading: dict[str, Any], runner: Runner, *, bundled: bool
) -> Results:
    subjects = [Subject.of(dataset, study) for dataset in datasets]
    data = [
        {"name": d.name, "sha256": d.sha256, "bundled": bundled, "summary": d.summary}
        | {"rows": len(d.y)}
        for d in datasets
    ]
    title = "The stability of RCD for AUC maximisation, measured"
    found = run_experiment(subjects, study, runner)
    return envelope("experiment", title, asdict(study) | reading, data=data, **found)
