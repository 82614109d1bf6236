"""One statement's part of a report: formula, assumptions, erratum and evidence."""

import json
from collections.abc import Iterable, Mapping, Sequence

from boundkit.checks.results import Finding, ProofLine, StatementRecord
from boundkit.report.document import (
    Beside,
    Block,
    Details,
    Figure,
    Formula,
    Heading,
    Listing,
    Note,
    Paragraph,
    VerdictLine,
)
from boundkit.report.table import Table
from boundkit.report.text import Badge, Code, Link, Math, Span, Strong, Text, joined
from boundkit.terms import Verdict

# Strongest first.
EVIDENCE = {
    "certificate": "each algebraic step of the proof is checked in exact arithmetic, "
    "for all parameter values",
    "derivation": "a rate or a step of the paper is derived again, to see whether it follows",
    "enumeration": "a step from probability is checked by summing over every sample "
    "of small problems",
    "exact": "both sides are computed with no sampling, on problems chosen to be near the worst",
    "search": "the violation is maximised over problems and parameters",
    "pepit": "the bound is compared with the worst case that PEPit finds",
    "property": "generated inputs are tried against the inequality",
    "sampled": "the algorithm is run many times, and a confidence limit is compared with the bound",
    "experiment": "measured on a data set",
}
_EDITIONS = {
    "printed": "as printed",
    "weakened": "weaker than printed",
    "repaired": "repaired",
    "sharp": "this project's own",
    "restated": "restated by this project",
    "claim": "a user's claim",
}
_UNFOLDED = 2  # checks of one kind


def anchor(statement_id: str) -> str:
    return f"s-{statement_id}"


def statement_blocks(
    statement: StatementRecord,
    checks: Sequence[Finding],
    figures: Sequence[Figure] = (),
    origin: str = "",
) -> list[Block]:
    """The section on `statement`; of `checks`, it takes those that are about it."""
    edition = origin or _EDITIONS.get(statement.edition, statement.edition)
    source = statement.source + (", repaired" if statement.edition == "repaired" else "")
    heading = (source, ": ", statement.title, " ", Badge(statement.verdict))
    blocks: list[Block] = [
        Heading(heading, 3, anchor(statement.id)),
        Paragraph((Code(statement.id), " · ", edition), aside=True),
        Formula(statement.formula, statement.text),
    ]
    if statement.where:
        blocks += [Paragraph("where"), *map(Formula, statement.where)]
    needs: list[Span] = [*statement.assumptions, *map(Math, statement.conditions)]
    if needs:
        blocks.append(Paragraph((Strong("Needs"), " ", *joined(needs, "; "), ".")))
    if statement.note:
        blocks.append(Note("Note", statement.note))
    if statement.erratum:
        blocks.append(Note("Erratum", statement.erratum))
    groups = by_method(about(statement.id, checks)).items()
    evidence = [block for method, group in groups for block in _evidence(method, group)]
    return [*blocks, Beside([*evidence, *figures])] if figures else blocks + evidence


def link(statement_id: str, statements: Sequence[StatementRecord]) -> Span:
    """The statement's name, as a link if the report has a section on it."""
    for statement in statements:
        if statement.id == statement_id:
            return Link(name(statement, statements), anchor(statement_id))
    return statement_id


def name(statement: StatementRecord, statements: Sequence[StatementRecord]) -> str:
    """Its source, and where others share that, what tells it from them."""
    alike = [other for other in statements if other.source == statement.source]
    if len(alike) == 1 or not statement.source:
        return statement.source or statement.id
    if sum(other.edition == statement.edition for other in alike) == 1:
        return f"{statement.source}, {_EDITIONS.get(statement.edition, statement.edition)}"
    return f"{statement.source}, {statement.id}"


def about(statement_id: str, checks: Iterable[Finding]) -> list[Finding]:
    return [check for check in checks if check.statement == statement_id]


def by_method(checks: Sequence[Finding]) -> dict[str, list[Finding]]:
    methods = dict.fromkeys([*EVIDENCE, *(check.method for check in checks)])
    groups = {method: [c for c in checks if c.method == method] for method in methods}
    return {method: group for method, group in groups.items() if group}


def _evidence(method: str, checks: list[Finding]) -> list[Block]:
    """Of many checks, those that decide: a refutation, or else the closest approach."""
    weight = {Verdict.REFUTED: 2, Verdict.NOT_APPLICABLE: 0}
    ranked = sorted(checks, key=lambda c: (-weight.get(c.verdict, 1), -(c.share or 0)))
    shown = checks if len(checks) <= _UNFOLDED else ranked[:1]
    blocks: list[Block] = []
    for check in shown:
        blocks.append(VerdictLine(check.verdict, check.summary, method))
        if check.steps:
            blocks.append(_steps(check.steps))
        if check.witness:
            blocks.append(Details("The witness", [Listing(settings(check.witness))]))
    if len(shown) < len(checks):
        rows: list[list[Text]] = [[Badge(check.verdict), check.summary] for check in ranked]
        verdicts = [check.verdict for check in ranked]
        tally = ", ".join(
            f"{verdict} {verdicts.count(verdict)}" for verdict in dict.fromkeys(verdicts)
        )
        summary = f"All {len(checks)} {method} checks ({tally})"
        blocks.append(Details(summary, [Table(["Verdict", "Finding"], rows)]))
    return blocks


def _kind(step: ProofLine) -> Text:
    return (f"{step.kind}: ", Code(step.formula)) if step.formula else step.kind


def _steps(steps: Sequence[ProofLine]) -> Details:
    fault = Badge(Verdict.REFUTED, "does not follow")
    rows = [
        [str(place), step.name, _kind(step), "yes" if step.follows else fault]
        for place, step in enumerate(steps, 1)
    ]
    return Details("The proof, line by line", [Table(["", "Step", "Kind", "Follows"], rows)])


def settings(values: Mapping[str, object]) -> str:
    return "\n".join(f"{key} = {json.dumps(v, ensure_ascii=False)}" for key, v in values.items())
