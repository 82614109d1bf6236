"""Try to break a bound: search for a counterexample, or confirm one from its file."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from boundkit.api.display import Displayed
from boundkit.api.report import PathLike, study_runner, write_report
from boundkit.checks.exact.record import exact_number, from_record
from boundkit.checks.files import write_atomically
from boundkit.checks.jobs import Runner
from boundkit.checks.results import Finding, StatementRecord, jsonable, parse, versions
from boundkit.checks.search.answer import of_judgement, of_search
from boundkit.checks.search.claim import has_constant, parse_claim
from boundkit.checks.search.results import Answer, CheckResults, CheckStudy, read_witness
from boundkit.checks.search.run import BUDGET, search
from boundkit.checks.search.witness import judge
from boundkit.engine.exact.precision import DOUBLE, precision
from boundkit.report import check as layout
from boundkit.report.document import Document
from boundkit.terms import InputError, Verdict
from boundkit.theory.statement import Statement


@dataclass(frozen=True)
class Check(Displayed):
    """The answer of `check`."""

    _results: CheckResults

    @property
    def results(self) -> dict[str, Any]:
        """What results.json holds."""
        return dict(jsonable(self._results))

    @property
    def verdict(self) -> Verdict:
        """Refuted or inconclusive."""
        return self._results.answer.verdict

    @property
    def share(self) -> float | None:
        """The ratio left / right, on the counterexample or at the closest approach."""
        return self._results.answer.share

    @property
    def constant(self) -> float | None:
        """For a claim with C: the claim is certainly false at this value and below."""
        return self._results.answer.constant

    @property
    def witness(self) -> dict[str, Any] | None:
        """The content of the witness file."""
        witness = self._results.answer.witness
        return dict(jsonable(witness)) if witness else None

    def save_witness(self, path: PathLike) -> Path:
        """Write the file for `check_witness`. In a folder, it is named by its content."""
        if self.witness is None:
            raise InputError("there is no witness to save: nothing was refuted")
        content = f"{json.dumps(self.witness, indent=1)}\n".encode()
        file = Path(path)
        try:
            if file.is_dir():
                file /= f"witness-{hashlib.sha256(content).hexdigest()[:8]}.json"
            if file.exists():
                _refuse_to_replace(file)
            write_atomically(file, content)
        except OSError as error:
            raise InputError(f"cannot write the witness to {file}: {error.strerror}") from error
        return file

    def to_dict(self) -> dict[str, Any]:
        return dict(jsonable(self._results.answer))

    def _document(self) -> Document:
        return layout.screen(self._results.answer)

    def __repr__(self) -> str:
        return f"<check {self.verdict}: {self._results.answer.summary}>"


def _refuse_to_replace(file: Path) -> None:
    try:
        read_witness(file)
    except InputError as error:
        raise InputError(f"{file} exists and is no witness file, so it is not replaced") from error


def check(
    claim: str,
    *,
    assume: str | None = None,
    where: str | Iterable[str] = (),
    algorithm: str | None = None,
    pointwise: bool = False,
    seed: int = 0,
    budget: int = BUDGET,
    out: PathLike | None = None,
    progress: bool = False,
) -> Check:
    """Search for a counterexample to an inequality, or to the built-in statement with this id.

    An inequality is about `algorithm` (by default RCD) on smooth convex pairwise losses, with a
    constant eta <= 1/L. `assume="strongly-convex"`, the side conditions in `where`, and `pointwise`
    (losses of one point) narrow that. The search repeats exactly for one `seed` and `budget`, which
    counts evaluations. With `out`, results.json and the reports are written to that folder.
    """
    where = list(where) if isinstance(where, Iterable) and not isinstance(where, str) else [where]
    statement = parse_claim(
        claim, assume, where, algorithm, pointwise=pointwise, free_constant=True
    )
    question = {
        "text": claim,
        "assume": assume,
        "where": where,
        "algorithm": algorithm and str(algorithm),
    }
    question |= {"pointwise": pointwise} if pointwise else {}
    study = parse(CheckStudy, {"claim": question, "seed": seed, "budget": budget})
    return _run(study, statement, out, progress)


def check_witness(path: PathLike, *, out: PathLike | None = None) -> Check:
    """Confirm a witness file from the start, in ball arithmetic. Nothing in it is trusted."""
    witness = read_witness(Path(path))
    study = CheckStudy(claim=witness.claim, constant=witness.constant, problem=witness.problem)
    return _run(study, _stored_claim(study), out, progress=False)


def replay(
    results: CheckResults, *, data: Sequence[Path], runner: Runner, library: object
) -> CheckResults:
    study = parse(CheckStudy, jsonable(results.study), "the stored study")
    return _results(study, _stored_claim(study), runner)


def _stored_claim(study: CheckStudy) -> Statement:
    x = study.claim
    return parse_claim(
        x.text, x.assume, x.where, x.algorithm, pointwise=bool(x.pointwise), free_constant=True
    )


def _run(study: CheckStudy, claim: Statement, out: PathLike | None, progress: bool) -> Check:
    with study_runner(out, progress=progress, label="searching") as runner:
        results = _results(study, claim, runner)
        if out is not None:
            write_report(jsonable(results), out)
    return Check(results)


def _results(study: CheckStudy, claim: Statement, runner: Runner) -> CheckResults:
    answer = _answer(study, claim, runner)
    finding = Finding(
        statement=claim.id,
        method="exact" if study.problem else "search",
        verdict=answer.verdict,
        summary=answer.summary,
        share=answer.share,
    )
    return CheckResults(
        title="Check of a claim",
        study=study,
        versions=versions(),
        data=[],
        statements=[StatementRecord(**jsonable(answer.statement), verdict=answer.verdict)],
        checks=[finding],
        answer=answer,
    )


@precision(DOUBLE)
def _answer(study: CheckStudy, claim: Statement, runner: Runner) -> Answer:
    if study.problem is None:
        outcome = search(claim, study.seed or 0, study.budget or BUDGET, runner.progress)
        return of_search(claim, study.claim, outcome)
    constant = exact_number(study.constant) if has_constant(claim) else None
    judgement = judge(claim, *from_record(study.problem), constant)
    return of_judgement(claim, study.claim, judgement, constant)
