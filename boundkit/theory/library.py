"""The papers that a command works on: those that come with boundkit, and a user's own."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from sympy import Symbol

from boundkit.algorithms import BUILT_IN, Algorithm
from boundkit.terms import InputError, suggestion
from boundkit.theory import symbols as sym
from boundkit.theory.orders import Order
from boundkit.theory.paper import HardProblem, Paper, RiskBound
from boundkit.theory.plug_in import PlugIn
from boundkit.theory.statement import Statement


@dataclass(frozen=True, eq=False, repr=False)
class Library:
    """The project's tests check each certificate of `built_in`. Nothing of `own` is trusted.

    A user's own "lemma4" hides the built-in statement with that id.
    """

    built_in: tuple[Paper, ...]
    own: tuple[Paper, ...] = ()

    def __post_init__(self) -> None:
        ids = [x.id for paper in self.own for x in paper.statements]
        ids += [x.id for paper in self.own for x in paper.rates]
        _require_distinct("statements have the id", ids)
        _require_distinct("papers have the id", (paper.id for paper in self.papers))
        _require_distinct("algorithms have the name", map(str, self.algorithms))
        taken = {x.name for paper in self.built_in for x in paper.risk_bounds}
        own = (x.name for paper in self.own for x in paper.risk_bounds)
        _require_distinct("bounds have the name", (*taken, *own))

    @property
    def papers(self) -> tuple[Paper, ...]:
        return self.built_in + self.own

    @cached_property
    def statements(self) -> dict[str, Statement]:
        return {x.id: x for paper in self.papers for x in paper.statements}

    @cached_property
    def rates(self) -> dict[str, Order]:
        rates = (x for paper in self.papers for x in paper.rates)
        return {x.id: x for x in rates if x.id not in self.statements}

    @cached_property
    def bounds(self) -> dict[str, RiskBound]:
        """Built-in papers may share one."""
        found: dict[str, RiskBound] = {}
        for bound in (x for paper in self.papers for x in paper.risk_bounds):
            first = found.setdefault(bound.name, replace(bound, statements=()))
            found[bound.name] = replace(first, statements=(*first.statements, *bound.statements))
        return found

    @cached_property
    def algorithms(self) -> tuple[Algorithm, ...]:
        used = (x for statement in self.statements.values() for x in statement.algorithms)
        return tuple(dict.fromkeys((*BUILT_IN, *used)))

    @cached_property
    def hard_problems(self) -> tuple[HardProblem, ...]:
        return tuple(x for paper in self.papers for x in paper.hard_problems)

    @property
    def plug_in(self) -> PlugIn:
        """That of the last paper which has one."""
        return next((x.plug_in for x in reversed(self.papers) if x.plug_in), PlugIn((), {}))

    @cached_property
    def notation(self) -> dict[Symbol, str]:
        """The meaning of each symbol."""
        own = {x: meaning for paper in self.papers for x, meaning in paper.parameters.items()}
        return {x: sym.MEANING[x.name] for x in sym.LATEX} | own

    def forms(self, statement: Statement) -> list[Statement]:
        """The statement, and each other form of it that `rate` evaluates under its id."""
        papers = (paper for paper in self.papers if statement in paper.statements)
        used = (x for paper in papers for bound in paper.risk_bounds for x in bound.statements)
        return list(dict.fromkeys((statement, *(x for x in used if x.id == statement.id))))

    def is_built_in(self, statement: Statement) -> bool:
        """This very object: an edited copy is not."""
        return statement in self._trusted

    @cached_property
    def _trusted(self) -> set[Statement]:
        bounds = (x for paper in self.built_in for x in paper.risk_bounds)
        return {x for y in self.built_in for x in y.statements} | {
            x for y in bounds for x in y.statements
        }

    def find(self, wanted: str | Statement) -> Statement:
        if isinstance(wanted, Statement):
            return wanted
        if wanted not in self.statements:
            hint = suggestion(str(wanted), self.statements) or "; boundkit show lists the ids"
            raise InputError(f"there is no statement {wanted!r:.60}{hint}")
        return self.statements[wanted]


@lru_cache(maxsize=1024)
def unproved(statement: Statement) -> str | None:
    """Why the checker does not accept it. The checker is loaded only when there is a proof."""
    if not statement.sound:
        return "it is marked as false"
    if statement.proof is None:
        return "it has no proof"
    from boundkit.theory.proofs import why_unproved

    return why_unproved(statement)


def _require_distinct(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"two {what} {name!r:.60}")
