"""An accepted certificate as numbered lines, each with its formula and what it follows from."""

from collections.abc import Collection
from functools import cache

from boundkit.checks.results import ProofLine, Unknown
from boundkit.theory.library import unproved
from boundkit.theory.proofs import Claim, steps, writing
from boundkit.theory.proofs.checker import accepted
from boundkit.theory.proofs.lemmas import Applied
from boundkit.theory.proofs.proved import facts_among
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.proofs.unknowns import MEANINGS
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
    lines: dict[tuple[object, ...], int] = {}
    written: list[ProofLine] = []
    explained: set[str] = set()
    others = {x.fingerprint: x for x in cited if x.fingerprint != statement.fingerprint}

    @cache
    def write(proved: Statement) -> int:
        """Adds its lines, and gives the number of the last."""
        numbers: dict[steps.Premise, int] = {}
        for step, shown in accepted(proved).shown.items():
            if isinstance(step, steps.At):  # no line: its premise holds at every time
                numbers[step] = numbers[step.premise]
                continue
            premises, source = {numbers[x] for x in _premises(step)}, _source(step)
            content, claim = _label(step), shown.claim
            if source and (other := others.get(source.fingerprint)) and not unproved(other):
                content["cites"] = other.id
            elif source:
                premises.add(write(source))
            key = claim, frozenset(premises), *content.values()
            if key not in lines:
                new = [x for x in writing.unknowns_in(claim) if x not in explained]
                explained.update(new)
                written.append(_line(content, claim, premises, new))
                lines[key] = len(written)
            numbers[step] = lines[key]
        return numbers[proved.certificate]

    write(statement)
    return written


def _line(label: dict[str, str], claim: Claim, premises: set[int], new: list[str]) -> ProofLine:
    unknowns = [Unknown(name=x, latex=writing.typeset(x), meaning=MEANINGS[x]) for x in new]
    return ProofLine(
        **label,
        follows=True,
        claim=writing.text(claim),
        latex=writing.latex(claim),
        unknowns=unknowns,
        premises=sorted(premises),
    )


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
