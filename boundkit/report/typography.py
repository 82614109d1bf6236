"""Sentences and formulas that are stored in ASCII, with the signs that a reader expects."""

import re

from boundkit.report.formulas.latex import GREEK
from boundkit.report.text import Math, Span

_LETTERS = {name.removeprefix("var"): letter for letter, name in GREEK.items()}
_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "sqrt(": "√(", "^2": "²"}
_SIGN = re.compile(rf"[<>=]=|\bsqrt\(|\b(?:{'|'.join(_LETTERS)})(?![^\W_])|\^2(?!\d|\.\d)")
_SUBSCRIPTED = re.compile(r"\b([A-Za-z])_([A-Za-z0-9])\b")


def prose(text: str) -> tuple[Span, ...]:
    """With Greek letters, relations, roots, squares and subscripts."""
    first, *parts = _SUBSCRIPTED.split(_signed(text))
    spans: list[Span] = [first]
    for letter, index, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        spans += [Math(f"{letter}_{index}", f"{letter}_{index}"), rest]
    return tuple(spans)


def algebra(text: str) -> str:
    """A line of a proof. As MathML, the proofs would be most of a report's size."""
    text = _signed(text)
    text = re.sub(r"<([^ <>,][^<>,]*), \1>(?!²|\^)", r"‖\1‖²", text)
    text = re.sub(r"<([^ <>,][^<>,]*), ([^<>,]+)>", r"⟨\1, \2⟩", text)
    return re.sub(r"(?<![^\W\d])\[(\w+)\]", r"\1", text).replace(" - ", " − ")


def _signed(text: str) -> str:
    text = re.sub(r"(?<=[\w)>\]])\*(?=[\w(<\[])", "·", text)  # but not the star of w*
    return _SIGN.sub(lambda found: (_LETTERS | _SIGNS)[found[0]], text)
