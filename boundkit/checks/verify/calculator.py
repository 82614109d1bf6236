"""Property tests of the calculator: monotone bounds, an optimal T, and `solve` against `rate`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from hypothesis import strategies as st

from boundkit.calculator.bounds import bound
from boundkit.calculator.inverse import solve_for_n, solve_for_updates
from boundkit.calculator.setting import Setting, make_setting
from boundkit.checks.jobs import Job
from boundkit.checks.results import Finding
from boundkit.checks.verify.evidence import Contribution, Evidence, failures_among
from boundkit.checks.verify.falsify import falsify
from boundkit.terms import Assumption, Verdict
from boundkit.theory.paper import RiskBound
from boundkit.theory.statement import Statement
from boundkit.theory.symbols import G

_BLOCKS = 1.001  # how far above its recurrence a bound may lie
_Case = tuple[Setting, int, float]  # a setting, some T, and a factor above 1


class CalculatorEvidence(Evidence[Finding]):
    name = "property"

    def subjects(self) -> list[Statement]:
        """The built-in bounds of `rate`. A user's need not have these properties."""
        bounds = (x for paper in self.library.built_in for x in paper.risk_bounds)
        forms = {form.fingerprint for x in bounds for form in x.statements}
        return [
            x for x in self.scope.selected if x.fingerprint in forms and x not in self.scope.own
        ]

    def jobs(self) -> Iterator[Job[Finding]]:
        examples = max(self.study.examples // 3, 1)
        for x in self.tested:
            name = f"calculator/{x.id}"
            yield self.seeded(name, check_calculator, examples / 30, statement=x, examples=examples)

    def conclude(self, values: list[Finding]) -> Contribution:
        return Contribution(values, failures=failures_among(values))


def _decades(low: int, high: int) -> st.SearchStrategy[float]:
    return st.integers(8 * low, 8 * high).map(lambda eighths: 10 ** (eighths / 8))


@st.composite
def _cases(draw: st.DrawFn, statement: Statement) -> _Case:
    L, start = draw(_decades(-2, 2)), draw(_decades(-2, 2))
    strong = Assumption.STRONGLY_CONVEX in statement.assumptions or draw(st.booleans())
    strong &= Assumption.LIPSCHITZ not in statement.assumptions
    setting = make_setting(
        2 + round(draw(_decades(0, 9))),
        d=round(draw(_decades(0, 4))),
        L=L,
        G=draw(_decades(-2, 2)) if G in statement.symbols else None,
        sigma=L * draw(_decades(-4, 0)) * strong,
        eta=0.9 * draw(_decades(-3, 0)) / L,
        risk_start=start,
        risk_best=start * draw(_decades(-6, 0)),
        radius=draw(_decades(-2, 2)),
        algorithm=statement.algorithms[0],
    )
    return setting, round(draw(_decades(0, 9))), 1 + draw(_decades(-2, 1))


def _excess(source: RiskBound, setting: Setting, **changes: Any) -> float:
    found = bound(source, replace(setting, **changes))
    return found.excess_risk if found.applies else float("inf")


def fault(source: RiskBound, case: _Case) -> str | None:
    """The first property that fails."""
    setting, updates, factor = case
    if not bound(source, replace(setting, T=updates)).applies:  # it may need more updates
        found = bound(source, setting)
        updates += found.T if found.applies else 0
    base = _excess(source, setting, T=updates)
    for key in "risk_start", "risk_best", "radius":
        larger = getattr(setting, key) * factor
        larger = min(larger, setting.risk_start) if key == "risk_best" else larger
        if _excess(source, setting, T=updates, **{key: larger}) * _BLOCKS < base:
            return f"the bound falls as {key} grows"
    best = _excess(source, setting)
    if best > base * (1 + setting.tolerance) * (1 + 1e-6):
        return f"T = {updates} beats the optimal T"
    target = best * factor
    for key, solver, first in ("T", solve_for_updates, 1), ("n", solve_for_n, 2):
        # At a fixed T the search over n is quick, and the bound of that T can be reached.
        given, target = (setting, target) if key == "T" else (replace(setting, T=updates), base)
        value = solver(source, given, target * _BLOCKS).value
        if value is None or _excess(source, given, **{key: value}) > target * _BLOCKS:
            return f"solving for {key} misses the target"
        if value > first and _excess(source, given, **{key: value - 1}) < target * _BLOCKS * (
            1 - 1e-12
        ):
            return f"solving for {key} does not give the least"
    return None


def check_calculator(statement: Statement, examples: int, seed: int) -> Finding:
    """This is about the calculator, so it gives the statement itself no verdict."""
    source = RiskBound.of(statement)
    case = falsify(_cases(statement), lambda x: bool(fault(source, x)), examples, seed)
    finding = partial(Finding, statement=statement.id, method="property", of_calculator=True)
    if case:
        summary = f"The calculator fails a property: {fault(source, case)}."
        witness = case[0].inputs | {"T": case[1], "factor": case[2]}
        return finding(verdict=Verdict.INCONCLUSIVE, summary=summary, witness=witness)
    summary = (
        f"In {examples} settings the bound grows with the risks and the radius, no T beats the "
        "optimal one by more than the tolerance, and solve agrees with rate."
    )
    return finding(verdict=Verdict.HOLDS, summary=summary)
