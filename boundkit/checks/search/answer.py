"""What a search or a replay found, in words and numbers."""

import math
from decimal import ROUND_FLOOR, Context

from flint import arb, fmpq

from boundkit.checks.exact.needs import CONSTANTS, QUANTITIES, names, takes_quadratics
from boundkit.checks.exact.record import exact_number, exact_text, to_record
from boundkit.checks.exact.trial import Sides, Trial
from boundkit.checks.proof_lines import proof_lines
from boundkit.checks.results import StatementText, jsonable
from boundkit.checks.search.claim import has_constant
from boundkit.checks.search.growth import Family, power_text, size
from boundkit.checks.search.implication import Contradiction, Proof
from boundkit.checks.search.large_n import LARGE
from boundkit.checks.search.losses import extent
from boundkit.checks.search.options import DROPPED
from boundkit.checks.search.results import (
    Answer,
    Coverage,
    EvaluatedProblem,
    FamilyRecord,
    Growth,
    Member,
    ProofRecord,
    Question,
    Witness,
)
from boundkit.checks.search.run import SearchOutcome
from boundkit.checks.search.witness import Judgement, judge
from boundkit.engine.exact.separable import SeparableProblem
from boundkit.terms import Assumption, InputError, Verdict
from boundkit.theory import printing
from boundkit.theory.library import unproved
from boundkit.theory.statement import Edition, Statement

_DIGITS = 6
_LONGEST_EXACT = 12  # characters
_ADJECTIVES = {
    "Lipschitz": {Assumption.LIPSCHITZ},
    "smooth": {Assumption.SMOOTH},
    "coordinate-wise smooth": {Assumption.COORDINATE_SMOOTH},
    "strongly": {Assumption.STRONGLY_CONVEX},
    "convex": {*DROPPED["nonconvex"], Assumption.LIPSCHITZ_PLUS_RIDGE},
    "Lipschitz-plus-ridge": {Assumption.LIPSCHITZ_PLUS_RIDGE},
}


def problem_class(claim: Statement) -> str:
    """The losses that a verdict is about, and the values given to the claim's own parameters."""
    assumed = {*claim.assumptions}
    if Assumption.SMOOTH in assumed:
        assumed.discard(Assumption.COORDINATE_SMOOTH)
    words = [word for word, any_of in _ADJECTIVES.items() if any_of & assumed]
    words.append("pointwise" if Assumption.POINTWISE in assumed else "pairwise")
    own = [x for x in claim.constant_step.defaults if x.symbol.name not in CONSTANTS]
    values = " and ".join(f"{x.symbol} = {printing.text(x.expression)}" for x in own)
    said = " ".join(words)
    free = ", ".join(f"{word} or not" for word in ("smooth", "convex") if word not in said)
    return f"{said} losses" + f" ({free})" * bool(free) + (f", at {values}" if own else "")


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
        raise InputError(f"{summary}; {_advice(claim)}")
    counts = {name: getattr(outcome, name) for name in Coverage.model_fields}
    search = Coverage(**{name: value for name, value in counts.items() if value is not None})
    if outcome.family:
        answer = of_family(claim, question, outcome.family)
    elif outcome.witness:
        answer = of_judgement(claim, question, outcome.witness, outcome.constant)
    elif outcome.closest:
        answer = _answer(claim, summary, outcome.closest, outcome.closest.compare(claim))
    else:
        answer = _answer(claim, summary)
    if outcome.large:
        large = of_judgement(claim, question, *outcome.large)
        found = {"constant_large_n": large.constant, "witness_large_n": large.witness}
        answer = answer.model_copy(update=found)
    return answer.model_copy(update={"search": search})


def without_proof(claim: Statement, question: Question, answer: Answer) -> Answer:
    """What may have stood in the way of a proof, where the search decided nothing."""
    note = ""
    if claim.proof is not None and (doubt := unproved(claim)):
        note = f" Its certificate is rejected: {doubt}."
    elif claim.edition is Edition.CLAIM and claim.algorithms[0].averages and not question.output:
        note = ' It is about the averaged iterate; many theorems are about the output "last".'
    if answer.verdict is not Verdict.INCONCLUSIVE:
        return answer
    return answer.model_copy(update={"summary": answer.summary + note})


def _advice(claim: Statement) -> str:
    """For a class that the search did not reach."""
    advice = "widen `where` or `max_step`, or raise `budget`"
    if any(x.rel_op == "==" for x in claim.conditions):
        advice += "; two inequalities are easier to meet than an equality, which must be rational"
    if not takes_quadratics(claim):
        advice += f" (not searched: {extent(claim)['unsearched']})"
    return advice


def with_large_n_bounds(answer: Answer, proof: Proof | None) -> Answer:
    """Add what is known of the best constant for large n, at which `proof` is of the claim."""
    if not (answer.witness_large_n and (lower := answer.witness_large_n.constant)):
        return answer
    found: dict[str, object] = {}
    more = f"is above {lower}"
    if proof and proof.constant is not None:
        if exact_number(lower) >= proof.constant:
            raise Contradiction(answer.statement.id, proof.reason)
        more = f"lies between {lower} and {exact_text(proof.constant)}"
        if proof.source and not (answer.proof and answer.proof.statement == proof.source.id):
            more += f", by {proof.source.id}"
        found["constant_upper_large_n"] = float(proof.constant)
    return answer.model_copy(
        update=found | {"summary": f"{answer.summary} For n >= {LARGE} it {more}."}
    )


def of_family(claim: Statement, question: Question, family: Family) -> Answer:
    losses = problem_class(claim)
    if family.doubt or family.exponent is None:
        return _answer(claim, f"This family is no counterexample for {losses}: {family.doubt}.")
    *earlier, last = family.trials
    constant = family.constants[-1]
    judgement = judge(claim, last.problem, last.run, constant, known=last)
    answer = of_judgement(claim, question, judgement, constant)
    if not answer.witness:
        return answer
    problems = [to_record(x.problem, x.run) for x in earlier]
    members = [
        Member(
            chances=list(map(_short, trial.problem.chances)),
            constants=_constants(claim, trial),
            size=size(family.variable, trial.constants),
            ratio=float(ratio),
        )
        for trial, ratio in zip(family.trials, family.constants, strict=True)
    ]
    found = {
        "verdict": Verdict.REFUTED,
        "summary": "No constant will do: the ratio grows as "
        f"{power_text(family.variable, family.exponent)} on this family, and is certified up to "
        f"{_rounded_down(constant)}. The claim is about {losses}.",
        "growth": Growth.model_validate(
            {"in": family.variable, "exponent": round(family.exponent, 2), "members": members}
        ),
        "witness": answer.witness.model_copy(
            update={"family": FamilyRecord(variable=family.variable, problems=problems)}
        ),
    }
    return answer.model_copy(update=found)


def of_proof(claim: Statement, proof: Proof, searched: Answer | None) -> Answer:
    """With what the search found, if it ran."""
    answer, source = searched or _answer(claim, ""), proof.source or claim
    lower, upper = answer.witness and answer.witness.constant, proof.constant
    if answer.verdict is Verdict.REFUTED or (lower and upper and exact_number(lower) >= upper):
        raise Contradiction(claim.id, proof.reason)
    losses = problem_class(claim)
    record = printing.record(source)
    found: dict[str, object] = {
        "verdict": Verdict.PROVED,
        "summary": f"The claim holds for {losses}: {proof.reason}.",
        "proof": ProofRecord(
            statement=source.id,
            **{key: record[key] for key in ("title", "text", "formula")},
            steps=proof_lines(proof.certified),
        ),
    }
    if upper is not None:
        most = exact_text(upper)
        ends = f"lies between {lower} and {most}" if lower else f"is at most {most}"
        false = f"the claim is false at C = {lower} and below, and " if lower else ""
        summary = f"The best constant {ends} for {losses}: {false}at C = {most} {proof.reason}."
        found |= {"summary": summary, "constant_upper": float(upper)}
    return answer.model_copy(update=found)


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
    record = jsonable(to_record(trial.problem, trial.run))
    problem = EvaluatedProblem(**record, constants=_constants(claim, trial))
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


def _constants(claim: Statement, trial: Trial) -> dict[str, str]:
    shown = [x for x in trial.constants if x != "L_coordinate" or x in names(claim)]
    return {name: _short(trial.constants[name]) for name in shown}


def _rounded_down(value: fmpq) -> str:
    return f"{Context(2, ROUND_FLOOR).create_decimal(exact_text(value)):.1e}".replace("e+", "e")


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
