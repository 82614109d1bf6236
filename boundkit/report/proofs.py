"""The appendix of a report: each proof, line by line."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from boundkit.checks.results import ProofLine
from boundkit.report.document import Block, Bullets, Details, Heading, Paragraph
from boundkit.report.table import Table
from boundkit.report.text import Badge, Math, Strong, Text, joined
from boundkit.report.typography import algebra, prose

# The kinds of line that the checker works out. It takes every other on trust.
_CHECKED = frozenset(
    {"identity", "induction", "cases", "algebra", "definition", "condition", "hypothesis"}
    | {"proved statement", "rejected", "counter-instance"}
)
_HOW_TO_READ = (
    "A line is checked exactly from the lines that it names, unless it is marked as on trust: a "
    "convention, an assumption or a lemma at named points, or an instance of a rule below. "
    "Every number is an expectation, ‖u‖² and ⟨u, v⟩ included. An unknown is explained where it "
    "first occurs. It is taken after t updates, unless another time follows it as a subscript or "
    "in brackets, and a line with t holds for every t."
)


def on_trust(line: ProofLine) -> bool:
    return line.kind not in _CHECKED


def introduction(lines: Iterable[ProofLine]) -> Iterator[Block]:
    yield Heading("Appendix: the proofs", new_page=True)
    yield Paragraph(_HOW_TO_READ)
    if rules := {x.kind: x.formula for x in lines if x.formula}:
        yield Bullets([(Strong(kind), ": ", prose(rule), ".") for kind, rule in rules.items()])


def folded(
    lines: Sequence[ProofLine],
    link: Callable[[str], Text],
    trusted: int | None = None,
    *,
    typeset: bool = True,
) -> Details:
    """`link` names a cited statement by its id, and `trusted` counts its facts too."""
    rows: list[list[Text]] = [
        [str(place), _step(line, typeset), _reason(line, link)]
        for place, line in enumerate(lines, 1)
    ]
    own = sum(map(on_trust, lines))
    summary = f"{len(lines)} lines, of which {own} are on trust"
    if trusted and trusted > own:
        summary += f"; {trusted} with those of the proofs that it cites"
    return Details(summary, [Table(["", "Step", "From"], rows)])


def _step(line: ProofLine, typeset: bool) -> Text:
    def formula(latex: str | None, text: str) -> Text:
        return Math(latex, text) if latex and typeset else Strong(algebra(text))

    words = prose if typeset else algebra
    if not line.claim:
        return words(line.name)
    new = [(formula(x.latex, x.name), " is ", words(x.meaning)) for x in line.unknowns or ()]
    where = (", where ", joined(new, "; ")) if new else ""
    return words(line.name), ": ", formula(line.latex, line.claim), where


def _reason(line: ProofLine, link: Callable[[str], Text]) -> Text:
    sources: list[Text] = [*map(str, line.premises or ())]
    sources += [link(line.cites)] if line.cites else []
    if on_trust(line):
        return Badge("trusted", "on trust"), " ", joined([line.kind, *sources], ", ")
    return joined(sources, ", ") or line.kind
