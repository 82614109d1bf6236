"""One statement's part of a report: formula, assumptions, erratum and evidence."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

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

Record = Mapping[str, Any]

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
_EDITIONS = {"repaired": "repaired", "sharp": "this project's own", "claim": "a user's claim"}
_UNFOLDED = 2  # checks of one kind


def anchor(statement_id: str) -> str:
    return f"s-{statement_id}"


def statement_blocks(
    statement: Record, checks: Sequence[Record], figures: Sequence[Figure] = ()
) -> list[Block]:
    """The section on `statement`; of `checks`, it takes those that are about it."""
    edition = _EDITIONS.get(statement["edition"], "as printed")
    source = statement["source"] + (", repaired" if statement["edition"] == "repaired" else "")
    heading = (source, ": ", statement["title"], " ", Badge(statement["verdict"]))
    blocks: list[Block] = [
        Heading(heading, 3, anchor(statement["id"])),
        Paragraph((Code(statement["id"]), " · ", edition), aside=True),
        Formula(statement["formula"], statement["text"]),
    ]
    if statement["where"]:
        blocks += [Paragraph("where"), *map(Formula, statement["where"])]
    needs = [*statement["assumptions"], *map(Math, statement["conditions"])]
    if needs:
        blocks.append(Paragraph((Strong("Needs"), " ", *joined(needs, "; "), ".")))
    if statement["erratum"]:
        blocks.append(Note("Erratum", statement["erratum"]))
    groups = by_method(about(statement["id"], checks)).items()
    evidence = [block for method, group in groups for block in _evidence(method, group)]
    return [*blocks, Beside([*evidence, *figures])] if figures else blocks + evidence


def link(statement_id: str, statements: Iterable[Record]) -> Span:
    """The statement's name, as a link if the report has a section on it."""
    for statement in statements:
        if statement["id"] == statement_id:
            return Link(name(statement, statements), anchor(statement_id))
    return statement_id


def name(statement: Record, statements: Iterable[Record]) -> str:
    """Its source, and where others share that, what tells it from them."""
    twins = [other for other in statements if other["source"] == statement["source"]]
    if len(twins) == 1:
        return str(statement["source"])
    if sum(other["edition"] == statement["edition"] for other in twins) == 1:
        return f"{statement['source']}, {_EDITIONS.get(statement['edition'], 'as printed')}"
    tail = statement["id"].partition(".")[2].replace(".", " ").replace("_", " ")
    return f"{statement['source']}, {tail}" if tail else str(statement["id"])


def about(statement_id: str, checks: Iterable[Record]) -> list[Record]:
    return [check for check in checks if check["statement"] == statement_id]


def by_method(checks: Sequence[Record]) -> dict[str, list[Record]]:
    methods = dict.fromkeys([*EVIDENCE, *(check["method"] for check in checks)])
    groups = {method: [c for c in checks if c["method"] == method] for method in methods}
    return {method: group for method, group in groups.items() if group}


def _evidence(method: str, checks: list[Record]) -> list[Block]:
    """Of many checks, those that decide: a refutation, or else the closest approach."""
    weight = {Verdict.REFUTED: 2, Verdict.NOT_APPLICABLE: 0}
    ranked = sorted(checks, key=lambda c: (-weight.get(c["verdict"], 1), -(c.get("share") or 0)))
    shown = checks if len(checks) <= _UNFOLDED else ranked[:1]
    blocks: list[Block] = []
    for check in shown:
        blocks.append(VerdictLine(check["verdict"], check["summary"], method))
        if check.get("steps"):
            blocks.append(_steps(check["steps"]))
        if check.get("witness"):
            blocks.append(Details("The witness", [Listing(settings(check["witness"]))]))
    if len(shown) < len(checks):
        rows: list[list[Text]] = [[Badge(check["verdict"]), check["summary"]] for check in ranked]
        verdicts = [check["verdict"] for check in ranked]
        tally = ", ".join(
            f"{verdict} {verdicts.count(verdict)}" for verdict in dict.fromkeys(verdicts)
        )
        summary = f"All {len(checks)} {method} checks ({tally})"
        blocks.append(Details(summary, [Table(["Verdict", "Finding"], rows)]))
    return blocks


def _steps(steps: Sequence[Record]) -> Details:
    fault = Badge(Verdict.REFUTED, "does not follow")
    rows = [
        [str(place), step["name"], step["kind"], "yes" if step["follows"] else fault]
        for place, step in enumerate(steps, 1)
    ]
    return Details("The proof, line by line", [Table(["", "Step", "Kind", "Follows"], rows)])


def settings(values: Record) -> str:
    return "\n".join(f"{key} = {json.dumps(v, ensure_ascii=False)}" for key, v in values.items())
