"""Sentences that are stored in ASCII, with the signs that a reader expects."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache

from boundkit.report.formulas.latex import GREEK
from boundkit.report.text import Code, Math, Strong, Text, joined, spans
from boundkit.theory.symbols import LATEX, MEANING

SYMBOLS = {symbol.name: latex for symbol, latex in LATEX.items()}
OWN_SYMBOLS = ("risk_start", "risk_best", "radius")  # written in letters that the field lacks

_GREEK = {name.removeprefix("var"): letter for letter, name in GREEK.items()}
_SIGNS = _GREEK | {"<=": "≤", ">=": "≥", "==": "=", "sqrt(": "√(", "^2": "²"}
_SIGN = re.compile(rf"[<>=]=|\bsqrt\(|\b(?:{'|'.join(_GREEK)})(?![^\W_])|\^2(?!\d|\.\d)")
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "=": "=", "<": "<", ">": ">"}
_LETTER = "n|d|T|L|G"
_COMPOUND = "|".join(name for name in SYMBOLS if "_" in name)  # which cannot be a word
_NUMBER = r"-?\d+(?:\.\d+)?"
_FORMULA = re.compile(
    rf"""(?<![\w.'])(?:
        `(?P<code>[^`]+)`
      | (?P<name>{_LETTER}|{_COMPOUND}|sigma|eta|delta|radius)
        [ ](?P<relation>{"|".join(_RELATIONS)})
        [ ](?P<value>{_NUMBER}(?:e[-+]?\d+)?)(?![\w/·^]|\.\d)
      | (?P<compound>{_COMPOUND})\b
      | (?P<base>[A-Za-z]|{"|".join(GREEK.values())})_(?P<index>[A-Za-z0-9]\b|\{{-?[a-z]\}})
      | (?P<raised>[A-Za-z])\^(?!2(?!\d|\.\d))(?P<exponent>{_NUMBER})
      | sqrt\((?P<root>[A-Za-z])\)
      | (?P<power>{_NUMBER}e[-+]?\d+)\b
      | (?P<letter>{_LETTER})(?![\w'])
    )""",
    re.VERBOSE,
)


def prose(text: Text, *, letters: bool = False) -> Text:
    """With Greek letters, relations, roots, subscripts, powers of ten and values of symbols.

    With `letters`, an n or a T on its own is typeset too, as in a paper.
    """
    match text:
        case str():
            return _sentence(text, letters)
        case tuple():
            return tuple(prose(span, letters=letters) for span in spans(text))
        case Strong():
            return Strong(prose(text.text, letters=letters))
    return text


@lru_cache(maxsize=4096)  # proofs share most of their lines
def _sentence(words: str, letters: bool) -> Text:
    end, parts, words = 0, list[Text](), _products(words)
    for found in _FORMULA.finditer(words):
        if letters or not found["letter"]:
            formula = (
                Code(found["code"]) if found["code"] else Math(_latex(found), _signed(found[0]))
            )
            parts += [_signed(words[end : found.start()]), formula]
            end = found.end()
    return (*parts, _signed(words[end:]))


def _latex(found: re.Match[str]) -> str:
    if found["name"]:
        relation = _RELATIONS[found["relation"]]
        return f"{SYMBOLS[found['name']]} {relation} {powers_of_ten(found['value'])}"
    if found["base"]:
        return found[0] if len(found["base"]) == 1 else f"\\{found[0]}"
    if found["raised"]:
        return f"{found['raised']}^{{{found['exponent']}}}"
    if found["root"]:
        return rf"\sqrt{{{found['root']}}}"
    return powers_of_ten(found[0]) if found["power"] else SYMBOLS[found[0]]


def powers_of_ten(latex: str) -> str:
    """With each number like 2e-05 written out."""
    written = re.sub(r"(?<=\d)e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", latex)
    return re.sub(r"(?<![\d.])1\{\\times\}", "", written)


def key(names: Iterable[str]) -> Text:
    """What these symbols of the toolkit mean."""
    return meanings((SYMBOLS[name], MEANING[name]) for name in names)


def bounds_on(names: Collection[str]) -> Text:
    """A sentence on each of OWN_SYMBOLS that is named, where it is given as an upper bound."""
    used = [(SYMBOLS[x], MEANING[x].partition(",")[0]) for x in OWN_SYMBOLS if x in names]
    return joined(((Math(latex), f" bounds the {what}.") for latex, what in used), " ")


def meanings(symbols: Iterable[tuple[str, str]]) -> Text:
    """A line from the LaTeX and the meaning of each symbol."""
    entries = [(Math(latex), ": ", prose(meaning)) for latex, meaning in symbols]
    return (joined(entries, "; "), ".") if entries else ""


@lru_cache(maxsize=4096)
def algebra(text: str) -> str:
    """A line of a proof, where it is not typeset."""
    text = _signed(_products(text))
    text = re.sub(r"<([^ <>,][^<>,]*), \1>(?!²|\^)", r"‖\1‖²", text)
    text = re.sub(r"<([^ <>,][^<>,]*), ([^<>,]+)>", r"⟨\1, \2⟩", text)
    return text.replace(" - ", " − ")


def _products(text: str) -> str:
    return re.sub(r"(?<=[\w)>\]])\*(?=[\w(<\[])", "·", text)  # but not the star of w*


def _signed(text: str) -> str:
    return _SIGN.sub(lambda found: _SIGNS[found[0]], text)
