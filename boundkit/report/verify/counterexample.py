"""A counterexample of `boundkit verify`: to read, to see along its run, and to paste."""

from typing import Any

from boundkit.checks.exact.record import exact_number
from boundkit.checks.results import jsonable, parse
from boundkit.checks.search.results import Answer
from boundkit.checks.verify.results import Counterexample
from boundkit.report import formats
from boundkit.report.document import (
    Beside,
    Block,
    Details,
    Document,
    Figure,
    Listing,
    Note,
    Paragraph,
)
from boundkit.report.problem import problem_parts
from boundkit.report.table import Table
from boundkit.report.text import Math, Span, Text, joined, number
from boundkit.report.typography import prose
from boundkit.report.verify.findings import ratio_text

_LONGEST, _DIGITS = 12, 6  # a number of more characters is rounded to so many digits


def counterexample_blocks(found: Counterexample, name: str, figure: Figure) -> list[Block]:
    answer, problem = _readable(found.answer), found.answer.problem
    if not problem:
        return []
    statement, parts = answer.statement, problem_parts(answer)
    ratio = f", a ratio of {ratio_text(answer.share)}" if answer.share else ""
    sides = (
        f"On this problem the left side is {problem.left} and the right side is "
        f"{problem.right}{ratio}. So it fails for {answer.problem_class}."
    )
    if answer.problem != problem:
        parts.append([f"Long fractions are rounded to {_DIGITS} digits. results.json is exact."])
    needs: list[Span] = [
        *statement.assumptions,
        *map(Math, statement.conditions, statement.conditions_text or ()),
    ]
    claim: list[Text] = [
        (f"{name}: ", Math(statement.formula, statement.text)),
        *(("where ", x) for x in map(Math, statement.where, statement.where_text or ())),
        ("given ", *joined(needs, "; "), f". That is false. {sides}"),
    ]
    whole = Document([claim, *parts])
    copies = [
        Details(f"To paste into a review: {title}", [Listing(formats.write(whole, kind))], False)
        for title, kind in (("plain text", "text"), ("LaTeX, with booktabs and array", "latex"))
    ]
    lines = [x if isinstance(x, Table) else _paragraph(x) for x in parts if x]
    return [Note("False", prose(sides)), Beside([*lines, figure]), *copies]


def _paragraph(lines: list[Text]) -> Paragraph:
    spans = [x for line in lines for x in (" ", *(line if isinstance(line, tuple) else (line,)))]
    return Paragraph(tuple(y for x in spans[1:] for y in (prose(x) if isinstance(x, str) else [x])))


def _readable(answer: Answer) -> Answer:
    """Without the advice on `check`'s flags, and without fractions that nobody can read."""

    def rounded(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rounded(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(rounded, value))
        if isinstance(value, str) and len(value) > _LONGEST:
            return number(float(exact_number(value)), _DIGITS)
        return value

    content = jsonable(answer)
    if problem := content["problem"]:
        problem |= {key: rounded(problem[key]) for key in ("chances", "losses", "start")}
    return parse(Answer, content | {"pointwise": answer.pointwise or None}, keep_unknown=True)
