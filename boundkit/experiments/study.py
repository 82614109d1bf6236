"""The experiment's settings, and the data as its parts take them."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from boundkit.checks.jobs import seed_for
from boundkit.checks.results import Model, Omissible, Several, checked_by
from boundkit.engine.plan import MOST_STEPS, Ints
from boundkit.problems.cells import plain_names
from boundkit.problems.files.dataset import Dataset
from boundkit.problems.losses import LOSSES
from boundkit.problems.problem import Problem
from boundkit.problems.rows import Matrix, compact, examples
from boundkit.problems.scaling import SCALES
from boundkit.terms import Floats, InputError, choice, real, whole

_MOST_COORDINATES = 2_000_000  # every run records its weights at each checkpoint
_SPLITS_TRIED = 10_000


def _zero_or_several(name: str, value: object) -> int:
    return whole(name, value, least=2 if value else 0, most=100_000)


_Names = Annotated[JsonValue, BeforeValidator(plain_names)]
_Eta = Annotated[float, checked_by(real, above=0, most=1e30)]
_Fraction = Annotated[float, checked_by(real, least=0.01, most=0.99)]
_Passes = Annotated[float, checked_by(real, above=0, most=1e6)]
_Size = Annotated[float, checked_by(real, least=1e-12, most=1e12)]
_FEW = Field(min_length=1, max_length=20)


class ExperimentStudy(Model):
    """The paper gives the losses, etas, sgd_eta, split and repeats; the rest is our choice."""

    losses: Annotated[
        Several[Annotated[str, checked_by(choice, options=LOSSES)]],
        _FEW,
        AfterValidator(lambda losses: list(dict.fromkeys(losses))),
    ] = Field(default=["hinge", "logistic"])
    # A step is eta / sqrt(T).
    etas: Annotated[Several[_Eta], _FEW, AfterValidator(lambda etas: sorted(set(etas)))] = Field(
        default=[0.05, 0.25, 1.0, 4.0]
    )
    sgd_eta: _Eta = 0.05
    split: _Fraction = 0.8
    repeats: Annotated[int, checked_by(whole, least=2, most=100_000)] = 100
    passes: _Passes = 6.0  # T / n
    checkpoints: Annotated[int, checked_by(whole, least=2, most=1000)] = 24
    scale: Annotated[str, checked_by(choice, options=SCALES)] = "unit"
    seed: Annotated[int, checked_by(whole)] = 0
    error_rate: Annotated[float, checked_by(real, least=1e-12, most=0.5)] = 0.05
    # Of each comparison beyond the paper; 0 leaves them out.
    extra_repeats: Annotated[int, checked_by(_zero_or_several)] = Field(
        default_factory=lambda earlier: min(earlier["repeats"], 30)
    )
    step: Annotated[float, checked_by(real, least=1e-6, most=1)] = 0.5  # their step, times L
    ridge: _Size = 0.1
    radius: _Size = 1.0
    holdout: _Fraction = 0.25
    horizon: _Passes = 50.0  # passes up to which a holdout may choose
    label: _Names = None
    drop: _Names = None
    positive: _Names = None
    one_hot: Omissible[_Names] = None
    fill: Omissible[_Names] = None

    @property
    def smooth_loss(self) -> str:
        """The loss that the bounds are applied to: the first smooth one, or else the logistic."""
        return next((loss for loss in self.losses if LOSSES[loss].smoothness), "logistic")

    def rng(self, part: str, repeat: int) -> np.random.Generator:
        return np.random.default_rng(seed_for(self.seed, f"{part}/{repeat}"))


@dataclass(frozen=True, eq=False)
class Subject:
    """One data set, with labels -1 and +1, and the sizes that the study gives it."""

    name: str
    X: Matrix
    y: Floats
    n: int  # training rows
    steps: int  # the protocol's T
    L: float  # of the smooth loss with no ridge, over every pair of the data

    @classmethod
    def of(cls, dataset: Dataset, study: ExperimentStudy) -> "Subject":
        X, y = examples(dataset.X, dataset.y, "auc")
        name, (rows, d) = dataset.name, X.shape
        n = round(study.split * rows)
        held = round(study.holdout * n)
        fewest = int(min((y > 0).sum(), (y < 0).sum()))
        if fewest < (3 if study.extra_repeats else 2):
            raise InputError(
                f"`data` {name}: its smaller class has too few rows ({fewest}) to split; "
                "it needs 3, or 2 with `extra_repeats` 0"
            )
        if n < 3 or n == rows or (study.extra_repeats and min(held, n - held, rows - n) < 2):
            raise InputError(
                f"`data` {name}: {rows} rows are too few for `split` {study.split:g} "
                f"and `holdout` {study.holdout:g}"
            )
        if d > _MOST_COORDINATES:
            raise InputError(f"`data` {name} has {d} features; the limit is {_MOST_COORDINATES}")
        for setting in ("passes", "horizon") if study.extra_repeats else ("passes",):
            if not 2 <= (steps := round(getattr(study, setting) * n)) <= MOST_STEPS:
                raise InputError(
                    f"`{setting}` gives {steps} updates on {name}, outside 2 to {MOST_STEPS}"
                )
        L = Problem("auc", study.smooth_loss).constants(X, y).L or 0.0
        if not 1e-20 < L < 1e20:
            cause = "differ too little" if L < 1 else "lie too far apart"
            raise InputError(f"`data` {name}: with `scale` {study.scale} its rows {cause} to train")
        return cls(name, compact(X), y, n, round(study.passes * n), L)

    @property
    def d(self) -> int:
        return int(self.X.shape[1])

    def split(self, rng: np.random.Generator, *sizes: int) -> list[Ints]:
        """Random parts of these sizes, drawn again until each of several rows has both classes.

        With one class a part has no pair, and its loss of 0 would mean nothing.
        """
        for _ in range(_SPLITS_TRIED):
            parts = np.split(rng.permutation(len(self.y)), np.cumsum(sizes))[:-1]
            if all(len(part) == 1 or np.ptp(self.y[part]) for part in parts):
                return parts
        raise InputError(f"`data` {self.name}: no split found that keeps both classes in each part")
