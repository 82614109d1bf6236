"""The search as a kind of evidence for `verify`."""

from boundkit.checks.exact.needs import unsupported
from boundkit.checks.exact.record import to_record
from boundkit.checks.results import Finding, jsonable
from boundkit.checks.search.answer import search_summary
from boundkit.checks.search.run import BUDGET, search
from boundkit.terms import Verdict
from boundkit.theory.statement import Statement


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
