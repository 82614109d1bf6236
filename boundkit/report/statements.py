"""One statement's part of a report: formula, assumptions, symbols, erratum and evidence."""

import json
from collections.abc import Iterator, Mapping, Sequence

from boundkit.checks.results import Finding, StatementRecord
from boundkit.report.document import (
    Block,
    Details,
    Formula,
    Heading,
    Listing,
    Note,
    Paragraph,
    VerdictLine,
)
from boundkit.report.table import Table
from boundkit.report.text import Badge, Code, Math, Strong, Text, joined
from boundkit.report.typography import prose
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
EDITIONS = {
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
    statement: StatementRecord, origin: Text = "", symbols: Text = ""
) -> list[Block]:
    """What the statement says. `origin` replaces the words for its edition."""
    origin = origin or EDITIONS.get(statement.edition, statement.edition)
    source = statement.source + (", repaired" if statement.edition == "repaired" else "")
    heading = (source, ": ", prose(statement.title), " ", Badge(statement.verdict))
    blocks: list[Block] = [
        Heading(heading, 3, anchor(statement.id)),
        Paragraph((Code(statement.id), " · ", origin), aside=True),
        *formula_blocks(statement, symbols),
    ]
    needs: list[Text] = [*statement.assumptions, *map(Math, statement.conditions)]
    if needs:
        blocks.append(Paragraph((Strong("Needs"), " ", joined(needs, "; "), ".")))
    notes = (("Note", statement.note), ("Erratum", statement.erratum))
    return blocks + [Note(label, prose(text)) for label, text in notes if text]


def formula_blocks(statement: StatementRecord, symbols: Text) -> Iterator[Block]:
    """The formula, its definitions, and what its symbols mean."""
    yield Formula(statement.formula, statement.text)
    if statement.where:
        yield Paragraph("where")
        yield from map(Formula, statement.where)
    if symbols:
        yield Paragraph(symbols, aside=True)


def by_method(checks: Sequence[Finding]) -> dict[str, list[Finding]]:
    methods = dict.fromkeys([*EVIDENCE, *(check.method for check in checks)])
    groups = {method: [c for c in checks if c.method == method] for method in methods}
    return {method: group for method, group in groups.items() if group}


def evidence_blocks(checks: Sequence[Finding]) -> list[Block]:
    """Refutations come first, and the strongest kind of evidence next."""
    groups = by_method(checks).items()
    ranked = sorted(groups, key=lambda x: all(y.verdict != Verdict.REFUTED for y in x[1]))
    return [block for method, group in ranked for block in _evidence(method, group)]


def _evidence(method: str, checks: list[Finding]) -> list[Block]:
    """Of many checks, those that decide: a refutation, or else the closest approach."""
    weight = {Verdict.REFUTED: 2, Verdict.NOT_APPLICABLE: 0}
    ranked = sorted(checks, key=lambda c: (-weight.get(c.verdict, 1), -(c.share or 0)))
    shown = checks if len(checks) <= _UNFOLDED else ranked[:1]
    blocks: list[Block] = []
    for check in shown:
        blocks.append(VerdictLine(check.verdict, prose(check.summary), method))
        if check.witness:
            listing = Listing(settings(check.witness))
            blocks.append(Details("The witness, exactly", [listing], printed=False))
    if len(shown) < len(checks):
        rows: list[list[Text]] = [[Badge(check.verdict), prose(check.summary)] for check in ranked]
        verdicts = [check.verdict for check in ranked]
        tally = ", ".join(
            f"{verdict} {verdicts.count(verdict)}" for verdict in dict.fromkeys(verdicts)
        )
        summary = f"All {len(checks)} {method} checks ({tally})"
        blocks.append(Details(summary, [Table(["Verdict", "Finding"], rows)]))
    return blocks


def settings(values: Mapping[str, object]) -> str:
    return "\n".join(f"{key} = {json.dumps(v, ensure_ascii=False)}" for key, v in values.items())
