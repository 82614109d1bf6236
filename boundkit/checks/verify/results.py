"""What `verify` writes to results.json."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from boundkit.checks.exact.mutants import Mutant
from boundkit.checks.results import Checkpointed, Model, Number, Omissible, Results, StatementRecord
from boundkit.checks.search.results import Answer
from boundkit.checks.verify.study import VerifyStudy
from boundkit.theory.paper import Origin

_Count = Annotated[int, Field(ge=1, lt=2**63)]


class VerifiedStatement(StatementRecord):
    paper: Omissible[str] = None  # the title of the user's paper that it is from
    is_assumption: Omissible[bool] = None  # so its verdict is about the built-in losses
    repair: Omissible[str] = None  # the id of the statement that takes its place
    uses: Omissible[list[str]] = None  # the ids of those that it builds on
    fed: Omissible[bool] = None  # whether its right side has measured quantities
    symbols: Omissible[list[str]] = None  # the `latex` of its entries in `notation`


class Part(Model):
    """One paper, or the study's claims, with the ids of its statements in its own order."""

    title: str
    citation: str = ""
    origin: Origin | Literal["user"]
    statements: list[str]


class MeasuredCurve(Checkpointed):
    """A left side with its confidence limits, and the right side of each bound on it."""

    statements: list[str] = Field(min_length=1)
    title: str
    x_label: str
    y_label: str
    x: list[_Count]
    mean: list[Number]
    low: list[Number]
    high: list[Number]
    bounds: dict[str, list[Number]]
    trials: Omissible[int] = None
    error_rate: Omissible[float] = None  # of each interval


class Counterexample(Model):
    """A witness as `check` answers it, with both sides on that problem at other values of T."""

    statement: str
    answer: Answer
    T: list[_Count]
    left: list[Number]
    bounds: dict[str, list[Number]]  # the statement's right side, and its repair's

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        if any(len(y) != len(self.T) for y in (self.left, *self.bounds.values())):
            raise ValueError("its lists differ in length")
        return self


class Exponent(Checkpointed):
    """The slope of log `mean` against log `n`, as `measured` and as the `paper` bounds it."""

    family: str
    quantity: str
    measured: Number
    low: Number
    high: Number
    paper: Number
    n: list[_Count]
    mean: list[Number]


class StoppingRow(Model):
    """The T of the least `guarantee`, beside the best one measured up to `longest_T`."""

    problem: str
    n: _Count
    recommended_T: _Count
    best_T: _Count
    longest_T: _Count
    excess_at_recommended: Number
    excess_at_best: Number
    guarantee: Number


class Sharpness(Model):
    """`sharp` is the new bound, and `paper` the best earlier one."""

    setting: str
    paper: float
    paper_bound: str
    sharp: float
    trivial: float
    of: Omissible[str] = None  # the title of the paper with the new bound
    T: Omissible[int] = None  # at which `sharp` and `lower` hold
    lower: Omissible[float] = None  # what a real problem reaches
    inputs: Omissible[dict[str, Number]] = None


class Meaning(Model):
    latex: str
    meaning: str


class VerifyResults(Results):
    kind: Literal["verify"] = "verify"
    study: VerifyStudy
    statements: list[VerifiedStatement]  # type: ignore[assignment]
    parts: list[Part] = Field(default=[], exclude_if=lambda x: not x)
    counterexamples: list[Counterexample] = Field(default=[], exclude_if=lambda x: not x)
    curves: list[MeasuredCurve] = Field(default=[])
    mutants: list[Mutant] = Field(default=[])
    exponents: list[Exponent] = Field(default=[])
    stopping: list[StoppingRow] = Field(default=[])
    sharpness: list[Sharpness] = Field(default=[])
    notation: list[Meaning] = Field(default=[])
    error_rate: float
    passed: bool
    failures: list[str]
