"""The order of the report."""

from collections.abc import Iterator

from boundkit.checks.verify.results import VerifiedStatement, VerifyResults
from boundkit.report.document import (
    Block,
    Bullets,
    Details,
    Document,
    Heading,
    Note,
    Paragraph,
)
from boundkit.report.statements import (
    EVIDENCE,
    by_method,
    formula_blocks,
)
from boundkit.report.table import Table
from boundkit.report.text import Badge, Link, Strong, plain
from boundkit.report.verify import findings, sections, studies
from boundkit.report.verify.index import Index
from boundkit.report.verify.plots import Plots
from boundkit.terms import Verdict

_COLUMNS = (
    "A trusted fact is a step of the proof that the checker does not work out. The ratio is the "
    "largest left side over right side found."
)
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
        *sections.statements(index, plots),
        *studies.mutations(index),
        *studies.exponents(results),
        *studies.stopping(results),
    ]
    return Document(blocks, title=results.title, appendix=list(sections.appendix(index)))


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
    for part, own in index.reviewed:
        yield from findings.verdict_table(f"{part.title}. {_COLUMNS}", own, index)
    yield from findings.errata(reviewed, index)
    for x in reviewed:
        for found in index.counterexamples(x.id)[:1]:
            yield Heading(("Counterexample to ", index.link(x.id, x.source)), anchor=f"c-{x.id}")
            yield from formula_blocks(x, index.symbols(x))
            yield from sections.counterexample(found, index, plots)
    others: dict[str, list[VerifiedStatement]] = {}
    for part, own in index.parts:
        if not index.is_reviewed(part):
            title = "Known results, restated" if part.origin == "restated" else part.title
            others.setdefault(title, []).extend(own)
    if others:
        yield Heading("Other verdicts", anchor="other-verdicts", new_page=bool(reviewed))
        yield Paragraph(f"On this project's own statements, and those that it restates. {_COLUMNS}")
    for title, own in others.items():
        yield from findings.verdict_table(f"{title}.", own, index)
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
