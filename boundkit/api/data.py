"""The constants of a problem on a user's data."""

import math
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from boundkit.algorithms import Algorithm
from boundkit.calculator.setting import Setting
from boundkit.checks.verify.margins import false_claim
from boundkit.engine.gain import Gain, Room, measure_gain, measure_room
from boundkit.problems.cells import Names, plain_names
from boundkit.problems.files.dataset import Dataset, load_data
from boundkit.problems.losses import LOSSES, Loss
from boundkit.problems.problem import Problem, Task
from boundkit.problems.scaling import UNIT_SCALES
from boundkit.report.calculator.setting import DataNote
from boundkit.terms import Assumption, Floats, Schedule


@dataclass(frozen=True, eq=False)
class DataConstants:
    """Inputs for the calculator. L is None for a loss that is not smooth.

    G: the Lipschitz constant of the loss without its ridge, or None. `rate` takes it if L is None.
    by_construction: those of L, G, sigma and risk_start that hold for every population that could
        have given the data. Any other is the largest seen in it, which new rows may exceed.
    origins: for each constant, a few words on where it comes from.
    path, reading: the file, if the data is one, and the options that `read_data` needs for it.
    """

    n: int
    d: int
    L: float | None
    sigma: float
    risk_start: float
    assumptions: frozenset[Assumption]
    by_construction: frozenset[str]
    origins: Mapping[str, str]
    problem: Problem
    dataset: Dataset = field(repr=False)
    unit: bool  # whether the rows were scaled to unit norm
    false_claim: str | None = None  # of a user's loss, with its witness; nothing is then assumed
    G: float | None = None
    path: str | None = field(default=None, repr=False)
    reading: Mapping[str, object] = field(default_factory=dict, repr=False)
    _rooms: dict[float | None, Room | None] = field(default_factory=dict, init=False, repr=False)

    @property
    def summary(self) -> str:
        """The line that says what was read."""
        return self.dataset.summary

    @cached_property
    def risk_seen(self) -> float:
        """F_S(0) on this data, unless that is above the bound on the population's."""
        return min(self.problem.risk_start(self.dataset.y), self.risk_start)

    def note(self, setting: Setting) -> DataNote:
        """About those constants that the setting has kept."""
        kept = [x for x in self.origins if getattr(self, x) in (None, getattr(setting, x))]
        problem = self.problem
        return DataNote(
            read=self.summary,
            rows=self.n,
            task=str(problem.task),
            loss=problem.loss.name,
            ridge=problem.ridge,
            scale=self.dataset.layout.scaling.kind,
            origins={name: self.origins[name] for name in kept},
            by_construction=sorted(self.by_construction.intersection(kept)),
            own_loss=problem.loss not in LOSSES.values(),
            false_claim=self.false_claim,
        )

    def with_ridge(self, ridge: float) -> "DataConstants":
        if ridge == self.problem.ridge:
            return self
        problem = Problem(self.problem.task, self.problem.loss, ridge)
        found = _constants(problem, self.dataset, unit=self.unit)
        return replace(found, path=self.path, reading=self.reading)

    def room(self, radius: float | None = None) -> Room | None:
        """How far any model lowers the risk on the data; None if the model is too large to try."""
        radius = None if self.sigma else radius
        if radius not in self._rooms:
            self._rooms[radius] = measure_room(self.problem, self.dataset.X, self.dataset.y, radius)
        return self._rooms[radius]

    def gain(
        self,
        T: int,
        eta: float | Floats,
        radius: float | None = None,
        *,
        algorithm: str | Algorithm = "rcd",
        schedule: str = Schedule.CONSTANT,
    ) -> Gain | None:
        """Train on the data for a few seconds at most; None if the model is too large."""
        room, X, y = self.room(radius), self.dataset.X, self.dataset.y
        if room is None:
            return None
        return measure_gain(room, self.problem, X, y, algorithm, T, eta, schedule)


def data_constants(
    data: Any,
    task: str = Task.AUC,
    loss: str | Loss = "logistic",
    ridge: float = 0.0,
    scale: str = "none",
    label: str | int | None = None,
    drop: Names = None,
    positive: Names = None,
    one_hot: Names = None,
    fill: str | float | None = None,
) -> DataConstants:
    """n, d, L, sigma and risk_start for this task on `data`, which is as for `read_data`.

    Rows are rescaled only if `scale` says so. `risk_start` bounds the population's F(0), whatever
    its class balance: phi(0)/4 for AUC, phi(0) for ranking, max(phi(-1), phi(1)) for a metric.
    """
    problem = Problem(task, loss, ridge)
    labels_for = Task.AUC if problem.task is Task.POINTWISE else problem.task
    options = {"label": label, "drop": drop, "positive": positive, "one_hot": one_hot, "fill": fill}
    given: dict[str, Any] = {k: plain_names(x) for k, x in options.items() if x is not None}
    dataset = load_data(data, **given, task=labels_for).scaled(scale)
    return replace(
        _constants(problem, dataset, unit=scale in UNIT_SCALES),
        path=os.fspath(data) if isinstance(data, str | os.PathLike) else None,
        reading=given | ({} if scale == "none" else {"scale": str(scale)}),
    )


def _constants(problem: Problem, dataset: Dataset, *, unit: bool) -> DataConstants:
    n, features = dataset.X.shape
    built = problem.unit_constants(features)
    seen = built if unit else problem.constants(dataset.X, dataset.y)
    L, G = seen.L, seen.G_without_ridge
    start = {Task.AUC: "phi(0)/4", Task.METRIC: "the larger of phi(-1) and phi(1)"}
    claimed = problem.loss not in LOSSES.values()
    reach = "by construction: rows have norm at most 1"
    reach = reach if unit else "only the largest seen in the data"
    if claimed:
        reach = f"from the {'slope' if L is None else 'smoothness'} that you claim, and {reach}"
    if false := false_claim(problem.loss) if claimed else None:
        L = G = None
    none = f"none: the {problem.loss.name} loss {'fails a test' if false else 'is not smooth'}"
    origins = {
        "n": "rows",
        "d": "features squared" if problem.task is Task.METRIC else "features",
        "L": none if L is None else reach,
        **({"G": reach} if L is None and G else {}),
        "sigma": "by construction: the ridge" if built.sigma else "no strong convexity",
        "risk_start": f"by construction: {start.get(problem.task, 'phi(0)')}",
    }
    # An upper bound must stay one after rounding; the quadratic and hinge losses give exact values.
    exact = (4 * built.risk_start).is_integer()
    return DataConstants(
        n=n,
        d=built.dimension,
        L=L,
        sigma=built.sigma,
        risk_start=built.risk_start if exact else math.nextafter(built.risk_start, math.inf),
        assumptions=frozenset() if false else built.assumptions,
        by_construction=frozenset(
            {"sigma", "risk_start"} | ({"L" if L else "G"} if unit and not claimed else set())
        ),
        origins=origins,
        problem=problem,
        dataset=dataset,
        unit=unit,
        false_claim=f"{false}." if false else None,
        G=G or None,
    )
