"""Run the jobs of each kind of evidence, and join the findings into verdicts."""

from collections.abc import Iterator, Sequence
from typing import Any

from boundkit.checks.digest import digest
from boundkit.checks.jobs import Runner, run_jobs
from boundkit.checks.results import Finding, PaperRecord, versions
from boundkit.checks.verify.assumptions import LossEvidence
from boundkit.checks.verify.calculator import CalculatorEvidence
from boundkit.checks.verify.certificate import CertificateEvidence
from boundkit.checks.verify.contents import notation, parts_of, records
from boundkit.checks.verify.counterexamples import counterexamples
from boundkit.checks.verify.evidence import Evidence
from boundkit.checks.verify.exact import ExactEvidence
from boundkit.checks.verify.outside import OutsideEvidence
from boundkit.checks.verify.results import VerifiedStatement, VerifyResults
from boundkit.checks.verify.sampled import SampledEvidence
from boundkit.checks.verify.scaling import ExponentEvidence, StoppingEvidence
from boundkit.checks.verify.scope import Scope
from boundkit.checks.verify.search import SearchEvidence
from boundkit.checks.verify.showcase import ShowcaseEvidence
from boundkit.terms import Verdict, choice
from boundkit.theory.paper import Paper

KINDS: tuple[type[Evidence[Any]], ...] = (
    CertificateEvidence,
    ExactEvidence,
    SearchEvidence,
    SampledEvidence,
    LossEvidence,
    CalculatorEvidence,
    OutsideEvidence,
    ExponentEvidence,
    StoppingEvidence,
    ShowcaseEvidence,
)
# One refutation decides a statement, whatever else held.
_PRECEDENCE = (
    Verdict.REFUTED,
    Verdict.PROVED,
    Verdict.HOLDS,
    Verdict.INCONCLUSIVE,
    Verdict.NOT_APPLICABLE,
)


def evidence_for(scope: Scope) -> list[Evidence[Any]]:
    for name in scope.study.evidence:
        choice("evidence", name, dict.fromkeys([*(kind.name for kind in KINDS), "mutation"]))
    return [evidence for kind in KINDS if (evidence := kind(scope)).wanted]


def run_study(scope: Scope, runner: Runner) -> VerifyResults:
    study, jobs = scope.study, {kind: list(kind.jobs()) for kind in evidence_for(scope)}
    done = run_jobs([job for own in jobs.values() for job in own], runner)
    parts = [kind.conclude([done[job.name] for job in own]) for kind, own in jobs.items()]
    findings = _modest([x for part in parts for x in part.findings], scope)
    remarks = [x for part in parts for x in part.remarks]
    remarks += [x for kind in jobs for x in _left_out(kind)]
    statements = list(_statements(scope, findings))
    failures = [*_surprises(statements, study.evidence), *(x for y in parts for x in y.failures)]
    tables: dict[str, Any] = {key: rows for part in parts for key, rows in part.tables.items()}
    return VerifyResults(
        title=study.title,
        study=study,
        versions=versions(),
        papers=list(map(_record, scope.library.own)),
        data=[],
        statements=statements,
        checks=findings + remarks,
        notation=notation(scope.library, *scope.statements, *scope.rates),
        parts=list(parts_of(scope)),
        counterexamples=list(counterexamples(scope, findings)),
        error_rate=study.error_rate,
        passed=not failures,
        failures=failures,
        **tables,
    )


def decide(findings: Sequence[Finding]) -> Verdict:
    """A check that leans against a statement keeps others from saying that it holds."""
    verdicts = {x.verdict for x in findings if not x.of_calculator}
    if any(x.method == "enumeration" and x.verdict is not Verdict.HOLDS for x in findings):
        verdicts.discard(Verdict.PROVED)  # its certificate cites a fact that failed
    if Verdict.INCONCLUSIVE in verdicts:
        verdicts.discard(Verdict.HOLDS)
    return next((verdict for verdict in _PRECEDENCE if verdict in verdicts), Verdict.INCONCLUSIVE)


def _modest(findings: list[Finding], scope: Scope) -> list[Finding]:
    """Without a proof, nothing of the user's "holds": `check` says no more than inconclusive."""
    verdicts = {y.id: decide([x for x in findings if x.statement == y.id]) for y in scope.own}
    own = {id for id, verdict in verdicts.items() if verdict is not Verdict.PROVED}
    own |= {x.id for x in scope.rates if x.statement and not scope.trusts(x.statement)}
    return [
        x.model_copy(update={"verdict": Verdict.INCONCLUSIVE})
        if x.statement in own and x.verdict is Verdict.HOLDS
        else x
        for x in findings
    ]


def _left_out(kind: Evidence[Any]) -> Iterator[Finding]:
    for statement in kind.subjects():
        if statement in kind.scope.own and (reason := kind.unsupported(statement)):
            verdict, summary = Verdict.NOT_APPLICABLE, f"Not tried: {reason}."
            yield Finding(
                statement=statement.id, method=kind.name, verdict=verdict, summary=summary
            )


def _statements(scope: Scope, findings: list[Finding]) -> Iterator[VerifiedStatement]:
    for record in records(scope):
        verdict = decide([x for x in findings if x.statement == record["id"]])
        if not record["sound"] and verdict is not Verdict.REFUTED:
            verdict = Verdict.INCONCLUSIVE  # known to be false, so it cannot "hold"
        yield VerifiedStatement(**record, verdict=verdict)


def _surprises(statements: Sequence[VerifiedStatement], evidence: list[str]) -> Iterator[str]:
    for x in statements:
        if x.sound and x.verdict is Verdict.REFUTED:
            yield f"{x.id} is refuted."
        if not x.sound and x.verdict is not Verdict.REFUTED:
            kinds = ", ".join(evidence)
            yield f"{x.id} is known to be false, and the evidence ({kinds}) missed it."


def _record(paper: Paper) -> PaperRecord:
    content = digest([(x.id, x.fingerprint) for x in paper.statements])
    return PaperRecord(id=paper.id, file=paper.file, fingerprint=content[:16])
