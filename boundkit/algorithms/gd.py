"""Gradient descent, with Polyak's heavy-ball momentum."""

from dataclasses import dataclass
from typing import Any

from boundkit.algorithms.base import Algorithm, Draw, Gradient, State, Vector
from boundkit.terms import real


@dataclass(frozen=True)
class GD(Algorithm):
    name = "gd"
    words = "gradient descent"

    momentum: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "momentum", real("momentum", self.momentum, least=0, most=1))
        super().__post_init__()

    def start(self, w: Vector) -> State:
        return (w, 0 * w) if self.momentum else (w,)

    def step(self, state: State, draw: Draw, gradient: Gradient, eta: Any) -> State:
        w = state[0]
        if not self.momentum:
            return (w - eta * gradient(w),)
        move = self.momentum * state[1] - eta * gradient(w)
        return w + move, move

    @property
    def descends(self) -> bool:
        return type(self) is GD and not self.momentum
