"""The one way to a refutation: a claim on one problem, in ball arithmetic."""

from dataclasses import dataclass

from flint import fmpq

from boundkit.checks.exact.family import ExactProblem
from boundkit.checks.exact.trial import Sides, Trial
from boundkit.checks.search.claim import at_constant, solved_for_constant
from boundkit.engine.exact.run import ExactRun
from boundkit.theory.statement import Statement

_EXTRA_BITS = (0, 256)


@dataclass(frozen=True)
class Judgement:
    """What ball arithmetic says of a claim on one problem. `doubt` is why it is not refuted."""

    trial: Trial
    sides: Sides | None
    doubt: str | None


def judge(
    claim: Statement,
    problem: ExactProblem,
    run: ExactRun,
    constant: fmpq | None = None,
    *,
    known: Trial | None = None,
) -> Judgement:
    """There is no doubt if every assumption certainly holds, and the claim certainly does not.

    A claim with a free constant must fail at C = `constant` and at every smaller C. `known`
    is the trial of an earlier judgement of this problem, which need not be measured again.
    """
    solved = None
    if constant is not None:
        solved, claim = solved_for_constant(claim), at_constant(claim, constant)
    for extra_bits in _EXTRA_BITS:
        trial = Trial(problem, run, extra_bits=extra_bits).under(claim)
        trial = known if known and not extra_bits else trial
        if obstacle := trial.obstacle(claim):
            return Judgement(trial, None, f"the claim does not apply: it {obstacle}")
        sides = trial.compare(claim)
        if sides.defined and not sides.left.overlaps(sides.right):
            break
    if not sides.defined:
        return Judgement(trial, None, "a side of the claim has no certain value")
    if solved and not trial.compare(solved).right >= 0:
        return Judgement(trial, sides, "the claim does not weaken as C grows")
    if sides.violated:
        return Judgement(trial, sides, None)
    tied = sides.left.overlaps(sides.right)
    return Judgement(trial, sides, "the sides cannot be told apart" if tied else "the claim holds")
