"""The search of `boundkit check`, which no study can spare what is the user's and is unproved."""

from collections.abc import Iterator

from boundkit.checks.exact import needs
from boundkit.checks.jobs import Job
from boundkit.checks.results import Finding
from boundkit.checks.search.evidence import search_checks
from boundkit.checks.verify.evidence import Contribution, Evidence
from boundkit.theory.library import unproved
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

    def conclude(self, values: list[list[Finding]]) -> Contribution:
        return Contribution([x for found in values for x in found])
