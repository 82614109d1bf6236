"""The exact checks and the mutation table of `boundkit verify`. All of it is in balls."""

from collections.abc import Iterable
from functools import cache

from boundkit.algorithms import Algorithm
from boundkit.checks.exact.family import build
from boundkit.checks.exact.mutants import as_text, mutants
from boundkit.checks.exact.near_worst import COUNTEREXAMPLES, NEAR_WORST, problems_for
from boundkit.checks.exact.record import to_record
from boundkit.checks.exact.trial import Comparison, Trial, measurable
from boundkit.checks.results import Record
from boundkit.terms import Verdict
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.statement import Statement

__all__ = ["exact_checks", "measurable", "mutation_rows"]

Finding = tuple[str, Trial, Comparison]


def exact_checks(statement: str | Statement) -> list[Record]:
    """The check records of a statement or an id; none if it is not `measurable`.

    There is one for each counterexample to (14) that refutes it, and else one for all problems.
    """
    statement = STATEMENTS[statement] if isinstance(statement, str) else statement
    if not measurable(statement):
        return []
    head = {"statement": statement.id, "method": "exact"}
    findings = _findings(statement)
    if not findings:
        summary = "None of the near-worst problems meets its assumptions and conditions."
        return [head | {"verdict": Verdict.NOT_APPLICABLE, "summary": summary}]
    name, _, sides = worst = _worst(findings)
    if sides.violated:
        known = [x for x in findings if x[0] in COUNTEREXAMPLES and x[2].violated]
        return [head | _refutation(*finding) for finding in known or [worst]]
    summary = f"No violation on {len(findings)} near-worst problems, with no sampling."
    if sides.share is not None:
        summary += f" The left side reached {sides.share:.3g} of the right, on {name}."
    return [head | {"verdict": Verdict.HOLDS, "summary": summary, "share": sides.share}]


def mutation_rows(statement_id: str) -> list[Record]:
    """A row for each mutant of a sound statement. `check` holds the arguments that restate it."""
    statement = STATEMENTS[statement_id]
    if not (statement.sound and measurable(statement)):
        return []
    rows = []
    for label, mutant in mutants(statement).items():
        *_, sides = _worst(_findings(mutant))
        arguments = as_text(mutant)
        verdict = Verdict.REFUTED if sides.violated else Verdict.INCONCLUSIVE
        rows.append(
            {"statement": statement_id, "mutation": label, "verdict": verdict, "share": sides.share}
            | {"claim": arguments and arguments["claim"], "check": arguments}
        )
    return rows


@cache
def _trial(name: str, algorithm: Algorithm) -> Trial:
    return Trial(*build((NEAR_WORST | COUNTEREXAMPLES)[name], algorithm))


def _findings(statement: Statement) -> list[Finding]:
    trials = [(name, _trial(name, algorithm)) for name, algorithm in problems_for(statement)]
    found = [(name, x, x.compare(statement)) for name, x in trials if not x.obstacle(statement)]
    return [finding for finding in found if finding[2].defined]


def _worst(findings: Iterable[Finding]) -> Finding:
    return max(findings, key=lambda x: (x[2].violated, x[2].share is not None, x[2].share))


def _refutation(name: str, trial: Trial, sides: Comparison) -> Record:
    left, right = (side.str(10, radius=False) for side in (sides.left, sides.right))
    return {
        "verdict": Verdict.REFUTED,
        "summary": f"On {name}, the left side is {left} and the right side is only {right}, "
        "certified in ball arithmetic.",
        "share": sides.share,
        "witness": to_record(trial.problem, trial.run),
    }
