"""Statements and rates in words, in LaTeX and as JSON."""

from typing import Any

from sympy import Basic

from boundkit.theory import symbols as sym
from boundkit.theory.notation import latex as latex
from boundkit.theory.notation import text as text
from boundkit.theory.orders import Order
from boundkit.theory.statement import Edition, Statement, Steps

_STEPS = {
    Steps.CONSTANT: "a constant step",
    Steps.NONINCREASING: "nonincreasing steps",
    Steps.ANY: "any steps",
}


def formula(statement: Statement, *, as_latex: bool) -> str:
    return _line(statement.left, r"\leq" if as_latex else "<=", statement.right, as_latex)


def definitions(statement: Statement, *, as_latex: bool) -> list[str]:
    """The lines that follow "where"."""
    return [_line(a, "=", b, as_latex) for part in statement.where for a, b in part.equations]


def assumptions(statement: Statement) -> list[str]:
    steps = [_STEPS[statement.steps]] if statement.algorithms else []
    if statement.schedule is not None:
        steps = [f"the steps eta[j] = {text(statement.schedule)}"]
    return [assumption.description for assumption in statement.assumptions] + steps


def record(statement: Statement) -> dict[str, Any]:
    """The statement as it stands in results.json, without its verdict."""
    return _head(statement) | {
        "edition": str(statement.edition),
        "sound": statement.sound,
        "formula": formula(statement, as_latex=True),
        "text": formula(statement, as_latex=False),
        "where": definitions(statement, as_latex=True),
        "conditions": [latex(relation) for relation in statement.conditions],
        "assumptions": assumptions(statement),
        "erratum": statement.erratum,
    }


def rate_record(rate: Order) -> dict[str, Any]:
    """A rate in the form of `record`. One that is only quoted has no "derived"."""
    derived = rate.derived
    where = [rf"T \asymp {latex(rate.printed_updates)}"]
    if derived:
        step = "" if derived.step == sym.eta else rf",\ \eta = {latex(derived.step)}"
        where.append(rf"\text{{derived: }} T = {latex(derived.updates)}{step}")
        where.append(
            rf"\text{{derived: }} {latex(sym.excess_risk)} \lesssim {latex(derived.excess_risk)}"
        )
    return _head(rate) | {
        "edition": str(Edition.WEAKENED if rate.note else Edition.PRINTED),
        "sound": True,
        "formula": rf"{latex(sym.excess_risk)} = O\left({latex(rate.printed)}\right)",
        "text": f"excess_risk = O({text(rate.printed)}) at T ~ {text(rate.printed_updates)}",
        "where": where,
        "conditions": [],
        "assumptions": assumptions(rate.statement) if rate.statement else [],
        "erratum": rate.erratum,
        "derived": derived and {name: text(x) for name, x in vars(derived).items()},
    }


def _head(subject: Statement | Order) -> dict[str, str]:
    note = {"note": subject.note} if subject.note else {}
    return {"id": subject.id, "title": subject.title, "source": subject.source} | note


def _line(left: Basic, relation: str, right: Basic, as_latex: bool) -> str:
    show = latex if as_latex else text
    return f"{show(left)} {relation} {show(right)}"
