"""`verify`: the statements of the papers, and claims of your own, against each kind of evidence."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from boundkit.api import papers
from boundkit.api.report import PathLike, report_html, study_runner, write_report
from boundkit.checks.jobs import Runner
from boundkit.checks.results import Finding, Several, jsonable, parse
from boundkit.checks.verify.results import VerifyResults
from boundkit.checks.verify.run import evidence_for, run_study
from boundkit.checks.verify.scope import scope_of
from boundkit.checks.verify.study import ClaimTable, VerifyStudy, read_study
from boundkit.report.verify import overview
from boundkit.terms import InputError, Verdict, whole
from boundkit.theory.library import Library
from boundkit.theory.statement import Statement

_Claim = str | Statement | Mapping[str, Any]


@dataclass(frozen=True)
class Verification:
    _results: VerifyResults = field(repr=False)
    report: Path | None  # report.html, if it was written

    @cached_property
    def results(self) -> dict[str, Any]:
        """The content of results.json."""
        return dict(jsonable(self._results))

    @property
    def verdicts(self) -> dict[str, Verdict]:
        return {x.id: x.verdict for x in self._results.statements}

    @property
    def passed(self) -> bool:
        """No sound statement or claim is refuted, no certificate fails, no false one escapes."""
        return self._results.passed

    def __str__(self) -> str:
        return overview(self._results)

    def _repr_html_(self) -> str:
        return report_html(self._results)


def verify(
    study: PathLike | Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    *,
    paper: papers.Papers = None,
    claims: _Claim | Sequence[_Claim] = (),
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: bool = False,
) -> Verification:
    """Run a study: a TOML file, a mapping with the same keys, or by default the built-in one.

    out: the folder for results.json and the reports; with None nothing is written.
    paper: a .py file, a `Paper` or a `Statement`, or a list of them. Unless the study lists its
        `statements`, these alone are verified.
    claims: more to check: each an inequality, a `Statement`, or the keys of a [[claim]] table.
    """
    listed: list[_Claim] = parse(Several[Any], claims)
    added = [x for x in listed if isinstance(x, Statement)]
    given, tables = list(added), [{"claim": x} if isinstance(x, str) else x for x in listed]
    more = parse(list[ClaimTable], [_by_id(x, given) for x in tables if x not in added], "claims")
    asked = _read(study, given)
    library = papers.library(paper, *given)
    for x in given:
        if library.statements.get(x.id) is not x:
            raise InputError(f"two statements have the id {x.id!r}")
    if paper and "statements" not in asked.model_fields_set:
        asked = _only(asked, paper, library)
    changes = {
        "statements": list(dict.fromkeys((*asked.statements, *(x.id for x in added)))),
        "claim": [*asked.claim, *more],
        "seed": asked.seed if seed is None else whole("seed", seed),
    }
    try:
        scope = scope_of(asked.model_copy(update=changes), library)
        evidence_for(scope)
    except InputError as error:
        where = f"{study}: " if isinstance(study, str | os.PathLike) else ""
        raise InputError(f"{where}{error}".replace("`", "")) from error
    with study_runner(
        out, workers=workers, scheduler=scheduler, progress=progress, label="verify"
    ) as runner:
        results = run_study(scope, runner)
        return Verification(results, None if out is None else write_report(results, out))


def _read(study: object, given: list[Statement]) -> VerifyStudy:
    if study is None or isinstance(study, Mapping):
        return parse(VerifyStudy, _by_id(study or {}, given), "study")
    if not isinstance(study, str | os.PathLike) or Path(study).suffix == ".py":
        raise InputError("a study is a TOML file or a mapping; give a paper with `paper`")
    return read_study(Path(study))


def _only(study: VerifyStudy, paper: papers.Papers, library: Library) -> VerifyStudy:
    """The study of the user's papers alone, under their titles unless it has one."""
    named = paper if isinstance(paper, list | tuple) else [paper]
    ids = [x.id for x in named if isinstance(x, Statement)]
    ids += [id for own in library.own for id in own.ids]
    titled = "title" in study.model_fields_set or not library.own
    title = study.title if titled else "; ".join(x.title for x in library.own)
    return study.model_copy(update={"statements": ids, "title": title})


def _by_id(content: Any, given: list[Statement]) -> Any:
    """With its id in place of each `Statement`, which joins `given`."""
    match content:
        case Statement():
            given.append(content)
            return content.id
        case Mapping():
            return {key: _by_id(value, given) for key, value in content.items()}
        case list() | tuple():
            return [_by_id(item, given) for item in content]
    return content


def replay(
    results: VerifyResults, *, data: Sequence[Path], runner: Runner, library: Library
) -> VerifyResults:
    """With its findings in the stored order, which is no part of what they say."""
    study = parse(VerifyStudy, jsonable(results.study), "the stored study")
    new = run_study(scope_of(study, library), runner)
    old, found = _keyed(results.checks), _keyed(new.checks)
    return new.model_copy(update={"checks": [found[key] for key in old | found if key in found]})


def _keyed(findings: list[Finding]) -> dict[tuple[str, str, int], Finding]:
    seen: Counter[tuple[str, str]] = Counter()
    keyed = {}
    for x in findings:
        seen[x.statement, x.method] += 1
        keyed[x.statement, x.method, seen[x.statement, x.method]] = x
    return keyed
