"""The appendix of the report of `boundkit verify`: each proof, line by line."""

from collections.abc import Iterator

from boundkit.checks.results import ProofLine
from boundkit.report.document import Block, Bullets, Details, Heading, Paragraph
from boundkit.report.table import Table
from boundkit.report.text import Badge, Span, Strong, Text, joined
from boundkit.report.typography import algebra, prose
from boundkit.report.verify.index import Index, on_trust

_HOW_TO_READ = (
    "A line is checked exactly from the lines that it names, unless it is marked as on trust: a "
    "convention, an assumption or a lemma at named points, or an instance of a rule below. "
    "‖u‖² and ⟨u, v⟩ are expectations. An unknown is taken after t updates, unless another time "
    "follows it in brackets, and a line with t holds for every t. The facts on trust say what "
    "each unknown is."
)


def proof_anchor(statement_id: str) -> str:
    return f"p-{statement_id}"


def appendix(index: Index) -> Iterator[Block]:
    ids = [x.id for _, own in index.parts for x in own]
    proofs = {id: proof.steps or [] for id in ids if (proof := index.proof(id))}
    if not proofs:
        return
    yield Heading("Appendix: the proofs", new_page=True)
    yield Paragraph(_HOW_TO_READ)
    if rules := {x.kind: x.formula for lines in proofs.values() for x in lines if x.formula}:
        yield Bullets([(Strong(kind), ": ", *prose(rule), ".") for kind, rule in rules.items()])
    for id, lines in proofs.items():
        rows: list[list[Text]] = [
            [str(place), _step(line), _reason(line, index)] for place, line in enumerate(lines, 1)
        ]
        summary = f"{len(lines)} lines, of which {sum(map(on_trust, lines))} are on trust"
        yield Heading(("Proof of ", index.link(id)), 3, proof_anchor(id))
        yield Details(summary, [Table(["", "Step", "From"], rows)])


def _step(line: ProofLine) -> Text:
    name = prose(line.name)
    return (*name, ": ", Strong(algebra(line.claim))) if line.claim else name


def _reason(line: ProofLine, index: Index) -> Text:
    sources: list[Span] = [*map(str, line.premises or ())]
    sources += [index.link(line.cites)] if line.cites else []
    if on_trust(line):
        return (Badge("trusted", "on trust"), " ", *joined([line.kind, *sources], ", "))
    return joined(sources, ", ") or line.kind
