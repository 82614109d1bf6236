"""A counterexample that has been confirmed, and the file from which it is confirmed again."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flint import fmpq

from boundkit.calculator.arithmetic import BALL, formula
from boundkit.checks.exact.trial import Comparison, Trial
from boundkit.checks.search.claim import Claim
from boundkit.engine.exact.moments import Run
from boundkit.engine.exact.precision import precision
from boundkit.engine.exact.problem import QuadraticProblem
from boundkit.terms import InputError

FORMAT_VERSION = 1
KIND = "witness"
_LARGEST_FILE = 2**20
_EXTRA_BITS = (0, 256)


@dataclass(frozen=True)
class Judgement:
    """What ball arithmetic says of a claim on one problem. `doubt` is why it is not refuted."""

    trial: Trial
    sides: Comparison | None
    doubt: str | None


def judge(
    claim: Claim, problem: QuadraticProblem, run: Run, constant: fmpq | None = None
) -> Judgement:
    """The one way to a refutation: every assumption certainly holds, and the claim does not.

    A claim with a free constant must fail at C = `constant` and at every smaller C.
    """
    solved = None
    if constant is not None:
        solved, claim = claim.solved_for_constant(), claim.at_constant(constant)
    for extra_bits in _EXTRA_BITS:
        trial = Trial(problem, run, extra_bits=extra_bits)
        if obstacle := trial.obstacle(claim):
            return Judgement(trial, None, f"the claim does not apply: it {obstacle}")
        sides = trial.compare(claim)
        if sides.defined and not sides.left.overlaps(sides.right):
            break
    if not (sides.defined and _in_domain(claim, trial)):
        return Judgement(trial, None, "a side of the claim has no certain value")
    if solved and not trial.compare(solved).right >= 0:
        return Judgement(trial, sides, "the claim does not weaken as C grows")
    if sides.violated:
        return Judgement(trial, sides, None)
    tied = sides.left.overlaps(sides.right)
    return Judgement(trial, sides, "the sides cannot be told apart" if tied else "the claim holds")


def _in_domain(claim: Claim, trial: Trial) -> bool:
    with precision(trial.bits):
        names = {x.name for condition in claim.domain for x in condition.free_symbols}
        values = trial.values(names)
        return all(formula(condition, BALL)(values) for condition in claim.domain)


def read_witness(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = json.loads(file.read(_LARGEST_FILE))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a witness file: it is not JSON of under 1 MB") from error
    if not isinstance(content, dict) or content.get("kind") != KIND:
        raise InputError(f'{path} is not a witness file: its "kind" is not "{KIND}"')
    if content.get("format_version") != FORMAT_VERSION:
        raise InputError(
            f"{path} has format_version {content.get('format_version')!r:.40}, "
            f"and this boundkit reads only {FORMAT_VERSION}"
        )
    return content
