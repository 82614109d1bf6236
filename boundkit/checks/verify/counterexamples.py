"""Each witness written out as `check` would, and followed along its run."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from boundkit.checks.exact.record import ProblemRecord, from_record
from boundkit.checks.exact.trial import Trial
from boundkit.checks.results import Finding, parse
from boundkit.checks.search.answer import of_judgement
from boundkit.checks.search.results import Question
from boundkit.checks.search.witness import judge
from boundkit.checks.verify.results import Counterexample
from boundkit.checks.verify.scope import Scope
from boundkit.engine.exact.run import ExactRun
from boundkit.terms import InputError
from boundkit.theory.statement import Statement

_POINTS, _BEYOND = 20, 4  # of T: up to the witness's own, and past it


def counterexamples(scope: Scope, findings: Sequence[Finding]) -> Iterator[Counterexample]:
    statements = {x.id: x for x in scope.statements}
    repairs = {x: y for paper in scope.library.papers for x, y in paper.repairs.items()}
    for finding in findings:
        if not (finding.witness and finding.method in ("exact", "search")):
            continue
        statement = statements[finding.statement]
        problem, run = from_record(parse(ProblemRecord, finding.witness), statement.algorithms)
        judgement = judge(statement, problem, run, None)
        question = Question(text=statement.id, assume=None, where=[], algorithm=None)
        answer = of_judgement(statement, question, judgement, None)
        if answer.witness:
            repair = repairs.get(statement)
            alike = [repair] if repair and repair.left == statement.left else []
            trials = list(_along(judgement.trial))
            sides = {x.id: [_sides(trial, x) for trial in trials] for x in (statement, *alike)}
            yield Counterexample(
                statement=statement.id,
                answer=answer,
                T=[trial.run.steps for trial in trials],
                left=[left for left, _ in sides[statement.id]],
                bounds={id: [right for _, right in both] for id, both in sides.items()},
            )


def _along(trial: Trial) -> Iterator[Trial]:
    """In floats, as balls take a hundred times as long. Listed steps end with the witness."""
    run = trial.run
    last = _POINTS if run.schedule else _POINTS + _BEYOND
    stops = {max(1, run.steps * k // _POINTS) for k in range(1, last + 1)}
    for T in sorted(stops if run.schedule else {*stops, run.steps + (run.steps < _POINTS)}):
        with suppress(InputError):  # past a limit of the exact engine
            steps = list(run.schedule[:T]) or run.eta
            yield Trial(trial.problem, ExactRun.of(run.algorithm, run.n, T, steps), rough=True)


def _sides(trial: Trial, statement: Statement) -> tuple[float | None, float | None]:
    """Nothing where the statement does not apply, or floats leave a side unknown."""
    with suppress(InputError):
        if not trial.obstacle(statement):
            sides = trial.compare(statement)
            if all(100 * x.rad() <= abs(x) for x in (sides.left, sides.right)):
                return float(sides.left), float(sides.right)
    return None, None
