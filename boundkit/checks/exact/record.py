"""A problem and its run as JSON, with every number exact, and back."""

import re
from collections.abc import Iterable, Sequence
from decimal import Context
from typing import Annotated, Any, Self

from flint import fmpq
from pydantic import BeforeValidator, Field, model_validator

from boundkit.algorithms import BUILT_IN, Algorithm, named
from boundkit.checks.results import Model, Omissible, checked_by
from boundkit.engine.exact.curve import Curve
from boundkit.engine.exact.problem import Vector, rational
from boundkit.engine.exact.quadratic import Quadratic, QuadraticProblem
from boundkit.engine.exact.run import ExactRun
from boundkit.engine.exact.separable import SeparableProblem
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


class CurveRecord(Model):
    """Between its knots, each piece (a, b, c) is a w^2/2 + b w + c."""

    knots: list[_Exact]
    pieces: list[Annotated[list[_Exact], Field(min_length=3, max_length=3)]]


class SumRecord(Model):
    curves: list[CurveRecord]  # one for each coordinate


def _loss_record(entry: object) -> object:
    """By its keys, so that a fault is reported once, and not for each kind of loss."""
    if isinstance(entry, LossRecord | SumRecord):
        return entry
    kind = SumRecord if isinstance(entry, dict) and "curves" in entry else LossRecord
    return kind.model_validate(entry)


class ProblemRecord(Model):
    algorithm: str
    n: _Whole
    T: _Whole
    eta: _Exact  # the largest step
    schedule: Omissible[_Vector] = None  # each step, if they vary
    chances: _Vector
    losses: list[list[Annotated[LossRecord | SumRecord, BeforeValidator(_loss_record)]]]
    start: _Vector
    idle: _Whole

    @model_validator(mode="after")
    def _require_each_pair(self) -> Self:
        if {len(self.losses), *map(len, self.losses)} != {len(self.chances)}:
            raise InputError("there must be one loss for each pair of points")
        if len({type(loss) for row in self.losses for loss in row}) > 1:
            raise InputError("the losses must all be quadratics, or all be sums of curves")
        return self


def to_record(problem: QuadraticProblem | SeparableProblem, run: ExactRun) -> ProblemRecord:
    def loss(entry: Quadratic | Sequence[Curve]) -> LossRecord | SumRecord:
        if isinstance(entry, Quadratic):
            hessian, floor = list(map(_texts, entry.hessian)), exact_text(entry.floor)
            return LossRecord(hessian=hessian, centre=_texts(entry.centre), floor=floor)
        curves = (
            CurveRecord(knots=_texts(x.knots), pieces=[*map(_texts, x.pieces)]) for x in entry
        )
        return SumRecord(curves=list(curves))

    record = ProblemRecord(
        algorithm=str(run.algorithm),
        n=run.n,
        T=run.steps,
        eta=exact_text(run.eta),
        chances=_texts(problem.chances),
        losses=[list(map(loss, row)) for row in problem.losses],
        start=_texts(problem.start),
        idle=problem.idle,
    )
    return record.model_copy(update={"schedule": _texts(run.schedule)}) if run.schedule else record


def from_record(
    record: ProblemRecord, algorithms: Iterable[Algorithm] = BUILT_IN
) -> tuple[QuadraticProblem | SeparableProblem, ExactRun]:
    def curve(entry: CurveRecord) -> Curve:
        pieces = [(a, b, c) for a, b, c in map(_numbers, entry.pieces)]
        return Curve.from_pieces(_numbers(entry.knots), pieces)

    def loss(a: int, b: int) -> Any:
        entry = record.losses[a][b]
        if isinstance(entry, SumRecord):
            return list(map(curve, entry.curves))
        hessian = map(_numbers, entry.hessian)
        return Quadratic.of(hessian, _numbers(entry.centre), exact_number(entry.floor))

    eta = exact_number(record.eta)
    steps = _numbers(record.schedule) if record.schedule else eta
    run = ExactRun.of(named(record.algorithm, algorithms), record.n, record.T, steps)
    if run.eta != eta:
        raise InputError("eta must be the largest step of the schedule")
    kind = SeparableProblem if isinstance(record.losses[0][0], SumRecord) else QuadraticProblem
    return kind.of(_numbers(record.chances), loss, _numbers(record.start), record.idle), run


def _texts(values: Iterable[Any]) -> list[str]:
    return list(map(exact_text, values))


def _numbers(texts: Iterable[str]) -> Vector:
    return tuple(map(exact_number, texts))
