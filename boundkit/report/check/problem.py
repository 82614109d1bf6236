"""The problem in an answer of `boundkit check`, written so that a reader can work it out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from boundkit.checks.exact.record import (
    CurveRecord,
    LossRecord,
    SumRecord,
    exact_number,
    exact_text,
)
from boundkit.checks.search.results import Answer, EvaluatedProblem
from boundkit.report.table import Table
from boundkit.report.text import Math, Strong, Text, joined
from boundkit.report.typography import SYMBOLS, powers_of_ten
from boundkit.theory.symbols import MEANING

Parts = list[Table | list[Text]]

_Loss = LossRecord | SumRecord
_Described = tuple[Text, list[str], list[list[Text]]]  # a sentence's end, and a table


def algorithm_title(answer: Answer, algorithm: str) -> str:
    return (answer.algorithm_titles or {}).get(algorithm, algorithm)


def problem_parts(answer: Answer, problem: EvaluatedProblem, advice: Sequence[Text] = ()) -> Parts:
    """The `advice` follows the two sides."""
    lead = "Closest approach." if answer.search else "Problem."
    lead = "Counterexample." if answer.witness else lead
    chances = [(f"{z} with chance ", _value(p)) for z, p in enumerate(problem.chances)]
    # A witness file may hold a pairwise loss for a pointwise claim. It then has no sides.
    by_point = bool(answer.pointwise and problem.left)
    what, points = ("point", "z") if by_point else ("pair", "z, z'")
    losses = _of_points(problem.losses) if by_point else _of_pairs(problem.losses)
    describe = _sums if isinstance(problem.losses[0][0], SumRecord) else _quadratics
    form, headers, rows = describe(points, losses)
    setting: list[Text] = [
        (Strong(lead), " Each point z is ", joined(chances, ", "), "."),
        (f"The loss of a {what} is ", form),
    ]
    table = Table([points if by_point else f"({points})", *headers], rows, name="losses")
    run = _run(problem, algorithm_title(answer, problem.algorithm))
    return [setting, table, run, [*_sides(answer, problem), *advice]]


def _quadratics(points: str, losses: Mapping[Text, Any]) -> _Described:
    form = Math(
        rf"f(w; {points}) = \tfrac{{1}}{{2}} (w - c)^\top A (w - c) + b",
        f"f(w; {points}) = (w - c)' A (w - c) / 2 + b",
    )
    rows = [[z, *map(_value, (x.hessian, x.centre, x.floor))] for z, x in losses.items()]
    return (form, ", where A, c and b are in the table."), ["A", "c", "b"], rows


def _sums(points: str, losses: Mapping[Text, Any]) -> _Described:
    size = len(next(iter(losses.values())).curves)
    letters = [f"x_{k + 1}" for k in range(size)] if size > 1 else ["w"]
    rows: list[list[Text]] = []
    for z, loss in losses.items():
        pieces = [x for both in zip(loss.curves, letters, strict=True) for x in _pieces(*both)]
        rows += [["" if place else z, *piece] for place, piece in enumerate(pieces)]
    form = "in the table, piece by piece."
    if size > 1:
        form = f"the sum of one term for each of the {size} coordinates of w, as in the table."
    if any(_kinked(x) for loss in losses.values() for x in loss.curves):
        form += " On a kink, the subgradient is the mean of the two slopes."
    return form, ["where", "loss"], rows


def _kinked(curve: CurveRecord) -> bool:
    pieces = pairwise([list(map(exact_number, x)) for x in curve.pieces])
    knots = map(exact_number, curve.knots)
    return any((p[0] - q[0]) * w != q[1] - p[1] for w, (p, q) in zip(knots, pieces, strict=True))


def _pieces(curve: CurveRecord, w: str) -> Iterator[tuple[Math, Math]]:
    """Each as a square and a constant, or as a line."""
    for (low, high), piece in zip(pairwise([None, *curve.knots, None]), curve.pieces, strict=True):
        a, b, c = map(exact_number, piece)
        square = f"({_signed([(1, w), (b / a, '')])})^2" if a and b else f"{w}^2"
        terms = [(a / 2, square), (c - b * b / (2 * a), "")] if a else [(b, w), (c, "")]
        where = " <= ".join(filter(None, (low, w, high))) if curve.knots else f"any {w}"
        yield _typeset(where), _typeset(_signed(terms))


def _signed(terms: Sequence[tuple[Any, str]]) -> str:
    """The sum of the products, with no term of 0 and no factor of 1."""
    text = ""
    for factor, name in terms:
        size = "" if name and abs(factor) == 1 else exact_text(abs(factor))
        text += f" {'-' if factor < 0 else '+'} {size} {name}" if factor else ""
    return re.sub(r"^- ", "-", " ".join(text.split()).removeprefix("+ ")) or "0"


def _typeset(text: str) -> Math:
    latex = text.replace("<=", r"\leq").replace("any ", r"\text{any } ")
    return Math(powers_of_ten(latex), text)


def _of_points(losses: list[list[_Loss]]) -> dict[Text, _Loss]:
    return {str(z): row[z] for z, row in enumerate(losses)}


def _of_pairs(losses: list[list[_Loss]]) -> dict[Text, _Loss]:
    return {
        f"({a}, {b})" + f" or ({b}, {a})" * (a != b and loss == losses[b][a]): loss
        for a, row in enumerate(losses)
        for b, loss in enumerate(row)
        if a <= b or loss != losses[b][a]
    }


def _run(problem: EvaluatedProblem, algorithm: str) -> list[Text]:
    run = {"n": str(problem.n), "T": str(problem.T), "eta": problem.eta}
    lines: list[Text] = []
    if idle := problem.idle:
        others = f"Each of {idle} further coordinates" if idle > 1 else "One further coordinate"
        first = problem.losses[0][0]
        quadratic = isinstance(first, LossRecord) and first.hessian[0][0]
        curvature = _value(quadratic or problem.idle_curvature or "0")
        adds = (Math("a u^2 / 2", "a u^2 / 2"), " to every loss, where a = ", curvature, ".")
        lines.append((f"{others}, u, starts at 0 and adds ", adds))
    if problem.schedule:
        lines.append(("The steps are ", _value(problem.schedule), ", and eta is the largest."))
    own = {name: value for name, value in problem.constants.items() if name not in run}
    return [
        *lines,
        (f"Run {algorithm} from w = ", _value(problem.start), " with ", _equations(run), "."),
        ("The problem has ", _equations(own), "."),
    ]


def _sides(answer: Answer, problem: EvaluatedProblem) -> list[Text]:
    if problem.left is None or problem.right is None:
        return []
    lines: list[Text] = []
    for name, value in (problem.measured or {}).items():
        more = " or more, as not every sample was tried" * (name in (problem.at_least or ()))
        lines.append((_equations({name: value}), f"{more} ({MEANING[name]})."))
    constant = answer.witness and answer.witness.constant
    at = ("At C = ", _value(constant), " the") if constant else "The"
    left, right = _value(problem.left), _value(problem.right)
    lines.append((at, " left side is ", left, " and the right side is ", right, "."))
    if answer.witness:
        lines.append(
            "There is no sampling: ball arithmetic confirms the violation, and the assumptions "
            "and conditions are checked exactly."
        )
    elif answer.search:
        lines.append("These are floating-point values.")
    return lines


def _equations(values: Mapping[str, str]) -> Text:
    pairs = [(name, _value(value)) for name, value in values.items()]
    return joined((Math(f"{SYMBOLS[x]} = {v.latex}", f"{x} = {v.text}") for x, v in pairs), ", ")


def _value(value: Any) -> Math:
    """A number, a vector or a matrix, given as text. One of a single entry is that entry."""
    if isinstance(value, str):
        return Math(powers_of_ten(value), value)
    entries = list(map(_value, value))
    if len(entries) == 1:
        return entries[0]
    text = f"({', '.join(x.text for x in entries)})"
    if all(isinstance(x, str) for x in value):
        # In braces, a minus is spaced as a sign.
        signed = (f"{{{x.latex}}}" if x.text.startswith("-") else x.latex for x in entries)
        return Math(f"({', '.join(signed)})", text)
    rows = r" \\ ".join(" & ".join(map(powers_of_ten, row)) for row in value)
    return Math(rf"\begin{{pmatrix}} {rows} \end{{pmatrix}}", text)
