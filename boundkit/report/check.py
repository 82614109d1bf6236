"""The answer of `boundkit check`: one layout for the screen, for LaTeX and for the report."""

from boundkit.checks.search.results import Answer, CheckResults
from boundkit.report.document import Block, Document, Heading, Paragraph, VerdictLine
from boundkit.report.problem import algorithm_title, problem_parts
from boundkit.report.statements import statement_blocks
from boundkit.report.table import Table
from boundkit.report.text import Math, Strong, Text, joined, number, plain
from boundkit.terms import Verdict

MODEL = CheckResults

_QUADRATICS = (  # for an answer that does not say
    "convex quadratic losses on two points, with one or two coordinates that move, "
    "and a constant step"
)
_SPANS = {"n": "n", "d": "d", "T": "T", "step": "eta L", "L": "L", "scale": "the scale of w"}


def screen(answer: Answer) -> Document:
    verdict: list[Text] = [(Strong(f"{answer.verdict.capitalize()}."), " ", answer.summary)]
    claim = _claim(answer)
    numbers = ["" if x is None else str(x) for x in (answer.share, answer.constant)]
    row = [answer.statement.text, str(answer.verdict), *numbers, plain(claim[-1])]
    flat = Table(["claim", "verdict", "share", "constant", "problems"], [row])
    return Document([claim, verdict, *problem_parts(answer), _search(answer)], flat)


def compose(results: CheckResults) -> Document:
    answer = results.answer
    blocks: list[Block] = [
        VerdictLine(answer.verdict, answer.summary, "search"),
        Heading("The claim"),
    ]
    blocks += statement_blocks(answer.record, [])
    blocks.append(Paragraph(("The verdict is for ", _algorithms(answer), ".")))
    for title, parts in (("The problem", problem_parts(answer)), ("The search", [_search(answer)])):
        blocks += [Heading(title)] if any(parts) else []
        for part in parts:
            blocks += [part] if isinstance(part, Table) else map(Paragraph, part)
    return Document(blocks, title=results.title)


def _claim(answer: Answer) -> list[Text]:
    """The last line is the class of problems."""
    statement = answer.statement
    conditions = map(Math, statement.conditions, statement.conditions_text or ())
    return [
        (f"{statement.source}: ", Math(statement.formula, statement.text)),
        *(("where ", x) for x in map(Math, statement.where, statement.where_text or ())),
        (
            f"for {_algorithms(answer)}, given ",
            *joined([*statement.assumptions, *conditions], "; "),
            ".",
        ),
    ]


def _algorithms(answer: Answer) -> str:
    titles = " or ".join(
        algorithm_title(answer, name) for name in answer.statement.algorithms or ()
    )
    return f"{titles} on {answer.problem_class}" if answer.problem_class else titles


def _search(answer: Answer) -> list[Text]:
    search = answer.search
    if not search:
        return []
    if answer.verdict is Verdict.REFUTED:
        return [f"Found in {search.evaluations} evaluation{'s' * (search.evaluations > 1)}."]
    spans = [
        f"{name} from {number(search.spans[key][0], 2)} to {number(search.spans[key][1], 2)}"
        for key, name in _SPANS.items()
        if key in search.spans
    ]
    lines: list[Text] = [
        f"Searched: {answer.searched or _QUADRATICS}. "
        f"The claim applied in {search.applicable} of {search.evaluations} evaluations"
        + (f", with {', '.join(spans)}." if spans else ".")
    ]
    if answer.unsearched:
        lines.append(f"Not searched: {answer.unsearched}.")
    if search.edges:
        edges = " and ".join(_SPANS[key] for key in search.edges)
        lines.append(f"This lies at the end of the range of {edges}, so perhaps no C will do.")
    elif answer.constant:
        lines.append("No larger C was ruled out, which is no proof that any C will do.")
    if search.unconfirmed:
        lines.append(
            f"Floats suggested a violation {search.unconfirmed} times that ball arithmetic "
            "did not confirm, or would have taken too long to."
        )
    return lines
