"""Gradient descent."""

from dataclasses import dataclass

from boundkit.algorithms.base import Algorithm


@dataclass(frozen=True)
class GD(Algorithm):
    name = "gd"
    title = "gradient descent"
