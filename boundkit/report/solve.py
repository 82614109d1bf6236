"""The wording and layout of `solve`, from its JSON form."""

from collections.abc import Sequence

from boundkit.report.document import Document
from boundkit.report.rate import (
    Answer,
    guarantee,
    in_words,
    meaning,
    preamble,
    swept_value,
    up,
    updates,
)
from boundkit.report.table import Table
from boundkit.report.text import Strong, Text


def solve_screen(answers: Sequence[Answer], swept: Sequence[str]) -> Document:
    first = answers[0]
    rows = [
        [swept_value(x, name) for name in swept]
        + [x["value"], x["bound"].get("T"), x["bound"].get("excess_risk"), x["reason"]]
        for x in answers
    ]
    table = Table(
        [*swept, f"least {first['for']}", "updates", "excess_risk", "reason"],
        [["" if cell is None else str(cell) for cell in row] for row in rows],
    )
    top = preamble(first, [first["for"], *swept])
    if swept:
        return Document([top, table], table)
    lines: list[Text] = [Strong(_result(first))]
    if first["trivial"] <= first["target"]:
        lines.append(f"With no training it is already at most {up(first['trivial'])}.")
    return Document([top, [*lines, *meaning(first)]], table)


def _result(answer: Answer) -> str:
    bound, target = in_words(answer["bound_name"]), f"{answer['target']:.15g}"
    if answer["value"] is None:
        return f"An excess risk of {target} is out of reach: {bound} {answer['reason']}."
    # A T past the recommended one can gain up to the tolerance, and so allow a smaller n.
    when = ", at its recommended T," * (answer["for"] == "n" and not answer["T"])
    return (
        f"{answer['for']} = {answer['value']} is the least for which {bound}{when} "
        f"guarantees {target}: "
        f"after {updates(answer['bound']['T'])} {guarantee(answer['bound'])}."
    )
