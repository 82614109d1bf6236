"""An accepted certificate as numbered lines, each with its formula and what it follows from."""

from collections.abc import Collection
from functools import cache

from sympy import Expr, Symbol
from sympy.core.function import AppliedUndef

from boundkit.checks.results import ProofLine
from boundkit.theory.library import unproved
from boundkit.theory.notation import text
from boundkit.theory.proofs import steps
from boundkit.theory.proofs.algebra import t
from boundkit.theory.proofs.checker import Checker
from boundkit.theory.proofs.lemmas import Applied
from boundkit.theory.proofs.proved import facts_among
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.statement import Statement

_KINDS = {
    steps.Combine: "identity",
    steps.Induction: "induction",
    steps.AtLeast: "cases",
    steps.Use: "proved statement",
    steps.Condition: "condition",
    steps.Unfold: "definition",
    steps.AtMost: "definition",
    steps.Suppose: "hypothesis",
    steps.Square: "algebra",
    steps.Schwarz: "algebra",
    steps.Root: "algebra",
    steps.Unsquare: "algebra",
    steps.Tangent: "algebra",
}
_NAMES = {
    steps.Condition: "a condition of the statement",
    steps.Suppose: "supposed, until an induction or a case closes it",
    steps.Square: "a square is nonnegative",
    steps.Schwarz: "Cauchy-Schwarz",
    steps.Root: "the root of both sides",
    steps.Unsquare: "the root of both sides",
    steps.Tangent: "exp lies above its tangent",
}


def proof_lines(statement: Statement, cited: Collection[Statement] = ()) -> list[ProofLine]:
    """The proof of a statement that it uses comes first, unless that is among `cited`."""
    lines: list[ProofLine] = []
    others = {x.fingerprint: x for x in cited if x.fingerprint != statement.fingerprint}

    @cache
    def write(proved: Statement) -> int:
        """Adds its lines, and gives the number of the last."""
        checker, numbers = Checker(proved), dict[steps.Premise, int]()
        checker.prove()
        for step, shown in checker.shown.items():
            if isinstance(step, steps.At):  # no line: its premise holds at every time
                numbers[step] = numbers[step.premise]
                continue
            premises, source = {numbers[x] for x in _premises(step)}, _source(step)
            content, claim = _label(step), shown.claim
            if source and (other := others.get(source.fingerprint)) and not unproved(other):
                content["cites"] = other.id
            elif source:
                premises.add(write(source))
            formula = f"{_text(claim.left)} {claim.relation} {_text(claim.right)}"
            line = ProofLine(**content, follows=True, claim=formula, premises=sorted(premises))
            if line not in lines:
                lines.append(line)
            numbers[step] = lines.index(line) + 1
        return numbers[proved.certificate]

    write(statement)
    return lines


def _label(step: steps.Premise) -> dict[str, str]:
    facts = facts_among([step])
    kind = facts[0].kind if facts else _KINDS[type(step)]
    rule = {"formula": kind.formula} if isinstance(kind, Rule) else {}
    return {"name": _NAMES.get(type(step)) or steps.describe(step), "kind": str(kind), **rule}


def _premises(step: steps.Premise) -> list[steps.Premise]:
    match step:
        case steps.Fact():
            return []
        case steps.Combine():
            return [*step.by, *step.given]
        case steps.Induction():
            return [step.base, step.step]
        case steps.AtLeast():
            return [*step.cases, *step.given]
        case steps.Root() | steps.Unsquare():
            return [step.premise, *step.given]
    return list(step.given)


def _source(step: steps.Premise) -> Statement | None:
    """The proved statement that the step applies."""
    source = step.source if isinstance(step, steps.Use) else step
    if isinstance(source, steps.Fact) and isinstance(source.claim, Applied):
        return source.claim.lemma
    return source if isinstance(source, Statement) else None


@cache
def _text(side: Expr) -> str:
    """An unknown at time t is written without its time."""
    calls = (x for x in side.atoms(AppliedUndef) if x.args == (t,))
    return text(side.xreplace({x: Symbol(x.name) for x in calls}))
