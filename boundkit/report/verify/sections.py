"""The section of each statement, with its links and evidence, and its proof in the appendix."""

from collections.abc import Iterator

from boundkit.checks.verify.results import Counterexample, Part, VerifiedStatement
from boundkit.report import proofs
from boundkit.report.check.report import problem_blocks, summary, to_paste
from boundkit.report.document import Beside, Block, Details, Heading, Note
from boundkit.report.statements import EDITIONS, evidence_blocks, statement_blocks
from boundkit.report.table import Table
from boundkit.report.text import Link, Math, Text, joined
from boundkit.report.typography import prose
from boundkit.report.verify.index import Index
from boundkit.report.verify.plots import Plots
from boundkit.report.words import counted


def statements(index: Index, plots: Plots) -> Iterator[Block]:
    results = index.results
    yield Heading("Statements")
    if results.notation and all(x.symbols is None for x in results.statements):
        rows = [(Math(x.latex), prose(x.meaning)) for x in results.notation]
        yield Details("What the symbols mean", [Table(["Symbol", "Meaning"], rows)])
    for part, own in index.parts:
        for x in own:
            yield from statement_blocks(x, _origin(x, part, index), index.symbols(x))
            yield from _evidence(x.id, index, plots)


def counterexample(found: Counterexample, index: Index, plots: Plots) -> list[Block]:
    """Both sides and their ratio, the problem beside its plot, and copies to paste."""
    return [
        Note("Refuted", prose(summary(found.answer))),
        Beside([*problem_blocks(found.answer), plots.counterexample(found)]),
        *to_paste(found.answer, index.name(found.statement)),
    ]


def appendix(index: Index) -> Iterator[Block]:
    """Only a reviewed paper's proofs are typeset: the rest would double the page's size."""
    ids = [x.id for _, own in index.parts for x in own]
    lines = {id: proof.steps or [] for id in ids if (proof := index.proof(id))}
    if lines:
        yield from proofs.introduction(line for own in lines.values() for line in own)
    for id, own in lines.items():
        yield Heading(("Proof of ", index.link(id)), 3, f"p-{id}")
        reviewed = index.is_reviewed(index.part_of[id])
        yield proofs.folded(own, index.link, index.trusted(id), typeset=reviewed)


def _origin(statement: VerifiedStatement, part: Part, index: Index) -> Text:
    """Whose it is, and the links to and from it."""
    id, edition = statement.id, EDITIONS.get(statement.edition, statement.edition)
    if part.origin == "user":
        edition = "from your paper" if statement.paper else "your claim"
        edition += f", about {' and '.join(statement.algorithms)}" if statement.algorithms else ""
    table = "verdicts" if index.is_reviewed(part) else "other-verdicts"
    line: list[Text] = [edition, Link("back to the verdicts", table)]
    if index.proof(id):
        trusted = index.trusted(id)
        facts = "" if trusted is None else f", with {counted(trusted, 'fact')} on trust"
        line.append(Link(f"the proof{facts}", f"p-{id}"))
    related = {
        "Repaired by": [statement.repair] if statement.repair else [],
        "Repairs": [x.id for x in index.statements.values() if x.repair == id],
        "Uses": index.uses[id],
        "Used by": [x for x in index.users(id) if index.part_of[x] is part],
    }
    line += [(f"{label} ", index.links(ids)) for label, ids in related.items() if ids]
    return joined(line, " · ")


def _evidence(id: str, index: Index, plots: Plots) -> Iterator[Block]:
    """A counterexample comes first, and takes the place of the plot of a sampled problem."""
    for place, found in enumerate(index.counterexamples(id)):
        blocks = counterexample(found, index, plots)
        yield from [Details("Another counterexample", blocks)] if place else blocks
    checks, figures = evidence_blocks(index.checks(id)), plots.measured(id)
    yield from [Beside([*checks, *figures])] if figures else checks
