"""What `check` stores: its question, its answer, its witness file and its results.json."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, StrictBool, model_validator

from boundkit.checks.exact.needs import CONSTANTS
from boundkit.checks.exact.record import ProblemRecord
from boundkit.checks.results import (
    Model,
    Number,
    Omissible,
    PaperRecord,
    ProofLine,
    Results,
    StatementRecord,
    StatementText,
    checked_by,
    jsonable,
    load,
    parse,
    require_format,
)
from boundkit.checks.search.growth import FEWEST, MOST, Variable
from boundkit.checks.search.options import Options
from boundkit.terms import InputError, Quantity, Verdict, choice, whole

LARGEST_BUDGET = 10**6


class Question(Options):
    """The arguments of `parse_claim`."""

    text: str
    assume: str | None
    where: list[str]
    algorithm: str | None
    paper: Omissible[PaperRecord] = None  # of a user's statement, with the statement's fingerprint


class FamilyRecord(Model):
    """Problems along which `variable` grows, up to the witness's own, which is left out."""

    variable: Variable
    problems: Annotated[list[ProblemRecord], Field(min_length=FEWEST - 1, max_length=MOST - 1)]


class Witness(Model):
    """`problem` refutes the claim, at C = `constant` if it has one; with `family`, at every C."""

    format_version: Literal[1] = 1
    kind: Literal["witness"] = "witness"
    claim: Question
    constant: str | None
    problem: ProblemRecord
    family: Omissible[FamilyRecord] = None


class EvaluatedProblem(ProblemRecord):
    """With its values, rounded for a reader. It has no sides if the claim does not apply."""

    constants: dict[Annotated[str, checked_by(choice, options=CONSTANTS)], str]
    measured: Omissible[dict[Quantity, str]] = None
    left: Omissible[str] = None
    right: Omissible[str] = None
    at_least: Omissible[list[Quantity]] = None  # what is measured only from below
    idle_curvature: Omissible[str] = None  # of a piecewise problem


class Coverage(Model):
    """How far a search went. The fields are those of `SearchOutcome`."""

    evaluations: int
    applicable: int
    spans: dict[str, tuple[float, float]]
    unconfirmed: int
    edges: list[Literal["n", "d", "T", "step", "L", "scale"]]
    trend: Omissible[str] = None
    in_units: Omissible[float] = None
    only_small_n: Omissible[bool] = None


class Member(Model):
    """One problem of a family: its values, rounded, and what its ratio is certainly above."""

    chances: list[str]
    constants: dict[Annotated[str, checked_by(choice, options=CONSTANTS)], str]
    size: float
    ratio: float


class Growth(Model):
    """The ratio grows as `variable` to the power `exponent`, as measured at the family's end."""

    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    variable: Variable = Field(alias="in")
    exponent: float
    members: list[Member]


class ProofRecord(Model):
    """The claim follows from the statement with this id, by these accepted steps."""

    statement: str
    title: str
    text: str
    formula: str
    steps: list[ProofLine]


class Answer(Model):
    """Every format is drawn from this."""

    verdict: Verdict = Verdict.INCONCLUSIVE
    summary: str
    problem_class: Omissible[str] = None  # such as "smooth convex pairwise losses"
    pointwise: Omissible[bool] = None  # whether that class has only losses of one point
    algorithm_titles: Omissible[dict[str, str]] = None
    statement: StatementText
    share: Number = None
    constant: float | None = None
    constant_upper: Omissible[float] = None  # the claim is proved at this C
    constant_large_n: Omissible[float] = None  # as `constant`, for n >= 100
    constant_upper_large_n: Omissible[float] = None
    growth: Omissible[Growth] = None
    proof: Omissible[ProofRecord] = None
    problem: EvaluatedProblem | None = None
    witness: Witness | None = None
    witness_large_n: Omissible[Witness] = None
    search: Coverage | None = None
    searched: Omissible[str] = None  # the problems that the search draws from
    unsearched: Omissible[str] = None  # the rest of the class

    @property
    def method(self) -> str:
        """The kind of evidence behind the verdict."""
        return "certificate" if self.proof else "search" if self.search else "exact"

    @property
    def record(self) -> StatementRecord:
        content = jsonable(self.statement) | {"verdict": self.verdict}
        return parse(StatementRecord, content, keep_unknown=True)


class CheckStudy(Model):
    """A search has `seed` and `budget`. To confirm a witness takes `constant` and `problem`."""

    claim: Question
    seed: Omissible[Annotated[int, checked_by(whole, most=2**64)]] = None
    budget: Omissible[Annotated[int, checked_by(whole, least=1, most=LARGEST_BUDGET)]] = None
    pieces: Omissible[bool] = None  # without it, the study is one of version 0.1
    proof_suffices: Omissible[StrictBool] = None  # then a proved claim is not searched
    constant: Omissible[str] = None
    problem: Omissible[ProblemRecord] = None
    family: Omissible[FamilyRecord] = None

    @model_validator(mode="after")
    def _require_search_or_problem(self) -> Self:
        if self.problem is None and None in (self.seed, self.budget):
            raise InputError(f"`{'seed' if self.seed is None else 'budget'}` is missing")
        return self


class CheckResults(Results):
    kind: Literal["check"] = "check"
    study: CheckStudy
    answer: Answer


def read_witness(path: Path) -> Witness:
    content = load(path, most_mb=1)
    if not isinstance(content, dict) or content.get("kind") != "witness":
        raise InputError(f'{path} is not a witness file: its "kind" is not "witness"')
    require_format(content.get("format_version"), str(path))
    # A note beside the claim is harmless, but an unknown key within it may change what it says.
    known = {key: value for key, value in content.items() if key in Witness.model_fields}
    return parse(Witness, known, f"{path} is damaged")
