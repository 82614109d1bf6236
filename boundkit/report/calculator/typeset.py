"""A table of the calculator for a paper: one float with its setting and conditions, in symbols."""

import re
from collections.abc import Sequence

from boundkit.report.table import Table
from boundkit.report.text import Math, Span, Text, joined, plain
from boundkit.theory.symbols import LATEX, MEANING

_SYMBOLS = {x.name: latex for x, latex in LATEX.items()} | {"delta": r"\delta"}
_RELATIONS = {"<=": r"\le", ">=": r"\ge", "=": "=", "<": "<", ">": ">"}
_EXPLAINED = ("risk_start", "risk_best", "radius")  # their symbols are not the field's own
_NAME = "n|d|T|L|G|sigma|eta|eta_max|delta|risk_start|risk_best"
_NUMBER = r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?"
# In a sentence "radius" is a word, unless it has a value.
_FORMULA = re.compile(
    rf"(?<![\w.'])(?:({_NAME}|radius) ({'|'.join(_RELATIONS)}) ({_NUMBER})(?![\w/*^]|\.\d)"
    rf"|(1 - )?({_NAME})(?![\w'])|sqrt\(T\))"
)


def for_paper(
    table: Table, caption: str, source: str, setting: Sequence[Text], notes: Sequence[Text]
) -> Table:
    """`source` is the line on a user's file, and stays as it is. Empty columns are left out."""
    kept = [i for i in range(len(table.headers)) if any(r[i] not in ("", "–") for r in table.rows)]
    heads = [plain(table.headers[i]) for i in kept]
    inputs = " ".join(plain(x).removeprefix("- ").rstrip(":") + "." for x in setting)
    used = [x for x in _EXPLAINED if x in heads or f"{x} = " in inputs]
    key = [(Math(_SYMBOLS[x]), f" bounds the {MEANING[x].partition(',')[0]}. ") for x in used]
    said: list[Text] = [*key, *((*_sentence(plain(x)), " ") for x in notes), source]
    return Table(
        [Math(_SYMBOLS[x], x[0]) if x in _EXPLAINED else _sentence(x) for x in heads],
        [[_cell(plain(row[i])) for i in kept] for row in table.rows],
        _sentence(f"{caption} {inputs}"),
        table.name,
        joined((y for x in said for y in (x if isinstance(x, tuple) else (x,))), ""),
        shrinks=True,
    )


def _cell(words: str) -> Text:
    if not re.fullmatch(rf"\*?{_NUMBER}", words):
        return _sentence(words)
    if "e" not in words and "*" not in words:
        return words
    return Math("{}^{*}" * words.startswith("*") + _number(words.lstrip("*")), words)


def _number(words: str) -> str:
    return re.sub(r"^1\{\\times\}", "", re.sub(r"e\+?(-?)0*(\d+)", r"{\\times}10^{\1\2}", words))


def _sentence(words: str) -> tuple[Span, ...]:
    spans: list[Span] = []
    end, words = 0, words.replace("(sigma/2)|w|^2", "(sigma/2)|w|²")
    for found in _FORMULA.finditer(words):
        name, relation, value, less, alone = found.groups("")
        latex = less + _SYMBOLS[alone] if alone else r"\sqrt{T}"
        if name:
            latex = f"{_SYMBOLS[name]} {_RELATIONS[relation]} {_number(value)}"
        spans += [words[end : found.start()], Math(latex, found[0])]
        end = found.end()
    spans.append(words[end:])
    return tuple(
        x.replace("<=", "≤").replace(">=", "≥") if isinstance(x, str) else x for x in spans
    )
