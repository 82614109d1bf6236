"""The search of `boundkit check`, which no study can spare what is the user's and is unproved."""

from collections.abc import Iterator

from boundkit.checks.certificates import proof_findings
from boundkit.checks.exact import needs
from boundkit.checks.exact.record import to_record
from boundkit.checks.jobs import Job
from boundkit.checks.results import Finding, jsonable
from boundkit.checks.search.answer import search_summary
from boundkit.checks.search.budget import BUDGET
from boundkit.checks.search.implication import Contradiction, find_proof
from boundkit.checks.search.run import search
from boundkit.checks.verify.evidence import Contribution, Evidence
from boundkit.terms import Verdict
from boundkit.theory.library import Library, unproved
from boundkit.theory.statement import Statement


class SearchEvidence(Evidence[list[Finding]]):
    name = "search"
    wanted = True

    def subjects(self) -> list[Statement]:
        """A study that names the search asks for it on every statement."""
        if self.name in self.study.evidence:
            return self.scope.statements
        checked = self.scope.selected if "certificate" in self.study.evidence else []
        return [x for x in self.scope.own if x not in checked or unproved(x)]

    def unsupported(self, statement: Statement) -> str | None:
        return needs.unsupported(statement)

    def jobs(self) -> Iterator[Job[list[Finding]]]:
        """With the study's own seed, so that each finds what `check --seed` finds."""
        for statement in self.tested:
            arguments = {"statement": statement, "seed": self.study.seed}
            yield Job(f"search/{statement.id}", search_checks, arguments, 5)
        for statement in self.scope.own:
            if statement.proof is None or statement in self.scope.claims:
                given = {"statement": statement, "library": self.library}
                yield Job(f"implication/{statement.id}", implication_checks, given, 1)

    def conclude(self, values: list[list[Finding]]) -> Contribution:
        findings = [x for found in values for x in found]
        proved = {x.statement: x.summary for x in findings if x.verdict is Verdict.PROVED}
        for x in findings:
            if x.verdict is Verdict.REFUTED and x.statement in proved:
                raise Contradiction(x.statement, proved[x.statement])
        return Contribution(findings)


def implication_checks(statement: Statement, library: Library) -> list[Finding]:
    """The findings of the certificate that `check` finds, if it finds one."""
    if not (proof := find_proof(statement, library)):
        return []
    certificate, facts, *_ = proof_findings([proof.certified], library)
    cited = f"It is a consequence of {proof.source.id}. " if proof.source else ""
    return [certificate.model_copy(update={"summary": cited + certificate.summary}), facts]


def search_checks(statement: Statement, seed: int = 0, budget: int = BUDGET) -> list[Finding]:
    """What `check` says with this seed and budget."""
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
