"""The exact checks and the mutation table of `boundkit verify`. All of it is in balls."""

import math
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

from flint import arb
from sympy import Expr

from boundkit.algorithms import Algorithm
from boundkit.calculator.arithmetic import BALL, formula
from boundkit.checks.exact.family import build
from boundkit.checks.exact.mutants import Mutant, mutants, mutated, restated
from boundkit.checks.exact.near_worst import near_worst
from boundkit.checks.exact.needs import domain, unsupported
from boundkit.checks.exact.record import to_record
from boundkit.checks.exact.trial import Sides, Trial
from boundkit.checks.results import Finding, jsonable
from boundkit.engine.exact.arithmetic import DOUBLE, precision
from boundkit.engine.exact.counts import TooLarge
from boundkit.terms import Assumption, Verdict
from boundkit.theory.library import Library
from boundkit.theory.paper import HardProblem
from boundkit.theory.statement import Statement


class _Tried(NamedTuple):
    problem: HardProblem
    trial: Trial
    sides: Sides


@precision(DOUBLE)
def exact_checks(statement: Statement, library: Library) -> list[Finding]:
    """One finding for each of the papers' hard problems that refutes it, and else one in all.

    There are none if the statement is `unsupported`.
    """
    if unsupported(statement):
        return []
    finding = partial(Finding, statement=statement.id, method="exact")
    cases = _cases(statement, library)
    if not cases:
        summary = "None of the near-worst problems meets its assumptions and conditions."
        return [finding(verdict=Verdict.NOT_APPLICABLE, summary=summary)]
    worst = max(cases, key=_strain)
    if worst.sides.violated:
        known = [x for x in cases if x.sides.violated and x.problem in library.hard_problems]
        return [_refutation(statement, case) for case in known or [worst]]
    defined = sum(case.sides.defined for case in cases)
    if not defined or (domain(statement) and defined < len(cases)):
        summary = f"A side has no certain value on {len(cases) - defined} near-worst problems."
        return [finding(verdict=Verdict.INCONCLUSIVE, summary=summary)]
    summary = f"No violation on {defined} near-worst problems, with no sampling."
    if (ratio := worst.sides.ratio) is not None:
        summary += f" The left side reached {ratio:.3g} of the right, on {worst.problem.name}."
    summary += "".join(_on_own_problems(statement, cases, library))
    return [finding(verdict=Verdict.HOLDS, summary=summary, share=ratio)]


def _on_own_problems(statement: Statement, cases: list[_Tried], library: Library) -> Iterator[str]:
    """What came of each hard problem of the user's paper that has the statement."""
    ratios = {case.problem: case.sides.ratio for case in cases}
    for paper in library.own:
        for problem in paper.hard_problems if statement in paper.statements else ():
            if (ratio := ratios.get(problem)) is None:
                yield f' Your problem "{problem.name}" gives no ratio for this statement.'
            else:
                yield f' On your problem "{problem.name}" the ratio is {ratio:.3g}.'


@precision(DOUBLE)
def mutation_rows(statement: Statement, library: Library) -> list[Mutant]:
    """A row for each mutant of a sound statement to which some problem applies."""
    if not statement.sound or unsupported(statement):
        return []
    cases, rows = _cases(statement, library), []
    for label, factor in mutants(statement).items():
        # The statement's own sides tell where its mutant is weakest, and it is checked there.
        mutant, ranked = mutated(statement, factor), sorted(_scaled(cases, factor), key=_strain)
        if sides := next(filter(None, (_sides(mutant, x.trial) for x in reversed(ranked))), None):
            arguments = restated(statement, factor)
            row = Mutant(
                statement=statement.id,
                mutation=label,
                verdict=Verdict.REFUTED if sides.violated else Verdict.INCONCLUSIVE,
                share=sides.ratio,
                claim=arguments.claim if arguments else None,
                check=arguments,
            )
            rows.append(row)
    return rows


@lru_cache(maxsize=1024)
def _trial(algorithm: Algorithm, **design: float) -> Trial:
    return Trial(*build(design, algorithm))


@lru_cache(maxsize=4096)
def _sides(statement: Statement, trial: Trial) -> Sides | None:
    """None if the statement does not apply."""
    with suppress(TooLarge):  # as with a large batch, which has too many outcomes
        if not trial.obstacle(statement):
            return trial.compare(statement)
    return None


def _cases(statement: Statement, library: Library) -> list[_Tried]:
    pointwise = {"additive": 1} if Assumption.POINTWISE in statement.assumptions else {}
    cases = []
    for algorithm in statement.algorithms:
        own = (x for x in library.hard_problems if x.algorithm == algorithm)
        for problem in (*near_worst(algorithm), *near_worst(algorithm, pieces=True), *own):
            trial = _trial(algorithm, **{**problem.design, **pointwise})
            if sides := _sides(statement, trial):
                cases.append(_Tried(problem, trial, sides))
    return cases


def _scaled(cases: list[_Tried], factor: Expr) -> Iterator[_Tried]:
    """With each right side times the factor, where the problem has its constants."""
    used = {symbol.name for symbol in factor.free_symbols}
    for case in cases:
        if used <= case.trial.constants.keys():
            value = formula(factor, BALL)({x: arb(case.trial.constants[x]) for x in used})
            yield case._replace(sides=Sides(case.sides.left, case.sides.right * value))


def _strain(case: _Tried) -> tuple[bool, float]:
    ratio = case.sides.ratio
    return case.sides.violated, -math.inf if ratio is None else ratio


def _refutation(statement: Statement, case: _Tried) -> Finding:
    left, right = (side.str(10, radius=False) for side in (case.sides.left, case.sides.right))
    return Finding(
        statement=statement.id,
        method="exact",
        verdict=Verdict.REFUTED,
        summary=f"On {case.problem.name}, the left side is {left} and the right side is only "
        f"{right}, certified in ball arithmetic.",
        share=case.sides.ratio,
        witness=jsonable(to_record(case.trial.problem, case.trial.run)),
    )
