"""Property tests of the calculator: monotone bounds, an optimal T, and `solve` against `rate`."""

from dataclasses import replace
from typing import Any

from hypothesis import strategies as st

from boundkit.calculator.bounds import bound
from boundkit.calculator.inverse import solve_for_n, solve_for_updates
from boundkit.calculator.setting import Setting, make_setting
from boundkit.checks.verify.falsify import falsify
from boundkit.terms import Verdict
from boundkit.theory.catalog import LIBRARY

# Statement id: the bound's name and its algorithm.
BOUNDS = {
    "theorem3.excess_risk": ("theorem3", "rcd"),
    "theorem4.excess_risk": ("theorem4", "rcd"),
    "sharp.excess_risk": ("sharp", "rcd"),
    "gd.excess_risk": ("sharp", "gd"),
    "sgd.excess_risk": ("sharp", "sgd"),
}
_BLOCKS = 1.001  # how far above its recurrence the sharp bound may lie
_Case = tuple[Setting, int, float]  # a setting, some T, and a factor above 1


def _decades(low: int, high: int) -> st.SearchStrategy[float]:
    return st.integers(8 * low, 8 * high).map(lambda eighths: 10 ** (eighths / 8))


@st.composite
def _cases(draw: st.DrawFn, name: str, algorithm: str) -> _Case:
    L, start = draw(_decades(-2, 2)), draw(_decades(-2, 2))
    strong = name == "theorem4" or draw(st.booleans())
    setting = make_setting(
        2 + round(draw(_decades(0, 9))),
        d=round(draw(_decades(0, 4))),
        L=L,
        sigma=L * draw(_decades(-4, 0)) * strong,
        eta=0.9 * draw(_decades(-3, 0)) / L,
        risk_start=start,
        risk_best=start * draw(_decades(-6, 0)),
        radius=draw(_decades(-2, 2)),
        algorithm=algorithm,
    )
    return setting, round(draw(_decades(0, 9))), 1 + draw(_decades(-2, 1))


def _excess(name: str, setting: Setting, **changes: Any) -> float:
    found = bound(LIBRARY.bounds[name], replace(setting, **changes))
    return found.excess_risk if found.applies else float("inf")


def fault(name: str, case: _Case) -> str | None:
    """The first property that fails."""
    setting, updates, factor = case
    base = _excess(name, setting, T=updates)
    for key in "risk_start", "risk_best", "radius":
        larger = getattr(setting, key) * factor
        larger = min(larger, setting.risk_start) if key == "risk_best" else larger
        if _excess(name, setting, T=updates, **{key: larger}) * _BLOCKS < base:
            return f"the bound falls as {key} grows"
    best = _excess(name, setting)
    if best > base * (1 + setting.tolerance) * (1 + 1e-6):
        return f"T = {updates} beats the optimal T"
    target = best * factor
    for key, solver, first in ("T", solve_for_updates, 1), ("n", solve_for_n, 2):
        # At a fixed T the search over n is quick, and the bound of that T can be reached.
        given, target = (setting, target) if key == "T" else (replace(setting, T=updates), base)
        value = solver(LIBRARY.bounds[name], given, target * _BLOCKS).value
        if value is None or _excess(name, given, **{key: value}) > target * _BLOCKS:
            return f"solving for {key} misses the target"
        if value > first and _excess(name, given, **{key: value - 1}) < target * _BLOCKS * (
            1 - 1e-12
        ):
            return f"solving for {key} does not give the least"
    return None


def check_calculator(id: str, examples: int, seed: int) -> list[dict[str, Any]]:
    """This is about the calculator, so it gives the statement itself no verdict."""
    name, algorithm = BOUNDS[id]
    case = falsify(_cases(name, algorithm), lambda x: bool(fault(name, x)), examples, seed)
    record = {"statement": id, "method": "property", "of_calculator": True}
    if case:
        summary = f"The calculator fails a property: {fault(name, case)}."
        witness = case[0].inputs | {"T": case[1], "factor": case[2]}
        return [record | {"verdict": Verdict.INCONCLUSIVE, "summary": summary, "witness": witness}]
    summary = (
        f"In {examples} settings the bound grows with the risks and the radius, no T beats the "
        "optimal one by more than the tolerance, and solve agrees with rate."
    )
    return [record | {"verdict": Verdict.HOLDS, "summary": summary}]
