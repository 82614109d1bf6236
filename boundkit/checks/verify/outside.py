"""Records of outside tools. Each speaks only for the very statement that it was made from."""

from boundkit.checks.jobs import Job
from boundkit.checks.results import Finding
from boundkit.checks.verify.evidence import Contribution, Evidence
from boundkit.terms import Verdict


class OutsideEvidence(Evidence[None]):
    name = "outside"
    wanted = True

    def jobs(self) -> list[Job[None]]:
        return []

    def conclude(self, values: list[None]) -> Contribution:
        statements, findings, remarks = {x.id: x for x in self.scope.selected}, [], []
        for record in (x for x in self.study.outside if x.statement in statements):
            if record.fingerprint == statements[record.statement].fingerprint:
                findings.append(Finding(**record.model_dump(exclude={"fingerprint"})))
                continue
            why = (
                "is of another form of the statement"
                if record.fingerprint
                else "has no fingerprint"
            )
            remarks.append(
                Finding(
                    statement=record.statement,
                    method=record.method,
                    verdict=Verdict.NOT_APPLICABLE,
                    summary=f"The stored record {why}, so it counts for nothing. Make it again.",
                )
            )
        return Contribution(findings, remarks)
