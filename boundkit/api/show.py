"""`show`: the list of statements, one of them with its errata, or its value."""

from dataclasses import dataclass, field
from typing import Any

from sympy import Expr

from boundkit.api.display import Displayed
from boundkit.api.papers import Papers, library
from boundkit.calculator.value import value_of
from boundkit.report.calculator import show as layout
from boundkit.report.document import Document
from boundkit.terms import InputError, suggestion
from boundkit.theory.orders import Order
from boundkit.theory.statement import Statement


@dataclass(frozen=True)
class Shown(Displayed):
    """`value` is the right side at the given values, rounded upward, if its conditions hold."""

    content: dict[str, Any] = field(repr=False)
    layout: Document = field(repr=False)
    subject: Statement | Order | None = None
    value: float | None = None

    @property
    def statement(self) -> Statement:
        """The statement itself; for a rate, the one that it is derived from."""
        found = self.subject.statement if isinstance(self.subject, Order) else self.subject
        if found is None:
            raise InputError("this is a list; give show the id of one statement")
        return found

    @property
    def expr(self) -> Expr:
        """The right side under a constant step, in the inputs: no symbol in it is a definition.

        A statement's own parameters stay symbols. A rate gives its leading term.
        """
        form = self.statement.constant_step.at_best
        derived = self.subject.derived if isinstance(self.subject, Order) else None
        return form.unfolded(derived.excess_risk if derived else form.right, form.parameters)

    def to_dict(self) -> dict[str, Any]:
        return self.content

    def _document(self) -> Document:
        return self.layout


def show(id: str | Statement | None = None, *, paper: Papers = None, **values: Any) -> Shown:
    """All statements; or a table; or those whose id or source starts so; or that one statement.

    With `values`, named as its symbols are, the statement is evaluated. Those that `rate` has
    defaults for get the same ones. Training risks that are not given are put at the risk at the
    start, for an algorithm that descends. With a `paper` and no id, its statements are listed.
    """
    papers = library(paper, id)
    id = id.id if isinstance(id, Statement) else id
    known: dict[str, Statement | Order] = {**papers.statements, **papers.rates}
    tables = {table.id: table for x in papers.papers for table in x.tables}
    values = {name: value for name, value in values.items() if value is not None}
    if id in known:
        found = value_of(known[id], values) if values else None
        return Shown(
            *layout.one(known[id], found, papers), known[id], found.right if found else None
        )
    start = str(id or "").casefold()
    group = [
        x for x in known.values() if any(y.casefold().startswith(start) for y in (x.id, x.source))
    ]
    if not id and papers.own:
        group = [x for y in papers.own for part in (y.statements, y.rates) for x in part]
    if not group and id not in tables:
        raise InputError(f"there is no statement {id!r}{suggestion(str(id), [*known, *tables])}")
    if values:
        choices = f": {', '.join(x.id for x in group)}" if id and group else ""
        raise InputError(f"values need the id of one statement{choices}")
    return Shown(*(layout.table(tables[id]) if id in tables else layout.listing(group, papers)))
