"""Running a study into a folder, and drawing its report."""

import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from boundkit.api.progress import progress_bar
from boundkit.checks.jobs import Runner, discard_jobs
from boundkit.checks.results import Results, jsonable, load, parse_results
from boundkit.report import folder
from boundkit.terms import InputError, whole

PathLike = str | os.PathLike[str]
Stored = PathLike | Mapping[str, object]  # a results.json, its folder or its content
_JOBS = ".boundkit-jobs"


@contextmanager
def study_runner(
    out: PathLike | None,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
    label: str = "working",
) -> Iterator[Runner]:
    """The runner for a study's jobs, with `out` known to be writable and held for it alone.

    Call `write_report` inside the block: the saved jobs are discarded when it ends without error.
    """
    if workers is not None:
        workers = whole("workers", workers, least=1, most=1024)
        if scheduler:
            raise InputError("`workers` cannot go with `scheduler`, which has its own workers")
    runner = Runner(None if out is None else Path(out) / _JOBS, workers, scheduler)
    with ExitStack() as stack:
        if out is not None:
            stack.enter_context(folder.held(Path(out)))
        if progress:
            runner = replace(runner, progress=stack.enter_context(progress_bar(label)))
        yield runner
        if runner.folder:
            discard_jobs(runner.folder)


def write_report(results: Results, out: PathLike) -> Path:
    """Write results.json and all that is drawn from it. Returns the path of report.html."""
    from boundkit.report.render import report_files

    with folder.held(Path(out)):
        folder.publish(Path(out), report_files(results))
    return Path(out) / "report.html"


def report_html(results: Results) -> str:
    """The report as a piece of HTML, for a result's `_repr_html_`."""
    from boundkit.report.render import notebook_html

    return notebook_html(results)


def results_file(path: PathLike) -> Path:
    return Path(path) / "results.json" if Path(path).is_dir() else Path(path)


def read_results(source: Stored) -> Results:
    from boundkit.checks.search.results import CheckResults
    from boundkit.checks.verify.results import VerifyResults
    from boundkit.experiments.results import ExperimentResults

    kinds: dict[str, type[Results]] = {
        "verify": VerifyResults,
        "check": CheckResults,
        "experiment": ExperimentResults,
    }
    if isinstance(source, Mapping):
        return parse_results(jsonable(source), "results", kinds)
    return parse_results(load(results_file(source)), str(results_file(source)), kinds)


def draw_report(results: Stored, out: PathLike) -> Path:
    """Draw the report of a results.json again, into the folder `out`.

    Nothing is computed afresh. Returns the path of report.html.
    """
    return write_report(read_results(results), out)
