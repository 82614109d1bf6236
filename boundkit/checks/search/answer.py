"""What a search or a replay found, in words and numbers."""

import math

from flint import arb, fmpq

from boundkit.checks.exact.needs import CONSTANTS, QUANTITIES, names, takes_quadratics
from boundkit.checks.exact.record import exact_text, to_record
from boundkit.checks.exact.trial import Sides, Trial
from boundkit.checks.results import StatementText, jsonable
from boundkit.checks.search.claim import has_constant
from boundkit.checks.search.losses import extent
from boundkit.checks.search.results import Answer, Coverage, EvaluatedProblem, Question, Witness
from boundkit.checks.search.run import SearchOutcome
from boundkit.checks.search.witness import Judgement
from boundkit.engine.exact.separable import SeparableProblem
from boundkit.terms import Assumption, InputError, Verdict
from boundkit.theory import printing
from boundkit.theory.statement import Statement

_DIGITS = 6
_LONGEST_EXACT = 12  # characters
_ADJECTIVES = {
    "Lipschitz": {Assumption.LIPSCHITZ},
    "smooth": {Assumption.SMOOTH},
    "strongly": {Assumption.STRONGLY_CONVEX},
    "convex": {Assumption.CONVEX, Assumption.EACH_CONVEX, Assumption.STRONGLY_CONVEX},
}


def problem_class(claim: Statement) -> str:
    """The losses that a verdict is about, and the values given to the claim's own parameters."""
    words = [word for word, any_of in _ADJECTIVES.items() if any_of & {*claim.assumptions}]
    words.append("pointwise" if Assumption.POINTWISE in claim.assumptions else "pairwise")
    own = [x for x in claim.constant_step.defaults if x.symbol.name not in CONSTANTS]
    values = " and ".join(f"{x.symbol} = {printing.text(x.expression)}" for x in own)
    free = " and ".join(f"{word} or not" for word in ("smooth", "convex") if word not in words)
    return (
        f"{' '.join(words)} losses" + f" ({free})" * bool(free) + (f", at {values}" if own else "")
    )


def search_summary(claim: Statement, outcome: SearchOutcome) -> str:
    losses = problem_class(claim)
    if outcome.witness:
        return _judgement_summary(claim, outcome.witness, outcome.constant)
    if outcome.obstacle:
        return (
            f"none of the {outcome.evaluations} problems that were tried is in the claim's class, "
            f"which may be empty or beyond the search: on the nearest, it {outcome.obstacle}"
        )
    if not outcome.applicable:
        return f"For {losses}, no problem that was tried gives both sides a value."
    if has_constant(claim):
        return f"For {losses}, no positive value of C was ruled out, which is no proof."
    summary = (
        f"No counterexample was found in {outcome.evaluations} evaluations, which is no proof of "
        f"the claim for {losses}."
    )
    if outcome.ratio is not None:
        summary += f" The left side reached {outcome.ratio:.3g} of the right."
    return summary


def of_search(claim: Statement, question: Question, outcome: SearchOutcome) -> Answer:
    summary = search_summary(claim, outcome)
    if outcome.obstacle:
        beyond = (
            "" if takes_quadratics(claim) else f" (not searched: {extent(claim)['unsearched']})"
        )
        raise InputError(f"{summary}; widen `where`, or raise `budget`{beyond}")
    search = Coverage(**{name: getattr(outcome, name) for name in Coverage.model_fields})
    if outcome.witness:
        answer = of_judgement(claim, question, outcome.witness, outcome.constant)
    elif outcome.closest:
        answer = _answer(claim, summary, outcome.closest, outcome.closest.compare(claim))
    else:
        answer = _answer(claim, summary)
    return answer.model_copy(update={"search": search})


def of_judgement(
    claim: Statement, question: Question, judgement: Judgement, constant: fmpq | None
) -> Answer:
    trial = judgement.trial
    answer = _answer(claim, _judgement_summary(claim, judgement, constant), trial, judgement.sides)
    if judgement.doubt:
        return answer
    witness = Witness(
        claim=question,
        constant=None if constant is None else exact_text(constant),
        problem=to_record(trial.problem, trial.run),
    )
    found = {"verdict": Verdict.REFUTED} if constant is None else {"constant": float(constant)}
    return answer.model_copy(update={"witness": witness, **found})


def _judgement_summary(claim: Statement, judgement: Judgement, constant: fmpq | None) -> str:
    losses = problem_class(claim)
    if judgement.doubt or judgement.sides is None:
        return f"This problem is no counterexample for {losses}: {judgement.doubt}."
    if constant is not None:
        value = exact_text(constant)
        return (
            f"The best constant is above {value} for {losses}: "
            f"the claim is false at C = {value} and below."
        )
    left, right = _told_apart(judgement.sides)
    return (
        f"The claim is false for {losses}: "
        f"on one problem its left side is {left} and its right side is {right}."
    )


def _answer(
    claim: Statement, summary: str, trial: Trial | None = None, sides: Sides | None = None
) -> Answer:
    return Answer(
        summary=summary,
        problem_class=problem_class(claim),
        pointwise=Assumption.POINTWISE in claim.assumptions,
        algorithm_titles={str(x): x.title + " (averaged)" * x.averages for x in claim.algorithms},
        statement=StatementText(
            **printing.record(claim),
            algorithms=list(map(str, claim.algorithms)),
            where_text=printing.definitions(claim, as_latex=False),
            conditions_text=list(map(printing.text, claim.conditions)),
        ),
        share=sides.ratio if sides else None,
        problem=_evaluated(claim, trial, sides) if trial else None,
    )


def _evaluated(claim: Statement, trial: Trial, sides: Sides | None) -> EvaluatedProblem:
    shown = [x for x in trial.constants if x != "L_coordinate" or x in names(claim)]
    constants = {name: _short(trial.constants[name]) for name in shown}
    record = jsonable(to_record(trial.problem, trial.run))
    problem = EvaluatedProblem(**record, constants=constants)
    if isinstance(trial.problem, SeparableProblem):
        problem = problem.model_copy(
            update={"idle_curvature": exact_text(trial.problem.idle_curvature)}
        )
    if sides is None:
        return problem
    values = trial.values(names(claim))
    measured = {name: _short(values[name]) for name in sorted(QUANTITIES) if name in values}
    left, right = _told_apart(sides)
    at_least = [name for name in measured if name in trial.lower_bounds]
    found = {"measured": measured, "left": left, "right": right}
    return problem.model_copy(update=found | ({"at_least": at_least} if at_least else {}))


def _told_apart(sides: Sides) -> tuple[str, str]:
    """With enough digits to show which is larger."""
    apart = abs((sides.left - sides.right) / sides.left.abs_upper().max(sides.right.abs_upper()))
    digits = max(_DIGITS, 2 - math.floor(float(apart.log_base(10)))) if apart > 0 else _DIGITS
    return _short(sides.left, digits), _short(sides.right, digits)


def _short(value: fmpq | arb, digits: int = _DIGITS) -> str:
    """Exact if that is short, and otherwise to within a unit of the last digit."""
    if isinstance(value, fmpq) and len(exact_text(value)) <= _LONGEST_EXACT:
        return exact_text(value)
    text = arb(value).str(digits, radius=False)
    return text if len(text) < 200 else "beyond what can be printed"
