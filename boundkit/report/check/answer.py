"""The answer of `boundkit check` in words."""

from fractions import Fraction

from boundkit.checks.search.large_n import LARGE
from boundkit.checks.search.results import Answer, Coverage, Growth
from boundkit.report.check.problem import Parts, algorithm_title, problem_parts
from boundkit.report.document import (
    Document,
)
from boundkit.report.table import Table
from boundkit.report.text import Code, Math, Strong, Text, joined, number, plain
from boundkit.report.words import counted
from boundkit.terms import Verdict

_QUADRATICS = (  # for an answer that does not say
    "convex quadratic losses on two points, with one or two coordinates that move, "
    "and a constant step"
)
_SPANS = {"n": "n", "d": "d", "T": "T", "step": "eta L", "L": "L", "scale": "the scale of w"}


def screen(answer: Answer) -> Document:
    verdict: list[Text] = [(Strong(f"{answer.verdict.capitalize()}."), " ", answer.summary)]
    claimed = claim(answer, answer.statement.source)
    parts: Parts = [claimed, verdict, proof(answer)]
    parts += family(answer.growth) if answer.growth else []
    if answer.problem and shows_problem(answer):
        parts += problem_parts(answer, answer.problem, weaker_claim(answer))
    row = [answer.statement.text, answer.verdict, answer.share, answer.constant, plain(claimed[-1])]
    flat = Table.of_values(["claim", "verdict", "share", "constant", "problems"], [row])
    return Document([*parts, search(answer)], flat)


def shows_problem(answer: Answer) -> bool:
    """A problem on which a proved claim holds says little, and is left to the JSON."""
    return bool(answer.problem and (answer.witness or not answer.proof))


def weaker_claim(answer: Answer) -> list[Text]:
    if not (answer.witness and answer.pointwise is False):
        return []
    advice = "The same bound for losses of one point is a weaker claim: ask with "
    return [(advice, Code("--pointwise"), ".")]


def proof(answer: Answer) -> list[Text]:
    if not (found := answer.proof):
        return []
    steps = f"The checker accepts all {len(found.steps)} steps and cited facts, for all values."
    if found.statement == answer.statement.id:
        return [steps]
    whole = (steps, " ", Code(f"boundkit show {found.statement}"), " has the statement in full.")
    return [(Strong("Proof."), f" {found.title}: ", Math(found.formula, found.text), "."), whole]


def family(growth: Growth) -> Parts:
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


def claim(answer: Answer, name: str) -> list[Text]:
    """The last line is the class of problems."""
    statement = answer.statement
    conditions = map(Math, statement.conditions, statement.conditions_text or ())
    return [
        (f"{name}: ", Math(statement.formula, statement.text)),
        *(("where ", x) for x in map(Math, statement.where, statement.where_text or ())),
        (
            f"for {algorithms(answer)}, given ",
            joined([*statement.assumptions, *conditions], "; "),
            ".",
        ),
    ]


def algorithms(answer: Answer) -> str:
    titles = " or ".join(
        algorithm_title(answer, name) for name in answer.statement.algorithms or ()
    )
    return f"{titles} on {answer.problem_class}" if answer.problem_class else titles


def search(answer: Answer) -> list[Text]:
    done = answer.search
    if not done:
        return []
    if answer.verdict is Verdict.REFUTED:
        found = f"Found in {counted(done.evaluations, 'evaluation')}."
        small = f" A short search found no counterexample with n >= {LARGE}."
        return [found + small * bool(done.only_small_n)]
    spans = [
        f"{name} from {number(done.spans[key][0], 2)} to {number(done.spans[key][1], 2)}"
        for key, name in _SPANS.items()
        if key in done.spans
    ]
    lines: list[Text] = [
        f"Searched: {answer.searched or _QUADRATICS}. "
        f"The claim applied in {done.applicable} of {done.evaluations} evaluations"
        + (f", with {', '.join(spans)}." if spans else ".")
    ]
    if answer.unsearched:
        lines.append(f"Not searched: {answer.unsearched}.")
    if answer.proof and answer.share is not None and not answer.constant:
        lines.append(f"The left side reached {answer.share:.3g} of the right.")
    if answer.constant and not answer.proof:
        lines += _unsettled(done)
    if done.unconfirmed:
        lines.append(
            f"Floats suggested a violation {done.unconfirmed} times that ball arithmetic "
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
