"""The report of `boundkit check`. That of `verify` shows its counterexamples in the same way."""

import re
from typing import Any

from boundkit.checks.exact.record import exact_number
from boundkit.checks.results import jsonable, parse
from boundkit.checks.search.growth import power_text
from boundkit.checks.search.results import Answer, CheckResults, EvaluatedProblem, Growth
from boundkit.report import formats, proofs
from boundkit.report.check import answer as wording
from boundkit.report.check.problem import Parts, problem_parts
from boundkit.report.document import (
    Beside,
    Block,
    Details,
    Document,
    Figure,
    Heading,
    Listing,
    Panel,
    Paragraph,
    Series,
    VerdictLine,
)
from boundkit.report.statements import statement_blocks
from boundkit.report.table import Table
from boundkit.report.text import Code, Math, Text, joined, number
from boundkit.report.typography import OWN_SYMBOLS, key, prose
from boundkit.report.words import ratio
from boundkit.terms import Verdict
from boundkit.theory.symbols import BY_NAME, GIVEN, path_risk

_LONGEST, _DIGITS = 12, 6  # a number of more characters is rounded to so many digits
_PATH_RISK = (Math("F_j", "F[j]"), " is the expected training risk before step j.")
_COPIES = {"text": "plain text", "latex": "LaTeX, with amsmath, array and booktabs"}


def compose(results: CheckResults) -> Document:
    answer = results.answer
    blocks: list[Block] = [
        VerdictLine(answer.verdict, prose(summary(answer)), answer.method),
        Heading("The claim"),
        *statement_blocks(answer.record, symbols=key(_symbols(answer))),
        Paragraph(prose(f"The verdict is for {wording.algorithms(answer)}.")),
    ]
    if proof := wording.proof(answer):
        blocks += [Heading("The proof"), *_typeset([[*proof, *_on_trust(answer)]])]
    if growth := answer.growth:
        family = [*_typeset(wording.family(growth)), growth_figure(growth)]
        blocks += [Heading("The family"), Beside(family)]
    if wording.shows_problem(answer):
        blocks += [Heading("The problem"), *problem_blocks(answer)]
        blocks += _typeset([wording.weaker_claim(answer)])
    if answer.verdict is Verdict.REFUTED:
        blocks += to_paste(answer, answer.statement.source)
    if search := wording.search(answer):
        blocks += [Heading("The search"), *_typeset([[line] for line in search])]
    appendix: list[Block] = []
    if answer.proof and (lines := answer.proof.steps):
        appendix = [*proofs.introduction(lines), proofs.folded(lines, Code)]
    return Document(blocks, title=results.title, appendix=appendix)


def growth_figure(growth: Growth) -> Figure:
    sizes, ratios = [x.size for x in growth.members], [x.ratio for x in growth.members]
    line = [ratios[-1] * (x / sizes[-1]) ** growth.exponent for x in sizes]
    series = [
        Series("certified ratio", sizes, ratios, style="points"),
        Series(f"∝ {power_text(growth.variable, growth.exponent)}", sizes, line, style="dashed"),
    ]
    panel = Panel(growth.variable, "C must exceed", series, x_scale="log", y_scale="log")
    return Figure("growth", [panel], "Each point is confirmed in ball arithmetic.", columns=1)


def summary(answer: Answer) -> str:
    """With the ratio of the two sides, if one problem refutes a claim with no free constant."""
    free = answer.constant or answer.growth
    if answer.verdict is not Verdict.REFUTED or free or not answer.share:
        return answer.summary
    return f"{answer.summary.removesuffix('.')}, a ratio of {ratio(answer.share)}."


def problem_blocks(answer: Answer) -> list[Block]:
    return [*_typeset(_rounded_problem(answer)), Paragraph(key(_own_symbols(answer)), aside=True)]


def to_paste(answer: Answer, name: str) -> list[Block]:
    """A refutation that stands on its own, folded, in each format that a review may want."""
    family = wording.family(answer.growth) if answer.growth else []
    parts: Parts = [
        wording.claim(answer, name),
        [summary(answer)],
        *family,
        *_rounded_problem(answer),
    ]
    parts.append([_PATH_RISK] if f"{path_risk}[" in answer.statement.text else [])
    # Plain text calls each symbol by its name, where LaTeX has letters that need a key.
    symbols = key(dict.fromkeys([*_symbols(answer), *_own_symbols(answer)]))
    whole = Document(parts, paper=[*parts, [symbols]])
    return [
        Details(f"To paste into a review: {title}", [Listing(formats.write(whole, kind))], False)
        for kind, title in _COPIES.items()
    ]


def _symbols(answer: Answer) -> list[str]:
    """Those in the claim that mean the same everywhere."""
    names = re.findall(r"\w+", answer.statement.text)
    return [name for name, symbol in BY_NAME.items() if name in names and symbol in GIVEN]


def _own_symbols(answer: Answer) -> list[str]:
    return [x for x in OWN_SYMBOLS if answer.problem and x in answer.problem.constants]


def _on_trust(answer: Answer) -> list[Text]:
    trusted = sum(map(proofs.on_trust, answer.proof.steps if answer.proof else ()))
    return [f"The appendix marks the {trusted} facts that are taken on trust."] * bool(trusted)


def _typeset(parts: Parts) -> list[Block]:
    """Lines that stand together make a paragraph."""
    return [x if isinstance(x, Table) else Paragraph(prose(joined(x, " "))) for x in parts if x]


def _rounded_problem(answer: Answer) -> Parts:
    """Without fractions that nobody can read."""

    def rounded(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: rounded(item) for name, item in value.items()}
        if isinstance(value, list):
            return list(map(rounded, value))
        if isinstance(value, str) and len(value) > _LONGEST:
            return number(float(exact_number(value)), _DIGITS)
        return value

    if not answer.problem:
        return []
    exact = jsonable(answer.problem)
    short = exact | {name: rounded(exact[name]) for name in ("chances", "losses", "start")}
    problem = parse(EvaluatedProblem, short, keep_unknown=True)
    note: list[Text] = [f"Long fractions are rounded to {_DIGITS} digits. results.json is exact."]
    return [*problem_parts(answer, problem), note if short != exact else []]
