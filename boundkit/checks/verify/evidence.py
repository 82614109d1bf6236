"""What each kind of evidence defines. A new kind is a subclass, and a line in `run.KINDS`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

from boundkit.checks.jobs import Job, seed_for
from boundkit.checks.results import Finding, Model
from boundkit.checks.verify.scope import Scope
from boundkit.terms import Verdict
from boundkit.theory.printing import text
from boundkit.theory.statement import Statement
from boundkit.theory.symbols import GIVEN

Value = TypeVar("Value")


@dataclass(frozen=True)
class Contribution:
    findings: Sequence[Finding] = ()
    remarks: Sequence[Finding] = ()  # listed with the findings, but they lend no verdict
    failures: Sequence[str] = ()  # each fails the run
    tables: Mapping[str, Sequence[Model]] = field(default_factory=dict)  # keys of the results


class Evidence(ABC, Generic[Value]):
    name: ClassVar[str]  # in a study's `evidence`, and in the reason why a statement is left out

    def __init__(self, scope: Scope) -> None:
        self.scope, self.study, self.library = scope, scope.study, scope.library

    @property
    def wanted(self) -> bool:
        return self.name in self.study.evidence

    def subjects(self) -> Sequence[Statement]:
        """The statements that it is meant for."""
        return self.scope.statements

    def unsupported(self, statement: Statement) -> str | None:
        """Why it cannot handle one of its subjects."""
        return None

    @cached_property
    def tested(self) -> list[Statement]:
        return [x for x in self.subjects() if not self.unsupported(x)]

    @abstractmethod
    def jobs(self) -> Iterable[Job[Value]]: ...

    @abstractmethod
    def conclude(self, values: list[Value]) -> Contribution:
        """From the values of its jobs, in their order."""

    def seeded(
        self, name: str, function: Callable[..., Value], cost: float, /, **arguments: object
    ) -> Job[Value]:
        return Job(name, function, arguments | {"seed": seed_for(self.study.seed, name)}, cost)

    def noting_defaults(self, findings: Iterable[Finding]) -> list[Finding]:
        """A measurement of a user's statement says which values its parameters had."""
        notes = {
            x.id: ", ".join(
                f"{y.symbol} = {text(y.expression)}" for y in x.defaults if y.symbol not in GIVEN
            )
            for x in self.scope.own
        }
        return [
            x.model_copy(update={"summary": f"{x.summary} Taken at the default {note}."})
            if (note := notes.get(x.statement)) and x.verdict is not Verdict.NOT_APPLICABLE
            else x
            for x in findings
        ]


def failures_among(findings: Iterable[Finding]) -> list[str]:
    """For checks that must pass, and whose failure refutes no statement."""
    return [f"{x.statement}: {x.summary}" for x in findings if x.verdict is Verdict.INCONCLUSIVE]
