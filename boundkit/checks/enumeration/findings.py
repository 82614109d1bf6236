"""The facts of a certificate, and a paper's direct checks, on every outcome of tiny problems.

Nothing is sampled. Sums are in floats, so a claim may miss by `TOLERANCE`.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
from sympy import Add, Expr, Integer, Mul, Pow, Sum

from boundkit.algorithms import BUILT_IN
from boundkit.calculator.evaluate import sides, unmet
from boundkit.checks.enumeration import one_run, two_runs
from boundkit.checks.enumeration.outcomes import Outcomes, Values
from boundkit.checks.enumeration.problems import CASES, Case
from boundkit.checks.results import Finding
from boundkit.terms import InputError, Verdict
from boundkit.theory import symbols as sym
from boundkit.theory.paper import DirectCheck
from boundkit.theory.proofs.algebra import Claim, at
from boundkit.theory.proofs.rules import Rule
from boundkit.theory.proofs.steps import Fact
from boundkit.theory.statement import Statement, Steps

TOLERANCE = 1e-11

# Together they give the value of each unknown of the facts.
_UNKNOWNS = (
    one_run.setting,
    one_run.along_the_path,
    one_run.outputs,
    one_run.anchors,
    one_run.one_function,
    two_runs.neighbours,
    two_runs.left_out,
    two_runs.skipping,
    two_runs.lengths,
)
_OPERATIONS: dict[type, Callable[[list[float]], float]] = {
    Add: math.fsum,
    Mul: math.prod,
    Pow: lambda pair: math.pow(*pair),
}


def facts_finding(statement: Statement, cited: Sequence[Fact]) -> Finding:
    """A fact that fails voids its certificates but refutes no statement: they are inconclusive."""
    if wrong := [fact.name for fact in cited if not holds(fact)]:
        summary = f"A fact that its certificate cites fails on a tiny problem: {wrong[0]}."
        return _finding(statement, Verdict.INCONCLUSIVE, summary)
    outside = sum(isinstance(fact.kind, Rule) for fact in cited)
    among = f", {outside} of them by textbook rules," if outside else ""
    summary = f"The {len(cited)} facts that its certificate cites{among} hold on tiny problems."
    return _finding(statement, Verdict.HOLDS, summary)


@cache
def holds(fact: Fact) -> bool:
    """At every time, on each tiny problem that the fact is about; there must be one."""
    margins = [
        _number(_margin(fact.claim, time, len(case.steps)), _values(case))
        for case in _cases(fact)
        for time in range(len(case.steps))
        if all(_is_met(x, time, case) for x in fact.provided)
    ]
    most = TOLERANCE if fact.claim.relation == "==" else math.inf
    return bool(margins) and all(-TOLERANCE <= margin <= most for margin in margins)


def direct_finding(check: DirectCheck) -> Finding:
    """The statement itself, at the values that its paper gives or else on the tiny problems."""
    statement = check.statement
    instances = [check.values()] if check.values else list(map(_named, _cases(statement)))
    needed = {
        x.name for x in statement.needed_for(statement.left, statement.right, *statement.conditions)
    }
    for values in instances:
        if lacking := needed - values.keys():
            raise InputError(f"the direct check of {statement.id} has no value of {min(lacking)}")
    pairs = [sides(statement, x) for x in instances if not unmet(statement, x)]
    pairs = [(float(left), float(right)) for left, right in pairs]
    if not pairs or not all(math.isfinite(left) and 0 < right < math.inf for left, right in pairs):
        summary = "Its direct check must meet its conditions and give a positive bound."
        return _finding(statement, Verdict.INCONCLUSIVE, summary)
    ratio = max(left / right for left, right in pairs)
    met = Verdict.HOLDS if statement.sound else Verdict.INCONCLUSIVE
    where = check.words or f"Over every outcome of {len(pairs)} tiny problems, its left side"
    summary = f"{where} reaches {ratio:.3g} of the bound."
    return _finding(
        statement, met if ratio <= 1 + TOLERANCE else Verdict.REFUTED, summary, share=ratio
    )


def _finding(statement: Statement, verdict: Verdict, summary: str, **more: Any) -> Finding:
    return Finding(
        statement=statement.id, method="enumeration", verdict=verdict, summary=summary, **more
    )


def _cases(subject: Fact | Statement) -> Iterator[Case]:
    for case in CASES:
        covered = {
            Steps.ANY: True,
            Steps.NONINCREASING: list(case.steps) == sorted(case.steps, reverse=True),
            Steps.CONSTANT: len(set(case.steps)) == 1,
        }[subject.steps]
        about = case.algorithm in (subject.algorithms or BUILT_IN)
        if covered and about and set(subject.assumptions) <= case.problem.assumptions:
            yield case


def _is_met(proviso: Claim, time: int, case: Case) -> bool:
    margin = _number(_margin(proviso, time, len(case.steps)), _values(case))
    return margin > 0 if proviso.relation == "<" else margin >= -1e-15


@cache
def _values(case: Case) -> Values:
    outcomes = Outcomes(case)
    return {name: float(x) for group in _UNKNOWNS for name, x in group(outcomes).items()}


def _named(case: Case) -> dict[str, object]:
    """As the calculator takes them."""
    values, times = _values(case), range(1, len(case.steps) + 1)
    return {x.name: values[x] for x in sym.GIVEN & values.keys()} | {
        "T": len(times),
        "d": case.problem.dimension,
        "eta": values[sym.eta_max],
        "steps": np.array([values[sym.step[j]] for j in times]),
        "risks": np.array([values[sym.path_risk[j]] for j in times]),
    }


@cache
def _margin(claim: Claim, time: int, updates: int) -> Expr:
    """The claim's margin at one time, with its sums written out."""
    margin = at(claim.margin, time).xreplace({sym.T: Integer(updates)})
    return margin.doit() if margin.has(Sum) else margin


def _number(expression: Expr, values: Values) -> float:
    if expression.func in _OPERATIONS:
        return float(_OPERATIONS[expression.func]([_number(x, values) for x in expression.args]))
    return float(expression if expression.is_Number else values[expression])
