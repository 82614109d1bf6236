"""The answer of `boundkit check`: one layout for the screen, for LaTeX and for the report."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from boundkit.checks.results import Results
from boundkit.report.document import Block, Document, Finding, Heading, Paragraph
from boundkit.report.screen import Screen
from boundkit.report.statements import Record, statement_blocks
from boundkit.report.table import Table
from boundkit.report.text import Math, Span, Strong, Text, joined, number
from boundkit.theory.symbols import LATEX, MEANING

Parts = list[Table | list[Text]]

_ALGORITHMS = {
    "rcd": "RCD",
    "gd": "gradient descent",
    "sgd": "pairwise SGD (averaged)",
    "pointwise-sgd": "pointwise SGD (averaged)",
}
_SYMBOLS = {symbol.name: latex for symbol, latex in LATEX.items()}
_SPANS = {"n": "n", "d": "d", "T": "T", "step": "eta L", "L": "L", "scale": "the scale of w"}


def screen(answer: Record) -> Screen:
    verdict: list[Text] = [(Strong(f"{answer['verdict'].capitalize()}."), " ", answer["summary"])]
    values = [
        [
            answer["statement"]["text"],
            *(str(answer[key] or "") for key in ("verdict", "share", "constant")),
        ]
    ]
    flat = Table(["claim", "verdict", "share", "constant"], values)
    return Screen([_claim(answer["statement"]), verdict, *_problem(answer), _search(answer)], flat)


def compose(results: Results) -> Document:
    answer = results["answer"]
    blocks: list[Block] = [Finding(answer["verdict"], answer["summary"], "search")]
    for title, parts in (("The problem", _problem(answer)), ("The search", [_search(answer)])):
        blocks += [Heading(title)] if any(parts) else []
        for part in parts:
            blocks += [part] if isinstance(part, Table) else map(Paragraph, part)
    section = statement_blocks(results["statements"][0], [])
    return Document(results["title"], [blocks[0], Heading("The claim"), *section, *blocks[1:]])


def _claim(statement: Record) -> list[Text]:
    algorithms = " or ".join(_ALGORITHMS[name] for name in statement["algorithms"])
    conditions = map(Math, statement["conditions"], statement["conditions_text"])
    return [
        (f"{statement['source']}: ", Math(statement["formula"], statement["text"])),
        *(
            ("where ", Math(*x))
            for x in zip(statement["where"], statement["where_text"], strict=True)
        ),
        (f"for {algorithms}, given ", *joined([*statement["assumptions"], *conditions], "; "), "."),
    ]


def _problem(answer: Record) -> Parts:
    problem = answer["problem"]
    if not problem:
        return []
    lead = (
        "Counterexample."
        if answer["witness"]
        else "Closest approach."
        if answer["search"]
        else "Problem."
    )
    chances = [(f"{z} with chance ", _value(p)) for z, p in enumerate(problem["chances"])]
    form = Math(
        r"f(w; z, z') = \tfrac{1}{2} (w - c)^\top A (w - c) + b",
        "f(w; z, z') = (w - c)' A (w - c) / 2 + b",
    )
    setting: list[Text] = [
        (Strong(lead), " Each point z is ", *_listed(chances), "."),
        ("The loss of a pair is ", form, ", where A, c and b are in the table."),
    ]
    return [setting, _losses(problem["losses"]), _run(problem), _sides(answer)]


def _losses(losses: Sequence[Sequence[Record]]) -> Table:
    rows: list[list[Text]] = []
    for a, row in enumerate(losses):
        for b, loss in enumerate(row):
            same = a != b and loss == losses[b][a]
            if a <= b or not same:
                pair = f"({a}, {b})" + f" or ({b}, {a})" * same
                rows.append([pair, *(_value(loss[x]) for x in ("hessian", "centre", "floor"))])
    return Table(["(z, z')", "A", "c", "b"], rows, name="losses")


def _run(problem: Record) -> list[Text]:
    constants, idle = dict(problem["constants"]), problem["idle"]
    run = {name: str(problem[name]) for name in ("n", "T", "eta")}
    lines: list[Text] = []
    if idle:
        others = f"Each of {idle} further coordinates" if idle > 1 else "One further coordinate"
        curvature = _value(problem["losses"][0][0]["hessian"][0][0])
        adds = (Math("a u^2 / 2", "a u^2 / 2"), " to every loss, where a = ", curvature, ".")
        lines.append((f"{others}, u, starts at 0 and adds ", *adds))
    start = ("Run ", _ALGORITHMS[problem["algorithm"]], " from w = ", _value(problem["start"]))
    own = {name: value for name, value in constants.items() if name not in run}
    return [
        *lines,
        (*start, " with ", *_equations(run), "."),
        ("The problem has ", *_equations(own), "."),
    ]


def _sides(answer: Record) -> list[Text]:
    problem, witness = answer["problem"], answer["witness"]
    if "left" not in problem:
        return []
    lines: list[Text] = []
    for name, value in problem["measured"].items():
        lines.append((*_equations({name: value}), f" ({MEANING[name]})."))
    at = ("At C = ", _value(witness["constant"]), " the") if answer["constant"] else ("The",)
    left, right = _value(problem["left"]), _value(problem["right"])
    lines.append((*at, " left side is ", left, " and the right side is ", right, "."))
    if witness:
        lines.append(
            "There is no sampling: ball arithmetic confirms the violation, and the assumptions "
            "and conditions are checked exactly."
        )
    elif answer["search"]:
        lines.append("These are floating-point values.")
    return lines


def _search(answer: Record) -> list[Text]:
    search = answer["search"]
    if not search or answer["verdict"] == "refuted":
        return (
            [f"Found in {search['evaluations']} evaluation{'s' * (search['evaluations'] > 1)}."]
            if search
            else []
        )
    spans = [
        f"{name} from {number(search['spans'][key][0], 2)} to {number(search['spans'][key][1], 2)}"
        for key, name in _SPANS.items()
        if search["spans"]
    ]
    lines: list[Text] = [
        "Searched: quadratic losses on two points, with one or two coordinates that move. "
        f"The claim applied in {search['applicable']} of {search['evaluations']} evaluations"
        + (f", with {', '.join(spans)}." if spans else ".")
    ]
    if not search["applicable"]:
        lines.append("An equality can fix only n, d, T, L, eta or sigma; bound anything else.")
    if search["edges"]:
        edges = " and ".join(_SPANS[key] for key in search["edges"])
        lines.append(f"This lies at the end of the range of {edges}, so perhaps no C will do.")
    elif answer["constant"]:
        lines.append("No larger C was ruled out, which is no proof that any C will do.")
    if search["unconfirmed"]:
        lines.append(
            f"Floats suggested a violation {search['unconfirmed']} times that ball arithmetic "
            "did not confirm, or would have taken too long to."
        )
    return lines


def _listed(items: Sequence[tuple[Span, ...]]) -> tuple[Span, ...]:
    return tuple(span for item in items for span in (", ", *item))[1:]


def _equations(values: Mapping[str, str]) -> tuple[Span, ...]:
    pairs = [(name, _value(value)) for name, value in values.items()]
    return joined((Math(f"{_SYMBOLS[x]} = {v.latex}", f"{x} = {v.text}") for x, v in pairs), ", ")


def _value(value: Any) -> Math:
    """A number, a vector or a matrix, given as text. One of a single entry is that entry."""
    if isinstance(value, str):
        latex = re.sub(r"e\+?(-?\d+)$", r" \\times 10^{\1}", value).removeprefix(r"1 \times ")
        return Math(latex, value)
    entries = list(map(_value, value))
    if len(entries) == 1:
        return entries[0]
    return Math(
        *(f"({', '.join(getattr(x, kind) for x in entries)})" for kind in ("latex", "text"))
    )
