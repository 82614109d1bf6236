"""Cross-check Lemma 2 and S2 against PEPit's worst cases for randomized coordinate descent.

    python verify/pepit_check.py verify/pepit.json

PEPit maximises the expected error, over all d^T sequences of draws, among all functions of a class
in any dimension, by a semidefinite program. It knows nothing of our proofs. Its coordinates are
blocks, of which single coordinates are a special case. It runs the algorithm's own step. Each
record carries its statement's fingerprint, so it counts for no other.
"""

import json
import sys
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

from PEPit import PEP
from PEPit.functions import BlockSmoothConvexFunctionCheap, SmoothStronglyConvexFunction

from boundkit.algorithms import Algorithm
from boundkit.api.papers import BUILT_IN
from boundkit.calculator.evaluate import sides, unmet
from boundkit.engine.exact.run import unsupported
from boundkit.terms import Assumption, InputError, Quantity, Schedule, Verdict, step_sizes
from boundkit.theory.statement import Statement

# The solver's accuracy. A bound that is attained can seem to be passed by this much.
TOLERANCE = 1e-5


@dataclass(frozen=True)
class Case:
    """The smoothness and the radius are 1, which only fixes the units."""

    d: int
    T: int
    eta: float
    risk_start: float
    sigma: float = 0.0
    schedule: str = Schedule.CONSTANT


_SIZES = ((1, 1), (1, 4), (1, 10), (2, 1), (2, 2), (2, 3), (3, 1), (3, 2))
_CONVEX = [Case(d, T, eta, F) for (d, T), eta, F in product(_SIZES, (1, 0.5, 0.1), (0.02, 0.5, 8))]
_STRONG = [
    Case(d, T, eta, 0.5, sigma)
    for (d, T), eta, sigma in product(_SIZES, (1, 0.5, 0.1), (0.1, 0.6, 0.95))
    # Longer runs at sigma = 0.95 have bounds far below the solver's accuracy.
    if T == 1 or sigma < 0.9
]
_DECAYING = [Case(d, T, 1, 0.5, schedule=Schedule.DECAY) for d, T in _SIZES if T > 1]

CASES = {
    "lemma2.optimization": _CONVEX + _DECAYING,
    "lemma2.sum": _CONVEX,
    "lemma2.contraction": [case for case in _STRONG if case.T == 1],
    "sharp.optimization": _CONVEX + _STRONG,
    "sharp.schedule.optimization": [replace(x, sigma=s) for x in _DECAYING for s in (0, 0.6)],
    "gd.optimization": [case for case in _CONVEX + _STRONG if case.d == 1],
}


def worst_error(statement: Statement, algorithm: Algorithm, case: Case) -> float:
    """The largest E f(output) - f(w*), or for (8) the largest sum of it over w_1 .. w_T."""
    if reason := unsupported(algorithm):
        raise InputError(f"PEPit needs a linear step, and {reason}")
    if algorithm.stochastic:
        raise InputError(f"PEPit is given only F_S, and {algorithm.title} draws examples")
    if {Assumption.CONVEX, Assumption.STRONGLY_CONVEX}.isdisjoint(statement.assumptions):
        raise InputError(f"PEPit is given only convex functions, and {statement.id} covers more")
    problem = PEP()
    blocks = problem.declare_block_partition(d=case.d)
    by_blocks = Assumption.SMOOTH not in statement.assumptions and not case.sigma
    if by_blocks:
        smooth = [1] * case.d
        f = problem.declare_function(BlockSmoothConvexFunctionCheap, partition=blocks, L=smooth)
    else:
        f = problem.declare_function(SmoothStronglyConvexFunction, L=1, mu=case.sigma)
    start = problem.set_initial_point()
    # Without strong convexity, w* is any point within the radius.
    best = f.stationary_point() if case.sigma else problem.set_initial_point()
    problem.set_initial_condition(f(start) <= case.risk_start)
    if Quantity.RISK_BEFORE not in statement.measured:
        problem.set_initial_condition((start - best) ** 2 <= 1)

    def gradient(w: Any, *, on: Any = None, along: Any = None) -> Any:
        return f.gradient(w) if along is None else blocks.get_block(f.gradient(w), int(along[0]))

    summed = Quantity.RISK_SUM in statement.measured
    # Each sequence of draws: its probability, its state, and its iterates before that state.
    runs: list[tuple[float, Any, list[Any]]] = [(1.0, algorithm.start(start), [])]
    for eta in step_sizes(case.eta, case.T, case.schedule).tolist()[: case.T - summed]:
        runs = [
            (p * q, algorithm.step(state, algorithm.split(row), gradient, eta), [*path, state[0]])
            for p, state, path in runs
            for q, row in algorithm.outcomes(2, case.d)
        ]
    error = 0
    for p, (last, *_), path in runs:
        values = [f(w) - f(best) for w in (*path, last)]
        if algorithm.averages and not summed:
            values.append(f(sum(path[1:], path[0]) / len(path)) - f(best))
        error += p * (sum(values) if summed else values[-1])
    # f >= 0 everywhere, so also after a full step from any point.
    for _, slope, value in f.list_of_points:
        for move in [blocks.get_block(slope, i) for i in range(case.d)] if by_blocks else [slope]:
            problem.add_constraint(value >= move**2 / 2)
    problem.set_performance_metric(error)
    worst = problem.solve(solver="CLARABEL", verbose=0)
    if worst is None:
        raise RuntimeError(f"PEPit found no worst case of {statement.id} for {case}")
    return float(worst)


def ratio(statement: Statement, algorithm: Algorithm, case: Case) -> float:
    """The worst case over the bound, with risks measured from f(w*)."""
    worst = worst_error(statement, algorithm, case)
    values = asdict(case) | {"L": 1, "radius": 1, "risk_best": 0, "risk_least": 0}
    values |= {"risk": worst, "risk_sum": worst, "risk_before": case.risk_start}
    if case.schedule != Schedule.CONSTANT:
        values["steps"] = step_sizes(case.eta, case.T, case.schedule)
    if reason := unmet(statement, values):
        raise ValueError(f"{statement.id} {reason} at {case}")
    left, right = sides(statement, values)
    return float(left / right)


def check(statement: Statement, cases: list[Case]) -> dict[str, Any]:
    ratios = [max(ratio(statement, x, case) for x in statement.algorithms) for case in cases]
    # A short run with a small step stays near the trivial bound, which any bound then matches.
    trained = [x for x, case in zip(ratios, cases, strict=True) if case.eta * case.T >= case.d]
    largest = max(ratios)
    return {
        "statement": statement.id,
        "method": "pepit",
        "verdict": Verdict.HOLDS if largest <= 1 + TOLERANCE else Verdict.REFUTED,
        "summary": f"PEPit {version('PEPit')}'s worst cases in {len(cases)} settings reach "
        f"{largest:.3f} of the bound, and {max(trained):.3f} where eta L T >= d.",
        "share": round(largest, 6),
        "fingerprint": statement.fingerprint,
    }


def main(out: Path) -> int:
    records = []
    for name, cases in CASES.items():
        records.append(check(BUILT_IN.statements[name], cases))
        print(f"{name}: {records[-1]['verdict']}. {records[-1]['summary']}", file=sys.stderr)
    out.write_text(json.dumps(records, indent=2) + "\n", encoding="utf-8")
    return int(any(record["verdict"] is not Verdict.HOLDS for record in records))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: python {sys.argv[0]} OUT.json")
    sys.exit(main(Path(sys.argv[1])))
