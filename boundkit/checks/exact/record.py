"""A problem and its run as JSON, with every number exact, and back."""

import re
from collections.abc import Iterable
from decimal import Context
from typing import Annotated, Self

from flint import fmpq
from pydantic import BeforeValidator, Field, model_validator

from boundkit.algorithms import BUILT_IN, Algorithm, named
from boundkit.checks.results import Model, checked_by
from boundkit.engine.exact.moments import ExactRun
from boundkit.engine.exact.problem import Quadratic, QuadraticProblem, rational
from boundkit.terms import InputError, whole

_NUMBER = re.compile(r"-?\d{1,400}(/[1-9]\d{0,400}|(\.\d{1,400})?(e-?\d{1,2})?)", re.ASCII)


def exact_text(value: fmpq | int) -> str:
    """As a decimal if it is a short one, and otherwise as a fraction."""
    value = fmpq(value)
    decimal = Context(prec=15).divide(int(value.p), int(value.q)).normalize()
    if abs(decimal.adjusted()) >= 100 or rational(decimal) != value:
        return str(value)
    return format(decimal, "f" if -4 <= decimal.adjusted() < 7 else "e").replace("e+", "e")


def exact_number(text: object) -> fmpq:
    if not (isinstance(text, str) and _NUMBER.fullmatch(text)):
        raise InputError(f'{text!r:.40} is not an exact number in quotes, such as "0.25" or "1/3"')
    return fmpq(text) if "/" in text else rational(text)


_Exact = Annotated[str, BeforeValidator(lambda x: x if isinstance(x, str) else exact_number(x))]
_Vector = Annotated[list[_Exact], Field(min_length=1)]
_Whole = Annotated[int, checked_by(whole)]


class LossRecord(Model):
    hessian: Annotated[list[_Vector], Field(min_length=1)]
    centre: _Vector
    floor: _Exact


class ProblemRecord(Model):
    algorithm: str
    n: _Whole
    T: _Whole
    eta: _Exact
    chances: _Vector
    losses: list[list[LossRecord]]
    start: _Vector
    idle: _Whole

    @model_validator(mode="after")
    def _require_each_pair(self) -> Self:
        if {len(self.losses), *map(len, self.losses)} != {len(self.chances)}:
            raise InputError("there must be one loss for each pair of points")
        return self


def to_record(problem: QuadraticProblem, run: ExactRun) -> ProblemRecord:
    def loss(quadratic: Quadratic) -> LossRecord:
        return LossRecord(
            hessian=[list(map(exact_text, row)) for row in quadratic.hessian],
            centre=list(map(exact_text, quadratic.centre)),
            floor=exact_text(quadratic.floor),
        )

    return ProblemRecord(
        algorithm=str(run.algorithm),
        n=run.n,
        T=run.steps,
        eta=exact_text(run.eta),
        chances=list(map(exact_text, problem.chances)),
        losses=[list(map(loss, row)) for row in problem.losses],
        start=list(map(exact_text, problem.start)),
        idle=problem.idle,
    )


def from_record(
    record: ProblemRecord, algorithms: Iterable[Algorithm] = BUILT_IN
) -> tuple[QuadraticProblem, ExactRun]:
    def loss(a: int, b: int) -> Quadratic:
        entry = record.losses[a][b]
        hessian = [map(exact_number, row) for row in entry.hessian]
        return Quadratic.of(hessian, map(exact_number, entry.centre), exact_number(entry.floor))

    chances, start = map(exact_number, record.chances), map(exact_number, record.start)
    run = ExactRun.of(
        named(record.algorithm, algorithms), record.n, record.T, exact_number(record.eta)
    )
    return QuadraticProblem.of(chances, loss, start, record.idle), run
