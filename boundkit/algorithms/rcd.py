"""Randomized coordinate descent."""

from dataclasses import dataclass
from typing import Any

from boundkit.algorithms.base import Algorithm, Draw, Gradient, State
from boundkit.algorithms.draws import Coordinate, Pick


@dataclass(frozen=True)
class RCD(Algorithm):
    name = "rcd"
    words = "RCD"

    @property
    def picks(self) -> tuple[Pick, ...]:
        return (Coordinate(),)

    def step(self, state: State, draw: Draw, gradient: Gradient, eta: Any) -> State:
        (w,), (coordinate,) = state, draw
        return (w - eta * gradient(w, along=coordinate),)

    @property
    def descends(self) -> bool:
        return type(self) is RCD
