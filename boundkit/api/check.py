"""Decide a bound: prove it, search for a counterexample, or confirm one from its file."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boundkit.algorithms import BUILT_IN, Algorithm
from boundkit.api import papers
from boundkit.api.display import Displayed
from boundkit.api.report import PathLike, study_runner, write_report
from boundkit.checks.exact.record import ProblemRecord, exact_number, from_record
from boundkit.checks.files import write_atomically
from boundkit.checks.jobs import Runner
from boundkit.checks.results import Finding, PaperRecord, jsonable, parse, versions
from boundkit.checks.search.answer import (
    of_family,
    of_judgement,
    of_proof,
    of_search,
    with_large_n_bounds,
    without_proof,
)
from boundkit.checks.search.budget import BUDGET
from boundkit.checks.search.claim import has_constant, parse_claim, stated
from boundkit.checks.search.growth import judge_family
from boundkit.checks.search.implication import find_proof
from boundkit.checks.search.large_n import with_large_n
from boundkit.checks.search.losses import extent
from boundkit.checks.search.options import Options, assumed_words
from boundkit.checks.search.results import Answer, CheckResults, CheckStudy, Question, read_witness
from boundkit.checks.search.run import search
from boundkit.checks.search.witness import judge
from boundkit.engine.exact.arithmetic import DOUBLE, precision
from boundkit.report import check as layout
from boundkit.report.document import Document
from boundkit.terms import Assumption, InputError, Verdict
from boundkit.theory.library import Library
from boundkit.theory.statement import Edition, Statement

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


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
        """Refuted, proved or inconclusive."""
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
    def constant_upper(self) -> float | None:
        """For a claim with C: the claim is proved at this value."""
        return self._results.answer.constant_upper

    def plot(self, path: PathLike | None = None, *, ax: "Axes | None" = None) -> "Figure":
        """The ratio along the family on which no constant will do, perhaps on your `ax`.

        With a `path`, the figure is also saved as .png, .svg or .pdf.
        """
        from boundkit.report.figures import plot

        if not (growth := self._results.answer.growth):
            raise InputError("there is nothing to plot: no family refutes a free constant")
        return plot(layout.growth_figure(growth), path, ax)

    @property
    def witness(self) -> dict[str, Any] | None:
        """The content of the witness file."""
        witness = self._results.answer.witness
        return dict(jsonable(witness)) if witness else None

    def save_witness(self, path: PathLike) -> Path:
        """Write the file for `check_witness`. In a folder, it is named by its content."""
        if self.witness is None:
            raise InputError("there is no witness to save: nothing was refuted")
        return write_witness(self.witness, path)

    def to_dict(self) -> dict[str, Any]:
        return dict(jsonable(self._results.answer))

    def _document(self) -> Document:
        return layout.screen(self._results.answer)

    def __repr__(self) -> str:
        return f"<check {self.verdict}: {self._results.answer.summary}>"


def write_witness(witness: object, path: PathLike) -> Path:
    content = f"{json.dumps(witness, indent=1)}\n".encode()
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


def _refuse_to_replace(file: Path) -> None:
    try:
        read_witness(file)
    except InputError as error:
        raise InputError(f"{file} exists and is no witness file, so it is not replaced") from error


def check(
    claim: str | Statement,
    *,
    paper: papers.Papers = None,
    assume: str | Iterable[str] | None = None,
    where: str | Iterable[str] = (),
    algorithm: str | Algorithm | None = None,
    pointwise: bool = False,
    output: str | None = None,
    batch: int | None = None,
    momentum: float | None = None,
    steps: str | None = None,
    max_step: str | None = None,
    seed: int = 0,
    budget: int | None = None,
    out: PathLike | None = None,
    progress: bool = False,
) -> Check:
    """Prove an inequality, or a statement or its id; or else search for a counterexample.

    An inequality is about `algorithm` (by default RCD) on smooth convex pairwise losses, with a
    constant eta <= 1/L. `assume` takes any of strongly-convex, lipschitz, nonsmooth and nonconvex;
    `pointwise` asks about losses of one point, and `where` adds side conditions. `output`, `batch`
    and `momentum` are the algorithm's. `steps` is a formula such as "eta/t", or "nonincreasing" or
    "any"; `max_step` is one such as "2/L", or "none".

    The search repeats exactly for one `seed` and `budget`, which counts evaluations. Given a
    `budget`, it runs even on a claim that is proved. `paper` adds a user's statements and
    algorithms. With `out`, results.json and the reports are written to that folder.
    """
    where = list(where) if isinstance(where, Iterable) and not isinstance(where, str) else [where]
    library = papers.library(paper, claim)
    assume = ",".join(assumed_words(assume)) or None
    given: dict[str, object] = {"pointwise": pointwise or None, "output": output, "batch": batch}
    given |= {"momentum": momentum, "steps": steps, "max_step": max_step}
    options = parse(Options, {key: value for key, value in given.items() if value is not None})
    statement = parse_claim(
        claim, assume, where, algorithm, library=library, options=options, free_constant=True
    )
    question: dict[str, object] = {
        "text": claim.id if isinstance(claim, Statement) else claim,
        "assume": assume,
        "where": where,
        "algorithm": algorithm and str(algorithm),
    }
    source = _source(claim, statement, library)
    question |= jsonable(options) | ({"paper": source} if source else {})
    effort = {"budget": BUDGET, "proof_suffices": True} if budget is None else {"budget": budget}
    study = parse(CheckStudy, {"claim": question, "seed": seed, "pieces": True, **effort})
    return _run(study, statement, library, out, progress)


def check_witness(
    path: PathLike, *, paper: papers.Papers = None, out: PathLike | None = None
) -> Check:
    """Confirm a witness file from the start, in ball arithmetic. Nothing in it is trusted.

    A witness for a user's statement or algorithm needs its `paper`, and never loads it by itself.
    """
    witness, library = read_witness(Path(path)), papers.library(paper)
    study = CheckStudy(
        claim=witness.claim, pieces=True, constant=witness.constant, problem=witness.problem
    )
    study = study.model_copy(update={"family": witness.family} if witness.family else {})
    return _run(study, _stored_claim(study.claim, library), library, out, progress=False)


def replay(
    results: CheckResults, *, data: Sequence[Path], runner: Runner, library: Library
) -> CheckResults:
    study = parse(CheckStudy, jsonable(results.study), "the stored study")
    claim = _stored_claim(study.claim, library)
    if not study.pieces and claim.edition is Edition.CLAIM:
        # In version 0.1, a typed claim assumed only that the empirical risk is convex.
        kept = tuple(x for x in claim.assumptions if x is not Assumption.EACH_CONVEX)
        claim = replace(claim, assumptions=kept)
    return _results(study, claim, library, runner)


def _source(asked: str | Statement, claim: Statement, library: Library) -> PaperRecord | None:
    """The user's paper without which the claim cannot be read again, if there is one."""
    kinds = {*map(type, claim.algorithms)} - {*map(type, BUILT_IN)}
    statement = stated(asked, library)
    holders = [x for x in library.own if statement in x.statements] or [
        x for x in library.own if kinds & {type(a) for y in x.statements for a in y.algorithms}
    ]
    if not holders:
        return None
    return PaperRecord(id=holders[0].id, file=holders[0].file, fingerprint=claim.fingerprint)


def _stored_claim(question: Question, library: Library) -> Statement:
    source = question.paper
    if source and not library.own:
        raise InputError(
            f"the claim {question.text!r:.60} needs the paper {source.file or source.id!r:.60}; "
            "give it with `paper`"
        )
    claim = parse_claim(
        question.text,
        question.assume,
        question.where,
        question.algorithm,
        library=library if source else papers.BUILT_IN,  # a user's id may hide a built-in one
        options=question,
        free_constant=True,
    )
    if source and source.fingerprint != claim.fingerprint:
        raise InputError(
            f"{question.text!r:.60} in `paper` is not the statement that was checked: "
            "its fingerprint differs, so check it afresh"
        )
    return claim


def _run(
    study: CheckStudy, claim: Statement, library: Library, out: PathLike | None, progress: bool
) -> Check:
    with study_runner(out, progress=progress, label="searching") as runner:
        results = _results(study, claim, library, runner)
        if out is not None:
            write_report(results, out)
    return Check(results)


def _decided(study: CheckStudy, claim: Statement, library: Library, runner: Runner) -> Answer:
    seed, budget = study.seed or 0, study.budget or BUDGET
    if not study.pieces:
        outcome = search(claim, seed, budget, runner.progress, format_1=True)
        return of_search(claim, study.claim, outcome)
    proof = find_proof(claim, library)
    if proof and study.proof_suffices and not has_constant(claim):
        return of_proof(claim, proof, None)
    outcome = search(claim, seed, budget, runner.progress, bounded=bool(proof))
    searched = of_search(claim, study.claim, outcome).model_copy(update=extent(claim))
    answer = of_proof(claim, proof, searched) if proof else searched
    if outcome.large:
        answer = with_large_n_bounds(answer, find_proof(with_large_n(claim), library) or proof)
    return without_proof(claim, study.claim, answer)


def _confirmed(study: CheckStudy, problem: ProblemRecord, claim: Statement) -> Answer:
    algorithms = (*BUILT_IN, *claim.algorithms)
    if study.family and has_constant(claim):
        members = [from_record(x, algorithms) for x in (*study.family.problems, problem)]
        return of_family(claim, study.claim, judge_family(claim, study.family.variable, members))
    constant = exact_number(study.constant) if has_constant(claim) else None
    judgement = judge(claim, *from_record(problem, algorithms), constant)
    return of_judgement(claim, study.claim, judgement, constant)


def _results(study: CheckStudy, claim: Statement, library: Library, runner: Runner) -> CheckResults:
    with precision(DOUBLE):
        if study.problem is None:
            answer = _decided(study, claim, library, runner)
        else:
            answer = _confirmed(study, study.problem, claim)
    finding = Finding(
        statement=claim.id,
        method=answer.method,
        verdict=answer.verdict,
        summary=answer.summary,
        share=answer.share,
    )
    return CheckResults(
        title="Check of a claim",
        study=study,
        versions=versions(),
        papers=[study.claim.paper] if study.claim.paper else [],
        data=[],
        statements=[answer.record],
        checks=[finding],
        answer=answer,
    )
