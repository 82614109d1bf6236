"""A statement's certificate, and the faulty step of its source, as check records."""

from typing import Any

from boundkit.terms import Verdict
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.printing import text
from boundkit.theory.proofs import steps
from boundkit.theory.proofs.catalog import CERTIFICATES
from boundkit.theory.proofs.checker import Rejected, check
from boundkit.theory.proofs.flaws import FLAWS, Flaw, m
from boundkit.theory.statement import Statement

_KINDS = {steps.Combine: "identity", steps.Induction: "induction", steps.AtLeast: "cases"}


def certificate_check(statement_id: str) -> list[dict[str, Any]]:
    """A "certificate" record if the statement has one, and a "derivation" record if it has a flaw.

    A rejected certificate and a faulty step are both inconclusive: neither refutes a statement.
    """
    statement, records = STATEMENTS[statement_id], []
    if statement_id in CERTIFICATES:
        records.append(_certificate(statement, CERTIFICATES[statement_id]))
    if statement_id in FLAWS:
        records.append(_derivation(FLAWS[statement_id]))
    return [{"statement": statement_id, **record} for record in records]


def _certificate(statement: Statement, last: steps.Combine) -> dict[str, Any]:
    try:
        shown = check(statement, last)
    except Rejected as error:
        verdict, summary = Verdict.INCONCLUSIVE, f"The certificate is rejected at {error}."
        listed = [{"name": str(error), "kind": "rejected", "follows": False}]
    else:
        used = [step.fact if isinstance(step, steps.Cite) else step for step in shown]
        kinds = [str(x.kind) if isinstance(x, steps.Fact) else _KINDS.get(type(x)) for x in used]
        listed = [
            {"name": steps.describe(step), "kind": kind, "follows": True}
            for step, kind in zip(used, kinds, strict=True)
            if kind
        ]
        facts = sum(isinstance(step, steps.Fact) for step in used)
        outside = kinds.count(steps.Kind.PROBABILITY) + kinds.count(steps.Kind.LITERATURE)
        own = len(listed) - facts
        verdict = Verdict.PROVED
        summary = (
            f"Follows for all parameter values in {own} exact step{'s' * (own > 1)} from {facts} "
            f"listed facts, {outside or 'none'} of them from probability or the literature."
        )
    return {"method": "certificate", "verdict": verdict, "summary": summary, "steps": listed}


def _derivation(flaw: Flaw) -> dict[str, Any]:
    confirmed = flaw.is_confirmed()
    return {
        "method": "derivation",
        "verdict": Verdict.INCONCLUSIVE,
        "summary": explain(flaw)
        if confirmed
        else f"The counter-instance to the step of {flaw.name} is not confirmed.",
        "steps": [{"name": flaw.name, "kind": "counter-instance", "follows": not confirmed}],
    }


def explain(flaw: Flaw) -> str:
    """The counter-instance in one sentence."""
    wrong = flaw.instance(flaw.conclusion)
    # A value that merely repeats a premise's right side is too long to print.
    values = ", ".join(f"{x} = {text(v)}" for x, v in flaw.values.items() if v.count_ops() < 10)
    if wrong.margin.has(m):
        outcome = f"its conclusion fails by a factor that tends to {text(flaw.factor())} with m"
    else:
        outcome = f"it concludes {text(wrong.left)} <= {text(wrong.right)}"
    return (
        f"The step of {flaw.name} does not follow: at {values}, its premises hold "
        f"and {outcome.replace('to oo', 'to infinity')}."
    )
