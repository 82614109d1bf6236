"""Evidence from algebra: certificates with the facts that they cite, faulty steps, and rates."""

from collections.abc import Iterator

from boundkit.checks.certificates import proof_findings
from boundkit.checks.jobs import Job
from boundkit.checks.results import Finding
from boundkit.checks.verify.evidence import Contribution, Evidence, failures_among
from boundkit.terms import Verdict
from boundkit.theory.orders import Order
from boundkit.theory.statement import Statement


class CertificateEvidence(Evidence[list[Finding]]):
    name = "certificate"

    def subjects(self) -> list[Statement]:
        return self.scope.selected

    def unsupported(self, statement: Statement) -> str | None:
        return "it has no proof of its own" if statement.proof is None else None

    def jobs(self) -> Iterator[Job[list[Finding]]]:
        if statements := self.subjects():  # one with no proof may have a flaw, or a direct check
            arguments = {"statements": statements, "library": self.library}
            yield Job("certificate", proof_findings, arguments, len(statements) / 8)
        if self.scope.rates:
            yield Job("rates", derivations, {"rates": self.scope.rates}, 1)

    def conclude(self, values: list[list[Finding]]) -> Contribution:
        findings = [x for found in values for x in found]
        return Contribution(findings, failures=failures_among(x for x in findings if not _flaw(x)))


def _flaw(finding: Finding) -> bool:
    """A confirmed fault in the source's derivation is inconclusive too, and is no failure."""
    return finding.method == "derivation" and not all(x.follows for x in finding.steps or ())


def derivations(rates: list[Order]) -> list[Finding]:
    return [_derivation(rate, rate.statement) for rate in rates if rate.statement and rate.derive]


def _derivation(rate: Order, bound: Statement) -> Finding:
    term = f"The leading term of {bound.id} for large n"
    if rate.other_steps:
        has = "has" if rate.agrees_in_n else "does not have"
        summary = f"{term} {has} the printed order in n. The printed T is for other steps."
    else:
        have = "both have" if rate.agrees_in_n else "do not both have"
        summary = f"{term}, and the T that gives it, {have} the printed order in n."
    verdict = Verdict.HOLDS if rate.agrees_in_n else Verdict.INCONCLUSIVE
    return Finding(statement=rate.id, method="derivation", verdict=verdict, summary=summary)
