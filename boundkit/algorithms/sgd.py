"""Stochastic gradient descent, on a batch of pairs or of points."""

from dataclasses import dataclass, field
from typing import Any

from boundkit.algorithms.base import Algorithm, Draw, Gradient, State
from boundkit.algorithms.draws import Pairs, Pick, Points
from boundkit.terms import whole

MOST_BATCH = 100_000


@dataclass(frozen=True)
class SGD(Algorithm):
    name = "sgd"
    words = "pairwise SGD"

    batch: int = 1
    output: str = field(default="average", kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "batch", whole("batch", self.batch, least=1, most=MOST_BATCH))
        super().__post_init__()

    @property
    def picks(self) -> tuple[Pick, ...]:
        return (Pairs(self.batch),)

    def step(self, state: State, draw: Draw, gradient: Gradient, eta: Any) -> State:
        (w,), (batch,) = state, draw
        return (w - eta * gradient(w, on=batch),)


class PointwiseSGD(SGD):
    name = "pointwise-sgd"
    words = "pointwise SGD"

    @property
    def picks(self) -> tuple[Pick, ...]:
        return (Points(self.batch),)
