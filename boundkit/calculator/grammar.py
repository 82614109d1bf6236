"""Typed text to sympy, through a whitelist of Python's syntax tree. Nothing is ever evaluated."""

import ast
import math
import operator
import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from functools import partial
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Rational, Symbol
from sympy.core.relational import Relational

from boundkit.calculator.arithmetic import FLOAT, formula
from boundkit.terms import InputError, suggestion
from boundkit.theory import symbols as sym

LONGEST = 1000  # characters
DEEPEST = 40
LARGEST_POWER = 100
_LARGEST_IN_POWER = 1000  # any number within an exponent, and its denominator
_LARGEST_DIGITS = 300

_SPELLINGS = str.maketrans(
    {"^": "**", "≤": "<=", "≥": ">=", "⩽": "<=", "⩾": ">=", "≠": "!=", "η": " eta ", "σ": " sigma "}
    | {"−": "-", "×": "*", "·": "*", "⋅": "*", "√": " sqrt ", "²": "**2 ", "³": "**3 "}
    | dict(zip("[]{}", "()()", strict=True))
)
_RELATIONS = {
    ast.LtE: sympy.Le,
    ast.Lt: sympy.Lt,
    ast.GtE: sympy.Ge,
    ast.Gt: sympy.Gt,
    ast.Eq: sympy.Eq,
    ast.NotEq: sympy.Ne,
}
_OPERATORS = {ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul}
_KINDS = (Symbol, Rational, type(sympy.E), sympy.Add, sympy.Mul, sympy.Pow, *FLOAT.functions)
_OF_A_STEP = {"eta_t": sym.step[sym.j], "risk_t": sym.path_risk[sym.j], "t": sym.j}


class Reader:
    """Reads comparisons over `symbols`.

    sympy cancels x/x and sqrt(x)^2 as it builds them, so `domain` collects the conditions under
    which the text, as it was typed, has a value. With `sums`, sum(...) runs over t = 1 .. T.
    """

    def __init__(self, what: str, symbols: Mapping[str, Expr], *, sums: bool = False) -> None:
        self._sums = sums
        self.domain: list[Relational] = []
        self._what, self._symbols, self._source = what, {**symbols, "e": sympy.E}, ""
        self._functions: dict[str, Callable[..., Expr]] = {
            "sqrt": lambda x: self._power(x, sympy.S.Half),
            "exp": lambda x: self._power(sympy.E, x),
            "log": self._log,
            "ln": self._log,
            "abs": sympy.Abs,
            "min": partial(sympy.Min, evaluate=False),
            "max": partial(sympy.Max, evaluate=False),
            "discounted_risk_sum": self._discounted,
        }

    def relations(self, text: object) -> list[Relational]:
        """Comparisons, which may be chained, or joined by commas or `and`."""
        return list(self._relations(self._tree(text)))

    def formula(self, text: object) -> Expr:
        return self._expression(self._tree(text), 0)

    def _tree(self, text: object) -> ast.expr:
        if not isinstance(text, str):
            raise self._refusal(f"must be text, got {text!r:.40}")
        if len(text) > LONGEST:
            raise self._refusal(f"has {len(text)} characters, and the limit is {LONGEST}")
        source = " ".join(text.translate(_SPELLINGS).split())
        if stray := re.search(r"[^\w .,+*/()<>=!-]", source, re.ASCII):
            raise self._refusal(f"has the character {stray[0]!r}, which no formula can have")
        self._source = re.sub(r"(?<![<>=!])=(?![<>=])", "==", source)
        try:
            with warnings.catch_warnings(action="ignore"):  # what Python warns of is refused below
                return ast.parse(self._source, mode="eval").body
        except (SyntaxError, RecursionError, MemoryError) as error:
            raise self._refusal(
                f"cannot be read: {text!r:.80}; check the brackets, and write each product with *"
            ) from error

    def _relations(self, node: ast.expr) -> Iterator[Relational]:
        match node:
            case ast.Tuple(elts=parts) | ast.BoolOp(op=ast.And(), values=parts) if parts:
                for part in parts:
                    yield from self._relations(part)
            case ast.Compare() if all(type(op) in _RELATIONS for op in node.ops):
                terms = [self._expression(x, 0) for x in (node.left, *node.comparators)]
                for op, left, right in zip(node.ops, terms, terms[1:], strict=False):
                    yield _RELATIONS[type(op)](left, right, evaluate=False)
            case _:
                raise self._refusal(f"must compare two formulas, and {self._shown(node)} does not")

    def _expression(self, node: ast.expr, depth: int) -> Expr:
        if depth > DEEPEST:
            raise self._refusal(f"nests more than {DEEPEST} operations")
        read = partial(self._expression, depth=depth + 1)
        match node:
            case ast.Constant():
                value = self._number(node)
            case ast.Name(id=name) if name in self._symbols:
                value = self._symbols[name]
            case ast.Name(id=name):
                raise self._unknown(name)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                value = -read(operand) if isinstance(sign, ast.USub) else read(operand)
            case ast.BinOp(left=left, op=ast.Pow(), right=right):
                value = self._power(read(left), read(right))
            case ast.BinOp(left=left, op=ast.Div(), right=right):
                value = read(left) * self._power(read(right), sympy.S.NegativeOne)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                value = _OPERATORS[type(op)](read(left), read(right))
            case ast.Call(func=ast.Name(id="sum"), args=[term], keywords=[]) if self._sums:
                return self._sum(term, depth)
            case ast.Call(func=ast.Name(id=name), args=arguments, keywords=[]):
                value = self._function(name, len(arguments))(*map(read, arguments))
            case ast.Call():
                raise self._refusal(f"cannot have {self._shown(node)}; write each product with *")
            case _:
                raise self._refusal(f"cannot have {self._shown(node)}")
        self._require_sane(value, node)
        return value

    def _sum(self, term: ast.expr, depth: int) -> Expr:
        inner = Reader(f"a sum in {self._what}", self._symbols | _OF_A_STEP)
        inner._source = self._source
        summand = inner._expression(term, depth + 1)
        if any(x.has(sym.j) for x in inner.domain):
            raise inner._refusal(f"has {self._shown(term)}, which may have no value at some step")
        self.domain += inner.domain
        return sympy.Sum(summand, (sym.j, 1, sym.T))

    def _number(self, node: ast.Constant) -> Expr:
        try:
            number = Decimal(self._source[node.col_offset : node.end_col_offset])
        except InvalidOperation as error:
            raise self._refusal(f"cannot have {self._shown(node)}") from error
        if abs(number.adjusted()) > _LARGEST_DIGITS:
            raise self._refusal(f"has a number beyond 1e{_LARGEST_DIGITS} or its inverse")
        return Rational(*number.as_integer_ratio())

    def _function(self, name: str, arguments: int) -> Callable[..., Expr]:
        if name in self._symbols:
            raise self._refusal(f"has {name}(...); write the product as {name}*(...)")
        if name not in self._functions:
            raise self._unknown(name)
        several = name in ("min", "max")
        if arguments < 2 if several else arguments != 1:
            wanted = "two or more arguments" if several else "one argument"
            raise self._refusal(f"has {name} with {arguments}, but it takes {wanted}")
        return self._functions[name]

    def _power(self, base: Expr, power: Expr) -> Expr:
        if base is not sympy.E:
            self._require_modest(power)
        if power.has(sympy.log) or base.has(sympy.log):  # sympy makes exp(k log(x)) into x^k
            for exponent in (power, *(x.exp for x in base.atoms(sympy.exp))):
                self._require_modest(exponent)
        if not power.is_nonnegative:
            self._needs(sympy.Gt if base.is_nonnegative else sympy.Ne, base)
        if not (power.is_integer or base.is_nonnegative):
            self._needs(sympy.Ge, base)
        return base**power

    def _log(self, value: Expr) -> Expr:
        self._needs(sympy.Gt, value)
        return sympy.log(value)

    def _discounted(self, rate: Expr) -> Expr:
        self._needs(sympy.Ge, 1 - rate)  # sympy takes the sum to be nonnegative
        return sym.discounted_risk_sum(rate)

    def _needs(self, relation: Any, value: Expr) -> None:
        if not value.is_positive:
            self.domain.append(relation(value, 0, evaluate=False))

    def _require_modest(self, power: Expr) -> None:
        """Checked before sympy sees the power, since it would work out 9^9^9 in full."""
        largest = LARGEST_POWER if power.is_Rational else _LARGEST_IN_POWER
        if any(abs(x) > largest or x.q > _LARGEST_IN_POWER for x in power.atoms(Rational)):
            raise self._refusal(
                f"has an absurd power; an exponent's numbers can be at most {largest}, "
                f"with denominators of at most {_LARGEST_IN_POWER}"
            )

    def _require_sane(self, value: Expr, node: ast.expr) -> None:
        parts = sympy.preorder_traversal(value)
        for part in parts:
            if isinstance(part, sympy.Sum | sympy.Indexed):  # checked as it was read
                parts.skip()
                continue
            if not (isinstance(part, _KINDS) or part.func == sym.discounted_risk_sum):
                raise self._refusal(f"has {self._shown(node)}, which has no real value")
            if part.is_Rational and max(abs(part.p), part.q) > 10**_LARGEST_DIGITS:
                raise self._refusal(f"has a number of more than {_LARGEST_DIGITS} digits")
            if part.is_Pow:
                self._require_modest(part.exp)
        if not (value.free_symbols or value.has(sym.discounted_risk_sum)):
            with np.errstate(all="ignore"):
                if not math.isfinite(formula(value, FLOAT)({})):
                    raise self._refusal(f"has {self._shown(node)}, which is no finite number")

    def _unknown(self, name: str) -> InputError:
        known = [*self._symbols, *self._functions]
        same = [f"; did you mean {x}?" for x in known if x.lower() == name.lower()]
        hint = "".join(same) or suggestion(name, known) or f"; it knows {', '.join(known)}"
        if name in self._functions:
            hint = f"; write {name}(...)"
        if name == "E":
            hint = "; each quantity is an expectation already, and Euler's number is e"
        if name == "O" and "C" in self._symbols:
            hint = "; write O(x) as C*x, with the free constant C"
        if self._sums and name in ("eta_t", "risk_t", "sum"):
            hint = "; a sum over the steps is written as sum(eta_t^2*risk_t)"
        return self._refusal(f"has the unknown name {name!r:.40}{hint}")

    def _shown(self, node: ast.expr) -> str:
        return f"{self._source[node.col_offset : node.end_col_offset]!r:.60}"

    def _refusal(self, reason: str) -> InputError:
        return InputError(f"{self._what} {reason}")
