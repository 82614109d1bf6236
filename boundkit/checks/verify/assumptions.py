"""Property tests of statements about a function at two points, on each task and loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations, product
from math import hypot
from typing import Any

import numpy as np
from hypothesis import strategies as st

from boundkit.calculator.evaluate import sides, unmet
from boundkit.checks.exact.needs import names
from boundkit.checks.jobs import Job
from boundkit.checks.results import Finding
from boundkit.checks.verify.evidence import Contribution, Evidence, failures_among
from boundkit.checks.verify.falsify import falsify
from boundkit.problems.losses import HINGE, LOSSES
from boundkit.problems.problem import Problem, Task
from boundkit.terms import Assumption, Floats, Verdict
from boundkit.theory.paper import Property
from boundkit.theory.statement import Statement

TASKS = (Task.AUC, Task.RANKING, Task.METRIC)
RIDGES = (0.0, 0.25)
CLAIMED_SMOOTHNESS = 1000.0
_ENTRIES = st.integers(-8, 8)
_OF_POINTS = ("value", "rise", "linear", "distance", "gradient", "change", "alignment", "beta")
_PROBLEMS = {"/".join(map(str, x)): Problem(*x) for x in product(TASKS, LOSSES, RIDGES)}
_NEEDS = {"L": Assumption.SMOOTH, "L_coordinate": Assumption.SMOOTH, "G": Assumption.LIPSCHITZ}


class LossEvidence(Evidence[list[Finding]]):
    name = "property"

    def subjects(self) -> list[Statement]:
        return [x for x in self.scope.selected if not x.algorithms]

    def unsupported(self, statement: Statement) -> str | None:
        if unknown := names(statement) - {*_OF_POINTS, *_NEEDS, "sigma"}:
            return f"a function at two points has no value for {', '.join(sorted(unknown))}"
        return None

    def jobs(self) -> Iterator[Job[list[Finding]]]:
        listed = (x for paper in self.library.papers for x in paper.tested_properties)
        properties = [x for x in listed if x.statement in self.tested]
        examples = self.study.examples
        for name, problem in _PROBLEMS.items() if properties else ():
            arguments = {"problem": problem, "properties": properties, "examples": examples}
            yield self.seeded(f"loss/{name}", check_loss, examples / 400, **arguments)
        if smooth := [x for x in properties if x.states is Assumption.SMOOTH]:
            yield self.seeded("hinge", hinge_is_not_smooth, 1, smoothness=smooth[0])

    def conclude(self, values: list[list[Finding]]) -> Contribution:
        """One finding for each failure, and one for all the problems on which a statement held."""
        findings, kink = [], [x for found in values[len(_PROBLEMS) :] for x in found]
        for column in zip(*values[: len(_PROBLEMS)], strict=True):
            for name, x in zip(_PROBLEMS, column, strict=True):
                if x.verdict is Verdict.REFUTED:
                    summary = f"For {name} (task/loss/ridge): {x.summary}"
                    findings.append(x.model_copy(update={"summary": summary}))
            if held := [x for x in column if x.verdict is Verdict.HOLDS]:
                scope = f"For each of the {len(held)} tasks, losses and ridges that state it"
                summary = f"{scope}: {held[0].summary.lower()}"
                findings.append(held[0].model_copy(update={"summary": summary}))
            elif all(x.verdict is Verdict.NOT_APPLICABLE for x in column):
                findings.append(column[0])
        return Contribution(self.noting_defaults(findings) + kink, failures=failures_among(kink))


def hinge_is_not_smooth(smoothness: Property, seed: int) -> list[Finding]:
    """The test of smoothness must have teeth: it has to catch a hinge that claims to be smooth."""
    pretender = Problem(Task.AUC, replace(HINGE, smoothness=CLAIMED_SMOOTHNESS))
    (found,) = check_loss(pretender, [smoothness], 5000, seed)
    caught = found.verdict is Verdict.REFUTED
    summary = (
        f"The hinge loss is {'found not smooth' if caught else 'wrongly passed as smooth'}: "
        f"it was tested with a claimed curvature of {CLAIMED_SMOOTHNESS:g}."
    )
    verdict = Verdict.NOT_APPLICABLE if caught else Verdict.INCONCLUSIVE
    return [found.model_copy(update={"verdict": verdict, "summary": summary})]


@dataclass(frozen=True)
class _Case:
    """A sample, and the models w and w + move."""

    X: Floats
    y: list[float]
    w: Floats
    move: Floats
    beta: float = 0.5

    def mean_loss(
        self, problem: Problem, w: Floats, pairs: list[tuple[int, int]]
    ) -> tuple[float, Floats]:
        """With its gradient."""
        losses = (
            problem.pair_loss(w, self.X[i], self.y[i], self.X[j], self.y[j]) for i, j in pairs
        )
        values, slopes = zip(*losses, strict=True)
        return sum(values) / len(pairs), np.add.reduce(slopes) / len(pairs)


@st.composite
def _cases(draw: st.DrawFn, problem: Problem) -> _Case:
    def vector(size: int, unit: float) -> Floats:
        return np.array([draw(_ENTRIES) * unit for _ in range(size)])

    features, others = draw(st.integers(1, 2)), draw(st.integers(0, 2))
    grades = [1.0, -1.0, 0.0] if problem.task is Task.RANKING else [1.0, -1.0]
    labels = draw(st.permutations(grades[:2])) + [
        draw(st.sampled_from(grades)) for _ in range(others)
    ]
    size = problem.dimension(features)
    unit, reach = (2.0 ** -draw(st.integers(-2, most)) for most in (3, 4))
    X = np.array([vector(features, unit) for _ in labels])
    w, move = vector(size, reach), vector(size, reach)

    def slope(at: Floats) -> Floats:
        return problem.pair_loss(at, X[0], labels[0], X[1], labels[1])[1]

    # Chance alone rarely straddles a kink closely, so close in on where the gradient changes most.
    with np.errstate(all="ignore"):
        near, far = slope(w), slope(w + move)
        for _ in range(draw(st.integers(0, 20))):
            move = move / 2
            middle = slope(w + move)
            first, second = middle - near, far - middle
            if second @ second > first @ first:
                w, near = w + move, middle
            else:
                far = middle
    return _Case(X, labels, w, move, draw(st.integers(1, 9)) / 10)


def _two_points(problem: Problem, case: _Case, of: str) -> tuple[Floats, dict[str, Any]]:
    """The second model, and the symbols of the function that `Property.of` names."""
    pairs = [(0, 1)] if of == "pair" else list(permutations(range(len(case.y)), 2))
    base, move = case.w, case.move
    if of == "coordinate":
        move = np.where(np.arange(len(move)) == np.argmax(np.abs(move)), move, 0)
    value, slope = case.mean_loss(problem, base + move, pairs)
    base_value, base_slope = case.mean_loss(problem, base, pairs)
    distance, gradient = hypot(*move), hypot(*slope)
    return base + move, {
        "value": value,
        "rise": value - base_value,
        "linear": base_slope @ move,
        "distance": distance,
        "gradient": gradient,
        "change": hypot(*(slope - base_slope)),
        "alignment": (slope - base_slope) @ move,
        # What rounding can do to the differences above.
        "blur": 1e-12 * (abs(value) + abs(base_value) + gradient * (1 + hypot(*base) + distance)),
    }


def _at_margins(problem: Problem, margins: tuple[float, float]) -> list[_Case]:
    """Two rows on which the loss of a pair is that of one margin, moved both ways."""
    X = np.array([[1.0], [-1.0 if problem.task is Task.POINTWISE else 0.0]])
    a, b = (np.array([margin + (problem.task is Task.METRIC)]) for margin in margins)
    return [_Case(X, [1.0, -1.0], a, b - a), _Case(X, [1.0, -1.0], b, a - b)]


def _violations(problem: Problem, case: _Case, tested: list[Property]) -> dict[str, Any]:
    known = problem.constants(case.X, np.array(case.y))
    if known.L == 0:  # the loss is constant on these rows
        return {}
    constants = {name: getattr(known, name) for name in (*_NEEDS, "sigma")}
    with np.errstate(all="ignore"):
        points = {of: _two_points(problem, case, of) for of in {x.of for x in tested}}
    found = {}
    for x in tested:
        statement, (other, symbols) = x.statement, points[x.of]
        drawn = all(y.symbol.name != "beta" for y in statement.defaults)
        values = symbols | constants | ({"beta": case.beta} if drawn else {})
        left, right = sides(statement, values)
        blur = 1e-9 * (abs(left) + abs(right)) + values["blur"]
        if left - right > blur and not unmet(statement, values):
            inputs = {"X": case.X, "y": case.y, "w": other, "w'": case.w}
            found[statement.id] = inputs | {"left": float(left), "right": float(right)}
    return found


def check_loss(
    problem: Problem,
    properties: Sequence[Property],
    examples: int,
    seed: int,
    suspect: tuple[float, float] | None = None,
) -> list[Finding]:
    """A finding for each. A refuted one has a small failing input as its witness.

    suspect: two margins to try after the random inputs.
    """
    findings = {}

    def record(id: str, verdict: Verdict, summary: str, **more: Any) -> None:
        findings[id] = Finding(
            statement=id, method="property", verdict=verdict, summary=summary, **more
        )

    def refute(case: _Case) -> None:
        for id, witness in _violations(problem, case, left()).items():
            summary = f"Fails: {witness['left']:.6g} is above {witness['right']:.6g}."
            record(id, Verdict.REFUTED, summary, witness=witness)

    def left() -> list[Property]:
        return [x for x in properties if x.statement.id not in findings]

    for x in properties:
        needs = [x.states] if x.states else list(x.statement.assumptions)
        needs += [need for name, need in _NEEDS.items() if name in names(x.statement)]
        if absent := [need for need in needs if need not in problem.assumptions]:
            summary = f"The problem does not state {absent[0].description}."
            record(x.statement.id, Verdict.NOT_APPLICABLE, summary)
    # Each search stops at its first failure, so search again for the statements that are left.
    while left() and (
        case := falsify(
            _cases(problem), lambda x: bool(_violations(problem, x, left())), examples, seed
        )
    ):
        refute(case)
    for case in _at_margins(problem, suspect) if suspect else ():
        refute(case)
    for x in left():
        record(x.statement.id, Verdict.HOLDS, f"No violation in up to {examples} inputs.")
    return [findings[x.statement.id] for x in properties]
