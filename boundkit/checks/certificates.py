"""A statement's certificate, the facts that it cites and its source's faulty step, as findings."""

from collections.abc import Iterable, Iterator
from typing import Any

import boundkit
from boundkit.checks.enumeration import direct_finding, facts_finding
from boundkit.checks.results import Finding, ProofLine, jsonable
from boundkit.terms import Verdict
from boundkit.theory.library import Library
from boundkit.theory.proofs import Rejected, check, steps
from boundkit.theory.proofs.proved import facts_among, name_beside, prove
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.statement import Statement

_KINDS = {
    steps.Combine: "identity",
    steps.Induction: "induction",
    steps.AtLeast: "cases",
    steps.Use: "proved statement",
}


def proof_findings(statements: Iterable[Statement], library: Library) -> list[Finding]:
    """A rejected certificate, a failed fact and a faulty step are inconclusive: none refutes."""
    direct = [x for paper in library.papers for x in paper.direct_checks]
    found: list[Finding] = []
    for statement in statements:
        found += _findings(statement, library.forms(statement))
        found += [direct_finding(x) for x in direct if x.statement is statement]
    return found


def certificate_check(statement: str | Statement) -> list[dict[str, Any]]:
    """A "certificate" record if it has a proof, and a "derivation" record if it has a flaw."""
    subject = boundkit.show(statement).statement
    found = _findings(subject, []) if isinstance(subject, Statement) else ()
    return [jsonable(x) for x in found if x.method != "enumeration"]


def proof_lines(statement: Statement) -> list[ProofLine]:
    """Of a statement that is proved."""
    return list(_lines(check(statement)))


def _findings(statement: Statement, forms: list[Statement]) -> Iterator[Finding]:
    def finding(method: str, verdict: Verdict, summary: str, *lines: ProofLine) -> Finding:
        return Finding(
            statement=statement.id,
            method=method,
            verdict=verdict,
            summary=summary,
            steps=list(lines),
        )

    if statement.proof is not None:
        try:
            proofs = prove(statement, forms)
        except Rejected as error:
            line = ProofLine(name=str(error), kind="rejected", follows=False)
            yield finding(
                "certificate", Verdict.INCONCLUSIVE, f"The certificate is rejected: {error}.", line
            )
        else:
            lines = list(_lines(proofs[statement]))
            beside = [name_beside(statement, x) for x in proofs if x is not statement]
            yield finding("certificate", Verdict.PROVED, _summary(lines, beside), *lines)
            yield facts_finding(statement, facts_among([x for y in proofs.values() for x in y]))
    if flaw := statement.faulty_step:
        confirmed = flaw.is_confirmed()
        doubt = f"The counter-instance to the step of {flaw.name} is not confirmed."
        line = ProofLine(name=flaw.name, kind="counter-instance", follows=not confirmed)
        yield finding(
            "derivation", Verdict.INCONCLUSIVE, flaw.explain() if confirmed else doubt, line
        )


def _lines(shown: list[steps.Premise]) -> Iterator[ProofLine]:
    for step in shown:
        facts = facts_among([step])
        if kind := facts[0].kind if facts else _KINDS.get(type(step)):
            rule = {"formula": kind.formula} if isinstance(kind, Rule) else {}
            yield ProofLine(name=steps.describe(step), kind=str(kind), follows=True, **rule)


def _summary(lines: list[ProofLine], beside: list[str]) -> str:
    kinds = [line.kind for line in lines]
    own = sum(kind in _KINDS.values() for kind in kinds)
    rules = len({line.kind for line in lines if line.formula})
    also = f" Also proved, for `rate`: {'; '.join(beside)}." if beside else ""
    return (
        f"Follows for all parameter values in {own} exact step{'s' * (own > 1)} from "
        f"{len(kinds) - own} listed facts, which rest on {rules or 'no'} textbook "
        f"rule{'s' * (rules != 1)}.{also}"
    )
