"""A statement's certificate, the facts that it cites and its source's faulty step, as findings."""

from collections.abc import Collection, Iterator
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
        found += _findings(statement, library.forms(statement), statements)
        found += [direct_finding(x) for x in direct if x.statement is statement]
    return found


def certificate_check(statement: str | Statement) -> list[dict[str, Any]]:
    """A "certificate" record if it has a proof, and a "derivation" record if it has a flaw."""
    subject = boundkit.show(statement).statement
    found = _findings(subject, [], ()) if isinstance(subject, Statement) else ()
    return [jsonable(x) for x in found if x.method != "enumeration"]


def _findings(
    statement: Statement, forms: list[Statement], cited: Collection[Statement]
) -> Iterator[Finding]:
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
            shown, lines = proofs[statement], proof_lines(statement, cited)
            beside = [name_beside(statement, x) for x in proofs if x is not statement]
            proved = finding("certificate", Verdict.PROVED, _summary(shown, beside), *lines)
            yield proved.model_copy(update={"trusted": len(facts_among(shown))})
            yield facts_finding(statement, facts_among([x for y in proofs.values() for x in y]))
    if flaw := statement.faulty_step:
        confirmed = flaw.is_confirmed()
        doubt = f"The counter-instance to the step of {flaw.name} is not confirmed."
        line = ProofLine(name=flaw.name, kind="counter-instance", follows=not confirmed)
        yield finding(
            "derivation", Verdict.INCONCLUSIVE, flaw.explain() if confirmed else doubt, line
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
