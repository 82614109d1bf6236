"""What the results record of the papers: their statements, their order and their symbols."""

from collections.abc import Iterator
from typing import Any

from sympy import Basic

from boundkit.checks.exact.needs import is_measured
from boundkit.checks.verify.comparison import needs_path
from boundkit.checks.verify.results import Meaning, Part
from boundkit.checks.verify.scope import Scope
from boundkit.theory import printing
from boundkit.theory import symbols as sym
from boundkit.theory.library import Library
from boundkit.theory.orders import Order
from boundkit.theory.statement import Statement

_PATHS = {
    sym.step[sym.j]: "size of step j",
    sym.path_risk[sym.j]: "training risk before step j, E F_S(w_j)",
}


def records(scope: Scope) -> Iterator[dict[str, Any]]:
    """Each statement and rate, without its verdict."""
    papers = scope.library.papers
    titles = {id: {"paper": x.title} for x in scope.library.own for id in x.ids}
    repairs = {x: {"repair": y.id} for paper in papers for x, y in paper.repairs.items()}
    uses = {x: [y.id for y in own] for paper in papers for x, own in paper.uses.items()}
    assumed = {x.statement for paper in papers for x in paper.tested_properties if x.states}
    for x in scope.statements:
        form = x.constant_step
        record = printing.record(x) | titles.get(x.id, {}) | repairs.get(x, {})
        record |= {"algorithms": list(map(str, x.algorithms))} if x in scope.own else {}
        yield record | {
            "is_assumption": x in assumed,
            "uses": uses.get(x, []),
            "fed": needs_path(x) or any(map(is_measured, form.needed_for(form.right))),
            "symbols": [y.latex for y in notation(scope.library, x)],
        }
    for rate in scope.rates:
        record = printing.rate_record(rate) | titles.get(rate.id, {})
        record |= {"uses": [rate.statement.id]} if rate.statement else {}
        yield record | {"symbols": [y.latex for y in notation(scope.library, rate)]}


def parts_of(scope: Scope) -> Iterator[Part]:
    if scope.claims:
        yield Part(title="Your claims", origin="user", statements=[x.id for x in scope.claims])
    selected = {id(x) for x in (*scope.selected, *scope.rates)}
    for paper in (*scope.library.own, *scope.library.built_in):
        contents = (*paper.order, *paper.statements, *paper.rates)
        if ids := list(dict.fromkeys(x.id for x in contents if id(x) in selected)):
            selected -= set(map(id, contents))
            origin: Any = "user" if paper in scope.library.own else paper.origin
            yield Part(title=paper.title, citation=paper.citation, origin=origin, statements=ids)


def notation(library: Library, *subjects: Statement | Order) -> list[Meaning]:
    """The symbols that these use. Another paper may write one of its own with the same letter."""
    used = set().union(*map(_used, subjects))
    return [
        Meaning(latex=printing.latex(x), meaning=meaning)
        for x, meaning in (library.notation | _PATHS).items()
        if x in used
    ]


def _used(subject: Statement | Order) -> set[Basic]:
    if isinstance(subject, Order):
        sides = [sym.excess_risk, sym.T, subject.printed, subject.printed_updates]
        sides += vars(subject.derived).values() if subject.derived else ()
    else:
        sides = [x for part in subject.where for both in part.equations for x in both]
        sides += [subject.left, subject.right, *subject.conditions]
    paths = {x for x in _PATHS if any(side.has(x.base) for side in sides)}
    return paths.union(*(side.free_symbols for side in sides))
