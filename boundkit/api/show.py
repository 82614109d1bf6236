"""`show`: the list of statements, one of them with its errata, or its value."""

from dataclasses import dataclass, field
from typing import Any

from boundkit.api.display import Displayed
from boundkit.calculator.value import value_of
from boundkit.report import show as layout
from boundkit.report.document import Document
from boundkit.terms import InputError, suggestion
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.rates import RATES, TABLE1, Rate
from boundkit.theory.statement import Statement


@dataclass(frozen=True)
class Shown(Displayed):
    """`value` is the right side at the given values, rounded upward, if its conditions hold."""

    content: dict[str, Any] = field(repr=False)
    layout: Document = field(repr=False)
    value: float | None = None

    def to_dict(self) -> dict[str, Any]:
        return self.content

    def _document(self) -> Document:
        return self.layout


def show(id: str | None = None, **values: Any) -> Shown:
    """All statements; or "table1"; or those whose id or source starts so; or the one with that id.

    With `values`, named as its symbols are, the statement is evaluated. Those that `rate` has
    defaults for get the same ones. Training risks that are not given are put at their ceiling.
    """
    known: dict[str, Statement | Rate] = {**STATEMENTS, **RATES}
    values = {name: value for name, value in values.items() if value is not None}
    if id in known:
        found = value_of(known[id], values) if values else None
        return Shown(*layout.one(known[id], found), found.right if found else None)
    start = str(id or "").casefold()
    group = [
        x for x in known.values() if any(y.casefold().startswith(start) for y in (x.id, x.source))
    ]
    if not group and id != "table1":
        raise InputError(f"there is no statement {id!r}{suggestion(str(id), [*known, 'table1'])}")
    if values:
        choices = f": {', '.join(x.id for x in group)}" if id and group else ""
        raise InputError(f"values need the id of one statement{choices}")
    return Shown(*(layout.table1(TABLE1) if id == "table1" else layout.listing(group)))
