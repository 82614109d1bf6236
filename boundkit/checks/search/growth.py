"""Whether a family of problems leaves no value for a claim's free constant, in ball arithmetic."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Context
from itertools import pairwise
from typing import Any, Literal

from flint import arb, fmpq
from sympy import Add, Number, Tuple

from boundkit.calculator.arithmetic import formula
from boundkit.calculator.evaluate import scope
from boundkit.checks.exact.family import ExactProblem
from boundkit.checks.exact.ties import TIES
from boundkit.checks.exact.trial import Trial
from boundkit.checks.search.claim import solved_for_constant
from boundkit.checks.search.witness import judge
from boundkit.engine.exact.problem import rational
from boundkit.engine.exact.run import ExactRun
from boundkit.theory import printing
from boundkit.theory.proofs.reading import written
from boundkit.theory.statement import Statement
from boundkit.theory.symbols import sigma

Variable = Literal["n", "T", "d", "1/sigma"]

FEWEST, MOST = 4, 7  # members of a family
HIDDEN = ("L", "G", "radius", "risk_start")  # what an O(.) may treat as a constant

_ENOUGH = 1e6
_LEAST_EXPONENT = 0.1
_BEND = 0.1  # the part of its exponent by which the last stretch may differ from the one before
_LEVEL = 1.02  # what counts as no growth from one member to the next
_SETTLED = 10  # the eta sigma T/d from which strong convexity has done its work


@dataclass(frozen=True)
class Family:
    """The claim is false at each of `constants` on its trial. `doubt` is why a larger may do."""

    variable: Variable
    trials: Sequence[Trial]
    constants: Sequence[fmpq]
    exponent: float | None
    doubt: str | None


def judge_family(
    claim: Statement, variable: Variable, members: Iterable[tuple[ExactProblem, ExactRun]]
) -> Family:
    """There is no doubt if the ratio grows as a power to the end, and there passes `enough`."""
    solved, trials, constants = solved_for_constant(claim), [], []
    for member in members:
        judgement = judge(solved, *member)
        sides = judgement.sides
        ratio = sides.left / sides.right if sides and sides.right > 0 else arb(0)
        if not (ratio > 0 and ratio.upper() < _LEVEL * ratio.lower()):
            return Family(variable, [], [], None, "one of its problems has no certain ratio")
        trials.append(judgement.trial)
        constants.append(constant_below(float(ratio.lower().log())))
    sizes = [size(variable, x.constants) for x in trials]
    power = exponent(sizes, [math.log(float(x)) for x in constants])
    doubt: str | None
    if len(trials) < FEWEST or power is None:
        doubt = f"the ratio does not keep growing as a power of {variable}"
    elif float(constants[-1]) <= enough(claim):
        doubt = f"the ratio does not pass {enough(claim):.3g}"
    else:
        doubt = drift(claim, *trials[-2:])
    return Family(variable, trials, constants, power, doubt)


def constant_below(score: float) -> fmpq:
    """Four digits, strictly below the ratio whose logarithm this is."""
    ratio = math.exp(min(max(score, -200), 200)) * (1 - 1e-9)
    return rational(Context(prec=4, rounding=ROUND_FLOOR).create_decimal(ratio))


def size(variable: Variable, constants: Any) -> float:
    if variable != "1/sigma":
        return float(constants[variable])
    return 1 / float(constants["sigma"]) if float(constants["sigma"]) else math.inf


def exponent(sizes: Sequence[float], scores: Sequence[float]) -> float | None:
    """Of the last stretch, if the one before agrees. A score is the logarithm of a ratio."""
    if len(sizes) < 3 or not all(5 * a <= b < math.inf for a, b in pairwise(sizes)):
        return None
    before, last = (
        (scores[i] - scores[i - 1]) / math.log(sizes[i] / sizes[i - 1]) for i in (-2, -1)
    )
    return last if last >= _LEAST_EXPONENT and abs(last - before) <= _BEND * last else None


def enough(claim: Statement) -> float:
    """A number such as 1e-9 in the claim can make a bounded ratio large, so it raises the bar."""
    numbers = (x for x in Tuple(*written(claim)).atoms(Number) if x != 0)
    decades = max((abs(math.log10(abs(x.p)) - math.log10(x.q)) for x in numbers), default=0)
    return max(_ENOUGH, 10 ** min(decades + 3, 300))


def drift(claim: Statement, before: Trial, last: Trial) -> str | None:
    """Why the step between these two problems cannot be repeated for ever, at fixed constants."""
    if before.run.algorithm != last.run.algorithm:
        return "its problems have different algorithms"
    for name in HIDDEN:
        if float(last.constants.get(name, 0)) > _LEVEL * float(before.constants.get(name, 0)):
            return f"{name} grows with it"
    for (condition, earlier), (_, later) in zip(
        *(_used(claim, x) for x in (before, last)), strict=True
    ):
        if not later <= _LEVEL * earlier:
            return f"it will leave the claim's class, which needs {condition}"
    limits = (x for x in claim.conditions if sigma in claim.needed_for(x))
    beyond_its_sign = any((x.lhs - x.rhs).xreplace({sigma: 0}) != 0 for x in limits)
    if beyond_its_sign and _LEVEL * _contraction(before) < _contraction(last) < _SETTLED:
        return "the claim limits sigma, so the ratio may level off in longer runs"
    return None


def _contraction(trial: Trial) -> float:
    known = trial.constants
    return float(known["eta"] * known["sigma"] * known["T"] / known["d"])


def _used(claim: Statement, trial: Trial) -> list[tuple[str, float]]:
    """How much of its room each inequality among the conditions takes up, from 0 to 1."""
    form, known = scope(*trial.under(claim).conditions(claim), TIES)
    found = []
    for condition in (x for x in form.conditions if x.rel_op not in ("==", "!=")):
        values = [
            arb(formula(x, TIES)(known)) for x in Add.make_args(condition.gts - condition.lts)
        ]
        taken, room = -sum(x for x in values if x < 0), sum(x for x in values if x > 0)
        found.append((printing.text(condition), float(taken / room) if room else 0))
    return found


def power_text(variable: Variable, power: float) -> str:
    """Such as n^1.0, or (1/sigma)^0.25."""
    return f"{variable if variable.isalpha() else f'({variable})'}^{round(power, 2)}"
