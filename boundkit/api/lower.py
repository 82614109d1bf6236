"""`rate`'s lower bound: where there is one, its curve for the plot, and its witness."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from flint import arb

from boundkit.calculator.arithmetic import round_up
from boundkit.calculator.bounds import Bound, bound
from boundkit.calculator.setting import Setting
from boundkit.checks.lower import AT_MOST, estimate, obstacle, reached, rounded_down
from boundkit.engine.exact.problem import rational
from boundkit.report.calculator.lower import Lower
from boundkit.report.calculator.rate import Comparison
from boundkit.terms import InputError

if TYPE_CHECKING:
    from boundkit.api.report import PathLike


def lower_bound(answer: Comparison) -> Lower:
    """At the T and the step of the best upper bound."""
    setting, best = answer.setting, answer.best
    if answer.note:
        return Lower(reason="it is about the worst problem with given constants, not about a file")
    if reason := obstacle(setting):
        return Lower(reason=reason)
    if best is None:
        return Lower(reason="it goes with an upper bound, and none applies")
    try:
        found = reached(setting, best.T, best.eta)
    except InputError as error:  # past a limit of the exact engine
        return Lower(reason=str(error).replace("`", ""))
    value = found.excess_risk
    ratio = round_up(arb(best.excess_risk) / value) if value else None
    return Lower(value, best.T, ratio, reached=found)


def estimate_at(best: Bound, steps: int) -> float | None:
    """What a real problem reaches with the step that this bound takes at that T."""
    upper = bound(best.source, replace(best.setting, T=steps))
    try:
        return estimate(best.setting, steps, upper.eta) if upper.applies else None
    except InputError:
        return None


def save_witness(lower: Lower | None, setting: Setting, path: "PathLike") -> Path:
    """The problem refutes the claim that the setting allows less than the lower bound."""
    from boundkit.api.check import write_witness
    from boundkit.checks.exact.record import exact_text, to_record
    from boundkit.checks.results import jsonable
    from boundkit.checks.search.results import Question, Witness

    if lower is None or lower.reached is None or not lower.excess_risk:
        why = "it goes with `lower`" if lower is None else lower.reason or "the lower bound is 0"
        raise InputError(f"there is no witness to save: {why}")
    problem, run = lower.reached.problem, lower.reached.run
    where = [f"n == {run.n}", f"d == {setting.d}", f"T == {run.steps}"]
    given = {name: exact_text(rational(x)) for name, x in setting.inputs.items() if x is not None}
    where += [f"eta == {exact_text(run.eta)}", *(f"{x} <= {given[x]}" for x in AT_MOST)]
    where += [f"sigma >= {given['sigma']}"] * bool(setting.sigma)
    question = Question(
        text=f"excess_risk <= {exact_text(rounded_down(lower.excess_risk * (1 - 1e-9)))}",
        assume=None,
        where=where,
        algorithm=str(run.algorithm),
        max_step="none",
    )
    witness = Witness(claim=question, constant=None, problem=to_record(problem, run))
    return write_witness(jsonable(witness), path)
