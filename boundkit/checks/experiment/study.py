"""The experiment's settings, and the data as its parts take them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from boundkit.checks.jobs import seed_for
from boundkit.engine.plan import MOST_STEPS, Ints
from boundkit.problems.files.dataset import SCALES, Dataset
from boundkit.problems.losses import LOSSES
from boundkit.problems.problem import Problem
from boundkit.problems.rows import Matrix, compact, examples
from boundkit.terms import Floats, InputError, choice, real, suggestion, whole

_MOST_COORDINATES = 2_000_000  # every run records its weights at each checkpoint
_SPLITS_TRIED = 10_000


@dataclass(frozen=True)
class Study:
    """The paper gives the losses, etas, sgd_eta, split and repeats; the rest is our choice."""

    losses: tuple[str, ...] = ("hinge", "logistic")
    etas: tuple[float, ...] = (0.05, 0.25, 1.0, 4.0)  # a step is eta / sqrt(T)
    sgd_eta: float = 0.05
    split: float = 0.8
    repeats: int = 100
    passes: float = 6.0  # T / n
    checkpoints: int = 24
    scale: str = "unit"
    seed: int = 0
    error_rate: float = 0.05
    extra_repeats: int = 30  # of each comparison beyond the paper; 0 leaves them out
    step: float = 0.5  # their step, times L
    ridge: float = 0.1
    radius: float = 1.0
    holdout: float = 0.25
    horizon: float = 50.0  # passes up to which a holdout may choose

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Study":
        """From settings as a user gives them; None is the default."""
        names = [field.name for field in fields(cls)]
        for name in settings.keys() - names:
            raise InputError(f"{name!r} is not a setting{suggestion(name, names)}")
        given = cls(**{name: value for name, value in settings.items() if value is not None})
        etas = {real("etas", eta, above=0, most=1e30) for eta in _several("etas", given.etas)}
        losses = [choice("losses", loss, LOSSES) for loss in _several("losses", given.losses)]
        extra = given.extra_repeats
        return cls(
            losses=tuple(dict.fromkeys(losses)),
            etas=tuple(sorted(etas)),
            sgd_eta=real("sgd_eta", given.sgd_eta, above=0, most=1e30),
            split=real("split", given.split, least=0.01, most=0.99),
            repeats=(repeats := whole("repeats", given.repeats, least=2, most=100_000)),
            passes=real("passes", given.passes, above=0, most=1e6),
            checkpoints=whole("checkpoints", given.checkpoints, least=2, most=1000),
            scale=choice("scale", given.scale, SCALES),
            seed=whole("seed", given.seed),
            error_rate=real("error_rate", given.error_rate, least=1e-12, most=0.5),
            extra_repeats=min(repeats, extra)
            if settings.get("extra_repeats") is None
            else whole("extra_repeats", extra, least=2 if extra else 0, most=100_000),
            step=real("step", given.step, least=1e-6, most=1),
            ridge=real("ridge", given.ridge, least=1e-12, most=1e12),
            radius=real("radius", given.radius, least=1e-12, most=1e12),
            holdout=real("holdout", given.holdout, least=0.01, most=0.99),
            horizon=real("horizon", given.horizon, above=0, most=1e6),
        )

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
    def of(cls, dataset: Dataset, study: Study) -> "Subject":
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


def _several(name: str, values: object) -> list[object]:
    single = isinstance(values, str) or not isinstance(values, Iterable)
    every = [values] if single else list(values)  # type: ignore[call-overload]
    if not 1 <= len(every) <= 20:
        raise InputError(f"`{name}` needs from 1 to 20 values, got {len(every)}")
    return every
