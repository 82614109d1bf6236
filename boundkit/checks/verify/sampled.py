"""Sampled checks: run the algorithm on one synthetic problem, and test every statement on it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from boundkit.algorithms import named
from boundkit.calculator.evaluate import sides, unmet
from boundkit.checks.intervals import is_seen, jackknife_interval, leave_one_out
from boundkit.checks.results import Record
from boundkit.checks.verify import study as studies
from boundkit.engine.measure import STABILITIES, Measurement, measure
from boundkit.engine.population import Population, family
from boundkit.terms import Assumption, Floats, Quantity, Verdict, geometric
from boundkit.theory import symbols as sym
from boundkit.theory.printing import text
from boundkit.theory.statement import Statement

CHECKPOINTS = 8
# Without strong convexity there may be no minimiser; w* is then the best model within this.
SEARCH_RADIUS = 50.0
# The fast risks are right to about 1e-11, so a smaller difference than this is no violation.
_RESOLUTION = 1e-9


def is_sampled(statement: Statement) -> bool:
    """Whether it is about the expectations of a run, which Lemma 1(c) is not."""
    return bool(statement.algorithms) and not statement.left.has(sym.deviation)


def constants(population: Population, n: int, step: float) -> dict[str, Any]:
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
        "G": known.G,
        "sigma": known.sigma,
        "eta": step / scale,
        "risk_start": known.risk_start,
        "risk_best": min(best.risk, known.risk_start),
        "radius": float(np.linalg.norm(best.w)),
    }
    return {name: value for name, value in values.items() if value is not None}


def check_problem(
    problem: Mapping[str, Any], scope: Mapping[str, Any], seed: int, error_rate: float
) -> dict[str, Record]:
    """For each statement about this algorithm, its "obstacle" or its comparison at each T.

    `scope` has a study's "statements" and "claim"; `error_rate` is that of one interval.
    """
    population = family(problem["family"], problem["task"], problem["loss"], problem["d"], seed)
    values = constants(population, problem["n"], problem["eta"])
    stops = geometric(problem["T"], CHECKPOINTS)
    found, covered = {}, {}
    for statement in studies.statements(scope):
        if is_sampled(statement) and named(problem["algorithm"]) in statement.algorithms:
            obstacles = [_obstacle(statement, population, values | {"T": int(T)}) for T in stops]
            if all(obstacles):
                found[statement.id] = {"obstacle": obstacles[-1]}
            else:
                covered[statement] = np.array([x is None for x in obstacles])
    if not covered:
        return found
    discounted = any(x.constant_step.right.has(sym.discounted_risk_sum) for x in covered)
    measured = measure(
        population,
        problem["algorithm"],
        problem["n"],
        problem["T"],
        values["eta"],
        trials=problem["trials"],
        neighbours=problem["neighbours"],
        checkpoints=np.append(0, stops),
        quantities=frozenset().union(*(x.measured for x in covered)),
        radius=None if values["sigma"] else SEARCH_RADIUS,
        risk_path=discounted,
        seed=seed,
    )
    for statement, kept in covered.items():
        if measured.diverged.any():
            found[statement.id] = {"obstacle": "needs runs that do not diverge"}
        else:
            found[statement.id] = compare(
                statement, values, measured, np.append(False, kept), error_rate
            )
    return found


def _obstacle(statement: Statement, population: Population, values: Record) -> str | None:
    needs = list(statement.assumptions)
    if Quantity.RISK_LEAST in statement.measured:
        needs.append(Assumption.STRONGLY_CONVEX)
    for assumption in needs:
        if assumption not in population.constants.assumptions:
            return f"needs {assumption.description}"
    return unmet(statement, values)


def trials_of(measured: Measurement, quantity: Quantity) -> Floats:
    """The gap before any update has mean 0 and shares most of the later gaps' noise: remove it."""
    values = measured.values[quantity]
    if quantity is not Quantity.GAP:
        return values
    start = values[:, :1]
    if start.std() <= _RESOLUTION * values.std(axis=0).max():  # it is all rounding
        return values
    return np.asarray(values - start @ np.linalg.lstsq(start - start.mean(), values)[0])


def compare(
    statement: Statement, values: Record, measured: Measurement, kept: Any, error_rate: float
) -> Record:
    """Both sides at the `kept` checkpoints, and a verdict at each from right - left's limits."""
    stops = measured.checkpoints[kept]
    means = {str(q): leave_one_out(trials_of(measured, q)[:, kept]) for q in statement.measured}

    def discounted(rate: float) -> Floats:
        path = np.asarray(measured.risk_path)
        sums = [path[:, :T] @ (1 - rate) ** np.arange(T - 1, -1, -1) for T in stops]
        return leave_one_out(np.column_stack(sums))

    known = values | means | {"T": stops.astype(float), "discounted_risk_sum": discounted}
    shape = (len(measured.diverged) + 1, len(stops))
    left, right = (np.broadcast_to(side, shape) for side in sides(statement, known))
    with np.errstate(all="ignore"):
        room = jackknife_interval(right - left, error_rate)
        own = jackknife_interval(left, error_rate)
        blur = _RESOLUTION * (np.abs(left[0]) + np.abs(right[0]))
        if {x.name for x in statement.left.free_symbols} - STABILITIES:
            blur = blur + _RESOLUTION * values["risk_start"]
        for quantity in statement.measured & STABILITIES:
            blur = np.where(is_seen(measured.values[quantity][:, kept]), blur, np.nan)
        # A share of a bound that is lost in the noise says nothing.
        resolved = right[0] > np.maximum(1000 * blur, room["high"] - room["low"])
        shares = np.where(resolved, left[0] / right[0], np.nan)
    verdicts = np.select(
        [room["high"] < -blur, room["low"] >= -blur],
        [Verdict.REFUTED.value, Verdict.HOLDS.value],
        Verdict.INCONCLUSIVE.value,
    )
    return own | {
        "T": stops,
        "right": right[0],
        "verdicts": verdicts,
        "shares": np.where(verdicts == Verdict.INCONCLUSIVE, np.nan, shares),
        "leans_false": bool(np.any(room["mean"] + room["high"] < -2 * blur)),
    }


def describe(problem: Mapping[str, Any]) -> str:
    return (
        "{algorithm} on {family} {task}, {loss} loss, n = {n}, {d} features, eta L = {eta:g}"
    ).format(**problem)


def summarise(id: str, outcomes: Sequence[tuple[Record, Record]]) -> list[Record]:
    """The check records of one statement, from its outcome on each problem."""
    head, records = {"statement": id, "method": "sampled"}, []
    tried = [(problem, found) for problem, found in outcomes if "obstacle" not in found]
    if tried:
        counts = Counter(verdict for _, found in tried for verdict in found["verdicts"])
        total = f"{counts.total()} comparisons on {len(tried)} problem{'s' * (len(tried) > 1)}"
        shares = [share for _, found in tried for share in found["shares"] if share is not None]
        if counts[Verdict.REFUTED]:
            failing = [x for x in tried if Verdict.REFUTED in x[1]["verdicts"]]
            problem, found = max(failing, key=lambda x: _reach(x[1]))
            at = found["verdicts"].index(Verdict.REFUTED)
            verdict = Verdict.REFUTED
            summary = (
                f"Violated beyond the confidence limits in {counts[verdict]} of {total}, such as "
                f"{describe(problem)}, T = {found['T'][at]}: the left side is "
                f"{found['mean'][at]:.3g} and the right side {found['right'][at]:.3g}."
            )
        else:
            # Most are too close to call, or one is over half of the way to a refutation.
            doubt = 2 * counts[Verdict.HOLDS] < counts.total()
            doubt |= any(found["leans_false"] for _, found in tried)
            verdict = Verdict.INCONCLUSIVE if doubt else Verdict.HOLDS
            close = counts[Verdict.INCONCLUSIVE]
            summary = f"Within the bound, at the confidence limit, in {counts[Verdict.HOLDS]} of "
            summary += f"{total}{f'; {close} too close to call' if close else ''}."
        records.append(
            head | {"verdict": verdict, "summary": summary, "share": max(shares, default=None)}
        )
    obstacles = Counter(found["obstacle"] for _, found in outcomes if "obstacle" in found)
    if obstacles:
        reasons = "; ".join(f"{count} where it {why}" for why, count in obstacles.items())
        summary = f"Problems left out: {reasons}."
        records.append(head | {"verdict": Verdict.NOT_APPLICABLE, "summary": summary})
    return records


def curve(
    statement: Statement, peers: Sequence[Statement], runs: Sequence[tuple[Record, Record]]
) -> list[Record]:
    """The measurement on the problem that came closest, against every bound on the same thing."""
    tried = [run for run in runs if "T" in run[1].get(statement.id, {})]
    if not tried:
        return []
    problem, found = max(tried, key=lambda run: _reach(run[1][statement.id]))
    own = found[statement.id]
    left = statement.constant_step.left
    alike = [x.id for x in peers if x.constant_step.left == left and x.id in found]
    return [
        {
            "statements": [statement.id],
            "title": describe(problem),
            "x_label": "updates T",
            "y_label": text(left).replace("_", " ") if left.count_ops() < 3 else "left side",
            "x": own["T"],
            **{key: own[key] for key in ("mean", "low", "high")},
            "bounds": {id: found[id]["right"] for id in alike if found[id].get("T") == own["T"]},
        }
    ]


def _reach(found: Record) -> tuple[bool, float]:
    """Any violation first; then the mean share, as one checkpoint can be tight for no reason."""
    shares = [share or 0.0 for share in found["shares"]]
    return Verdict.REFUTED in found["verdicts"], sum(shares) / len(shares)
