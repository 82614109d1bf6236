"""A statement's certificate, the facts that it cites and its source's faulty step, as findings."""

from collections.abc import Collection
from functools import partial
from typing import Any

import boundkit
from boundkit.checks.enumeration.findings import direct_finding, facts_finding
from boundkit.checks.proof_lines import proof_lines
from boundkit.checks.results import Finding, ProofLine, jsonable
from boundkit.terms import Verdict
from boundkit.theory.library import Library
from boundkit.theory.proofs import Rejected, steps
from boundkit.theory.proofs.proved import facts_among, name_beside, prove
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.statement import Statement


def proof_findings(statements: Collection[Statement], library: Library) -> list[Finding]:
    """A rejected certificate, a failed fact and a faulty step are inconclusive: none refutes."""
    direct = [x for paper in library.papers for x in paper.direct_checks]
    found: list[Finding] = []
    for statement in statements:
        if statement.proof is not None:
            certificate, facts = _certificate(statement, library.forms(statement), statements)
            found.append(certificate)
            if certificate.verdict is Verdict.PROVED:
                found.append(facts_finding(statement, facts))
        if statement.faulty_step:
            found.append(_derivation(statement))
        found += [direct_finding(x) for x in direct if x.statement is statement]
    return found


def certificate_check(statement: str | Statement) -> list[dict[str, Any]]:
    """A "certificate" record if it has a proof, and a "derivation" record if it has a flaw."""
    subject = boundkit.show(statement).statement
    found = [] if subject.proof is None else [_certificate(subject, [], ())[0]]
    found += [_derivation(subject)] if subject.faulty_step else []
    return list(map(jsonable, found))


def _certificate(
    statement: Statement, forms: list[Statement], cited: Collection[Statement]
) -> tuple[Finding, list[steps.Fact]]:
    """With the facts that it rests on, and that whatever is proved beside it does."""
    finding = partial(Finding, statement=statement.id, method="certificate")
    try:
        proofs = prove(statement, forms)
    except Rejected as error:
        line = ProofLine(name=str(error), kind="rejected", follows=False)
        summary = f"The certificate is rejected: {error}."
        return finding(verdict=Verdict.INCONCLUSIVE, summary=summary, steps=[line]), []
    beside = [name_beside(statement, x) for x in proofs if x is not statement]
    proved = finding(
        verdict=Verdict.PROVED,
        summary=_summary(proofs[statement], beside),
        steps=proof_lines(statement, cited),
        trusted=len(facts_among(proofs[statement])),
    )
    return proved, facts_among([step for used in proofs.values() for step in used])


def _derivation(statement: Statement) -> Finding:
    flaw = statement.faulty_step
    confirmed = flaw.is_confirmed()
    doubt = f"The counter-instance to the step of {flaw.name} is not confirmed."
    return Finding(
        statement=statement.id,
        method="derivation",
        verdict=Verdict.INCONCLUSIVE,
        summary=flaw.explain() if confirmed else doubt,
        steps=[ProofLine(name=flaw.name, kind="counter-instance", follows=not confirmed)],
    )


def _summary(shown: list[steps.Premise], beside: list[str]) -> str:
    facts = facts_among(shown)
    own = sum(isinstance(x, steps.Combine | steps.Induction | steps.AtLeast) for x in shown)
    rules = len({x.kind for x in facts if isinstance(x.kind, Rule)})
    also = f" Also proved, for `rate`: {'; '.join(beside)}." if beside else ""
    return (
        f"Follows for all parameter values in {own} exact step{'s' * (own > 1)} from "
        f"{len(facts)} listed facts, which rest on {rules or 'no'} textbook "
        f"rule{'s' * (rules != 1)}.{also}"
    )
