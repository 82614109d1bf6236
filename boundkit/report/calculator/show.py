"""The layout of `show`: each function gives the JSON form and the screen."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from sympy import Basic

from boundkit.calculator.value import Value
from boundkit.report.calculator.setting import up
from boundkit.report.document import Document
from boundkit.report.table import Table
from boundkit.report.text import Math, Strong, Text, number
from boundkit.theory import printing
from boundkit.theory.library import Library, unproved
from boundkit.theory.orders import Order, OrderTable
from boundkit.theory.statement import Definition, Edition, Statement
from boundkit.theory.symbols import eta

Layout = tuple[dict[str, Any], Document]

_EDITIONS = {
    Edition.PRINTED: "the paper's",
    Edition.WEAKENED: "the paper's, in a weaker form",
    Edition.REPAIRED: "the paper's, repaired",
    Edition.SHARP: "boundkit's own",
    Edition.RESTATED: "restated by boundkit",
}


def _math(expression: Basic) -> Math:
    return Math(printing.latex(expression), printing.text(expression))


def _status(subject: Statement | Order, library: Library) -> str:
    if isinstance(subject, Order):
        return "a rate"
    if not subject.sound:
        return "FALSE as printed"
    if not library.is_built_in(subject):
        return "yours, unproved" if unproved(subject) else "yours, proved"
    return _EDITIONS[subject.edition] if subject.follows else "does not follow as derived"


def listing(subjects: Sequence[Statement | Order], library: Library) -> Layout:
    headers = ["id", "source", "status", "title"]
    rows = [[x.id, x.source.split(", citing")[0], _status(x, library), x.title] for x in subjects]
    listed = Table(headers, rows)
    content = {"statements": [dict(zip(headers, row, strict=True)) for row in rows]}
    tables = "".join(
        f"; show {x.id} prints a table of rates" for y in library.papers for x in y.tables
    )
    return content, Document([listed, [f"boundkit show ID prints one{tables}."]], listed)


def one(subject: Statement | Order, value: Value | None, library: Library) -> Layout:
    content = (
        printing.record(subject)
        if isinstance(subject, Statement)
        else printing.rate_record(subject)
    )
    head: list[Text] = [
        Strong(f"{subject.id}: {subject.title}"),
        f"{subject.source} ({_status(subject, library)})",
    ]
    body = _statement(subject, library) if isinstance(subject, Statement) else _rate(subject)
    erratum: list[Text] = [f"Erratum: {subject.erratum}"] if subject.erratum else []
    erratum += [f"Note: {subject.note}"] if subject.note else []
    if isinstance(subject, Statement) and not library.is_built_in(subject):
        content["proved"] = not (doubt := unproved(subject))
        erratum += [f"It is unproved: {doubt}."] if doubt else []
    if value:
        content |= {k: x for k, x in asdict(value).items() if k != "right"} | {"value": value.right}
    flat = Table.of_values(
        ["id", "formula", "value"], [[subject.id, content["text"], value and value.right]]
    )
    return content, Document([head, *body, erratum, _value(subject, value) if value else []], flat)


def _statement(statement: Statement, library: Library) -> list[list[Text]]:
    typeset, plain = (
        [printing.formula(statement, as_latex=x), *printing.definitions(statement, as_latex=x)]
        for x in (True, False)
    )
    first, *rest = map(Math, typeset, plain)
    lines: list[Text] = [first, *(("where ", line) for line in rest)]
    lines += [
        ("by default ", _math(x.symbol), " = ", _math(x.expression)) for x in statement.defaults
    ]
    lines += [("if ", _math(condition)) for condition in statement.conditions]
    needs = printing.assumptions(statement)
    if not library.is_built_in(statement):
        needs += [" or ".join(x.title for x in statement.algorithms)] * bool(statement.algorithms)
    symbols = sorted(
        {*(statement.left - statement.right).free_symbols, *statement.parameters}, key=str
    )
    return [
        lines,
        [f"Assumes: {'; '.join(needs)}."] if needs else [],
        [(_math(x), f": {library.notation[x]}") for x in symbols if x in library.notation],
    ]


def _rate(rate: Order) -> list[list[Text]]:
    lines: list[Text] = [
        ("- printed: order ", _math(rate.printed), " at T of order ", _math(rate.printed_updates))
    ]
    if rate.statement and (derived := rate.derived):
        step = () if derived.step == eta else (" and eta = ", _math(derived.step))
        lines += [
            ("- derived, as n grows: ", _math(derived.excess_risk)),
            ("  at T = ", _math(derived.updates), *step),
        ]
        lines += [
            ("  where ", _math(x.symbol), " = ", _math(x.expression))
            for x in rate.statement.constant_step.where
            if isinstance(x, Definition) and derived.excess_risk.has(x.symbol)
        ]
    return [lines]


def _value(subject: Statement | Order, value: Value) -> list[Text]:
    inputs = ", ".join(
        f"{name} = {number(x, 6)}{' (assumed)' * (name in value.assumed)}"
        for name, x in value.inputs.items()
    )
    if value.right is None:
        return [f"At {inputs}", Strong(f"it does not apply: it {value.reason}.")]
    if isinstance(subject, Order):
        result = f"the leading term (no guarantee) is {number(value.right)}"
        result += f" at T = {number(value.updates)}."
    else:
        left = "" if value.left is None else f"the left side is {number(value.left, 6)} and "
        void = (
            "" if subject.sound and subject.follows else "; see the erratum before you rely on it"
        )
        result = f"{left}the right side is {up(value.right)}{void}."
    return [f"At {inputs}", Strong(result)]


def table(printed: OrderTable) -> Layout:
    rates = printed.rows
    rows: list[list[Text]] = []
    for rate in rates:
        derived = rate.derived
        ours: list[Text] = (
            [_math(derived.updates), _math(derived.excess_risk)] if derived else ["", "quoted"]
        )
        rows.append([rate.title, _math(rate.printed_updates), _math(rate.printed), *ours])
    flat = Table(["setting", "printed T", "printed rate", "derived T", "derived rate"], rows)
    note: list[Text] = [printed.caption]
    narrow = [[Strong(x.title + " (quoted)" * (not x.derived)), *_rate(x)[0]] for x in rates]
    content = {"rows": [printing.rate_record(x) for x in rates]}
    return content, Document([note, flat], flat, [note, *narrow])
