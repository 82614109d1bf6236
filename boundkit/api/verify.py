"""`verify`: every statement, and any claim of your own, against each kind of evidence."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from boundkit.api.report import PathLike, report_html, study_runner, write_report
from boundkit.checks.jobs import Runner
from boundkit.checks.results import Results
from boundkit.checks.verify.run import run_study
from boundkit.checks.verify.study import checked, read_study
from boundkit.report.verify import overview
from boundkit.terms import Verdict


@dataclass(frozen=True)
class Verification:
    results: Results = field(repr=False)  # the content of results.json
    report: Path | None  # report.html, if it was written

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {x["id"]: Verdict(x["verdict"]) for x in self.results["statements"]}

    @property
    def passed(self) -> bool:
        """No sound statement or claim is refuted, no certificate fails, no false one escapes."""
        return bool(self.results["passed"])

    def __str__(self) -> str:
        return overview(self.results)

    def _repr_html_(self) -> str:
        return report_html(self.results)


def verify(
    study: PathLike | Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    *,
    claims: str | Sequence[str | Mapping[str, Any]] = (),
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Verification:
    """Run a study: a TOML file, a mapping with the same keys, or by default the built-in one.

    out: the folder for results.json and the reports; with None nothing is written.
    claims: inequalities to check as well, each as text or with the keys of a [[claim]] table.
    """
    content = (
        dict(study or {})
        if study is None or isinstance(study, Mapping)
        else read_study(Path(study))
    )
    listed = [claims] if isinstance(claims, str) else claims
    if listed:
        own = content.get("claim", [])
        more = [{"claim": x} if isinstance(x, str) else x for x in listed]
        content["claim"] = [*(own if isinstance(own, list) else [own]), *more]
    plan = checked(content if seed is None else content | {"seed": seed})
    with study_runner(
        out, workers=workers, scheduler=scheduler, progress=progress, label="verify"
    ) as runner:
        results = run_study(plan, runner)
        return Verification(results, None if out is None else write_report(results, out))


def replay(results: Results, *, data: Sequence[Path], runner: Runner) -> Results:
    return run_study(checked(results["study"]), runner)
