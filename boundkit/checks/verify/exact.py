"""Evidence from exact expectations on near-worst problems, and the mutants that test it."""

from collections.abc import Iterator

from boundkit.checks.exact import needs
from boundkit.checks.exact.checks import exact_checks, mutation_rows
from boundkit.checks.exact.family import require_buildable
from boundkit.checks.exact.mutants import Mutant
from boundkit.checks.jobs import Job
from boundkit.checks.results import Finding
from boundkit.checks.verify.evidence import Contribution, Evidence
from boundkit.terms import Verdict
from boundkit.theory.library import Library
from boundkit.theory.statement import Statement

_Value = tuple[list[Finding], list[Mutant]]


class ExactEvidence(Evidence[_Value]):
    name = "exact"

    def unsupported(self, statement: Statement) -> str | None:
        return needs.unsupported(statement)

    def jobs(self) -> Iterator[Job[_Value]]:
        """One job, as the statements share their problems."""
        for problem in (x for paper in self.library.own for x in paper.hard_problems):
            require_buildable(problem)
        mutated = [x for x in self.tested if x in self.scope.selected and self._mutates]
        if self.tested:
            arguments = {"statements": self.tested, "mutated": mutated, "library": self.library}
            yield Job("exact", _check, arguments, len(self.tested) / 4)

    def conclude(self, values: list[_Value]) -> Contribution:
        findings, mutants = values[0] if values else ([], [])
        return Contribution(self.noting_defaults(findings), tables={"mutants": mutants})

    @property
    def wanted(self) -> bool:
        return super().wanted or self._mutates

    @property
    def _mutates(self) -> bool:
        return "mutation" in self.study.evidence


def _check(statements: list[Statement], mutated: list[Statement], library: Library) -> _Value:
    findings = [finding for x in statements for finding in exact_checks(x, library)]
    false = {x.statement for x in findings if x.verdict is Verdict.REFUTED}  # so are its mutants
    return findings, [
        row for x in mutated if x.id not in false for row in mutation_rows(x, library)
    ]
