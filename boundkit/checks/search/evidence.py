"""The search, and the proofs that `check` finds, as a kind of evidence for `verify`."""

from boundkit.checks.certificates import proof_findings
from boundkit.checks.exact.needs import unsupported
from boundkit.checks.exact.record import to_record
from boundkit.checks.results import Finding, jsonable
from boundkit.checks.search.answer import search_summary
from boundkit.checks.search.implication import find_proof
from boundkit.checks.search.run import BUDGET, search
from boundkit.terms import Verdict
from boundkit.theory.library import Library
from boundkit.theory.statement import Statement


def implication_checks(statement: Statement, library: Library) -> list[Finding]:
    """The findings of the certificate that `check` finds, if it finds one."""
    if not (proof := find_proof(statement, library)):
        return []
    certificate, facts, *_ = proof_findings([proof.certified], library)
    cited = f"It is a consequence of {proof.source.id}. " if proof.source else ""
    return [certificate.model_copy(update={"summary": cited + certificate.summary}), facts]


def search_checks(statement: Statement, seed: int = 0, budget: int = BUDGET) -> list[Finding]:
    """What `check` says with this seed and budget; nothing if the statement is `unsupported`."""
    if unsupported(statement):
        return []
    outcome = search(statement, seed, budget)
    summary = search_summary(statement, outcome)
    finding = Finding(
        statement=statement.id,
        method="search",
        verdict=Verdict.NOT_APPLICABLE if outcome.obstacle else Verdict.INCONCLUSIVE,
        summary=f"The search says nothing: {summary}." if outcome.obstacle else summary,
        share=outcome.ratio,
    )
    if outcome.witness:
        trial = outcome.witness.trial
        witness = jsonable(to_record(trial.problem, trial.run))
        finding = finding.model_copy(update={"verdict": Verdict.REFUTED, "witness": witness})
    return [finding]
