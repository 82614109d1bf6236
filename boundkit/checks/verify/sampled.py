"""Sampled checks: run the algorithm on synthetic problems, and test every statement on each."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set
from typing import Any

import numpy as np

from boundkit.algorithms import Algorithm
from boundkit.calculator.evaluate import unmet
from boundkit.checks.exact.needs import CONSTANTS, for_conditions, is_measured, names
from boundkit.checks.jobs import Job
from boundkit.checks.results import Finding
from boundkit.checks.verify.comparison import SampledSides, compare, needs_path
from boundkit.checks.verify.evidence import Contribution, Evidence
from boundkit.checks.verify.results import MeasuredCurve
from boundkit.checks.verify.study import GridPoint
from boundkit.engine.measure import measure
from boundkit.engine.population import Population, family
from boundkit.terms import Assumption, InputError, Quantity, Verdict, geometric
from boundkit.theory.statement import Statement

CHECKPOINTS = 8
# Without strong convexity there may be no minimiser; w* is then the best model within this.
SEARCH_RADIUS = 50.0

_OnProblem = dict[str, SampledSides | str]  # for each id, its sides or why it is left out
_Run = tuple[GridPoint, _OnProblem]


class SampledEvidence(Evidence[_OnProblem]):
    name = "sampled"

    def unsupported(self, statement: Statement) -> str | None:
        if not statement.algorithms:
            return "it is about a function, and not about a run"
        if unknown := names(statement) - ({*CONSTANTS, *Quantity} - {Quantity.UNIFORM_STABILITY}):
            return f"a sampled run has no value for {', '.join(sorted(unknown))}"
        if any(is_measured(x) for y in statement.conditions for x in statement.needed_for(y)):
            return "one of its conditions is on a measured quantity"
        return None

    @property
    def error_rate(self) -> float:
        """Bonferroni: the study's error rate is shared among all its comparisons."""
        return self.study.error_rate / (len(self.scope.problems) * len(self.tested) * CHECKPOINTS)

    def jobs(self) -> Iterator[Job[_OnProblem]]:
        about: dict[Algorithm, list[Statement]] = {}  # shared, so that each is hashed once
        for statement in self.tested:
            for algorithm in dict.fromkeys(statement.algorithms):
                about.setdefault(algorithm, []).append(statement)
        for problem in self._problems():
            yield self.seeded(
                "sampled/" + "/".join(map(str, problem)),
                check_problem,
                problem.trials * problem.T * (problem.d + 2) ** 2 / 1e7,
                problem=problem,
                statements=about[problem.algorithm],
                error_rate=self.error_rate,
            )

    def conclude(self, values: list[_OnProblem]) -> Contribution:
        runs = list(zip(self._problems(), values, strict=True))
        findings = [finding for x in self.tested for finding in summarise(x.id, runs)]
        run = {x.statement for x in findings}
        remarks = [
            _finding(x.id, Verdict.NOT_APPLICABLE, "Not tried: no grid runs its algorithm.")
            for x in self.tested
            if x.id not in run and x in self.scope.own
        ]
        curves = [curve for x in self.tested for curve in _curve(x, self, runs)]
        return Contribution(self.noting_defaults(findings), remarks, tables={"curves": curves})

    def _problems(self) -> list[GridPoint]:
        algorithms = {algorithm for x in self.tested for algorithm in x.algorithms}
        return [x for x in self.scope.problems if x.algorithm in algorithms]


def constants(population: Population, n: int, step: float) -> dict[str, float]:
    """The inputs of a statement on this population, with eta = step / L."""
    known = population.constants
    best = population.best(None if known.sigma else SEARCH_RADIUS)
    # A loss that is not smooth has no L; its step is taken against its squared gradient.
    scale = known.L or (known.G or 1.0) ** 2
    values = {
        "n": n,
        "d": known.dimension,
        "L": known.L,
        "L_coordinate": known.L_coordinate,
        "G": known.G_without_ridge,
        "sigma": known.sigma,
        "eta": step / scale,
        "risk_start": known.risk_start,
        "risk_best": min(best.risk, known.risk_start),
        "radius": float(np.linalg.norm(best.w)),
    }
    return {name: value for name, value in values.items() if value is not None}


def check_problem(
    problem: GridPoint, statements: Sequence[Statement], seed: int, error_rate: float
) -> _OnProblem:
    """`error_rate` is that of one interval."""
    population = family(problem.family, problem.task, problem.loss, problem.d, seed)
    values = constants(population, problem.n, problem.eta)
    stops, assumptions = geometric(problem.T, CHECKPOINTS), population.constants.assumptions
    found: _OnProblem = {}
    covered = {}
    for statement in statements:
        if reason := _obstacle(statement, assumptions, values):
            found[statement.id] = reason
            continue
        obstacles = [unmet(for_conditions(statement), values | {"T": int(T)}) for T in stops]
        if all(obstacles):
            found[statement.id] = str(obstacles[-1])
        else:
            covered[statement] = np.array([False, *(x is None for x in obstacles)])
    if not covered:
        return found
    try:
        measured = measure(
            population,
            problem.algorithm,
            problem.n,
            problem.T,
            values["eta"],
            trials=problem.trials,
            neighbours=problem.neighbours,
            checkpoints=np.append(0, stops),
            quantities=frozenset().union(*(x.measured for x in covered)),
            radius=None if values["sigma"] else SEARCH_RADIUS,
            risk_path=any(map(needs_path, covered)),
            seed=seed,
        )
    except InputError as error:
        return found | {x.id: f"cannot be run ({error})".replace("`", "") for x in covered}
    if measured.diverged.any():
        return found | {x.id: "needs runs that do not diverge" for x in covered}
    return found | {x.id: compare(x, values, measured, at, error_rate) for x, at in covered.items()}


def _obstacle(statement: Statement, met: Set[Assumption], values: dict[str, float]) -> str | None:
    """Why it says nothing of this problem, whatever T is."""
    needs = list(statement.assumptions)
    if Quantity.RISK_LEAST in statement.measured:
        needs += [Assumption.STRONGLY_CONVEX, Assumption.SMOOTH]
    for assumption in needs:
        if assumption not in met:
            return f"needs {assumption.description}"
    if absent := names(statement) - {"T", *values, *Quantity}:
        return f"needs a loss with a constant {min(absent)}"
    return None


def summarise(id: str, runs: Sequence[_Run]) -> Iterator[Finding]:
    if tried := _tried(id, runs):
        ratios = [ratio for _, found in tried for ratio in found.ratios if ratio is not None]
        yield _finding(id, *_judged(tried), share=max(ratios, default=None))
    if obstacles := Counter(x for _, found in runs if isinstance(x := found.get(id), str)):
        reasons = "; ".join(f"{count} where it {why}" for why, count in obstacles.items())
        yield _finding(id, Verdict.NOT_APPLICABLE, f"Problems left out: {reasons}.")


def _finding(id: str, verdict: Verdict, summary: str, **more: Any) -> Finding:
    return Finding(statement=id, method="sampled", verdict=verdict, summary=summary, **more)


def _tried(id: str, runs: Sequence[_Run]) -> list[tuple[GridPoint, SampledSides]]:
    return [(x, y) for x, found in runs if isinstance(y := found.get(id), SampledSides)]


def _judged(tried: list[tuple[GridPoint, SampledSides]]) -> tuple[Verdict, str]:
    counts = Counter(verdict for _, found in tried for verdict in found.verdicts)
    total = f"{counts.total()} comparisons on {len(tried)} problem{'s' * (len(tried) > 1)}"
    if counts[Verdict.REFUTED]:
        problem, found = max(tried, key=lambda x: x[1].reach)
        at = found.verdicts.index(Verdict.REFUTED)
        return Verdict.REFUTED, (
            f"Violated beyond the confidence limits in {counts[Verdict.REFUTED]} of {total}, such "
            f"as {problem}, T = {found.T[at]}: the left side is {found.mean[at]:.3g} and the "
            f"right side {found.right[at]:.3g}."
        )
    undefined = sum(found.undefined for _, found in tried)
    close = counts[Verdict.INCONCLUSIVE] - undefined
    summary = f"Within the bound, at the confidence limit, in {counts[Verdict.HOLDS]} of {total}"
    summary += f"; {close} too close to call" * bool(close)
    summary += f"; in {undefined} a side has no certain value" * bool(undefined)
    # Most are too close to call, or one is over half of the way to a refutation.
    doubt = 2 * counts[Verdict.HOLDS] < counts.total() or any(x.leans_false for _, x in tried)
    return Verdict.INCONCLUSIVE if doubt or undefined else Verdict.HOLDS, f"{summary}."


def _curve(
    statement: Statement, evidence: SampledEvidence, runs: Sequence[_Run]
) -> Iterator[MeasuredCurve]:
    """The measurement on the problem that came closest, against every bound on the same thing."""
    tried = [(x, y) for x, y in _tried(statement.id, runs) if y.undefined < len(y.T)]
    if not tried:
        return
    problem, own = max(tried, key=lambda run: run[1].reach)
    found, left = dict(runs)[problem], statement.constant_step.left
    alike = {x.id: found.get(x.id) for x in evidence.tested if x.constant_step.left == left}
    yield MeasuredCurve(
        statements=[statement.id],
        title=str(problem),
        x_label="updates T",
        y_label=left.name.replace("_", " ") if left.is_Symbol else "left side",
        x=own.T,
        mean=own.mean,
        low=own.low,
        high=own.high,
        trials=problem.trials,
        error_rate=evidence.error_rate,
        bounds={
            id: x.right for id, x in alike.items() if isinstance(x, SampledSides) and x.T == own.T
        },
    )
