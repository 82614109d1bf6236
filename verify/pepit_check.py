"""Cross-check Lemma 2 and S2 against PEPit's worst cases for randomized coordinate descent.

    python verify/pepit_check.py verify/pepit.json

PEPit maximises the expected error, over all d^T sequences of draws, among all functions of a class
in any dimension, by a semidefinite program. It knows nothing of our proofs. Its coordinates are
blocks, of which single coordinates are a special case.
"""

import json
import sys
from dataclasses import asdict, dataclass
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from PEPit import PEP
from PEPit.functions import BlockSmoothConvexFunctionCheap, SmoothStronglyConvexFunction

from boundkit.calculator.evaluate import sides, unmet
from boundkit.terms import Assumption, Quantity, Schedule, Verdict, step_sizes
from boundkit.theory.catalog import STATEMENTS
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
    "gd.optimization": [case for case in _CONVEX + _STRONG if case.d == 1],
}


def worst_error(statement: Statement, case: Case) -> float:
    """The largest E f(w_{T+1}) - f(w*), or for (8) the largest sum of it over w_1 .. w_T."""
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
    points, errors = [start], [f(start) - f(best)]
    summed = Quantity.RISK_SUM in statement.measured
    for size in step_sizes(case.eta, case.T - summed, case.schedule).tolist():
        points = [
            w - size * blocks.get_block(f.gradient(w), i) for w in points for i in range(case.d)
        ]
        errors.append(np.mean([f(w) for w in points]) - f(best))
    # f >= 0 everywhere, so also after a full step from any point.
    for _, slope, value in f.list_of_points:
        for move in [blocks.get_block(slope, i) for i in range(case.d)] if by_blocks else [slope]:
            problem.add_constraint(value >= move**2 / 2)
    problem.set_performance_metric(np.sum(errors) if summed else errors[-1])
    worst = problem.solve(solver="CLARABEL", verbose=0)
    if worst is None:
        raise RuntimeError(f"PEPit found no worst case of {statement.id} for {case}")
    return float(worst)


def share(statement: Statement, case: Case) -> float:
    """The worst case over the bound, with risks measured from f(w*)."""
    worst = worst_error(statement, case)
    values = asdict(case) | {"L": 1, "radius": 1, "risk_best": 0, "risk_least": 0}
    values |= {"risk": worst, "risk_sum": worst, "risk_before": case.risk_start}
    if case.schedule != Schedule.CONSTANT:
        values["steps"] = step_sizes(case.eta, case.T, case.schedule)
    if reason := unmet(statement, values):
        raise ValueError(f"{statement.id} {reason} at {case}")
    left, right = sides(statement, values)
    return float(left / right)


def check(statement: Statement, cases: list[Case]) -> dict[str, Any]:
    shares = [share(statement, case) for case in cases]
    # A short run with a small step stays near the trivial bound, which any bound then matches.
    trained = [x for x, case in zip(shares, cases, strict=True) if case.eta * case.T >= case.d]
    largest = max(shares)
    return {
        "statement": statement.id,
        "method": "pepit",
        "verdict": Verdict.HOLDS if largest <= 1 + TOLERANCE else Verdict.REFUTED,
        "summary": f"PEPit {version('PEPit')}'s worst cases in {len(cases)} settings reach "
        f"{largest:.3f} of the bound, and {max(trained):.3f} where eta L T >= d.",
        "share": round(largest, 6),
    }


def main(out: Path) -> int:
    records = []
    for name, cases in CASES.items():
        records.append(check(STATEMENTS[name], cases))
        print(f"{name}: {records[-1]['verdict']}. {records[-1]['summary']}", file=sys.stderr)
    out.write_text(json.dumps(records, indent=2) + "\n", encoding="utf-8")
    return int(any(record["verdict"] is not Verdict.HOLDS for record in records))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: python {sys.argv[0]} OUT.json")
    sys.exit(main(Path(sys.argv[1])))
