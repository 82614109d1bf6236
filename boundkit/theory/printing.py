"""Statements as LaTeX and as plain text."""

from typing import Any

from sympy import Basic, Expr, Symbol
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from boundkit.theory import symbols as sym
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.rates import Rate
from boundkit.theory.statement import Recurrence, Statement, Steps

_NEXT = Symbol("v_{T+1}")
_FIRST = Symbol("v_0")
_STEPS = {
    Steps.CONSTANT: "a constant step",
    Steps.NONINCREASING: "nonincreasing steps",
    Steps.ANY: "any steps",
}


class _PlusFirst:
    """1 - L*eta, where sympy writes -L*eta + 1."""

    def _as_ordered_terms(self, expression: Expr, order: str | None = None) -> list[Expr]:
        return sorted(expression.as_ordered_terms(), key=lambda x: x.could_extract_minus_sign())


class _Latex(_PlusFirst, LatexPrinter):  # type: ignore[misc]
    pass


class _Text(_PlusFirst, StrPrinter):  # type: ignore[misc]
    """Written as people type formulas, and as `boundkit check` reads them."""

    def _print_Exp1(self, _: Expr) -> str:
        return "exp(1)"

    def _print_Min(self, expression: Expr) -> str:
        return f"min({self.stringify(expression.args, ', ')})"

    def _print_Max(self, expression: Expr) -> str:
        return f"max({self.stringify(expression.args, ', ')})"

    def _print_Piecewise(self, expression: Expr) -> str:
        (value, condition), (otherwise, _) = expression.args
        return f"{self._print(value)} if {self._print(condition)}, else {self._print(otherwise)}"

    def _print_Sum(self, expression: Expr) -> str:
        index, first, last = map(self._print, expression.limits[0])
        name = type(expression).__name__.lower()
        return f"{name}({self._print(expression.function)} for {index} = {first}..{last})"

    _print_Product = _print_Sum


def latex(expression: Basic) -> str:
    style = {"symbol_names": sym.LATEX, "long_frac_ratio": 4, "mul_symbol": r" \, "}
    return str(_Latex(style).doprint(expression))


def text(expression: Basic) -> str:
    return str(_Text().doprint(expression)).replace("**", "^")


def formula(statement: Statement, *, as_latex: bool) -> str:
    return _line(statement.left, r"\leq" if as_latex else "<=", statement.right, as_latex)


def definitions(statement: Statement, *, as_latex: bool) -> list[str]:
    """The lines that follow "where"."""
    pairs = []
    for part in statement.where:
        if isinstance(part, Recurrence):
            pairs += [(sym.rho_T**2, part.drive), (_NEXT, part.successor), (_FIRST, 0)]
        else:
            pairs.append((part.symbol, part.expression))
    return [_line(name, "=", value, as_latex) for name, value in pairs]


def assumptions(statement: Statement) -> list[str]:
    steps = [_STEPS[statement.steps]] if statement.algorithms else []
    return [assumption.description for assumption in statement.assumptions] + steps


def display(statement: Statement) -> str:
    """The formula, its definitions and its conditions as one LaTeX display."""
    lines = [formula(statement, as_latex=True), *definitions(statement, as_latex=True)]
    if statement.conditions:
        lines.append(r"\text{if } " + r",\ ".join(map(latex, statement.conditions)))
    return "\\begin{aligned}\n& " + " \\\\\n& ".join(lines) + "\n\\end{aligned}"


def record(statement: Statement) -> dict[str, Any]:
    """The statement as it stands in results.json, without its verdict."""
    return {
        "id": statement.id,
        "title": statement.title,
        "source": statement.source,
        "edition": str(statement.edition),
        "sound": statement.sound,
        "formula": formula(statement, as_latex=True),
        "text": formula(statement, as_latex=False),
        "where": definitions(statement, as_latex=True),
        "conditions": [latex(relation) for relation in statement.conditions],
        "assumptions": assumptions(statement),
        "erratum": statement.erratum,
    }


def _line(left: Basic, relation: str, right: Basic, as_latex: bool) -> str:
    show = latex if as_latex else text
    return f"{show(left)} {relation} {show(right)}"


def rate_record(rate: Rate) -> dict[str, Any]:
    """A rate in the form of `record`. One that is only quoted has no "derived"."""
    derived = rate.derived
    where = [rf"T \asymp {latex(rate.printed_updates)}"]
    if derived:
        step = "" if derived.step == sym.eta else rf",\ \eta = {latex(derived.step)}"
        where.append(rf"\text{{derived: }} T = {latex(derived.updates)}{step}")
        where.append(
            rf"\text{{derived: }} {latex(sym.excess_risk)} \lesssim {latex(derived.excess_risk)}"
        )
    return {
        "id": rate.id,
        "title": rate.title,
        "source": rate.source,
        "edition": "printed",
        "sound": True,
        "formula": rf"{latex(sym.excess_risk)} = O\left({latex(rate.printed)}\right)",
        "text": f"excess_risk = O({text(rate.printed)}) at T ~ {text(rate.printed_updates)}",
        "where": where,
        "conditions": [],
        "assumptions": assumptions(STATEMENTS[rate.statement]) if derived else [],
        "erratum": rate.erratum,
        "derived": derived and {name: text(x) for name, x in vars(derived).items()},
    }
