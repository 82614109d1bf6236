"""What an experiment's results.json holds beside the keys of every kind.

A number is None where a run diverged or was not made. `data` is the name of a data set.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from boundkit.checks.results import Checkpointed, DataRecord, Model, Number, Omissible, Results
from boundkit.experiments.study import ExperimentStudy
from boundkit.terms import InputError, Verdict

_Updates = Annotated[int, Field(ge=1, lt=10**308)]  # it is drawn as a float


class Estimate(Model):
    """A mean with its confidence limits."""

    mean: Number
    low: Number
    high: Number


class Estimates(Model):
    """An `Estimate` at each checkpoint."""

    mean: list[Number]
    low: list[Number]
    high: list[Number]

    @property
    def last(self) -> Estimate:
        return Estimate(mean=self.mean[-1], low=self.low[-1], high=self.high[-1])


class Sizes(Model):
    """With these a benchmark can work out what the protocol would cost another method."""

    data: str
    n: int
    d: int
    positive_share: float
    L: float
    T: _Updates
    rcd_runs_per_loss: int


class DistanceCurve(Checkpointed):
    """Delta along one run of the protocol. `diverged` counts repeats."""

    data: str
    loss: str
    algorithm: str
    eta: float
    passes: list[float]
    mean: list[Number]
    deviation: list[Number]
    risk_fall: Number
    diverged: int


class RemarkRatio(Model):
    """One comparison of a remark: a ratio of two mean distances, which the paper puts above 1."""

    remark: str
    data: str
    group: str
    case: str
    mean: Number
    low: Number
    high: Number
    verdict: Verdict


class EqualCompute(Model):
    risk_fall: Estimate
    over_rcd: Estimate


class EqualRisk(Model):
    risk_fall: Number
    delta: Number
    over_rcd: Estimate


class FairRun(Checkpointed):
    data: str
    loss: str
    algorithm: str
    T: _Updates
    eta: float
    entries: list[int]  # of features, read so far
    risk_fall: list[Number]
    delta: list[Number]
    equal_compute: EqualCompute
    equal_risk: EqualRisk


class BoundCurve(Model):
    title: str
    statement: str
    stability: list[float]
    excess_risk: list[float]


class PopulationInputs(Model):
    n: int
    d: int
    L: float
    sigma: float
    eta: float
    risk_start: float
    risk_best: float
    radius: float


class PopulationBounds(Checkpointed):
    """The bounds that apply, by name, with the data as the population."""

    data: str
    loss: str
    bounds: dict[str, BoundCurve]
    inputs: PopulationInputs
    trivial: float
    T: list[_Updates]


class PopulationCase(PopulationBounds):
    stability: Estimates
    excess_risk: Estimates


class PlugInCase(Model):
    """With the ridge, after T updates. `least` and `largest` are of single samples' estimates."""

    data: str
    T: _Updates
    no_training: float
    guarantee: Number
    excess_risk: Estimate
    plug_in: Estimate
    least: Number
    largest: Number
    ratio: Estimate


class StoppingRule(Model):
    """The T that the bound named `rule` recommends."""

    rule: str
    title: str
    T: _Updates
    guarantee: float
    vacuous: bool


class ScoredRule(StoppingRule):
    auc: Estimate
    minus_holdout: Estimate


class Holdout(Model):
    """The median T that it chose, with the quartiles. `at_horizon` counts repeats."""

    T: _Updates
    T_low: _Updates
    T_high: _Updates
    auc: Estimate
    at_horizon: int


class NoiseRule(Holdout):
    """The same for the rule that stops when the gradient falls to its noise."""

    minus_holdout: Estimate


class TunedRidge(Model):
    auc: Estimate
    minus_holdout: Estimate


class StoppingCase(Checkpointed):
    ridge: float
    eta: float
    rules: tuple[ScoredRule, ...]
    data: str
    loss: str
    T: list[_Updates]
    auc: Estimates
    holdout: Holdout
    tuned_ridge: TunedRidge
    noise_rule: Omissible[NoiseRule] = None  # on the same RCD
    noise_descent: Omissible[NoiseRule] = None  # on gradient descent


class Timings(Model):
    wall_seconds: float
    cpu_seconds: dict[str, dict[str, float]]  # by data set and part


class ExperimentResults(Results):
    kind: Literal["experiment"] = "experiment"
    study: ExperimentStudy
    data: list[DataRecord] = Field(min_length=1)
    sizes: list[Sizes]
    curves: list[DistanceCurve] = Field(min_length=1)
    fair: list[FairRun]
    population: list[PopulationCase]
    stopping: list[StoppingCase]
    plug_in: Omissible[list[PlugInCase]] = None
    comparisons: list[RemarkRatio]
    timings: Timings

    @model_validator(mode="after")
    def _every_case(self) -> Self:
        ridges = [0, self.study.ridge] * len(self.data) if self.fair else []
        if (
            not ridges
            == [c.inputs.sigma for c in self.population]
            == [c.ridge for c in self.stopping]
        ):
            raise InputError(
                "population and stopping need each data set, without and with the ridge"
            )
        return self
