"""The order of the report, and the section of each statement."""

from collections.abc import Iterator

from boundkit.checks.verify.results import Part, VerifiedStatement, VerifyResults
from boundkit.report.document import (
    Beside,
    Block,
    Bullets,
    Details,
    Document,
    Formula,
    Heading,
    Note,
    Paragraph,
)
from boundkit.report.statements import (
    EDITIONS,
    EVIDENCE,
    by_method,
    evidence_blocks,
    statement_blocks,
)
from boundkit.report.table import Table
from boundkit.report.text import Badge, Link, Math, Span, Strong, plain
from boundkit.report.typography import prose
from boundkit.report.verify import findings, studies
from boundkit.report.verify.counterexample import counterexample_blocks
from boundkit.report.verify.index import Index
from boundkit.report.verify.plots import Plots
from boundkit.report.verify.proofs import appendix, proof_anchor
from boundkit.terms import Verdict

_VERDICTS = {
    Verdict.PROVED: "a certificate covers every algebraic step; the facts that it takes "
    "on trust are counted, and marked in the appendix",
    Verdict.HOLDS: "it passed the checks that were tried, which is not a proof",
    Verdict.INCONCLUSIVE: "the evidence decides neither way; a statement of yours needs a proof "
    "for more",
    Verdict.NOT_APPLICABLE: "an assumption or a condition is not met",
    Verdict.REFUTED: "a counterexample was found; one decides, whatever else held",
}


def compose(results: VerifyResults) -> Document:
    index = Index(results)
    plots = Plots(index)
    blocks = [
        *(Note("This run failed", why) for why in results.failures),
        *(x for part in index.reviewed for x in findings.verdict_on(*part, index)),
        *_own_results(index),
        *_findings(index, plots),
        *_statements(index, plots),
        *studies.mutations(index),
        *studies.exponents(results),
        *studies.stopping(results),
    ]
    return Document(blocks, title=results.title, appendix=list(appendix(index)))


def overview(results: VerifyResults) -> str:
    """The verdicts, for a terminal."""
    rows, mutants, index = [], results.mutants, Index(results)
    for statement in results.statements:
        kinds, ratio = findings.evidence(statement, index)
        rows.append([statement.id, statement.verdict, kinds, ratio])
    lines = [Table(["statement", "verdict", "evidence", "largest ratio"], rows).text(), ""]
    if mutants:
        caught = sum(mutant.verdict == Verdict.REFUTED for mutant in mutants)
        lines.append(f"{caught} of {len(mutants)} mutants are refuted; the report lists the rest.")
    if any(x.verdict is Verdict.INCONCLUSIVE and x.method == "search" for x in results.checks):
        lines.append("A search that finds no counterexample is no proof.")
    passed = "Passed: nothing is refuted but what is known to be false as printed."
    return "\n".join(lines + ([plain(f"FAILED: {why}") for why in results.failures] or [passed]))


def _own_results(index: Index) -> Iterator[Block]:
    """This project's statements, and any paper's bounds at the settings that it showcases."""
    own = [x for part, statements in index.parts if part.origin == "own" for x in statements]
    rows = index.results.sharpness
    if own or rows:
        yield Heading("This project's own results" if own else "The new bounds")
    if own:
        proved = sum(x.verdict == Verdict.PROVED for x in own)
        count = Link(f"Proved: {proved} of {len(own)}", "other-verdicts")
        yield Paragraph((count, ". They are not peer reviewed, and neither are the errata."))
    for title in dict.fromkeys(row.of for row in rows):
        yield findings.bounds_table([row for row in rows if row.of == title])


def _findings(index: Index, plots: Plots) -> Iterator[Block]:
    reviewed = [x for _, own in index.reviewed for x in own]
    if reviewed:
        yield Heading("Verdicts", anchor="verdicts")
    for part in index.reviewed:
        yield from findings.verdict_table(*part, index)
    yield from findings.errata(reviewed, index)
    first = {x.statement: x for x in reversed(index.results.counterexamples)}
    for x in (x for x in reviewed if x.id in first):
        name = index.name(x.id)
        yield Heading(("Counterexample to ", index.link(x.id, x.source)), anchor=f"c-{x.id}")
        yield Formula(x.formula, x.text)
        yield from counterexample_blocks(first[x.id], name, plots.counterexample(first[x.id]))
    if others := [part for part in index.parts if part not in index.reviewed]:
        yield Heading("Other verdicts", anchor="other-verdicts", new_page=bool(reviewed))
        yield Paragraph("On this project's own statements, and on known results that it restates.")
        yield from (x for part in others for x in findings.verdict_table(*part, index))
    yield _key(index.results)


def _key(results: VerifyResults) -> Details:
    used = by_method(results.checks)
    rate = f"Sampled checks have an error rate of {results.error_rate:g} over the study."
    key: list[Block] = [
        Bullets([(Badge(verdict), " ", meaning, ".") for verdict, meaning in _VERDICTS.items()]),
        Paragraph("The kinds of evidence:"),
        Bullets([(Strong(kind), ": ", EVIDENCE[kind], ".") for kind in EVIDENCE if kind in used]),
        *[Paragraph(rate)] * ("sampled" in used),
    ]
    return Details("What the verdicts and the kinds of evidence mean", key)


def _statements(index: Index, plots: Plots) -> Iterator[Block]:
    results = index.results
    yield Heading("Statements")
    if results.notation and all(x.symbols is None for x in results.statements):
        rows = [(Math(x.latex), prose(x.meaning)) for x in results.notation]
        yield Details("What the symbols mean", [Table(["Symbol", "Meaning"], rows)])
    for part, statements in index.parts:
        for x in statements:
            yield from statement_blocks(x, _origin(x, part, index))
            yield from _symbols(x, results)
            yield from _evidence(x, index, plots)


def _origin(statement: VerifiedStatement, part: Part, index: Index) -> tuple[Span, ...]:
    """Whose it is, and the links to and from it."""
    id, edition = statement.id, EDITIONS.get(statement.edition, statement.edition)
    if part.origin == "user":
        edition = "from your paper" if statement.paper else "your claim"
        edition += f", about {' and '.join(statement.algorithms)}" if statement.algorithms else ""
    table = "verdicts" if part.origin in ("source", "user") else "other-verdicts"
    line: list[Span] = [edition, " · ", Link("back to the verdicts", table)]
    if index.proof(id):
        trusted = index.trusted(id)
        facts = "" if trusted is None else f", with {trusted} fact{'s' * (trusted != 1)} on trust"
        line += [" · ", Link(f"the proof{facts}", proof_anchor(id))]
    related = {
        "Repaired by": [statement.repair] if statement.repair else [],
        "Repairs": [x.id for x in index.statements.values() if x.repair == id],
        "Uses": index.uses[id],
        "Used by": [x for x in index.users(id) if index.part_of[x] is part],
    }
    for label, ids in related.items():
        line += [f" · {label} ", *index.links(ids)] if ids else []
    return tuple(line)


def _symbols(statement: VerifiedStatement, results: VerifyResults) -> Iterator[Block]:
    own = [x for x in results.notation if x.latex in (statement.symbols or ())]
    if spans := [y for x in own for y in ("; ", Math(x.latex), ": ", *prose(x.meaning))]:
        yield Paragraph((*spans[1:], "."), aside=True)


def _evidence(statement: VerifiedStatement, index: Index, plots: Plots) -> Iterator[Block]:
    """A counterexample comes first, and takes the place of the plot of a sampled problem."""
    results, checks = index.results, evidence_blocks(index.checks(statement.id))
    found = [x for x in results.counterexamples if x.statement == statement.id]
    for x in found:
        yield from counterexample_blocks(x, index.name(statement.id), plots.counterexample(x))
    curves = [x for x in results.curves if statement.id in x.statements and not found]
    yield from [Beside([*checks, *map(plots.measured, curves)])] if curves else checks
