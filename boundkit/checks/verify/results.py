"""What `verify` writes to results.json."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from boundkit.checks.exact.mutants import Mutant
from boundkit.checks.results import Model, Number, Omissible, Results, StatementRecord
from boundkit.checks.verify.study import VerifyStudy

_Count = Annotated[int, Field(ge=1, lt=2**63)]


class VerifiedStatement(StatementRecord):
    paper: Omissible[str] = None  # the title of the user's paper that it is from


class MeasuredCurve(Model):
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

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        if any(
            len(y) != len(self.x) for y in (self.mean, self.low, self.high, *self.bounds.values())
        ):
            raise ValueError("its lists differ in length")
        return self


class Exponent(Model):
    family: str
    quantity: str
    measured: Number
    low: Number
    high: Number
    paper: Number
    n: list[_Count]
    mean: list[Number]

    @model_validator(mode="after")
    def _aligned(self) -> Self:
        if len(self.n) != len(self.mean):
            raise ValueError("its lists differ in length")
        return self


class StoppingRow(Model):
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


class Meaning(Model):
    latex: str
    meaning: str


class VerifyResults(Results):
    kind: Literal["verify"] = "verify"
    study: VerifyStudy
    statements: list[VerifiedStatement]  # type: ignore[assignment]
    curves: list[MeasuredCurve] = Field(default=[])
    mutants: list[Mutant] = Field(default=[])
    exponents: list[Exponent] = Field(default=[])
    stopping: list[StoppingRow] = Field(default=[])
    sharpness: list[Sharpness] = Field(default=[])
    notation: list[Meaning] = Field(default=[])
    error_rate: float
    passed: bool
    failures: list[str]
