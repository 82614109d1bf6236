"""The exact checks and the mutation table of `boundkit verify`. All of it is in balls."""

from collections.abc import Iterable
from functools import cache

from boundkit.algorithms import Algorithm
from boundkit.checks.exact.family import build
from boundkit.checks.exact.mutants import as_text, mutants
from boundkit.checks.exact.near_worst import COUNTEREXAMPLES, NEAR_WORST, problems_for
from boundkit.checks.exact.record import to_record
from boundkit.checks.exact.trial import Comparison, Trial, domain, unsupported
from boundkit.checks.results import Record, jsonable
from boundkit.terms import Verdict
from boundkit.theory.catalog import STATEMENTS
from boundkit.theory.statement import Statement

Finding = tuple[str, Trial, Comparison]


def exact_checks(statement: str | Statement) -> list[Record]:
    """The check records of a statement or an id; none if it is `unsupported`.

    There is one for each counterexample to (14) that refutes it, and else one for all problems.
    """
    statement = STATEMENTS[statement] if isinstance(statement, str) else statement
    if unsupported(statement):
        return []
    head = {"statement": statement.id, "method": "exact"}
    tried = _findings(statement)
    findings = [x for x in tried if x[2].defined]
    if not tried:
        summary = "None of the near-worst problems meets its assumptions and conditions."
        return [head | {"verdict": Verdict.NOT_APPLICABLE, "summary": summary}]
    name, _, sides = worst = _worst(tried)
    if sides.violated:
        known = [x for x in findings if x[0] in COUNTEREXAMPLES and x[2].violated]
        return [head | _refutation(*finding) for finding in known or [worst]]
    if not findings or (domain(statement) and len(findings) < len(tried)):
        summary = (
            f"A side has no certain value on {len(tried) - len(findings)} near-worst problems."
        )
        return [head | {"verdict": Verdict.INCONCLUSIVE, "summary": summary}]
    summary = f"No violation on {len(findings)} near-worst problems, with no sampling."
    if sides.ratio is not None:
        summary += f" The left side reached {sides.ratio:.3g} of the right, on {name}."
    return [head | {"verdict": Verdict.HOLDS, "summary": summary, "share": sides.ratio}]


def mutation_rows(statement_id: str) -> list[Record]:
    """A row for each mutant of a sound statement. `check` holds the arguments that restate it."""
    statement = STATEMENTS[statement_id]
    if not statement.sound or unsupported(statement):
        return []
    rows = []
    for label, mutant in mutants(statement).items():
        *_, sides = _worst(_findings(mutant))
        arguments = as_text(mutant)
        verdict = Verdict.REFUTED if sides.violated else Verdict.INCONCLUSIVE
        rows.append(
            {"statement": statement_id, "mutation": label, "verdict": verdict, "share": sides.ratio}
            | {"claim": arguments and arguments["claim"], "check": arguments}
        )
    return rows


@cache
def _trial(name: str, algorithm: Algorithm) -> Trial:
    return Trial(*build((NEAR_WORST | COUNTEREXAMPLES)[name], algorithm))


def _findings(statement: Statement) -> list[Finding]:
    trials = [(name, _trial(name, algorithm)) for name, algorithm in problems_for(statement)]
    return [(name, x, x.compare(statement)) for name, x in trials if not x.obstacle(statement)]


def _worst(findings: Iterable[Finding]) -> Finding:
    return max(findings, key=lambda x: (x[2].violated, x[2].ratio is not None, x[2].ratio))


def _refutation(name: str, trial: Trial, sides: Comparison) -> Record:
    left, right = (side.str(10, radius=False) for side in (sides.left, sides.right))
    return {
        "verdict": Verdict.REFUTED,
        "summary": f"On {name}, the left side is {left} and the right side is only {right}, "
        "certified in ball arithmetic.",
        "share": sides.ratio,
        "witness": jsonable(to_record(trial.problem, trial.run)),
    }
