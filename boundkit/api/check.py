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
from boundkit.checks.results import Results, envelope
from boundkit.checks.search import answer as answers
from boundkit.checks.search.claim import Claim, parse_claim
from boundkit.checks.search.hunt import BUDGET, hunt
from boundkit.checks.search.witness import judge, read_witness
from boundkit.report import check as layout
from boundkit.report.render import blaming
from boundkit.report.screen import Screen
from boundkit.terms import InputError, Verdict, whole

LARGEST_BUDGET = 10**6
_ASKED = ("text", "assume", "where", "algorithm")


@dataclass(frozen=True)
class Check(Displayed):
    """The answer of `check`. `results` is what results.json holds."""

    results: Results

    @property
    def verdict(self) -> Verdict:
        """Refuted or inconclusive."""
        return Verdict(self.to_dict()["verdict"])

    @property
    def share(self) -> float | None:
        """The left side over the right, on the counterexample or at the closest approach."""
        share: float | None = self.to_dict()["share"]
        return share

    @property
    def constant(self) -> float | None:
        """For a claim with C: the claim is certainly false at this value and below."""
        constant: float | None = self.to_dict()["constant"]
        return constant

    @property
    def witness(self) -> dict[str, Any] | None:
        """The content of the witness file."""
        witness: dict[str, Any] | None = self.to_dict()["witness"]
        return witness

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
        return dict(self.results["answer"])

    def _screen(self) -> Screen:
        return layout.screen(self.to_dict())

    def __repr__(self) -> str:
        return f"<check {self.verdict}: {self.to_dict()['summary']}>"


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
    seed: int = 0,
    budget: int = BUDGET,
    out: PathLike | None = None,
    progress: bool = False,
) -> Check:
    """Search for a counterexample to an inequality, or to the built-in statement with this id.

    An inequality is about `algorithm` (by default RCD) on smooth convex losses, with a constant
    eta <= 1/L. `assume="strongly-convex"` and the side conditions in `where` narrow that. The
    search repeats exactly for one `seed` and `budget`, which counts evaluations. With `out`,
    results.json and the reports are written to that folder.
    """
    where = list(where) if isinstance(where, Iterable) and not isinstance(where, str) else [where]
    asked = dict(zip(_ASKED, (claim, assume, where, algorithm), strict=True))
    return _run({"claim": asked, "seed": seed, "budget": budget}, out, progress)


def check_witness(path: PathLike, *, out: PathLike | None = None) -> Check:
    """Confirm a witness file from the start, in ball arithmetic. Nothing in it is trusted."""
    content = read_witness(Path(path))
    with blaming(str(path)):
        study = {key: content[key] for key in ("claim", "constant", "problem")}
        return _run(study, out, progress=False)


def replay(results: Results, *, data: Sequence[Path], runner: Runner) -> Results:
    with blaming("the stored study"):
        claim = _parse(results["study"])
    return _results(results["study"], claim, runner)


def _run(study: dict[str, Any], out: PathLike | None, progress: bool) -> Check:
    claim = _parse(study)
    with study_runner(out, progress=progress, label="searching") as runner:
        results = _results(study, claim, runner)
        if out is not None:
            write_report(results, out)
    return Check(results)


def _parse(study: dict[str, Any]) -> Claim:
    if "problem" not in study:
        study["seed"] = whole("seed", study["seed"], most=2**64)
        study["budget"] = whole("budget", study["budget"], least=1, most=LARGEST_BUDGET)
    return parse_claim(*(study["claim"][key] for key in _ASKED), free_constant=True)


def _results(study: dict[str, Any], claim: Claim, runner: Runner) -> Results:
    if "problem" in study:
        answer = _confirm(study, claim)
    else:
        outcome = hunt(claim, study["seed"], study["budget"], runner.progress)
        answer = answers.of_search(claim, study["claim"], outcome)
    record = {"statement": claim.id, "method": "exact" if "problem" in study else "search"}
    record |= {key: answer[key] for key in ("verdict", "summary", "share")}
    statement = answer["statement"] | {"verdict": answer["verdict"]}
    return envelope(
        "check", "Check of a claim", study, statements=[statement], checks=[record], answer=answer
    )


def _confirm(study: dict[str, Any], claim: Claim) -> answers.Answer:
    constant = exact_number(study["constant"]) if claim.has_constant else None
    judgement = judge(claim, *from_record(study["problem"]), constant)
    return answers.of_judgement(claim, study["claim"], judgement, constant)
