"""A study file: TOML, with the default study filling in what it omits."""

import tomllib
from importlib import resources
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, NamedTuple, Self, TypeVar

from pydantic import Field, model_validator

from boundkit.algorithms import Algorithm, named
from boundkit.checks.results import Model, Omissible, Several, checked_by, load, parse
from boundkit.checks.search.options import Options
from boundkit.problems.families import FamilyName
from boundkit.problems.losses import LOSSES
from boundkit.problems.problem import Task
from boundkit.terms import InputError, Verdict, choice, real, whole

MOST_PROBLEMS = 20_000
_DEFAULT = tomllib.loads(resources.files(__package__).joinpath("default.toml").read_text("utf-8"))
_GRID = _DEFAULT["sampled"][0]

_Item = TypeVar("_Item")
_Some = Annotated[Several[_Item], Field(min_length=1)]
_Size = Annotated[int, checked_by(whole, least=2, most=1e5)]
_Trials = Annotated[int, checked_by(whole, least=30, most=1e6)]
_NO_PROOF = (Verdict.HOLDS, Verdict.INCONCLUSIVE, Verdict.REFUTED)


class GridPoint(NamedTuple):
    """One sampled problem and its run. `d` counts features.

    `eta` is in units of 1/L. A loss that is not smooth has no L: there the unit is 1/G^2, or 1 if a
    ridge leaves no G either.
    """

    family: FamilyName
    task: Task
    loss: str
    algorithm: Algorithm
    n: int
    d: int
    eta: float
    T: int
    trials: int
    neighbours: int

    def __str__(self) -> str:
        smooth = LOSSES[self.loss].smoothness is not None
        step = f"eta = {self.eta:g}/L" if smooth else f"step factor {self.eta:g}"
        return (
            f"{self.algorithm.title} on {self.family} {self.task}, {self.loss} loss, "
            f"n = {self.n}, {self.d} features, {step}"
        )


class _Table(Model, validate_default=True):
    pass


class Grid(_Table):
    family: _Some[Annotated[FamilyName, checked_by(choice, options=FamilyName)]] = _GRID["family"]
    task: _Some[Annotated[Task, checked_by(choice, options=Task)]] = _GRID["task"]
    loss: _Some[Annotated[str, checked_by(choice, options=LOSSES)]] = _GRID["loss"]
    algorithm: _Some[str] = _GRID["algorithm"]
    n: _Some[_Size] = _GRID["n"]
    d: _Some[Annotated[int, checked_by(whole, least=1, most=100)]] = _GRID["d"]
    eta: _Some[Annotated[float, checked_by(real, least=1e-12, most=100)]] = _GRID["eta"]
    T: Annotated[int, checked_by(whole, least=1, most=1e6)] = _GRID["T"]
    trials: _Trials = _GRID["trials"]
    neighbours: Annotated[int, checked_by(whole, least=1)] = _GRID["neighbours"]

    @property
    def size(self) -> int:
        return prod(len(axis) for _, axis in self if isinstance(axis, list))

    def points(self, known: tuple[Algorithm, ...]) -> list[GridPoint]:
        algorithms = [named(name, known) for name in self.algorithm]
        axes = product(self.family, self.task, self.loss, algorithms, self.n, self.d, self.eta)
        return [GridPoint(*values, self.T, self.trials, self.neighbours) for values in axes]


class ScalingTable(_Table):
    n: Several[_Size] = _DEFAULT["scaling"]["n"]
    trials: _Trials = _DEFAULT["scaling"]["trials"]


class ClaimTable(_Table, Options):
    claim: str
    name: str | None = None
    assume: str | list[str] | None = None
    where: Several[str] = Field(default=[])
    algorithm: str | None = None


class OutsideRecord(Model):
    """What another tool found of the statement that had this `Statement.fingerprint`."""

    statement: str
    method: Annotated[str, checked_by(choice, options=["pepit"])]
    verdict: Annotated[Verdict, checked_by(choice, options=_NO_PROOF)]
    summary: str
    share: Annotated[float, checked_by(real)]
    fingerprint: Omissible[str] = None


class VerifyStudy(_Table):
    """`Scope` checks the names in it, which depend on the papers."""

    title: str = _DEFAULT["title"]
    seed: Annotated[int, checked_by(whole)] = _DEFAULT["seed"]
    error_rate: Annotated[float, checked_by(real, least=1e-12, most=0.5)] = _DEFAULT["error_rate"]
    statements: Several[str] = _DEFAULT["statements"]
    evidence: _Some[str] = _DEFAULT["evidence"]
    examples: Annotated[int, checked_by(whole, least=1, most=1e5)] = _DEFAULT["examples"]
    sampled: Several[Grid] = _DEFAULT["sampled"]
    scaling: ScalingTable = _DEFAULT["scaling"]
    claim: Several[ClaimTable] = Field(default=[])
    outside: Several[OutsideRecord] = Field(default=[])
    include: Several[str] = Field(default=[], exclude=True)

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if len(set(self.scaling.n)) < 2:
            raise InputError("scaling.n needs two or more sample sizes")
        if (size := sum(grid.size for grid in self.sampled)) > MOST_PROBLEMS:
            raise InputError(f"sampled has {size} problems, and the limit is {MOST_PROBLEMS}")
        return self


def read_study(path: Path) -> VerifyStudy:
    """With the records of the files that it includes."""
    study = parse(VerifyStudy, load(path, tomllib.loads, form="TOML", most_mb=1), str(path))
    records = list(study.outside)
    for file in (path.parent / name for name in study.include):
        content = load(file, most_mb=1)
        listed = content if isinstance(content, list) else [content]
        records += parse(list[OutsideRecord], listed, str(file))
    return study.model_copy(update={"outside": records, "include": []})
