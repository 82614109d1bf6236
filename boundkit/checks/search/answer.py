"""What a search or a replay found, as the JSON from which every format is drawn."""

import math
from typing import Any

from flint import arb, fmpq

from boundkit.checks.exact.record import exact_text, to_record
from boundkit.checks.exact.trial import Comparison, Trial
from boundkit.checks.search.claim import Claim
from boundkit.checks.search.hunt import Outcome
from boundkit.checks.search.witness import FORMAT_VERSION, KIND, Judgement
from boundkit.terms import Verdict
from boundkit.theory import printing

Answer = dict[str, Any]

_DIGITS = 6
_LONGEST_EXACT = 12  # characters


def of_search(claim: Claim, asked: dict[str, Any], outcome: Outcome) -> Answer:
    """`asked` has the arguments of `parse_claim`."""
    if outcome.witness:
        answer = of_judgement(claim, asked, outcome.witness, outcome.constant)
    elif outcome.closest:
        answer = _answer(claim, _closest(outcome))
        sides = outcome.closest.compare(claim)
        answer |= {"share": sides.share, "problem": _problem(claim, outcome.closest, sides)}
    elif not outcome.applicable:
        answer = _answer(
            claim,
            "No problem that was tried meets the claim's conditions and gives both sides a value.",
        )
    elif claim.has_constant:
        answer = _answer(claim, "No positive value of C was ruled out, which is no proof.")
    else:
        answer = _answer(claim, _closest(outcome))
    keys = ("evaluations", "applicable", "spans", "unconfirmed", "edges")
    return answer | {"search": {key: getattr(outcome, key) for key in keys}}


def of_judgement(
    claim: Claim, asked: dict[str, Any], judgement: Judgement, constant: fmpq | None
) -> Answer:
    trial, sides = judgement.trial, judgement.sides
    problem = _problem(claim, trial, sides)
    found = {"problem": problem, "share": sides.share if sides else None}
    if judgement.doubt:
        return _answer(claim, f"This problem is no counterexample: {judgement.doubt}.") | found
    value = None if constant is None else exact_text(constant)
    found["witness"] = {
        **{"format_version": FORMAT_VERSION, "kind": KIND, "claim": asked, "constant": value},
        "problem": to_record(trial.problem, trial.run),
    }
    if constant is not None:
        summary = (
            f"The best constant is above {value}: the claim is false at C = {value} and below."
        )
        return _answer(claim, summary) | found | {"constant": float(constant)}
    summary = (
        f"The claim is false: on one problem its left side is {problem['left']} "
        f"and its right side is {problem['right']}."
    )
    return _answer(claim, summary) | found | {"verdict": Verdict.REFUTED}


def _answer(claim: Claim, summary: str) -> Answer:
    plain = [
        " ".join(map(str, (printing.text(c.lhs), c.rel_op, printing.text(c.rhs))))
        for c in claim.conditions
    ]
    statement = printing.record(claim) | {
        "algorithms": list(map(str, claim.algorithms)),
        "where_text": printing.definitions(claim, as_latex=False),
        "conditions_text": plain,
    }
    empty = dict.fromkeys(("share", "constant", "problem", "witness", "search"))
    return {"verdict": Verdict.INCONCLUSIVE, "summary": summary, "statement": statement, **empty}


def _closest(outcome: Outcome) -> str:
    summary = (
        f"No counterexample was found in {outcome.evaluations} evaluations, which is no proof."
    )
    if outcome.share is None:
        return summary
    return f"{summary} The left side reached {outcome.share:.3g} of the right."


def _problem(claim: Claim, trial: Trial, sides: Comparison | None) -> dict[str, Any]:
    constants = {name: _short(x) for name, x in trial.constants.items() if name != "L_coordinate"}
    problem = to_record(trial.problem, trial.run) | {"constants": constants}
    if sides is None:
        return problem
    measured = trial.values(claim.measured)
    apart = abs((sides.left - sides.right) / sides.left.abs_upper().max(sides.right.abs_upper()))
    digits = max(_DIGITS, 2 - math.floor(float(apart.log_base(10)))) if apart > 0 else _DIGITS
    return problem | {
        "measured": {name: _short(measured[name]) for name in sorted(claim.measured)},
        "left": _short(sides.left, digits),
        "right": _short(sides.right, digits),
    }


def _short(value: fmpq | arb, digits: int = _DIGITS) -> str:
    """Exact if that is short, and otherwise to within a unit of the last digit."""
    if isinstance(value, fmpq) and len(exact_text(value)) <= _LONGEST_EXACT:
        return exact_text(value)
    text = arb(value).str(digits, radius=False)
    return text if len(text) < 200 else "beyond what can be printed"
