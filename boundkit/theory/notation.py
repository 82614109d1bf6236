"""Expressions as LaTeX, and as the plain text that people type."""

import re

from sympy import Basic, Expr
from sympy.core.relational import Relational
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from boundkit.theory import symbols as sym


class _PlusFirst:
    """1 - L*eta, where sympy writes -L*eta + 1."""

    def _as_ordered_terms(self, expression: Expr, order: str | None = None) -> list[Expr]:
        return sorted(expression.as_ordered_terms(), key=lambda x: x.could_extract_minus_sign())


class LatexNotation(_PlusFirst, LatexPrinter):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__({"symbol_names": sym.LATEX, "long_frac_ratio": 4, "mul_symbol": r" \, "})

    def _print_Symbol(self, symbol: Expr, style: str = "plain") -> str:
        """A word is set upright: bias_T is not a product of four letters."""
        typeset = super()._print_Symbol(symbol, style)
        return re.sub(r"^[A-Za-z]{3,}", r"\\mathrm{\g<0>}", typeset)


class TextNotation(_PlusFirst, StrPrinter):  # type: ignore[misc]
    def doprint(self, expression: Basic) -> str:
        return str(super().doprint(expression)).replace("**", "^")

    def _print_Relational(self, relation: Relational) -> str:
        return f"{self._print(relation.lhs)} {relation.rel_op} {self._print(relation.rhs)}"

    def _print_Exp1(self, _: Expr) -> str:
        return "exp(1)"

    def _print_Min(self, expression: Expr) -> str:
        return f"{type(expression).__name__.lower()}({self.stringify(expression.args, ', ')})"

    _print_Max = _print_Min

    def _print_Piecewise(self, expression: Expr) -> str:
        return ", else ".join(
            self._print(value) + (f" if {self._print(test)}" if test.free_symbols else "")
            for value, test in expression.args
        )

    def _print_Sum(self, expression: Expr) -> str:
        ranges = ", ".join("{} = {}..{}".format(*map(self._print, x)) for x in expression.limits)
        name = type(expression).__name__.lower()
        return f"{name}({self._print(expression.function)} for {ranges})"

    _print_Product = _print_Sum


def latex(expression: Basic) -> str:
    return str(LatexNotation().doprint(expression))


def text(expression: Basic) -> str:
    return TextNotation().doprint(expression)
