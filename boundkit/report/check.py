"""The answer of `boundkit check`: one layout for the screen, for LaTeX and for the report."""

from fractions import Fraction

from boundkit.checks.search.growth import power_text
from boundkit.checks.search.large_n import LARGE
from boundkit.checks.search.results import Answer, CheckResults, Coverage, Growth
from boundkit.report.document import (
    Block,
    Document,
    Figure,
    Heading,
    Panel,
    Paragraph,
    Series,
    VerdictLine,
)
from boundkit.report.problem import Parts, algorithm_title, problem_parts
from boundkit.report.statements import statement_blocks
from boundkit.report.table import Table
from boundkit.report.text import Code, Math, Strong, Text, joined, number, plain
from boundkit.terms import Verdict

MODEL = CheckResults

_QUADRATICS = (  # for an answer that does not say
    "convex quadratic losses on two points, with one or two coordinates that move, "
    "and a constant step"
)
_FAMILY = "The family"
_SPANS = {"n": "n", "d": "d", "T": "T", "step": "eta L", "L": "L", "scale": "the scale of w"}


def screen(answer: Answer) -> Document:
    verdict: list[Text] = [(Strong(f"{answer.verdict.capitalize()}."), " ", answer.summary)]
    claim = _claim(answer)
    numbers = ["" if x is None else str(x) for x in (answer.share, answer.constant)]
    row = [answer.statement.text, str(answer.verdict), *numbers, plain(claim[-1])]
    flat = Table(["claim", "verdict", "share", "constant", "problems"], [row])
    return Document([claim, verdict, *(x for _, y in _sections(answer) for x in y)], flat)


def compose(results: CheckResults) -> Document:
    answer = results.answer
    blocks: list[Block] = [
        VerdictLine(answer.verdict, answer.summary, answer.method),
        Heading("The claim"),
    ]
    blocks += statement_blocks(answer.record)
    blocks.append(Paragraph(("The verdict is for ", _algorithms(answer), ".")))
    for title, parts in _sections(answer):
        blocks += [Heading(title)] if any(parts) else []
        for part in parts:
            blocks += [part] if isinstance(part, Table) else map(Paragraph, part)
        blocks += [growth_figure(answer.growth)] if answer.growth and title == _FAMILY else []
    return Document(blocks, title=results.title)


def growth_figure(growth: Growth) -> Figure:
    sizes, ratios = [x.size for x in growth.members], [x.ratio for x in growth.members]
    line = [ratios[-1] * (x / sizes[-1]) ** growth.exponent for x in sizes]
    series = [
        Series("certified ratio", sizes, ratios, style="points"),
        Series(f"∝ {power_text(growth.variable, growth.exponent)}", sizes, line, style="dashed"),
    ]
    panel = Panel(growth.variable, "C must exceed", series, x_scale="log", y_scale="log")
    return Figure("growth", [panel], "Each point is confirmed in ball arithmetic.", columns=1)


def _sections(answer: Answer) -> list[tuple[str, Parts]]:
    """A problem on which a proved claim holds says little, and is left to the JSON."""
    return [
        ("The proof", [_proof(answer)]),
        (_FAMILY, _family(answer.growth) if answer.growth else []),
        ("The problem", problem_parts(answer) if answer.witness or not answer.proof else []),
        ("The search", [_search(answer)]),
    ]


def _proof(answer: Answer) -> list[Text]:
    if not (proof := answer.proof):
        return []
    steps = f"The checker accepts all {len(proof.steps)} steps and cited facts, for all values."
    if proof.statement == answer.statement.id:
        return [steps]
    cited = (" ", Math(proof.formula, proof.text), ".")
    whole = (steps, " ", Code(f"boundkit show {proof.statement}"), " has the statement in full.")
    return [(Strong("Proof."), f" {proof.title}:", *cited), whole]


def _family(growth: Growth) -> Parts:
    """With a column for each value that changes along it."""
    members = [
        {"chance of z = 1": x.chances[min(1, len(x.chances) - 1)], **x.constants}
        for x in growth.members
    ]
    names = [x for x in members[0] if any(y.get(x) != members[0][x] for y in members)]
    names.sort(key=lambda x: x != growth.variable.removeprefix("1/"))
    rows = [
        [*(_brief(values.get(x)) for x in names), number(member.ratio, 4)]
        for values, member in zip(members, growth.members, strict=True)
    ]
    lead = (
        " On each of these problems the claim is false up to the C that is shown, in ball "
        "arithmetic. That the growth goes on is read from them. The last is written out below."
    )
    return [[(Strong("Family."), lead)], Table([*names, "C is above"], rows, name="growth")]


def _brief(value: str | None) -> str:
    return number(None if value is None else float(Fraction(value)))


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
        found = f"Found in {search.evaluations} evaluation{'s' * (search.evaluations > 1)}."
        small = f" A short search found no counterexample with n >= {LARGE}."
        return [found + small * bool(search.only_small_n)]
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
    if answer.proof and answer.share is not None and not answer.constant:
        lines.append(f"The left side reached {answer.share:.3g} of the right.")
    if answer.constant and not answer.proof:
        lines += _unsettled(search)
    if search.unconfirmed:
        lines.append(
            f"Floats suggested a violation {search.unconfirmed} times that ball arithmetic "
            "did not confirm, or would have taken too long to."
        )
    return lines


def _unsettled(search: Coverage) -> list[Text]:
    """What was seen of a free constant that is neither refuted nor proved."""
    lines: list[Text] = []
    if search.in_units is not None:
        lines.append(
            f"With L and the scale of w near 1, this problem's ratio is {number(search.in_units)}. "
            "The rest comes from values that an O(.) may treat as constants, so it refutes nothing."
        )
    elif search.edges:
        edges = " and ".join(_SPANS[key] for key in search.edges)
        lines.append(f"This problem lies at the end of the range of {edges}.")
    if search.trend:
        seen = f"In floats the ratio grows as {search.trend} on one family, but not far enough."
    else:
        seen = "No family was found on which the ratio keeps growing with n, T, d or 1/sigma."
    return [*lines, f"{seen} No larger C was ruled out, which is no proof that any C will do."]
