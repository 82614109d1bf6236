"""Property tests of Assumptions 1-5 and Lemmas 3-4, for one task and loss with its constants."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from hypothesis import strategies as st

from boundkit.calculator.evaluate import sides
from boundkit.checks.verify.falsify import falsify
from boundkit.papers.wu_hu_lei import functions
from boundkit.problems.problem import Problem, Task
from boundkit.terms import Floats, Verdict
from boundkit.theory.statement import Statement

_ASSUMED = {statement.id: assumption for assumption, statement in functions.ASSUMPTIONS.items()}
_OF_ONE_PAIR = ("assumption1", "assumption2", "lemma4")
TESTED = tuple(statement for statement in functions.STATEMENTS if statement.sound)


@dataclass(frozen=True)
class Case:
    """A sample, and the models w and w + move."""

    X: list[list[float]]
    y: list[float]
    w: list[float]
    move: list[float]
    beta: float


@st.composite
def _cases(draw: st.DrawFn, problem: Problem) -> Case:
    def vector(size: int, unit: float) -> list[float]:
        return [draw(st.integers(-8, 8)) * unit for _ in range(size)]

    features, others = draw(st.integers(1, 2)), draw(st.integers(0, 2))
    grades = [1.0, -1.0, 0.0] if problem.task is Task.RANKING else [1.0, -1.0]
    labels = draw(st.permutations(grades[:2])) + [
        draw(st.sampled_from(grades)) for _ in range(others)
    ]
    size = problem.dimension(features)
    unit, reach = (2.0 ** -draw(st.integers(-2, most)) for most in (3, 4))
    rows = [vector(features, unit) for _ in labels]
    w, move = np.array(vector(size, reach)), np.array(vector(size, reach))

    def slope(at: Floats) -> Floats:
        return problem.pair_loss(at, np.array(rows[0]), labels[0], np.array(rows[1]), labels[1])[1]

    # Chance alone rarely straddles a kink closely, so close in on where the gradient changes most.
    with np.errstate(all="ignore"):
        for _ in range(draw(st.integers(0, 20))):
            move = move / 2
            first, second = np.diff([slope(w + i * move) for i in range(3)], axis=0)
            w = w + move if second @ second > first @ first else w
    return Case(rows, labels, w.tolist(), move.tolist(), draw(st.integers(1, 9)) / 10)


def _two_points(
    problem: Problem, case: Case, pairs: list[tuple[int, int]], move: Floats
) -> dict[str, Any]:
    """The symbols of a function g, here the mean loss of the pairs, at w + move and at w."""
    X, base = np.array(case.X), np.array(case.w)

    def g(w: Floats) -> tuple[float, Floats]:
        losses = [problem.pair_loss(w, X[i], case.y[i], X[j], case.y[j]) for i, j in pairs]
        return float(np.mean([x for x, _ in losses])), np.mean([x for _, x in losses], axis=0)

    (value, slope), (base_value, base_slope) = g(base + move), g(base)
    norm = np.linalg.norm
    return {
        "value": value,
        "rise": value - base_value,
        "linear": base_slope @ move,
        "distance": norm(move),
        "gradient": norm(slope),
        "change": norm(slope - base_slope),
        "alignment": (slope - base_slope) @ move,
        # What rounding can do to the differences above.
        "blur": 1e-12
        * (abs(value) + abs(base_value) + norm(slope) * (1 + norm(base) + norm(move))),
    }


def _violations(problem: Problem, case: Case, tested: list[Statement]) -> dict[str, Any]:
    known = problem.constants(np.array(case.X), np.array(case.y))
    if known.L == 0:  # the loss is constant on these rows
        return {}
    constants = {name: getattr(known, name) for name in ("L", "L_coordinate", "G", "sigma")}
    every, move = list(permutations(range(len(case.y)), 2)), np.array(case.move)
    along = np.where(np.arange(len(move)) == np.argmax(np.abs(move)), move, 0)
    found = {}
    with np.errstate(all="ignore"):
        pair, sample, axis = (
            _two_points(problem, case, *how)
            for how in (([(0, 1)], move), (every, move), (every, along))
        )
    for statement in tested:
        points = pair if statement.id in _OF_ONE_PAIR else sample
        points = axis if statement.id == "assumption3" else points
        left, right = sides(statement, points | constants | {"beta": case.beta})
        if left - right > 1e-9 * (abs(left) + abs(right)) + points["blur"]:
            other = np.array(case.w) + (along if points is axis else move)
            inputs = {"X": case.X, "y": case.y, "w": other.tolist(), "w'": case.w}
            found[statement.id] = inputs | {"left": float(left), "right": float(right)}
    return found


def check_loss(
    problem: Problem, examples: int, seed: int, statements: Sequence[Statement] = TESTED
) -> list[dict[str, Any]]:
    """A record for each statement. A refuted one has a small failing input as its "witness"."""
    records, tested = {}, []
    for statement in statements:
        needs = [_ASSUMED[statement.id]] if statement.id in _ASSUMED else statement.assumptions
        absent = [x for x in needs if x not in problem.assumptions]
        if absent:
            summary = f"The problem does not state {absent[0].description}."
            records[statement.id] = {"verdict": Verdict.NOT_APPLICABLE, "summary": summary}
        else:
            tested.append(statement)
    # Each search stops at its first failure, so search again for the statements that are left.
    while tested and (
        case := falsify(
            _cases(problem), lambda x: bool(_violations(problem, x, tested)), examples, seed
        )
    ):
        for id, witness in _violations(problem, case, tested).items():
            summary = f"Fails: {witness['left']:.6g} is above {witness['right']:.6g}."
            records[id] = {"verdict": Verdict.REFUTED, "summary": summary, "witness": witness}
        tested[:] = [statement for statement in tested if statement.id not in records]
    held = {"verdict": Verdict.HOLDS, "summary": f"No violation in up to {examples} inputs."}
    return [
        {"statement": x.id, "method": "property", **records.get(x.id, held)} for x in statements
    ]
